import numpy as np


def hypot(a, b):
    return np.hypot(a, b)


def softplus(x):
    return np.logaddexp(0, x)


def naive_softplus(x):
    return np.log(1 + np.exp(x))


def naive_expm1(x):
    return np.exp(x) - 1


def wrong_cube(x):
    return x * x


def squares(x):
    return np.sum(x**2)
