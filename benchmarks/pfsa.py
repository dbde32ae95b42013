"""GenESeSS, the coefficient of causal dependence and the causality network on planted models."""

from time import process_time

import numpy as np
from lemmata.numerics import pfsa

LENGTH = 100_000
SEEDS = range(10)
ORDER_2 = [(0, 1), (2, 3), (0, 1), (2, 3)]
PROCESSES = {
    "last symbol": ([(0, 1), (0, 1)], [1 / 4, 2 / 3]),
    "parity": ([(0, 1), (1, 0)], [1 / 4, 2 / 3]),
    "even process": ([(0, 1), (0, 0)], [1 / 2, 0]),
    "order 2": (ORDER_2, [0.3, 0.15, 0.85, 0.6]),
    "order 2, equal rows": (ORDER_2, [0.8, 0.8, 0.2, 0.2]),
}


def binary(graph, zeros):
    return pfsa.Automaton(graph, [(p, 1 - p) for p in zeros])


def noisy_copy(source, delay, flips, generator):
    return np.roll(source, delay) ^ (generator.random(len(source)) < flips)


def recovery(name):
    truth, successes, slowest = binary(*PROCESSES[name]), 0, 0.0
    for seed in SEEDS:
        stream = truth.sample(LENGTH, seed=seed)
        start = process_time()
        model = pfsa.genesess(stream)
        slowest = max(slowest, process_time() - start)
        successes += (
            len(model) == len(truth) and abs(model.entropy_rate - truth.entropy_rate) < 0.01
        )
    return f"{successes} of {len(SEEDS)} seeds recovered", slowest


def figure_6():
    errors, start = [], process_time()
    for seed in SEEDS:
        generator = np.random.default_rng(seed)
        b = generator.integers(2, size=LENGTH)
        a = noisy_copy(b, 1, 0.2, generator)
        errors.append((abs(pfsa.causal_coefficient(b, a) - 0.2781), pfsa.causal_coefficient(a, b)))
    forward, backward = np.max(errors, axis=0)
    seconds = (process_time() - start) / (2 * len(SEEDS))
    return f"at worst {forward:.4f} from 0.2781 and {backward:.4f} from 0", seconds


def network():
    """Ten sources, half of them with memory, each of which drives one further stream."""
    generator = np.random.default_rng(0)
    sources = [generator.integers(2, size=LENGTH) for _ in range(5)]
    sources += [binary(*process).sample(LENGTH, seed=generator) for process in PROCESSES.values()]
    planted = {(k, 10 + k, 1 + k % 3) for k in range(10)}
    targets = [
        noisy_copy(s, 1 + k % 3, 0.2 + 0.1 * (k % 2), generator) for k, s in enumerate(sources)
    ]
    start = process_time()
    found = {
        (link.source, link.target, link.delay)
        for link in pfsa.causality_network(sources + targets).links
    }
    seconds = process_time() - start
    return (
        f"{len(found & planted)} of 10 links with their delays, {len(found - planted)} false",
        seconds,
    )


def main():
    rows = {f"GenESeSS, {name}": recovery(name) for name in PROCESSES}
    rows["Figure 6, ten seeds"] = figure_6()
    rows["network of 20 streams"] = network()
    print(f"| {LENGTH:,} symbols | result | CPU s for one call |\n|---|---|---|")
    for name, (result, seconds) in rows.items():
        print(f"| {name} | {result} | {seconds:.2f} |")


if __name__ == "__main__":
    main()
