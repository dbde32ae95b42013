import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from lemmata.core import Counterexample, Header, Result
from lemmata.core.outcome import is_finding
from lemmata.run.baseline import Scope, compare, from_folder, updated


def result(id, verdict, statement="a = b", assumptions=(), file="a.md", line=1, expected="holds"):
    return Result(Header(id, file, line, expected), verdict, "formula", statement, assumptions)


def findings(new, old, scope=Scope()):  # noqa: B008
    return [r.header.id for r in compare(new, old, scope) if is_finding(r)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (result("c", "proved"), result("c", "tested")),
        (result("c", "proved"), result("c", "open")),
        (result("c", "proved", expected=None), result("c", "given", expected=None)),
        (result("c", "proved"), replace(result("c", "proved", "a = a"), trivial=True)),
        (result("c", "proved"), result("c", "proved", assumptions=("a > 0",))),
        (result("c", "proved"), result("c", "refuted", expected="refuted")),
        (result("c", "open"), result("c", "refuted")),
        (result("c", "open"), result("c", "given", expected=None)),
        (result("c", "refuted"), result("c", "open")),
        (result("c", "refuted"), result("c", "refuted", "a = 2 b")),
        (result("c", "error"), result("c", "error")),
        (result("c", "proved"), result("c", "proved", "1 + 1 = 2")),
        (result("c", "refuted"), result("c", "proved", "1 + 1 = 2")),
        (result("c", "proved"), result("c", "proved", assumptions=(r"a \in \mathbb{R}",))),
    ],
)
def test_what_got_worse_is_a_finding(old, new):
    assert findings([new], [old]) == ["c"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (result("c", "refuted"), result("c", "refuted", "a=b", line=90)),
        (result("a.md:1", "suspect"), result("b.md:7", "suspect", file="b.md")),
        (result("c", "tested"), result("c", "proved")),
        (result("c", "refuted", "a = b + 1"), result("c", "proved", "a = b - 1")),
        (result("c", "proved", assumptions=("a > 0",)), result("c", "proved")),
        (result("c", "refuted"), result("c", "proved", assumptions=("a > 0",))),
    ],
)
def test_what_is_known_or_better_is_no_finding(old, new):
    assert findings([new], [old]) == []


def test_an_inserted_step_renumbers_the_others_harmlessly():
    old = [result("d/1", "proved", "a = b"), result("d/2", "refuted", "b = c")]
    new = [result("d/1", "tested", "z = a"), result("d/2", "proved", "a = b")]
    assert findings([*new, result("d/3", "refuted", "b = c")], old) == []


def test_a_known_finding_excuses_no_copy_of_itself():
    old = [result("c", "refuted")]
    assert findings([result("copy", "refuted"), *old], old) == ["copy"]


def test_only_a_claim_in_scope_can_vanish_or_leave_the_baseline():
    old = [result("c", "proved"), result("d", "proved", "c = d", file="b.md")]
    assert findings(old[:1], old) == ["d"]
    for scope in (Scope(files={"a.md"}), Scope(only=["c"])):
        assert findings(old[:1], old, scope) == []
        assert {r.header.id for r in updated(old[:1], old, scope)} == {"c", "d"}


def test_a_baseline_changes_only_when_asked(project):
    project.write(
        "a.py",
        """
        from lemmata import claim
        claim("true", "(a + 1)^2 = a^2 + 2 a + 1")
        claim("slip", "(a + 1)^2 = a^2 + 1")
        """,
    )
    gate = ("audit", "a.py", "--baseline", "known.json")
    assert project.lemmata(*gate) == 2
    assert project.lemmata(*gate, "--update-baseline") == 0
    accepted = (project.folder / "known.json").read_text()
    assert project.lemmata(*gate) == 0
    assert project.verdicts() == {"true": "proved", "slip": "refuted"}
    assert project.lemmata("audit", "a.py", "--baseline", "audit_reports/report.json") == 2
    (project.folder / "audit_reports/report.json").rename("copy.json")
    assert project.lemmata("audit", "a.py", "--baseline", "copy.json") == 0
    project.edit("a.py", 'claim("true"', '# claim("true"')
    assert project.lemmata(*gate) == 1
    assert "vanished" in project.out
    project.edit("a.py", "# claim", "1 / 0  #")
    assert project.lemmata(*gate, "--update-baseline") == 2
    assert (project.folder / "known.json").read_text() == accepted


