"""Every rule, opponent, loss, model, dynamic, algorithm and format, beside a plain script.

Each line is timed twice: as a whole process, and warm, as a library call after a first one.
"""

import contextlib
import io
import json
import math
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import Entry, best_of, fastest, in_turn, process
from benchmarks.plain import ETA, LOSSES, MODELS
from benchmarks.races import GTML, heading, input_file

RULES = ("hedge", "linear", "optimistic", "fixed-share", "adahedge", "ml-poly", "boa")
ROUNDS = 300_000


class Line(NamedTuple):
    command: str  # with {} for the file
    file: str
    field: str
    script: str
    options: dict
    within: float = 1e-6  # how far the two answers may differ, as a share


def solve():
    sizes = "30x30.csv", "300x300.csv", "300x300.csv.gz", "300x300.xlsx", "300x300.parquet"
    for size in (*sizes, "300x300.yaml", "1e3x1e3.csv", "50x2e4.npy", "2e4x50.npy"):
        yield Line("solve {}", f"game-{size}", "value", "solve", {})


def mw():
    def line(flags, file="game-30x30.npy", rounds=ROUNDS, **options):
        flags += f" --eta {ETA}" * (options.get("rule", "hedge") in RULES[:4])
        command = f"mw --losses {{}} --rounds {rounds} {flags.strip()}"
        # Best responses make play chaotic, so totals agree only roughly.
        return Line(command, file, "total_loss", "mw", {"rounds": rounds, **options}, 1e-3)

    yield from (line(f"--rule {rule}", rule=rule) for rule in RULES)
    yield from (line(f"--opponent {name}", opponent=name) for name in ("self", "uniform"))
    yield from (line("", rounds=rounds) for rounds in (1000, 29_000, 31_000, 3_000_000))
    yield line("", "game-1e3x1e3.npy", 30_000)
    for flag, name in (
        ("trace", "t.csv"),
        ("trace", "t.jsonl"),
        ("trace", "t.parquet"),
        ("plot", "t.png"),
    ):
        yield line(f"--{flag} {name}", output=name)
    options = {"rounds": 0, "opponent": "stream"}
    yield Line(f"mw --stream {{}} --eta {ETA}", "game-1e6x20.npy", "total_loss", "mw", options)


def predict():
    def line(loss, file, flags=""):
        command = f"predict {{}} --target y --loss {loss} {flags}".strip()
        return Line(command, file, "total_loss", "predict", {"loss": loss}, 1e-3)

    yield from (line(loss, "load-2e5x20.csv") for loss in LOSSES)
    yield from (line(loss, "chances-5e5x20.csv") for loss in ("log", "brier"))
    yield line("zero-one", "votes-5e5x20.csv", f"--eta {ETA}")
    sizes = "1e3x5.csv", "2e4x20.xlsx", "2e5x20.csv.gz", "2e5x20.parquet", "2e3x1e3.csv"
    yield from (line("square", f"load-{size}") for size in sizes)
    yield line("square", "sleepy-2e5x20.csv")
    rules = "{a: sender != 's1', b: \"contains(message, 'link')\", c: isupper(message)}"
    command = f"predict {{}} --target y --eta {ETA} --set {shlex.quote(f'hypotheses={rules}')}"
    yield Line(command, "mail-5e5x8.csv", "total_loss", "text_rules", {})


def bayes():
    columns = ["flips"] * 3 + ["tries"] + ["sizes"] * 6
    cases = [(*pair, 2000, "2e4") for pair in zip(MODELS, columns, strict=True)]
    for model, column, points, rows in [*cases, ("normal(a, 1)", "sizes", 10, "1e6")]:
        grid = f"'parameters.a={{from: 0.1, to: 0.9, steps: {points}}}'"
        options = {"model": model, "column": column, "points": points}
        command = f"bayes {{}} --model '{column} ~ {model}' --set {grid}"
        yield Line(command, f"draws-{rows}x3.csv", "log_evidence", "bayes", options)


def replicate():
    for file, options in [
        ("game-5x5.npy", {"time": 100}),
        ("game-1e3x1e3.npy", {"time": 100}),
        ("game-300x300.npy", {"time": 1000, "mutation": 0.01}),
        ("game-10x10.npy", {"generations": 10**6, "mutation": 0.01}),
        ("game-300x300.npy", {"generations": 50_000, "mutation": 0.01}),
    ]:
        flags = " ".join(f"--{name} {value}" for name, value in options.items())
        yield Line(
            f"replicate {{}} --start uniform {flags}", file, "mean_fitness", "replicate", options
        )
    yield Line("replicate --environment {}", "game-1e6x20.npy", "mean_fitness", "replicate", {})


