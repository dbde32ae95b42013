"""Takes a display's typesetting away, and marks what stands outside all brackets."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from ...core import Place
from .pieces import DISPLAY_ENVIRONMENTS
from .stream import Stream, Token, joined, names, tokens_of

_LAYOUTS = DISPLAY_ENVIRONMENTS | names("aligned alignedat split gathered multlined subequations")
_DROPPED = names(r"""
    \nonumber \notag \displaystyle \textstyle \qedhere \qed \allowbreak \xspace \hfill \relax
    \small \footnotesize \scriptsize \normalsize \large \Large \MoveEqLeft \displaybreak \protect
    \allowdisplaybreaks \noindent \centering \strut \mathstrut \IEEEnonumber
    \scriptstyle \bigskip \medskip \smallskip \tiny \LARGE \huge \Huge \pause \qedsymbol \hfil
    \IEEEyesnumber \IEEEyessubnumber \IEEEnosubnumber \scriptscriptstyle \footnotemark \numberthis
    \normalfont \sffamily \ttfamily \begingroup \endgroup \ignorespaces \unskip \nobreak
""")
_DROPPED_WITH_ARGUMENT = names(r"""
    \tag \vspace \phantom \hphantom \vphantom \color \textcolor \mathcolor \colorbox \footnote
    \cancelto \require \refstepcounter \stepcounter \noalign \index
    \raisebox \scalebox \raisetag \marginpar \todo \tikzmark
""")
# What follows these is an argument that reads the same without its command.
_WRAPPERS = names(r"""
    \boxed \Aboxed \lefteqn \shoveleft \shoveright \ensuremath \textcolor \mathcolor \colorbox
    \smash \mathclap \mathllap \mathrlap \mathrel \cancel \bcancel \xcancel \cancelto \raisebox
    \scalebox \hiderel
