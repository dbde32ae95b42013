"""Results that are reused by later audits. `core/recall.py` gives the idea."""