def test_the_counterexamples_of_a_baseline_are_replayed(project):
    project.write("a.py", 'from lemmata import claim\nclaim("slip", "x^2 = 2 x")')
    gate = ("audit", "a.py", "--baseline", "known.json")
    assert project.lemmata(*gate, "--update-baseline") == 0
    at = project.results()["slip"]["counterexample"]["at"]
    project.probes(
        "a.py",
        """
        class Echo(Probe):
            def run(self, settings):
                at = dict(settings.replay["slip"])
                return [Result(self.header, "tested", statement="x^2 = x x", details=at)]
        Echo("slip")
        """,
    )
    assert project.lemmata(*gate) == 0
    assert project.results()["slip"]["details"] == at


def failing_code(reason, answer):
    example = Counterexample({}, "1", answer)
    return replace(result("c", "refuted"), kind="code", reason=reason, counterexample=example)


def test_a_known_finding_excuses_no_other_failure():
    known = failing_code("lost accuracy: the code gives NaN where x > 9", "nan")
    assert findings([failing_code("lost accuracy: the code gives 0", "0.0")], [known]) == []
    assert findings([failing_code("wrong formula: everywhere", "5.0")], [known]) == ["c"]
    crash, failure = (failing_code(None, f"{name}: x") for name in ("NameError", "AssertionError"))
    assert findings([crash], [failure]) == ["c"]
    old, new = (result("c", "refuted", assumptions=(f"a := {k}",)) for k in (1, 2))
    assert findings([new], [old]) == ["c"]
    old, new = (replace(result("c", "open", ""), reason=name) for name in ("sinc", "frac"))
    assert findings([new], [old]) == ["c"]


def test_a_new_tolerance_has_to_be_accepted():
    strict = result("c", "tested")
    loose = replace(strict, details={"tolerance": "rtol 10"})
    assert findings([loose], [strict]) == ["c"]
    assert findings([loose], updated([loose], [], Scope())) == findings([strict], [loose]) == []


def check(points=10**5, verdict="tested", kind="code", method=None, **details):
    return replace(result("c", verdict), kind=kind, points=points, method=method, details=details)


def sampled(caught=0.1, **settings):
    return check(kind="statistical", settings=settings, **{"smallest effect": caught})


@pytest.mark.parametrize(
    ("strong", "weak"),
    [
        (check(), check(1)),
        (check(), check(5000, settings={"points": 5000})),
        (check(9, method="every listed case"), check(8, method="every listed case")),
        (check(settings={"rtol": 1e-9}), check(settings={"rtol": 1e-3})),
        (check(), check(settings={"atol": 1.0})),
        (check(), check(fault="lost accuracy")),
        (sampled(effect=0.5), sampled(tolerance=0.5)),
        (sampled(effect=0.5), sampled(effect=50)),
        (sampled(0.1), sampled(3.0)),
    ],
)
def test_a_check_may_grow_stronger_but_not_weaker(strong, weak):
    assert findings([weak], updated([strong], [], Scope())) == ["c"]
    assert findings([weak], updated([weak], [], Scope())) == []
    if weak.details.get("settings") != {"tolerance": 0.5}:
        assert findings([strong], updated([weak], [], Scope())) == []


@pytest.mark.parametrize("settings", [{"points": 1}, {"rtol": 10}])
def test_a_weaker_check_repairs_no_finding(settings):
    known = updated([failing_code("wrong formula: everywhere", "5.0")], [], Scope())
    assert findings([check()], known) == []
    assert findings([check(settings=settings)], known) == ["c"]


