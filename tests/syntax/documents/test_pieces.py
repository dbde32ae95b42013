"""Finding the displays of a document, with their macros expanded and their lines kept."""

import json
from pathlib import Path

import pytest

from lemmata.core import UsageError
from lemmata.run.sources import find_sources
from lemmata.syntax.documents.folders import pieces_of
from lemmata.syntax.documents.pieces import Directive, Display, Inline, Unread
from lemmata.syntax.documents.spelling import in_macros


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())
    return Path(name)


def found(kind, text, name="a.tex"):
    return [piece for piece in pieces_of(write(name, text))[0] if isinstance(piece, kind)]


def displays(text, name="a.tex"):
    return ["".join(display.text.split()) for display in found(Display, text, name)]


@pytest.mark.parametrize(
    ("definitions", "use", "expansion"),
    [
        (r"\newcommand{\f}[2][2]{#2^#1}", r"\f{a} \f[3]b", "a^2b^3"),
        (r"\newcommand*\a{x} \providecommand{\a}{y} \newcommand\b{\a\a}", r"\b", "xx"),
        (r"\def\f(#1,#2){#1+#2}", r"\f(a b,c)", "ab+c"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\tr A", r"\operatorname*{tr}A"),
        (
            r"\DeclarePairedDelimiter\abs{|}{|}",
            r"\abs*{x}\abs[\big]y",
            r"\left|x\right|\left|y\right|",
        ),
        (r"\let\old\phi \def\phi{\varphi} \def\varphi{\old}", r"\varphi", r"\phi"),
        (r"\NewDocumentCommand{\f}{O{n} m}{#2_#1}", r"\f x", "x_n"),
        (
            r"\usepackage{physics}",
            r"\abs{\dv[2]{x}}",
            r"\left\lvert\frac{\mathrm{d}^{2}}{\mathrm{d}x^{2}}\right\rvert",
        ),
        (r"\usepackage{physics}", r"\pdv{f}{x}{y}", r"\frac{\partial^2f}{\partialx\partialy}"),
        (r"\newenvironment{m}{(}{)}", r"\begin{m} a \end{m}", "(a)"),
        (r"\def\f{\ifx\a\b x\else\f\fi}", r"\f", r"\ifx"),
        (r"\makeatletter \def\log{\operator@font log}", r"\log", r"\log"),
        (r"\def\c{2} {\def\c{1}} \begin{quote}\def\c{3}\end{quote} $\def\c{4}$", r"\c", "2"),
        (r"{\gdef\a{1} \global\let\b\a} \def\c{2} \edef\d{\c} \def\c{3}", r"\a\b\d", "112"),
        (r"\AtBeginDocument{\def\c{1}} \newif\ifa {\atrue}", r"\c \ifa 2\else 3\fi", "13"),
        (
            r"\def\b{1}",
            r"\if1\b a\else b\fi \ifnum\b>1 c\else d\fi \ifcase\b e\or f\or g\fi",
            "adf",
        ),
        (r"\def\f#1{\ifx&#1&x\else x_#1\fi}", r"\f{} \f{i}", "xx_i"),
        (r"\def\f#1{\if\relax\detokenize{#1}\relax x\else y\fi}", r"\f{} \f{ab}", "xy"),
        (r"\newcommand\f[1][]{\ifthenelse{\equal{#1}{}}{E}{E_#1}}", r"\f \f[q]", "EE_q"),
        (r"\newtoggle{t} \toggletrue{t} \def\f{\ifmmode a\else b\fi}", r"\iftoggle{t}\f c", "a"),
        (
            r"\NewDocumentCommand\f{s o e{_^} d()}{\IfBooleanT{#1}{a}\IfValueTF{#2}{#2}{b}#3#4#5}",
            r"\f*^u_v(g(x)) \f[c]_1^2(3)",
            "abvug(x)c123",
        ),
        (r"\makeatletter \def\f{\@ifstar\f@s{b}} \def\f@s{a} \makeatother", r"\f* \f", "ab"),
        (r"\def\m#1{\expandafter\def\csname b#1\endcsname{\bm #1}} \m x", r"\bx", r"\bmx"),
        (
            r"\makeatletter \def\s@b#1{\def\s@v{#1}\@ifnextchar_\s@m{_\s@v}} \def\s@m_#1{_{\s@v#1}}"
            r"\newcommand\sub[2]{\newcommand#1{h\s@b#2}} \makeatother \sub\hc c",
            r"\hc \hc_i",
            "h_ch_{ci}",
        ),
        ("", r"a \iffalse b \else c \fi % d" + "\n", "ac"),
    ],
)
def test_macros(definitions, use, expansion):
    assert displays(rf"{definitions} \[{use}\]") == [expansion]


def test_a_macro_does_not_swallow_the_next_letter():
    (display,) = found(Display, r"\def\f#1{\alpha#1} $$\f x$$")
    assert display.text.strip() == r"\alpha x"


def test_expansion_keeps_lines():
    (display,) = found(Display, "\\def\\f#1{(\n\n#1\n)}\n\\[\n\\f{a\n=b}\n= c\\]")
    assert (display.place.line, display.text.split("\n")[1:]) == (5, ["( a", "=b )", "= c"])


def test_macros_may_open_displays():
    macros = r"\def\be{\begin{equation}} \def\ee{\end{equation}} \newcommand\eq[1]{\[#1\]}"
    macros += r"\newenvironment{eqs}{\begin{align}}{\end{align}}"
    assert displays(rf"{macros} \be a \ee \eq{{b}} \begin{{eqs}} c \end{{eqs}}") == ["a", "b", "c"]


def test_what_tex_does_not_typeset_is_ignored():
    text = r"""% \[ 1 \]
        \iffalse \ifx a b \fi \[ 2 \] \fi \verb|$$ 3 $$| \url{a%20b} \[ a \] 100\% \$ \\[2pt]
        \begin{verbatim} \[ 4 \] % \end{verbatim} \newif\iflong \iflong \[ 5 \] \else \[ b \] \fi
        $x$$y$ \end{document} \[ 6 \]"""
    assert displays(text) == ["a", "b"]


def test_an_open_display_costs_one_paragraph():
    first, second = found(Display, "\\[ a = b\n\ntext \\[ c \\]")
    assert (first.fault, second.fault) == ("this display is never closed", None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\def\a{\b}\def\b{x\a} $\a$", r"a\.tex:1: macro loop"),
        (r"\def\a#1{#1#1} $\a\a$", r"macro \\a loops"),
        (r"\def\d#1{#1#1#1#1} $" + r"\d{" * 12 + "x" + "}" * 12 + "$", "past the limit"),
        (r"\input{a}", r"\\input loop: a\.tex -> a\.tex"),
        (r"\input{../secret}", "outside both"),
        ("\n% audit: asume x > 0", r"a\.tex:2: unknown directive 'asume'"),
    ],
)
def test_refusals(text, message):
    write("../secret.tex", "$$1=1$$")
    with pytest.raises(UsageError, match=message):
        displays(text)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_other_encodings_are_named(encoding):
    Path("a.md").write_bytes("Gödel".encode(encoding))
    with pytest.raises(UsageError, match="not UTF-8"):
        pieces_of(Path("a.md"))


