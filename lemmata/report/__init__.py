"""Each format is a pure function of the results."""
