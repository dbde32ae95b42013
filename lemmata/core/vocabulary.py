"""The operations a `Term` can have. Readers produce these, and nothing else.

Leaves
    num       value: a Fraction. A negative literal may also be written neg(num).
    sym       value: the symbol in canonical LaTeX: `x`, `\\alpha`, `\\bar{y}`, `s_{in}`.
    const     value: "pi", "e", "i", "inf" or "euler" (the Euler-Mascheroni constant).
    true, false

Arithmetic, on scalars and, where it makes sense, matrices
    add(a, b, ...)   neg(a)   mul(a, b, ...) in the order written   div(a, b)
    pow(a, b)        `A^{-1}` is pow(A, -1), and `e^x` is exp(x)
    FUNCTIONS below, by name. On a vector they act entry by entry.
    max(a, b, ...)   min(a, b, ...)
    cases(condition, value, condition, value, ...)   the first that holds; "otherwise" is true
    indicator(condition)                             Kronecker's delta is indicator(eq(i, j))

Names with arguments
    index(base, i, ...)   an entry of a sequence (base is a sym), or of any vector or matrix
                          expression. Vectors and matrices count from 1.
    call(a, ...)          value: (name, orders). An arbitrary smooth function, differentiated
                          orders[k] times in argument k: `f''(x)` has the value ("f", (2,)).

Binders: (body, symbol, ...)
    sum, prod, bigmax, bigmin (body, k, low, high[, condition])   over integers; high may be inf
    integral(body, x, low, high)
    limit(body, x, point)     value: "+", "-" or None for both sides
    subs(body, x, point)      body evaluated at x = point, after its derivatives are taken
    forall(condition, k)      in assumptions only; `Context` adds it if the author left it out
    diff(body, variable)      not a binder. The variable is a sym or an index; for a vector or
                              matrix it is the gradient. A second derivative is nested.

Vectors and matrices. A vector is a column, and a 1 x 1 result counts as a scalar.
    transpose(A)   adjoint(A)   trace(A)   det(A)   diag(v or A)   inner(a, b)
    hadamard(A, B)   kron(A, B)   abs(A) of a square matrix is not its determinant: readers decide
    norm(A)          value: "2" (the default), "1", "inf" or "F"; norm(v, p) for any other p
    identity([n])   ones([n])   without n, the size follows from the neighbours
    matrix(entries by row)   value: (rows, columns)

Probability
    expect(a)   variance(a)   covariance(a, b)   P(condition) is expect(indicator(condition))

Statements and conditions
    RELATIONS below (left, right)   and(...)   or(...)   not(a)   implies(a, b)
    approx(left, right)   value: the number of decimals printed on the right, or None
    propto(left, right)   value: the names of the symbols that vary, or None for the default
    succ(A, B), succeq(A, B)   A - B is symmetric and positive (semi)definite; B may be num 0
    big_o(a), little_o(a)      a remainder inside an equation

Declarations, among the assumptions
    in(a, set)   a is any expression. The sets are
        reals(dimensions...)   complexes(dimensions...)   integers()   naturals(), with 0
        set(elements...)   range(low, high) of integers   interval(low, high) value: "[]", "(]", ...
        `x_i \\in \\mathbb{R}^d`, a sequence of vectors, is in(index(x, i), reals(d)).
    premise(condition) the left of an implication: about the very symbols that the right names
    function()         value: (name, number of arguments)
    tends(x, point)    value: "+", "-" or None; the limit that big_o and little_o refer to
    sim(X, law(parameters...))   X is a sym or an index. The law's value is a key of LAWS;
                                 any other name, without parameters, is an arbitrary law.
    independent(X, Y, ...)       mutually; independent(X_i) means the entries of the sequence are

Definitions (`:=`) are expanded by the readers. The nodes of an expansion have no span, except
its root, which has the span of the use, and the arguments of the use.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Function:
    """What a named function is called elsewhere. Its rules are in `kernel/operations.py`."""

    arity: int
    latex: tuple[str, ...]
    """Operator names, the printed one first. Empty for one with a notation of its own."""
    sympy: str | None
    mpmath: str | None
    array: str | None
    """Its name in NumPy or, failing that, in `scipy.special`."""


def _function(
    latex: str, sympy: str | None, mpmath: str | None, array: str | None, arity: int = 1
) -> Function:
    return Function(arity, tuple(latex.split()), sympy, mpmath, array)


# A library name of None means that the function is composed of others there.
FUNCTIONS: dict[str, Function] = {
    "exp": _function("exp", "exp", "exp", "exp"),
    "log": _function("log ln", "log", "log", "log"),  # a logarithm to a base is a quotient
    "sqrt": _function("", "sqrt", "sqrt", "sqrt"),
    "root": _function("", "real_root", None, None, 2),  # (x, n)
    "abs": _function("", "Abs", "fabs", "abs"),
    "sign": _function("sign sgn", "sign", "sign", "sign"),
    "floor": _function("", "floor", "floor", "floor"),
    "ceil": _function("", "ceiling", "ceil", "ceil"),
    "mod": _function("", "Mod", "fmod", "mod", 2),
    "gcd": _function("gcd", "gcd", None, None, 2),
    "sin": _function("sin", "sin", "sin", "sin"),
    "cos": _function("cos", "cos", "cos", "cos"),
    "tan": _function("tan tg", "tan", "tan", "tan"),
    "cot": _function("cot ctg", "cot", "cot", None),
    "sec": _function("sec", "sec", "sec", None),
    "csc": _function("csc cosec", "csc", "csc", None),
    "asin": _function("arcsin asin", "asin", "asin", "arcsin"),
    "acos": _function("arccos acos", "acos", "acos", "arccos"),
    "atan": _function("arctan atan arctg", "atan", "atan", "arctan"),
    "acot": _function("arccot acot", "acot", "acot", None),  # arctan(1/x)
    "atan2": _function("atan2 arctan2", "atan2", "atan2", "arctan2", 2),  # (y, x)
    "sinh": _function("sinh", "sinh", "sinh", "sinh"),
    "cosh": _function("cosh", "cosh", "cosh", "cosh"),
    "tanh": _function("tanh", "tanh", "tanh", "tanh"),
    "coth": _function("coth", "coth", "coth", None),
    "sech": _function("sech", "sech", "sech", None),
    "csch": _function("csch cosech", "csch", "csch", None),
    "asinh": _function("arsinh arcsinh asinh", "asinh", "asinh", "arcsinh"),
    "acosh": _function("arcosh arccosh acosh", "acosh", "acosh", "arccosh"),
    "atanh": _function("artanh arctanh atanh", "atanh", "atanh", "arctanh"),
    "acoth": _function("arcoth arccoth acoth", "acoth", "acoth", None),
    "re": _function("Re", "re", "re", "real"),
    "im": _function("Im", "im", "im", "imag"),
    "arg": _function("arg Arg", "arg", "arg", "angle"),
    "conj": _function("", "conjugate", "conj", "conj"),
    "gamma": _function("", "gamma", "gamma", "gamma"),
    "gamma_lower": _function("", "lowergamma", None, None, 2),  # (s, x)
    "gamma_upper": _function("", "uppergamma", "gammainc", None, 2),  # (s, x)
    "factorial": _function("", "factorial", "factorial", None),
    "binomial": _function("", "binomial", None, "binom", 2),
    "rising": _function("", "RisingFactorial", "rf", "poch", 2),  # (x, n)
    "beta": _function("", "beta", "beta", "beta", 2),
    "digamma": _function("", "digamma", "digamma", "digamma"),
    "polygamma": _function("", "polygamma", "psi", "polygamma", 2),  # (order, x)
    "zeta": _function("", "zeta", "zeta", "zeta"),
    "erf": _function("erf", "erf", "erf", "erf"),
    "erfc": _function("erfc", "erfc", "erfc", "erfc"),
    "erfi": _function("erfi", "erfi", "erfi", "erfi"),
    "normal_cdf": _function("", None, "ncdf", "ndtr"),
    "lambertw": _function("LambertW", "LambertW", "lambertw", None),
    "besselj": _function("", "besselj", "besselj", "jv", 2),  # (order, x)
    "bessely": _function("", "bessely", "bessely", "yv", 2),
    "besseli": _function("", "besseli", "besseli", "iv", 2),
    "besselk": _function("", "besselk", "besselk", "kv", 2),
}

RELATIONS = frozenset({"eq", "ne", "lt", "le", "gt", "ge"})

LAWS: dict[str, tuple[str, ...]] = {
    "normal": ("mean", "variance"),  # also a mean vector and a covariance matrix
    "uniform": ("low", "high"),
    "exponential": ("rate",),
    "gamma": ("shape", "rate"),
    "beta": ("a", "b"),
    "chi2": ("degrees",),
    "laplace": ("mean", "scale"),
    "lognormal": ("mean", "variance"),
    "bernoulli": ("p",),
    "rademacher": (),
    "binomial": ("n", "p"),
    "poisson": ("rate",),
    "geometric": ("p",),  # trials up to and including the first success
}
