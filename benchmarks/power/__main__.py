"""Plant one slip at a time, and count how many are caught. Run as `python benchmarks/power PART`.

derivations, numerics: slips in that folder, against the audit.
kernel: slips in the kernel, against the tests.
seeds: no slip; whether any verdict of the casebook depends on the seed.

It needs `fork`, takes 3 to 10 minutes a part, and exits with 1 if the part misses its target.
Slips are planted in memory: no file is ever edited.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

PARTS = {"derivations": "audit", "numerics": "audit", "kernel": "kernel", "seeds": "seeds"}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--slips", type=int, default=200, help="how many to draw")
    parser.add_argument("--seed", type=int, default=0, help="of the draw, or the first seed")
    parser.add_argument("--seeds", type=int, default=20, help="how many, for the part `seeds`")
    parser.add_argument("--only", default="", help="a pattern that a slip's file must match")
    parser.add_argument("--keep", type=Path, help="a folder for the outcomes, to resume from")
    parser.add_argument("--again", action="store_true", help="retry the misses kept there")
    options = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "SYMPY_CACHE_SIZE": "none"}
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = (options.keep or Path(scratch)).resolve()
        options.keep.mkdir(exist_ok=True)
        os.chdir(Path(__file__).resolve().parents[2])
        return import_module(PARTS[options.part]).measure(options)


sys.exit(main())
