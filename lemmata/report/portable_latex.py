"""Rewrites what LaTeX accepts and the MathML converter does not."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import accumulate

_ALIASES = {
    "Bar": "bar", "Hat": "hat", "Tilde": "tilde", "Vec": "vec", "Dot": "dot", "Check": "check",
    "widebar": "overline", "mathds": "mathbb", "mathbbm": "mathbb", "pmb": "boldsymbol",
    "dotsc": "dots", "dotso": "dots", "dotsi": "cdots", "dotsm": "cdots", "hdots": "dots",
    "grad": "nabla", "vrule": "vert",
}  # fmt: skip
_INVISIBLE = """allowbreak ensuremath footnotemark hfill nobreak noindent normalfont protect qedhere
    relax sffamily smash ttfamily xspace"""
MACROS = {
    **{name: f"\\{meaning}" for name, meaning in _ALIASES.items()},
    **dict.fromkeys(_INVISIBLE.split(), "{}"),
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "nicefrac": "{}^{#1}/_{#2}",
    "sfrac": "{}^{#1}/_{#2}",
    "norm": r"\left\|#1\right\|",
    "abs": r"\left|#1\right|",
    "dd": r"\mathrm{d}",
    "dif": r"\,\mathrm{d}",
    "diffp": r"\frac{\partial #1}{\partial #2}",
}
"""Commands of common packages."""

_BRACE = re.compile(r"\\.|[{}]", re.S)
_STEP = {"{": 1, "}": -1}
_TEXT = re.compile(r"\\(text(?:rm|normal|bf|it|tt|sf|sc|up|circled)?|emph|[mhf]box|makebox)\s*\{")
_STYLES = ("textbf", "textit", "texttt", "textsf")
_OPERATOR = re.compile(r"\\operatorname(\*?)\s*\{")
_COMMAND = re.compile(r"\\(?!text(?:backslash|ascii))[A-Za-z]|(?<!\\)[\^_]")
_SPACE_IN_WORDS = re.compile(r"(?<=\w) (?=\w)")
_ESCAPE = re.compile(r"\\text(backslash|asciitilde|asciicircum)")
_ESCAPED = {"backslash": "⧵", "asciitilde": "∼", "asciicircum": "ˆ"}
_DOLLAR = re.compile(r"(?<!\\)\$|\\[()]")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(\\(?:[bB]igg?[lrm]?|left|right))\s*\{\s*(\\[A-Za-z]+|\\.|[^\\{}])\s*\}", r"\1\2 "),
        (r"\\(?:eq|c|C|auto)?ref\s*\{[^{}]*\}|\\cite\w*\s*\{[^{}]*\}", r"(\\ldots)"),
        (r"\\setlength\s*\{?\\\w+\}?\s*\{[^{}]*\}|\\(?:label|vspace\*?)\s*\{[^{}]*\}", ""),
        (r"\\(?:raise|scale)box\s*\{[^{}]*\}|\\makebox\s*(?:\[[^\]]*\]\s*)+", r"\\mbox"),
        (r"\\left\s*<", r"\\left\\langle "),
        (r"\\right\s*>", r"\\right\\rangle "),
        (r"\\mathop\s*\{\s*(\\math\w+\s*\{[^{}]*\})\s*\}", r"\\operatorname*{\1}"),
        (r"\\(?:begin|end)\{math\}", "$"),
        (r"\\(text)?color\s*\{(?!red\b|blue\b|gray\b)[^{}]*\}", ""),
    )
]


def brace_depths(latex: str) -> list[int]:
    return [0, *accumulate(_STEP.get(token, 0) for token in _BRACE.findall(latex))]


def portable(latex: str, characters: Callable[[str], str]) -> str:
    r"""An operator's name must be plain text: `characters` gives that of `\mathbb{E}`."""

    def operator(star: str, name: str) -> str:
        plain = characters(rf"\mathrm{{{name}}}") if _COMMAND.search(name) else name
        return rf"\operatorname{star}{{{plain}}}"

    for pattern, replacement in _REWRITES:
        latex = pattern.sub(replacement, latex)
    return _rewritten(_OPERATOR, operator, _rewritten(_TEXT, _text, latex))


def _rewritten(command: re.Pattern[str], rule: Callable[[str, str], str], latex: str) -> str:
    """Each use of the command, replaced by what the rule makes of its name and its argument."""
    parts, position = [], 0
    while found := command.search(latex, position):
        depth, end = 1, len(latex)
        for brace in _BRACE.finditer(latex, found.end()):
            if not (depth := depth + _STEP.get(brace[0], 0)):
                end = brace.start()
                break
        parts += [latex[position : found.start()], rule(found[1], latex[found.end() : end])]
        position = end + 1
    return "".join([*parts, latex[position:]])


def _text(command: str, argument: str) -> str:
    """Mathematics within words is taken out of them."""
    style = command if command in _STYLES else "text"
    parts = []
    for k, part in enumerate(_DOLLAR.split(argument)):
        if k % 2:
            parts.append(f"{{{_rewritten(_TEXT, _text, part)}}}")
        elif _COMMAND.search(words := _TEXT.sub("{", part)) and brace_depths(words)[-1] == 0:
            parts.append(rf"\mathrm{{{_SPACE_IN_WORDS.sub(r'~', words)}}}")
        elif words := _BRACE.sub(lambda token: "" if token[0] in _STEP else token[0], words):
            parts.append(rf"\{style}{{{_ESCAPE.sub(lambda found: _ESCAPED[found[1]], words)}}}")
    return f"{{{''.join(parts)}}}"
