"""Collection, scheduling, limits and the gate."""
