"""The ways in which a printed formula may describe a call, the plainest first."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core import FUNCTIONS, UsageError
from ...core.records import record
from ...crosschecks.code.lines import Line, lines_of
from ...crosschecks.code.naming import arguments, bare
from ...elaborate.formulas import Scope
from ...syntax.names import symbol_name
from .formulas import Printed
from .targets import Target

_NAME = r"(?:\\[A-Za-z]+\s*\{[^{}]*\}|\\[A-Za-z]+|[A-Za-z])(?:_(?:\{[^{}]*\}|\\?\w+))?"
_DEFINED = re.compile(rf"({_NAME})\s*(?:(?:\\left)?\([^()]*\))?")
_UPRIGHT = r"\\(?:text[a-z]*|math[a-z]+|operatorname|begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+"
_WORD = re.compile(
    r"(?:\\(?:text[a-z]*|mathrm)\s*\{\s*(?P<dressed>[\w\\]+)\s*\}"
    rf"|{_UPRIGHT}|(?P<plain>[A-Za-z]+(?:\\?_[a-z]{{2,}})*))(?P<bracket>\s*(?:\\left)?\()?"
)
_ACTIVATIONS = {"softplus", "sigmoid", "relu"}
_COUNTING = frozenset("ijklmnrKMN")
_USES_VECTORS = re.compile(
    r"\\\||\\[lr]?Vert|\|\||_\{?[ij]\b|\\(?:bar|overline|top)\b|\^T|\\sum(?!_)"
)
_IN_A_NORM = re.compile(r"(?:\\\||\\l?Vert)\s*([a-z])\b")
_NOT_CLOSED = re.compile(r"\\int|\\infty\b(?!.*\\end\{cases\})", re.DOTALL)
_LETTERS_WITH_A_MEANING = (
    (r"\phi", r"normal|gauss", r"\phi(t) := \frac{e^{-t^2/2}}{\sqrt{2\pi}}"),
    (r"\varphi", r"normal|gauss", r"\varphi(t) := \frac{e^{-t^2/2}}{\sqrt{2\pi}}"),
    (r"\Phi", r"normal|gauss", r"\Phi(t) := \frac{1}{2} \operatorname{erfc}(-t/\sqrt{2})"),
    (r"\sigma", r"sigmoid|logistic", r"\sigma(t) := \frac{1}{1 + e^{-t}}"),
    (r"\beta", r"beta function", r"\beta(s, t) := \frac{\Gamma(s) \Gamma(t)}{\Gamma(s + t)}"),
    ("B", r"beta", r"B(s, t) := \frac{\Gamma(s) \Gamma(t)}{\Gamma(s + t)}"),
)
"""A function's letter, the words that give it its meaning, and that meaning."""


@record
class Binding:
    text: str
    target: Target
    stated: tuple[str, ...]
    guessed: tuple[str, ...] = ()
    """Assumptions that the docstring only implies."""
    is_fallback: bool = False
    """It takes arrays for numbers, on which many formulas agree that differ on arrays."""


def bindings(formula: Printed, target: Target, docstring: str) -> Iterator[Binding]:
    names = [parameter.name for parameter in target.parameters]
    text = _spelt(formula.text, names)
    lines = lines_of(text)
    inputs = [*names, *(a for line in lines for a in arguments(line.name or ""))]
    stated = [
        *_definitions(text, lines, [_spelt(e, names) for e in formula.equations], inputs),
        *filter(_is_readable, (_spelt(condition, names) for condition in formula.ranges)),
        *formula.assumed,
    ]
    stated = [*_customary(" ".join([text, *stated]), stated, docstring), *stated]
    for shaped in _shapes(Binding(text, target, tuple(stated)), lines[-1], docstring):
        for binding in _with_integers(shaped, docstring, formula.mark is None):
            yield _supported(binding) if formula.mark is None else binding


def why_not_a_formula(formula: Printed) -> str | None:
    """A differential equation, for one, says something of the function but gives no value."""
    lines = lines_of(formula.text)
    if not lines:
        return "the formula is empty"
    name = lines[-1].name or ""
    while (shorter := re.sub(r"\([^()]*\)|\{[^{}]*\}", "", name)) != name:
        name = shorter
    if re.search(
        r"\w\W*[+-]|\\(?:frac|sum|int|partial)\b", name.replace("^-", "").replace("^+", "")
    ):
        return "its left side is an expression, not the name of the function's value"
    return None


