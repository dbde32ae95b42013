"""TeX's conditionals, and the commands of LaTeX that choose between two arguments.

An answer is None where it depends on more than the source shows: the engine, a length, a counter.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from .definitions import NO_VALUE, TRUE
from .meanings import Macro, Meanings
from .stream import Stream, Token, joined, names

Expanding = Callable[[Stream], Token | None]
"""Takes the next token that is no macro."""

_NOT_PRIMITIVE = names(r"\iff \ifthenelse \ifentrytype \iffieldundef \iflanguage \ifdefempty")
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_ARGUMENT_TEST = re.compile(r"\\If(NoValue|Value|Boolean|Blank)(TF|T|F)")
_CHOOSERS = names(r"""
    \ifthenelse \iftoggle \ifbool \nottoggle \notbool \ifstrempty \ifblank \notblank \ifstrequal
    \ifdef \ifundef \ifcsdef \ifcsundef \@ifundefined \@ifstar \@ifnextchar \@ifmtarg
    \@ifpackageloaded \@ifclassloaded \IfPackageLoadedTF
""")


class Conditionals:
    def __init__(self, meanings: Meanings, expanding: Expanding) -> None:
        self._meanings, self._expanding = meanings, expanding
        self._open: list[bool | None] = []
        """For each open conditional, True, or None if all its branches are read."""

    def is_primitive(self, name: str) -> bool:
        """Whether a `\\fi` ends it."""
        is_ordinary = name in _NOT_PRIMITIVE or name in _CHOOSERS or self._meanings.macro(name)
        return name.startswith("\\if") and not is_ordinary

    def knows(self, name: str) -> bool:
        return self.is_primitive(name) or name in _CHOOSERS or bool(_ARGUMENT_TEST.fullmatch(name))

    def obey(self, token: Token, stream: Stream, in_formula: bool) -> bool:
        """Whether the token was dealt with. In prose, every branch of an undecided conditional is
        read. In a formula none is, and the token stays as a command that nobody knows."""
        name = token.text
        if self._takes_arguments(name, stream):
            return False
        is_negated = name == "\\unless" and self.is_primitive(stream.peek())
        if is_negated or self.is_primitive(name):
            name = stream.word() if is_negated else name
            case = self._case(name, stream, in_formula)
            if case is None and in_formula:
                self._skip(stream, ("\\fi",))
                return False
            self._enter(stream, 1 - case if is_negated and case is not None else case)
        elif name in ("\\else", "\\or"):
            if self._open[-1:] == [True]:
                self._skip(stream, ("\\fi",))
                self._open.pop()
        elif name == "\\fi":
            self._meanings.doubts -= bool(self._open) and self._open.pop() is None
        elif self.knows(name):
            return self._choose(token, stream, in_formula)
        else:
            return False
        return True

    def _takes_arguments(self, name: str, stream: Stream) -> bool:
        """Whether it is some package's test, which no `\\fi` ends."""
        is_foreign = self._meanings.get(name) is None and name not in ("\\if", "\\ifx", "\\ifmmode")
        return is_foreign and self.is_primitive(name) and stream.peek() == "{"

    def _enter(self, stream: Stream, case: int | None) -> None:
        """Go to the branch of that number: 0 is the first, and `\\else` takes all that are left."""
        ending = "\\or"
        while case and ending == "\\or":
            ending, case = self._skip(stream, ("\\or", "\\else", "\\fi")), case - 1
        if ending in ("\\or", "\\else"):
            self._open.append(None if case is None else True)
            self._meanings.doubts += case is None

    def _skip(self, stream: Stream, endings: tuple[str, ...]) -> str:
        depth, previous = 0, ""
        while token := stream.next():
            if not depth and token.text in endings:
                return token.text
            opens = self.is_primitive(token.text) and previous != "\\newif"
            opens = opens and not self._takes_arguments(token.text, stream)
            depth += opens - (token.text == "\\fi")
            previous = token.text
            stream.pass_over(token)
        stream.runs_out = True
        return ""

    def _case(self, name: str, stream: Stream, in_formula: bool) -> int | None:
        if name == "\\ifcase":
            return self._number(stream)
        answer = self._answer(name, stream, in_formula)
        return None if answer is None else int(not answer)

    def _answer(self, name: str, stream: Stream, in_formula: bool) -> bool | None:
        if name == "\\ifmmode":
            return in_formula
        if name == "\\ifdefined":
            return self._is_defined(stream.word())
        if name == "\\ifcsname":
            return self._is_defined("\\" + joined(stream.until("\\endcsname")))
        if name == "\\ifx":
            stream.push(list(filter(None, [stream.visible()])))
            return self._means_the_same(_single(stream), _single(stream))
        if name == "\\if":
            stream.push(list(filter(None, [stream.visible()])))
            first, second = self._character(stream), self._character(stream)
            is_unknown = any(t.startswith("\\") and t != "\\relax" for t in (first, second))
            return None if is_unknown and not {"0", "\\relax"} & {first} else first == second
        if name == "\\ifodd":
            return None if (number := self._number(stream)) is None else number % 2 == 1
        if name == "\\ifnum":
            left = self._number(stream)
            if left is None or not (compare := _COMPARISONS.get(stream.word())):
                return None
            return None if (right := self._number(stream)) is None else compare(left, right)
        return self._switch(name)

    def _switch(self, name: str) -> bool | None:
        meaning = self._meanings.get(name)
        return meaning if isinstance(meaning, bool) else None

    def _is_defined(self, name: str) -> bool | None:
        """What the source does not define, a package or the command line may."""
        return True if self._meanings.get(name) is not None else None

    def _means_the_same(self, first: str, second: str) -> bool | None:
        one, other = self._meanings.get(first), self._meanings.get(second)
        if first == second or (isinstance(one, Macro) and isinstance(other, Macro)):
            return not (isinstance(one, Macro) and isinstance(other, Macro)) or one.equals(other)
        is_foreign = all(re.fullmatch(r"\\(?!relax$)[A-Za-z@]+", name) for name in (first, second))
        return None if is_foreign and one is None and other is None else False

    def _character(self, stream: Stream) -> str:
        token = self._expanding(stream)
        stream.push([token] if token else [])
        return _single(stream)

    def _number(self, stream: Stream) -> int | None:
        digits = ""
        while (token := self._expanding(stream)) and (
            token.text.isdecimal() or (not digits and (token.text == "-" or token.text.isspace()))
        ):
            digits += token.text.strip()
        stream.push([token] if token else [])
        return int(digits) if re.fullmatch(r"-?\d{1,10}", digits) else None

    def _choose(self, token: Token, stream: Stream, in_formula: bool) -> bool:
        name = token.text
        sought = "*" if name == "\\@ifstar" else stream.word() if name == "\\@ifnextchar" else None
        answer = None if sought else self._test(name, stream)
        given = match[2] if (match := _ARGUMENT_TEST.fullmatch(name)) else "TF"
        yes, no = (stream.argument() if branch in given else [] for branch in "TF")
        if sought:
            answer = stream.accept("*") if name == "\\@ifstar" else stream.peek() == sought
        if answer is None and not in_formula:
            undecided, end = (token._replace(text=text) for text in ("\\ifundecided", "\\fi"))
            stream.push([undecided, *yes, *no, end])
        elif answer is not None:
            stream.push(yes if answer else no)
        return answer is not None or not in_formula

    def _test(self, name: str, stream: Stream) -> bool | None:
        if name == "\\ifthenelse":
            return self._test_of_ifthen(stream.spawn(stream.argument()))
        argument = stream.word()
        answer: bool | None = None
        if "Value" in name or "Boolean" in name:
            answer = argument == TRUE if "Boolean" in name else argument == NO_VALUE
        elif name.endswith(("toggle", "bool")):
            answer = self._switch(f"\\if{argument}")
        elif name == "\\ifstrequal":
            answer = argument == stream.word()
        elif re.search("empty|[bB]lank|mtarg", name):
            answer = not argument
        elif "def" in name:
            answer = self._is_defined("\\" + argument.removeprefix("\\"))
        is_negated = name.startswith(("\\not", "\\IfValue")) or "undef" in name
        return None if answer is None else answer != is_negated

    def _test_of_ifthen(self, test: Stream) -> bool | None:
        kind = test.word()
        answer: bool | None = None
        if kind == "\\equal":
            answer = self._text(test) == self._text(test)
        elif kind == "\\isempty":
            answer = not test.word()
        elif kind == "\\boolean":
            answer = self._switch(f"\\if{test.word()}")
        elif kind == "\\isundefined":
            answer = False if self._is_defined(test.word()) else None
        return None if test.peek() else answer

    def _text(self, stream: Stream) -> str:
        argument = stream.spawn(stream.argument())
        return joined(iter(lambda: self._expanding(argument), None))


def _single(stream: Stream) -> str:
    """One token as TeX sees them, so one letter of a word."""
    token = stream.next()
    while token and token.text[0] == "%":
        token = stream.next()
    if token and token.text.isalpha() and token.text[1:]:
        stream.push([token._replace(text=token.text[1:])])
        return token.text[0]
    if token and token.text[0] == "\\" and token.text[-1].isalpha():
        stream.push(list(filter(None, [stream.visible()])))  # TeX reads no space after a command
    return (token.text.strip() or " ") if token else ""
