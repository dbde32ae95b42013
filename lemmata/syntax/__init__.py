"""Documents and formulas as trees with source spans. Nothing here knows what a symbol means."""
