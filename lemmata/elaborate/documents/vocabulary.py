"""The words that are known to say nothing about a symbol. Any other word may say anything.

A word belongs here only if no sentence made of such words can restrict a value, change a notation
or open a case. That is why "is", "has", "not", "same", "all" and "zero" are missing: they count
only within the idioms below, or as part of a description that was understood.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ...core.recall import stored


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


INFERRING = words(
    """hence thus therefore so then consequently whence accordingly thereby implies imply implying
    follows gives give giving yields yield yielding leads lead leading becomes become reduces
    substituting substitute plugging plug inserting insert combining combine rearranging rearrange
    simplifying simplify simplifies expanding expand multiplying multiply dividing divide adding add
    subtracting subtract summing differentiating differentiate integrating integrate squaring
    collecting factoring rewriting rewrite equivalently using applying apply by from"""
)
"""They say that a formula comes from those before it."""
_DISCOURSE = words(
    """a an the this that these those it its we us our you they which what and also too as of to
    with into out up back together both again here there now next first second third finally last
    lastly further furthermore moreover besides indeed clearly obviously evidently trivially easily
    readily directly immediately simply just well namely explicitly briefly above below previous
    previously preceding following earlier later since because can will shall must let lets define
    defined defines defining denote set put assume suppose fix given where such satisfy satisfies
    satisfying hold holds get gets got getting obtain obtains obtained obtaining find finds found
    see sees seen show shows shown showing prove proves proved proving proof proofs derive derives
    derived deriving deduce conclude concludes compute computes computed computing calculate
    evaluate evaluating verify check checking note notice noting observe observing recall recalling
    remember know arrive use uses used write writing written state stated claim claims read reads
    establish establishes completes complete finishes desired required claimed expected qed done
    easy straightforward simple short direct elementary routine useful standard basic main known
    usual familiar algebraic calculation calculations computation computations derivation
    derivations argument manipulation manipulations expansion simplification substitution step steps
    line lines equation equations eq eqs eqn formula formulas formulae expression expressions
    identity identities inequality inequalities equality relation result results fact facts lemma
    lemmas theorem theorems thm proposition corollary definition definitions remark remarks section
    sections chapter part paragraph audit appendix paper notes text introduction conclusion
    conclusions summary overview exercise preliminaries background notation setup analysis title
    abstract ref side sides left right hand term terms bracket brackets square squares sum sums
    product derivative gradient integral chain rule linearity i.e cf respect proceed continue
    continuing"""
)
INERT = INFERRING | _DISCOURSE
_IDIOMS = re.compile(
    r"\b(?:we|one|you) (?:\w+ ){0,2}?ha(?:ve|s)(?: that)?\b(?=[\s,:]*(?:\$|$|the following|by\b"
    r"|for\b))"
    r"|\bone (?=can\b|\w+s\b)|\b(?:it|this) is (?:\w+ )?(?:easy|clear|known|obvious"
    r"|straightforward|immediate|enough)\b"
    r"|\bthat is\b(?=[\s,:]*(?:,|\$|$))|\bin (?:particular|other words|turn|short|summary|addition"
    r"|fact|detail|terms of)\b|\bin (?=(?:\w+ )?\(ref\))|\b(?:arriv\w+|look\w*) at\b"
    r"|\bon both sides"
    r"|\b(?:is|are)(?: (?:given|defined|equal) (?:by|as|to))?[\s:,]*$|\bafter (?:some )?(?=\w+ing\b"
    r"|algebra|\w+tions?\b)(?:algebra)?|\bfor (?:all |any |every |each )?(?=\$)|\bover (?=\$)"
    r"|\b(?:step|lemma|theorem|claim|eq\w*\.?|section|proposition|corollary|definition|remark)"
    r" ?\(?[a-z]?\.?\d[\d.]*\)?|\(\d[\d.]*[a-z]?\)|\bwithout loss of generality|\bw\.?l\.?o\.?g"
    r"|^\W*\d[\d.]*\s|\bthroughout\b(?=[\s,]*(?:let|we assume|assume|\$))"
    r"|因此|所以|于是|从而|那么|可得|得到|我们|显然|由此|注意到?|展开|整理|化简|代入|其中|证明"
    r"|[则有即故得设令记由]"
)
_WORD = re.compile(r"i\.e|i\.i\.d|[^\W_]+(?:['’][a-z]+)?|[=<>+≤≥≠%°]")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=4096)
@stored
def unread_words(text: str) -> tuple[str, ...]:
    """In `text`, `$` stands for an inline formula, and a display may follow its end."""
    plain = _IDIOMS.sub(" ", " ".join(text.lower().split()))
    return tuple(word for word in _WORD.findall(plain) if word not in INERT)
