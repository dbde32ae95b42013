import pytest

DOCUMENT = """
<!-- audit: claim square -->

$$ (a + 1)^2 = a^2 + 2 a + 1 $$

<!-- audit: claim slip -->

$$ (a + 1)^2 = a^2 + 1 $$

<!-- audit: given -->

$$ a + b = 3 $$
"""


@pytest.fixture
def claims(project):
    project.write("pyproject.toml", "[tool.lemmata]\npaths = ['notes.md', 'a.py']")
    project.write("notes.md", DOCUMENT)
    project.probes("a.py", "Probe('fine')\nProbe('crash', lambda: os._exit(3))")
    return project


def test_pytest_with_xdist_gives_the_results_of_an_audit(claims):
    assert claims.pytest("-n", "2", "--lemmata-report", "out") == 1
    assert "2 failed, 2 passed, 1 skipped" in claims.out
    assert "notes.md:7: refuted [slip]" in claims.out
    assert claims.lemmata("audit") == 1
    assert claims.results("out") == claims.results()


def test_claims_are_selected_like_tests(claims):
    assert claims.pytest("-k", "fine or square") == 0
    assert "2 passed, 3 deselected" in claims.out
    assert claims.pytest("a.py::fine", "notes.md::square") == 0
    assert "2 passed" in claims.out


def test_claims_are_discovered_without_configuration(project):
    project.write("marked.md", DOCUMENT)
    project.write("unmarked.md", "$$ (a + 1)^2 = a^2 + 2 a + 1 $$")
    project.write("a.py", "from lemmata import claim\nclaim('c', 'x + x = 2 x')")
    project.write("b.py", "import lemmata, pytest\npytest.importorskip('not_installed')")
    project.write("train.py", "open('ran', 'w')")
    assert project.pytest("--collect-only") == 0
    files = {line.partition("::")[0] for line in project.out.splitlines() if "::" in line}
    assert files == {"marked.md", "a.py"}
    assert not (project.folder / "ran").exists()


def test_a_marked_fragment_is_read_with_its_paper(project):
    project.write(
        "paper/main.tex",
        r"""
        \documentclass{article}
        \newcommand{\twice}[1]{2 #1}
        \begin{document}
        \input{part}
        \end{document}
        """,
    )
    project.write("paper/part.tex", "% audit: claim c\n\\[ x + x = \\twice{x} \\]")
    assert project.pytest() == 0
    assert "1 passed" in project.out


def test_given_tests_are_recorded(project):
    project.write(
        "test_own.py",
        """
        import pytest
        from hypothesis import assume, given, settings, strategies as st

        @pytest.mark.lemmata("commutes")
        @settings(max_examples=7, derandomize=True, deadline=None)
        @given(st.integers(), st.integers())
        def test_commutes(a, b):
            assert a + b == b + a

        @settings(derandomize=True, deadline=None)
        @given(st.integers(0, 100))
        def test_small(n):
            assert n < 10

        @given(st.booleans())
        def test_void(flag):
            assume(False)

        def test_plain():
            pass
        """,
    )
    assert project.pytest("--lemmata-report", "out") == 1
    assert project.verdicts("out") == {
        "commutes": "tested",
        "test_own.py::test_small": "refuted",
        "test_own.py::test_void": "open",
    }
    results = project.results("out")
    assert results["commutes"]["points"] == 7
    assert results["test_own.py::test_small"]["counterexample"]["at"] == {"n": "10"}


def test_a_project_without_claims_loads_only_the_hooks(project):
    project.write("README.md", "$$ x = y $$")
    project.write(
        "test_plain.py",
        """
        import sys
        def test_modules():
            ours = {name for name in sys.modules if name.startswith("lemmata")}
            assert ours == {"lemmata", "lemmata.pytest_plugin"}
        """,
    )
    assert project.pytest() == 0


def test_a_claim_inside_a_test_function_does_not_pass_unchecked(project):
    project.write(
        "test_a.py", 'from lemmata import claim\ndef test_it():\n    claim("c", "x = 2x")\n'
    )
    assert project.pytest() == 1
    assert "c was not checked" in project.out


def test_what_no_audit_reads_fails_under_pytest_too(project):
    project.write("pyproject.toml", "[tool.lemmata]\npaths = ['.']")
    project.write("notes.org", "% audit: claim\n\\[ 1 = 2 \\]")
    project.write("conftest.py", "from lemmata import claim\nclaim('c', 'x = 2 x')")
    assert project.pytest() == 1
    assert "2 failed" in project.out
