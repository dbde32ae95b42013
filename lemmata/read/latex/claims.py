"""LaTeX as claims."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ...terms import ONE, Claim, Header, Result, Term, apply
from ...terms.tree import Span
from .errors import Unreadable, guarded
from .naming import Usage
from .parser import Parser
from .reading import Letters, Reading
from .scope import Scope, letters_in
from .steps import Step, split_display, without_layout
from .symbols import letters_of
from .tokens import NAME, Token, tokenize
from .understand import Understood, understand

_SIGN_CHOICES = ({r"\pm": "+", r"\mp": "-"}, {r"\pm": "-", r"\mp": "+"})


def read_claims(text: str, scope: Scope, header: Header) -> list[Claim | Result]:
    """One claim for each relation in `text`; an open result for each that cannot be read.

    `header.line` is the line on which the text begins.
    """
    try:
        with guarded(text):
            tokens = without_layout(tokenize(text))
            letters = letters_of(tokens)
            steps, conditions = split_display(Parser(text, tokens, Reading(letters)))
            steps = [variant for step in steps for variant in _with_each_sign(step)]
            stated = _narrowed(scope, tokens)
            scope = stated
            for condition in conditions:
                scope = scope.assume_tokens(text, _defining(condition))
            if len(steps) > 1:
                scope = _with_evidence(scope, text, steps, letters)
    except Unreadable as error:
        return [_open(header, text, error)]
    results = []
    for number, step in enumerate(steps, 1):
        id = f"{header.id}/{number}" if len(steps) > 1 else header.id
        own = replace(header, id=id, line=header.line + text.count("\n", 0, step.sign.start))
        shown = text if len(steps) == 1 else _text_of(step, text)
        try:
            with guarded(shown):
                if step.sign.text in (":=", "=:"):
                    scope = scope.assume_tokens(text, step.tokens)
                    results.append(Result(replace(own, expected=None), "given", statement=shown))
                    continue
                local = scope
                for premise in step.premises:
                    local = local.assume_tokens(text, premise)
                if len(steps) == 1:
                    results.append(_claim(own, text, step.tokens, local, stated, letters))
                else:
                    results.append(_claim(own, shown, tokenize(shown), local, local, letters))
        except Unreadable as error:
            results.append(_open(own, shown, error))
    return results


def read_term(text: str, scope: Scope) -> Term:
    """One expression, with definitions expanded, in its likeliest reading. Raises `Unreadable`."""
    with guarded(text):
        tokens = without_layout(tokenize(text))

        def parse(reading: Reading) -> list[tuple[Term, str]]:
            return [(Parser(text, tokens, reading).statement(), text)]

        return understand(parse, _narrowed(scope, tokens), letters_of(tokens)).terms[0]


def read_together(
    formulas: Sequence[str | Term], conditions: Sequence[str], known: Sequence[Term]
) -> tuple[tuple[Term, ...], tuple[Term, ...], tuple[str, ...]]:
    """Terms, assumptions and definitions, from LaTeX and ready-made terms that share names."""
    scope, letters = Scope().knowing(known), Letters()
    for condition in conditions:
        scope = scope.assume(condition)
    tokens = {f: without_layout(tokenize(f)) for f in formulas if isinstance(f, str)}
    for formula in formulas:
        letters |= letters_of(tokens[formula]) if isinstance(formula, str) else letters_in(formula)

    def parse(reading: Reading) -> list[tuple[Term, str]]:
        return [
            (Parser(f, tokens[f], reading).statement(), f) if isinstance(f, str) else (f, "")
            for f in formulas
        ]

    with guarded(""):
        read = understand(parse, scope, letters, keep_all=True)
    if read.doubt:
        raise read.doubt
    return read.terms, read.assumptions, read.definitions


def _narrowed(scope: Scope, tokens: Sequence[Token]) -> Scope:
    return scope.about([token.text for token in tokens if token.kind == NAME])


def _defining(condition: Sequence[Token]) -> list[Token]:
    """After "where", `z = x^2` defines z."""
    tokens = list(condition)
    for k in range(1, len(tokens) - 1):
        lone = tokens[k - 1].kind == NAME and (
            k == 1 or tokens[k - 2].text in ("where", "with", ",", "and")
        )
        rest = [token.text for token in tokens[k + 1 :]]
        own = rest[: rest.index(",")] if "," in rest else rest
        if (
            tokens[k].text == "="
            and lone
            and r"\dots" not in rest[:12]
            and tokens[k - 1].text not in own
        ):
            if any(token.kind == NAME for token in tokens[k + 1 : k + 1 + len(own)]):
                tokens[k] = tokens[k]._replace(text=":=")
    return tokens


def _with_each_sign(step: Step) -> list[Step]:
    r"""With `\pm` on both sides, a relation is two."""
    if not all(any(token.text in _SIGN_CHOICES[0] for token in side) for side in step.sides):
        return [step]
    return [
        replace(
            step,
            tokens=[
                t._replace(text=signs[t.text], kind="chosen") if t.text in signs else t
                for t in step.tokens
            ],
        )
        for signs in _SIGN_CHOICES
    ]


def _text_of(step: Step, text: str) -> str:
    """The author's own text for one step, with alignment marks and line breaks taken out."""
    if len(step.tokens) < 2:
        return text[step.sign.start : step.sign.end]
    pieces, end = [], step.tokens[0].start
    for token in step.tokens:
        between = text[end : token.start]
        # Only spacing and `\right.` can matter there.
        pieces.append(
            between if not between.strip() else " " + " ".join(_KEPT.findall(between)) + " "
        )
        typed = text[max(end, token.start) : token.end]
        pieces.append(token.text if token.kind == "chosen" else typed)
        end = max(end, token.end)
    return re.sub(r"\s+", " ", "".join(pieces))


