"""The many ways to type one thing."""

from __future__ import annotations

import re

from ...core import FUNCTIONS, LAWS, MATRIX_OPERATIONS


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {
        spelling: meaning for meaning, spellings in rows.items() for spelling in spellings.split()
    }


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SYNONYMS = _table({
    r"\le": r"\leq \leqslant \leqq <= ≤ ⩽ ≦ \ngtr",
    r"\ge": r"\geq \geqslant \geqq >= ≥ ⩾ ≧ \nless",
    r"\ne": r"\neq ≠",
    "<": r"\lt \lneq",
    ">": r"\gt \gneq",
    "=": "== ＝",
    ":=": r"\coloneqq \coloneq \triangleq \defeq ≔ ≜ ≝",
    "=:": r"\eqqcolon ≕",
    ":": r"\colon",
    "-": "− – ‐ ‑",
    "+": "＋",
    "'": "′ ’",
    "^": "**",
    "*": r"\ast \star ∗ ⋆",
    "/": r"\div ÷ ∕ ⁄",
    ",": "，",
    "(": r"\lparen （",
    ")": r"\rparen ）",
    "[": r"\lbrack \llbracket ⟦",
    "]": r"\rbrack \rrbracket ⟧",
    "|": r"\vert \mid ∣",
    r"\|": r"\Vert \parallel ‖ ∥",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    r"\\": r"\cr \newline",
    r"\cdot": r"\cdotp \bullet · ⋅ ∙",
    r"\times": "×",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots ... … ⋯",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\to": r"\rightarrow \longrightarrow -> → ⟶",
    r"\downarrow": r"\searrow ↓",
    r"\uparrow": r"\nearrow ↑",
    r"\implies": r"\Rightarrow \Longrightarrow \therefore => ⇒ ⟹",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔ ⟺",
    r"\approx": r"\simeq \approxeq ≈ ≃",
    r"\land": r"\wedge ∧",
    r"\lor": r"\vee ∨",
    r"\neg": r"\lnot ¬",
    r"\perp": r"\bot \Perp \indep \upmodels ⊥ ⟂ ⫫",
    r"\top": r"\intercal ⊤ ⊺",
    r"\bmod": r"\mod",
    r"\setminus": r"\backslash \smallsetminus ∖",
    r"\succeq": r"\succcurlyeq ⪰ ≽",
    r"\preceq": r"\preccurlyeq ⪯ ≼",
    r"\dagger": r"\dag †",
    r"\gets": r"\leftarrow \longleftarrow ←", r"\mapsto": r"\longmapsto ↦",
    r"\emptyset": r"\varnothing ∅", r"\lesssim": "≲", r"\gtrsim": "≳", r"\subset": "⊂",
    r"\subseteq": "⊆", r"\cup": "∪", r"\cap": "∩", r"\exists": "∃",
    r"\mu": "µ", r"\epsilon": "ϵ", r"\phi": "ϕ", r"\vartheta": "ϑ", r"\ell": "ℓ", r"\hbar": "ℏ",
    r"\Delta": r"\varDelta ∆", r"\Gamma": r"\varGamma", r"\Sigma": r"\varSigma", r"\in": "∈ ∊",
    r"\notin": "∉", r"\infty": "∞", r"\sum": "∑", r"\prod": "∏", r"\int": "∫", r"\partial": "∂",
    r"\nabla": "∇", r"\sqrt": r"√ \surd", r"\pm": "±", r"\mp": "∓", r"\sim": "∼", r"\propto": "∝",
    r"\equiv": "≡", r"\forall": "∀", r"\succ": "≻", r"\prec": "≺", r"\odot": "⊙", r"\otimes": "⊗",
    r"\circ": "∘", r"\langle": "⟨ 〈", r"\rangle": "⟩ 〉", r"\lfloor": "⌊", r"\rfloor": "⌋",
    r"\lceil": "⌈", r"\arg": r"\angle ∠", r"\ll": "≪", r"\gg": "≫", r"\rceil": "⌉",
})  # fmt: skip
NEGATED = {"=": r"\ne", r"\in": r"\notin", r"\equiv": r"\ne", "<": r"\ge", ">": r"\le"}

