"""Gives densities a meaning: each is a joint table of positive weights over a few values.

What fails for such a table is false. What holds for all of them is only evidence.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ...core import RELATIONS, Claim, Header, Term, apply
from ...core.recall import stored
from ...core.translation import Densities, Plain
from ...syntax.documents import shapes
from ...syntax.formulas.errors import guarded
from ...syntax.formulas.reading import Letters, Reading
from ...syntax.formulas.trees import parse, parse_conditions, survey
from ..formulas import Scope, Unreadable
from ..formulas.understand import understand
from ..inference.names import label_of
from .conditions import each_said, named
from .density_notation import Notation, letters_for
from .facts import Fact
from .tables import Tables, all_variables, cross_multiplied

_DECLARATION = re.compile(
    r"(.+?)(?:\s+|\s*\\text\{\s*)(?:(?:is a|are)\s+)?(?:probability\s+)?densit(?:y|ies)\s*\}?\.?"
)
_DOUBT = "A table may be no counterexample, because "


def declared(text: str) -> tuple[list[str], str]:
    """The names in `p, q densities`, and the other conditions. A name may show its variables."""
    parts = shapes.listed(text)
    for last, part in enumerate(parts):
        if (match := _DECLARATION.fullmatch(part)) and "\\text{ " not in match[1]:
            first = last
            while first and not shapes.may_relate(shapes.outside_brackets(parts[first - 1])):
                first -= 1
            names = ",".join((*parts[first:last], match[1])).replace("$", "").replace(" and ", ",")
            return shapes.listed(names), ", ".join(parts[:first] + parts[last + 1 :])
    return [], text


def keys(name: str) -> frozenset[str]:
    """Entropy and information do not name their density, so `H` and `I` bring it along."""
    return shapes.main_key(name) | {"H", "I"}


def has_density(text: str, facts: Sequence[Fact]) -> bool:
    return bool(named := declarations(facts)) and _has_density(text, named)


@stored
def _has_density(text: str, declared: tuple[str, ...]) -> bool:
    names = _names(declared)
    return bool(names) and _conditions(text, names, _letters(names, text)).has_density


def declarations(facts: Sequence[Fact]) -> tuple[str, ...]:
    return tuple(fact.text for fact in facts if fact.slot[0] == "densities")


def assumed(scope: Scope, text: str, declared: tuple[str, ...]) -> Scope:
    """The scope with a further assumption, which may hold densities. Raises `Unreadable`."""
    if not _has_density(text, declared):
        return scope.assume(text)
    notation = _conditions(text, _names(declared), _letters(_names(declared), text))
    return _with(scope, notation, notation.variables)


def _names(declared: tuple[str, ...]) -> list[str]:
    """A declaration may show a density's variables, as in `q(z | x)`."""
    trees = (parse(text, letters_for("pq")).tree for text in declared)
    heads = (tree.args[0] if tree.op in ("apply", "application") else tree for tree in trees)
    return [label_of(head) or r"\pi" for head in heads if label_of(head) or head.value == "pi"]


def _letters(names: list[str], *texts: str) -> Letters:
    return letters_for(names) | survey(*texts)


def _conditions(text: str, names: list[str], letters: Letters) -> Notation:
    return Notation(text, parse_conditions(text, letters), names)


def _with(scope: Scope, notation: Notation, variables: set[str]) -> Scope:
    terms = notation.marked(variables)
    entries = scope.knowing(terms).entries
    own = (replace(entry, text=notation.text) for entry in entries[-len(terms) :])
    return replace(scope, entries=(*entries[: -len(terms)], *own))


def read_claim(
    text: str, facts: Sequence[Fact], local: Sequence[str], nearby: Sequence[str], header: Header
) -> Claim | None:
    """The claim over tables, or None if it has no density. `nearby` shows how each one is used."""
    names = _names(declarations(facts))
    usable = [*(fact.text for fact in facts if fact.is_assumed), *local]
    defined = (t.partition("(")[0].strip() for t in usable if re.match(r"[^=]*\([^=]*:=", t))
    letters = _letters([*names, *filter(None, map(named, defined))], text)
    own = Notation(text, [parse(text, letters).tree], names)
    others = [_conditions(other, names, letters | survey(other)) for other in usable]
    if not any(notation.has_density for notation in (own, *others)):
        return None
    variables = set().union(*(notation.variables for notation in (own, *others)))
    scope, vectors = _scope(others, variables, letters)
    hints = [*(fact.text for fact in facts if fact.slot[0] == "densities"), *reversed(nearby)]
    usage = [[own], others, *([Notation(t, [parse(t, letters).tree], names)] for t in hints)]
    variables |= all_variables(usage)

    def trees(reading: Reading) -> list[tuple[Term, str]]:
        parsed = parse(text, letters, reading.flipped)
        for doubt in parsed.doubts:
            reading.other_way(doubt)
        return [(tree, text) for tree in Notation(text, [parsed.tree], names).marked(variables)]

    with guarded(text):
        read = understand(trees, scope, letters)
    if read.terms[0].op not in (*RELATIONS, "propto", "and"):
        raise Unreadable("this is no relation that a table could meet", text, read.terms[0].span)
    claim = Claim(
        header,
        read.terms[0],
        read.assumptions,
        text,
        readings=tuple(terms[0] for terms in read.others),
        ambiguity=str(read.doubt) if read.doubt else None,
    )
    return _over_tables(claim, Tables(usage, vectors), others, is_conditional=bool(local))


