"""Estimates of integrals and series that have no enclosure."""