RELATION_SIGNS = {
    "=": "eq", r"\equiv": "eq", r"\ne": "ne", "<": "lt", r"\le": "le", ">": "gt", r"\ge": "ge",
    r"\approx": "approx", r"\propto": "propto", r"\succ": "succ", r"\succeq": "succeq",
    r"\prec": "prec", r"\preceq": "preceq", r"\in": "in", r"\notin": "notin", r"\sim": "sim",
    r"\iid": "iid", ":=": "define", "=:": "defined", r"\to": "tends", r"\downarrow": "tends",
    r"\uparrow": "tends", r"\perp": "independent",
}  # fmt: skip
OTHER_RELATIONS = _words(
    r"\lesssim \gtrsim \ll \gg \asymp \cong \doteq \subset \subseteq \subsetneq \supset \supseteq "
    r"\ni \gets \mapsto \leftrightarrow \rightsquigarrow \rightharpoonup \hookrightarrow \nmid "
    r"\Leftarrow \nRightarrow \Longleftarrow \gtrless "
    r"\lessgtr \nsim \lessapprox \gtrapprox \overset"
)
r"""Those without a node of their own. `\overset` is any sign with a note that changes its sense."""
OTHER_INFIX = _words(
    r"\cup \cap \setminus \oplus \ominus \oslash \sqcup \uplus \circledast \boxtimes \boxplus"
)
OTHER_BIG = _words(
    r"\bigcup \bigcap \bigoplus \bigotimes \bigsqcup \bigvee \bigwedge \coprod \limsup \liminf"
)
CONSTANT_SIGNS = _words(
    r"\emptyset \square \Box \triangle \vartriangle \diamond \vdots \ddots \sharp \flat \natural"
)
"""Signs that can only be names."""
STANDING_SIGNS = _words(
    r"\cdot . * + - : \pm \mp \perp \top \dagger \circ \times \| | \uparrow \downarrow \to \gets "
    r"\# < > \le \ge = \nabla \partial \otimes \oplus ?"
)
r"""Signs that are names when they stand alone, as in `f(\cdot)` and `K^\perp`."""
KET_START, BRA_END, PRESCRIPT = r"\mathopen|", r"\mathclose|", "{}"
CLOSING = {
    "(": ")", "[": "]", "{": "}", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil", KET_START: r"\rangle",
}  # fmt: skip

SET_NAME = re.compile(r"\\mathcal\{[A-Z]\}|[ABD-MOPS-Y]|\\Omega")
"""What is taken for a finite set, below a sum."""
DIFFERENTIALS = ("d", r"\mathrm{d}")

THIN_SPACES = _words(r"\, \; \: \> ~ \thinspace \medspace \thickspace \enspace \space") | {
    "\\ ",
    "\\\n",
}
WIDE_SPACES = _words(r"\quad \qquad \hfill")
INVISIBLE = _words(
    r"\! \displaystyle \textstyle \scriptstyle \scriptscriptstyle "
    r"\limits \nolimits \nonumber \notag \mathstrut "
    r"\negmedspace \negthickspace "
    r"\allowbreak \negthinspace \qedhere \relax \small \mathop \mathbin \mathrel \mathord \boxed "
    r"\smash \mathclap \ensuremath \lefteqn \displaybreak \hline \strut \vrule "
    "\u200b \u2061 \u2062 \ufeff"
)
INVISIBLE_WITH_ARGUMENT = _words(
    r"\label \tag \color \textcolor \phantom \hphantom \vphantom \hspace \vspace \mspace"
)
SIZES = frozenset(
    "\\" + size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
) | _words(r"\left \right \middle \mleft \mright")
LAYOUTS = _words(
    "equation align aligned alignat alignedat split gather gathered multline multlined eqnarray "
    "flalign displaymath"
)

TEXT_FONTS = _words(
    r"\text \textrm \textnormal \textit \textbf \textsf \texttt \textsc \textup "
    r"\mbox \hbox \makebox"
)
UPRIGHT_FONTS = _words(r"\mathrm \operatorname \mathsf \mathtt \rm \sf")
FONTS = _table({
    r"\mathbf": r"\mathbf \bm \boldsymbol \pmb \bold \bf \symbf \mathbfit",
    r"\mathbb": r"\mathbb \mathbbm \mathds \Bbb \mathbbold",
    r"\mathcal": r"\mathcal \cal",
    r"\mathscr": r"\mathscr",
    r"\mathfrak": r"\mathfrak",
    r"\mathit": r"\mathit \it \mathnormal",
})  # fmt: skip
FONT_SWITCHES = _words(r"\rm \sf \bf \cal \it")
ACCENTS = _table({
    r"\hat": r"\hat \widehat \Hat", r"\tilde": r"\tilde \widetilde \Tilde",
    r"\bar": r"\bar \overline \widebar \Bar", r"\vec": r"\vec \overrightarrow \Vec",
    r"\dot": r"\dot \Dot", r"\ddot": r"\ddot", r"\check": r"\check \widecheck",
    r"\breve": r"\breve", r"\underline": r"\underline", r"\mathring": r"\mathring",
})  # fmt: skip
COMBINING = {
    "\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar", "\u0307": r"\dot",
    "\u0308": r"\ddot", "\u20d7": r"\vec",
}  # fmt: skip
FENCE_COMMANDS = {
    r"\abs": (r"\lvert", r"\rvert"), r"\norm": (r"\lVert", r"\rVert"),
    r"\floor": (r"\lfloor", r"\rfloor"), r"\ceil": (r"\lceil", r"\rceil"),
    r"\ket": ("|", r"\rangle"), r"\bra": (r"\langle", "|"), r"\braket": (r"\langle", r"\rangle"),
}  # fmt: skip