def read_case(
    trees: Sequence[Term], text: str, assumptions: Sequence[str], known: Densities, header: Header
) -> Plain:
    """A case of `theories/information`, with its proof for all densities if there is one.

    `trees` are its statement, and then those of its assumptions that have no text.
    """
    names = list(known.names)
    letters = _letters(names, *assumptions)
    own, hints = Notation(text, trees[:1], names), Notation("", known.declared, names)
    others = [_conditions(other, names, letters) for other in assumptions]
    built = [Notation(text, [tree], names) for tree in trees[1:]]
    usage = [[own], [*others, *built], [hints]]
    variables = all_variables(usage)
    scope, vectors = _scope(others, variables, letters)
    if scope.asides:  # the tables would go without it
        raise Unreadable(f"the assumption {scope.asides[0].text} has no meaning here")
    for notation in built:
        scope = _with(scope, notation, variables)
    with guarded(text):
        marked = [(tree, text) for tree in own.marked(variables)]
        read = understand(lambda _: marked, scope, letters, keep_all=True)
    tables = Tables(usage, vectors, known)
    claim = Claim(
        header, read.terms[0], read.assumptions, readings=tuple(t[0] for t in read.others)
    )
    lowered = _over_tables(claim, tables, others, is_conditional=False)
    if not lowered:
        raise Unreadable("no density stands in it")
    doubt = doubt_of(lowered)
    return Plain(lowered, None if read.others or doubt else tables.proof(), doubt)


def _scope(others: list[Notation], variables: set[str], letters: Letters) -> tuple[Scope, set[str]]:
    """With the variables that are vectors. A table does not care what its variables range over."""
    scope, vectors = Scope(letters=letters), set[str]()
    for notation in others:
        arrays = {t.args[0].free for t in notation.trees if t.op == "in" and t.args[1].args}
        is_shape = all(found and found.kind == "declaration" for found in each_said(notation.text))
        if is_shape and (own := variables & frozenset().union(*arrays)):
            vectors |= own
        elif not notation.has_density:
            scope = scope.assume(notation.text)
        elif doubts := parse(notation.text, letters | survey(notation.text)).doubts:
            raise Unreadable(doubts[0], notation.text, None)
        else:
            scope = _with(scope, notation, variables)
    return scope, vectors


def _over_tables(
    claim: Claim, tables: Tables, others: list[Notation], is_conditional: bool
) -> Claim | None:
    statements = [tables.resolved(s) for s in (claim.statement, *claim.readings)]
    assumptions = [tables.resolved(a) for a in claim.assumptions]
    if not tables.slots:
        return None
    if not tables.parameters and any(term.has("diff") for term in statements):
        raise Unreadable(
            "a table has no parameters, so derivatives beside densities are not checked"
        )
    tables.measure(statements[0])
    assumptions = [a for a in assumptions if not tables.factorise(a)]
    assumptions = [a for a in assumptions if not tables.define(a)]
    statements, assumptions = (list(map(tables.expanded, t)) for t in (statements, assumptions))
    tables.statement = statements[0]
    doubt = tables.doubt(statements[0])
    if any("\\perp" in notation.text for notation in others):
        doubt = "independence must be stated as a factorisation, such as p(x, y) = p(x) p(y)"
    statement, *readings = map(tables.lowered, map(cross_multiplied, statements))
    if any(name.endswith("'") for name in statement.free) and is_conditional:
        # Beside p(x'), a premise about p(x) speaks of one value.
        assumptions = [apply("premise", a) if a.has("density") else a for a in assumptions]
    shown = [n.text for n in others if ":=" in n.text or n.has_density]
    return replace(
        claim,
        statement=statement,
        readings=tuple(readings),
        assumptions=(*map(tables.lowered, assumptions), *tables.conditions(statement)),
        definitions=(*shown, *tables.descriptions()),
        ambiguity=f"{claim.ambiguity or ''} {_DOUBT}{doubt}.".strip() if doubt else claim.ambiguity,
    )


def is_lowered(claim: Claim) -> bool:
    """Its tree is no plain reading of its text, so it has no scope to read edits in."""
    return claim.scope is None


def doubt_of(claim: Claim) -> str | None:
    """Why a table that breaks the claim may not be a counterexample to what the author means."""
    return "".join((claim.ambiguity or "").partition(_DOUBT)[1:]) or None
