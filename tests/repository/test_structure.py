"""The rules that keep a verdict trustworthy, read off the source."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STAGES = [
    "core", "kernel", "theories", "syntax", "elaborate", "search", "provers", "crosschecks",
    "explain", "review", "run", "report",
]  # fmt: skip
DECISIVE = {"proved", "refuted"}


@cache
def modules(folder):
    files = sorted((ROOT / folder).rglob("*.py"))
    assert files
    return {file.relative_to(ROOT): ast.parse(file.read_bytes()) for file in files}


def imported(file, tree):
    """The absolute names that a module imports, inside functions too."""
    package = ".".join(["lemmata", *file.parent.parts]).replace("lemmata.lemmata", "lemmata")
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def forbidden(folder, banned, but=()):
    found = (
        (file, name) for file, tree in modules(folder).items() for name in imported(file, tree)
    )
    return [f"{f}: {n}" for f, n in found if within(n, *banned) and not within(n, *but)]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_imports_only_the_stages_above_it(stage):
    above = [f"lemmata.{name}" for name in STAGES[: STAGES.index(stage) + 1]]
    assert forbidden(f"lemmata/{stage}", ["lemmata"], but=above) == []


@pytest.mark.parametrize("stage", ["core", "kernel", "theories"])
def test_the_kernel_leans_on_no_fallible_library(stage):
    fallible = ["sympy", "numpy", "scipy", "mpmath", "hypothesis", "z3"]
    assert forbidden(f"lemmata/{stage}", fallible) == []


def test_no_modules_import_each_other_in_a_circle():
    """An import inside a function counts. One that only the type checker follows does not."""
    trees = {
        ".".join(file.with_suffix("").parts).removesuffix(".__init__"): (file, tree)
        for file, tree in modules("lemmata").items()
    }
    graph = {}
    for name, (file, tree) in trees.items():
        running = [
            part
            for part in tree.body
            if not (isinstance(part, ast.If) and ast.unparse(part.test) == "TYPE_CHECKING")
        ]
        found = imported(file, ast.Module(running, []))
        graph[name] = {n if n in trees else n.rpartition(".")[0] for n in found} - {name}
    TopologicalSorter(graph).prepare()  # raises CycleError, which names the modules


def test_the_engine_knows_no_paper():
    casebook = ["lemmata.derivations", "lemmata.numerics", "lemmata.properties"]
    assert forbidden("lemmata", [*casebook, "derivations", "numerics"]) == []


def test_the_two_sides_of_a_cross_check_are_independent():
    assert forbidden("derivations", ["lemmata.numerics", "lemmata.properties", "numerics"]) == []
    assert forbidden("numerics", ["lemmata", "derivations", "sympy"], ["lemmata.numerics"]) == []


def written_verdicts(tree):
    """The lines on which a decisive verdict, spelt out, goes into a result."""
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        values = [keyword.value for keyword in call.keywords if keyword.arg == "verdict"]
        name = ast.unparse(call.func).rpartition(".")[2]
        values += call.args[1:2] if name == "Result" else []
        for value in values:
            options = [value.body, value.orelse] if isinstance(value, ast.IfExp) else [value]
            if any(isinstance(o, ast.Constant) and o.value in DECISIVE for o in options):
                yield call.lineno


def test_only_the_kernel_writes_proved_and_refuted():
    sources = {**modules("lemmata"), **modules("derivations"), **modules("tests/properties")}
    makers = {file.as_posix() for file, tree in sources.items() if any(written_verdicts(tree))}
    assert makers == {"lemmata/kernel/verdicts.py"}


def test_only_the_kernel_makes_evidence_that_trusts_nothing():
    """Anything else names itself as an `Oracle`, or brings one of the kernel's certificates."""
    makers = set()
    for file, tree in modules("lemmata").items():
        for node in ast.walk(tree):
            called = [node.func] if isinstance(node, ast.Call) else []
            names = {ast.unparse(n).rpartition(".")[2] for n in called}
            bases = {ast.unparse(n).rpartition(".")[2] for n in getattr(node, "bases", ())}
            if names & {"Witness", "NormalForm"} or bases & {"Certificate", "Congruence"}:
                makers.add(file.parts[1])
    assert makers == {"kernel"}


def test_the_exact_versions_name_no_url():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    assert pins and [pin for pin in pins if "==" not in pin or {"/", "@"} & set(pin)] == []


ENGINE = ["kernel", "search", "provers"]


@pytest.mark.parametrize("stage", [*ENGINE, "theories"])
def test_the_engine_reads_no_latex(stage):
    readers = ["lemmata.syntax", "lemmata.elaborate.formulas", "lemmata.elaborate.documents"]
    assert forbidden(f"lemmata/{stage}", readers) == []


@pytest.mark.parametrize("stage", [*ENGINE, "theories", "explain", "crosschecks"])
def test_only_elaboration_knows_what_a_letter_stands_for(stage):
    assert forbidden(f"lemmata/{stage}", ["lemmata.elaborate.conventions"]) == []


def is_letters(node):
    """A letter, a run of letters or a Greek one, alone or in a collection."""
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("set", "frozenset", "tuple"):
        return any(isinstance(a, ast.Constant) and isinstance(a.value, str) for a in node.args)
    parts = node.elts if isinstance(node, ast.Tuple | ast.Set | ast.List) else [node]
    texts = [p.value for p in parts if isinstance(p, ast.Constant) and isinstance(p.value, str)]
    return any(re.fullmatch(r"[A-Za-z]|\\[A-Za-z]+", text) for text in texts)


def letter_tests(tree):
    """The lines that ask which letter a symbol's name is, or what case it is in."""
    for node in ast.walk(tree):
        if (isinstance(node, ast.Attribute) and node.attr in ("isupper", "islower")) or (
            isinstance(node, ast.Call) and is_letters(node)
        ):
            yield node.lineno
        elif isinstance(node, ast.Compare) and re.search(
            r"name|letter|base|free", ast.unparse(node.left)
        ):
            right = node.comparators[0]
            is_run = isinstance(node.ops[0], ast.In | ast.NotIn) and isinstance(right, ast.Constant)
            if is_run or is_letters(right):
                yield node.lineno


def test_letter_tests_are_recognised():
    lines = ['name in "ijk"', 'k <= set("mn")', r'name == r"\eta"', "k.isupper()", 'op == "add"']
    assert sorted(letter_tests(ast.parse("\n".join(lines)))) == [1, 2, 3, 4]


@pytest.mark.parametrize("stage", ["core", *ENGINE, "explain", "crosschecks", "elaborate/sequents"])
def test_nothing_after_elaboration_tests_a_letter(stage):
    found = modules(f"lemmata/{stage}").items()
    assert [f"{file}:{line}" for file, tree in found for line in letter_tests(tree)] == []
