"""One spelling for each symbol, whether it was named in Python or in LaTeX."""

from __future__ import annotations

import re
import unicodedata

_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma "
    "tau upsilon phi chi psi omega varepsilon vartheta varkappa varpi varrho varsigma varphi"
)
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
LETTERS = frozenset(f"{_SMALL} {_CAPITAL} ell hbar imath jmath aleph wp".split())
"""The commands that are letters, without their backslash."""

_PYTHON_SPELLINGS = {"lamda": "lambda", "Lamda": "Lambda"}
_ACCENTED = re.compile(r"(.+?)_?(bar|hat|tilde|dot)")
_PARTS = re.compile(r"(?P<stem>[^_^]+?)(?:_(?P<below>[^^]+)|(?P<digits>\d+))?(?:\^(?P<above>.+))?")


def symbol_name(name: str) -> str:
    r"""The symbol that a Python name stands for: `delta` is `\delta`, `p_in` is `p_{in}`."""
    if "\\" in name or "{" in name:
        name = re.sub(r"(\\(?:bar|hat|tilde|dot|vec|math[a-z]+)) +(\\?[A-Za-z]+)", r"\1{\2}", name)
        return re.sub(r"([_^])(\\[A-Za-z]+(?![A-Za-z{])|[A-Za-z0-9*])", r"\1{\2}", name)
    name = name.rstrip("_") or name  # as in `lambda_`
    if name.endswith("'"):
        return symbol_name(name[:-1]) + "'"
    accented = _ACCENTED.fullmatch(name)
    if accented and (letter := _letter(accented[1])):
        return rf"\{accented[2]}{{{letter}}}"
    if letter := _letter(name):
        return letter
    parts = _PARTS.fullmatch(name)
    if not parts:
        return _upright(name)
    text = symbol_name(parts["stem"]) if parts["stem"] != name else _upright(name)
    if below := parts["below"] or parts["digits"]:
        text += "_{" + ",".join(_letter(part) or _plain(part) for part in below.split("_")) + "}"
    if above := parts["above"]:
        text += f"^{{{_letter(above) or _plain(above)}}}"
    return text


def greek_letter(character: str) -> str | None:
    """The command for a Unicode Greek letter."""
    words = unicodedata.name(character, "").lower().split()
    if words[:1] != ["greek"] or len(words) != 4:
        return None
    name = words[3].capitalize() if words[1] == "capital" else words[3]
    name = _PYTHON_SPELLINGS.get(name, name)
    return "\\" + name if name in LETTERS else None


def _letter(name: str) -> str | None:
    if len(name) == 1:
        return name if name.isascii() and name.isalpha() else greek_letter(name)
    name = _PYTHON_SPELLINGS.get(name, name)
    return "\\" + name if name in LETTERS else None


def _plain(text: str) -> str:
    return re.sub(r"[_#$%&]", r"\\\g<0>", text).replace("^", r"\wedge ")


def _upright(name: str) -> str:
    return rf"\mathrm{{{_plain(name)}}}"
