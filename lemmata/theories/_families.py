"""The theories that translate a whole claim, with the cues on which each is loaded."""

from __future__ import annotations

import re
from importlib import import_module
from types import ModuleType

from ..core.records import record


@record
class Family:
    """Its module has `translate(wording)`, which gives one `Translation` for each reading. It may
    have `respelt(text)`, for notation that the parser cannot tell from a product, and `FUNCTIONS`,
    the letters that are always applied."""

    path: str
    in_claim: str
    """A pattern for notation that only it reads."""
    in_assumption: str
    """A pattern for assumptions that only it reads."""

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__package__}.{self.path}")

    def reads(self, assumption: str) -> bool:
        return bool(re.search(self.in_assumption, assumption))


_NEVER = "(?!)"
_DIFFERENTIAL = r"(?:\\mathrm\s*\{d\}|\\text\{d\}|d)"
_SCRIPT = r"\\math(?:cal|scr)\s*\{?"

FAMILIES = (
    Family(
        "analysis.ito",
        _NEVER,
        rf"Brownian|Wiener|^\s*{_DIFFERENTIAL}\s*[A-Za-z](?:_\{{?t|\(t\)).*=.*d\}}?\s*[WB]",
    ),
    Family(
        "analysis.orders",
        r"\\(?:lesssim|gtrsim|asymp)|=\s*\\(?:Theta|Omega)\s*(?:\\[a-zA-Z]+)?\(",
        r"(?:absolute|universal|numerical)\s+constant|T\(n\)\s*(?:=|\\le).*T\s*(?:\\left)?\(",
    ),
    Family(
        "analysis.operators",
        r"\|[^|]{1,24}\\rangle(?<!\\\|\\rangle)|\\[lr]?vert[^|]{1,24}\\rangle|\\(?:ket|bra)\b",
        r"operators?\b|Pauli|observable|\b(?:state|ket)s?\s*\}|^\s*(?:\\left)?\[.*,.*\]\s*=",
    ),
    Family(
        "analysis.components",
        r"\\nabla\s*\\times|\\operatorname\{curl\}",
        r"Levi.Civita|Einstein|[Rr]epeated ind|[Ss]ummation convention|(?:vector|scalar) fields?",
    ),
    Family(
        "analysis.components", r"\\Delta\s*(?:\\left)?\(?\s*[^=]*\(|\\nabla\s*\\cdot", "Laplacian"
    ),
    Family(
        "analysis.integrals",
        r"\\int\s*(?:\\limits)?_\s*\{\s*\\mathbb\s*\{?R\}?\s*\^",
        rf"Dirac|delta function|Laplace transform|Fourier transform|convolution|Schwartz"
        rf"|test function|\\in\s*(?:C_\{{?[c0b]|C\^|L\^|{_SCRIPT}S\}}?\s*\()|bounded\s+deriv"
        r"|compact(?:ly)? support|\)\s*:=.*\\int.*e\^",
    ),
    Family(
        "information.translation",
        r"\bI\s*(?:\\left)?\([^()]*;",
        r"densit(?:y|ies)|distributions?\b|mass function|\bpmfs?\b|probability (?:measure|vector)"
        r"|(?:discrete|finite|continuous)[a-z ,-]*(?:random variable|\})|finite alphabet"
        r"|\\sim\s*[pq]\S*\(|^\s*p_\S+\(.*:=.*/\s*Z"
        r"|conditionally independent|\\perp.*(?:\\mid|\|)|\\Delta\s*[_^]"
        r"|^[^:]*\\(?:to|rightarrow)\b[^:]*\\(?:to|rightarrow)\b"
        r"|^\s*[pq](?:_\S+)?\(.*\)\s*=.*[pq](?:_\S+)?\([^()]*(?:\\mid|\|)",
    ),
)
