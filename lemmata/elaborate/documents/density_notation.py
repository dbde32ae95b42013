r"""Respells `p(x \mid z)`, `\mathbb{E}_q`, KL and entropy as calls for the formula reader."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...core import Span, Term
from ...syntax.formulas.cursor import group_end
from ...syntax.formulas.spellings import RELATION_SIGNS
from ...syntax.formulas.tokens import NAME, word_of
from ..formulas import Unreadable, tokenize

Pattern = tuple[tuple[str, ...], tuple[str, ...]]
"""The variables of a density before its bar, and after it."""

GIVEN, DRAWN, EVERYTHING = r"\mathrm{conditioning}", r"\mathrm{drawing}", r"\mathrm{everything}"
_BARS = frozenset({"|", r"\mid", r"\lvert", r"\rvert", r"\|", r"\parallel", r"\lVert", r"\rVert"})
_EXPECTATIONS = frozenset({"E", r"\mathbb{E}", r"\mathrm{E}", r"\mathbf{E}"})
_OPERATOR = re.compile(r"(?:D_?)?(KL|JS)D?|([DHI])")
_CALLS = {"KL": "divergence", "D": "divergence", "JS": "shannon", "H": "surprise", "I": "sharing"}
_ENCODED = re.compile(r"\\mathrm\{table(\w+)\}|\\mathcal\{V\}_\{(?:\\mathrm\{)?variable(\w+)\}+")


def decoded(name: str) -> str:
    """The author's spelling of a density or a variable."""
    return _ENCODED.sub(lambda match: bytes.fromhex(match[1] or match[2]).decode(), name)


def _call(name: str) -> str:
    """The comma after the 0 tells the reader that the bracket is no factor."""
    return rf" \mathfrak{{F}}_{{\mathrm{{{name}}}}}(0, "


def call_of(term: Term) -> tuple[str | None, tuple[Term, ...]]:
    """The name and arguments, if the term is one of the calls made here."""
    match = term.op == "call" and re.fullmatch(r"\\mathfrak\{F\}_\{(\w+)\}", term.value[0])
    return (match[1], term.args[1:]) if match else (None, ())


def is_table(name: str) -> bool:
    return name.startswith(r"\mathrm{table")


