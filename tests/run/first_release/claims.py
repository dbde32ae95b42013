import functions
import sympy as sp

from lemmata import claim, crosscheck, derive, erratum, external, for_each, statistical

w, y = sp.symbols("w y", real=True)
n, k = sp.symbols("n k", integer=True, positive=True)
penalty = sp.Symbol("penalty", positive=True)
A = sp.MatrixSymbol("A", n, n)

claim("square", "(a + b)^2 = a^2 + 2 a b + b^2")
claim("logarithm", r"\log(x^2) = 2 \log x", assume="x > 1")
claim("bound", r"e^x \ge 1 + x")
claim("chain", "(a + 1)^2 - 1 = a^2 + 2 a = a (a + 2)")
claim("gauss", sp.Sum(k, (k, 1, n)), n * (n + 1) / 2)
claim("trace", sp.Trace(A.T), sp.Trace(A))
claim("variance", r"\mathbb{E}[X^2] = m^2 + s^2", assume=[r"X \sim \mathcal{N}(m, s^2)", "s > 0"])
claim("known/latex", "(a - b)^2 = a^2 - b^2")
claim("known/sympy", sp.Derivative(sp.exp(-(w**2) / 2), w), w * sp.exp(-(w**2) / 2))
claim("known/unread", r"\unheardof{x} = 1")
erratum("erratum", r"\sqrt{x^2} = x")
external("external", "It needs the authors' data.")

best = derive("ridge", sp.Derivative((y - w) ** 2 + penalty * w**2, w))
best.step(lambda slope: slope.doit())
best.solve(lambda slope: sp.Eq(slope, 0), w)
best.conclude(y / (1 + penalty))

crosscheck("hypot", r"\sqrt{a^2 + b^2}", functions.hypot, points=300)
crosscheck("squares", r"\sum_{i=1}^n x_i^2", functions.squares, points=300, rtol=1e-9)
crosscheck("known/overflow", r"\log(1 + e^x)", functions.naive_softplus, assume="x > 0")
crosscheck("known/digits", "e^x - 1", functions.naive_expm1, assume="0 < x < 1", points=300)
crosscheck("known/wrong", "x^3", functions.wrong_cube, points=300)
for_each("property", [1, 2, 3])(lambda m: m * m >= m)
for_each("known/property", [1, 2, 3])(lambda m: m * m > m)
statistical.mean("mean", lambda rng, size: rng.random(size), 0.5, bounds=(0, 1), effect=0.1)
