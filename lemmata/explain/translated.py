"""The likeliest repair of a translated claim: its text is edited, and then translated again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations, islice

from ..core import ONE, Claim, Fix, Result, Settings, Term, apply, num
from ..core.outcome import HOLDS
from ..elaborate.sequents import context_of
from ..elaborate.translations import translated
from ..elaborate.translations.reading import letters_of
from ..provers.decide import decide
from ..provers.translated import decide_translated
from ..syntax.formulas.printer import print_tree
from ..syntax.formulas.trees import parse
from ..theories._wording import APPLIED, name_of, product
from ..theories.analysis.orders import ALONG_PATHS

_MAX_CANDIDATES = 70
_REVERSED = {"le": r"\ge", "ge": r"\le", "lt": ">", "gt": "<"}
_PRODUCTS = ("mul", "div", "neg")
_NAMES = ("sub", "prefix", "ket", "bra", "marked", "sim", "slice")
Change = tuple[int, int, str]
Site = tuple[Term, Term]
"""A node and its parent."""


def repairs(claim: Claim, settings: Settings) -> tuple[Fix, ...]:
    text = claim.text or ""
    tree = parse(text, letters_of(text, claim.definitions)).tree
    if len(tree.args) != 2 or not all(side.span for side in tree.args):
        return ()
    # Nearly any bound up to a constant can be turned round, so that is no repair.
    seen, is_order = {text}, claim.translations[0].translation.method == ALONG_PATHS

    def screened(case: Claim) -> Result:
        """An expansion is quick, but the search for a limit that follows a failed one is not."""
        if case.statement.has("big_o"):
            from ..provers.asymptotics import plausible

            if not plausible(case, context_of(case), settings):
                return Result(case.header, "open")
        return decide(case, settings)

    for start, end, new in islice(_changes(tree, text, is_order), _MAX_CANDIDATES):
        fixed = text[:start] + new + text[end:]
        if fixed in seen or len({*parse(fixed).tree.args}) < 2:
            continue
        seen.add(fixed)
        edited = translated(fixed, claim.definitions, claim.header)
        if edited and (verdict := decide_translated(edited, screened, True).verdict) in HOLDS:
            old = text[start:end].strip()
            is_relation = old and not any(_covers(side, start) for side in tree.args)
            words = f"write ${new.strip()}$ for ${old}$" if new.strip() else f"drop ${old}$"
            fix = Fix(
                "reverse the inequality" if is_relation else words,
                fixed,
                verdict,
                kind="relation" if is_relation else "term",
                span=(start, end),
                new_span=(start, start + len(new)),
            )
            return (fix,)
    return ()


def _covers(node: Term, position: int) -> bool:
    return bool(node.span and node.span[0] <= position < node.span[1])


def _sites(node: Term) -> Iterator[Site]:
    """The parts that stand for values, and that the author typed."""
    parts = node.args
    if node.op in ("expect", "variance", "diff", "sum", "prod", "integral", "ranged"):
        parts = parts[:1]
    for part in () if node.op in _NAMES else parts[node.op in APPLIED :]:
        if part.span:
            yield part, node
        yield from _sites(part)


def _changes(tree: Term, text: str, is_order: bool) -> Iterator[Change]:
    left, right = tree.args
    if tree.op in _REVERSED and left.span and right.span and not is_order:
        yield left.span[1], right.span[0], f" {_REVERSED[tree.op]} "
    sites = sorted(_sites(tree), key=lambda site: not _covers(right, (site[0].span or (0,))[0]))
    edits: list[Callable[[Term, Term, Term], Iterator[Term]]]
    edits = [_signs, _arguments, _numbers, _factors, _operands, _insertions]
    if is_order:
        edits = [_insertions, _numbers, _operands]
    elif tree.op == "eq":
        edits = [_signs, _arguments, _numbers, _operands, _insertions, _factors]
    yield from _exchanges(right, text) if tree.op == "eq" else ()
    for edit in edits:
        for node, parent in sites:
            for new in edit(node, parent, tree):
                yield _spliced(node, new, parent, tree, text)


def _spliced(node: Term, new: Term, parent: Term, tree: Term, text: str) -> Change:
    start, end = node.span or (0, 0)
    written = print_tree(new, (tree, text))
    is_later_term = parent.op == "add" and node is not parent.args[0]
    if is_later_term and node.op == "neg" and text[start] == "-":
        written = written if new.op == "neg" else f"+ {written}"
    elif is_later_term and new.op == "neg" and text[:start].rstrip().endswith("+"):
        start, written = text.rindex("+", 0, start), f"- {written[1:].lstrip()}"
    elif (
        (parent.op == "pow" and node is parent.args[1])
        or text[start] == "{"
        or text[:start].endswith((r"\frac", r"\sqrt"))
    ):
        written = f"{{{written}}}"
    elif new.op in ("add", "neg", "mul") and parent.op in ("mul", "neg", "pow", "div"):
        is_plain = new.op == "mul" and parent.op in ("mul", "neg")
        written = written if is_plain else f"({written})"
    return start, end, written + " " * text[end : end + 1].isalnum()


def _signs(node: Term, parent: Term, tree: Term) -> Iterator[Term]:
    if tree.op != "eq" and (parent is tree or node is parent.args[0]):
        return  # that would only make the bound useless
    if node.op == "neg":
        yield node.args[0]
    elif parent.op == "add" or parent is tree or (parent.op == "pow" and node is parent.args[1]):
        if node.op == "add":
            terms = [part.args[0] if part.op == "neg" else -part for part in node.args]
            yield apply("add", *sorted(terms, key=lambda term: term.op == "neg"))
        elif node != num(0):
            yield -node


def _arguments(node: Term, parent: Term, tree: Term) -> Iterator[Term]:
    """A wrong variable, a wrong side of the bar, and a condition too many or too few."""
    if node.op == "information" and node.args[1:]:
        yield node.with_args(node.args[::-1])
    if node.op not in APPLIED or not all(map(name_of, node.args)):
        return
    head, *own = node.args
    separators = tuple(node.value) if node.op == "application" else (",",) * (len(own) - 1)
    calls = (call for call in tree.walk() if call.op in APPLIED)
    others = {a: None for call in calls for a in call.args[1:] if name_of(a) and a not in own}
    if node.op == "application" and len(own) == 2:
        yield node.with_args((head, *own[::-1]))
    for other in others:
        for k in range(len(own)):
            yield node.with_args((head, *own[:k], other, *own[k + 1 :]))
    if any({"|", ";"} & {*call.value} for call in tree.walk() if call.op == "application"):
        for other in others:
            more = (*separators, "," if "|" in separators else "|")
            yield Term("application", (*node.args, other), more)
        if "|" in separators:
            yield Term("application", node.args[:-1], separators[:-1])


def _numbers(node: Term, parent: Term, tree: Term) -> Iterator[Term]:
    is_exponent = parent.op == "pow" and node is parent.args[1]
    if node.op == "num" and not is_exponent and parent.op not in APPLIED:
        values = (node.value * 2, node.value / 2, node.value + 1, node.value - 1)
        yield from (num(v) for v in values if v.denominator == 1 and v > (parent.op == "mul"))
    elif is_exponent and node.op in ("sym", "num", "add"):
        yield num(node.value + 1) if node.op == "num" else node + 1
        yield num(node.value - 1) if node.op == "num" else node - 1
    if node.op == "pow" and node.args[1] == num(2):
        yield node.args[0]
    if node.op == "div" and all(part.op == "pow" for part in node.args):
        yield node.args[0].args[0] / node.args[1].args[0]


def _factors(node: Term, parent: Term, tree: Term) -> Iterator[Term]:
    if node.op == "mul":
        yield from (product(node.args[:k] + node.args[k + 1 :]) for k in range(len(node.args)))
    is_whole = parent.op in ("add", "pow", "exp") or parent is tree
    is_base = parent.op == "pow" and node is parent.args[0]
    if is_whole and not is_base and node.op not in ("num", "add"):
        inner = node.args[0] if node.op == "neg" else node
        for factor in (num(2), ONE / 2):
            scaled = apply("mul", factor, *(inner.args if inner.op == "mul" else (inner,)))
            yield -scaled if node.op == "neg" else scaled


def _operands(node: Term, parent: Term, tree: Term) -> Iterator[Term]:
    if node.op == "div" or (node.op == "tuple" and len(node.args) == 2):
        yield node.with_args(node.args[::-1])
    if node.op == "sym" and parent.op in _PRODUCTS:
        yield from (node**-1, node**2)
    if node.op == "pow" and node.args[1] == -ONE:
        yield node.args[0]


def _exchanges(side: Term, text: str) -> Iterator[Change]:
    """Two values at one point, such as y(0) and y'(0), each in the place of the other."""
    values = [node for node in side.walk() if node.op in APPLIED]
    for first, second in combinations(values, 2):
        is_pair = first.args[1:] == second.args[1:] and first != second
        if is_pair and first.span and second.span and first.span[1] <= second.span[0]:
            (a, b), (c, d) = first.span, second.span
            yield a, d, text[c:d] + text[b:c] + text[a:b]


def _insertions(node: Term, parent: Term, tree: Term) -> Iterator[Term]:
    if node.op == "sym" and parent.op == "div":
        yield apply("sqrt", node)
    if node.op in APPLIED and parent.op in ("diff", "expect"):
        yield apply("log", node)
    is_order = parent.op in APPLIED and parent is tree.args[1]
    if parent.op == "expect" or is_order or (node is tree.args[1] and node.op not in APPLIED):
        sites = (site for site, _ in _sites(tree) if site.op == "sym")
        for letter in dict.fromkeys(sites):
            own = node.args if node.op == "mul" else (node,)
            yield apply("mul", *own, apply("log", letter))
            yield from (apply("mul", factor, *own) for factor in (apply("sqrt", letter), letter))
