"""Gives every symbol its meaning, and turns syntax trees and SymPy into claims."""
