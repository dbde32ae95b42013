"""The assumptions in force at one place."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import field, replace
from functools import lru_cache
from itertools import groupby

from ...core import LAWS, Term, sym
from ...core.records import record
from ...syntax.formulas.conditions import parameters
from ...syntax.formulas.errors import Unreadable, guarded
from ...syntax.formulas.reading import Letters, Reading
from ...syntax.formulas.standard import as_declared, declared_by
from ...syntax.formulas.survey import letters_of
from ...syntax.formulas.tokens import NAME, Token, tokenize
from .. import conventions
from ..scenarios import can_assume
from . import dialects
from .assumptions import LOOSE, conditions_in
from .subscripts import Usage

_SPACES = ("reals", "complexes")
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|vec)\{(.*)\}")
_STEM = re.compile(r"(?:\\[A-Za-z]+\{)*(\\?[A-Za-z0-9]+)")


@lru_cache(maxsize=4096)
def stem(name: str) -> str:
    r"""The letter under all fonts, accents and scripts: `\hat{\mathbf{A}}_{1}` may be about `a`."""
    match = _STEM.match(name)
    return match[1].lower() if match else name


def names_in(term: Term) -> set[str]:
    """The free symbols and the functions."""
    return {
        *term.free,
        *_arbitrary_laws(term),
        *(
            n.value[0]
            for n in term.walk()
            if n.op in ("call", "function") and isinstance(n.value, tuple)
        ),
    }


def _arbitrary_laws(term: Term) -> set[str]:
    """What is assumed of one variable with the law P bears on every other."""
    return {n.value for n in term.walk() if n.op == "law" and n.value not in LAWS}


def subjects_of(term: Term) -> set[str]:
    """The names that an assumption is about, as opposed to its indices and dimensions."""
    if term.op in ("define", "sim") or (
        term.op == "in" and term.args[1].op in ("reals", "complexes")
    ):
        head = term.args[0].args[0] if term.args[0].op == "apply" else term.args[0]
        return subjects_of(head) | (_arbitrary_laws(term) if term.op == "sim" else set())
    if term.op in ("sub", "index"):
        return subjects_of(term.args[0])
    if term.op in ("sum", "prod") and term.args[0].has("sub", "index"):
        return subjects_of(term.args[0]) - term.args[1].free
    if term.op == "forall":
        return subjects_of(term.args[0]) - term.args[1].free
    if term.op in ("function", "property"):
        return {term.value[0]} if isinstance(term.value, tuple) else subjects_of(term.args[0])
    if term.op == "call":
        return {term.value[0]}.union(*map(subjects_of, term.args))
    return set(term.free) if term.op == "sym" else set().union(*map(subjects_of, term.args))


@record
class Entry:
    """One assumption. Its names get their meaning later, beside a claim and the other entries."""

    term: Term
    letters: Letters
    subjects: frozenset[str]
    stems: frozenset[str]
    text: str = ""
    """Empty for a term that came ready-made."""
    tokens: Sequence[Token] = ()
    """Kept only if a later declaration could change how the text is parsed."""
    position: int = 0
    """Among the conditions of that text."""
    is_premise: bool = False
    """The left of an implication, whose `x_i` is one entry and not all."""


@record
class Scope:
    entries: tuple[Entry, ...] = ()
    letters: Letters = field(default_factory=Letters)
    usage: Usage | None = None
    """With `letters`, what the other steps of a chain show about the names."""
    has_matrices: bool = False
    """Whether any was declared, even if no entry about it is left."""
    standard: frozenset[str] = frozenset()
    """The standard functions that their customary letters are declared to name."""
    asides: tuple[Entry, ...] = ()
    """Assumptions that only a scenario can read. They have a text and no term."""

    def assume(self, text: str, *, premise: bool = False) -> Scope:
        """Add conditions, separated by commas. Raises `Unreadable`, which is a `UsageError`.

        A definition, shape or law replaces an earlier one of the same name. A `premise` is about
        the entries that the claim names, not about all.
        """
        if names := declared_by(text):
            return self._with_standard(names)
        try:
            with guarded(text):
                scope = self
                for tokens in _with_both_signs(_tokens(text)):
                    scope = scope.assume_tokens(text, tokens, premise=premise)
                return scope
        except Unreadable:
            if not can_assume(text):
                raise
        stems = [stem(token.text) for token in _tokens(text) if token.kind == NAME]
        subjects = frozenset(stems[:1] + [k for k in stems if k not in conventions.RUNNING])
        aside = Entry(Term("true"), Letters(), subjects, frozenset(stems), text, is_premise=premise)
        return replace(self, asides=(*self.asides, aside))

    def _with_standard(self, names: frozenset[str]) -> Scope:
        """The earlier assumptions are read again, since they may use those functions."""
        scope = replace(self, entries=(), standard=self.standard | names)
        for text, entries in groupby(self.entries, lambda entry: entry.text):
            is_affected = text and as_declared(_tokens(text), names, scope.own_letters()).names
            scope = scope.assume(text) if is_affected else scope._with(list(entries))
        return scope

    def assume_tokens(self, text: str, tokens: Sequence[Token], *, premise: bool = False) -> Scope:
        known = self.about(token.text for token in tokens if token.kind == NAME).all_letters()
        entries = _entries(text, tuple(self.spelt_out(tokens)), known)
        if premise and not any(token.text in (r"\forall", "for") for token in tokens):
            entries = tuple(replace(entry, is_premise=True) for entry in entries)
        return self._with(entries)

    def knowing(self, terms: Iterable[Term]) -> Scope:
        """Add assumptions that are terms already."""
        return self._with([_entry(term, letters_in(term)) for term in terms])

    def without(self, name: str) -> Scope:
        """Forget every assumption about the symbol or function of this name, given in LaTeX."""
        tokens = [token.text for token in tokenize(name) if token.kind == NAME]
        if not tokens:
            raise Unreadable("this is not a name", name, (0, len(name)))
        gone = {name, tokens[0]}
        kept = (entry for entry in self.entries if gone.isdisjoint(subjects_of(entry.term)))
        return replace(self, entries=tuple(kept))

    def about(self, names: Iterable[str]) -> Scope:
        """The part that may bear on these names."""
        wanted = {stem(name) for name in names}
        chosen: set[int] = set()
        while found := [
            k
            for k, entry in enumerate(self.entries)
            if k not in chosen and not (entry.subjects and wanted.isdisjoint(entry.subjects))
        ]:
            chosen.update(found)
            wanted.update(*(self.entries[k].stems for k in found))
        return replace(self, entries=tuple(self.entries[k] for k in sorted(chosen)))

    def own_letters(self) -> set[str]:
        """The names, as `Letters` has them, that an assumption speaks of: none is standard."""
        found: set[str] = set()
        stack = [entry.term for entry in self.entries]
        while stack:
            node = stack.pop()
            if node.op in ("sym", "sub", "index"):
                found.add(_key(node))
            elif node.op in ("call", "function") and isinstance(node.value, tuple):
                found.add(_key_of_name(node.value[0]))
            stack += node.args[node.op in ("sub", "index") and node.args[0].op == "sym" :]
        return found | self.all_letters().functions

    def spelt_out(self, tokens: Sequence[Token]) -> Sequence[Token]:
        """With the declared standard functions under their own names, but for one being defined."""
        texts = [token.text for token in tokens]
        first = texts.index(":=") if ":=" in texts else 0
        if not self.standard:
            return tokens
        return [
            *tokens[:first],
            *as_declared(tokens[first:], self.standard, self.own_letters()).tokens,
        ]

    def all_letters(self) -> Letters:
        letters = self.letters
        for entry in self.entries:
            letters |= entry.letters
        return letters

    def _with(self, new: Sequence[Entry]) -> Scope:
        slots = {slot for entry in new for slot in _replaces(entry.term)}
        kept = [e for e in self.entries if not slots or _slot(e.term) not in slots]
        has_matrices = self.has_matrices or any(_is_matrix(entry.term) for entry in new)
        return replace(self, entries=(*kept, *new), has_matrices=has_matrices)


def _is_matrix(term: Term) -> bool:
    where = term.args[-1] if term.op == "in" else term
    return term.op in ("succ", "succeq") or (where.op in _SPACES and len(where.args) == 2)


def _with_both_signs(tokens: Sequence[Token]) -> list[Sequence[Token]]:
    r"""An inequality such as `|z \pm 1| > 0` is assumed with each sign."""
    texts = {token.text for token in tokens}
    if r"\pm" not in texts or texts.isdisjoint("<>") or not texts.isdisjoint(("=", r"\in", r"\ne")):
        return [tokens]
    choices = ({r"\pm": "+", r"\mp": "-"}, {r"\pm": "-", r"\mp": "+"})
    return [[t._replace(text=signs.get(t.text, t.text)) for t in tokens] for signs in choices]


# The same few assumptions come back in section after section.
@lru_cache(maxsize=1024)
def _tokens(text: str) -> tuple[Token, ...]:
    return tuple(tokenize(text))


@lru_cache(maxsize=1024)
def _entries(text: str, tokens: tuple[Token, ...], known: Letters) -> tuple[Entry, ...]:
    own = letters_of(tokens)
    reading = Reading(known | own, in_assumption=True)
    terms = conditions_in(text, tokens, reading)
    dummies = {name for t in terms if t.op == "define" for name in parameters(t.args[0])}
    own = replace(own, values=own.values - dummies, assumed=own.values - dummies)
    kept = tokens if reading.consulted else ()
    entries = (_entry(term, own, text) for term in terms)
    return tuple(replace(entry, tokens=kept, position=k) for k, entry in enumerate(entries))


def quantified_in(text: str) -> set[str]:
    r"""The letters named after `\forall` or "for", as the i and j of `\forall 1 \le i, j \le n`."""
    names: set[str] = set()
    wanted = is_listing = False
    for token in _tokens(text) if "for" in text or "∀" in text else ():
        if token.kind == NAME:
            names |= {token.text} if wanted else set()
            wanted, is_listing = False, wanted
        else:
            wanted |= token.text in (r"\forall", "for") or (is_listing and token.text == ",")
            is_listing = False
    return names


def letters_in(term: Term) -> Letters:
    """What a ready-made term shows about its names."""
    nodes = list(term.walk())
    values = frozenset(_key(n) for n in nodes if n.op in ("sym", "index"))
    values -= term.free if term.op == "function" else set()
    functions = frozenset(_key_of_name(n.value[0]) for n in nodes if n.op in ("call", "function"))
    return Letters(functions, functions, values, values, has_distributions=term.op == "sim")


def _entry(term: Term, letters: Letters, text: str = "") -> Entry:
    head = term.args[0] if term.args and not isinstance(term.value, tuple) else term
    if text and (term.op == "function" or (term.op == "define" and head.op == "apply")):
        keys = frozenset((_key(head.args[0] if head.op == "apply" else head),))
        letters = replace(
            letters, functions=keys, arbitrary=keys if term.op == "function" else frozenset()
        )
    elif term.op == "in" and term.args[1].op in ("reals", "complexes"):
        # The entries of an array are values too: W_{ij} (x_i - x_j) is a product.
        name = _key(head) if term.args[1].args and head.op == "sym" else ""
        entries = {name + "_", _BOLD.sub(r"\1", name) + "_"} if name else set()
        letters = replace(letters, dimensions=term.args[1].free, values=letters.values | entries)
    elif term.op == "sim" or (term.op == "eq" and any(side.op == "sum" for side in term.args)):
        letters = replace(letters, has_distributions=True)
    # A limit bears on every remainder, even on one that does not mention its variable.
    bears_on_all = term.op == "tends" or dialects.declared_by(term)
    subjects = frozenset() if bears_on_all else frozenset(map(stem, subjects_of(term)))
    is_drawn = term.op == "sim" and term.args[1].op == "law"
    law = {term.args[1].value} - set(LAWS) if is_drawn else set()
    subjects |= set(map(stem, law))  # its name may come back as a density
    return Entry(term, letters, subjects, frozenset(map(stem, names_in(term) | law)), text)


def _key_of_name(name: str) -> str:
    letter, subscript, _ = name.partition("^")[0].partition("_")
    return letter + subscript


def _key(head: Term) -> str:
    """The name as `Letters` has it."""
    if head.op in ("sub", "index"):
        return _key(head.args[0]).rstrip("_") + "_"
    return _key_of_name(head.value) if head.op == "sym" else ""


def _slot(term: Term) -> Hashable:
    """Two entries with one slot cannot both stand."""
    if term.value == LOOSE or (term.op == "function" and not (term.span or term.args[1:])):
        return None  # what words imply replaces nothing
    if term.op == "function" and isinstance(term.value, tuple):
        return term.op, sym(term.value[0])
    shape = term.op == "in" and term.args[1].op in ("reals", "complexes") and not term.value
    if not term.args or not (shape or term.op in ("define", "sim", "function", "tends")):
        return None
    head = term.args[0].args[0] if term.args[0].op == "apply" else term.args[0]
    if head.op == "sub":
        parts = ("" if part.value in conventions.POSITION else part for part in head.args[1:])
        return term.op, (head.args[0], *parts)
    return term.op, head


def _replaces(term: Term) -> list[Hashable]:
    slot = _slot(term)
    if not isinstance(slot, tuple):
        return []
    rivals = (
        ("define", "sim", "function") if term.op in ("define", "sim", "function") else (term.op,)
    )
    return [(op, slot[1]) for op in rivals]
