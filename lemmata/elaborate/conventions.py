"""The one table of what a letter customarily stands for.

A convention is the weakest kind of evidence: a declaration, the prose and the use of a symbol all
outrank it. Whatever is taken from one has the origin "default", and its `says` as the evidence.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from ..core.records import record

_ACCENTS = r"\\(?:hat|tilde|bar|dot|ddot|check|breve)"
_DECORATED = re.compile(rf"(?:{_ACCENTS}\{{(.*)\}}|(.*?))(?:_\{{.*\}}|\^\{{.*\}}|')*")
_BOLD = r"\\(?:mathbf|boldsymbol|vec)"
_CAPITAL = r"(?:[A-Z]|\\[A-Z][a-z]+)"


@lru_cache(maxsize=4096)
def undecorated(name: str) -> str:
    r"""`x` for `\hat{x}`, `x^{*}`, `x_{0}` and `x'`. A font is part of the letter."""
    match = _DECORATED.fullmatch(name)
    plain = next(filter(None, match.groups()), name) if match else name
    return name if plain == name else undecorated(plain)


@lru_cache(maxsize=4096)
def plain_letters(name: str) -> tuple[str, ...]:
    r"""`x` and `i` for `\hat{\mathbf{X}}_{i}`: its letters, without decoration, font or case."""
    letters = re.findall(r"\\[A-Za-z]+(?![A-Za-z{])|(?<![\\A-Za-z])[A-Za-z]+", name)
    return tuple([letter.lower().replace("\\var", "\\") for letter in letters]) or (name,)


@record
class Convention:
    says: str
    letters: str
    """A regular expression for the names that it is about."""
    ignores_decoration: bool = False

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and _covers(self.letters, self.ignores_decoration, name)

    def among(self, names: Iterable[object]) -> set[str]:
        return {str(name) for name in names if name in self}

    def covers(self, names: Iterable[object]) -> bool:
        return all(name in self for name in names)


@lru_cache(maxsize=8192)
def _covers(letters: str, ignores_decoration: bool, name: str) -> bool:
    return re.fullmatch(letters, undecorated(name) if ignores_decoration else name) is not None


def _greek(names: str) -> str:
    return rf"\\(?:{'|'.join(names.split())})"


# fmt: off
# Numbers, vectors and matrices.
BOLD = Convention("a bold letter is a vector or a matrix", rf"{_BOLD}\{{.*\}}", True)
CAPITAL = Convention(
    "among vectors, a capital is a matrix", rf"{_CAPITAL}|\\(?!vec)[a-z]+\{{{_CAPITAL}\}}", True)
SMALL = Convention("a small letter may be an index", r"[a-z]'*|\\[a-z]+")
IDENTITY = Convention("I is the identity", r"I|\\math(?:bf|bb|rm)\{I\}|\\mathrm\{Id\}")
COEFFICIENT = Convention(
    "this letter is a number",
    _greek("alpha beta gamma delta epsilon varepsilon eta kappa lambda mu nu pi rho sigma tau")
    + "|[cdijklmntKLNT]", True)
POSITIVE = Convention(
    "this letter is positive",
    _greek("delta epsilon varepsilon eta gamma kappa sigma tau") + "|[dnKLNT]", True)
SHIFT = Convention(
    "added to a vector, this letter is one number for all its entries",
    _greek("alpha gamma kappa lambda tau") + "|[ckmtCM]")
OF_A_MATRIX = Convention("this mark is an operation on a matrix", r".*(\^\{[*+-]\}|')")
MATRIX_POWER = Convention("above an entry, this letter may be a power of the matrix", "[klmnrt]")

# Integers, sizes and subscripts.
INTEGER = Convention("this letter is an integer", r"[ijklmnKMN]'*|\\ell")
WHOLE = Convention("this letter may be a positive integer", r"[dijklmnKMNT]|\\ell", True)
INDEX = Convention("this letter is an index", "[ijklmn]")
DUMMY_INDEX = Convention("this letter is an index and no size", "[ijkl]")
RUNNING = Convention("as a subscript, this letter runs and is no size", r"[ijklt]'*|\\ell")
SUBSCRIPT = Convention("as a subscript, this letter is an index", r"[ijklmnrst]'*|\\ell|\\tau")
LABEL = Convention("as a subscript, this letter is part of a name", "[oqvwxyzA-JO-SU-Z]")
POSITION = Convention("this subscript makes a sequence of its letter", "[ijklmnt]", True)
POSSIBLE_POSITION = Convention(
    "on a sequence, this subscript is an index too", r"[ijklmnrstKMNT]|\\ell", True)
COORDINATE = Convention("this subscript picks an entry", "[ij]+|[1-9]")
COUNT = Convention("in the bound of a sum, this letter is an integer", "[ijklmnKLMN]")
STEP = Convention("as a divisor in the bound of a sum, this letter is real", r"h|\\.*")
LENGTH = Convention("this letter may be a length or a dimension", "[dmnDKMNT]")
DIMENSION = Convention("in the constant of a density, this letter is its dimension", "[dknpDKMN]")
SPATIAL = Convention("this letter is a variable, and no parameter or time", "[uvwxyz]")
TOTAL = Convention("this letter may be the number of things to choose from", "[kmnrN]")

# Points, variables and constants.
VARIABLE = Convention("as a function's argument, this letter is any point", "[stuvwxyz]")
POINT = Convention("as a function's argument, this letter is one point", "[abc]")
PLAIN = Convention("a letter with no decoration may stand for any point", "[A-Za-z]")
AXIS = Convention("this letter is a coordinate of space or time", "[txyz]")
PLACE = Convention("this vector is a place in space", rf"[rx]|{_BOLD}\{{[rx]\}}")
PARAMETER = Convention("this letter is a constant", r"[a-dkmnC-DKLMNR]|\\[a-z]+", True)
FIXED = Convention("this letter depends on no variable", "[bcCkmn]")
CONSTANT = Convention("this letter is a constant of mathematics", r"e|i|\\pi")

# Chance.
NOISE = Convention("this letter may be random", _greek("epsilon varepsilon xi"), True)
OUTCOME = Convention("this letter may be a random variable", r"[UVWXYZ]|\\hat\{.*")
RANDOM = Convention(
    "under an expectation, a Latin capital is random", r"[A-Z]|\\[a-z]+\{[A-Z]\}", True)
LAW = Convention("with arguments, this letter is a density", r"[pqPQf]|\\pi|\\rho", True)

# What may go without a declaration.
_NUMBERED = r"(?:_\{\d+\})?"
ANY_NUMBER = Convention(
    "in algebra, this letter is any number", rf"\{{?[a-dkmnstuvx-z]\}}?{_NUMBERED}")
ANY_MAP = Convention("of one argument, this letter is any function", "[fgixy]")
ANY_MATRIX = Convention("in algebra, this letter is any matrix", r"(?:\\mathbf\{)?[A-DMWXY]\}?")
PLANE = Convention("these letters are the variables of school algebra", "[xy]")
UNKNOWN = Convention("alone in a formula, this letter is its variable", "[txyz]")
QUANTITY = Convention(
    "a small letter with no accent or font is a number", rf"\{{?(?:[a-z]|\\[a-z]+)\}}?{_NUMBERED}")
INCREMENT = Convention("before a letter, this may be part of its name", r"\\[dD]elta")
LONG_NAME = Convention(
    "typed as one word, these letters may be one name",
    r"(?=.*[A-Z])[A-Za-z]+|(?:d|\\[dD]elta).+|[tf][pn]|(?=.*[aeiou])(?![abc]+[a-z]?$)[a-z]{3,}")
SET = Convention("this letter may be a set", r"[A-DSUVW]|\\mathcal\{[A-Z]\}|\\Omega", True)
NONCOMMUTING = Convention(
    "this may be an operator",
    r"\\hat\{[A-Za-x]\}.*|\\(?:math[a-z]+|[a-z]+line)\{.*|[A-Z]_\{[xyz+-]\}|.*\^\{[+-]\}")
GROUP_ELEMENT = Convention("this may be a member of a group", "[gh]|" + _greek("sigma tau"), True)
UNCHANGING = Convention(
    "under a sum or an integral, this is a constant", r"[a-dkmnA-DKLMN]|\\(?!ell)[a-z]+", True)
DISTURBANCE = Convention(
    "added to a random variable, this may be noise", "[euvw]|" + _greek("eta zeta nu omega"), True)
CARDINAL = Convention("this is an infinite cardinal", r"\\(?:aleph|beth).*|\\mathfrak\{c\}")
ESTIMATE = Convention("this depends on the size of a sample", r"\\(?:hat|bar|tilde)\{.*|[SU-Z]")
COMPLEX = Convention("this letter may be complex", "[zw]|" + _greek("psi Psi zeta"), True)

# Names that may stand for one particular thing, so that no arbitrary one refutes a claim.
DERIVED = Convention(
    "this may be a mean, a unit vector, a derivative or a part of the plain symbol",
    r"\\(?:bar|hat|d?dot)\{.*|.*(\^\{[+-]\}|')")
COVARIANCE = Convention("this matrix may be positive definite", r"[HK]|.*\\Sigma.*", True)
OPERATOR = Convention("this letter may be a differential operator", r"[dD]|\\delta")
NAMED_FUNCTION = Convention("this may be Dirac's or Heaviside's function", _greek("delta Theta"))
OWN_OR_SPECIAL = Convention(
    "authors use the letter of this special function for their own",
    r"[BIJKY](?:_.*)?|" + _greek("gamma Phi psi zeta"))
SPECIAL_FUNCTION = Convention(
    "before a bracket, this is a special function", _greek("Gamma Phi psi zeta"))
MAP = Convention("this letter is a function", "[fghFGH]|" + _greek("phi varphi psi Phi Psi"))
ANY_OWN_FUNCTION = Convention(
    "before one bracketed letter, this is a function even if it also stands alone",
    r"[f-hp-zA-Z]|\\.+")
STATE = Convention("in an inner product, this may be complex", _greek("psi Psi"))
SPACE = Convention("this set holds all the values of a variable", r"\\math(?:cal|bb)\{.\}|\\Theta")
FREQUENCY = Convention("under a hat, a function of this is complex", _greek("xi omega"))
FIELD = Convention("this letter may be an unknown function", "[fguy]|" + _greek("phi psi"))
DETERMINED = Convention("between bars, this is a matrix", r"\\Sigma", True)
UNIT = Convention(
    "this may be a unit of measurement",
    r"\\mathrm\{(?:[kcmnMG]?(?:m|g|s|Hz|J|W|V|Pa|eV|L)|h|mol|rad|deg|dB)\}")
SPACETIME = Convention("above and below, this letter is an index of a tensor", _greek("mu nu"))

OBJECTIVE = Convention("this function is the one to minimise", r"[fFLP]|\\mathcal\{L\}|\\Phi", True)
ITERATE = Convention(
    "with a star, this letter is a minimiser",
    r"(?:\\(?:mathbf|boldsymbol)\{)?(?:[xw]|\\theta)\}?", True)
COMPRESSOR = Convention("of a vector, this is a random vector", r"[QC]|\\mathcal\{[QC]\}")
SAMPLE = Convention("this argument of a loss is random", _greek("xi zeta omega") + "|[zZ]", True)
TIME = Convention("as a subscript, this letter is a time", "[tknsTK]")
PROJECTION = Convention("this letter is a projection", r"P|\\Pi|\\mathcal\{P\}")
BREGMAN = Convention("this letter is a Bregman divergence", r"[DBV]|\\mathcal\{[DB]\}")
RANDOM_LETTER = Convention(
    "under an expectation, this letter is random", "[UVWXYZ]|" + _greek("xi"), True)

# The steps of a paper.
ITERATION = Convention("this superscript may count iterations", r"[ijklmnrstKLNT]'*|\\ell|\\tau")
GENERIC = Convention("this constant may change from line to line", "[cCK]", True)
STEP_SIZE = Convention("this letter is a step size", _greek("eta gamma"))
GREEK = Convention("a small Greek letter", r"(?:\\boldsymbol\{)?\\(?!ell|nabla)[a-z]+\}?", True)
RATE = Convention("this letter is raised to powers", _greek("gamma rho lambda kappa") + "|[cq]")
DENSITY = Convention(
    "this letter is a density", r"[pqPQ]|\\pi|\\math(?:bb|rm|cal)\{Pr?\}|\\Pr", True)
INFORMATION = Convention("I is the mutual information", r"I|\\math(?:bb|rm|cal)\{I\}")
ENTROPY = Convention("H is the entropy", r"H|\\math(?:bb|rm|cal)\{H\}")
ORDER = Convention(
    "this letter is an order of growth", r"[Oo]|\\math(?:cal|rm)\{O\}|\\Theta|\\Omega", True)
# fmt: on
