"""Edits a LaTeX paper at random, and compares its cached report with the uncached one.

    python tests/fuzz/fuzz_cache.py paper/main.tex --rounds 10 --edits 4 --seed 0

It works on a copy of the paper's folder. `tests/run/test_cache.py` runs it on a small paper.
"""

import argparse
import re
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from lemmata.core import Result, UsageError
from lemmata.report import json_format
from lemmata.report.record import Report
from lemmata.run.cache.checks import Cache
from lemmata.run.collect import load
from lemmata.run.jobs import Options
from lemmata.run.sources import Source

RELATION = r"[=<>]|\\[lg]eq?\b"
SENTENCES = [
    "Let $x > 0$.", "Suppose that $a = 2$.", "Let $A$ be a symmetric matrix.", "Otherwise, stop.",
    "Now let $x$ be arbitrary.", "If $n = 1$, this is clear.", r"Let $w \in \mathbb{R}^d$.",
    "Throughout, logarithms are to base 2.", "Define $s = a - b$.", "We claim that",
]  # fmt: skip
LINES = [
    "", "% a remark", r"\[ s := a + 2 b \]", r"\[ (x + 1)^2 = x^2 + 2x + 1 \]", r"\[ x = y \]",
    r"\section{Interlude}", r"\subsection{Aside}", r"\label{eq:first}",
]  # fmt: skip
DIRECTIVES = ["assume x > 0", "assume a = b", "assume n = 3", "claim", "given", "skip", "claim-all"]
CHANGES = {
    "formula": (RELATION, [(r"\+", "-"), ("-", "+"), ("2", "3"), (r"\b[a-z]\b", "u"), ("=", "<")]),
    "prose": (
        r"^[A-Za-z].* [a-z]+ ",
        [(r"\b[Ll]et\b", "If"), (r"\b(?:[Ss]uppose|[Aa]ssume)\b", "Note"), (r"\.", ","),
         (r"\b[a-z]{4,}\b", "matrix"), (r"\b[a-z]{4,}\b", "positive"), (r"\bwhere\b", "so")],
    ),
    "macro": (r"\\(?:re)?newcommand|\\def", [(r"\}\s*$", " + 1}"), (r"\\math[a-z]+", r"\\bar")]),
    "label": (r"\\(?:label|eqref|ref)\{", [(r"(\\(?:label|eqref|ref)\{)", r"\1x")]),
}  # fmt: skip
KINDS = [*CHANGES, "formula", "sentence", "line", "directive", "deletion", "move"]


def edit(kind, files, random):
    """Makes one edit of that kind, in a file where it is possible. Returns what it did."""
    for _ in range(200):
        (file,) = random.choices(files, [file.stat().st_size for file in files])
        lines = file.read_text("utf-8", "replace").split("\n")
        k = random.randrange(len(lines))
        if (changed := _edited(kind, lines, k, random)) not in (None, lines):
            file.write_text("\n".join(changed), "utf-8")
            return f"{kind} at {file.name}:{k + 1}"
    return f"no {kind}"


def _edited(kind, lines, k, random):
    before, line, after = lines[:k], lines[k], lines[k + 1 :]
    if kind in CHANGES:
        where, changes = CHANGES[kind]
        old, new = random.choice(changes)
        matches = list(re.finditer(old, line)) if re.search(where, line) else []
        if not matches:
            return None
        match = random.choice(matches)
        return [*before, line[: match.start()] + match.expand(new) + line[match.end() :], *after]
    if kind == "move":
        starts = [n for n, text in enumerate(lines) if re.match(r"\\(?:sub)?section", text)]
        if len(starts) < 3:
            return None
        a, b, c = sorted(random.sample(starts, 3))
        return [*lines[:a], *lines[b:c], *lines[a:b], *lines[c:]]
    if kind == "deletion":
        is_whole = line.count("{") == line.count("}") and not re.search(
            r"\\(begin|end|input)", line
        )
        return [*before, *after] if is_whole and line.strip() else None
    if kind == "directive":
        opens = re.match(r"\s*(?:\\\[|\\begin\{(?:equation|align))", line)
        return [*before, f"% audit: {random.choice(DIRECTIVES)}", line, *after] if opens else None
    is_prose = re.match(r"[A-Z]|$", line)
    new = random.choice(SENTENCES if kind == "sentence" else LINES)
    return [*before, new, line, *after] if is_prose else None


def audited(name, folder=None):
    """The text of report.json, or of the error; and the cache, if one is kept in that folder."""
    options, source = Options(), Source("document", name)
    cache = folder and Cache(str(folder), options)
    try:
        loaded = cache.load(source) if cache else load(source, options)
    except UsageError as error:
        return str(error), cache
    results = []
    for k, item in enumerate(loaded.items):
        if isinstance(item, Result):
            results.append(item)
        else:
            results += cache.results(loaded, k) if cache else item.run(options.settings)
    return json_format.render(Report(0, results)), cache


def rounds(root, folder, count, edits, seed):
    """For each round: its edits, the uncached report, the cached one, and the cache."""
    random, kinds = Random(seed), []
    files = sorted(root.parent.rglob("*.tex"))
    with chdir(root.parent):
        audited(root.name, folder)
        for _ in range(count):
            saved, made = {file: file.read_bytes() for file in files}, []
            for _ in range(edits):
                kinds = kinds or random.sample(KINDS, len(KINDS))
                made.append(edit(kinds.pop(), files, random))
            cached, cache = audited(root.name, folder)
            yield made, audited(root.name)[0], cached, cache
            for file, content in saved.items() if not cached.startswith("{") else ():
                file.write_bytes(content)  # the paper could no longer be read


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("root", type=Path)
    for name, default in (("rounds", 10), ("edits", 4), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        paper = Path(scratch, "paper")
        shutil.copytree(given.root.parent, paper, copy_function=shutil.copyfile)
        plan = (paper / given.root.name, Path(scratch, "cache"), given.rounds, given.edits)
        for made, plain, cached, cache in rounds(*plan, given.seed):
            computed, lost = cache.keeper.computed, cache.keeper.unrecordable
            print(f"{len(computed)} computed, {len(lost)} not recordable:", ", ".join(made))
            if plain != cached:
                pairs = zip(plain.splitlines(), cached.splitlines(), strict=False)
                sys.exit(
                    "uncached: {}\ncached:   {}".format(*next(p for p in pairs if p[0] != p[1]))
                )


if __name__ == "__main__":
    main()
