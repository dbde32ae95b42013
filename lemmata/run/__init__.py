"""Collects claims, runs them in workers under limits, and applies the gate.

The parent (`audit`, `pool`, `process`) imports no mathematics and none of the user's Python.
Both are loaded only in a worker (`worker`, `collect`, `importing`), which it can kill.
"""
