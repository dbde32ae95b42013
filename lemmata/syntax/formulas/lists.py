r"""What holds expressions apart: commas, the bar of a condition, colons, words and rows."""

from __future__ import annotations

from itertools import groupby, pairwise

from ...core import Term
from .dots import DOTS, UNKNOWN
from .grammar import Grammar
from .spellings import OTHER_RELATIONS, RELATION_SIGNS, STANDING_SIGNS
from .survey import is_one_name
from .tokens import WORD, Token

_ROWS = ("\\\\", "&", "&&")
_QUANTIFIERS = (r"\forall", r"\exists")
_GRAMMAR_WORDS = frozenset({"and", "or", "not", "mod", "even", "odd"})
_SEPARATING = (r"\mid", r"\middle", r"\parallel", r"\bigm", r"\Bigm", "∣")
_ARITHMETIC = frozenset({*RELATION_SIGNS, "+", "-", r"\cdot", r"\times", "/", ""})
_RELATIONS = frozenset(RELATION_SIGNS) | OTHER_RELATIONS
_MARKS = frozenset({*_ROWS, *_QUANTIFIERS, ",", ";", ":", "|", r"\|", r"\iff", r"\implies"})
_LEADING = _RELATIONS | {r"\otimes", r"\odot", r"\circ", r"\setminus", r"\oplus", r"\times"}


def loose(p: Grammar) -> Term | None:
    """All the tokens, if they are more than one expression or relation, or a bare sign."""
    if len(p.tokens) == 1:
        is_sign = p.next.text in STANDING_SIGNS and p.wants("glyph")
        return Term("glyph", (), p.take().text, p.span) if is_sign else None
    marks = {t.text for _, t in p.outer if t.text in _MARKS or t.kind == WORD}
    if marks and (term := _separated(p, marks)):
        return term
    if p.next.text in _LEADING and p.wants("prefix"):  # as in x_{<i}
        return Term("prefix", (p.part(1).whole(),), p.next.text, p.span)
    return None


def _separated(p: Grammar, marks: set[str]) -> Term | None:
    if not marks.isdisjoint(_ROWS) and p.wants("tuple"):
        return _tuple(p, *_ROWS)
    if p.wants("phrase") and _has_prose(p):
        return Term("phrase", tuple(words_and_formulas(p)), None, p.span)
    if p.wants("relation") and (cuts := _loosest_signs(p)):
        sides = p.part(0, cuts[0]).statement(), p.part(cuts[0] + 1).statement()
        return Term("relation", sides, p.tokens[cuts[0]].text, p.span)
    if p.wants("given") and (bars := separating_bars(p)) and p.tokens[bars[0][0]].text == "|":
        return given(p.part(0, bars[0][0]).statement(), p.part(bars[0][1]))
    return _tuple(p, ",", ";") if p.wants("tuple") and not marks.isdisjoint(",;") else None


def _loosest_signs(p: Grammar) -> list[int]:
    signs = [r"\iff", ":"] + [r"\implies"] * (len(p.split(r"\implies")) > 2)
    return [k for k, token in p.outer if token.text in signs and 0 < k < len(p.tokens) - 1]


def _tuple(p: Grammar, *separators: str) -> Term:
    parts = tuple(item(part) for part in p.split(*separators) if part.tokens)
    return parts[0] if len(parts) == 1 else Term("tuple", parts, None, p.span)


def item(p: Grammar) -> Term:
    """One member of a list."""
    return DOTS if p.texts == [r"\dots"] else p.statement()


def given(subject: Term, conditions: Grammar) -> Term:
    span = ((subject.span or conditions.span)[0], conditions.span[1])
    return Term("given", (subject, *map(item, conditions.split(",", ";"))), None, span)


def _is_prose(token: Token) -> bool:
    return token.kind == WORD or token.text in _QUANTIFIERS


def _has_prose(p: Grammar) -> bool:
    r"""Words that are an operand, as in `x + \text{const}`, are no prose."""
    texts = ["", *p.texts, ""]
    for is_prose, run in groupby(p.outer, lambda pair: _is_prose(pair[1])):
        places = [k for k, _ in run]
        said = {p.tokens[k].text for k in places} - {"is"}
        is_operand = {texts[places[0]], texts[places[-1] + 2]} <= _ARITHMETIC
        if is_prose and not is_operand and not (said and said <= _GRAMMAR_WORDS):
            return True
    return False


