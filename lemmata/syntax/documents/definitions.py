"""The commands that define macros, environments and switches."""

from __future__ import annotations

import re
from collections.abc import Callable

from .meanings import BUILT_IN, Macro, Meanings, Parameter
from .pieces import DISPLAY_ENVIRONMENTS
from .stream import Stream, Token, joined, tokens_of

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"
"""What xparse passes for an argument that is absent, and for a star that is there or not."""
_ABSENT = (Token(NO_VALUE, 0),)
_PROGRAMMING = re.compile(r"\\(?:if(?!f$).*|If.*|expandafter|csname|futurelet|.*@.*)")

Definer = Callable[[Meanings, Stream, str], None]
"""It is given its own name too."""


def _body(tokens: list[Token]) -> tuple[Token, ...]:
    return tuple(token for token in tokens if token.text[0] != "%")


def _macro(
    body: tuple[Token, ...], parameters: tuple[Parameter, ...] = (), prefix: tuple[str, ...] = ()
) -> Macro:
    is_plain = not any(_PROGRAMMING.fullmatch(token.text) for token in body) and all(
        parameter.opening in ("", "[") and parameter.default != _ABSENT for parameter in parameters
    )
    return Macro(body, parameters, prefix, is_plain=is_plain)


def read_def(stream: Stream) -> tuple[str, Macro]:
    """The name and the macro after `\\def`."""
    name = stream.visible()
    prefix: list[str] = []
    parameters: list[Parameter] = []
    for token in stream.until("{"):
        if token.text[0] == "#":
            parameters.append(Parameter())
        elif not token.text.isspace() and parameters:
            parameters[-1] = Parameter(closing=token.text)
        elif not token.text.isspace():
            prefix.append(token.text)
    macro = _macro(_body(stream.until("}")), tuple(parameters), tuple(prefix))
    return name.text if name else "", macro


def _def(meanings: Meanings, stream: Stream, definer: str) -> None:
    meanings.is_global |= definer == "\\gdef"
    meanings.define(*read_def(stream))


def _command(meanings: Meanings, stream: Stream, definer: str) -> None:
    stream.accept("*")
    name = stream.word()
    parameters = _signature(stream) if "Document" in definer else _parameters(stream)
    body = _body(stream.argument())
    if "rovide" not in definer or meanings.get(name) is None:
        meanings.define(name, None if parameters is None else _macro(body, parameters))


def _environment(meanings: Meanings, stream: Stream, definer: str) -> None:
    stream.accept("*")
    name = stream.word()
    parameters = _signature(stream) if "Document" in definer else _parameters(stream)
    opening = _body(stream.argument())
    if definer.endswith("Environ"):  # its one text holds \BODY
        texts = [token.text for token in opening]
        if "\\BODY" not in texts:
            meanings.define(hidden(name), True)
            return
        opening, closing = opening[: texts.index("\\BODY")], opening[texts.index("\\BODY") + 1 :]
    else:
        closing = _body(stream.argument())
    if [token.text for token in opening if token.text.strip()][-1:] == ["\\comment"]:
        meanings.define(hidden(name), True)
    elif name not in DISPLAY_ENVIRONMENTS and not name.endswith(("matrix", "cases")):
        meanings.define(f"\\begin{{{name}}}", Macro(opening, parameters or ()))
        meanings.define(f"\\end{{{name}}}", Macro(closing))


def hidden(environment: str) -> str:
    """The name of the switch that says whether an environment's text is left out."""
    return f"\\hidden{{{environment}}}"


def _comment_environment(meanings: Meanings, stream: Stream, definer: str) -> None:
    meanings.define(hidden(stream.word()), "exclude" in definer)


def _operator(meanings: Meanings, stream: Stream, _: str) -> None:
    star = "*" * stream.accept("*")
    name = stream.word()
    meanings.define(name, Macro(_body(tokens_of(f"\\operatorname{star}{{{stream.word()}}}"))))


