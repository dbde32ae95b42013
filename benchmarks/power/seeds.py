"""The casebook under several seeds: no verdict may depend on which."""

from __future__ import annotations

import re
from argparse import Namespace
from functools import partial
from typing import Any

import casebook
from forking import in_child

from lemmata.core import Claim, Result, Settings
from lemmata.core.outcome import is_finding
from lemmata.provers.decide import decide


def measure(options: Namespace) -> int:
    files = [file for file in casebook.AUDITED if re.search(options.only, file)]
    items = [item for file in files for item in casebook.items_of(file).values()]
    seeds = range(options.seed, options.seed + options.seeds)
    first: dict[str, str] = {}
    faults = 0
    for seed in seeds:
        for id, verdict, is_unexpected in in_child(partial(_verdicts, items, seed)):
            if first.setdefault(id, verdict) != verdict or is_unexpected:
                faults += 1
                print(f"seed {seed}: {id} is {verdict}; at first it was {first[id]}", flush=True)
    print(f"{len(first)} results under seeds {seeds[0]} to {seeds[-1]}: {faults} changed or failed")
    return int(bool(faults) or not first)


def _verdicts(items: list[Any], seed: int, _: object) -> list[tuple[str, str, bool]]:
    settings, results = Settings(seed=seed), []
    for item in items:
        if isinstance(item, Claim):
            results.append(decide(item, settings))
        else:
            results += [item] if isinstance(item, Result) else item.run(settings)
    return [(result.header.id, result.verdict, is_finding(result)) for result in results]
