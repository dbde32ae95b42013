"""Small exact models of a scenario: piecewise polynomials, boxes, and a few lopsided outcomes.

Hundreds of models are evaluated at once in floating point, and bred towards failure. One that
fails is then evaluated again in rationals and balls, with every assumption checked.
"""
