"""Time and memory of `lemmata audit` on a generated LaTeX paper, and on one ten times as long.

python benchmarks/documents.py [STEPS ...]
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SECTION = r"""
\section{Part K}
Let $A \in \R^{n \times n}$ and $v \in \R^n$. Define
\begin{equation} f(x) = (x + K)^2 e^{x} . \end{equation}
% audit: assume t > 0
% audit: claim
\begin{align}
  f'(x) &= 2 (x + K) e^{x} + (x + K)^2 e^{x} \\
        &= (x + K) (x + K + 2) e^{x} , \\
  \log \frac{K t^2}{1 + t} &= \log K + 2 \log t - \log (1 + t) .
\end{align}
The remaining steps are unmarked.
\begin{align}
  \sum_{i=1}^n (y_i - K)^2 &= \sum_{i=1}^n \left(y_i^2 - 2 \cdot K y_i + K^2\right) \\
                           &= \sum_{i=1}^n y_i^2 - 2 \cdot K \sum_{i=1}^n y_i + K^2 n .
\end{align}
\[ \norm{A v}^2 + K = v^\top A^\top A v + K , \qquad a^2 + b^2 = K c . \]
\[ (u + K w)^2 = u^2 + 2 \cdot K u w + K^2 w^2 = K^2 w^2 + u (u SIGN 2 \cdot K w) . \]
"""
STEPS_PER_SECTION = 10
SECTIONS_PER_SLIP = 10


def paper(steps: int) -> str:
    sections = (
        SECTION.replace("SIGN", "+" if k % SECTIONS_PER_SLIP else "-").replace("K", str(k + 2))
        for k in range(steps // STEPS_PER_SECTION)
    )
    macros = r"\newcommand{\R}{\mathbb{R}} \newcommand{\norm}[1]{\left\| #1 \right\|}"
    return (
        rf"\documentclass{{article}} {macros} \begin{{document}}{''.join(sections)}\end{{document}}"
    )


def measure(steps: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "paper.tex").write_text(paper(steps), encoding="utf-8")
        start = time.perf_counter()
        command = [sys.executable, "-m", "lemmata", "audit", "paper.tex", "--no-cache"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, _, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        report = json.loads(Path(folder, "audit_reports", "report.json").read_bytes())
    seeded = -(-steps // (STEPS_PER_SECTION * SECTIONS_PER_SLIP))
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cells = (
        f"{len(report['results']):,}",
        f"{report['checked']:,}",
        f"{report['findings']} of {seeded}",
        f"{seconds:.1f}",
        f"{usage.ru_utime + usage.ru_stime:.1f}",
        f"{megabytes:.0f}",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    print("| steps | checked | slips found | wall s | CPU s | largest process, MB |")
    print("|---|---|---|---|---|---|")
    for steps in map(int, sys.argv[1:] or (2_000, 20_000)):
        print(measure(steps), flush=True)


if __name__ == "__main__":
    main()
