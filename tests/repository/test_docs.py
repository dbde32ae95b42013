"""Every example in the manual runs.

A page's Python blocks make one script. A block marked `file=NAME` is saved under that name. In a
`console` block each `$` line is run, and must print the lines under it, in order; `...` skips on.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [token for token in tokens if token.type == "fence"]


def pages_with(pattern):
    pages = [p for p in PAGES if any(re.fullmatch(pattern, block.info) for block in blocks(p))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pages_with("python")
def test_every_python_example_runs(page, project):
    lines = []
    for block in blocks(page):
        if block.info == "python":  # each on the lines that it has in the page
            lines += [""] * (block.map[0] + 1 - len(lines)) + block.content.splitlines()
    script = project.folder / f"{page.stem.replace('-', '_')}_page.py"
    script.write_text("\n".join(lines), encoding="utf-8")
    values = runpy.run_path(str(script), run_name="__main__").values()
    if any(hasattr(value, "header") for value in values):
        assert project.lemmata("audit", script.name, "--jobs", "1") == 0, project.out


@pages_with("console")
def test_every_command_prints_what_the_page_shows(page, project):
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env["PATH"] = os.pathsep.join((os.path.dirname(sys.executable), env["PATH"]))
    for block in blocks(page):
        if name := block.info.partition("file=")[2]:
            project.write(name, block.content)
        for session in re.split(r"(?m)^\$ ", block.content)[1:] if block.info == "console" else ():
            command, *shown = session.splitlines()
            run = subprocess.run(command, shell=True, env=env, capture_output=True, text=True)
            printed = " ".join((run.stdout + run.stderr).split())
            pieces = " ".join(" ".join(shown).split()).split("...")
            assert re.fullmatch(".*".join(re.escape(p.strip()) for p in pieces), printed), run


@pages_with("toml")
def test_every_configuration_is_accepted(page, project):
    from lemmata.run.config import read_config

    for block in blocks(page):
        if block.info == "toml":
            project.write("pyproject.toml", block.content)
            assert read_config(project.folder)


@pages_with("latex")
def test_every_latex_example_passes_its_audit(page, project):
    for block in blocks(page):
        if block.info == "latex":
            project.write("example.tex", block.content)
            assert project.lemmata("audit", "example.tex") == 0, project.out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-").lower() for t in titles]