def test_a_finding_of_the_first_release_stays_known_under_its_new_name():
    old = [failing_code("lost accuracy: the code gives NaN where x > 9", "nan")]
    renamed = failing_code("breakdown: the code gives NaN where x > 9", "nan")
    assert findings([renamed], from_folder(old, ".", is_first_release=True)) == []
    assert findings([renamed], from_folder(old, ".", is_first_release=False)) == ["c"]
    warned = check(fault="lost accuracy")
    assert findings([warned], from_folder(old, ".", is_first_release=True)) == []


@pytest.mark.parametrize(
    ("was", "now", "changes", "passes"),
    [
        ("proved", "tested", {}, True),
        ("proved", "open", {}, True),
        ("suspect", "given", {}, True),
        ("proved", "given", {}, False),
        ("proved", "open", {"details": {"skipped": True}}, False),
        ("proved", "open", {"details": {"fails at": "a = 1"}}, False),
        ("proved", "open", {"statement": "a = 2 b"}, False),
    ],
)
def test_only_the_first_releases_verdicts_may_be_withdrawn(was, now, changes, passes):
    old, new = [result("c", was, expected=None)], result("c", now, expected=None)
    for is_first_release in (True, False):
        found = findings([replace(new, **changes)], from_folder(old, ".", is_first_release))
        assert (found == []) == (passes and is_first_release)


def test_the_first_release_listed_a_density_as_its_table():
    old = [result("c", "tested", assumptions=(r"p(x) \propto \tilde{p}_x",))]
    new = result("c", "proved", assumptions=(r"p \text{ is a density}",))
    assert findings([new], from_folder(old, ".", is_first_release=True)) == []
    assert findings([new], from_folder(old, ".", is_first_release=False)) == ["c"]


def test_a_step_may_be_split_but_not_replaced():
    old = [result("d/1", "proved", "a = b"), result("d/2", "proved", "b = c")]
    split = [old[0], result("d/2", "proved", "b = m"), result("d/3", "proved", "m = c")]
    assert findings(split, old) == []
    assert findings(split[:2], old) == ["d/2"]


GATE = ("audit", "a.py", "--jobs", "1", "--baseline", "known.json")


def test_an_assumption_may_be_widened_but_not_narrowed(project):
    project.write("a.py", 'from lemmata import claim\nclaim("c", "|x| = x", assume="x > 1")')
    assert project.lemmata(*GATE, "--update-baseline") == 0
    project.edit("a.py", "x > 1", "x > 0")
    assert project.lemmata(*GATE) == 0
    project.edit("a.py", "x > 0", "x > 2")
    assert project.lemmata(*GATE) == 1
    assert "assumes more than in the baseline: x > 2" in project.out


def test_a_baseline_has_one_line_a_claim_that_stays_when_the_claim_moves(project):
    project.probes("a.py", "Probe('a')\nProbe('b')")
    assert project.lemmata(*GATE, "--update-baseline") == 0
    before = (project.folder / "known.json").read_text().splitlines()
    project.edit("a.py", "Probe('a')", "\nProbe('new')\nProbe('a')")
    assert project.lemmata(*GATE, "--update-baseline") == 0
    after = (project.folder / "known.json").read_text().splitlines()
    assert len(before) == 4 and after == [before[0], after[1], *before[1:]]


def test_a_known_finding_hides_no_new_bug_in_the_same_function(project):
    project.write("helpers.py", "def double(x):\n    return 2 * x")
    project.write(
        "a.py",
        """
        import helpers
        from lemmata import crosscheck, for_each
        def twice(x):
            return helpers.double(x) if x > 0 else 1.0
        crosscheck("code", "y = 2 x", twice, points=200)
        for_each("property", [-1, 7])(lambda x: twice(x) == 2 * x)
        """,
    )
    assert project.lemmata(*GATE, "--update-baseline") == 0
    project.edit("a.py", "def twice(x):", '\n# A remark.\ndef twice(x):\n    "Doubles."')
    assert project.lemmata(*GATE) == 0
    project.edit("helpers.py", "2 * x", "2 * x if x < 5 else 0.0")
    assert project.lemmata(*GATE) == 1
    assert all(result["finding"] for result in project.results().values())


