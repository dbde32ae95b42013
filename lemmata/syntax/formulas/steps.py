"""A display as the single relations that it states, and the conditions that come with them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...core.records import record
from .conditions import spaced_items, trimmed
from .cursor import outermost
from .limits import MAX_RELATIONS
from .parser import Parser
from .spellings import CLAUSE_WORDS, LAYOUTS, RELATION_SIGNS
from .tokens import NAME, WIDE, WORD, Token

_ROW, _MARK = "\\\\", "mark"
_CONTINUING = frozenset({*RELATION_SIGNS, "+", "-", r"\cdot", r"\times", "/", r"\implies", r"\iff"})
_DECLARING = (
    r"\in",
    r"\notin",
    r"\sim",
    r"\iid",
    r"\to",
    r"\perp",
    ":",
    r"\downarrow",
    r"\uparrow",
)
_ORDERS = ("<", ">", r"\le", r"\ge", r"\ne", r"\succ", r"\succeq")


@record
class Step:
    tokens: Sequence[Token]
    sign: Token
    premises: tuple[Sequence[Token], ...] = ()

    @property
    def sides(self) -> tuple[Sequence[Token], Sequence[Token]]:
        cut = self.tokens.index(self.sign)
        return self.tokens[:cut], self.tokens[cut + 1 :]


def without_layout(tokens: Sequence[Token]) -> list[Token]:
    """Without environments that only align, alignment marks, and breaks inside one relation."""
    kept: list[Token] = []
    tables: list[bool] = []
    for token in tokens:
        text = token.text
        if token.step:
            if text.partition("{")[2][:-1] in LAYOUTS:
                continue
            is_table = text.startswith(r"\begin") or bool(kept and kept[-1].text == r"\substack")
            tables[len(tables) - (token.step < 0) :] = [is_table] * (token.step > 0)
            if text == "}" and kept and kept[-1].text == "{" and not _is_argument(kept):
                kept.pop()  # the `{}` that spaces a sign at the start of a row
                continue
        elif text == "&" and not any(tables):
            # Two marks together begin a remark or a condition.
            doubled = bool(kept) and kept[-1].kind == _MARK
            kept[len(kept) - doubled :] = [token._replace(text="&" + "&" * doubled, kind=_MARK)]
            continue
        elif text == _ROW and tables and not any(tables):
            continue
        kept.append(token)
    if _ROW in [token.text for token in kept]:
        kept = list(_joined_rows(kept))
    return [token for token in kept if token.kind != _MARK or token.text == "&&"]


def _is_argument(kept: list[Token]) -> bool:
    return len(kept) > 1 and kept[-2].text in ("^", "_", "}", r"\frac", r"\sqrt", r"\binom")


def _joined_rows(tokens: list[Token]) -> Iterator[Token]:
    breaks = [k for k, token in outermost(tokens) if token.text == _ROW]
    rows = (tokens[a + 1 : b] for a, b in pairwise([-1, *breaks, len(tokens)]))
    done = next(rows)
    for k, row in zip(breaks, rows, strict=True):
        texts = [token.text for _, token in outermost(row)]
        first = next((token.text for token in row if token.kind != _MARK), "")
        # `-x &= y` is a relation of its own, where `& - x = y` and `- x` go on with the last row.
        stands_alone = (
            first in ("+", "-")
            and row[0].kind != _MARK
            and not RELATION_SIGNS.keys().isdisjoint(texts)
            and (
                k != breaks[0] or any(token.text in RELATION_SIGNS for _, token in outermost(done))
            )
        )
        if first in RELATION_SIGNS and done and done[-1].text in (",", ".", ";"):
            done.pop()
        goes_on = (first in _CONTINUING and not stands_alone) or (
            done and done[-1].text in _CONTINUING
        )
        yield from done if goes_on else [*done, tokens[k]]
        done = row
    yield from done


def split_display(p: Parser) -> tuple[list[Step], list[Sequence[Token]]]:
    """The steps, and the conditions that apply to them all."""
    if sum(token.text in RELATION_SIGNS for _, token in p.outer) > MAX_RELATIONS:
        raise p.error(f"there are more than {MAX_RELATIONS} relations here")
    p = _without_remarks(p)
    clause = next((k for k, token in p.outer if _opens_clause(token)), len(p.tokens))
    conditions = [p.tokens[clause:]] if clause < len(p.tokens) else []
    p = p.part(0, clause)
    if not clause and conditions and (cut := _end_of_opening(conditions[0])):
        p, conditions = p.over(conditions[0][cut + 1 :]), [conditions[0][:cut]]
    if p.holds((r"\implies", r"\iff")):
        return list(_implications(p)), conditions
    items = [
        i
        for part in p.split(",", ";", _ROW, "&&", "and")
        for i in spaced_items(part)
        if _has_content(i)
    ]
    if not items:
        raise p.error("there is no formula here")
    count = next((k for k in range(1, len(items)) if _begins_conditions(items, k)), len(items))
    if count < len(items):
        first = p.tokens.index(items[count].tokens[0])
        conditions.append([t._replace(text=",") if t.text == "&&" else t for t in p.tokens[first:]])
    return [step for item in items[:count] for step in _chain(item)], conditions


def _has_content(item: Parser) -> bool:
    return any(token.text != "." for token in item.tokens)


def _opens_clause(token: Token) -> bool:
    return token.text == r"\forall" or (token.kind == WORD and token.text in CLAUSE_WORDS)


def _end_of_opening(tokens: Sequence[Token]) -> int | None:
    r"""Where the claim begins in `\forall x > 0: ...` and `\text{if } x > 0 \text{ then } ...`."""
    marks = [(k, token.text) for k, token in outermost(tokens)]
    strong = [k for k, text in marks if text in (":", "then")]
    return strong[0] if strong else next((k for k, text in reversed(marks) if text == ","), None)


def remark_in(text: str) -> str | None:
    """A note on a relation or a reason beside it, which reading drops. A label is none."""
    return next((m[0] for m in _REMARK.finditer(text) if not _LABEL.fullmatch(m[1] or "?")), None)


def _without_remarks(p: Parser) -> Parser:
    r"""Drop a reason such as `\quad \text{(by Jensen)}`. Only "by" and its like show one."""
    tokens, k = list(p.tokens), 0
    while k < len(tokens) - 1:
        apart = tokens[k].gap == WIDE or (k > 0 and tokens[k - 1].text == "&&")
        if apart and tokens[k + (tokens[k].text == "(")].text in _REASONS:
            end = k + 1
            while end < len(tokens) and (tokens[end].kind == WORD or tokens[end].text in "().,"):
                end += 1
            del tokens[k - (tokens[k - 1].text == "&&") : end]
        k += 1
    return p if len(tokens) == len(p.tokens) else p.over(tokens)


_REASONS = frozenset({"by", "using", "from", "definition", "linearity", "chain", "expand", "see"})


_REMARK = re.compile(
    r"\\(?:overset|underset|stackrel|tag\*?)\{((?:[^{}]|\{[^{}]*\})*)\}(?!\{?\\(?:sim|to|m[ai]|op|arg|lim))"
    rf"|\\text\{{\W*(?:{'|'.join(sorted(_REASONS))})\b[^{{}}]*\}}"
)
_LABEL = re.compile(r"(\\\w+)?\W*(\(\w{1,4}\)|[\d.]+|def|\\(eq)?ref.*)\W*")


def _begins_conditions(items: list[Parser], k: int) -> bool:
    r"""After `, \quad` may come another claim, or `x > 0`, `i = 1, \dots, n` or `z = x^2`."""
    item = trimmed(items[k])
    cut = next((j for j, token in item.outer if token.text in {*RELATION_SIGNS, ":"}), None)
    if cut is None:
        return True
    sign, sides = item.tokens[cut].text, item.split(*RELATION_SIGNS)
    earlier = {token.text for other in items[:k] for token in other.tokens}
    if sign in _DECLARING or (
        items[k].next.text == "(" and len(item.tokens) < len(items[k].tokens) - 1
    ):
        return True
    lone = [side for side in sides if _is_lone(side)]
    if sign in _ORDERS:
        is_range = len(sides) == 3 and sides[0].texts == ["0"] and _is_lone(sides[1])
        if is_range and sides[1].next.text in earlier:
            return True
        return bool(lone) and all(len(side.tokens) <= 7 for side in sides)
    listed = any(other.texts == [r"\dots"] for other in items[k + 1 : k + 4])
    name = sides[0].next.text
    defines = sign in ("=", ":=") and len(sides) == 2 and _is_lone(sides[0]) and name in earlier
    return listed or (defines and not _is_lone(items[0].split(*RELATION_SIGNS)[0], name))


def _is_lone(side: Parser, name: str = "") -> bool:
    """One symbol, perhaps with a subscript or between bars."""
    names = [t for _, t in side.outer if t.text not in ("|", r"\lvert", r"\rvert", "_")]
    return (
        len(names) == 1
        and names[0].kind == NAME
        and name in ("", names[0].text)
        and "(" not in side.texts
    )


def _implications(p: Parser) -> Iterator[Step]:
    """What follows an arrow is claimed under all before it; `\\iff` claims both ways."""
    arrows = [token.text for _, token in p.outer if token.text in (r"\implies", r"\iff")]
    parts = [trimmed(part) for part in p.split(r"\implies", r"\iff")]
    for k, arrow in enumerate(arrows):
        if not parts[k].tokens:
            raise p.error("this follows from something that is not stated here", p.span)
        directions = [(parts[: k + 1], parts[k + 1])]
        if arrow == r"\iff":
            context = parts[:k] if r"\implies" in arrows[:k] else []
            directions.append(([*context, parts[k + 1]], parts[k]))
        for premises, conclusion in directions:
            _refuse_solutions(conclusion)
            for item in conclusion.split(",", "and", r"\land"):
                for step in _chain(item):
                    yield Step(step.tokens, step.sign, tuple(part.tokens for part in premises))


def _refuse_solutions(conclusion: Parser) -> None:
    """The comma of `x = 1, x = -1` lists solutions, of which one holds."""
    lefts = [item.split(*RELATION_SIGNS)[0] for item in conclusion.split(",")]
    if lefts[1:] and all(_is_lone(left) and left.texts == lefts[0].texts for left in lefts):
        raise conclusion.error('this comma may mean "and" or "or": write which', conclusion.span)


def _chain(item: Parser) -> Iterator[Step]:
    tokens = list(item.tokens)
    while tokens and tokens[-1].text == ".":
        tokens.pop()
    signs = [k for k, token in item.outer if token.text in RELATION_SIGNS]
    if not signs:
        item.part(0, len(tokens)).whole()
        raise item.error("there is no relation here, such as = or \\le", item.span)
    if item.holds(("or", r"\lor", r"\land", r"\neg")) and len(signs) > 1:
        yield Step(tokens, tokens[signs[0]])
        return
    ends = [-1, *signs, len(tokens)]
    for before, sign, after in zip(ends, signs, ends[2:], strict=False):
        yield Step(tokens[before + 1 : after], tokens[sign])
