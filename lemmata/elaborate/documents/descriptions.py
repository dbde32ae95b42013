"""What a sentence says of a symbol in words: "Let $P$ and $Q$ be positive definite matrices".

The nouns are in one table here. An adjective needs no entry: whatever `assume` can read in words,
such as "symmetric", is understood in prose too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from ...core import Term
from ...core.recall import stored
from ...core.records import record
from ...core.types import Family, Function, Random, Scalar, Tensor, Type, Undetermined
from ...syntax.documents.prose import INLINE, Spot
from ...syntax.formulas.trees import parse
from .. import conventions
from ..inference.names import label_of
from .conditions import head_of, operation_of
from .facts import is_understood


@record
class Noun:
    type: Type
    implies: tuple[str, ...] = ()
    """Adjectives that go without saying."""
    is_stand_in: bool = False
    """The type only stands for it, as matrices do for other things that may not commute."""


_MATRIX, _VECTOR, _NUMBER = Tensor((None, None)), Tensor((None,)), Scalar()
_ROWS: dict[str, Noun] = {
    "matrix, matrices, hessian, jacobian, laplacian, linear map": Noun(_MATRIX),
    "operator, quaternion, permutation, group element, grassmann variable, grassmann number, "
    "rotation, tensor, quantum state, kraus map": (Noun(_MATRIX, is_stand_in=True)),
    "vector, eigenvector": Noun(_VECTOR),
    "scalar, number, real, constant, angle": Noun(_NUMBER),
    "step size, stepsize, learning rate, tolerance, bandwidth, lipschitz constant": (
        Noun(_NUMBER, ("positive",))
    ),
    "standard deviation, radius": Noun(_NUMBER, ("nonnegative",)),
    "integer, whole number": Noun(Scalar("integer"), ("integer",)),
    "natural number, number of": Noun(Scalar("integer"), ("integer", "nonnegative")),
    "sample size, batch size": Noun(Scalar("integer"), ("integer", "positive")),
    "random variable, r.v, stopping time, hitting time": Noun(Random(Undetermined())),
    "probability, probabilities": Noun(Undetermined(), ("a probability",)),
    "variance": Noun(Undetermined(), ("a variance",)),
    "projection, projector": Noun(Undetermined(), ("a projection",)),
    "noise, function, loss, objective, parameter, sequence, weight, coefficient": Noun(
        Undetermined()
    ),
}
NOUNS = {word: noun for words, noun in _ROWS.items() for word in words.split(", ")}
_ONLY_OF: dict[str, tuple[Type, ...]] = {
    **dict.fromkeys(("even", "odd"), (Scalar("integer"),)),
    **dict.fromkeys(("orthogonal", "orthonormal", "diagonal", "idempotent"), (_MATRIX,)),
    **dict.fromkeys(("symmetric", "invertible", "nonsingular", "unitary"), (_MATRIX,)),
    "unit": (_VECTOR,),
    "constant": (),
    "real": (),
}
"""Adjectives that mean something else beside other nouns: an even function, orthogonal vectors."""
_INTRODUCING = ("in", "eq", "define", "sim", "gt", "ge", "succ", "succeq")
_SIGNS = ("positive", "negative", "nonnegative", "nonzero")
_OF_MATRICES = re.compile(r"definite|psd|hermitian|skew|full (?:\w+ )?rank")
_OF_CHANCE = re.compile(r"random|iid|identically|gaussian")

_LISTED = r"(?:\s*(?:,|,?\s*and)\s*\$)*"
_PREDICATE = re.compile(
    rf"(?P<others>{_LISTED})\s*(?:(?:is|are|be|to be)|(?:denote|represent)s?)\s+(?P<phrase>.*)",
    re.DOTALL,
)
_NAMING_VERB = re.compile(r"\b(?:denote(?:d|s)? by|by|write|use)\s*(?:\$\s*(?:,|,?\s*and)\s*)*$")
_NAMED_AS = re.compile(
    rf"(?P<others>{_LISTED})\s*(?:for |to denote |we denote )?(?P<phrase>the\s.*)", re.DOTALL
)
_OWN_FUNCTION = re.compile(
    r"\b(?:potential|wave ?function|feature|activation|field|flow|map(?:ping)?|embedding|kernel"
    r"|loss|objective|regulari[sz]er|lyapunov|solution|state|(?:a|any|some) (?:\w+ )?function)\b"
)
_STANDARD_FUNCTION = re.compile(
    r"normal|gauss|gamma|zeta|riemann|c\.?d\.?f|cumulative|probit|euler"
)
_SUBJECT_AFTER = re.compile(
    r"(?:^|[,:(§]|\b(?:let|and|that|where|here|suppose|assume|assuming|since|because|as|if|when"
    r"|whenever|then|hence|so|thus|throughout|each|all|every))\s*$"
)
_APPOSITION = re.compile(
    r"(?:^|\b(?:an?|the|any|all|each|every|some|two|for|with|given|of|and|exists?)\s)"
    r"(?P<phrase>(?:(?!(?:an?|the|any|all|each|every|some|for|with|of|is|are|be)\s)"
    r"(?:(?:\$(?!\s*(?:,|and))|[\w.-])+(?:,(?=\s*\w+\s+\w))?\s+)){1,6}"
    r"|number of (?:[\w-]+\s+){1,2})"
    r"(?P<others>(?:\$\s*(?:,|,?\s*and)\s*)*)$"
)
_BOUNDARY = re.compile(
    r"[(:§]|,\s*(?:(?:and|the|an?|i\.e)\b|\$(?!-))|\band\s+(?:\$(?!-)|let\b|an?\b|the\b)"
    r"|(?<!number )\bof\b|\b(?:with|in|on|for|from|to|such|that|which|whose|where|satisfying|given"
    r"|defined|at|over|then|we|so|if|when|as|by|having|drawn|it|there|since|is|are)\b"
)
_MEMBERSHIP = re.compile(
    r"\s*(?:(?P<maps>maps|(?:is|be) a (?:function|map))(?: from)?(?:\s*(?P<source>\$)\s*(?:in)?to)?"
    r"|(?:is|are|be|lies?|lives?)(?: an?)?(?: (?:vector|point|matrix|matrice|element)s?)? (?:in|of)"
    r"|belongs? to)\s*\$"
)
_NAMED = re.compile(r"\bthe\s(?:(?!(?:of|at|in|on|for|to|by|with|from|over|than)\s)[\w-]+\s){1,2}$")
_NOT_COMMUTING = re.compile(
    r"\b(?:matri(?:x|ces)|operators?|covariances)\b|矩阵|方阵"
    r"|(?P<algebra>(?:non|anti)-?commut|not commute|quaternion"
    r"|\bbe an? (?:(?!abelian|commutative)[\w-]+ )?(?:group|ring|algebra)\b(?! of)"
    r"|\belements? of (?:an?|the) (?:[\w-]+ )?(?:group|ring|algebra)\b)",
    re.IGNORECASE,
)
_COUNTED = re.compile(r"-|\s*(?:rows|columns|by\b|of\b|matrices|operators|阶)")
_MEASURED = re.compile(r"\b(?:rank|size|dimension|order|norm|trace|determinant)\s*$")
_CAPITALS = re.compile(
    r"(?is)\b(?:capital|upper-?\s?case)\b[^,]*\bmatrices|matrices\b[^,]*\b(?:capital|upper)"
)
_HEDGE = re.compile(r"\b(?:not|no|or|either|neither|respectively|resp|less|more|than|never)\b")
_HARMLESS = re.compile(
    r"(?:strict|mutual|joint|continuous)ly|arbitrary|fixed|given|square|small|large|universal"
    r"|absolute|other|another|its|consider|take|fix|choose|define|by|are|exists?|\$-.*"
)
"""Any other word before an adjective may change it, as "block" does "diagonal"."""
_COMPOUND = re.compile(
    r"(?:positive|negative)[\s-]+(?:semi[ -]?)?definite|(?:\$-)?strongly\s+(?:convex|concave)"
    r"|(?:row|column|doubly)\s+stochastic|full\s+(?:row\s+|column\s+)?rank|skew symmetric"
    r"|independent\s+and\s+identically\s+distributed"
    r"|(?:\$(?=-))?[\w.-]+"
)
_FILLERS = frozenset({"a", "an", "the", "and", "some", "any", "both", "all", "also", "two"})
_PROPERTY = re.compile(
    r"(?:convex|concave|smooth|lipschitz|gaussian|stochastic|bounded|continuous|differentiable"
    r"|monotone|(?:in|de)creasing|independent|uncorrelated|unbiased|zero-mean|centered|random)$"
)
"""These are recorded for the reader even while `assume` has no meaning for them."""
_RESTRICTIVE = re.compile(
    r"commuting|projection|permutation|rotation|triangular|nilpotent|toeplitz|circulant|probability"
    r"|ortho(?:gonal|normal)|stochastic|monotone|(?:in|de)creasing|uncorrelated|unbiased|zero-mean"
    r"|centered|bounded|normali[sz]ed|prime|a variance|acute|obtuse|binary"
)


@record
class Subject:
    tree: Term
    text: str
    name: str
    """As a `Declaration` has it."""

    @property
    def key(self) -> str:
        """As the slot of a fact has it."""
        return head_of(self.tree) or self.name

    def typed(self, kind: Type) -> Type:
        """The type of its name, if a value such as `x_t` or `w(t)` is of this kind."""
        head, count = self.tree, 0
        if head.op in ("apply", "application"):
            head, count = head.args[0], len(head.args) - 1
        kind = Function((Undetermined(),) * count, kind) if count else kind
        return kind if self.name == label_of(head) else Family(kind, len(head.args) - 1)


@record
class Description:
    subjects: tuple[Subject, ...]
    type: Type
    adjectives: tuple[str, ...]
    r"""In LaTeX: `\text{symmetric}`, `L \text{-smooth}`."""
    words: str
    is_predicate: bool
    """The sentence says so of the symbol, and does not merely call it that."""
    is_stand_in: bool = False


def descriptions(formula: str, spot: Spot) -> Iterator[Description]:
    """What the words before and after an inline formula say of the names that it introduces."""
    before, after = spot.before.lower(), spot.after.lower()
    apposition, predicate = _APPOSITION.search(before[-100:]), _PREDICATE.match(after)
    is_named = "denote" in before + after[:12] or "write" in before[-20:]
    if is_named and not predicate and _NAMING_VERB.search(before):
        predicate = _NAMED_AS.match(after)
    if not (apposition or predicate) or not (subjects := subjects_of(formula)):
        return
    is_bare = operation_of(formula) in ("sym", "sub", "tuple")
    called = None
    if apposition and (is_bare or not apposition["others"]):
        start = spot.offset - len(apposition.string) + apposition.start("phrase")
        called = _described(subjects, spot, start, apposition["phrase"], bool(apposition["others"]))
    if called:
        yield called
    lead = re.sub(r"(?:\$\s*(?:,|,?\s*and)\s*)+$", "", before)
    governed = lead[: -len(apposition["phrase"])] if called and apposition else lead
    governed = _NAMED.sub("", re.sub(r"\b(?:an?|the)\s*$", "", governed))
    if not predicate or "respectively" in after:
        return
    if predicate.re is _NAMED_AS or _SUBJECT_AFTER.search(governed):
        phrase = _BOUNDARY.split(predicate["phrase"], maxsplit=1)[0]
        start = spot.offset + 1 + predicate.start("phrase")
        is_listed = bool(predicate["others"])
        is_relative = re.match(
            r"\s*(?:of|in|on|at|for|if|when|to|with respect|given)\b",
            predicate["phrase"][len(phrase) :],
        )
        said = _described(subjects, spot, start, phrase, is_listed, True, bool(is_relative))
        if said and not (is_listed and not is_bare and said.type == Undetermined()):
            yield said


_not_commuting = lru_cache(maxsize=8)(_NOT_COMMUTING.search)
"""It is asked for each formula of a sentence."""


def may_not_commute(formula: str, spot: Spot) -> list[Subject]:
    """The names in a sentence that speaks of matrices or the like, however it is worded. Whether
    they are such things is not known, but nothing may be proved by taking them for numbers."""
    if re.search(r"\\in\s*\\mathfrak", formula):  # a Lie algebra
        return list(subjects_of(formula))
    if (blocks := re.search(r"\\begin\{[pb]matrix\}(.*?)\\end", formula, re.DOTALL)) and all(
        name in conventions.CAPITAL for name in re.split(r"\s*(?:&|\\\\)\s*", blocks[1].strip())
    ):
        return list(subjects_of(re.sub(r"&|\\\\", ",", blocks[1])))
    if not (match := _not_commuting(spot.sentence.text)):
        return []
    tree = parse(formula).tree
    is_member = match["algebra"] and tree.op == "in" and tree.args[1].op == "sym"
    return [
        subject
        for subject in subjects_of(formula)
        if (is_member or tree.op in ("sym", "sub", "tuple"))
        and subject.name not in conventions.COEFFICIENT
        and (match["algebra"] or subject.name in conventions.CAPITAL)
        and not (_COUNTED.match(spot.after) or _MEASURED.search(spot.before))
    ]


def own_functions(formula: str, spot: Spot) -> list[str]:
    r"""The letters of special functions that words give another meaning: "the potential $\Phi$"."""
    name = re.match(r"\s*(\\[A-Za-z]+)\s*(?:\([^=]*\)\s*)?$", formula)
    if not name or name[1] not in conventions.SPECIAL_FUNCTION:
        return []
    predicate = _PREDICATE.match(spot.after.lower())
    words = predicate["phrase"][:50] if predicate else " ".join(spot.before.lower().split()[-2:])
    is_own = _OWN_FUNCTION.search(words) or words.endswith("wave function")
    return [name[1]] if is_own and not _STANDARD_FUNCTION.search(spot.sentence.text.lower()) else []


@stored
def capitals_are_matrices(sentence: str) -> bool:
    return _CAPITALS.search(sentence) is not None and "bold" not in sentence.lower()


def memberships(formula: str, spot: Spot) -> Iterator[str]:
    r"""The declarations that words make of two formulas: "$X$ lies in $\mathbb{R}^n$"."""
    match = _MEMBERSHIP.match(spot.after)
    if not match or not _SUBJECT_AFTER.search(_NAMED.sub("", spot.before.lower())):
        return
    space = spot.sentence.formulas.get(spot.offset + match.end(), "")
    target = spot.sentence.formulas.get(spot.offset + 1 + match.start("source"), "")
    if match["source"]:
        space = rf"{target} \to {space}"
    if operation_of(formula) in ("sym", "sub", "tuple") and space:
        yield f"{formula} : {space}" if match["maps"] else rf"{formula} \in {space}"


@stored
def subjects_of(formula: str) -> tuple[Subject, ...]:
    r"""The names of `P, Q`, `x_1, \dots, x_n`, `A \in \mathbb{R}^{n \times n}` or `y = Ax`."""
    tree = parse(formula).tree
    parts = list(tree.args) if tree.op == "tuple" and tree.args and not tree.value else [tree]
    if parts[-1].args and (parts[-1].op in _INTRODUCING or parts[-1].value in (":", "family")):
        parts[-1] = parts[-1].args[0]
    is_run = any(part.op == "dots" for part in parts)
    subjects = []
    for part in parts[-1:] if is_run else parts:
        head = part.args[0] if part.op in ("apply", "application") else part
        name = label_of(head)
        if name is None or part.span is None:
            return ()
        text = formula[slice(*part.span)]
        letters = {k for index in head.args[1:] for k in index.free}
        is_label = conventions.LABEL.covers(letters) and not is_run
        if head.op == "sub" and (is_run or letters) and not is_label:
            name = label_of(head.args[0]) or name
            text = f"{name}_i" if is_run and "^{()}" not in name else text
        subjects.append(Subject(part, text, name))
    return tuple(subjects)


def _described(
    subjects: tuple[Subject, ...],
    spot: Spot,
    start: int,
    phrase: str,
    must_be_plural: bool,
    is_predicate: bool = False,
    is_relative: bool = False,
) -> Description | None:
    """`is_relative` if a preposition follows, as in "orthogonal to $v$" or "convex in $x$"."""
    phrase = phrase.rstrip(" \n,.$")
    noun, length, is_plural = _head(phrase)
    has_article = re.match(r"\s*(?:an?|the|some|any)\b", phrase)
    if _HEDGE.search(phrase) or (must_be_plural and noun and not is_plural):
        return None
    stands_alone = phrase in (*_SIGNS, "complex") or _OF_MATRICES.search(phrase[-10:])
    if not noun and (has_article or is_relative or not (is_predicate or stands_alone)):
        return None
    if not noun and not all(_is_property(word.lstrip("$-")) for _, word in _words(phrase)[-1:]):
        return None  # "positive examples"
    kind = noun.type if noun else Undetermined()
    described = phrase[: len(phrase) - length]
    is_capital = all(subject.name in conventions.CAPITAL for subject in subjects)
    is_square = is_capital and not noun and re.search("symmetric|invertible|diagonal", described)
    if (_OF_MATRICES.search(described) and (not noun or kind == _MATRIX)) or is_square:
        kind = _MATRIX
    adjectives = [*_adjectives(described, kind, spot, start)]
    adjectives += [rf"\text{{{word}}}" for word in (noun.implies if noun else ())]
    if isinstance(kind, Tensor):
        if any(subject.tree.op == "sub" and subject.tree.args[2:] for subject in subjects):
            return None  # "the matrix $A_{ij}$" names its entries
        kind = _sized(kind, described, spot, start)
    if _OF_CHANCE.search(described.replace(".", "")) and not isinstance(kind, Random):
        kind = Random(kind)
    if kind == Undetermined() and not adjectives:
        return None
    is_stand_in = bool(noun and noun.is_stand_in)
    words = " ".join(phrase.split())
    return Description(subjects, kind, tuple(adjectives), words, is_predicate, is_stand_in)


def _head(phrase: str) -> tuple[Noun | None, int, bool]:
    """The noun that ends the phrase, the length of its words, and whether it is plural."""
    if (position := phrase.find("number of")) >= 0:
        return NOUNS["number of"], len(phrase) - position, False
    for pattern in (r"\w+[\s-]+[\w.]+$", r"(?<![\w-])[\w.]+$"):
        if match := re.search(pattern, phrase):
            words = " ".join(match[0].replace("-", " ").split())
            if words == phrase.strip() and words in ("constant", "real"):
                break  # an adjective here
            if noun := NOUNS.get(words) or NOUNS.get(words.removesuffix("s")):
                return noun, len(match[0]), words.endswith("s")
    return None, 0, False


def _words(described: str) -> list[tuple[int, str]]:
    """Each with its offset. An adjective of several words is one."""
    found = []
    for match in _COMPOUND.finditer(described):
        word = " ".join(match[0].replace("non-", "non").split())
        word = "iid" if "identically" in word or word.rstrip(".") == "i.i.d" else word
        if word not in _FILLERS:
            found.append((match.start(), word))
    return found


def _is_property(word: str) -> bool:
    is_listed = _PROPERTY.search(word) or _RESTRICTIVE.fullmatch(word)
    return bool(is_listed) or is_understood(rf"A \text{{ is {word}}}")


def _adjectives(described: str, kind: Type, spot: Spot, start: int) -> Iterator[str]:
    words = _words(described)
    for k, (offset, word) in enumerate(words):
        if kind == _VECTOR and word in ("orthogonal", "orthonormal"):
            yield rf"\text{{one of some {word} ones}}"
        if not _is_property(word.removeprefix("$-")) or kind not in _ONLY_OF.get(word, (kind,)):
            continue
        if k and not (_HARMLESS.fullmatch(words[k - 1][1]) or _is_property(words[k - 1][1])):
            continue
        if word in _SIGNS and not all(_is_property(later) for _, later in words[k + 1 :]):
            continue  # "the negative log-likelihood loss"
        if word in _SIGNS and isinstance(kind, Tensor) and word != "nonzero":
            continue
        if word[0] != INLINE:
            yield rf"\text{{{word}}}"
        elif parameter := spot.sentence.formulas.get(start + offset):
            yield rf"{parameter} \text{{-{word[2:]}}}"


def _sized(kind: Tensor, described: str, spot: Spot, start: int) -> Tensor:
    r"""With the sizes of "an $n \times m$ matrix" or "a $d$-dimensional vector"."""
    offset = described.find(INLINE)
    formula = spot.sentence.formulas.get(start + offset) if offset >= 0 else None
    tree = parse(formula).tree if formula else None
    if tree and kind == _MATRIX and tree.op == "mul" and len(tree.args) == 2 and tree.value:
        return Tensor(tree.args)
    if tree and kind == _VECTOR and re.match(r"\$[ -]*(?:dim|$)", described[offset:]):
        return Tensor((tree,))
    return kind
