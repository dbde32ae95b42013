"""Every claim under the audited paths is checked, or fails the gate."""

import json
import zipfile

import pytest

TRUE = "<!-- audit: claim -->\n$$ x + x = 2 x $$\n"
FALSE = "<!-- audit: claim -->\n$$ 1 + 1 = 3 $$\n"
IMPORT = "from lemmata import claim, for_each\n"
SLIP = "claim('slip', 'x = 2 x')"
HIDDEN = {
    "report.md": FALSE,
    "sub/report.md": "# Audit report\n\n**No findings**: 1 checked\n\n" + FALSE,
    "notes.txt": FALSE,
    "notes.Rnw": "\\[ 1 = 2 \\] % audit: claim",
    "notes.org": "# audit: erratum\n\\[ 1 = 1 \\]",
    "unused.tikz": "% audit: code f.py:f\n\\[ y = x \\]",
    "jupytext.py": "# <!-- audit: claim -->\n# $$ 1 = 2 $$",
    "notebook.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": IMPORT + SLIP}]}),
    "conftest.py": IMPORT + SLIP,
    "setup.py": IMPORT + SLIP,
    "sub/__main__.py": IMPORT + SLIP,
    "dynamic.py": f"__import__('lemmata').{SLIP}",
    "generator.py": IMPORT + "C = (claim(f'g{n}', f'x = {n} x') for n in (1, 2))",
    "unbound.py": IMPORT + "(claim(f'u{n}', f'x = {n} x') for n in (1, 2))",
    "mapped.py": IMPORT + "C = map(claim, ['m'], ['x = 2 x'])",
    "lambda_mapped.py": IMPORT + "C = [map(lambda n: claim(f'l{n}', f'x = {n} x'), [2])]",
    "half_used.py": IMPORT
    + "def all_of(*ns):\n  for n in ns:\n    yield claim(f'h{n}', f'x = {n} x')\n"
    + "rest = all_of(1, 2)\nfirst = next(rest)",
    "endless.py": "import lemmata, itertools\nC = (lemmata and n for n in itertools.count())",
    "never_called.py": IMPORT + "def claims():\n    yield claim('n', 'x = 2 x')",
    "script.py": "if __name__ == '__main__':\n    import lemmata as L\n    L.claim('s', 'x = 2 x')",
    "shadowed.py": IMPORT + "def f():\n    claim('t', 'x = 2 x')\nf()\nclaim('t', 'x + 0 = x')",
    "chapters/dist/normal.md": FALSE,
    "lib/dist/gamma.py": IMPORT + SLIP,
    "caught.py": IMPORT + "try:\n    import absent\n    claim('e', 'x = 2 x')\nexcept Exception: 0",
    "empty_loop.py": IMPORT + "for n in []:\n    claim(f'z{n}', 'x = 2 x')",
    "documented.py": 'def f(x):\n    """\n    .. audit: claim\n\n    .. math:: f(x) = x\n    """',
    "phrase.md": "<!-- audit: claim -->\n$$ x = x + 0 \\quad \\text{and so} \\quad x + x = 3 x $$",
    "note.md": FALSE.replace("$$ 1", r"$$ x = x + 0 \quad \text{Note also that} \quad 1"),
    "aside.md": FALSE.replace("$$ 1", r"$$ x = x + 0, \quad \text{on the other hand } 1"),
    "reason.md": FALSE.replace("$$ 1", r"$$ x = x + 0 \quad \text{by symmetry also} \quad 1"),
    "resp.md": FALSE.replace("1 + 1 = 3", r"x = x + 0 \quad (\text{resp. } 1 + 1 = 3)"),
    "threaded.py": IMPORT
    + "from threading import Thread\ndef make(id):\n    claim(id, 'x = 2 x')\n"
    + "t = Thread(target=make, args=['th'])\nt.start()\nt.join()",
    "partial.py": IMPORT + "from functools import partial\npartial(claim, 'pa', 'x = 2 x')",
    "handed_on.py": IMPORT + "MAKERS = {'make': claim}",
    "branch.py": IMPORT + "claim('b1', 'x = 1 x') if True else claim('b2', 'x = 2 x')",
    "helper_in_script.py": IMPORT
    + "def make(id, text):\n    return claim(id, text)\nmake('hs1', 'x = 1 x')\n"
    + "if __name__ == '__main__':\n    make('hs2', 'x = 2 x')",
    "overwritten.py": IMPORT
    + "def last():\n    for n in (2, 1):\n        c = claim('ow', f'x = {n} x')\n"
    + "    return c\nlast()",
    "defaults.py": IMPORT + "def make(id='df', text='x = 2 x'):\n    return claim(id, text)",
    "same_id.py": IMPORT + "claim('si', 'x = 1 x')\nif False:\n    claim('si', 'x = 2 x')",
    "node_modules/own.md": FALSE,
    "executed.py": IMPORT + "exec(\"claim('ex', 'x = 2 x')\")",
    "labelled.py": IMPORT + r"claim('la', r'\underbrace{x + x}_{= 3 x} = 2 x')",
    "script": "#!/usr/bin/env python\n" + IMPORT + SLIP,
    "cells.qmd": f"```{{python}}\n{IMPORT}{SLIP}\n```",
    ".notes/proof.md": FALSE,
    ".draft.md": FALSE,
    "lonely.md.bak": FALSE,
    "dist/a.md": FALSE,
    "sham/notes.md": FALSE,
    "nested.py": IMPORT + "@for_each('p', [2])\ndef p(n):\n    claim(f'i{n}', 'x = 2 x')",
}


