"""Concrete instances and points that meet a claim's assumptions."""
