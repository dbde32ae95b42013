"""Sums, extremes, expectations and divergences over states and actions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...core import INFINITY, ONE, TRUE, Term, apply
from .names import is_policy, label, stem
from .paths import Path, clock
from .tables import Refused, Table, number

if TYPE_CHECKING:
    from .formulas import Frame, Translator

_FOLDS = {
    "sum": "sum",
    "prod": "prod",
    "max": "bigmax",
    "sup": "bigmax",
    "min": "bigmin",
    "inf": "bigmin",
}


def folded(read: Translator, term: Term, frame: Frame) -> Table | None:
    """None if it runs over no states or actions."""
    story = read.story
    if term.op == "ranged":
        op, variables, below = _FOLDS.get(term.value), term.args[1].args, term.args[2].args
        bare = (
            b.args[0] if b.op == "in" and b.args[1].free <= read.spaces.sets.keys() else b
            for b in below
        )
        is_whole = {v for b in bare for v in (b.args if b.op == "tuple" else (b,))} <= set(
            variables
        )
        conditions: Sequence[Term] = ()
    else:
        op, variables, conditions = term.op, term.args[1:2], term.args[4:]
        is_whole = term.args[3].op == "unknown" or term.args[3].value in read.spaces.sets
    if any(map(is_policy, variables)):
        raise Refused(r"write an extreme over all policies with V^* or \pi^*")
    sorts = [story.sort_of(variable) for variable in variables]
    if not any(sorts):
        return _swapped(read, term, frame)
    if not (op and is_whole and all(sorts)):
        raise Refused("a sum or an extreme must run over all the states or actions")

    def at() -> Term:
        def body(*letters: Term) -> Term:
            inner = {**frame, **dict(zip(variables, letters, strict=True))}
            found = read.number(term.args[0], inner)
            tests = [apply("indicator", read.number(c, inner)) for c in conditions]
            if tests and op != "sum":
                raise Refused("an extreme must run over all the states or actions")
            return apply("mul", *tests, found) if tests else found

        names = [label(v) or "" for v in variables]
        if not (term.span and all(v.op == "sym" for v in variables)):
            return read.spaces.over(op, "".join(filter(None, sorts)), body).at(term.span)
        found = body(*(Term("sym", (), name) for name in names))  # the author's letters stay
        for variable, sort in reversed(list(zip(variables, sorts, strict=True))):
            found = Term(op, (found, variable, ONE, read.spaces.sizes[sort or "s"]))
        return found.at(term.span)

    return Table("", at)


def _swapped(read: Translator, term: Term, frame: Frame) -> Table | None:
    """A discounted sum of expectations is the expectation of a discounted sum."""
    if term.op != "sum" or term.args[3] != INFINITY or not term.args[0].has("expect"):
        return None
    factors = list(term.args[0].args) if term.args[0].op == "mul" else [term.args[0]]
    means = [f for f in factors if f.op == "expect"]
    if len(means) != 1:
        raise Refused("only the mean of a discounted sum has a closed form")
    body, *below = means[0].args
    inner, *given = body.args if body.op == "given" else (body,)
    factors[factors.index(means[0])] = inner
    series = Term("sum", (apply("mul", *factors), *term.args[1:]))
    moved = apply("given", series, *given) if given else series
    return expected(read, Term("expect", (moved, *below), 1, term.span), frame)


def _variables(drawn: Term) -> tuple[Term, ...]:
    return drawn.args[0].args if drawn.args[0].op == "tuple" else drawn.args[:1]


def _law_of(term: Term) -> Term:
    return Term("sym", (), term.value) if term.op == "law" and not term.args else term


def expected(read: Translator, term: Term, frame: Frame) -> Table:
    body, *below = term.args
    body, *given = body.args if body.op == "given" else (body,)
    timed = [n for n in body.walk() if read.story.timed(n) and n not in frame]
    drawn = [b for b in below if b.op == "sim" and all(map(read.story.sort_of, _variables(b)))]
    is_settled = set(timed) <= {v for b in drawn for v in _variables(b)} and not body.has("sum")
    if (timed and not is_settled) or given:
        return Table("", lambda: _path(read, [*below, *given], frame).mean(body).at(term.span))
    if not below or len(drawn) < len(below):
        raise Refused(r"say what this averages over, as in \mathbb{E}_{a \sim \pi(\cdot \mid s)}")

    def nested(rest: Sequence[Term], inner: Frame) -> Term:
        if not rest:
            return read.number(body, inner)
        variables = _variables(rest[0])
        sorts = "".join(read.story.sort_of(v) or "" for v in variables)
        law = _conditional(read, _law_of(rest[0].args[1]), sorts, inner)

        def weighted(*k: Term) -> Term:
            return law.at(*k) * nested(rest[1:], {**inner, **dict(zip(variables, k, strict=True))})

        return read.spaces.total(sorts, weighted)

    return Table("", lambda: nested(drawn, frame).at(term.span))


def _conditional(read: Translator, term: Term, sorts: str, frame: Frame) -> Table:
    r"""In `a \sim \pi` and `s' \sim P`, the state and the action are the plain s and a."""
    if term == Term("sym", (), read.story.roles["P"]):
        law = read.process.steps
    else:
        law = read.table(term, frame, sorts if label(term) in read.story.laws else None)
    if law.sorts == sorts:
        return law
    usual = (stem(space).lower() for space in read.spaces.sets)
    known = [
        read.member(Term("sym", (), k), frame) for k, _ in zip(usual, law.sorts[:-1], strict=False)
    ]
    if (
        law.sorts not in ("sa", "sas")
        or law.sorts[-1] != sorts
        or read.story.sorts.get(law.name or "") == "s"
    ):
        raise Refused("this is no distribution of that variable")
    return Table(sorts, lambda x: law.at(*known, x))


def _path(read: Translator, clauses: Sequence[Term], frame: Frame) -> Path:
    story = read.story
    policy, start, action, now = None, None, None, (frozenset[str](), 0)
    for clause in (part for c in clauses for part in (c.args if c.op == "and" else (c,))):
        clause = clause.args[0] if clause.op == "prefix" else clause  # above the sign
        subject = clause.args[0] if clause.op in ("eq", "sim") else clause
        value = _law_of(clause.args[1]) if clause.op in ("eq", "sim") else clause
        sort, time = story.timed(subject), subject.op == "sub" and clock(subject.args[1])
        head = value.args[0] if value.op == "application" else value
        if is_policy(head) or label(head) in story.policies:
            policy = read.table(head, frame, "sa")
        elif sort == "s" and time and label(head) != story.roles["P"]:
            start = (
                read.member(value, frame) if clause.op == "eq" else read.table(value, frame, "s")
            )
            now = time
        elif sort == "a" and clause.op == "eq" and time == now:
            action = read.member(value, frame)
        elif label(head) in story.laws and story.sorts.get(label(head) or "") == "s":
            start = read.table(head, frame, "s")
        elif label(head) != story.roles["P"]:
            raise Refused("cannot read what this expectation is given")
    if start is None and "start" in story.roles:
        start = story.table(story.roles["start"], "s")
    if policy is None and len(own := [v for k, v in frame.items() if is_policy(k)]) == 1:
        policy = own[0] if isinstance(own[0], Table) else None
    if policy is None or start is None:
        raise Refused(r"name the policy and the start, as in \mathbb{E}_\pi[\dots \mid s_0 = s]")
    return Path(read, frame, policy, start, action, now)


def measured(read: Translator, kind: str | None, table: Table) -> Term:
    """A norm."""
    spaces = read.spaces
    if kind == "inf":
        return spaces.over("bigmax", table.sorts, lambda *k: apply("bars", table.at(*k)))
    if kind in ("1", "TV"):
        total = spaces.total(table.sorts, lambda *k: apply("bars", table.at(*k)))
        return total if kind == "1" else total / 2
    if kind != "2":
        raise Refused(r"say which norm this is: \infty, 1 or 2")
    return apply("sqrt", spaces.total(table.sorts, lambda *k: table.at(*k) ** 2))


def information(read: Translator, kind: str, laws: Sequence[Table]) -> Table:
    p, q = laws[0], laws[-1]
    if p.sorts != q.sorts or not p.sorts or kind == "js":
        raise Refused("this needs distributions of one variable")
    if kind == "TV":
        return number(measured(read, kind, Table(p.sorts, lambda *k: p.at(*k) - q.at(*k))))

    def part(*k: Term) -> Term:
        surprise = apply("log", p.at(*k) / q.at(*k)) if kind == "kl" else -apply("log", q.at(*k))
        return apply("cases", apply("eq", p.at(*k), 0), 0, TRUE, p.at(*k) * surprise)

    return Table("", lambda: read.spaces.total(p.sorts, part))
