"""The casebook: five published texts, re-derived in SymPy."""