class Notation:
    """One text. `declared` holds the names of the densities; `p` covers `p_\\theta` too."""

    def __init__(self, text: str, declared: Iterable[str]) -> None:
        self.text = text
        self._tokens = tokenize(text)
        self._texts = [token.text for token in self._tokens] + ["", "", ""]
        self._declared = list(declared)
        self._edits: list[tuple[int, int, str]] = []
        self.patterns: dict[str, set[Pattern]] = defaultdict(set)
        for _, end, table in self._densities():
            if self._texts[end] == "(":
                self.patterns[table].add(self._pattern(end))

    @property
    def first_name(self) -> str:
        return self._name(0)[0] if self._tokens else ""

    @property
    def names(self) -> set[str]:
        return {token.text for token in self._tokens if token.kind == NAME}

    @property
    def variables(self) -> set[str]:
        return {
            v.rstrip("'") for found in self.patterns.values() for p in found for v in p[0] + p[1]
        }

    @property
    def has_density(self) -> bool:
        return any(self._densities()) or any(map(self._is_information, range(len(self._tokens))))

    def respelled(self, variables: set[str]) -> str:
        self._edits, k = [], 0
        tables = {start: (end, table) for start, end, table in self._densities()}
        while k < len(self._tokens):
            text, following = self._texts[k], k + 1
            if k in tables:
                following = self._density(k, *tables[k])
            elif text == r"\sum":
                following = self._sum(k, variables)
            elif text in (r"\int", r"\iint"):
                following = self._integral(k)
            elif text in _EXPECTATIONS and self._texts[k + 1] == "_":
                following = self._expectation(k, tables)
            elif self._tokens[k].kind == NAME:
                following = self._operator(k, tables) or self._variable(k, variables)
            k = following
        self._edits.sort(key=lambda edit: edit[:2])
        pieces, position = [], 0
        for start, end, new in self._edits:
            pieces += [self.text[position:start], new]
            position = max(position, end)
        return "".join([*pieces, self.text[position:]])

    def original(self, span: Span) -> Span:
        """Where a span of the respelled text lies in the author's."""
        mapped = []
        for offset, is_end in zip(span, (False, True), strict=True):
            shift = 0
            for start, end, new in self._edits:
                if offset - shift < start + is_end:
                    break
                if offset - shift < start + len(new) + is_end:
                    offset, shift = end if is_end else start, 0
                    break
                shift += len(new) - (end - start)
            mapped.append(offset - shift)
        return mapped[0], mapped[1]

    def _replace(self, first: int, end: int, new: str) -> None:
        """Tokens from `first` up to `end`; if that is none, insert after the token before."""
        last = self._tokens[end - 1].end
        self._edits.append((self._tokens[first].start if first < end else last, last, new))

    def _end(self, k: int) -> int:
        """Where the group or the single token at k ends."""
        end = group_end(self._tokens, k) if k < len(self._tokens) else None
        if end is None:
            raise Unreadable("a bracket is never closed", self.text, self._tokens[-1][1:3])
        return end

    def _name(self, k: int) -> tuple[str, int]:
        """The name at k with its subscript and any superscript that is no power, and its end."""
        name, end = self._texts[k], k + 1
        while self._texts[end] in ("_", "^") and self._texts[end + 1]:
            after = self._end(end + 1)
            script = [t for t in self._texts[end + 1 : after] if t not in ("{", "}")]
            if self._texts[end] == "^" and re.fullmatch(r"-?\d+|T|\\top", "".join(script)):
                break
            spelled = "".join(word_of(t) or t + " " * t[1:].isalpha() for t in script).strip()
            name, end = f"{name}{self._texts[end]}{{{spelled}}}", after
        return name, end

    def _densities(self) -> Iterator[tuple[int, int, str]]:
        k = 0
        while k < len(self._tokens):
            is_index = self._texts[k - 1] in ("_", "^") and self._texts[k - 2] not in _EXPECTATIONS
            name, end = self._name(k) if self._tokens[k].kind == NAME else ("", k + 1)
            if not is_index and (name in self._declared or self._texts[k] in self._declared):
                if self._texts[end] == "(" and (cut := self._top(end, {";"})):
                    name += f"_{{{' '.join(self._texts[cut[0] + 1 : self._end(end) - 1])}}}"
                yield k, end, rf"\mathrm{{table{name.encode().hex()}}}"
            k = k + 1 if self._texts[k] in _EXPECTATIONS else end

    def _top(self, opening: int, wanted: Iterable[str]) -> list[int]:
        """The positions of wanted tokens directly inside the bracket at `opening`."""
        found, k, end = [], opening + 1, self._end(opening) - 1
        while k < end:
            found += [k] * (self._texts[k] in wanted)
            k = k + 1 if self._texts[k] in _BARS else self._end(k)
        return found

    def _pattern(self, opening: int) -> Pattern:
        sides: list[list[str]] = [[]]
        for k in [opening, *self._top(opening, {",", ";", *_BARS})]:
            if self._texts[k] == ";":
                break
            sides += [[]] * (self._texts[k] in _BARS)
            k += 3 if self._texts[k + 2] == "=" else 1
            name, end = self._name(k)
            sides[-1].append(self._encoded(name) + "'" * (self._texts[end] == "'"))
        return tuple(sides[0]), tuple(v for side in sides[1:] for v in side)

    def _encoded(self, name: str) -> str:
        is_plain = "_" not in name and "^" not in name
        return name if is_plain else rf"\mathcal{{V}}_{{\mathrm{{variable{name.encode().hex()}}}}}"

    def _variable(self, k: int, variables: set[str]) -> int:
        name, end = self._name(k)
        if end == k + 1 or self._encoded(name) not in variables:
            return k + 1
        summed = {
            self._texts[n + 2 + (self._texts[n + 2] == "{")]
            for n, t in enumerate(self._texts)
            if t in (r"\sum", r"\prod")
        }
        if summed & set(self._texts[k + 1 : end]):
            message = "a density's variable cannot depend on the index of a sum"
            raise Unreadable(message, self.text, (self._tokens[k].start, self._tokens[end - 1].end))
        self._replace(k, end, f" {self._encoded(name)}")
        return end

    def _density(self, k: int, end: int, table: str) -> int:
        if self._texts[end] != "(":
            self._replace(k, end, f" {table} ")
            return end
        self._replace(k, end + 1, f"{_call('density')}{table}, ")
        closing = self._end(end) - 1
        marks = self._top(end, {",", ";", *_BARS})
        for n in [end, *marks]:
            if self._texts[n] == ";":
                self._replace(n, closing, "")
                self._texts[n:closing] = [""] * (closing - n)
                break
            if self._texts[n] in _BARS:
                self._replace(n, n + 1, f", {GIVEN}, ")
            if self._texts[n + 2] == "=" and self._texts[n + 1].lower() == self._texts[n + 3]:
                self._replace(n + 1, n + 3, "")  # p(X = x)
        return end + 1

    def _sum(self, k: int, variables: set[str]) -> int:
        if self._texts[k + 1] != "_":
            return k + 1
        end = self._end(k + 2)
        starts = [k + 2] if end == k + 3 else [n + 1 for n in (k + 2, *self._top(k + 2, {","}))]
        found = [self._name(n) for n in starts] if end > k + 3 else [(self._texts[k + 2], end)]
        is_whole = all(self._texts[after] in (",", "}", "'", r"\in") for _, after in found)
        names = [self._encoded(name) + "'" * (self._texts[after] == "'") for name, after in found]
        if self._texts[end] == "^" or not (is_whole or end == k + 3):
            return k + 1
        if not {name.rstrip("'") for name in names} <= variables:
            return k + 1
        self._replace(k + 1, end, f"_{{{', '.join(names)} = 1}}^{{{EVERYTHING}}} ")
        return end

    def _integral(self, k: int) -> int:
        end, limits = k + 1, ""
        while self._texts[end] in ("_", "^"):
            after = self._end(end + 1)
            limits, end = limits + "".join(self._texts[end:after]), after
        if "^" in limits and re.sub(r"[{}+]", "", limits) != r"_-\infty^\infty":
            return k + 1
        self._replace(k, end, rf"\int_{{0}}^{{{EVERYTHING}}} " * self._texts[k].count("i"))
        return end

    def _expectation(self, k: int, tables: dict[int, tuple[int, str]]) -> int:
        end = self._end(k + 2)
        if not any(k < start < end for start in tables):
            return k + 1
        is_braced = self._texts[k + 2] == "{"
        self._replace(k, k + 2 + is_braced, _call("average"))
        self._replace(end - is_braced, end, ", ")
        for n in self._top(k + 2, {r"\sim"}) if is_braced else ():
            self._replace(n, n + 1, f", {DRAWN}, ")
        self._replace(last := self._operand_end(end), last, ")")
        return k + 2 + is_braced

    def _operand_end(self, k: int) -> int:
        """A bracket, or else everything up to the next `+`, `-`, relation or closing bracket."""
        if self._texts[k] in ("[", "(", r"\{"):
            return self._end(k)
        while self._texts[k] not in ("", "+", "-", ",", ")", "]", "}", r"\}", *RELATION_SIGNS):
            k = k + 1 if self._texts[k] in _BARS else self._end(k)
        return k

    def _opening(self, k: int) -> tuple[str, int] | None:
        """The operator that is spelled from k, and the position of its bracket."""
        end = next((n for n in range(k, k + 8) if self._texts[n] in ("(", "[", "")), k)
        spelled = re.sub(r"\\math[a-z]+|[{}]", "", "".join(self._texts[k:end]))
        match = _OPERATOR.fullmatch(spelled) if self._texts[end] else None
        return (match[1] or match[2], end) if match else None

    def _is_information(self, k: int) -> bool:
        r"""`H(X \mid Y)` and `I(X; Y)`, which name random variables and no density."""
        found = self._opening(k) if self._tokens[k].kind == NAME else None
        if not found or found[0] not in "HI":
            return False
        inside = self._texts[found[1] + 1 : self._end(found[1]) - 1]
        return all(
            t in _BARS or (re.fullmatch("[A-Z,;]", t) and t not in self._declared) for t in inside
        )

    def _operator(self, k: int, tables: dict[int, tuple[int, str]]) -> int | None:
        found = self._opening(k)
        if not found:
            return None
        name, opening = found
        end = self._end(opening)
        if self._is_information(k):
            table = rf"\mathrm{{table{self._declared[0].encode().hex()}}}"
            marks = {";": f", {DRAWN}, "} | dict.fromkeys(_BARS, f", {GIVEN}, ")
            inside = "".join(marks.get(t, t.lower()) for t in self._texts[opening + 1 : end - 1])
            self._replace(k, end, f"{_call('information')}{table}, {inside})")
            return end
        if name == "I" or not any(opening < start < end for start in tables):
            return None
        self._replace(k, opening + 1, _call(_CALLS[name]))
        self._replace(end - 1, end, ")")
        bars = self._top(opening, _BARS)
        if bars:
            self._replace(bars[0], bars[-1] + 1, ", ")
        return opening + 1
