"""SymPy, LaTeX and documents, into claims."""
