"""LaTeX as claims."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...core import ONE, Claim, Header, Result, Term, apply
from ...core.tree import Span
from ...syntax.formulas import memory
from ...syntax.formulas.cursor import without_spans
from ...syntax.formulas.errors import Unreadable, guarded
from ...syntax.formulas.parser import Parser
from ...syntax.formulas.reading import Letters, Reading
from ...syntax.formulas.steps import Step, remark_in, split_display, without_layout
from ...syntax.formulas.survey import letters_of
from ...syntax.formulas.tokens import NAME, Token, tokenize
from .lookalikes import refuse_lookalikes
from .posing import posing
from .scope import Scope, letters_in
from .standard import with_standard_functions
from .subscripts import Usage
from .understand import Understood, understand

_SIGN_CHOICES = ({r"\pm": "+", r"\mp": "-"}, {r"\pm": "-", r"\mp": "+"})


def read_claims(text: str, scope: Scope, header: Header) -> list[Claim | Result]:
    """One claim for each relation in `text`; an open result for each that cannot be read.

    `header.line` is the line on which the text begins.
    """
    outer = scope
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
        return [posing(_open(header, text, error), outer, text, (), (), ())]
    results: list[Claim | Result] = []
    beside = [_text_of(condition, text) for condition in conditions if condition]
    for number, step in enumerate(steps, 1):
        id = f"{header.id}/{number}" if len(steps) > 1 else header.id
        own = replace(header, id=id, line=header.line + text.count("\n", 0, step.sign.start))
        shown, own_tokens = (text, step.tokens) if len(steps) == 1 else _extracted(step, text)
        try:
            with guarded(shown):
                if step.sign.text in (":=", "=:"):
                    scope = scope.assume_tokens(text, step.tokens)
                    results.append(Result(replace(own, expected=None), "given", statement=shown))
                    beside.append(shown)
                    continue
                local = scope
                for premise in step.premises:
                    local = local.assume_tokens(text, premise, premise=True)
                # The text of a single step is the whole display, with its own conditions.
                kept = stated if len(steps) == 1 else local
                read = partial(_claim, own, shown, scope=local, kept=kept, letters=letters)
                results.append(with_standard_functions(read, own_tokens, local, letters))
        except Unreadable as error:
            results.append(_open(own, shown, error))
        premises = [_text_of(premise, text) for premise in step.premises]
        results[-1] = posing(results[-1], outer, shown, own_tokens, beside, premises)
    unread = (r.statement for r in results if isinstance(r, Result) and r.verdict == "open")
    remark = remark_in(text) or next(unread, None)
    return [replace(r, remark=remark) if remark and isinstance(r, Claim) else r for r in results]


def _text_of(tokens: Sequence[Token], text: str) -> str:
    return text[tokens[0].start : tokens[-1].end]


def read_term(text: str, scope: Scope) -> Term:
    """One expression, with definitions expanded, in its likeliest reading. Raises `Unreadable`."""
    with guarded(text):
        tokens = scope.spelt_out(without_layout(tokenize(text)))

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
    for aside in scope.asides:
        message = "under this assumption, write the whole claim as one LaTeX string"
        raise Unreadable(message, aside.text, (0, len(aside.text)))
    tokens = {
        f: scope.spelt_out(without_layout(tokenize(f))) for f in formulas if isinstance(f, str)
    }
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
    tokens, texts = list(condition), [token.text for token in condition]
    for k, token in enumerate(condition):
        if token.text != "=" or not k or condition[k - 1].kind != NAME:
            continue
        end = texts.index(",", k) if "," in texts[k:] else len(texts)
        names = {t.text for t in condition[k + 1 : end] if t.kind == NAME}
        lone = k == 1 or texts[k - 2] in ("where", "with", ",", "and")
        if lone and names and texts[k - 1] not in names and r"\dots" not in texts[end : end + 8]:
            tokens[k] = token._replace(text=":=")
    return tokens


def _with_each_sign(step: Step) -> list[Step]:
    r"""With `\pm` on both sides, beside `\mp` or in an exponent, a relation is two."""
    texts = " ".join(token.text for token in step.tokens)
    is_each = r"\mp" in texts.split() or r"^ { \pm " in texts
    if not (is_each or all(any(t.text in _SIGN_CHOICES[0] for t in side) for side in step.sides)):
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


def _extracted(step: Step, text: str) -> tuple[str, list[Token]]:
    """The author's own text for one step, on one line and unaligned, and its tokens there."""
    shown, tokens, end = "", [], step.tokens[0].start
    for token in step.tokens:
        between = text[end : token.start]
        if "&" in between or "\\\\" in between or "%" in between:
            between = " ".join(["", *_KEPT.findall(between), ""])
        shown += re.sub(r"\s+", " ", between)
        start = len(shown) - max(end - token.start, 0)  # one character may be several tokens
        typed = text[max(end, token.start) : token.end]
        shown += token.text if token.kind == "chosen" else typed.replace("\n", " ")
        tokens.append(token._replace(start=start, end=len(shown)))
        end = max(end, token.end)
    return shown, tokens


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
        raw.append(memory.parsed(Parser.statement, text, tokens, reading))
        return [(raw[-1], text)]

    read = understand(parse, scope, letters)
    statement, *readings = (_stated(terms[0], read, text) for terms in (read.terms, *read.others))
    refuse_lookalikes(statement, read.assumptions, tokens, text, letters)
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
        read.declarations,
        read.quantified,
        scope.has_matrices,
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
    limits = [without_spans(a) for a in read.assumptions if a.op == "tends"]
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
