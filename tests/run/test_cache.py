"""A cached audit says what an uncached one does, and does the work only for what changed."""

import json
import runpy
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import pytest

from lemmata.core import Place, Settings
from lemmata.core.recall import asked, unrepeatable
from lemmata.elaborate.documents.reading import read_document
from lemmata.run.cache import context
from lemmata.run.cache.keeper import Keeper
from lemmata.run.cache.store import Store
from lemmata.run.jobs import Options

FUZZ = runpy.run_path(str(Path(__file__).parents[1] / "fuzz" / "fuzz_cache.py"))
audited = FUZZ["audited"]

MAIN = r"""
\documentclass{article}
\newcommand{\R}{\mathbb{R}}
\newcommand{\twice}[1]{2 #1}
\begin{document}
\section{Squares}
Let $a > 0$ and let $b$ be a real number.
Define the sum
\begin{equation}\label{eq:sum}
s = a + b
\end{equation}
Then by \eqref{eq:sum} we have
\begin{align}
s^2 - b^2 &= (a + b)^2 - b^2 \\
&= a^2 + \twice{a} b \\
&= a (a + 3 b)
\end{align}

% audit: claim
\[ \sqrt{a^2} = a \]
\section{Matrices}
Let $A \in \R^{n \times n}$ be symmetric, and let $w \in \R^n$.
\begin{theorem}\label{thm:form}
Suppose that $v = A w$. Then
\[ v^\top v = w^\top A^2 w \]
\end{theorem}
\begin{proof}
We substitute and find
\[ v^\top v = (A w)^\top (A w) = w^\top A^\top A w \]
\end{proof}
\input{more}
\section{End}
For the last time, note that
\[ (p - q)^2 = p^2 - 2 p q + q^2 \]
\end{document}
"""
MORE = r"""
\section{Cases}
If $x = 1$, then the two agree.
Otherwise we write
\[ y = x - 1 \]
where $x$ is the input. Hence
\[ y^2 + y = (x - 1)^2 + x - 1 = x^2 - x \]

\subsection{Densities}
By the definition of a conditional law,
\[ p(z | x) p(x) = p(x | z) p(z) \]
\subsection{Arithmetic}
Finally $3 \cdot 4 = 10 + 2$ holds, and
\[ \frac{1}{x} + \frac{1}{t} = \frac{x + t}{x t} \]
We have
\[ g + h = 5 r \]
and therefore
\[ (g + h)^2 - r^2 = 3 r^2 \]
"""


@pytest.fixture
def paper(project):
    project.write("main.tex", MAIN)
    project.write("more.tex", MORE)
    return project


def steps_computed(cache):
    return [name for name in cache.keeper.computed if name.startswith("('step'")]


def test_random_edits_never_leave_a_stale_result(paper, own_cache):
    reports = set()
    for made, plain, cached, used in FUZZ["rounds"](paper.folder / "main.tex", own_cache, 10, 2, 0):
        assert cached == plain, made
        assert used.keeper.unrecordable == []
        reports.add(plain)
    assert len(reports) > 3


@pytest.mark.parametrize(
    ("file", "old", "new", "most"),
    [
        ("main.tex", r"\section{Squares}", "% a remark\n\n\\section{Squares}", 0),
        ("more.tex", r"\section{Cases}", "\\section{Cases}\\label{%\n}", 0),
        ("main.tex", "For the last time", "Once more", 1),
        ("main.tex", "- 2 p q", "+ 2 p q", 1),
        # Every later line, statement, fact, paragraph and section gets another number.
        ("main.tex", r"\section{Sq", "\\section{A}\nLet $k>1$.\n\nSo \\[m:=k\\]\\section{Sq", 1),
    ],
)  # fmt: skip
def test_an_edit_costs_only_the_steps_that_read_it(paper, own_cache, file, old, new, most):
    before, used = audited("main.tex", own_cache)
    assert len(steps_computed(used)) > 10 and "main.tex:" in before
    paper.edit(file, old, new)
    after, used = audited("main.tex", own_cache)
    assert steps_computed(used)[most:] == []
    assert after == audited("main.tex")[0]


@pytest.mark.parametrize(
    ("file", "old", "new", "statement"),
    [
        ("main.tex", "s = a + b", "s = a - b", "s^2 - b^2 ="),
        ("main.tex", "$a > 0$", "$a < 0$", r"\sqrt{a^2} = a"),
        ("main.tex", "{2 #1}", "{3 #1}", "(a + b)^2 - b^2 ="),
        ("main.tex", "v = A w", "v = A^2 w", r"v^\top v = (A w)"),
        ("main.tex", "% audit: claim", "% audit: assume a < 1\n% audit: claim", r"\sqrt{a^2} = a"),
        ("main.tex", "For the last time,", "Let $p$ and $q$ be matrices, and", "(p - q)^2"),
        ("more.tex", "h = 5 r", "h = 2 r", "(g + h)^2"),
        ("more.tex", "y = x - 1", "y = x + 1", "y^2 + y ="),
    ],
)
def test_an_edit_reaches_the_steps_that_rest_on_it(paper, own_cache, file, old, new, statement):
    def outcome(report):
        (found,) = (
            r for r in json.loads(report)["results"] if r["statement"].startswith(statement)
        )
        return found["verdict"], found["assumptions"], found["rests_on"]

    before, _ = audited("main.tex", own_cache)
    paper.edit(file, old, new)
    plain, _ = audited("main.tex")
    assert outcome(plain) != outcome(before)
    assert audited("main.tex", own_cache)[0] == plain


