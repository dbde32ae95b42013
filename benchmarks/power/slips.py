"""The small slips that can be planted in a Python source file, one at a time."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from hashlib import sha256

KINDS = ("sign", "factor", "off by one", "swapped operands", "dropped term")
LOGICAL_KINDS = ("boundary", "negated condition", "dropped condition")

_OTHER_SIGN = {ast.Add: ast.Sub, ast.Sub: ast.Add}
_OTHER_BOUNDARY = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
_WORDING = (ast.JoinedStr, ast.Raise, ast.pattern)


@dataclass(frozen=True)
class Slip:
    file: str
    kind: str
    line: int
    column: int
    last_line: int
    before: str
    after: str
    key: str
    """Names the slip, and stays the same when other parts of the file are edited."""
    position: tuple[int, int]
    """Which node of the file, and which of that node's variants."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line} {self.kind}: {self.before} -> {self.after}"


def slips_in(source: str, file: str, kinds: Collection[str] = KINDS) -> list[Slip]:
    """Every slip of these kinds, except in annotations, patterns and error messages."""
    slips, seen, lines = [], Counter[str](), source.splitlines()
    for index, (node, parent) in enumerate(_nodes(ast.parse(source))):
        for number, (kind, variant) in enumerate(_variants(node, parent)):
            before, after = ast.unparse(node), ast.unparse(variant)
            if kind in kinds and before != after:
                name = f"{file}|{lines[node.lineno - 1].strip()}|{before}|{after}"
                seen[name] += 1
                key = sha256(f"{name}|{seen[name]}".encode()).hexdigest()[:12]
                span = node.lineno, node.col_offset, node.end_lineno
                slips.append(Slip(file, kind, *span, before, after, key, (index, number)))
    return slips


def shuffled(slips: Iterable[Slip], seed: int) -> list[Slip]:
    """In a uniformly random order, which an edit elsewhere does not disturb."""
    return sorted(slips, key=lambda slip: sha256(f"{seed}|{slip.key}".encode()).digest())


def planted(source: str, slip: Slip) -> ast.Module:
    """The file with the slip in it, ready for `compile`. Line numbers are kept."""
    tree = ast.parse(source)
    target, parent = list(_nodes(tree))[slip.position[0]]
    _, variant = list(_variants(target, parent))[slip.position[1]]

    class Plant(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return ast.copy_location(variant, node) if node is target else self.generic_visit(node)

    return ast.fix_missing_locations(Plant().visit(tree))


def _nodes(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    types = [getattr(parent, field, None) for field in ("annotation", "returns")]
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, _WORDING) and node not in types:
            yield node, parent
            yield from _nodes(node)


def _variants(node: ast.AST, parent: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    match node:
        case ast.BinOp(ast.Constant(str())) | ast.BinOp(right=ast.Constant(str())):
            pass  # wording, not arithmetic
        case ast.BinOp(left, op, right):
            if type(op) in _OTHER_SIGN:
                yield "sign", _with(node, op=_OTHER_SIGN[type(op)]())
                yield "dropped term", left
                negative = isinstance(op, ast.Sub)
                yield "dropped term", ast.UnaryOp(ast.USub(), right) if negative else right
            if _is_product(node) and not _is_product(parent):
                yield "factor", ast.BinOp(ast.Constant(2), ast.Mult(), node)
            if isinstance(op, _ORDERED):
                yield "swapped operands", ast.BinOp(right, op, left)
        case ast.AugAssign(op=op) if type(op) in _OTHER_SIGN:
            yield "sign", _with(node, op=_OTHER_SIGN[type(op)]())
            yield "dropped term", ast.Pass()
        case ast.UnaryOp(ast.USub(), operand):
            yield "sign", operand
        case ast.Constant(value) if type(value) is int:
            yield "off by one", ast.Constant(value + 1)
        case ast.Constant(value) if type(value) is float:
            yield "factor", ast.Constant(2 * value)
        case ast.Compare(left, [op], [right]) if type(op) in _OTHER_BOUNDARY:
            yield "swapped operands", ast.Compare(right, [op], [left])
            yield "boundary", _with(node, ops=[_OTHER_BOUNDARY[type(op)]()])
        case ast.BoolOp(op, values):
            for k in range(len(values)):
                rest = values[:k] + values[k + 1 :]
                yield "dropped condition", ast.BoolOp(op, rest) if rest[1:] else rest[0]
    if isinstance(parent, ast.If | ast.IfExp) and node is parent.test:
        yield "negated condition", ast.UnaryOp(ast.Not(), node)


def _is_product(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div | ast.MatMult)


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy(node)
    vars(changed).update(fields)
    return changed