def _delimiter(meanings: Meanings, stream: Stream, definer: str) -> None:
    name, has_ends, is_extended = stream.word(), definer.endswith("XPP"), "X" in definer
    parameters = _parameters(stream) if is_extended else (Parameter(),)
    before = stream.word() if has_ends else ""
    left, right = stream.word() or ".", stream.word() or "."
    after = stream.word() if has_ends else ""
    inside = stream.word().replace("\\delimsize", "\\middle") if is_extended else "#1"
    body = tokens_of(f"{before}\\left{left} {inside} \\right{right}{after}")
    meanings.define(name, Macro(_body(body), parameters, sized=True, is_plain=not has_ends))


def _let(meanings: Meanings, stream: Stream, definer: str) -> None:
    if definer == "\\let":
        first, _, second = stream.visible(), stream.accept("="), stream.visible()
        name, source = (token.text if token else "" for token in (first, second))
    else:
        name, source = stream.word(), stream.word()
    if source in ("\\relax", "\\undefined", "\\@undefined", ""):
        meanings.define(name, None)
    else:
        meaning = meanings.get(source)
        meanings.define(name, Macro((Token(source, 0, BUILT_IN),)) if meaning is None else meaning)


def _switch(meanings: Meanings, stream: Stream, definer: str) -> None:
    name = stream.word() if definer == "\\newif" else f"\\if{stream.word()}"
    if definer.startswith("\\set"):
        meanings.define(name, stream.word().lower() == "true")
    elif "provide" not in definer or meanings.get(name) is None:
        meanings.define(name, definer.endswith("true"))


def _global(meanings: Meanings, stream: Stream, _: str) -> None:
    following = stream.peek()
    meanings.is_global = following in (*DEFINERS, "\\edef", "\\long") or following.endswith(
        ("true", "false")
    )


def _parameters(stream: Stream) -> tuple[Parameter, ...]:
    count = joined(stream.optional() or [])
    default = stream.optional()
    plain = (Parameter(),) * (int(count) if count in tuple("123456789") else 0)
    return plain if default is None else (Parameter("[", "]", _body(default)), *plain[1:])


def _signature(stream: Stream) -> tuple[Parameter, ...] | None:
    """The parameters of xparse; None if there is a kind that is not known here."""
    spec = stream.spawn(stream.argument())
    parameters = []
    while spec.peek():
        kind = spec.word()
        if kind == "m":
            parameters.append(Parameter())
        elif kind in ("s", "t"):
            parameters.append(Parameter("*" if kind == "s" else spec.word(), is_flag=True))
        elif kind.lower() in ("o", "g", "d", "r"):
            ends = {"o": ("[", "]"), "g": ("{", "}")}.get(kind.lower()) or (
                spec.word(),
                spec.word(),
            )
            default = _body(spec.argument()) if kind.isupper() else _ABSENT
            parameters.append(Parameter(ends[0], ends[1], default))
        elif kind == "e":
            parameters += [Parameter(sign, "", _ABSENT) for sign in spec.word().replace(" ", "")]
        elif kind not in ("+", "!"):
            return None
    return tuple(parameters)


def _each(definer: Definer, names: str) -> dict[str, Definer]:
    return {f"\\{name}": definer for name in names.split()}


_VERBS = ("New", "Renew", "Provide", "Declare")
DEFINERS: dict[str, Definer] = {
    **_each(_def, "def gdef"),
    **_each(_command, "newcommand renewcommand providecommand DeclareRobustCommand"),
    **_each(_command, "newrobustcmd renewrobustcmd providerobustcmd"),
    **_each(_command, " ".join(f"{v}DocumentCommand {v}ExpandableDocumentCommand" for v in _VERBS)),
    **_each(_environment, "newenvironment renewenvironment NewEnviron RenewEnviron"),
    **_each(_environment, " ".join(f"{verb}DocumentEnvironment" for verb in _VERBS)),
    **_each(_comment_environment, "excludecomment includecomment excludeversion includeversion"),
    **_each(_operator, "DeclareMathOperator"),
    **_each(_delimiter, "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP"),
    **_each(_let, "let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy"),
    **_each(_switch, "newif newbool newboolean newtoggle providebool provideboolean providetoggle"),
    **_each(_switch, "setbool setboolean settoggle booltrue boolfalse toggletrue togglefalse"),
    **_each(_global, "global"),
}
