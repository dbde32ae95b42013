"""Finite MDPs: `story` reads the assumptions, `formulas` writes each formula entry by entry."""
