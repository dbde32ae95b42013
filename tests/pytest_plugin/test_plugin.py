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
            ours = {name for name in sys.modules if name.startswith("lemmata.")}
            assert {name.split(".")[1] for name in ours} == {"pytest_plugin"}
            assert "lemmata.pytest_plugin.items" not in ours
        """,
    )
    assert project.pytest() == 0


def test_a_claim_inside_a_test_function_does_not_pass_unchecked(project):
    project.write(
        "test_a.py", 'from lemmata import claim\ndef test_it():\n    claim("c", "x = 2x")\n'
    )
    project.write(
        "test_b.py",
        "import pytest, lemmata\n@pytest.fixture(params=['x = 2x'])\n"
        "def made(request):\n    return lemmata.claim(request.param, request.param)\n"
        "def test_it(made): pass",
    )
    assert project.pytest() == 1
    assert "x = 2x was not checked" in project.out
    assert "c was not checked" in project.out


def test_what_no_audit_reads_fails_under_pytest_too(project):
    project.write("pyproject.toml", "[tool.lemmata]\npaths = ['.']")
    project.write("notes.org", "% audit: claim\n\\[ 1 = 2 \\]")
    project.write("conftest.py", "from lemmata import claim\nclaim('c', 'x = 2 x')")
    assert project.pytest() == 1
    assert "2 failed" in project.out


def test_a_claim_that_is_never_made_or_is_skipped_afterwards_fails(project):
    start = "import pytest\nfrom lemmata import claim\n"
    project.write("idle.py", start + "def more():\n    return claim('idle', 'x = 2 x')")
    project.write("factory.py", start + "def more():\n    return claim('made', 'x + x = 2 x')")
    project.write("user.py", start + "import factory\nfactory.more()")
    project.write("late.py", start + "claim('late', 'x = 2 x')\npytest.importorskip('absent')")
    assert project.pytest() == 1
    assert "2 failed, 1 passed" in project.out
    assert "[idle]" in project.out
    assert "[made]" not in project.out


def test_a_baseline_notices_a_step_that_is_replaced_and_a_claim_that_vanishes(project):
    project.write("pyproject.toml", "[tool.lemmata]\npaths = ['a.md']\nbaseline = 'known.json'")
    chains = {"split": "x + x = 2 x = 3 x - x", "replaced": "y y = y^2 = (-y)^2", "gone": "z = 1 z"}
    project.write(
        "a.md", "".join(f"<!-- audit: claim {k} -->\n$$ {v} $$\n" for k, v in chains.items())
    )
    assert project.lemmata("audit", "--update-baseline", "--jobs", "1") == 0
    project.edit("a.md", "2 x = 3", "2 x = x 2 = 3")
    project.edit("a.md", "(-y)^2", "1 y^2")
    project.edit("a.md", "<!-- audit: claim gone -->\n$$ z = 1 z $$", "")
    assert project.pytest() == 1
    assert "2 failed, 4 passed" in project.out
    assert "[replaced/2]" in project.out
    assert "[gone]" in project.out


def test_configured_claims_run_although_testpaths_leaves_them_out(project):
    tables = "[tool.lemmata]\npaths = ['paper']\n[tool.pytest.ini_options]\ntestpaths = ['tests']"
    project.write("pyproject.toml", tables)
    project.write("paper/notes.md", DOCUMENT)
    project.write("tests/test_a.py", "def test_a(): pass")
    assert project.pytest() == 1
    assert "1 failed, 2 passed, 1 skipped" in project.out


def test_a_claim_that_a_test_module_gets_from_a_helper_is_checked(project):
    project.write("helper.py", "import os, lemmata\nlemmata.claim('own', 'x = 3 x')")
    project.write(
        "maker.py", "import lemmata\ndef make(id):\n    return lemmata.claim(id, 'x = 2 x')"
    )
    project.write("test_a.py", "from maker import make\nCLAIMS = [make('slip')]")
    assert project.pytest() == 1
    assert "2 failed" in project.out
