"""Checks of code, of its properties and of simulations."""
