"""What the prover notes on its way is true, whether or not a proof comes to rest on it.

Wherever a term is defined, its normal form has the same value, and every sign, rule and integer
that was recorded holds. The evaluator, which the prover does not share, is the judge.
"""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from flint import acb, fmpq

from lemmata.core import FUNCTIONS, PI, TRUE, ZERO, Term, apply, num, rewrite, sym
from lemmata.core.context import Context
from lemmata.core.sequent import Sequent
from lemmata.elaborate.sequents import context_of
from lemmata.kernel.evaluate import Field, Program
from lemmata.kernel.instance import NeedsInteger
from lemmata.kernel.matrices import scalar
from lemmata.kernel.numbers import NoValue, Undefined, Unknown, ball, is_integer, real, sign
from lemmata.kernel.proof.algebra import Crowded, GiveUp
from lemmata.kernel.proof.case import Case
from lemmata.kernel.proof.domains import is_total
from lemmata.kernel.proof.signs import OF_RELATION

LINES = Path(__file__).with_name("terms.txt").read_text("utf-8").splitlines()
ROWS = [line for line in LINES if not line.startswith("#")]


def spelt(term):
    """1 / Gamma(x) is the rising factorial from x up to 1; the angle of 0 may be anything."""

    def rule(node):
        if node.op == "atan2":
            at_origin = apply("eq", node.args[0] ** 2 + node.args[1] ** 2, 0)
            return apply("cases", at_origin, 0, TRUE, node)
        return apply("rising", node.args[0], 1 - node.args[0]) if node.op == "rgamma" else node

    return rewrite(term, rule)


def notes(context, term):
    """Terms, each with the signs that the prover holds it to have, or with "whole"."""
    case = Case(context, 20_000, 48)
    case.hypotheses += context.conditions
    found = []
    with suppress(GiveUp, Crowded):
        for _ in range(2):
            case.restart()
            form = case.form(term)
            found.append((form.term - term, {0}))
        found += [(form.term, case.sign(form, 3))] if form.is_real else []
        found += [(form.term, "whole")] if form.is_integer else []
        found += [(fact.term, signs) for fact, signs in case.facts.items()]
        found += [(key[0].term, signs) for key, signs in case._inferred.items() if len(signs) < 3]
        found += [(atom.term, "whole") for atom in case.whole]
        found += [
            (case.atoms[k].term ** n - to.term, {0}) for k, (n, to) in case.rules.items() if k
        ]
    about = term.free.union(*(condition.free for condition in context.conditions))
    return [(spelt(note), claimed) for note, claimed in dict(found).items() if note.free <= about]


def check(note, claimed, evaluate):
    with suppress(Unknown):
        try:
            value = evaluate()
        except Undefined:
            pytest.fail(f"{note} has no value")
        if claimed == "whole":
            assert is_integer(value), note
        elif claimed == {0}:
            assert ball(value).contains(0), note
        else:
            assert sign(real(value)) in claimed, (note, claimed)


@pytest.mark.parametrize("row", ROWS)
def test_notes_on_a_listed_term(row, read, points):
    text, *assumptions = row.split(" ; ")
    relation = r"\ne" if any("mathbb{C}" in a for a in assumptions) else r"\ge"
    context = context_of(read(f"{text} {relation} 0", *assumptions))
    term, checked = context.statement.args[0], 0
    found = None
    for problem, admitted in points(context):
        defined = [p for p in admitted if has_value(problem.sides[0], p.values)]
        found = found or (defined and notes(context, term))
        for note, claimed in found if defined else ():
            with suppress(NeedsInteger):
                ground = problem.resolve(scalar(problem.grounder.lower(note)))
                program = problem.compile(ground)
                for point in defined if ground.free <= set(problem.variables) else ():
                    check(note, claimed, lambda p=point, run=program.run: run(p.values)[0])
        checked += len(defined)
        if any(is_undefined(problem.sides[0], point.values) for point in admitted):
            assert not is_called_total(context, term)
    assert checked


def is_undefined(program, values):
    try:
        program.run(values)
    except NoValue as trouble:
        return isinstance(trouble, Undefined)
    return False


def is_called_total(context, term):
    """Where the evaluator declines to choose among the books' binomials, the prover takes 0."""
    case = Case(context, 20_000, 48)
    case.hypotheses += context.conditions
    with suppress(GiveUp, Crowded):
        case.restart()
        return is_total(case, term) and not any(
            node.op == "binomial" and case.form(node.args[1]).is_integer for node in term.walk()
        )
    return False


def has_value(program, values):
    try:
        program.run(values)
    except NoValue:
        return False
    return True