def boost():
    def line(file, flags="", rounds=200, depth=1):
        command = f"boost {{}} --rounds {rounds} --depth {depth} {flags}".strip()
        # Different methods reach different errors; each need only be well under chance.
        return Line(command, file, "train_error", "boost", {"rounds": rounds, "depth": depth}, None)

    yield line("labelled-2e5x20.csv")
    yield line("labelled-2e5x20.csv", "--algorithm discrete")
    yield line("labelled-2e5x20.csv", "--algorithm majority --edge 0.001")
    sizes = "500x10.csv", "8e3x20.csv", "2e4x500.csv", "3e5x50.parquet"
    yield from (line(f"labelled-{size}") for size in sizes)
    yield from (line(f"labelled-{size}.csv", depth=6) for size in ("8e3x20", "2e5x20"))
    yield from (line("classes-1e5x20.csv", depth=depth) for depth in (1, 4))


PARTS = {part.__name__: part for part in (solve, mw, predict, bayes, replicate, boost)}


def agrees(expected, within):
    if within is None:
        return lambda error: error < 0.4
    return lambda found: math.isclose(found, expected, rel_tol=within)


def gtml_warm(arguments, field, expected, within):
    from gtml_cli.cli.main import run

    def call():
        with contextlib.redirect_stdout(io.TextIOWrapper(page := io.BytesIO())):
            code = run([*arguments, "--json"])
            return json.loads(page.getvalue())[field] if code == 0 else math.nan

    call()
    return call, agrees(expected, within)


def script_warm(script, options, expected, within):
    from benchmarks import plain

    getattr(plain, script)(**options)
    return lambda: getattr(plain, script)(**options), agrees(expected, within)


def survey_line(line, python):
    def placed(word):
        return input_file(word) if str(word).startswith("t.") else word

    path = input_file(line.file)
    arguments = [path if word == "{}" else placed(word) for word in shlex.split(line.command)]
    options = {"path": path} | {name: placed(value) for name, value in line.options.items()}
    script = [python, "-m", "benchmarks.plain", line.script, json.dumps(options)]
    process([*GTML, *arguments])  # which compiles, if need be
    theirs, ours = in_turn([script, [*GTML, *arguments]], runs=2)
    work = {"expected": float(theirs[0][0]), "within": line.within, "patience": 1}
    ours, theirs = best_of("gtml", ours, bool), best_of("script", theirs, bool)
    ours_warm = fastest(
        [Entry("gtml", sys.executable, "survey.gtml_warm")],
        work | {"arguments": arguments, "field": line.field},
    )
    theirs_warm = fastest(
        [Entry("script", python, "survey.script_warm")],
        work | {"script": line.script, "options": options},
    )
    label = line.command.partition(" --set")[0].replace("{}", line.file)
    ratios = (
        f"{b.seconds / a.seconds:.2g}x" for a, b in ((ours, theirs), (ours_warm, theirs_warm))
    )
    memory = f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}"
    print(f"| `{label}` | {ours.seconds:.2f} | {' | '.join(ratios)} | {memory} |", flush=True)


def survey(python, names):
    if names:
        heading("gtml ...", "process s", "process ratio", "warm ratio", "peak MB, gtml / script")
    for name in names:
        for line in PARTS[name]():
            survey_line(line, python)


def small_runs(python):
    """Against the imports that any program on gtml's frame must pay for."""
    import yaml

    imports = [sys.executable, "-c", "import numpy, typer, rich.console, rich.table, yaml"]
    heading("small runs", "slowest", "its seconds", "times the imports")
    groups = {"--help": [["--help"]]}
    for path in sorted(Path("configs").glob("*.yaml")):
        spec = yaml.safe_load(path.read_text())
        command = "run" if "sweep" in spec else spec["command"]
        groups.setdefault(command, []).append([command, str(path)])

    def timed(arguments):
        floor, ours = in_turn([imports, [*GTML, *arguments]], runs=4)
        label, seconds, _ = best_of(Path(arguments[-1]).stem, ours, bool)
        return seconds / min(result[1] for result in floor), label, seconds

    for name, commands in groups.items():
        ratio, label, seconds = max(map(timed, commands))
        print(f"| `{name}` | {label} | {seconds:.2f} | {ratio:.1f} |", flush=True)
