"""Hands a theory the syntax trees of a claim, and reads the plain cases that it gives back."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...core import RELATIONS, Claim, Header, Term, UsageError
from ...core.translation import Case, Plain, Translated, Translation, Untranslatable
from ...syntax.formulas.errors import guarded
from ...syntax.formulas.printer import print_tree
from ...syntax.formulas.reading import Letters
from ...syntax.formulas.tokens import NAME, tokenize
from ...syntax.formulas.trees import parse, parse_conditions, survey
from ...theories._families import Family
from ...theories._wording import Wording, signature_of
from .. import conventions
from ..formulas import Scope
from ..formulas.understand import understand

_MAX_DOUBTS = 3
_FUNCTION_WORDS = re.compile(
    r":(?!=).*\\(?:to|rightarrow)|\\in\s*(?:[CL][_^]|\\mathcal\s*\{?[SC])|function|smooth|bounded"
    r"|densit|distribution|convex|concave|Schwartz|Dirac|continuous|integrable|field|transform|differentiable|pmf"
)
_SUBJECTS_END = re.compile(r":|\\in\b|\\text\s*\{\s+(?!and\b)|\\text\s*\{(?:is|are)")
_CONDITIONS = (
    *RELATIONS, "property", "relation", "define", "in", "sim", "tends", "independent", "forall",
    "propto",
)  # fmt: skip
Parts = Sequence[tuple[str, tuple[Term, ...]]]


def read(family: Family, text: str, assumptions: tuple[str, ...], header: Header) -> Claim | None:
    respelt = getattr(family.module, "respelt", str)
    own, others = respelt(text), [respelt(assumption) for assumption in assumptions]
    letters = letters_of(own, others, getattr(family.module, "FUNCTIONS", ()))
    parts = [(other, parse_conditions(other, letters)) for other in others]
    parsed = parse(own, letters)
    flipped = (parse(own, letters, frozenset({doubt})).tree for doubt in parsed.doubts)
    conditions = [condition for _, found in parts for condition in found]
    if len(parsed.doubts) > _MAX_DOUBTS or any(t.has("unread") for t in (parsed.tree, *conditions)):
        return None
    readings: list[Translated] = []
    for tree in dict.fromkeys((parsed.tree, *flipped)):
        try:
            found = family.module.translate(
                Wording(tree, list(conditions), print_tree, conventions.INTEGER)
            )
        except Untranslatable:
            return None
        readings += [Translated(t, partial(_plain, t, own, parts, header)) for t in found]
    return Claim(
        header,
        Term("translated"),
        text=text,
        definitions=assumptions,
        ambiguity="; ".join(parsed.doubts) or None,
        translations=tuple(readings),
    )


def is_well_formed(assumption: str) -> bool:
    conditions = parse_conditions(assumption, letters_of("", [assumption], ("p", "q")))
    is_about_kets = r"\rangle" in assumption
    return is_about_kets or all(c.op in _CONDITIONS and not c.has("unread") for c in conditions)


def letters_of(text: str, assumptions: Sequence[str], standard: Sequence[str] = ()) -> Letters:
    """A letter is applied if an assumption describes it as a function, or defines it as one."""
    names = set(standard)
    for assumption in assumptions:
        if _FUNCTION_WORDS.search(assumption):
            subjects = re.sub(r"\(.*?\)|_\{.*?\}|_\\?\w+", "", _SUBJECTS_END.split(assumption)[0])
            names.update(_names(subjects))
        elif defined := re.match(r"\s*([^=()]+)\([^=]*\)\s*:=", assumption):
            names.update(_names(defined[1])[:1])
        if of := re.search(r"(?:transform of\s*\}|:=.*\\int\S*)\s*(\\?[A-Za-z]+)", assumption):
            is_applied = "transform" in assumption or f"{of[1]}(" in assumption
            names.update(_names(of[1]) * is_applied)
    keys = frozenset(key for name in names for key in (name.rstrip("'"), f"{name}_"))
    found = survey(text, *assumptions)
    return replace(found, functions=found.functions | keys, values=found.values - keys)


def _names(text: str) -> list[str]:
    try:
        return [token.text for token in tokenize(text) if token.kind == NAME]
    except UsageError:
        return []


def links(text: str, header: Header) -> Iterator[tuple[str, Header]]:
    tree = parse(text).tree
    for number, link in enumerate(tree.args if tree.op == "and" else (), 1):
        yield print_tree(link, (tree, text)), replace(header, id=f"{header.id}/{number}")


def _plain(translation: Translation, text: str, parts: Parts, header: Header, case: Case) -> Plain:
    kept, texts = list(translation.kept), []
    for name, _, values in filter(None, map(signature_of, kept)):
        if not values.has("space"):
            raise UsageError(f"the range of {print_tree(name)} has no meaning here")
    for source, conditions in parts:
        if all(condition in kept for condition in conditions):
            texts.append(source)
            kept = [condition for condition in kept if condition not in conditions]
    trees = []  # these have nodes of the theory's own, which no text can spell
    for extra in (*kept, *case.assumptions):
        if isinstance(extra, Term) and extra.has("lookup", "along", "information", "cardinality"):
            trees.append(extra)
        else:
            texts.append(extra if isinstance(extra, str) else print_tree(extra))
    if translation.densities:
        from ..documents.densities import read_case

        return read_case([case.statement, *trees], text, texts, translation.densities, header)
    scope = Scope()
    for assumption in (*texts, *map(print_tree, trees)):
        scope = scope.assume(assumption)
    applied = (node.args[0] for node in case.statement.walk() if node.op == "apply")
    functions = frozenset(head.value for head in applied if head.op == "sym")
    if scope.asides:  # the plain claim would go without it
        raise UsageError(f"the assumption {scope.asides[0].text} has no meaning here")
    with guarded(text):
        found = understand(lambda _: [(case.statement, text)], scope, Letters(functions))
    claim = Claim(
        header,
        found.terms[0],
        found.assumptions,
        readings=tuple(terms[0] for terms in found.others),
        ambiguity=str(found.doubt) if found.doubt else None,
        declarations=found.declarations,
        quantified=found.quantified,
    )
    return Plain(claim)
