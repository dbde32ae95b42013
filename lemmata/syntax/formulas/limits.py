"""What the reader refuses outright. Each limit is far above what real papers need."""

MAX_CHARACTERS = 50_000
MAX_NESTING = 60
"""Brackets, scripts and operators inside one another."""
TOO_DEEP = f"the formula is nested more than {MAX_NESTING} deep"
MAX_DIGITS = 1_000
MAX_NODES = 50_000
"""The size of a formula once its definitions are expanded."""
MAX_RELATIONS = 200
"""In one display, apart from those inside brackets."""
MAX_DEPTH = 150
MAX_AMBIGUITIES = 5
"""Every combination of readings is checked, so each further one doubles the work."""