_ENTRIES = FUNCTIONS.common | MATRIX_OPERATIONS.common
OPERATOR_WORDS = _table({op: entry.words for op, entry in _ENTRIES.items()}) | _table({
    "max": "max sup", "min": "min inf", "limit": "lim", "logdet": "logdet", "variance": "Var var",
    "covariance": "Cov cov", "correlation": "Corr corr Cor", "deviation": "sd SD Std std",
    "probability": "Pr Prob", "kl": "KL", "js": "JS JSD", "softmax": "softmax Softmax",
    "logsumexp": "logsumexp LSE lse LogSumExp", "lcm": "lcm",
})  # fmt: skip
"""The operation that each operator name stands for."""

STANDARD_DEFINITIONS = {
    word: formula
    for words, formula in {
        "sigmoid Sigmoid expit logistic": r"\frac{1}{1 + e^{-t}}",
        "logit": r"\log\frac{t}{1 - t}",
        "softplus Softplus": r"\log(1 + e^t)",
        "ReLU relu Relu": r"\max(t, 0)",
        "SiLU silu swish Swish": r"\frac{t}{1 + e^{-t}}",
        "GELU gelu": r"t \cdot \Phi(t)",
        "arcsec asec": r"\arccos\frac{1}{t}",
        "arccsc acsc": r"\arcsin\frac{1}{t}",
        "arsech arcsech asech": r"\operatorname{arcosh}\frac{1}{t}",
        "arcsch arccsch acsch": r"\operatorname{arsinh}\frac{1}{t}",
        "log1p": r"\log(1 + t)",
        "expm1": "e^t - 1",
        "ld lb log2": r"\log_2 t",
        "sh": r"\sinh t",
        "ch": r"\cosh t",
        "log10": r"\log_{10} t",
        "lgamma gammaln": r"\log|\Gamma(t)|",
        "erfcx": r"e^{t^2} \operatorname{erfc}(t)",
    }.items()
    for word in words.split()
}
"""Functions of `t` that need no definition."""

FUNCTION_WORDS = frozenset(OPERATOR_WORDS) | frozenset(STANDARD_DEFINITIONS)
ACRONYMS = _words("""
    SSR SSE SST RSS ESS TSS MSE RMSE MAE MLE NLL ELBO AIC BIC SNR TPR FPR TNR FNR FDR AUC
    loss cost
""")
"""Runs of letters that are one name, though they are typed as a product would be."""
BARE_WORDS = _words("lg sinc rank rk dim deg ker vec adj span supp div curl grad")
"""Other operators that authors write without brackets, so that they are no factors."""

ARITIES = {op: entry.arity for op, entry in _ENTRIES.items()} | {"correlation": 2, "lcm": 2}
INFIX_SIGNS = _table({op: entry.infix for op, entry in MATRIX_OPERATIONS.common.items()})
LAW_WORDS = _table({name: law.words for name, law in LAWS.common.items()})

PROPERTY_WORDS = _words(
    "independent iid symmetric orthogonal orthonormal unitary hermitian invertible nonsingular "
    "diagonal idempotent positive negative nonnegative nonzero definite semidefinite psd spd "
    "integer integers real complex even odd"
)
CLAUSE_WORDS = _words("where with for if when whenever as provided given assuming")
PLAIN_KEYWORDS = _words("where with for all and otherwise else when mod") | PROPERTY_WORDS - {
    "psd",
    "spd",
}
"""Words that are taken as words even without `\\text`."""
KEYWORDS = (
    PLAIN_KEYWORDS
    | CLAUSE_WORDS
    | _words("or not is are const constant constants convex concave psd spd then")
)
SIGNS = frozenset().union(
    SYNONYMS.values(), RELATION_SIGNS, CLOSING, CLOSING.values(), OTHER_RELATIONS, OTHER_INFIX,
    OTHER_BIG, CONSTANT_SIGNS, STANDING_SIGNS, _words(r"\lvert \rvert \lVert \rVert \over \choose"),
)  # fmt: skip
"""The commands that are known to take no argument in braces."""