def words_and_formulas(p: Grammar) -> list[Term]:
    prose = {k for k, token in p.outer if _is_prose(token)}
    parts = []
    for is_prose, run in groupby(range(len(p.tokens)), prose.__contains__):
        places = list(run)
        first, last = places[0], places[-1] + 1
        while not is_prose and first < last and p.tokens[first].text in ",.;:":
            first += 1
        while not is_prose and first < last and p.tokens[last - 1].text in ",.;:":
            last -= 1
        if first < last:
            part = p.part(first, last)
            parts.append(words(part) if is_prose else part.statement())
    return parts


def words(p: Grammar) -> Term:
    """Take the words that begin here, in lower case and with their hyphens."""
    start, said = p.next.start, []
    while _is_prose(p.next):
        token = p.take()
        typed = p.text[token.start : token.end].lower()
        said.append(typed if typed.replace("-", "") == token.text else token.text)
    return p.node("words", (), start, " ".join(said))


def separating_bars(p: Grammar) -> list[tuple[int, int]]:
    r"""The first and past-last token of each `|`, `||` or `\|` that has no partner."""
    bars = [k for k, token in p.outer if token.text in ("|", r"\|")]
    if not bars or p.holds((r"\left.",)):
        return []
    spelled = [k for k in bars if p.text.startswith(_SEPARATING, p.tokens[k].start)]
    found = [(k, k + 1) for k in spelled if _has_two_sides(p, k, k + 1)]
    for sign in ("|", r"\|"):
        own = [k for k in bars if p.tokens[k].text == sign and (k, k + 1) not in found]
        if len(own) == 2 and own[1] == own[0] + 1 and _has_two_sides(p, own[0], own[1] + 1):
            found.append((own[0], own[1] + 1))
        elif len(own) % 2:
            lone = (k for k in own[::2] if _has_two_sides(p, k, k + 1))
            found += [(k, k + 1) for k in lone if _pair_up(p, [j for j in own if j != k])][:1]
    return sorted(found)


def _has_two_sides(p: Grammar, first: int, last: int) -> bool:
    if not first or last == len(p.tokens):
        return False
    before, after = p.tokens[first - 1].text, p.tokens[last].text
    return before not in _ARITHMETIC - {r"\cdot"} and after not in {"_", "^", *RELATION_SIGNS}


def _pair_up(p: Grammar, bars: list[int]) -> bool:
    return all(
        b > a + 1 and p.tokens[b - 1].text not in _ARITHMETIC
        for a, b in zip(bars[::2], bars[1::2], strict=True)
    )


def has_separators(inside: Grammar) -> bool:
    return inside.holds((",", ";")) or bool(separating_bars(inside))


def is_lone(p: Grammar) -> bool:
    return is_one_name(p.tokens) or p.texts == [r"\cdot"]


def application(p: Grammar, head: Term, start: int) -> Term:
    """Take the bracket of arguments that opens here."""
    inside = p.group(any_closing=True)
    commas = [(k, k + 1) for k, token in inside.outer if token.text in (",", ";")]
    cuts = sorted(commas + separating_bars(inside))
    ends = pairwise([(0, 0), *cuts, (len(inside.tokens), 0)])
    arguments = [item(inside.part(before[1], after[0])) for before, after in ends]
    signs = tuple(inside.tokens[a].text if b == a + 1 else r"\|" for a, b in cuts)
    return p.node("application", (head, *arguments), start, signs)


def builder(inside: Grammar) -> list[Term]:
    r"""The element and the conditions of `\{x : x > 0\}`; nothing if this is no such set."""
    colons = [(k, k + 1) for k, token in inside.outer if token.text == ":"]
    cuts = sorted(colons + separating_bars(inside)) if inside.wants("builder") else []
    if not cuts:
        return []
    element, conditions = inside.part(0, cuts[0][0]), inside.part(cuts[0][1])
    return [element.statement(), *map(item, conditions.split(",", ";"))]


def index(p: Grammar) -> Term:
    """One part of a subscript, which may be a slice."""
    ends = p.split(":")
    if len(ends) != 2:
        return DOTS if p.texts == [r"\dots"] and p.wants("dots") else p.whole()
    p.admit("slice", "cannot read : here", p.span)
    return Term(
        "slice", tuple(end.whole() if end.tokens else UNKNOWN for end in ends), None, p.span
    )
