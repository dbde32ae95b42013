"""LaTeX to MathML, for display only. Any text converts, and none of it can become markup."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape

from math_core import LatexError, LatexToMathML

from ..core import Span
from .portable_latex import MACROS, brace_depths, portable

# The converter recurses, and would overflow its stack on much more than this.
_MAX_LENGTH, _MAX_DEPTH = 6000, 50
_CONVERTER = LatexToMathML(
    macros=MACROS, ignore_unknown_commands=True, allow_unreliable_rendering=True, fancy_error=False
)
# A colour that no author uses carries the mark through the converter.
_MARK, _MARKED = r"\color[RGB]{1,2,3}", 'style="color:#010203;"'
_OPERAND_BEFORE = re.compile(r"[\w)\]}|!']\s*$")
_SIGN = r"[-+=<>]|\\(?:[lg]eq?|neq?|pm|mp|approx|cdot|times)(?![A-Za-z])"
_TAG = re.compile(r"<(/?)[^>]*?(/?)>([^<]*)")
_BREAKS_BEFORE = frozenset(["&lt;", "&gt;", *"=≠≤≥⩽⩾≈≡∼≃∝≔≲≳≺≻⪯⪰⟹⟺⇒⇔+−±∓·⋅×"])
_SHORT = 30
"""A formula of fewer characters fits on any line."""


@lru_cache(maxsize=4096)
def typeset(latex: str, display: bool = False, changed: Span | None = None) -> str:
    """`changed` are characters to mark. What cannot be converted is shown as its source."""
    if len(latex) <= _MAX_LENGTH and max(brace_depths(latex)) <= _MAX_DEPTH:
        for text in [_marked(latex, changed)] * bool(changed) + [latex]:
            try:
                inside = _converted(text, display).replace(_MARKED, 'class="changed"')
            except LatexError:
                continue
            opening = '<math displaystyle="true">' if display else "<math>"
            parts = _lines(inside) if len(latex) > _SHORT else [inside]
            return "<wbr>".join(f"{opening}{part}</math>" for part in parts)
    return f'<code class="source">{escape(latex)}</code>'


def _converted(latex: str, display: bool) -> str:
    markup = _CONVERTER.convert_with_local_state(portable(latex, _characters), displaystyle=display)
    return markup.partition(">")[2].removesuffix("</math>")


def _characters(latex: str) -> str:
    texts = (tag[3] for tag in _TAG.finditer(_converted(latex, False)))
    return "".join(text for text in texts if text != "&ApplyFunction;")


def _marked(latex: str, changed: Span | None) -> str:
    """Empty groups keep the space round a sign at either end of the marked part."""
    start, end = changed or (0, 0)
    before, part, after = latex[:start], latex[start:end], latex[end:]
    opening = "{}" if re.match(rf"\s*(?:{_SIGN})", part) and _OPERAND_BEFORE.search(before) else ""
    closing = "{}" if re.search(rf"(?:{_SIGN})\s*$", part) else ""
    return f"{before}{{{_MARK} {opening}{part}{closing}}}{after}"


def _lines(markup: str) -> list[str]:
    """Browsers break no line inside MathML, so a formula is cut before its outermost signs."""
    cuts, depth = [0], 0
    for tag in _TAG.finditer(markup):
        is_closing, is_empty, text = tag.groups()
        if not depth and tag.start() and tag[0].startswith("<mo>") and text in _BREAKS_BEFORE:
            cuts.append(tag.start())
        depth += 0 if is_empty else -1 if is_closing else 1
    first, *rest = (markup[a:b] for a, b in zip(cuts, [*cuts[1:], len(markup)], strict=True))
    return [first, *(part.replace("<mo>", '<mo form="infix">', 1) for part in rest)]
