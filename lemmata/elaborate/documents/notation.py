"""Sentences that stipulate what a sign means: "all logarithms are to base 2".

A sentence is found by what it is about, whatever it says of that. It is harmless only if all that
it says is the usual meaning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...core import Term
from ...core.recall import asked, stored
from ...syntax.documents import shapes
from ...syntax.formulas.trees import parse
from .passages import Passage, Text, text_of
from .reliance import names_in, values
from .statements import Outline, Statement
from .vocabulary import unread_words, words, words_of


class Topic(NamedTuple):
    """All but `usual` are regular expressions."""

    nouns: str
    """A sentence with one of these as its subject speaks of the topic."""
    signs: str
    """A step without this is not affected. A formula that is only this speaks of the topic."""
    hazard: str = ""
    """A step without this holds in any meaning if it does in the usual one."""
    usual: str = ""
    """The words for the usual meaning."""
    elsewhere: str = "(?!)"
    """These speak of the topic wherever they stand in a sentence."""


_ANALYSIS = r"\\partial|\\nabla|\\frac\{d|\\int|\\[lg]eq?\b|[<>]"
_USUAL = """over respect randomness exist finite computed evaluated taken partial ordinary usual
    expectation operator bounded gradient variable"""
_ARITHMETIC = Topic(
    r"arithmetic|addition|subtraction|multiplication|division|juxtaposition|operations?|products"
    r"|sums|computations|calculations|variables|symbols|letters"
    r"|quantities|numbers|numerals|plus|minus|slash",
    "",
    usual="real reals scalar scalars positive nonnegative exact integer integers finite random",
    elsewhere=r"(?:\bwe (?:\w+ ){0,2}|^\W*)(?:work|compute|calculate|working|computing) "
    r"(?:\w+ly |here |now )?(?:in|over|inside|mod|modulo) (?!this|\(|\$|(?:\S+ ){0,3}(?:setting"
    r"|framework|regime|section|case|coordinates|closed form|latent))"
    r"|\b(?:in|over|be|is|of(?= a)) (?:an?|the) (?:[\w*-]+ ){0,2}(?:(?:semi)?ring"
    r"|(?<!linear )algebra)\b"
    r"|\b(?:equalit(?:y|ies)|equations|equals signs?) (?:\w+ )?(?:understood|meant|read|mod|up to)"
    r"|\bcharacteristic (?:\d|two|three|\$)|\b(?:finite|galois|binary) field"
    r"|\bfield (?:with|of) \S+ elements|\bnum(?:eral|ber)s\b.*\bin (?:base|hex|octal|binary)"
    r"|^\W*they (?:\w+ not "
    r"|anti-?)commute",
)
_TOPICS = (
    Topic(
        r"log(?:arithm)?s?|entrop(?:y|ies)|information",
        r"\\log(?![_a-z])",
        rf"\be\b|\\exp|\\ln|{_ANALYSIS}",
        "natural nats base e",
        r"\bin bits\b|\bbase[ -](?:2|two|10|ten)\b|\b(?:binary|decimal|common) log",
    ),
    Topic(
        r"angles?|(?:trigonometric )?arguments|sines?|trigonometric functions",
        r"\\(?:sin|cos|tan)(?![a-z])(?!.*\\circ)",
        rf"\\pi|{_ANALYSIS}",
        "radians measured",
        r"\bin (?:degrees|turns|grad\w*s)\b(?! of)",
    ),
    Topic(
        r"norms?|distances|lengths",
        r"\\\||\\[lr]?Vert",
        r"(?=.*(?:\\\||Vert)\^\{?2)(?:.*(?:\\langle|\\top)|.*\^\{?2\}?\s*[-+].*\^\{?2)",
        "euclidean length frobenius spectral operator induced vector vectors matrix matrices 2 l2",
        r"\b(?:any|an arbitrary|a general|some|be a) norm\b|\b(?:banach|normed) space"
        r"|\b(?:equip|endow)\w* .*(?<!euclidean )(?<!standard )(?<!usual )\bnorm\b",
    ),
    Topic(
        r"(?:inner|scalar|dot) products?|brackets?|pairings?",
        r"\\langle",
        usual="euclidean inner scalar dot frobenius real vectors between their two",
        elsewhere=r"\bcomplex (?:[\w-]+ ){0,2}space|\b(?:hermitian|symplectic) (?:inner|form)",
    ),
    Topic(
        r"crosses",
        r"\A(?!.*\\(?:mathbf|boldsymbol|vec|bm)\b).*[A-Za-z}]\s*\\times\s*[A-Za-z]",
        elsewhere=r"\b(?:cross|(?<!matrix.)vector|cartesian) product",
    ),
    Topic(
        r"stars?|asterisks?",
        r"(?<![\^{_])(?<!name)(?:\*|\\ast|\\star)(?![}])",
        elsewhere=r"convolution\b",
    ),
    Topic(r"primes|dash(?:es)?", "'", usual="derivative derivatives differentiation transpose"),
    Topic(
        r"superscripts?|exponents|powers of \w+",
        r"\^",
        elsewhere=r"^\W*(?:an?|the) superscript \$ (?!denotes (?:the )?transpos)",
    ),
    Topic(
        r"bars|vertical lines|absolute values",
        r"(?<!\\)\||\\lvert",
        usual="absolute value values modulus magnitude size cardinality number determinant",
    ),
    Topic(r"derivatives|gradients|differentials", r"\\partial|\\nabla|\\frac\{d", usual=_USUAL),
    Topic(r"integrals", r"\\int", usual=_USUAL, elsewhere=r"\bit\W*o sense|sense of it\W*o"),
    Topic(r"expectations|averages", r"\\mathbb\{E\}", usual=f"{_USUAL} expected value mean"),
    Topic(
        r"(?:square )?roots|radicals", r"\\sqrt", usual="positive principal", elsewhere="branch of"
    ),
    Topic(r"traces?", r"\{(?i:tr)\}", usual="sum diagonal linear cyclic invariant"),
    Topic(r"(?:binomial )coefficients|binomials", r"\\binom"),
    Topic(r"variances|covariances", r"(?i)\{(?:co)?var?\}|\{cov\}", usual=_USUAL),
    Topic(
        "laws",
        r"\\mathbb\{[EP]\}|\\Pr|Var",
        elsewhere=r"\b(?:scale|rate|precision) paramete?ri[sz]|\bsecond (?:parameter|argument) is",
    ),
    Topic(r"exponentials", r"\\exp", usual="exponential function"),
    _ARITHMETIC,
)
_STIPULATING = words(
    """is are be denote denotes denoted mean means stand stands for all always taken understood
    throughout in on unless otherwise stated specified assumed paper work convention every each"""
)
_PLACED = r"(?:\s+(?:here|below|in (?:this|the|what) \w+|that follow))?"
_SUBJECT_START = (
    r"(?:^\W*(?:[\w ]{0,30}, )?(?:here |throughout |below )?|\b(?:assume|convention)\w* that "
    r"|, and )"
)
_PRAISE = (
    r"(?:(?:very|so|often|also|quite|more|much|\w+ly) )*(?:an?|what|how|not|useful|important|easy"
    r"|easier|simple|hard|difficult|convenient|everywhere|common|cheap|expensive|central|essential"
    r"|written|typeset|denoted|done|checked|key|handy|popular|used|needed|tedious|routine"
    r"|straightforward|omitted|left|shown|listed"
    r"|summari[sz]ed|given|reported|similar|the same|as follows)\b"
)
"""What is said of a notion in passing, and stipulates nothing."""
_MEANING = r"(?:denotes?|means?|stands? for|represents?|indicates?|signif(?:y|ies)|refers? to)"
_DEPENDING = re.compile(
    r"\b(?:it|they) (?:\w+ly |also |may |can )?(?:var(?:y|ies)|depends?|changes?|(?:is"
    r"|are) random)|"
    r"\b(?:suppress|omit|drop|hide|implicit)\w*\b.*\b(?:argument|dependenc|subscript|ind[ie])"
    r"|\b(?:argument|dependenc|subscript|ind[ie])\w*\b.*\b(?:suppress|omitt|dropp|implicit|hidden)"
    r"|\b(?:everything|all (?:\w+ )?(?:quantities|variables|coefficients|parameters|symbols))\b"
    r".*\b(?:depend|var[yi]|evolv|chang|function|random)"
)
_THROUGHOUT = re.compile(
    r"^\W*all\b|\b(?:throughout|always|conventions?|paper|unless|notations?|preliminaries"
    r"|henceforth|from now|everywhere|sequel|what follows)\b"
)
_OTHER_ARITHMETIC = re.compile(
    r"(?i)\b(?:tropical|boolean|characteristic (?:\d|two|three|p\b)|max-plus|min-plus|modular"
    r"|semiring)"
)
_CALCULATING = re.compile(
    r"\b(?:costs? a sign|signs? (?:flip|change)|(?:cross|order) terms?|truth values|residues|mod"
    r"|modulo|one plus one|bits)\b"
)
_SHORT = 60
"""In a document of so few sentences, each may be meant for all of it."""
_HINT_REACH = 8
_ALGEBRAIC = re.compile(
    r"\b(?:letters?|symbols?|capitals|commut\w+|non-?(?:commut|abelian)\w*|anti-?commut\w+|rings?"
    r"|algebras|(?:operator|lie|matrix|clifford|free|weyl|group) algebra|groups?|monoids?|(?:all"
    r"|are|denote|be) (?:\S+ )?(?:operators|matrices)"
    r"|(?:them|these) as|quantum|fermion\w*|boson\w*|\w+nions|observables|generators|composition"
    r"|concatenation"
    r"|juxtaposition)\b"
)
_SIGN_COMMANDS = re.compile(
    r"\\(?:cdot|times|ast|star|[lr]angle|[lr]?[vV]ert|log|sin|cos|exp|leq?|sqrt|int|nabla|partial"
    r"|mathbb\{E\}|left|right)"
)
_MAX_SIGN_LENGTH = 40
_AN_ITERATE = re.compile(r"\b(?:iterat|step|round|time|layer|epoch|value|estimate|varian)|-th\b")
_COPULA = re.compile(r"\s*(?:is|be|are)\b")
_BRACKETS = ("norm", "bars", "inner", "factorial", "binomial")
_CUSTOMARY = words("sqrt sum pow mul marked inner sub sym num div trace unknown")
_SIGN_OPERATIONS = ("add", "mul", "pow", "div", "neg", "bars", "marked", "factorial", "sqrt")


class Stipulation(NamedTuple):
    passage: Passage
    topic: Topic | str
    """Or the operation of the syntax tree that it explains."""
    is_everywhere: bool


@asked
def stipulation_for(statement: Statement, *, holds: bool) -> str | None:
    """One that may overturn the finding that the statement holds, or that it fails."""
    text = text_of(statement.outline)
    lineage = {b for block in statement.block.lineage for b in (block, block.proves)}
    here = own.number if (own := text.of(statement.spot)) else 0
    is_long = len(text.worded) > _SHORT
    for passage, topic, is_everywhere in _stipulations(text):
        if passage.number > here + _HINT_REACH and not _is_marked(passage):
            continue
        is_beside = -_HINT_REACH <= passage.number - here <= 1
        if is_long and not is_beside and not _reaches_far(passage, topic, statement):
            continue
        if not (passage.block in lineage or (is_everywhere and passage.reaches(statement.block))):
            continue
        if isinstance(topic, str):
            applies = statement.tree.has(topic)
        else:
            patterns = (topic.signs, topic.hazard if holds else "")
            applies = all(re.search(pattern, statement.text, re.DOTALL) for pattern in patterns)
        if applies:
            return passage.shown
    if title := next(filter(_OTHER_ARITHMETIC.search, statement.block.titles), None):
        return f'the heading "{title}"'
    other = _redefinition(statement, is_long)
    return f"${other.text}$ (at {other.place})" if other else None


def _reaches_far(passage: Passage, topic: Topic | str, statement: Statement) -> bool:
    """A long text always has some sentence that looks like a stipulation. From afar, one counts if
    it is about a sign of the step and in its section; for a claim, also if it says "throughout"."""
    is_asserted = statement.step is not None and statement.step.header.expected is not None
    is_in_section = passage.block.section == statement.block.section
    return (is_in_section and topic != _ARITHMETIC) or (is_asserted and _is_marked(passage))


def hint_of_algebra(statement: Statement) -> str | None:
    """A heading round it, or a sentence, that speaks of all letters or of things that may not
    commute, and names no symbol of its own."""
    for title in (*statement.block.titles, statement.outline.title):
        if _ALGEBRAIC.search(title.lower()):
            return f'the heading "{title}"'
    text = text_of(statement.outline)
    here = own.number if (own := text.of(statement.spot)) else 0
    for passage in _hints(text):
        is_near = abs(passage.number - here) <= _HINT_REACH
        if is_near or re.search(
            r"(?i)\b(?:letters|symbols) (?:denote|stand|are)|\bthroughout\b", passage.sentence.text
        ):
            return passage.shown
    return None


def hint_of_arithmetic(statement: Statement) -> bool:
    """Whether a sentence beside it that names no symbol speaks of signs, terms or truth values."""
    text = text_of(statement.outline)
    here = own.number if (own := text.of(statement.spot)) else 0
    beside = (p for p in text.passages[max(here - 2, 0) : here + 2] if not p.sentence.formulas)
    return any(_CALCULATING.search(passage.sentence.text.lower()) for passage in beside)


def hint_of_dependence(statement: Statement) -> str | None:
    """A sentence just before it that names no symbol, and speaks of what symbols depend on."""
    text = text_of(statement.outline)
    here = own.number if (own := text.of(statement.spot)) else 0
    for passage in text.passages[max(here - _HINT_REACH, 0) : here + 2]:
        if not passage.sentence.formulas and _DEPENDING.search(passage.sentence.text.lower()):
            return passage.shown
    return None


@lru_cache(maxsize=2)
def _hints(text: Text) -> list[Passage]:
    return [
        passage
        for passage in text.worded
        if _ALGEBRAIC.search(said := passage.sentence.text.lower())
        if not re.search(r"bold|italic|\b(?:scalars|vectors|numbers|constants)\b", said)
        if not any(map(shapes.is_list_of_names, passage.sentence.formulas.values()))
    ]


@lru_cache(maxsize=2)
def _stipulations(text: Text) -> list[Stipulation]:
    found = []
    for passage in text.worded:
        plain = " ".join(re.sub(r"[*_]", "", passage.sentence.text.lower()).split())
        if not unread_words(plain) or not (topics := (*_topics_of(plain), *_by_sign(passage))):
            continue
        is_everywhere = _is_marked(passage) or not passage.sentence.formulas
        found += [Stipulation(passage, topic, is_everywhere) for topic in topics]
    return found


def _is_marked(passage: Passage) -> bool:
    """Whether it, or a heading above it, says that it is meant for the whole document."""
    said = " ".join((passage.sentence.text, *passage.block.titles)).lower()
    return _THROUGHOUT.search(said) is not None


def _subject_pattern(topic: Topic) -> re.Pattern[str]:
    """After "addition" and the like any verb counts; after "log" there may be another noun."""
    any_verb = r"(?!(?:of|in|and|or|with|by|for|that|over|like|such|as|to|\w+(?:ed|ing))\b)[a-z]"
    stipulating = rf"(?:(?:is|are|will be) (?!{_PRAISE})|(?:{_MEANING}|use|label|skip)\b)"
    verb = rf"(?:{stipulating}|(?!is|are){any_verb})" if topic is _ARITHMETIC else stipulating
    return re.compile(
        rf"{_SUBJECT_START}(?:all |every |our )?(?:of )?(?:the )?(?:{topic.nouns}){_PLACED} {verb}"
        rf"|\bwe (?:measure|take|use|read|interpret) (?:all |the )?(?:[\w-]+ )?(?:{topic.nouns})\b"
        rf"(?: (?:in|to|as|with)\b|\W*$)"
    )


_SUBJECTS = list(map(_subject_pattern, _TOPICS))


@stored
def _topics_of(plain: str) -> list[Topic]:
    return list(_in_words(plain))


def _in_words(plain: str) -> Iterator[Topic]:
    for topic, subject in zip(_TOPICS, _SUBJECTS, strict=True):
        is_unusual = (match := subject.search(plain)) and not _is_usual(
            plain[match.start() + match[0].rfind(",") + 1 :], topic
        )
        if is_unusual or re.search(topic.elsewhere, plain):
            yield topic


def _by_sign(passage: Passage) -> Iterator[Topic | str]:
    r"""From "$\|\cdot\|$ is ...", "write $ab$ for ..." and the like."""
    for formula, spot in passage.spots:
        before, after = spot.before.lower(), spot.after.lower()
        is_explained = _is_explained(before, after)
        is_redefined = _is_sign(formula) and re.search(r"\b(?:re)?define $", before)
        if formula[_MAX_SIGN_LENGTH:] or not (is_explained or is_redefined or _COPULA.match(after)):
            continue
        topic = next((t for t in _TOPICS[:-1] if re.search(t.signs, formula)), None)
        said = f"{' '.join(before.rpartition(',')[2].split()[-2:])} {after}"
        is_left_to_us = re.search(r"\bdenot\w* (?:\w+ ){0,4}by $", before) and before
        if topic and _is_usual(is_left_to_us or (said if _is_sign(formula) else after), topic):
            continue
        if re.match(r"\s*is (?:an? )?(?:\w+ )?(?:concave|convex|monoton|increasing|linear)", after):
            continue
        if not _is_sign(formula):
            tree = parse(formula).tree
            is_bracket = tree.op in _BRACKETS and re.match(r"\s*(?:is|be) the\b", after)
            is_named = "term" in before[-8:] or (tree.op == "pow" and _AN_ITERATE.search(after))
            if _is_pattern(tree) and (is_bracket or is_explained) and not is_named:
                yield tree.op
        elif formula.strip() in ("+", "-", "=", "/", r"\cdot", r"\times"):
            yield _ARITHMETIC
        elif topic and "^" not in formula:  # a mark of its own is no power anyway
            yield topic._replace(hazard="") if is_redefined else topic
        elif formula.strip() in ("<", r"\le", r"\leq"):
            yield from ("le", "lt", "ge", "gt")


def _is_explained(before: str, after: str) -> bool:
    """Whether these words say what the formula between them stands for."""
    if re.search(r"\b(?:transpose|inverse|determinant) by $", before):
        return False
    is_written = re.search(r"\b(?:writes?|denote|use)\b", before + after) and (
        re.match(r"\s*(?:for|we denote)\b", after) or before.endswith(" by ")
    )
    is_read = re.search(r"\b(?:read|interpret) $", before) and " as " in after
    is_meant = re.match(rf"\s*(?:\w+ )?(?:{_MEANING}|to (?:denote|mean))", after)
    return bool(is_written or is_read or is_meant)


def _redefinition(statement: Statement, is_long: bool) -> Statement | None:
    r"""Such as `\|t\| := \min_n |t - n|`. A sum of squares or of products is the usual meaning."""
    return next(
        (
            other
            for other in _definitions_of_signs(statement.outline)
            if other is not statement and other.block.section <= statement.block.section
            if not is_long or other.block.section == statement.block.section
            if r"\times" not in other.left or r"\times" in statement.text
            if statement.tree.has(parse(other.left).tree.op)
        ),
        None,
    )


@lru_cache(maxsize=2)
def _definitions_of_signs(outline: Outline) -> list[Statement]:
    named = (
        s
        for s in outline.statements
        if s.chain[0] is s and len(s.left) < _MAX_SIGN_LENGTH and not shapes.is_lone(s.left)
        if s.sign == ":="
        or (s.sign == "=" and re.search(r"(?i)\bdefine[sd]?\W*(?:by|as)?\W*$", s.before))
    )
    return [s for s in named if _is_pattern(parse(s.left).tree) and not _is_customary(s)]


def _is_customary(definition: Statement) -> bool:
    left, right = (parse(side).tree for side in (definition.left, definition.right))
    is_plain = right.ops <= _CUSTOMARY and values(right) <= values(left)
    is_one_value = left.op == "pow" or not values(left) <= names_in(right)
    return is_one_value or (
        left.op in ("norm", "inner") and (is_plain or right.has("integral", "ranged"))
    )


def _is_sign(formula: str) -> bool:
    return not re.search(r"[A-Za-z\d]", _SIGN_COMMANDS.sub("", formula))


def _is_pattern(tree: Term) -> bool:
    """An operation on bare letters, as `ab`, `x^2` and `|S|` are."""
    is_plain = len(tree.args) < 3 and all(
        part.op == "num" or (part.op == "sym" and "^" not in part.value) for part in tree.args
    )
    return is_plain and tree.op in (*_SIGN_OPERATIONS, "norm", "inner", "log")


def _is_usual(said: str, topic: Topic) -> bool:
    known = _STIPULATING | words(topic.usual) | {*words_of(topic.nouns.replace("s?", "s"))}
    return all(
        word in known or re.fullmatch(topic.nouns, word)
        for word in unread_words(re.split(r"[,;(]|\band\b", said.lstrip(",: "))[0])
    )