def test_the_command_writes_the_same_files(paper, own_cache):
    def reports(*words):
        status = paper.lemmata("audit", "main.tex", "--junit", "--sarif", *words)
        return status, paper.out, {f.name: f.read_bytes() for f in Path("audit_reports").iterdir()}

    plain = reports("--no-cache")
    assert not own_cache.exists()
    assert reports() == plain == reports()
    assert entries(own_cache) > 10


def entries(folder):
    with closing(sqlite3.connect(folder / "results.sqlite")) as database:
        return database.execute("SELECT count(*) FROM entries").fetchone()[0]


def test_a_folder_that_cannot_be_written_stops_nothing(project, monkeypatch):
    project.write("a.md", "<!-- audit: claim c -->\n$$ x + x = 2x $$")
    monkeypatch.setenv("LEMMATA_CACHE", "a.md/cache")
    assert (project.lemmata("audit", "a.md"), project.err) == (0, "")


def test_claims_are_kept_but_the_users_code_always_runs(project, own_cache):
    project.write("code_of.py", "def double(x):\n    return 2 * x\n")
    project.write("a.md", "<!-- audit: code code_of:double -->\n$$ y = 2 x $$")
    project.write(
        "claims.py",
        """
        from lemmata import claim, crosscheck
        from code_of import double
        sum = claim("sum", "x + x = 2x")
        code = crosscheck("code", "2 x", double)
        """,
    )
    words = ("audit", "claims.py", "a.md", "--run-code", "--points", "20", "-j", "1")
    assert project.lemmata(*words) == 0
    assert 0 < entries(own_cache) <= 2  # the claim, and the reading of the document
    project.edit("code_of.py", "2 * x", "x * 30")
    project.edit("claims.py", "from lemmata", "#\n#\nfrom lemmata")
    assert project.lemmata(*words) == 1
    assert list(project.verdicts().values()) == ["proved", "refuted", "refuted"]
    assert project.results()["sum"]["line"] == 5 and entries(own_cache) <= 2


class Work:
    """Runs a function of a document's last statement through the cache, as a later audit would."""

    def __init__(self, project, folder):
        self.project, self.folder = project, folder

    def __call__(self, function, text, *others):
        self.project.write("a.tex", text)
        statements = read_document(Path("a.tex")).outline.statements
        self.keeper = Keeper(Store(self.folder, b"context"))
        found = [self.keeper.run(f.__name__, f, statements[-1]) for f in (*others, function)]
        assert found[-1] == function(statements[-1])
        return bool(self.keeper.computed)


@pytest.fixture
def computes(project, own_cache):
    return Work(project, own_cache)


@cache
def remembered(outline):
    return outline.statements[0].right


def through_a_memo(last):
    return remembered(last.outline)


def first_asker(last):
    return len(remembered(last.outline))


def test_a_memo_that_knows_nothing_of_the_cache_hides_no_read(computes):
    assert computes(through_a_memo, r"\[ a = 1 \] \[ b = 2 \]", first_asker)
    assert not computes(through_a_memo, r"\[ a = 1 \] \[ b = 3 \]")
    assert computes(through_a_memo, r"\[ a = 4 \] \[ b = 3 \]")


def gap(last):
    return last.place.line - last.outline.statements[0].place.line


@pytest.mark.parametrize(
    ("function", "after_a_shift", "after_a_stretch"),
    [
        (lambda last: f"see {last.place} and line {last.place.line + 1}", False, False),
        (lambda last: last.place.below(2), False, False),
        (lambda last: gap(last) < 2, False, True),
        (lambda last: gap(last) < 9, False, False),
        (lambda last: "x" * gap(last), False, True),
        (lambda last: last.place.line == 2, True, False),
        (lambda last: last.place in {Place("a.tex", 3)}, True, True),
        (lambda last: last.place.line in {3: "three"}, True, True),
        (lambda last: last.place.line in range(3), True, False),
        (lambda last: f"{last.place.line:03d}", True, True),
    ],
)
def test_work_depends_on_what_it_learns_of_a_line(
    computes, function, after_a_shift, after_a_stretch
):
    assert computes(function, "\\[ a = 1 \\]\n\\[ b = 2 \\]")
    assert computes(function, "%\n\\[ a = 1 \\]\n\\[ b = 2 \\]") == after_a_shift
    assert computes(function, "%\n\\[ a = 1 \\]\n%\n\\[ b = 2 \\]") == after_a_stretch