def test_no_claim_is_passed_over(project):
    project.write("a.md", TRUE)
    project.write("report.json", "{}")
    project.write("sham/pyvenv.cfg", "")
    for name, text in HIDDEN.items():
        project.write(name, text)
    assert project.lemmata("audit", ".", "--run-code", "--jobs", "1") == 1
    results = project.results()
    assert {result["file"] for result in results.values() if result["finding"]} == HIDDEN.keys()
    for id in ("slip", "g2", "u2", "m", "l2", "h2"):
        assert results[id]["verdict"] == "refuted"


def test_what_only_looks_hidden_is_green(project):
    files = {
        "a/index.md": TRUE,
        "b/index.md": TRUE,
        "a/index.md.bak": FALSE,
        "build/a/index.md": TRUE,
        "_build/html/index.html": FALSE,
        ".venv/pyvenv.cfg": "",
        ".venv/lib/package/notes.md": FALSE,
        "guide.txt": "Write `% audit: claim` above a display.",
        "strings.py": f"EXAMPLE = '''\n{FALSE}'''",
        "main.tex": "\\documentclass{article}\\begin{document}\\input{part.inc}\\end{document}",
        "part.inc": "% audit: claim input\n\\[ x + x = 2 x \\]",
        "factory.py": IMPORT
        + "def made():\n    return claim('made', 'x + x = 2 x')\n"
        + "def unused(id, text):\n    return claim(id, text)",
        "user.py": "import factory, itertools\nfactory.made()\nendless = itertools.count()",
        "rebuilt.py": IMPORT
        + "from dataclasses import replace\nfrom lemmata.core import Header\n"
        + "def moved(c):\n    return replace(c, header=Header(c.header.id, __file__, 1))\n"
        + "moved(claim('rebuilt', 'x + x = 2 x'))",
        "optional.py": "from lemmata import claim, external\n"
        + "claim('optional', 'x + x = 2 x') if False else external('optional', 'needs a GPU')",
        "shadows.py": IMPORT + "def show(claims):\n    return [claim.header for claim in claims]",
    }
    for name, text in files.items():
        project.write(name, text)
    assert project.lemmata("audit", ".", "--run-code", "--jobs", "1") == 0, project.out
    assert sorted(project.verdicts().values()) == ["open", *["proved"] * 5]


def test_an_accepted_file_that_is_not_read_may_gain_no_claim(project):
    project.write("a.md", TRUE)
    project.write("b.txt", TRUE)
    gate = ("audit", ".", "--baseline", "known.json", "--jobs", "1")
    assert project.lemmata(*gate, "--update-baseline") == 0
    assert project.lemmata(*gate) == 0
    project.write("b.txt", TRUE + FALSE)
    assert project.lemmata(*gate) == 1


@pytest.mark.parametrize("wrong", ["one", "two"])
def test_a_fragment_is_checked_in_each_paper_that_inputs_it(project, wrong):
    project.write("part.tex", "% audit: claim c\n\\[ x + x = \\k x \\]")
    for name in ("one", "two"):
        start = f"\\documentclass{{article}}\\def\\k{{{2 + (name == wrong)}}}"
        project.write(f"{name}.tex", start + r"\begin{document}\input{part}\end{document}")
    assert project.lemmata("audit", ".", "part.tex", "--jobs", "1") == 1
    assert sorted(project.verdicts().values()) == ["proved", "refuted"]


def test_an_archive_in_a_folder_is_a_finding_if_it_asserts(project):
    project.write("a.md", TRUE)
    project.write("damaged.zip", "no archive")
    for name, text in (("data.zip", "Only prose."), ("paper.zip", FALSE)):
        with zipfile.ZipFile(project.folder / name, "w") as archive:
            archive.writestr("notes.md", text)
    assert project.lemmata("audit", ".", "--jobs", "1") == 1
    assert [r["file"] for r in project.results().values() if r["finding"]] == ["paper.zip"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_file_of_an_archive_cannot_hide_behind_its_namesake(project):
    with zipfile.ZipFile(project.folder / "paper.zip", "w") as archive:
        archive.writestr("notes.md", FALSE)
        archive.writestr("notes.md", TRUE)
    assert project.lemmata("audit", "paper.zip", "--jobs", "1") == 2
