def test_claims_are_found_wherever_the_top_level_makes_them(project):
    project.probes(
        "a.py",
        """
        Probe("bare")
        for n in (1, 2):
            reused = Probe(f"loop-{n}")
        LISTED = []
        LISTED.append(Probe("appended"))
        TABLE = {"key": [Probe("nested")]}
        again = LISTED
        def unused():
            Probe("never-made")
        """,
    )
    assert project.lemmata("audit", "a.py") == 0
    lines = [(id, result["line"]) for id, result in project.results().items()]
    assert lines == [("bare", 2), ("loop-1", 4), ("loop-2", 4), ("appended", 6), ("nested", 7)]


def test_a_bad_module_costs_only_itself(project):
    project.probes("good.py", "Probe('good')")
    project.probes("raises.py", "\nx = 1\n1 / 0")
    project.probes("syntax.py", "def broken(:")
    project.probes("exits.py", "sys.exit(0)")
    project.probes("dies.py", "os._exit(7)")
    project.probes("wanders.py", "os.chdir('/')\nProbe('wanders')")
    assert project.lemmata("audit", ".", "--jobs", "1") == 1
    results = project.results()
    errors = {id for id, result in results.items() if result["verdict"] == "error"}
    assert errors == {"raises.py", "syntax.py", "exits.py", "dies.py"}
    assert results["good"]["verdict"] == results["wanders"]["verdict"] == "tested"
    assert results["wanders"]["file"] == "wanders.py"
    assert (results["raises.py"]["line"], results["syntax.py"]["line"]) == (3, 2)
    assert "ZeroDivisionError" in results["raises.py"]["reason"]
    assert "exit status 7" in results["dies.py"]["reason"]


def test_an_imported_claim_counts_once_where_it_was_made(project):
    project.probes("a.py", "from z import shared\nProbe('first')")
    project.probes("z.py", "Probe('second')\nshared = Probe('shared')")
    assert project.lemmata("audit", ".", "z.py") == 0
    assert list(project.results()) == ["first", "second", "shared"]
    assert project.lemmata("audit", "a.py") == 0
    assert set(project.results()) == {"first", "shared"}


def test_a_duplicate_id_is_an_error_even_from_one_helper(project):
    project.probes("helper.py", "def make():\n    return Probe('twice')")
    project.write("a.py", "from helper import make\nmake()")
    project.write("b.py", "from helper import make\nmake()")
    assert project.lemmata("audit", ".") == 1
    assert project.verdicts() == {"twice": "tested", "twice#2": "error"}
    assert "already used at helper.py:3" in project.out


def test_each_folder_sees_its_own_siblings(project):
    for name in ("one", "two"):
        project.write(f"{name}/helpers.py", f"NAME = {name!r}")
        project.probes(
            f"{name}/claims.py",
            "from helpers import NAME\nProbe(NAME, lambda: __import__('helpers').NAME)",
        )
    project.probes("one/statistics.py", "Probe('shadows-nothing')")
    project.write("pkg/__init__.py", "")
    project.write("pkg/helpers.py", "NAME = 'relative'")
    project.probes("pkg/claims.py", "from .helpers import NAME\nProbe(NAME, lambda: NAME)")
    assert project.lemmata("audit", "one", "two", "pkg.claims", "--jobs", "1") == 0
    answers = {id: result["details"]["answer"] for id, result in project.results().items()}
    assert answers == {"one": "one", "shadows-nothing": None, "two": "two", "relative": "relative"}


def test_a_script_that_never_imports_lemmata_is_not_run(project):
    project.probes("a.py", "Probe('a')")
    project.write("train.py", "open('ran', 'w')")
    project.probes(".hidden/b.py", "Probe('b')")
    assert project.lemmata("audit", ".") == 0
    assert list(project.results()) == ["a"]
    assert not (project.folder / "ran").exists()


def test_each_module_is_loaded_once(project):
    for name in "abc":
        project.probes(
            f"{name}.py",
            f"""
            with open("loads", "a") as log:
                log.write({name!r})
            time.sleep(0.2)
            [Probe({name!r} + str(n)) for n in range(3)]
            """,
        )
    assert project.lemmata("audit", ".", "--jobs", "3") == 0
    assert sorted((project.folder / "loads").read_text()) == ["a", "b", "c"]


def test_only_selects_a_claim_with_its_steps(project):
    project.probes("a.py", "Probe('ab/1'), Probe('ab/code'), Probe('abc', lambda: 1 / 0)")
    assert project.lemmata("audit", "a.py", "--only", "ab") == 0
    assert list(project.results()) == ["ab/1", "ab/code"]
    assert project.lemmata("audit", "a.py", "--only", "abd") == 2
    assert "did you mean abc" in project.err


def test_a_claim_that_is_made_is_never_dropped_in_silence(project):
    project.write(
        "a.py",
        """
        import sympy
        from lemmata import claim, derive, for_each
        x = sympy.Symbol("x")
        result = derive("chained", x).step(2 * x).result
        class Holder:
            inner = claim("in-class", "x = x + 0")
        undecorated = for_each("no-function", [1, 2])
        def helper():
            claim("dropped", "x = 2x")
        helper()
        """,
    )
    assert project.lemmata("audit", "a.py", "--jobs", "1") == 1
    lost = dict.fromkeys(("in-class", "no-function", "dropped"), "error")
    assert project.verdicts() == {"chained": "refuted", **lost}