def without_ranges(binding: Binding, formula: Printed) -> Binding:
    """For prose whose ranges are those of several cases, and so contradict each other."""
    kept = tuple(text for text in binding.stated if ":=" in text or text in formula.assumed)
    return _supported(replace(binding, stated=kept))


def _supported(binding: Binding) -> Binding:
    """A density whose range is not stated is compared only where the code's is not 0."""
    target, name = binding.target, lines_of(binding.text)[0].name
    if target.method not in ("pdf", "pmf"):
        return binding
    variable = (arguments(name or "") or [target.parameters[0].name])[0]
    is_stated = any(_mentions(text, variable) for text in binding.stated if ":=" not in text)
    return binding if is_stated else replace(binding, target=target.within_its_support())


def _symbol(parameter: str) -> str:
    """As `df`, degrees of freedom would be read as a differential."""
    if re.fullmatch(r"[a-z]{3,}(_[a-z]{2,})+", parameter):
        return r"\mathrm{" + parameter.replace("_", r"\_") + "}"
    return symbol_name("dof" if parameter == "df" else parameter)


def _spelt(text: str, parameters: Sequence[str]) -> str:
    """A parameter's name or a function's is one word, however it is typed."""
    words = {"df", *(re.sub(r"[\d_]+$", "", name) for name in parameters)}
    functions = {word for entry in FUNCTIONS.common.values() for word in (entry.name, *entry.words)}
    functions = {word for word in functions | _ACTIVATIONS if len(word) > 2} - {
        "beta",
        "gamma",
        "zeta",
        "abs",
    }

    def upright(found: re.Match[str]) -> str:
        word = (found["dressed"] or found["plain"] or "").replace("\\", "")
        if word.lower() in functions and found["bracket"]:
            return rf"\operatorname{{{word.lower()}}}{found['bracket']}"
        is_word = word in words and len(word) > 1
        return _symbol(word) + (found["bracket"] or "") if is_word else found[0]

    text = _WORD.sub(upright, text)
    return text.replace("!=", r"\ne ") if text.count("=") == 1 and "(" not in text else text


def _mentions(text: str, name: str) -> bool:
    letters = re.findall(rf"{_UPRIGHT}|[A-Za-z]", text)
    return bare(re.split("_", name)[0]) in map(bare, letters)


def _is_readable(condition: str) -> bool:
    try:
        Scope().assume(condition)
    except UsageError:
        return False
    return True


def _definitions(
    text: str, own: list[Line], equations: list[str], inputs: Sequence[str]
) -> list[str]:
    """The nearest equation for each name that the formula needs and that is no input."""
    taken = {bare(spelling) for name in inputs for spelling in (name, _symbol(name))}
    taken |= {bare(head[1]) for line in own if (head := _DEFINED.match(line.name or ""))}
    offered: dict[str, str] = {}
    for line in (line for equation in equations for line in lines_of(equation, has_state=False)):
        if (head := _DEFINED.fullmatch(line.name or "")) and bare(head[1]) not in taken:
            options = (f"{line.name} := {side}" for side in line.sides[::-1])
            if definition := next(filter(_is_readable, options), None):
                offered.setdefault(head[1], definition)
    chosen: list[str] = []
    needs = " ".join(side for line in own for side in line.sides)
    while wanted := [name for name in offered if _mentions(needs, name)]:
        chosen[:0] = [offered.pop(name) for name in wanted]
        needs = " ".join(definition.partition(":=")[2] for definition in chosen)
    return chosen


def _customary(text: str, stated: list[str], docstring: str) -> Iterator[str]:
    for letter, words, definition in _LETTERS_WITH_A_MEANING:
        is_called = re.search(rf"(?<![A-Za-z\\]){re.escape(letter)}\s*(?:\\left)?\(", text)
        is_defined = any(other.startswith(letter) and ":=" in other for other in stated)
        if is_called and not is_defined and re.search(words, docstring, re.IGNORECASE):
            yield definition