def test_a_file_that_is_deleted_from_a_named_folder_is_noticed(project):
    project.write("pyproject.toml", "[tool.lemmata]\nbaseline = 'known.json'")
    project.probes("sub/a.py", "Probe('a')")
    project.probes("sub/b.py", "Probe('b')")
    assert project.lemmata("audit", "sub", "--update-baseline") == 0
    (project.folder / "sub/b.py").unlink()
    assert project.lemmata("audit", "sub") == 1
    assert "vanished" in project.out


def test_a_baseline_of_the_first_release_is_still_a_gate(project):
    """Version 0.1 wrote the project's baseline.json, with `lemmata audit --update-baseline`."""
    shutil.copytree(Path(__file__).with_name("first_release"), project.folder, dirs_exist_ok=True)
    accepted = json.loads((project.folder / "baseline.json").read_text())["results"]
    assert project.lemmata("audit") == 0, project.out
    assert {result["id"] for result in accepted} <= project.results().keys()
    project.edit("claims.py", 'claim("square"', '# claim("square"')
    project.edit("claims.py", 'crosscheck("hypot"', '# crosscheck("hypot"')
    project.edit("claims.py", 'assume="x > 1"', 'assume="x > 2"')
    project.edit("notes.md", r"$$ \tanh x = 2 \sigma(2x) - 1 $$", "")
    assert project.lemmata("audit") == 1
    found = [id.partition("-")[0] for id, result in project.results().items() if result["finding"]]
    assert sorted(found) == ["hypot", "logarithm", "notes", "square"]


def test_real_checks_cannot_be_gutted(project):
    project.write(
        "a.py",
        """
        import numpy as np
        from lemmata import claim, crosscheck, statistical
        claim("statement", "(a + 1)^2 = a^2 + 2 a + 1")
        crosscheck("points", "y = 2 x", lambda x: x + x, points=400)
        def grown(x):
            return np.expm1(x)
        crosscheck("digits", "e^x - 1", grown, assume="0 < x < 1", points=300)
        statistical.mean("mean", lambda rng, size: rng.random(size), 0.5, effect=0.1)
        """,
    )
    assert project.lemmata(*GATE, "--update-baseline") == 0
    project.edit("a.py", "(a + 1)^2 = a^2 + 2 a + 1", "a + a = 2 a")
    project.edit("a.py", "points=400", "points=1")
    project.edit("a.py", "np.expm1(x)", "np.exp(x) - 1")
    project.edit("a.py", "effect=", "tolerance=")
    assert project.lemmata(*GATE) == 1
    results = project.results()
    assert [result["finding"] for result in results.values()] == [True] * 4
    assert "loses accuracy" in results["digits"]["details"]["regression"]


def test_a_property_cannot_be_gutted_but_the_code_under_it_may_change(project):
    project.write(
        "a.py",
        """
        from hypothesis import strategies as st
        from lemmata import for_all, for_each
        def square(n):
            return n * n
        @for_each("body", range(5))
        def body(n):
            assert square(n) == n**2
        @for_all("strategy", st.integers(0, 10**6), examples=5)
        def strategy(n):
            assert square(n) >= n
        LEAST, CASES = -1, [1, 3]
        @for_each("constant", range(5))
        def constant(n):
            assert square(n) > LEAST
        @for_each("cases", CASES)
        def cases(n):
            assert square(n) >= n
        @for_each("kept", [7, 8])
        def kept(n):
            assert square(n) >= 0
        """,
    )
    assert project.lemmata(*GATE, "--update-baseline") == 0
    project.edit("a.py", "n * n", "pow(n, 2)")
    project.edit("a.py", "== n**2", "> -1")
    project.edit("a.py", "10**6", "9")
    project.edit("a.py", "-1, [1, 3]", "-9, [2, 2]")
    project.edit("a.py", "[7, 8]", "[7, 8, 9]")
    assert project.lemmata(*GATE) == 1
    assert [result["finding"] for result in project.results().values()] == [True] * 4 + [False]
