import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st

from lemmata.core import Check, Settings, UsageError
from lemmata.crosschecks.properties import for_all, for_each


def run(check, seed=0):
    assert isinstance(check, Check)
    (result,) = check.run(Settings(seed=seed))
    return result


def test_a_true_property_is_tested_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    @for_all("commutes", st.integers(), b=st.integers(), examples=30)
    def commutes(a, b):
        """Sums commute, 100% of the time."""
        assert a + b == b + a

    result = run(commutes)
    assert (result.verdict, result.kind, result.points) == ("tested", "code", 30)
    assert result.statement == r"\text{Sums commute, 100\% of the time.}"
    assert result.header.file == __file__
    assert not list(tmp_path.iterdir())


def test_the_counterexample_is_the_shrunk_input():
    result = run(for_all("small", st.lists(st.integers()))(lambda xs: np.array(xs) < 10))
    assert result.verdict == "refuted"
    assert result.counterexample.at == {"xs": "[10]"}


def test_the_seed_decides_the_inputs():
    def drawn(seed):
        seen = []
        run(for_all("seen", st.floats(0, 1), examples=20)(lambda x: seen.append(x)), seed)
        return seen

    assert drawn(1) == drawn(1) != drawn(2)


def test_no_valid_example_is_open():
    assert (
        run(for_all("none", st.integers(), examples=5)(lambda n: assume(False))).verdict == "open"
    )
    assert run(for_each("empty", list)(lambda case: True)).verdict == "open"


def test_a_failure_that_does_not_repeat_is_open():
    answers = iter([False])
    assert run(for_all("flaky", st.integers())(lambda n: next(answers, True))).verdict == "open"


def test_an_exception_refutes_but_does_not_satisfy_a_negative_control():
    assert run(for_each("a", [1, 0])(lambda n: 1 / n > 0)).counterexample.at == {"n": "0"}
    assert run(for_each("b", [0], expected="refuted")(lambda n: 1 / n > 0)).verdict == "open"
    assert run(for_each("c", [-1], expected="refuted")(lambda n: 1 / n > 0)).verdict == "refuted"


def test_cases_are_unpacked_and_survive_a_second_run():
    check = for_each("pairs", ((a, a + 1) for a in range(4)))(lambda a, b: a < b)
    assert run(check).points == run(check).points == 4


def test_a_property_whose_body_would_not_run_is_refused():
    with pytest.raises(UsageError, match="never run"):
        for_each("lazy", [1])(lambda n: (yield))


@pytest.mark.parametrize("answer", [(False, "why"), {"ok": False}, 0.5, np.array([]) > 0, iter(())])
def test_an_answer_that_is_no_truth_value_passes_nothing(answer):
    assert run(for_each("p", [1])(lambda _: answer)).verdict == "open"


def test_a_list_of_truth_values_holds_only_if_all_do():
    assert run(for_each("p", [1])(lambda _: [True, False])).verdict == "refuted"


@pytest.mark.parametrize("code", ["__import__('not_installed')", "open('no/file')", "misspelt"])
def test_a_property_that_cannot_run_refutes_nothing(code):
    assert run(for_each("p", [1])(lambda _: eval(code))).verdict == "error"
    assert run(for_all("p", st.booleans())(lambda _: eval(code))).verdict == "error"


def test_a_property_that_does_not_take_its_inputs_refutes_nothing():
    with pytest.raises(TypeError):
        run(for_all("p", st.booleans(), st.booleans())(lambda only: True))


def test_the_inputs_do_not_depend_on_the_modules_that_are_loaded(project):
    project.write("numbers_of_mine.py", f"NUMBERS = {[k + 0.5 for k in range(200)]}")
    for name, module in (("a", "math"), ("b", "numbers_of_mine")):
        project.write(
            f"{name}.py",
            f"""
            import {module}
            from hypothesis import strategies as st
            from lemmata import for_all
            @for_all("seen", st.floats(0, 200), examples=300)
            def seen(x):
                print(x, file=open("{name}.txt", "a"))
            """,
        )
        assert project.lemmata("audit", f"{name}.py") == 0
    assert (project.folder / "a.txt").read_text() == (project.folder / "b.txt").read_text()