_KEPT = re.compile(r"\\right\.|\\left\.|(?<!\\)\\[,;:]")


def _with_evidence(scope: Scope, text: str, steps: list[Step], letters: Letters) -> Scope:
    """The steps of one display share what each shows about the letters."""
    usage = Usage()
    if scope.usage:
        usage.update(scope.usage)
    reading = Reading(letters | scope.all_letters())
    for step in steps:
        for side in step.sides:
            with suppress(Unreadable):
                usage.update(Usage.of(Parser(text, side, reading).whole()))
    return replace(scope, letters=scope.letters | letters, usage=usage)


def _claim(
    header: Header, text: str, tokens: Sequence[Token], scope: Scope, kept: Scope, letters: Letters
) -> Claim:
    raw: list[Term] = []

    def parse(reading: Reading) -> list[tuple[Term, str]]:
        raw.append(Parser(text, tokens, reading).statement())
        return [(raw[-1], text)]

    read = understand(parse, scope, letters)
    statement, *readings = (_stated(terms[0], read, text) for terms in (read.terms, *read.others))
    trivial = raw[0].op in ("eq", "le", "ge") and _same_text(text, *(a.span for a in raw[0].args))
    ambiguity = str(read.doubt) if read.doubt else None
    return Claim(
        header,
        statement,
        read.assumptions,
        text,
        read.definitions,
        tuple(readings),
        ambiguity,
        trivial,
        kept,
    )


def _same_text(text: str, first: Span | None, second: Span | None) -> bool:
    return (
        bool(first and second)
        and len({"".join(text[slice(*s)].split()) for s in (first, second) if s}) == 1
    )


def _stated(term: Term, read: Understood, text: str) -> Term:
    r"""In a claim, `\to` and `\sim` speak of the declared limit."""
    if term.op not in ("tends", "sim"):
        if term.op == "independent":
            raise Unreadable("independence can be assumed, but not checked", text, term.span)
        return term
    limits = [a for a in read.assumptions if a.op == "tends"]
    if len(limits) != 1:
        message = "this needs the limit that it refers to; a law can be assumed, but not checked"
        raise Unreadable(message, text, term.span, (r"x \to \infty",))
    left, right = term.args
    body, value = (left, right) if term.op == "tends" else (left / right, ONE)
    return Term(
        "eq", (apply("limit", body, *limits[0].args, value=limits[0].value), value), None, term.span
    )


def _open(header: Header, text: str, error: Unreadable) -> Result:
    details = {"assume": list(error.assume)} if error.assume else {}
    return Result(header, "open", statement=text.strip(), reason=str(error), details=details)
