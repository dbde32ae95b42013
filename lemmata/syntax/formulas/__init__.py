"""The tokens and the grammar of LaTeX formulas."""
