from dataclasses import replace

import pytest

from lemmata.core import Counterexample, Header, Result
from lemmata.core.outcome import is_finding
from lemmata.run.baseline import Scope, compare, updated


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
        (result("c", "proved"), result("c", "proved", "x = b", (r"x \in \mathbb{R}",))),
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
                return [Result(self.header, "tested", details=dict(settings.replay["slip"]))]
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
