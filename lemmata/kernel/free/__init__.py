"""The free algebra, which proves steps of papers without knowing what their symbols mean."""
