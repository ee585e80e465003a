"""How near each headline kernel comes to what this machine's BLAS and memory can do."""

import timeit

import numpy as np

from benchmarks import boosting, evolving, learning, solving
from benchmarks.races import SEED, heading


def least_seconds(call, runs=5):
    return min(timeit.repeat(call, number=1, repeat=runs))


def rate_of(call, work, runs=30):
    return work / least_seconds(call, runs)


def ceilings():
    """Each kernel's unavoidable work, at the best rate that numpy gets for work of that kind."""
    rng = np.random.default_rng(SEED)
    square, vector, logs = rng.random((1000, 1000)), rng.random(1000), -rng.random(2**14)
    small, weights, large = square[:100, :100].copy(), vector[:100], rng.random(2**25)
    powers, ones = np.empty_like(logs), np.ones(len(large))
    products = rate_of(lambda: square @ square, 2e9)
    cached = rate_of(lambda: [small.dot(weights) for _ in range(1000)], 2e7)
    streamed = rate_of(lambda: square @ vector, 2e6, runs=200)
    exponentials = rate_of(lambda: np.exp(logs, out=powers), len(logs), runs=200)
    memory = rate_of(lambda: large @ ones, 16 * len(large), runs=5)
    heading("this machine", "rate")
    print(f"| matrix product, float64 | {products / 1e9:.0f} GFLOP/s |")
    for side, rate in ("100", cached), ("1,000", streamed):
        print(f"| matrix by vector, {side} a side | {rate / 1e9:.0f} GFLOP/s |")
    print(f"| exp, one core | {exponentials / 1e9:.2f} billion a second |")
    print(f"| reading memory | {memory / 1e9:.0f} GB/s |")

    uniform = {"family": "uniform", "seed": SEED}
    kernels = [
        (
            "a dense game of 1,000 a side",
            solving.gtml_solve(1e-9, n=1000, **uniform),
            ("one factoring of its 500 x 500 support", 2 / 3 * 500**3 / products),
        ),
        (
            "1e6 rounds of `mw`, 100 a side",
            solving.gtml_mw(10**6, n=100, **uniform),
            ("a matrix by a vector, and 100 exps, a round", 2e10 / cached + 1e8 / exponentials),
        ),
        (
            "`predict`, 1e5 rows of 50",
            learning.gtml_predict("hedge", 10**5, SEED),
            ("reading each forecast, and an exp for it", 4e7 / memory + 5e6 / exponentials),
        ),
        (
            "`bayes`, 1e4 x 1e4",
            learning.gtml_bayes(10**4, SEED),
            ("an exp a cell", 1e8 / exponentials),
        ),
        (
            "one orbit of 1,000 types",
            evolving.gtml_orbit(1e-8, game=1000, starts=1, seed=SEED, within=1),
            ("600 matrix by vector products", 1.2e9 / streamed),
        ),
        (
            "400 stumps on 100,000 x 20",
            boosting.gtml_train(10**5, 400, 1, 1, SEED),
            (
                "reading each bin, and an exp a row, a round",
                400 * (4e6 / memory + 1e5 / exponentials),
            ),
        ),
    ]
    heading("kernel", "seconds", "the least work", "its seconds", "times that")
    for name, (call, _), (work, floor) in kernels:
        seconds = least_seconds(call)
        print(
            f"| {name} | {seconds:.3g} | {work} | {floor:.2g} | {seconds / floor:.2g} |", flush=True
        )


if __name__ == "__main__":
    ceilings()