def test_fragments_are_read_once_through_their_root():
    write("my paper/style.sty", r"\newcommand{\n}{7}")
    part = write("my paper/parts/one two.tex", r"\[ \n \]")
    write("my paper/notes.md", "")
    text = r"\documentclass{article} \usepackage{amsmath,style} \[0\] \include{parts/one two}"
    root = write("my paper/main.tex", text + r"\input{parts/one two.tex} \input gone")
    assert [Path(s.name) for s in find_sources(["my paper"])] == [root, Path("my paper/notes.md")]
    pieces, wanted = pieces_of(part)
    assert [(p.text.strip(), p.place.file) for p in pieces[wanted.start : wanted.stop]] == [
        ("7", str(part))
    ]
    assert [type(piece) for piece in pieces_of(root)[0]] == [Display, Display, Unread]


def test_markdown_dialects():
    text = r"""$$a$$ (first)

\[ b = 1 \] and \[1\]

```math
c
```

````{prf:theorem}
```{math}
:label: fourth
d
```
````

> $$
> e
> $$

text
$$
f
=
g
$$
$\newcommand{\h}{i}$ $$\h$$
"""
    assert displays(text, "a.md") == ["a", "b=1", "c", "d", "e", "f=g", "i"]
    places = [(d.place.line, d.label) for d in found(Display, text, "a.md")]
    assert places[:4] == [(1, "first"), (3, None), (6, None), (11, "fourth")]


def test_jekyll_writes_inline_formulas_with_two_dollars():
    assert displays("---\nlayout: post\n---\nLet $$x$$ be\n\n$$y$$\n", "a.md") == ["y"]


def test_code_prices_and_comments_are_not_mathematics():
    text = """It costs $5 and $10, or US$ 3.

`$$a$$` <!-- $$b$$ --> \\$\\$ $x$

    $$c$$

```sh
echo $$ $$ <!-- audit: claim -->
```
"""
    assert displays(text, "a.md") == found(Directive, text, "a.md") == []
    assert [inline.text for inline in found(Inline, text, "a.md")] == ["x"]


def test_an_open_markdown_display_does_not_shift_the_rest():
    found_displays = found(Display, "$$\na = b\n\nand then we have\n\n$$\nc\n$$\n", "a.md")
    assert [(d.text.strip(), bool(d.fault)) for d in found_displays] == [("", True), ("c", False)]


def test_notebooks_count_cells_and_lines():
    cells = [
        {"cell_type": "code", "source": ["'$$a$$'"]},
        {"cell_type": "markdown", "source": ["text\r\n", "$$b$$"]},
    ]
    (display,) = found(Display, json.dumps({"cells": cells}), "a.ipynb")
    assert (display.text.strip(), display.place.cell, display.place.line) == ("b", 2, 2)
    with pytest.raises(UsageError, match="not a Jupyter notebook"):
        displays("{}", "a.ipynb")


@pytest.mark.parametrize(
    ("use", "fix", "typed"),
    [
        (r"\norm{\vx}", r"2 \left\| \mathbf{x} - y \right\|^2", r"2 \norm{\vx - y}^2"),
        (r"\ip{a}{b}", r"\langle f(a, b), c \rangle", r"\ip{f(a, b)}{c}"),
        (r"\vx + \two", r"\mathbf{y}^2", r"\mathbf{y}^2"),
    ],
)
def test_a_fix_is_written_in_the_authors_macros(use, fix, typed):
    macros = r"\def\norm#1{\left\|#1\right\|} \def\vx{\mathbf{x}} \def\two{2}"
    (display,) = found(Display, rf"{macros} \def\ip#1#2{{\langle #1, #2 \rangle}} \[ {use} \]")
    assert in_macros(fix, display.spellings) == typed
