"""Small checked repairs for refuted claims."""
