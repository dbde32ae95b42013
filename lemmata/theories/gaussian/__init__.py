"""Linear Gaussian models: `translation` finds one, `model` conditions it, `queries` asks it."""
