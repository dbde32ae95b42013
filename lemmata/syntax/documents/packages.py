"""The notation that packages of mathematics add, in terms of plain LaTeX."""

from __future__ import annotations

from collections.abc import Callable

from .stream import Stream, joined, names, tokens_of

_BRAKET = r"""
    \def\bra#1{\langle #1 |} \def\ket#1{| #1 \rangle} \def\braket#1{\langle #1 \rangle}
    \def\set#1{\{ #1 \}} \let\Bra\bra \let\Ket\ket \let\Braket\braket \let\Set\set
"""
PLAIN = {"physics": names(r"\abs \norm \dd \Tr \tr \qty \pqty \bqty \vb \grad \order \dv \pdv")}
"""Those that the id of a display expands. To add to them would change ids."""
DEFINITIONS = {
    "physics": r"""
    \DeclarePairedDelimiter\abs{\lvert}{\rvert} \DeclarePairedDelimiter\norm{\lVert}{\rVert}
    \def\Tr{\operatorname{tr}} \def\tr{\operatorname{tr}} \def\rank{\operatorname{rank}}
    \NewDocumentCommand\dd{o}{\,\mathrm{d}\IfValueT{#1}{^{#1}}}
    \NewDocumentCommand\qty{g}{\IfValueT{#1}{\left\{#1\right\}}}
    \def\pqty#1{(#1)} \def\bqty#1{[#1]} \def\vqty#1{|#1|} \def\Bqty#1{\{#1\}} \def\order#1{O(#1)}
    \NewDocumentCommand\vb{s}{\mathbf} \NewDocumentCommand\va{s}{\vec}
    \NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}} \def\vdot{\cdot} \def\cross{\times}
    \def\grad{\nabla} \def\div{\nabla\cdot} \def\curl{\nabla\times} \def\laplacian{\nabla^2}
    \def\flatfrac#1#2{{#1}/{#2}} \def\erf{\operatorname{erf}} \def\qq#1{\quad\text{#1}\quad}
    \def\qand{\qq{and}} \def\qfor{\qq{for}} \def\qif{\qq{if}} \def\qc{,\quad}
    \def\eval#1{\left. #1 \right|} \def\comm#1#2{[#1, #2]} \def\bra#1{\langle #1 |}
    \def\ket#1{| #1 \rangle} \def\mel#1#2#3{\langle #1 | #2 | #3 \rangle}
    \NewDocumentCommand\braket{s m g}{\langle #2 | \IfValueTF{#3}{#3}{#2} \rangle} \let\ip\braket
    \NewDocumentCommand\ev{s m g}{\langle \IfValueTF{#3}{#3 | #2 | #3}{#2} \rangle} \let\expval\ev
    \def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}} \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}}
    """,
    "braket": _BRAKET,
    "commath": r"""
    \NewDocumentCommand\abs{o m}{\left|#2\right|} \NewDocumentCommand\norm{o m}{\left\|#2\right\|}
    \NewDocumentCommand\del{o m}{\left(#2\right)} \NewDocumentCommand\sbr{o m}{\left[#2\right]}
    \NewDocumentCommand\cbr{o m}{\left\{#2\right\}} \def\dif{\,\mathrm{d}}
    """,
}


def _derivative(stream: Stream, sign: str, most: int) -> None:
    r"""`\dv[2]{f}{x}`, the operator `\dv{x}`, and the mixed `\pdv{f}{x}{y}`."""
    stream.accept("*")
    order, line = joined(stream.optional() or []), stream.line
    parts = [stream.word()]
    while stream.peek() == "{" and len(parts) < most:
        parts.append(stream.word())
    body, *variables = parts if parts[1:] else ["", *parts]
    variables = variables[0].split(",") if len(variables) == 1 else variables
    power = f"^{{{order}}}" if order else ""
    above = f"{sign}{f'^{len(variables)}' if variables[1:] else power} {body}"
    below = " ".join(f"{sign}{variable}" for variable in variables) + power
    stream.push(tokens_of(f"\\frac{{{above}}}{{{below}}}", line))


def _total(stream: Stream) -> None:
    _derivative(stream, "\\mathrm{d}", 2)


def _partial(stream: Stream) -> None:
    _derivative(stream, "\\partial ", 2)


COMMANDS: dict[str, dict[str, Callable[[Stream], None]]] = {
    "physics": {"\\dv": _total, "\\pdv": lambda stream: _derivative(stream, "\\partial ", 3)},
    "diffcoeff": {"\\diff": _total, "\\diffp": _partial},
    "esdiff": {"\\diff": _total, "\\diffp": _partial},
    "derivative": {"\\odv": _total, "\\pdv": _partial},
    "commath": {"\\od": _total, "\\pd": _partial},
}
"""Those whose arguments no definition can describe. Each rewrites the stream after its name."""
