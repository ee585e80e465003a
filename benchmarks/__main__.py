"""Prints the tables of docs/benchmarks.md."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile

import numpy as np

from benchmarks.batches import batches
from benchmarks.boosting import accuracy, boost
from benchmarks.equilibria import equilibria
from benchmarks.evolving import replicate
from benchmarks.games import FAMILIES
from benchmarks.measure import Entry, best_process, fastest
from benchmarks.races import GTML, SEED, compare, gtml_command, heading, input_file, race
from benchmarks.survey import PARTS, small_runs, survey
from gtml_cli.engines.forecasting.catalog import FORECAST_RULE_KEYS

NASHPY_SCRIPT = """
import nashpy, numpy
losses = numpy.array([[0.5, 1, 0], [0, 0.5, 1], [1, 0, 0.5]])
print(*next(nashpy.Game(-losses).support_enumeration()))
"""


def lp_peers(python):
    no_crossover = {"run_crossover": "off", "ipm_optimality_tolerance": 1e-10}
    methods = {
        "IPX": {"solver": "ipx"},
        "IPX, no crossover": {"solver": "ipx", **no_crossover},
        "dual simplex": {"solver": "simplex"},
        "primal simplex": {"solver": "simplex", "simplex_strategy": 4},
        "HiPO": {"solver": "hipo", "presolve": "off", **no_crossover},
    }
    entries = [
        Entry(f"HiGHS {name}", python, "solving.highs", {"form": form, "options": options})
        for name, options in methods.items()
        for form in ("minimax", "packing")
    ]
    return [*entries, Entry("QuantEcon", python, "solving.quantecon_minmax")]


def solve(python):
    ratios = [
        race(family, "solving.gtml_solve", lp_peers(python), family=family, n=1000, tolerance=1e-9)
        for family in FAMILIES
    ]
    finite = [ratio for ratio in ratios if np.isfinite(ratio)]
    mean = statistics.geometric_mean(finite)
    print(f"| **geometric mean of these {len(finite)}** | | | | **{mean:.3g}x** | |")


def rough(python):
    accuracies = [1e-2, 1e-3, 3e-4, 1e-4, 1e-5]
    peers = [
        Entry("OR-Tools PDLP", python, "solving.pdlp", {"accuracy": each}) for each in accuracies
    ]
    race("uniform, gap 1e-4", "solving.gtml_solve", peers, family="uniform", n=1000, tolerance=1e-4)


def exact(python):
    race(
        "exact, 60 a side",
        "solving.gtml_exact",
        [Entry("Gambit", python, "solving.gambit_exact")],
        n=60,
    )


def mw(python):
    for peer in (
        Entry("QuantEcon fictitious play", python, "solving.quantecon_fictitious_play"),
        Entry("numpy loop", sys.executable, "solving.numpy_mw"),
    ):
        race(
            "1e6 rounds, 100 a side",
            "solving.gtml_mw",
            [peer],
            family="uniform",
            n=100,
            rounds=10**6,
        )


def startup(python):
    command = [*GTML, "solve", "configs/rps.yaml"]
    ours = best_process("gtml", command, lambda output: "Value 1/2" in output)
    script = [python, "-c", NASHPY_SCRIPT]
    theirs = best_process("Nashpy", script, lambda output: output.count("0.3333") == 6)
    compare("whole process, `rps`", ours, theirs)


def predict(python):
    work = {"rows": 100_000, "seed": SEED}
    river = fastest([Entry("river", python, "learning.river_predict")], work)
    for rule in FORECAST_RULE_KEYS:
        ours = fastest(
            [Entry("gtml", sys.executable, "learning.gtml_predict", {"rule": rule})], work
        )
        compare(f"{rule}, 50 experts, 1e5 rows", ours, river)
    for rows, runs in ("1e5", 3), ("1e6", 1):
        command = gtml_command(f"predict load-{rows}x50.csv --target y")
        ours = best_process("gtml", command, bool, runs=3)
        script = [python, "-m", "benchmarks.learning", input_file(f"load-{rows}x50.csv")]
        compare(
            f"whole process, CSV of {rows} rows", ours, best_process("river", script, float, runs)
        )


def bayes(python):
    peer = Entry("scipy.stats loop", sys.executable, "learning.scipy_bayes")
    race("1e4 hypotheses, 1e4 observations", "learning.gtml_bayes", [peer], size=10_000)


def first_runs(python):
    """With a cache folder that is empty, then filled, and with one that cannot be made."""
    heading("whole process", "first run, s", "later runs, s", "with no cache, s")
    for text in "mw game-10x10.npy --rounds 1e5", "boost labelled-1e5x20.csv":
        with tempfile.TemporaryDirectory() as folder:
            seconds = [
                best_process(
                    "gtml", ["env", f"XDG_CACHE_HOME={cache}", *gtml_command(text)], bool, 1
                ).seconds
                for cache in (folder, folder, os.devnull)
            ]
        print(f"| `gtml {text}` | {' | '.join(f'{each:.2g}' for each in seconds)} |", flush=True)


def whole_processes(python):
    heading("whole process", "seconds", "peak MB")
    for text in [
        *(f"solve game-4e3x4e3.{kind}" for kind in ("npy", "csv")),
        "solve game-100x100.npy --method mw --json",
        *(
            f"mw game-10x10.npy --rounds {rounds} {output}"
            for output in ("--json", "--trace t.csv", "--trace t.parquet")
            for rounds in ("1e6", "1e7")
        ),
        "predict load-1e5x50.csv --target y --trace t.csv",
        "bayes grid-1e6x1e3.json --json",
        "replicate game-8x8.npy --starts 1000",
        "replicate game-16x16.npy --analyse --json",
        *(f"boost labelled-1e6x50.{kind}" for kind in ("csv", "parquet")),
        "boost labelled-1e5x20.csv --rounds 400 --save t.json",
        "classify t.json labelled-1e6x20.csv",
    ]:
        result = best_process("gtml", gtml_command(text), bool, runs=1 if "1e7" in text else 2)
        print(f"| `gtml {text}` | {result.seconds:.3g} | {result.megabytes:.0f} |", flush=True)


RACES = {
    part.__name__: part
    for part in (
        solve,
        rough,
        exact,
        equilibria,
        mw,
        startup,
        predict,
        bayes,
        replicate,
        boost,
        batches,
    )
}

TABLES = {
    "small": small_runs,
    "processes": whole_processes,
    "first-runs": first_runs,
    "accuracy": accuracy,
    "ceilings": lambda python: subprocess.run([sys.executable, "-m", "benchmarks.ceilings"]),
}

if __name__ == "__main__":
    names = [*RACES, *(f"{name}-survey" for name in PARTS), *TABLES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python that has the peers")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(names)}")
    arguments = parser.parse_args()
    parts = arguments.parts or names
    if unknown := set(parts) - set(names):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    if any(part in RACES for part in parts):
        heading("work", "gtml s", "fastest peer", "peer s", "ratio", "peak MB, gtml / peer")
    for name, part in (RACES | TABLES).items():
        if name in parts:
            part(arguments.peers)
    survey(arguments.peers, [name for name in PARTS if f"{name}-survey" in parts])
