"""The operations a `Term` can have. Readers produce these, and nothing else.

Leaves
    num       value: a Fraction. A negative literal may also be written neg(num).
    sym       value: the symbol in canonical LaTeX: `x`, `\\alpha`, `\\bar{y}`, `\\mathbf{A}`, `s_{in}`.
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
    forall(condition, k)      in assumptions only; added by `defaults.py` if the author left it out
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
    function()         value: (name, number of arguments)
    tends(x, point)    value: "+", "-" or None; the limit that big_o and little_o refer to
    sim(X, law(parameters...))   X is a sym or an index. The law's value is a key of LAWS;
                                 any other name, without parameters, is an arbitrary law.
    independent(X, Y, ...)       mutually; independent(X_i) means the entries of the sequence are

Definitions (`:=`) are expanded by the readers. The nodes of an expansion have no span, except
its root, which has the span of the use, and the arguments of the use.
"""

_UNARY = """exp log sqrt abs sign floor ceil sin cos tan cot sec csc asin acos atan acot
    sinh cosh tanh coth sech csch asinh acosh atanh acoth re im arg conj
    gamma factorial digamma zeta erf erfc erfi normal_cdf lambertw"""
# root(x, n), binomial(n, k), polygamma(order, x), besselj(order, x), atan2(y, x), mod(a, m),
# rising(x, n), gamma_lower(s, x).
_BINARY = """root binomial beta polygamma besselj bessely besseli besselk atan2 mod gcd rising
    gamma_lower gamma_upper"""

FUNCTIONS: dict[str, int] = dict.fromkeys(_UNARY.split(), 1) | dict.fromkeys(_BINARY.split(), 2)
"""Named functions and how many arguments each takes. A logarithm to a base is a quotient."""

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
