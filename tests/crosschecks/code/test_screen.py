import numpy as np
import pytest
from flint import ctx

from lemmata.core import FUNCTIONS, ONE, apply, sym
from lemmata.crosschecks.code.enclosure import exact, inputs
from lemmata.crosschecks.code.screen import Screen
from lemmata.kernel import build
from lemmata.kernel.evaluate import Program
from lemmata.kernel.numbers import NoValue, ball

x, y = sym("x"), sym("y")
INEXACT = x / 3 + y
ONE_PLUS_EXP = build.add([apply("exp", INEXACT), ONE])
TERMS = {
    **{name: apply(name, INEXACT) for name, f in FUNCTIONS.common.items() if f.arity == 1},
    "power": INEXACT**y,
    "maximum": apply("max", INEXACT, x * y, 0),
    "long sum": apply("add", *(apply("sin", k * INEXACT) for k in range(11))),
    "long product": apply("mul", *(INEXACT + k for k in range(7)), x),
    "long minimum": apply("min", *(k * INEXACT for k in range(-3, 3))),
    "softplus": apply("log", ONE_PLUS_EXP),
    "sigmoid": 2 / ONE_PLUS_EXP,
    "log-sigmoid": apply("log", 1 / ONE_PLUS_EXP),
    "log-density": apply("log", y * apply("exp", -x * x) / x),
    "expm1": build.sub(apply("exp", INEXACT), ONE),
    "log-gamma": apply("log", apply("gamma", INEXACT)),
}


@pytest.mark.parametrize("name", [n for n in TERMS if n not in ("lambertw", "zeta")])
@pytest.mark.parametrize("dtype", [float, np.longdouble])
def test_the_error_bound_contains_the_exact_value(name, dtype):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2, 60)) * 10 ** rng.uniform(-3, 1.5, (2, 60))
    screened = Screen([TERMS[name]], {"x": 0, "y": 1}).run(points.astype(dtype))
    values, errors, undefined = (part[0] for part in screened)
    program, compared = Program([TERMS[name]]), 0
    for point, value, error, is_out in zip(points.T, values, errors, undefined, strict=True):
        try:
            (truth,) = program.run(inputs("xy", point.tolist()), 256)
        except NoValue:
            continue
        assert not is_out
        if np.isfinite(value) and np.isfinite(error):
            with ctx.workprec(256):
                assert not abs(ball(truth) - exact(value)) > exact(error)
            compared += 1
    assert compared >= 3
