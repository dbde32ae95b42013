"""Assumptions: lists of conditions, declarations and definitions, as authors write them."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from ...core import INFINITY, ZERO, Term, apply, sym
from ...core.quantifiers import for_all
from . import relations, sets
from .cursor import group_end
from .dots import DOTS, close_dots
from .parser import Parser
from .properties import described
from .reading import Letters
from .spellings import CLAUSE_WORDS, OTHER_RELATIONS, RELATION_SIGNS
from .tokens import NAME, WIDE, WORD, Token, word_of

_LOGIC = ("or", r"\lor", r"\implies", r"\neg", "not")
_SEPARATORS = (",", ";", "&", "\\\\", "where", "with", "as")
_DIRECTIONS = (("<", r"\le"), (">", r"\ge"))
_BOTH_WAYS = re.compile(r"(0,)?\\pm1,(\\pm2,(\\pm3,)?)?\\dots")
_EVERY = ("all", "each", "every", "any")


def read_conditions(p: Parser) -> list[Term]:
    """Raw terms; a definition is `define(head, body)`, and its value is its text."""
    p = trimmed(p)
    marks = [k for k, token in p.outer if token.text in (r"\forall", "for")]
    found = _quantified(p, marks) if marks else _listed(p)
    return [part for term in found for part in _flattened(term)]


def _flattened(term: Term) -> list[Term]:
    return [leaf for part in term.args for leaf in _flattened(part)] if term.op == "and" else [term]


def trimmed(p: Parser) -> Parser:
    """Without the punctuation, linking words and brackets round it."""
    first, last = 0, len(p.tokens)
    while first < last and p.tokens[first].text in {*_SEPARATORS, ":", *CLAUSE_WORDS} - {"for"}:
        first += 1
    while last > first and p.tokens[last - 1].text in (*_SEPARATORS, ".", ":"):
        last -= 1
    p = p.part(first, last)
    wrapped = p.next.text == "(" and group_end(p.tokens, 0) == len(p.tokens)
    return trimmed(p.group()) if wrapped else p


def _quantified(p: Parser, marks: list[int]) -> list[Term]:
    before = trimmed(p.part(0, marks[0]))
    clauses = [p.part(a + 1, b) for a, b in zip(marks, [*marks[1:], len(p.tokens)], strict=True)]
    if not before.tokens and (cut := _end_of_prefix(clauses[-1])):
        before, clauses[-1] = trimmed(clauses[-1].part(cut)), clauses[-1].part(0, cut)
    letters: list[str] = []
    ranges: list[Term] = []
    for clause in clauses:
        universal = clause.accept(*_EVERY) or p.tokens[marks[0]].text == r"\forall"
        clause = trimmed(clause.part(clause.position))
        found = [] if _sign_position(clause) is None else read_conditions(clause)
        named = [c.args[0] for c in found if c.args] if found else clause.listed()
        named += [c.args[1] for c in found if c.args[1:] and not c.args[0].free]
        letters += [term.value for term in named if term.op == "sym" and universal]
        ranges += found
    conditions = _listed(before) if before.tokens else []
    # A letter in a subscript already means "for all", and its range is useful to sums.
    subscripts = {k for c in conditions for n in c.walk() if n.op == "sub" for k in n.free}
    general = [k for k in dict.fromkeys(letters) if k not in subscripts]
    if not conditions or not general or any(c.op == "define" for c in conditions):
        return conditions + ranges
    guards = [r for r in ranges if r.free & set(general)]
    needed = [r for r in guards if not (r.op == "in" and r.args[1] == Term("reals"))]
    wrapped = [for_all(c, general, needed) if c.free & set(general) else c for c in conditions]
    return wrapped + [r for r in ranges if r not in guards]


def _end_of_prefix(clause: Parser) -> int | None:
    r"""Where the condition begins in `\forall x : ...` and `\forall i, p_i > 0`."""
    for k, token in clause.outer:
        rest = clause.part(k + 1)
        subscripted = token.text == "," and "_" in rest.texts[:2] and r"\dots" not in rest.texts
        if token.text == ":" or subscripted or (k and token.gap == WIDE):
            return k
    return None


def _sign_position(item: Parser) -> int | None:
    for k, token in item.outer:
        if (
            token.text in RELATION_SIGNS
            or token.text in (":", r"\ll", r"\gg", *_LOGIC)
            or token.kind == WORD
            or (token.text in OTHER_RELATIONS and item.wants("relation"))
        ):
            return k
    return 0 if item.next.text == "(" and item.inside().holds(RELATION_SIGNS) else None


def spaced_items(p: Parser) -> list[Parser]:
    r"""Split at each `\quad` that has a relation on both sides and an operand next to it."""
    signs = [k for k, token in p.outer if token.text in RELATION_SIGNS]
    for k, token in enumerate(p.tokens):
        if token.gap == WIDE and signs and signs[0] < k - 1 and _are_apart(p, k):
            rest = p.part(k)
            if _sign_position(rest) is not None and _is_outside(p, k):
                return [p.part(0, k), *spaced_items(rest)]
    return [p]


def _is_outside(p: Parser, position: int) -> bool:
    return not sum(token.step for token in p.tokens[:position])


def _are_apart(p: Parser, k: int) -> bool:
    joining = {*RELATION_SIGNS, "+", "-", r"\cdot", r"\times", "&", "\\\\", *_LOGIC}
    return p.tokens[k].text not in joining and p.tokens[k - 1].text not in joining


def _listed(p: Parser) -> list[Term]:
    separators = _SEPARATORS if p.holds(_LOGIC) else (*_SEPARATORS, "and", r"\land")
    items = [item for part in p.split(*separators) for item in spaced_items(part) if item.tokens]
    if not items:
        raise p.error("there is no condition here")
    found: list[Term] = []
    waiting: list[Parser] = []
    subjects: list[Parser] = []
    while items:
        item = items.pop(0)
        cut = _sign_position(item)
        if cut is None:
            waiting.append(item)
        elif item.holds(_LOGIC) or (item.next.text == "(" and not cut):
            found.append(item.statement())
        else:
            subjects = [*waiting, item.part(0, cut)] if cut else waiting or subjects
            found += _stated(subjects, item.part(cut), items)
            waiting = []
    if waiting:
        raise p.error("this is not a condition", waiting[0].span)
    return found


def _stated(subjects: list[Parser], rest: Parser, later: list[Parser]) -> list[Term]:
    """What `rest` says of each subject. Items of `later` that belong to it are taken."""
    sign = rest.next.text
    if rest.wants("property") and (described_too := _with_words(subjects, rest, later)):
        return described_too
    if not subjects:
        raise rest.unexpected()
    if sign in (":=", "=:") or (sign in ("=", r"\equiv") and _defines(subjects, rest)):
        if len(subjects) > 1:
            raise rest.error("define one name at a time", subjects[0].span)
        sides = subjects[0], rest.part(1)
        return [definition(*(sides[::-1] if sign == "=:" else sides))]
    if sign == ":" or (
        sign == r"\in" and rest.peek(1).text in ("C", r"\mathcal{C}") and rest.peek(2).text == "^"
    ):
        return [fact for subject in subjects for fact in _declared(subject.whole(), rest.part(0))]
    if sign == r"\in" and len(subjects) == 1 and (members := _tuple_in(subjects[0], rest)):
        return members
    terms = [DOTS if s.texts == [r"\dots"] else s.whole() for s in subjects]
    if sign in (r"\ll", r"\gg") and (rest.texts[1:] == ["1"] or not rest.wants("relation")):
        return [_small_or_large(term, rest.part(0)) for term in terms]
    span = None
    if DOTS in terms:
        terms, span = _general_entry(rest, terms)
    if sign in (r"\sim", r"\iid") or rest.next.kind == WORD:
        return described(terms, rest)
    if sign == r"\perp":
        others = [part.whole() for part in rest.part(1).split(r"\perp")]
        if len(terms) > 1 or (later and all(_sign_position(item) is None for item in later)):
            raise rest.error(r"list the variables, and write \text{ independent}", rest.span)
        return [apply("independent", *terms, *others)]
    if r"\dots" in rest.texts and (ordered := _ordered(terms, rest)):
        return ordered
    if continued := _continued(terms, rest, later):
        return continued
    facts = [fact for term in terms for fact in _chain(term, rest.part(0))]
    return [_within(fact, *span) if span else fact for fact in facts]


def _with_words(subjects: list[Parser], rest: Parser, later: list[Parser]) -> list[Term]:
    r"""`C > 0 \text{ is a constant}`, words with no subject, and words that end in a list."""
    cut = next((k for k, token in rest.outer if token.kind == WORD), None)
    if cut is None or rest.next.text in (r"\sim", r"\iid"):
        return []
    if cut:
        stated = _stated(subjects, rest.part(0, cut), [])
        return stated + _stated([subject.part(0) for subject in subjects], rest.part(cut), later)
    tokens = list(rest.tokens)
    if tokens[-1].kind != WORD and all(_sign_position(item) is None for item in later):
        for item in later:  # the Y of `\text{ are the densities of } X, Y`
            tokens += [Token(",", item.span[0], item.span[0]), *item.tokens]
        later.clear()
    terms = [DOTS if s.texts == [r"\dots"] else s.part(0).whole() for s in subjects]
    return described(_general_entry(rest, terms)[0] if DOTS in terms else terms, rest.over(tokens))


def _tuple_in(subject: Parser, rest: Parser) -> list[Term]:
    r"""`(x, y) \in [0, 1]^2` and `(x, k) \in \mathbb{R} \times \mathbb{N}`."""
    if subject.next.text != "(" or group_end(subject.tokens, 0) != len(subject.tokens):
        return []
    names, factors = subject.inside().split(","), rest.part(1).split(r"\times")
    power = [text for text in rest.texts[-4:] if text not in "{}"][-2:]
    if len(factors) == 1 and power == ["^", str(len(names))]:
        caret = max(k for k, text in enumerate(rest.texts) if text == "^")
        factors = [rest.part(1, caret) for _ in names]
    if len(names) < 2 or len(factors) != len(names):
        return []
    facts = [sets.membership(where, n.whole()) for n, where in zip(names, factors, strict=True)]
    for where in factors:
        where.finish()
    return facts


def _ordered(terms: list[Term], rest: Parser) -> list[Term]:
    r"""`a_1 \ge a_2 \ge \dots \ge a_n > 0`."""
    sides = rest.part(1).split(*RELATION_SIGNS)
    signs = [token.text for _, token in rest.outer if token.text in RELATION_SIGNS]
    cut = next((k for k, side in enumerate(sides[:-1]) if side.texts == [r"\dots"]), None)
    if cut is None or len(terms) > 1:
        return []
    listed = [terms[0], *(side.part(0).whole() for side in sides[:cut])]
    begin = next((k for k, term in enumerate(listed) if term.op == "sub"), cut)
    entries = [*listed[begin:], DOTS, sides[cut + 1].part(0).whole()]
    (entry, *more), span = _general_entry(rest, entries)
    used = {*signs[begin : cut + 2]}
    if more or not span or entry.args[1:] != span[:1] or len(used) > 1 or used == {r"\ne"}:
        raise rest.error("cannot tell what the dots stand for: write a_k \\ge a_{k+1}", rest.span)
    k, low, high = span
    following = Term("sub", (entry.args[0], k + 1), (f"{k.value}+1", False))
    steps = _within(apply(RELATION_SIGNS[signs[cut]], entry, following), k, low, high - 1)
    outer = [*listed[: begin + 1], DOTS, *(side.part(0).whole() for side in sides[cut + 1 :])]
    ends = zip(pairwise(outer), signs[:begin] + signs[cut:], strict=True)
    return [steps, *(apply(RELATION_SIGNS[sign], *pair) for pair, sign in ends if DOTS not in pair)]


def _small_or_large(subject: Term, rest: Parser) -> Term:
    r"""`x \ll 1` and `n \gg 1` as limits."""
    symbol = subject.args[0] if subject.op == "bars" else subject
    if rest.texts[1:] != ["1"] or symbol.op not in ("sym", "sub"):
        raise rest.error(r"state this as a limit, such as x \to 0", rest.span)
    if rest.next.text == r"\gg":
        return apply("tends", symbol, INFINITY)
    return apply("tends", symbol, 0, value=None if subject.op == "bars" else "+")


def _chain(left: Term, rest: Parser) -> list[Term]:
    links = []
    while relations.at_relation(rest):
        link, left = relations.relate(rest, left, rest.take())
        links += _flattened(link)
    rest.finish()
    if left.op == "num" and all(link.op == "eq" for link in links):
        return [link.with_args((link.args[0], left)) for link in links]  # each of them is that
    return links


def _continued(terms: list[Term], rest: Parser, later: list[Parser]) -> list[Term]:
    r"""`i = 1, \dots, n`, `x \ne 0, 1` and `0 < a, b < 1`, whose commas do not end them."""
    count = next(
        (k for k, item in enumerate(later) if _sign_position(item) is not None), len(later)
    )
    values, sign = later[:count], rest.next.text
    if not later or len(rest.split(*RELATION_SIGNS)) != 2:
        return []
    if sign in ("=", r"\ne") and values:
        texts = [value.texts for value in values]
        if [r"\dots"] in texts and "_" not in texts[0]:
            values = values[: texts.index([r"\dots"]) + 2]
        elif count < len(later):
            values = [v for v in values if all(token.kind != NAME for token in v.tokens)]
        if not values:
            return []
        del later[: len(values)]
        if spread := _BOTH_WAYS.fullmatch(
            ",".join("".join(v.texts) for v in (rest.part(1), *values))
        ):
            members = [apply("in", term, Term("integers")) for term in terms]
            if not spread[1]:
                members = [apply("and", m, apply("ne", m.args[0], ZERO)) for m in members]
            return members if sign == "=" else [apply("not", member) for member in members]
        listed = [DOTS if v.texts == [r"\dots"] else v.whole() for v in (rest.part(1), *values)]
        if sign == "=":
            return [apply("in", term, sets.enumerated(rest, listed)) for term in terms]
        if DOTS in listed:
            return [apply("not", apply("in", t, sets.enumerated(rest, listed))) for t in terms]
        return [apply("ne", term, value) for term in terms for value in listed]
    direction = next((signs for signs in _DIRECTIONS if sign in signs), ())
    if not direction or terms[0].free - {r"\pi"} or rest.part(1).whole().op not in ("sym", "sub"):
        return []
    names, closing = [rest.part(1), *values], None
    if count < len(later):
        cut = _sign_position(later[count]) or 0
        name, closing = later[count].part(0, cut), later[count].part(cut)
        lone = cut and closing.next.text in direction and name.whole().op in ("sym", "sub")
        if not lone or len(closing.split(*RELATION_SIGNS)) != 2:
            return []
        names.append(name)
    del later[: count + 1]
    middle = [name.part(0).whole() for name in names]
    facts = [apply(RELATION_SIGNS[sign], terms[0], name) for name in middle]
    return facts + [fact for name in middle if closing for fact in _chain(name, closing.part(0))]


def _general_entry(p: Parser, terms: list[Term]) -> tuple[list[Term], tuple[Term, ...] | None]:
    r"""`x_1, \dots, x_n` as `x_k`, with k and its bounds."""
    ended = terms if terms[-1] is not DOTS else [*terms, _replace_last_index(terms[0])]
    folded = close_dots(p, "max", ended, p.span[0])
    parts = folded.args if folded.op == "max" else (folded,)
    listed = [part.args[0] if part.op == "bigmax" else part for part in parts]
    bounded = folded.op == "bigmax" and ended is terms
    return listed, folded.args[1:] if bounded else None


def _replace_last_index(first: Term) -> Term:
    return first.with_args((*first.args[:-1], sym("n"))) if first.op == "sub" else first


def _within(fact: Term, k: Term, low: Term, high: Term) -> Term:
    if fact.op == "in" or fact.op == "tends":
        return fact
    return for_all(fact, [k.value], [apply("ge", k, low), apply("le", k, high)])


def _declared(name: Term, rest: Parser) -> list[Term]:
    if rest.is_total:  # relation[:](f, tends(domain, values)), or in(f, class)
        op, value = ("relation", ":") if rest.next.text == ":" else ("in", None)
        return [Term(op, (name, rest.part(1).statement()), value)]
    return _function(name, rest)


def _function(name: Term, rest: Parser) -> list[Term]:
    if rest.take().text == r"\in":
        return [apply("function", name, value=1)]
    parts = rest.part(1).split(r"\to")
    if len(parts) != 2 or name.op not in ("sym", "sub"):
        raise rest.error(r"declare a function as in f : \mathbb{R} \to \mathbb{R}", rest.span)
    arguments: list[Term] = []
    guards: list[Term] = []
    domains: list[Term] = []
    for factor in parts[0].split(r"\times"):
        u = sym("u" + "'" * len(arguments))
        facts = _flattened(sets.membership(factor, u))
        factor.finish()
        domains.append(_space(facts))
        sizes = domains[-1].args
        count = int(sizes[0].value) if len(sizes) == 1 and sizes[0].value in range(1, 10) else 0
        arguments += [sym(u.value + "'" * k) for k in range(count or 1)]
        guards += [] if count else [f for f in facts if f.args[1] != Term("reals")]
    value = apply("apply", name, *arguments, value=(0,) * len(arguments))
    facts = _flattened(sets.membership(parts[1], value))
    parts[1].finish()
    if any(f.op == "in" and f.args[1].op not in ("interval", "reals") for f in facts):
        raise rest.error("only functions with real values are supported", parts[1].span)
    bounds = [fact for fact in facts if fact.args[1].op != "reals"]
    letters = [argument.value for argument in arguments]
    spaces: tuple[Term, ...] = (_space(facts), *domains)
    spaces = spaces if any(space.args for space in spaces) else ()
    declared = apply("function", name, *spaces, value=len(arguments)).at(rest.span)
    return [declared, *(for_all(bound, letters, guards) for bound in bounds)]


def _space(facts: list[Term]) -> Term:
    """The numbers, vectors or matrices among which a set lies."""
    return facts[0].args[1] if facts[0].args[1].op == "reals" else Term("reals")


def _head(p: Parser) -> Term:
    """The left side of a definition, where a name before a bracket is always a function."""
    name = p.next.text
    own = Letters(functions=frozenset((name, name + "_")))
    return Parser(p.text, p.tokens, replace(p.reading, letters=own, in_assumption=True)).whole()


def parameters(head: Term) -> list[str]:
    return [a.value for a in head.args[1:] if a.op == "sym"] if head.op == "apply" else []


def _defines(subjects: list[Parser], rest: Parser) -> bool:
    """`f(x) = ...` defines f, unless f is declared or is on both sides."""
    subject, letters = subjects[0], rest.reading.letters
    name = subject.next.text
    if (
        len(subjects) > 1
        or subject.next.kind != NAME
        or rest.part(1).holds({*RELATION_SIGNS, r"\pmod", r"\bmod"})
    ):
        return False
    if rest.next.text == r"\equiv":
        return name not in rest.texts
    if (
        subject.texts[-1] != ")"
        or name in rest.texts
        or word_of(name)
        or name in "EPVI"
        or name[:5] == r"\math"
    ):
        return False
    rest.reading.consulted = True
    if name in letters.values or name in letters.arbitrary or subject.holds(("^", "'", "+", "-")):
        return False
    inside = subject.texts[subject.texts.index("(") + 1 : -1] if "(" in subject.texts else []
    plain = subject.texts[1] in ("(", "_") and all(t == "," or t in rest.texts for t in inside)
    return plain and len(parameters(head := _head(subject))) == len(head.args) - 1 > 0


def definition(left: Parser, right: Parser) -> Term:
    head = _head(left)
    names = parameters(head)
    right.bound = (*right.bound, *names)
    body = right.whole()
    start, end = sorted((left.span, right.span))[0][0], max(left.span[1], right.span[1])
    plain_call = (
        head.op == "apply" and len(set(names)) == len(head.args) - 1 and not any(head.value)
    )
    is_operator = left.next.text.startswith(r"\mathbb") and body.free.isdisjoint(names)
    if head.op in ("sym", "sub") or (plain_call and not is_operator):
        return Term("define", (head, body), " ".join(left.text[start:end].split()), (start, end))
    return Term("eq", (left.part(0).whole(), body), None, (start, end))