X, Y, N, Z = map(sym, "xynz")
HALF = Fraction(1, 2)
VALUES = [fmpq(k, 2) for k in (-5, -4, -2, -1, 0, 0, 1, 2, 2, 3, 4, 7)] + [fmpq(1, 3), fmpq(-3, 4)]
SHAPES = [X, X, Y, -X, X + 1, X - 1, 2 * X, X / 2, X * Y, X - Y, X * X, 1 / X, N, N + 1, -N, N / 2]
SHAPES += [X + N, PI * N, PI * X, X * X + 1, X - HALF, 1 - X, X + 2]
SHAPES += [num(k) for k in (-2, -1, 0, 1, 2, 3, HALF, -HALF, 3 * HALF, Fraction(1, 3))]
COUNTS = [X, X - Y, N, N + 1, N * N, num(0), num(1), num(2), num(3)]
COMPLEX_SHAPES = [Z, Z, -Z, Z + 1, Z * Z, apply("conj", Z), Z * X]
OPS = sorted(["div", "pow", "max", "min", *(op for op, f in FUNCTIONS.items() if f.normal_form)])
REAL_ONLY = {"floor", "ceil", "mod", "atan2", "max", "min"}


def trial(random, term, premises, is_complex=False):
    """At a random point, under assumptions on the premises that are true there."""
    point = {"x": random.choice(VALUES), "y": random.choice(VALUES)}
    point["n"] = fmpq(random.randint(-3, 4))
    point["z"] = acb(random.choice(VALUES[:-2]), random.choice(VALUES[:-2]))
    field = Field(is_complex, frozenset("z"))
    assumptions = [apply("in", N, Term("integers"))]
    assumptions += [apply("in", Z, Term("complexes"))] if is_complex else []
    for premise in premises:
        with suppress(NoValue):
            side = sign(Program([premise], field).run(point)[0])
            relation = random.choice([op for op, signs in OF_RELATION.items() if side in signs])
            assumptions.append(apply(relation, premise, ZERO))
    context = Context(Sequent.literally(apply("ge", term, ZERO), assumptions))
    try:
        Program([term], field).run(point)
    except Unknown:
        return 0
    except Undefined:
        assert not is_called_total(context, term), (term, assumptions)
        return 0
    found = notes(context, term)
    for note, claimed in found:
        program = Program([note], field)
        check((note, term, assumptions, point), claimed, lambda run=program.run: run(point)[0])
    return bool(found)


@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize("op", OPS)
def test_notes_on_a_function(op, is_complex):
    random, checked = Random(op), 0
    arity = FUNCTIONS[op].arity if op in FUNCTIONS else 2
    shapes = SHAPES + COMPLEX_SHAPES * 4 if is_complex and op not in REAL_ONLY else SHAPES
    wholes = FUNCTIONS[op].integers if op in FUNCTIONS else ()
    for _ in range(15 * arity * (1 if is_complex else 2)):
        arguments = random.choices(shapes, k=arity)
        for position in wholes:
            arguments[position] = random.choice(COUNTS)
        premises = [a - random.choice([0, 0, 0, 1, -1]) for a in arguments * 2 if "z" not in a.free]
        premises = random.sample(premises, random.randint(0, len(premises)))
        checked += trial(random, apply(op, *arguments), premises, is_complex)
    assert checked >= 3


@pytest.mark.parametrize("op", ["rising", "binomial", "beta", "pow", "root"])
@pytest.mark.parametrize("first", [X, X + 1, N, -N, num(HALF), num(-2)])
def test_notes_at_a_known_sign(op, first):
    """The rules of two arguments turn on the sign of their sum or difference too."""
    random, checked = Random(0), 0
    for second in (Y, N, num(2), num(0), num(HALF)) * 3:
        premises = [random.choice([first, first + 1]), random.choice([second, first + second])]
        checked += trial(random, apply(op, first, second), premises)
    assert checked or op == "beta"


def polynomial(random):
    parts = [X, Y, N, X * Y, X * X, Y * Y, X * N, num(1), num(1), apply("abs", X)]
    parts += [apply("sqrt", Y * Y + 1)]
    sums = [
        apply("add", 0, *(random.choice([-2, -1, 1, 1, 3]) * p for p in random.sample(parts, k)))
        for k in random.choice([(1,), (2,), (2,), (3,), (1, 2), (2, 2), (1, 1)])
    ]
    return apply("mul", 1, *(s ** random.choice([1, 1, 1, 2, -1]) for s in sums))


@pytest.mark.parametrize("seed", range(12))
def test_notes_on_polynomials(seed):
    random, checked = Random(seed), 0
    for _ in range(25):
        premises = [polynomial(random) for _ in range(random.randint(1, 3))]
        term = random.choice(premises) * random.choice([1, -1, X, 2]) + random.choice(SHAPES)
        checked += trial(random, term, premises)
    assert checked >= 10
