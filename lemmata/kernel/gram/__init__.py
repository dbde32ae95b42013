"""Proofs for a whole class of functions: the claim is a sum of assumptions and of squares.

Inner products of the vectors in a claim form a Gram matrix, and the class's inequalities are linear
in it and in the function's values. Whatever finds the multipliers, `certificate.py` checks them.
"""
