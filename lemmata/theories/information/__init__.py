"""Densities, entropies and divergences: their notation, their independences and their algebra."""