def _described(name: str, docstring: str) -> str:
    """What the list of parameters says of the type, in the style of NumPy or of Google."""
    found = re.search(
        rf"(?m)^\s*(?:\w+, *)*{re.escape(name)}(?:, *\w+)* *(?::(.*)|\((.*?)\):)", docstring
    )
    return (found[1] or found[2] or "") if found else ""


def _shapes(binding: Binding, last: Line, docstring: str) -> Iterator[Binding]:
    """Numbers; vectors; one entry of an array that is returned; one entry of each array."""
    target, text = binding.target, binding.text
    required = [p.name for p in target.parameters if p.default is p.empty]
    known = {bare(s) for p in target.parameters for s in (p.name, _symbol(p.name))}
    listed = arguments(last.name or "")
    lengths = [name for name in required[:1] if re.match(r" *int\b", _described(name, docstring))]
    if lengths and len(listed) == 1 and listed[0] in _COUNTING - known:
        (n,), size = listed, _symbol(lengths[0])
        stated = tuple(c for c in binding.stated if ":=" in c or not _mentions(c, n))
        whole = rf"{n}, {size} \in \mathbb{{Z}}, {size} \ge 2"
        centred = rf"{size} \bmod 2 = 1", rf"2 |{n}| \le {size} - 1"
        for is_centred, span in enumerate([(rf"0 \le {n} \le {size} - 1",), centred]):
            entry = target.entry(n, lengths[0], bool(is_centred))
            yield Binding(text, entry, stated, (whole, *span))
        return
    names = [p.name for p in target.parameters if _mentions(text, _symbol(p.name))]
    arrays = [n for n in names if re.search(r"array|\(\w,\)|1-D|vector", _described(n, docstring))]
    plainly = [name for name in arrays if re.search(r"\(\w,\)|1-D", _described(name, docstring))]
    size = next(letter for letter in "ndmq" if letter not in known)
    declared = list(map(_symbol, plainly or arrays or [n for n in names if n in required]))
    declared = declared or _IN_A_NORM.findall(text)[:1]
    if declared and _USES_VECTORS.search(text):
        vectors = tuple(rf"{name} \in \mathbb{{R}}^{size}" for name in declared)
        yield replace(binding, guessed=vectors)
        binding = replace(binding, is_fallback=True)
    yield binding
    if entry_of := re.fullmatch(r".*_\{?([in])\}?", last.name or ""):
        one = re.sub(rf"_(?:\{{{entry_of[1]}\}}|{entry_of[1]}(?![a-z]{{2}}))", " ", last.sides[-1])
        yield replace(
            binding,
            is_fallback=True,
            text=f"{last.name.rpartition('_')[0] if last.name else ''} = {one}",
        )


def _with_integers(binding: Binding, docstring: str, may_narrow: bool) -> Iterator[Binding]:
    """Parameters that are described as integers are integers. Next, counting letters are too."""
    target, (*_, last) = binding.target, lines_of(binding.text)
    listed = [a for a in arguments(last.name or "") if re.fullmatch(_NAME, a)]
    own = [p.name for p in target.parameters if _mentions(binding.text, _symbol(p.name))]
    whole = [_symbol(n) for n in own if re.match(r" *int\b", _described(n, docstring))]
    whole += (listed or ["k"])[:1] * (target.method == "pmf")
    symbols = dict.fromkeys([*listed, *map(_symbol, own)])
    counting = [name for name in symbols if name in _COUNTING and name not in whole]
    said = " ".join(c for c in (*binding.stated, *binding.guessed) if ":=" not in c)
    unsaid = [name for name in symbols if not _mentions(said, name)]
    # An integral or series that stands for a function converges for positive parameters.
    is_narrowed = may_narrow and _NOT_CLOSED.search(binding.text)
    positive = tuple(f"{name} > 0" for name in unsaid) if is_narrowed else ()
    for integers in [whole, whole + counting][: 1 + bool(counting)]:
        guessed = tuple(rf"{name} \in \mathbb{{Z}}" for name in dict.fromkeys(integers))
        guessed += tuple(rf"{name} \ge 0" for name in integers if name in unsaid)
        yield replace(binding, guessed=(*binding.guessed, *guessed, *positive))
