"""Gives each token of a display its part: a relation, a separator, prose, or plain formula."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from ...core.records import record
from .layout import Layout, as_tokens
from .stream import Token, joined, names

Mark = Literal[
    "item", "or", "arrow", "row", "column", "gap", "comma", "and", "aside",
    "condition", "definition", "case", "reason",
]  # fmt: skip
"""The last four say what the formula after them is. An `aside` is a remark complete in itself."""

OPERATORS = names(r"+ - − / * \times \cdot \pm \mp \otimes \odot")
_RELATIONS = names(r"""
    = < > \le \leq \leqslant \leqq \ge \geq \geqslant \geqq \ne \neq \lt \gt \approx \simeq \cong
    \equiv \propto \sim \in \notin \subset \subseteq \supset \supseteq \succ \succeq \prec \preceq
    \succcurlyeq \preccurlyeq \ll \gg \lesssim \gtrsim \asymp \to \rightarrow \longrightarrow
    \leftarrow \gets \mapsto ≤ ≥ ≠ ≈ ∝ ∈ ∼ → ⩽ ⩾
""")
_SIGNS = {
    **{sign: sign for sign in _RELATIONS},
    **dict.fromkeys(names(r"\coloneqq \coloneq \triangleq \doteq \defeq ≔ ≜"), ":="),
    **dict.fromkeys(names(r"\implies \Rightarrow \Longrightarrow \therefore ⇒ ⟹"), r"\implies"),
    **dict.fromkeys(names(r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺"), r"\iff"),
    r"\eqqcolon": "=:",
}
_PAIRS = {
    **{rf"\not{sign}": rf"\not{sign}" for sign in _RELATIONS},
    **dict.fromkeys(names(r":= \vcentcolon= \colon="), ":="),
    **{"=:": "=:", "<=": r"\le", ">=": r"\ge", r"\not=": r"\ne"},
}
_SEPARATORS: dict[str, Mark] = {
    "\\\\": "row", "&": "column", r"\quad": "gap", r"\qquad": "gap", ",": "comma", ";": "comma",
    r"\forall": "condition", r"\because": "reason", r"\triangleright": "reason",
    r"\blacktriangleright": "reason",
}  # fmt: skip
_SPACES = names(r"~ \, \; \: \! \enspace") | {"\\ ", "\\\n"}
_TEXTS = names(r"\text \textrm \textnormal \mbox \hbox \textit \textbf \textup \mathrm")
_CONDITION_WORDS = re.compile(
    r"(?:(?P<definition>where|with|其中)|(?P<case>[Ii]f|[Ww]hen|at$|当|若)"
    r"|for(?: all| any| every| each)?|as|whenever|provided(?: that)?"
    r"|s\.t\.?|subject to|such that)(?![A-Za-z])\s*"
)
_REASON_WORDS = re.compile(r"(?i:by|since|because|using|from|due|see)\b|因为|用到")
_QUALIFYING_WORDS = re.compile(
    r"(?i:unless|except|only|otherwise|in general|generically|up to|to (?:\w+ )?order|neglecting"
    r"|ignoring|approx|roughly|mod(?:ulo)?\b|eventually|asymptotically|w\.?h\.?p|w\.p\b|on average"
    r"|in (?:expectation|distribution|law|probability|the limit|degrees|bits)"
    r"|infinitely often|false)"
)
"""They change what the formula claims, so they may not be dropped as a remark."""
_JOINING_WORDS = re.compile(r"and|i\.e|so|thus|hence|then|therefore|且|即")
_LEADING_ON = re.compile(
    r"(?i)(?:and|so|thus|hence|then|therefore|whence|which|but|while|whereas|or equivalently|we|it"
    r"|this|that is|i\.e|equivalently|similarly|likewise|consequently|moreover|also|in particular"
    r"|in other words|giv(?:es|ing)|yield(?:s|ing)|impl(?:ies|ying))\b"
)
_CONCLUDING = re.compile(r"\b(?:also|likewise|similarly|gives|yields|we (?:have|get|obtain|find))$")
_SUPPOSING = re.compile(
    r"\b(?:if|when|whenever|where|provided|assum\w+|suppos\w+|such that|long as|given|case|event)\b"
    r"|\$|\b(?:for(?: all| any| every| each)?|with|as|on|under)$"
)
_PHRASE = re.compile(r"\w \w|[^\W\x00-\u2fff]")
_DEFINITION_NOTE = re.compile(r"^(?:\\\w+\{)*(?:\\\w+ )?def\.?\}*$|\\Delta|\\triangle")


@record
class Relation:
    sign: str
    line: int
    note: str | None = None
    """The reason that the author cites for it, above the sign or beside the row."""
    row: int = 0

    def __post_init__(self) -> None:
        """A bare `d` or `p` above the sign makes it another relation: equality in law, say."""
        changes = self.note and re.fullmatch(r"(?:\\[a-z]+)?\{?(?:[dDp]|law)\}?", self.note)
        if changes and not self.sign.startswith(r"\overset"):
            object.__setattr__(self, "sign", rf"\overset{{d}}{{{self.sign}}}")


Marked = tuple[Mark, Token | Relation]


def announces(token: Token | Relation) -> bool:
    """Whether it is a phrase that supposes nothing, such as "note also that"."""
    phrase = isinstance(token, Token) and re.fullmatch(r"\\text\{(.*)\}", token.text)
    return bool(phrase and not _SUPPOSING.search(phrase[1].strip(" ,.:").lower()))


def is_space(token: Token) -> bool:
    return token.text.isspace() or token.text in _SPACES


def marked(layout: Layout) -> Iterator[Marked]:
    """Rows and columns inside brackets are only layout, unless an environment holds them."""
    tokens, k = layout.tokens, 0
    tables_until = row = 0
    previous = "\\\\"
    while k < len(tokens):
        token, end = tokens[k], k + 1
        text = token.text
        row += text == "\\\\"
        if text.startswith(("\\begin", "\\substack")):
            tables_until = max(tables_until, layout.closing.get(k, layout.closing.get(k + 1, k)))
        marks: list[Marked] = [("item", token)]
        if not layout.outermost[k]:
            if text in ("&", "\\\\") and k > tables_until:
                marks = [("item", token._replace(text=" "))]
        elif text in _SEPARATORS:
            marks = [(_SEPARATORS[text], token)]
        elif previous not in ("^", "_", "\\left", "\\right") and (found := _relation(layout, k)):
            relation, end = replace(found[0], row=row), found[1]
            marks = [("arrow" if relation.sign in ("\\implies", "\\iff") else "item", relation)]
        elif text in _TEXTS and previous not in ("relation", "^", "_", *OPERATORS):
            words, after = _argument(layout, k + 1)
            following = next((t.text for t in tokens[after : after + 9] if not is_space(t)), "\\\\")
            is_apart = text != "\\mathrm" and previous in _SEPARATORS
            if prose := _prose(words, token, is_apart, following):
                marks, end = prose, after
        yield from marks
        if not is_space(token):
            previous = "relation" if isinstance(marks[-1][1], Relation) else text
        k = end


def _argument(layout: Layout, k: int) -> tuple[str, int]:
    """The argument that starts at position k, and the position after it."""
    tokens = layout.tokens
    while k < len(tokens) and tokens[k].text.isspace():
        k += 1
    if k in layout.closing and tokens[k].text in ("{", "["):
        return joined(tokens[k + 1 : layout.closing[k]]), layout.closing[k] + 1
    return joined(tokens[k : k + 1]), k + 1


def _relation(layout: Layout, k: int) -> tuple[Relation, int] | None:
    text, line, _ = layout.tokens[k]
    if text in ("\\overset", "\\stackrel", "\\underset"):
        note, middle = _argument(layout, k + 1)
        written, end = _argument(layout, middle)
        sign = _SIGNS.get(written.strip("{} "))
        if sign == "=" and _DEFINITION_NOTE.search(note):
            return Relation(":=", line), end
        return (Relation(sign, line, note), end) if sign else None
    if text in ("\\xrightarrow", "\\xlongequal"):
        note, end = _argument(layout, k + 1)
        if layout.tokens[min(end, len(layout.tokens)) - 1].text == "]":
            note, end = _argument(layout, end)
        return Relation("\\to" if text == "\\xrightarrow" else "=", line, note), end
    for end in (k + 2, k + 3):
        pair = "".join(token.text.strip() for token in layout.tokens[k:end])
        if text.strip() and pair in _PAIRS:
            return Relation(_PAIRS[pair], line), end
    return (Relation(_SIGNS[text], line), k + 1) if text in _SIGNS else None


def _prose(words: str, token: Token, is_apart: bool, following: str) -> list[Marked] | None:
    r"""The marks for a `\text` that is prose; None if it is a name, such as `\text{Var}`."""
    plain = re.sub(r"\\[,;: ]|~|\\q?quad", " ", words).strip(" ,.:")
    bare = plain.strip("()[] ")
    whole = token._replace(text=f"\\text{{{words}}}")
    if opening := _CONDITION_WORDS.match(bare):
        rest = bare[opening.end() :]
        rest = rest[1:-1] if re.fullmatch(r"\$[^$]*\$", rest) else rest and f"\\text{{ {rest} }}"
        kind: Mark = "case" if opening["case"] else "condition"
        kind = "definition" if opening["definition"] else kind
        keyword = token._replace(text=f"\\text{{{opening[0].strip()}}}")
        return [(kind, keyword), *(("item", t) for t in as_tokens(rest, token))]
    if _QUALIFYING_WORDS.match(bare) and (is_apart or " " in bare or bare in ("unless", "except")):
        return [("condition", token), ("item", token._replace(text=f"\\text{{ but {bare} }}"))]
    if bare == "or":
        return [("or", whole)]
    if _JOINING_WORDS.fullmatch(bare):
        return [("and", token)]
    if not bare or (is_apart and words.rstrip("} ").endswith(":")):  # a caption: "E-step:"
        return [("gap", token)] if not plain else [("and", token)] if bare else None
    is_bracketed = plain.endswith((")", "]")) and plain.startswith(("(", "["))
    if is_bracketed and (is_apart or bare[0].isdigit() or _REASON_WORDS.match(bare)):
        return [("aside", whole)]
    if _REASON_WORDS.match(bare) and _CONCLUDING.search(bare) and is_apart:
        return [("and", token)]  # "by symmetry also": the formula that follows is no reason
    if _REASON_WORDS.match(bare) or (is_apart and plain.startswith("(") and ")" not in plain):
        return [("reason", whole)]
    if (is_apart or words.lstrip().startswith(":")) and following in ("\\\\", ".", ","):
        return [("aside", whole)]
    if _LEADING_ON.match(bare) and not _SUPPOSING.search(bare) and following not in ("\\\\", "."):
        return [("and", token)]  # "and so we get": what follows is stated, not assumed
    if _PHRASE.search(bare) and following not in ("(", "\\left", "_", "^", "&", *_RELATIONS):
        return [("condition", token), ("item", whole)]
    return None