def renamed(last):
    other = replace(last, left="c")
    other.chain = [other]
    return describe(other), describe(other)


@asked
def describe(statement):
    return f"{statement.text} at {statement.place}", statement.chain[0] is statement


def test_a_question_takes_a_part_that_the_work_has_made(computes):
    assert computes(renamed, r"\[ a = 1 \]") and not computes.keeper.unrecordable
    assert not computes(renamed, "%\n\\[ a = 1 \\]")
    assert computes(renamed, r"\[ a = 2 \]")


def met_a_clock(last):
    unrepeatable()
    return last.left


def test_work_that_met_a_limit_is_not_kept(computes):
    assert computes(met_a_clock, r"\[ a = 1 \]") and computes(met_a_clock, r"\[ a = 1 \]")


def test_z3s_clock_is_such_a_limit(computes):
    from lemmata.provers.z3_prover import interrupted_at

    def late(last):
        with interrupted_at(-1, lambda: None):
            return last.left

    assert computes(late, r"\[ a = 1 \]") and computes(late, r"\[ a = 1 \]")


def test_settings_limits_source_and_libraries_are_in_the_key(tmp_path, monkeypatch):
    (tmp_path / "engine").mkdir()
    monkeypatch.setattr(context, "ENGINE", tmp_path / "engine")
    monkeypatch.syspath_prepend(tmp_path)
    changed = [Settings(seed=1), Settings(effort=2), Settings(replay={"a": {"x": "1"}})]
    options = [Options(), Options(seconds=1), Options(megabytes=1), *map(Options, changed)]
    seen = list(map(context.context_of, options))
    for name, text in [("engine/a.py", "1"), ("engine/a.py", "2"), ("sympy-9.dist-info", "")]:
        (tmp_path / name).write_text(text)
        seen.append(context.context_of(Options()))
    assert len(set(seen)) == len(seen)
    assert context.context_of(Options(folder="elsewhere")) == seen[-1]


def left(last):
    return last.left


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE entries SET entry = substr(entry, 2)",
        "UPDATE entries SET entry = 7, used = 'never'",
        "ALTER TABLE entries DROP COLUMN entry",
        b"no database" * 500,
    ],
)
def test_a_damaged_cache_is_computed_again_and_mended(computes, own_cache, damage):
    assert computes(left, r"\[ a = 1 \]")
    computes.keeper._store.close()
    if isinstance(damage, bytes):
        (own_cache / "results.sqlite").write_bytes(damage)
    else:
        with closing(sqlite3.connect(own_cache / "results.sqlite")) as database, database:
            database.execute(damage)
    assert computes(left, r"\[ a = 1 \]")
    assert not computes(left, r"\[ a = 1 \]")


@pytest.mark.parametrize(
    ("log", "answer"),
    [
        ([], ["os:mkdir", "made"]),
        ([], ["lemmata.run.cache.store:Store", "made"]),
        ([], ["lemmata.syntax.documents.folders:Path", "made"]),
        ([["os:mkdir", ["tuple", "made"], ["dict"]]], "wrong"),
        ([["lemmata.core.recall:unrepeatable", ["tuple"], ["dict"]]], "wrong"),
        ([[0, "__class__"]], "wrong"),
        ([["eval", ["open('made', 'w')"]]], "wrong"),
    ],
)
def test_an_entry_can_name_only_data_and_questions(computes, own_cache, log, answer):
    Store(own_cache, b"context").add("'left'", f"{json.dumps(log)[1:-1]}\n{json.dumps(answer)}")
    assert computes(left, r"\[ a = 1 \]") and not Path("made").exists()


def test_the_store_drops_what_was_used_longest_ago(own_cache):
    store, random = Store(own_cache, b"", max_bytes=200_000), Random(0)
    for number in range(300):
        store.add(str(number), random.randbytes(2000).hex())
    store.close()
    assert (own_cache / "results.sqlite").stat().st_size < 250_000
    assert list(store.entries("299")) and not list(store.entries("0"))


def test_processes_share_a_new_cache(project, own_cache):
    claims = (
        f"<!-- audit: claim c{k} -->\n$$ (x + {k})^2 = x^2 + {2 * k} x + 9 $$" for k in range(9)
    )
    project.write("a.md", "\n\n".join(claims))
    for run in [project.start("audit", "a.md", "--out", out) for out in "abc"]:
        assert run.communicate(timeout=300)[1] == "" and run.returncode == 1
    assert project.results("a") == project.results("b") == project.results("c")
    assert entries(own_cache) >= 9