""")
_CLOSERS = {"(": ")", "[": "]", "\\{": "\\}", "\\langle": "\\rangle", "\\lbrace": "\\rbrace"}
_CLOSERS |= {"\\lfloor": "\\rfloor", "\\lceil": "\\rceil", "\\lbrack": "\\rbrack"}
_SUBJECT_TO = re.compile(r"\\\w+\*?\{ *(?:s\. ?t\.?|subject\W{1,2}to) *\}|(?<![\w{])(?<!\{ )s\.t\.")
_SKIP = re.compile(
    r"\\(?:[hvm]skip|m?kern) *-? *[\d.]+ *(?:pt|e[mx]|mu|[mc]m|in)"
    r"|\\[a-z]*penalty *=? *-?\d+|\\displaybreak\[\d\]"
)
_NOTED_SIGN = re.compile(r"\\mathop\{(=|\\[lg]eq?|\\approx)\}(?:\\limits)? *[_^](\{[^{}]*\})")
_BOLD_BOX = re.compile(r"\\(?:mbox|hbox|text) *\{ *\\boldmath *\$([^$]*)\$ *\}")
_OPTIMUM = re.compile(
    r"(\\(?:operatorname\*?|mathrm|mathop|text)\{ *)?(?:\\|(?<=\{))"
    r"arg(?:\\[,;! ]| )*\\?(max|min)(?![a-z]) *(?(1)\})"
)
_UNDER_OPTIMUM = re.compile(
    r"\\underset\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}\{ *\\operatorname\{arg(max|min)\} *\}"
)
_INSIDE = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"
_BRACED_INTEGRAND = re.compile(
    rf"(\\int(?:\\limits)?(?:[_^](?:\{{{_INSIDE}\}}|\\[a-z]+|\w)){{0,2}}) *"
    rf"\{{({_INSIDE}(?:d|\{{d\}}) *\\?\w+) *\}}"
)
_FIRST_SIGN = re.compile(r"(?<![_{]\w)[=<>]|\\(?:[lg]eq?|approx|equiv|propto)(?![a-z])")
_SPELLINGS = {"\\cr": "\\\\", "\\newline": "\\\\", "\\thicksim": "\\sim", "，": ",", "。": "."}


@dataclass(slots=True)
class Layout:
    tokens: list[Token] = field(default_factory=list)
    outermost: list[bool] = field(default_factory=list)
    """For each token, whether it is outside every group, environment and pair of brackets."""
    closing: dict[int, int] = field(default_factory=dict)
    """Where each group, environment or bracket ends, by where it starts."""
    unbalanced: list[Token] = field(default_factory=list)
    labels: list[tuple[int, str]] = field(default_factory=list)
    """Each with the number of its row, as are the remarks."""
    remarks: list[tuple[int, str]] = field(default_factory=list)
    """The words that were taken away: tags, footnotes and the text between rows."""
    row: int = 0
    """The last one."""

    @property
    def label(self) -> str | None:
        return self.labels[0][1] if self.labels else None


def lay_out(text: str, environment: str = "") -> Layout:
    """Lines count from 0."""
    layout = Layout()
    if environment.startswith("dmath"):
        text = re.sub(r"^\s*\[[^\]]*[a-z]{5}[^\]]*\]", _line_breaks, text)
    if environment == "{math}" and "\\begin" not in text:  # a blank line starts another equation
        text = re.sub(r"(?<=\S)(?=[ \t]*\n[ \t]*\n\s*\S)", r" \\\\", text)
    if environment.startswith("multline") or text.lstrip().startswith("\\begin{multline"):
        text = _with_one_left_side(text)
    _strip(Stream(_respelled(text), Place("", 0)), layout)
    layout.tokens = _without_system_brace(_without_row_delimiters(layout.tokens))
    _match_brackets(layout, by_row=False)
    if layout.unbalanced:
        _match_brackets(layout, by_row=True)
    return layout


def _with_one_left_side(text: str) -> str:
    """The rows of a `multline` are one formula, even where the next opens with no sign."""
    end = sign.start() if (sign := _FIRST_SIGN.search(text)) else 0
    if "\\begin" in text[:end].replace("\\begin{multline", ""):
        return text
    return re.sub(r"\\\\(?=\s*(?:[(\[]|\\(?:left|[bB]ig|frac)))", " ", text[:end]) + text[end:]


_BRACED_SIGN = re.compile(r"(?<![\^_}\s])(\s*)\{\s*(\\triangleq|\\coloneqq|:=)\s*\}")


def _respelled(text: str) -> str:
    text = re.sub(r"\(\\#(eq:[\w/-]+)\)", r"\\tag{\1}", text)  # a label of bookdown
    text = re.sub(
        r"(\\(?:sin|cos|tan|cot|sec|csc)h?)\[(\d)\](?=\s*[({])", r"\1^\2", text
    )  # physics
    text = _SKIP.sub(" ", _BOLD_BOX.sub(r"\\boldsymbol{\1}", text))
    text = _UNDER_OPTIMUM.sub(
        r"\\operatorname{arg\2}_{\1}", _OPTIMUM.sub(r"\\operatorname{arg\2}", text)
    )
    text = re.sub(r"\\mathop *\{ *\}(?:\\!)?", " ", text)
    text = re.sub(r"\\text *\{ *, *(?=\w)", r", \\quad \\text{", text)
    text = _BRACED_INTEGRAND.sub(r"\1 \2 ", text)
    text = _BRACED_SIGN.sub(r"\1 \2 ", text)
    text = _NOTED_SIGN.sub(r"\\overset\2{\1}", text)
    text = re.sub(r"^(\s*)\\text\{ *or *\}", r"\1", text)
    text = re.sub(r"\\operatorname\{d *(?:\\!)? *\}", r"\\mathrm{d}", text)
    text = re.sub("~{3,}", r" \\quad ", text)
    text = _SUBJECT_TO.sub(r"\\text{ s.t. }", text)
    text = re.sub(r"\\vdotswithin *\{[^{}]*\}", r"= \\dots", text)
    text = re.sub(r"(?<=\\\\)[\s&]*\\vdots[\s&]*(?=\\\\[^&]*&\s*=)", _line_breaks, text)
    text = re.sub(r"\{\\rm +(and|where|with|for|if) *\}", r"\\text{ \1 }", text)
    text = re.sub(r"(?<![\w^.])([01])(?=_(?:[a-z]|\{[a-z]\}))", r"\\mathbf{\1}", text)  # 1_n, 0_p
    if ("\\lvert" in text) != ("\\rvert" in text):  # with no partner, it is a conditional bar
        text = re.sub(r"(?<!\\left)(?<!\\right)\\[lr]vert", "|", text)
    return text


def _line_breaks(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _strip(stream: Stream, layout: Layout) -> None:
    tokens = layout.tokens
    dropped: list[bool] = []
    while token := stream.next():
        name = token.text
        if name in _SPELLINGS:
            stream.push([token._replace(text=_SPELLINGS[name])])
        elif name[0] not in "\\%)]}":
            tokens.append(token)
        elif name in (")", "]") and tokens and tokens[-1].text == "{" and stream.accept("}"):
            tokens[-1] = token  # converters write `(a{)}^2`
        elif name == "}" and joined(tokens[-3:]).replace(" ", "").endswith(("_{", "^{")):
            while tokens.pop().text not in ("_", "^"):  # left by an absent optional argument
                pass
        elif name == "\\mathchoice":
            displayed, *_ = [stream.argument() for _ in range(4)]
            stream.push(displayed)
        elif name in ("\\eqno", "\\leqno"):
            layout.remarks.append((layout.row, joined(stream.until("\\end")).strip("(){} ")))
            stream.word()
        elif name in ("\\rule", "\\setlength", "\\addtolength", "\\addtocounter", "\\setcounter"):
            stream.optional()
            stream.argument()
            stream.argument()
        elif name == "\\label":
            layout.labels.append((layout.row, stream.word()))
        elif name in ("\\hspace", "\\intertext", "\\shortintertext"):
            stream.accept("*")
            width = stream.word()
            if name != "\\hspace":
                layout.row += 1
                layout.remarks.append((layout.row, width))
                tokens.append(token._replace(text="\\\\"))
            elif not width.startswith("-"):
                tokens.append(token._replace(text="\\quad"))
        elif name in _DROPPED_WITH_ARGUMENT or name in _WRAPPERS:
            if name in _DROPPED_WITH_ARGUMENT:
                stream.accept("*")
                stream.optional()
                argument = stream.word()
                if name in ("\\tag", "\\footnote"):
                    layout.remarks.append((layout.row, argument))
                elif name == "\\cancelto":
                    layout.remarks.append((layout.row, f"a term cancels to {argument}"))
            wraps = name in _WRAPPERS or (name == "\\color" and stream.peek() == "{")
            if wraps and not (tokens and tokens[-1].text in ("^", "_")):
                stream.push(stream.argument())
        elif name == "\\\\":
            layout.row += 1
            tokens.append(token)
            stream.match(re.compile(r"\*?\[\s*-?[\d.]*\s*(?:[a-z]{2}|\\[a-z]+)\s*\]"))
        elif name in ("\\begin", "\\end"):
            environment = stream.word()
            if name == "\\begin":
                dropped.append(_is_layout(environment, tokens, dropped))
                if dropped[-1] and environment in ("alignedat", "array", "alignat", "alignat*"):
                    stream.optional()
                    stream.argument()
                elif dropped[-1]:
                    stream.match(re.compile(r"\[[tcb]\]"))
            if not (dropped and (dropped[-1] if name == "\\begin" else dropped.pop())):
                tokens.append(token._replace(text=f"{name}{{{environment}}}"))
        elif name not in _DROPPED and name[0] != "%":
            tokens.append(token)


def _is_layout(environment: str, before: list[Token], enclosing: list[bool]) -> bool:
    """An `array` or `cases` that opens the display holds equations, not entries."""
    if environment in ("array", "cases"):
        return all(enclosing) and joined(before).replace(" ", "") in ("", "\\left\\{")
    return environment in _LAYOUTS


def _without_row_delimiters(tokens: list[Token]) -> list[Token]:
    r"""A bracket that spans rows is closed by `\right.` and reopened by `\left.`."""
    visible = [k for k, token in enumerate(tokens) if not token.text.isspace()]
    removed: set[int] = set()
    opened: list[tuple[int, int]] = []
    suspended: list[tuple[int, int]] = []
    for pair in pairwise(visible):
        command, delimiter = (tokens[k].text for k in pair)
        if command == "\\left":
            opened.append(pair)
        elif command == "\\right" and opened:
            left = opened.pop()
            is_blank = tokens[left[1]].text == "."
            if is_blank and delimiter == ".":
                removed.update(left, pair)
            elif delimiter == ".":
                suspended.append(pair)
            elif is_blank and suspended and delimiter in _CLOSERS.values():
                removed.update(left, suspended.pop())
    return [token for k, token in enumerate(tokens) if k not in removed]


def _without_system_brace(tokens: list[Token]) -> list[Token]:
    visible = [k for k, token in enumerate(tokens) if not token.text.isspace()]
    texts = [tokens[k].text for k in visible]
    if texts[:2] == ["\\left", "\\{"] and "\\right" in texts[-3:-1] and texts[-1] in ".,":
        last = len(texts) - 1 - texts[::-1].index("\\right")
        if texts[last + 1] == ".":
            return tokens[visible[1] + 1 : visible[last]]
    return tokens


def _match_brackets(layout: Layout, by_row: bool) -> None:
    """Brackets without a partner are noted, and hide nothing. With `by_row`, none spans an `&=`."""
    tokens = layout.tokens
    change = [0] * (len(tokens) + 1)
    groups: list[int] = []
    brackets: list[int] = []
    strays: list[int] = []
    layout.closing = {}
    words_depth = 0
    previous = ""
    for k, (text, _, _) in enumerate(tokens):
        if text.isspace():
            continue
        closes = None
        if text == "{" or text.startswith("\\begin"):
            groups.append(k)
            if not words_depth and previous.startswith(("\\text", "\\mbox")):
                words_depth = len(groups)
        elif text == "}" or text.startswith("\\end"):
            words_depth *= words_depth != len(groups)
            closes = groups
        elif words_depth or (text == ")" and _is_item_label(tokens[k - 2 : k + 2])):
            pass
        elif previous == "\\left" or (text in _CLOSERS and previous != "\\right"):
            brackets.append(k)
        elif previous == "\\right" or text in _CLOSERS.values():
            closes = [] if brackets and _mismatched(tokens, brackets[-1], k) else brackets
        elif by_row and not groups and text == "=" and previous in ("&", "\\\\"):
            strays += brackets
            brackets.clear()
        if closes:
            layout.closing[closes[-1]] = k
            change[closes.pop() + 1] += 1
            change[k] -= 1
        elif closes is not None:
            strays.append(k)
        previous = text
    layout.unbalanced = [tokens[k] for k in sorted([*strays, *groups, *brackets])]
    layout.outermost = [not depth for depth in accumulate(change[:-1])]


def _is_item_label(tokens: list[Token]) -> bool:
    """As in `_{ii)}`."""
    return re.fullmatch(r"\{(?:[ivx]+|[a-d\d])\)\}", joined(tokens)) is not None


def _mismatched(tokens: list[Token], opening: int, closing: int) -> bool:
    """Whether `(` meets `]` or the like, other than round an interval."""
    left, right = tokens[opening].text, tokens[closing].text
    if {left, right} not in ({"(", "]"}, {"[", ")"}):
        return False
    return not any(token.text in ",;" for token in tokens[opening:closing])


def as_tokens(text: str, like: Token) -> list[Token]:
    return [token._replace(line=like.line) for token in tokens_of(text)]
