"""Orders of growth, transforms, stochastic calculus, tensors and operators, as plain claims."""
