"""Splits a display into chains of relations, and the conditions written beside them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, cast

from .layout import Layout, as_tokens
from .shapes import is_condition
from .stream import Token, joined

_RELATIONS = frozenset(
    [
        r"=",
        r"<",
        r">",
        r"\le",
        r"\leq",
        r"\leqslant",
        r"\leqq",
        r"\ge",
        r"\geq",
        r"\geqslant",
        r"\geqq",
        r"\ne",
        r"\neq",
        r"\lt",
        r"\gt",
        r"\approx",
        r"\simeq",
        r"\cong",
        r"\equiv",
        r"\propto",
        r"\sim",
        r"\in",
        r"\notin",
        r"\subset",
        r"\subseteq",
        r"\supset",
        r"\supseteq",
        r"\succ",
        r"\succeq",
        r"\prec",
        r"\preceq",
        r"\succcurlyeq",
        r"\preccurlyeq",
        r"\ll",
        r"\gg",
        r"\lesssim",
        r"\gtrsim",
        r"\asymp",
        r"\to",
        r"\rightarrow",
        r"\longrightarrow",
        r"\leftarrow",
        r"\gets",
        r"\mapsto",
        r"≤",
        r"≥",
        r"≠",
        r"≈",
        r"∝",
        r"∈",
        r"∼",
        r"→",
        r"⩽",
        r"⩾",
    ]
)
_DEFINING = {"\\coloneqq", "\\coloneq", "\\triangleq", "\\doteq", "\\defeq", "≔", "≜"}
_IMPLIES = {"\\implies", "\\Rightarrow", "\\Longrightarrow", "\\therefore", "⇒", "⟹"}
_EQUIVALENT = {"\\iff", "\\Leftrightarrow", "\\Longleftrightarrow", "⇔", "⟺"}
_OPERATORS = {"+", "-", "−", "/", "*", "\\times", "\\cdot", "\\pm", "\\mp", "\\otimes", "\\odot"}
_SEPARATORS = {
    "\\\\": "row",
    "&": "gap",
    "\\quad": "gap",
    "\\qquad": "gap",
    ",": "comma",
    ";": "comma",
}
_SPACES = {"~", "\\,", "\\;", "\\:", "\\!", "\\ ", "\\\n", "\\enspace"}
_TEXTS = {
    "\\text",
    "\\textrm",
    "\\textnormal",
    "\\mbox",
    "\\textit",
    "\\textbf",
    "\\textup",
    "\\mathrm",
    "\\hbox",
}
_CONDITION_WORDS = re.compile(
    r"(?:where|with|for(?: all| any| every| each)?|if|when(?:ever)?|provided(?: that)?|s\.t\."
    r"|subject to|such that|其中|当|若)(?![A-Za-z])\s*"
)
_CONDITION_KINDS = dict.fromkeys(("where", "with", "其中"), "definition")
_CONDITION_KINDS |= dict.fromkeys(("if", "when", "当", "若"), "case")
_REASON_WORDS = re.compile(r"(?:by|since|because|using|from|as|due|see)\b")
_JOINING_WORDS = re.compile(r"(?:and|i\.e\.|so|thus|hence|then|therefore|且|即)?")
_DEFINITION_MARK = re.compile(r"def|\\Delta|\\triangle")

Role = Literal["statement", "condition", "definition", "case", "reason"]


@dataclass(frozen=True, slots=True)
class Relation:
    sign: str
    line: int
    note: str | None = None
    """The reason that the author cites for it, above the sign or beside the row."""

    @property
    def spelled(self) -> str:
        """A bare `d` or `p` above the sign makes it another relation: equality in law, say."""
        changes = self.note and re.fullmatch(r"(?:\\[a-z]+)?\{?(?:[dDp]|law)\}?", self.note)
        return rf"\overset{{d}}{{{self.sign}}}" if changes else self.sign


@dataclass(frozen=True, slots=True)
class Condition:
    text: str
    defines: bool
    """It follows "where", so an equation is a definition and not a special case."""
    is_case: bool
    """It follows "if" or "when", so the relation holds only then."""


@dataclass(slots=True)
class Chain:
    """With no relation, its one side is a formula that is not split."""

    sides: list[str]
    relations: list[Relation]
    line: int
    conditions: list[Condition] = field(default_factory=list)
    arrow: Relation | None = None
    """The `\\implies` or `\\iff` before it."""
    starts_row: bool = True

    @property
    def text(self) -> str:
        steps = (
            f" {r.sign} {side}" for r, side in zip(self.relations, self.sides[1:], strict=True)
        )
        return (self.sides[0] + "".join(steps)).strip()


@dataclass(slots=True)
class _Run:
    """What stands between two separators; later, a whole clause."""

    items: list[Token | Relation] = field(default_factory=list)
    after: set[str] = field(default_factory=set)
    role: Role = "statement"
    arrow: Relation | None = None
    whole: bool = False

    @property
    def relates(self) -> bool:
        return any(isinstance(item, Relation) for item in self.items)

    def edge(self, position: int) -> str:
        item = self.items[position]
        return "relation" if isinstance(item, Relation) else item.text

    @property
    def text(self) -> str:
        spelled = (
            [item] if isinstance(item, Token) else as_tokens(f" {item.sign} ", Token("", 0))
            for item in self.items
        )
        return joined(token for tokens in spelled for token in tokens)


def split(layout: Layout) -> list[Chain]:
    chains: list[Chain] = []
    waiting: list[Condition] = []
    governed = 0
    """The chains from this one on share the next condition."""
    conditioned = False
    for clause in _clauses(list(_runs(layout))):
        listed = bool(chains) and "row" not in clause.after and not clause.arrow
        if clause.role != "statement" or (listed and is_condition(clause.text)):
            for conditions in [chain.conditions for chain in chains[governed:]] or [waiting]:
                conditions.append(
                    Condition(clause.text, clause.role == "definition", clause.role == "case")
                )
            conditioned = bool(chains)
        else:
            if conditioned:
                governed, conditioned = len(chains), False
            chains.append(_chain(clause, waiting))
    if waiting and not chains:
        return [Chain([", ".join(c.text for c in waiting)], [], 0)]
    return chains


def _chain(clause: _Run, conditions: list[Condition]) -> Chain:
    relations = [item for item in clause.items if isinstance(item, Relation)]
    cuts = [-1, *(k for k, item in enumerate(clause.items) if isinstance(item, Relation))]
    sides = [
        joined(token for token in clause.items[a + 1 : b] if isinstance(token, Token))
        for a, b in pairwise([*cuts, len(clause.items)])
    ]
    # A row that ends with the sign that the next one starts with has one relation, not two.
    for k in range(len(relations) - 1, 0, -1):
        if not sides[k] and relations[k - 1].sign == relations[k].sign:
            del sides[k], relations[k - 1]
    line = (relations[0] if relations else clause.items[0]).line
    if clause.whole or not all(sides[1:]):
        sides, relations = [clause.text], []
    return Chain(sides, relations, line, list(conditions), clause.arrow, "row" in clause.after)


def _clauses(runs: list[_Run]) -> Iterator[_Run]:
    """Join the runs that are one formula: rows that continue it, and commas that are part of it."""
    clauses: list[_Run] = []
    main: _Run | None = None
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        if run.role == "reason":
            if main:
                _cite(main, run.text)
            continue
        last = main if "row" in run.after and run.role == "statement" else (clauses or [None])[-1]
        if last and last.role == run.role and not run.arrow and _continues(last, run, following):
            kept = "," if "comma" in run.after and "row" not in run.after else ""
            kept = "" if run.edge(0) == "relation" else kept
            if run.edge(0) in _OPERATORS and last.edge(-1) == run.edge(0) != "-":
                last.items.pop()  # the sign is repeated on both rows
            last.items += [*as_tokens(f"{kept} ", Token("", run.items[0].line)), *run.items]
            last.whole |= run.whole
        else:
            clauses.append(run)
            if run.role == "statement" and not (
                main and "row" not in run.after and is_condition(run.text)
            ):
                main = run
    return iter(clauses)


def _continues(last: _Run, run: _Run, following: _Run | None) -> bool:
    if "words" in run.after:
        return False
    if run.edge(0) == "relation" or last.edge(-1) == "relation" or last.edge(-1) in _OPERATORS:
        return True
    heads = bool(following and following.edge(0) == "relation" and "row" not in following.after)
    relates = run.relates or heads
    if "row" in run.after:
        if run.edge(0) in _OPERATORS and ("gap" in run.after or not last.relates):
            return True
        return not relates and not run.after & {"comma", "stop"}
    if not last.relates:
        return run.edge(0) in _OPERATORS or "gap" not in run.after or not relates
    if (
        "comma" in run.after and not relates
    ):  # `i = 1, \dots, n`, but not the `a` of `x = 1, a, b > 0`
        in_list = "gap" not in run.after or "dots" in run.text + last.text[-8:]
        return in_list and not (
            following
            and following.relates
            and following.after == {"comma"}
            and run.text.isalpha()
            and "dots" not in last.text
        )
    return not relates


def _cite(clause: _Run, note: str) -> None:
    for k in range(len(clause.items) - 1, -1, -1):
        if isinstance(relation := clause.items[k], Relation):
            clause.items[k] = Relation(relation.sign, relation.line, relation.note or note)
            return


def _runs(layout: Layout) -> Iterator[_Run]:
    run = _Run(after={"row"})
    stated = False
    for kind, item in _marked(layout):
        if kind == "item":
            if run.items or isinstance(item, Relation) or not _is_space(item):
                run.items.append(item)
            run.whole |= isinstance(item, Token) and item.text in ("\\lor", "\\land", "\\pmod")
            continue
        if kind == "or":
            run.whole = True
            run.items.append(item)
            continue
        stopped = _trim(run)
        if run.items:
            stated |= run.role == "statement"
            if not stated and run.role in ("condition", "case") and _ends_preamble(run, kind):
                yield run
                run = _Run(after={"words", "row"})
                continue
            yield _unwrapped(run)
            run = _Run(role=run.role, after={"stop"} if stopped else set())
        run.after.add(kind if kind in ("row", "gap", "comma") else "words")
        if kind == "row" and "words" not in run.after:
            run.role = "statement"
        elif kind == "arrow" and isinstance(item, Relation):
            run.arrow, run.role = item, "statement"
        elif kind in ("condition", "definition", "case"):
            run.role = cast(Role, kind)
        elif kind in ("reason", "aside"):
            yield _Run([item], role="reason")
            run.after.discard("words")
            run.role = "reason" if kind == "reason" else run.role
    _trim(run)
    if run.items:
        yield _unwrapped(run)


def _ends_preamble(run: _Run, separator: str) -> bool:
    r"""Whether `\forall x > 0,` is complete, so that the statement comes next."""
    return separator == "gap" or (separator == "comma" and run.relates)


def _is_space(token: Token) -> bool:
    return token.text.isspace() or token.text in _SPACES


def _trim(run: _Run) -> bool:
    """Take closing space and punctuation away. Returns whether there was a full stop."""
    stopped = False
    while run.items and isinstance(last := run.items[-1], Token):
        before = next(
            (i for i in reversed(run.items[-3:-1]) if isinstance(i, Token) and i.text.strip()), None
        )
        closes = last.text in (".", ":") and not (before and before.text in ("\\right", "."))
        if not closes and not _is_space(last):
            break
        stopped |= closes
        run.items.pop()
    return stopped


def _unwrapped(run: _Run) -> _Run:
    r"""After a gap, `(x > 0)` is a condition, and `(3.1)` or `(\text{by parts})` a remark."""
    if run.after & {"gap", "comma"} and "row" not in run.after and not run.relates:
        inside = re.fullmatch(r"\((.*)\)", run.text)
        if inside and is_condition(inside[1]):
            return _Run(run.items[1:-1], run.after | {"words"}, "condition")
        if (
            inside
            and "gap" in run.after
            and re.match(r"[\d.*]+[a-z]?$|\\(text|because|eqref|ref|mbox)", inside[1])
        ):
            run.role = "reason"
    return run


def _marked(layout: Layout) -> Iterator[tuple[str, Token | Relation]]:
    """Each token with its part in the display. Rows and columns inside brackets are only layout."""
    tokens, k, environments = layout.tokens, 0, 0
    previous = "\\\\"
    while k < len(tokens):
        token, end = tokens[k], k + 1
        text = token.text
        environments += text.startswith(("\\begin", "\\substack")) - text.startswith("\\end")
        marks: list[tuple[str, Token | Relation]] = [("item", token)]
        if not layout.outermost[k]:
            if text in ("&", "\\\\") and not environments:
                marks = [("item", token._replace(text=" "))]
        elif text in _SEPARATORS:
            marks = [(_SEPARATORS[text], token)]
        elif text in ("\\forall", "\\because", "\\triangleright", "\\blacktriangleright"):
            marks = [("condition" if text == "\\forall" else "reason", token)]
        elif found := _relation(layout, k, previous):
            relation, end = found
            marks = [("arrow" if relation.sign in ("\\implies", "\\iff") else "item", relation)]
        elif text in _TEXTS and previous not in ("relation", "^", "_", *_OPERATORS):
            words, after = _group(layout, k + 1)
            if prose := _words(
                words, token, text != "\\mathrm" and previous in _SEPARATORS, layout, after
            ):
                marks, end = prose, after
        yield from marks
        if not _is_space(token):
            previous = "relation" if isinstance(marks[-1][1], Relation) else text
        k = end


def _group(layout: Layout, k: int) -> tuple[str, int]:
    """The argument that starts at position k, and the position after it."""
    tokens = layout.tokens
    while k < len(tokens) and tokens[k].text.isspace():
        k += 1
    if k == len(tokens) or tokens[k].text not in "{[":
        return joined(tokens[k : k + 1]), k + 1
    end = next((n for n in range(k + 1, len(tokens)) if layout.outermost[n]), len(tokens))
    return joined(tokens[k + 1 : end]), end + 1


def _relation(layout: Layout, k: int, previous: str) -> tuple[Relation, int] | None:
    tokens = layout.tokens
    text, line, _ = tokens[k]
    if previous in ("^", "_", "\\left", "\\right"):
        return None
    if text in ("\\overset", "\\stackrel", "\\underset"):
        note, middle = _group(layout, k + 1)
        sign, end = _group(layout, middle)
        sign = sign.strip("{} ")
        if sign == "=" and _DEFINITION_MARK.search(note):
            return Relation(":=", line), end
        return (
            (Relation(_arrow(sign) or sign, line, note), end)
            if _arrow(sign) or sign in _RELATIONS
            else None
        )
    if text in (":", "=", "<", ">", "\\not", "\\vcentcolon", "\\colon"):
        following, end = _group(layout, k + 1)
        pair = {"\\vcentcolon": ":", "\\colon": ":"}.get(text, text) + following
        if end <= k + 3 and tokens[min(end, len(tokens)) - 1].text == following:
            if pair in (":=", "=:"):
                return Relation(pair, line), end
            if pair in ("<=", ">=") or (text == "\\not" and following in _RELATIONS):
                return Relation(
                    {"<=": "\\le", ">=": "\\ge", "\\not=": "\\ne"}.get(pair, pair), line
                ), end
    if text in ("\\xrightarrow", "\\xlongequal"):
        note, end = _group(layout, k + 1)
        end = (
            _group(layout, end)[1]
            if tokens[end - 1 : end][:1] and tokens[end - 1].text == "]"
            else end
        )
        return Relation("\\to" if text == "\\xrightarrow" else "=", line, note), end
    sign = ":=" if text in _DEFINING else "=:" if text == "\\eqqcolon" else _arrow(text)
    return (Relation(sign or text, line), k + 1) if sign or text in _RELATIONS else None


def _arrow(text: str) -> str | None:
    return "\\implies" if text in _IMPLIES else "\\iff" if text in _EQUIVALENT else None


def _words(
    words: str, token: Token, apart: bool, layout: Layout, after: int
) -> list[tuple[str, Token | Relation]] | None:
    r"""The marks for a `\text` that is prose; None if it is a name, such as `\text{Var}`."""
    plain = re.sub(r"\\[,;: ]|~|\\q?quad", " ", words).strip(
        " ,.:"
    ) + "." * words.rstrip().endswith(("t.", "e."))
    bare = plain.strip("()[] ")
    whole = token._replace(text=f"\\text{{{words}}}")
    if words.rstrip("} ").endswith(":") and apart and not _CONDITION_WORDS.match(bare):
        return [("gap", token)]  # a caption, such as "E-step:"
    if bare == "or":
        return [("or", whole)]
    if _JOINING_WORDS.fullmatch(bare.rstrip(".") if bare != "i.e." else bare):
        return [("joint" if bare else "gap", token)]
    if opening := _CONDITION_WORDS.match(bare):
        rest = bare[opening.end() :]
        rest = rest[1:-1] if re.fullmatch(r"\$[^$]*\$", rest) else rest and f"\\text{{{rest}}}"
        kind = _CONDITION_KINDS.get(opening[0].strip(), "condition")
        return [(kind, token), *(("item", t) for t in as_tokens(rest, token))]
    if _REASON_WORDS.match(bare) or (plain != bare and (apart or bare[:1].isdigit())):
        return [("reason", whole)]
    following = next((t.text for t in layout.tokens[after : after + 9] if not _is_space(t)), "\\\\")
    if apart and following in ("\\\\", ".", ","):
        return [("aside", whole)]
    if re.search(r"\w \w|[^\W\x00-\u2fff]", bare) and following not in (
        "(",
        "\\left",
        "_",
        "^",
        "&",
        *_RELATIONS,
    ):
        return [("condition", token), ("item", whole)]
    return None
