import json
import math
from pathlib import Path

import pytest

from gtml_cli.cli.examples import bundled
from tests.cli.batch.support import DIAGONAL, FROM_FILE, diagonal_csv, values
from tests.support import ROOT, close


def test_the_folder_of_examples_passes_as_each_does_alone(gtml):
    lines = gtml.lines(ROOT / "configs")
    assert {line["source"] for line in lines} == set(map(str, bundled().values()))
    hawks = [line for line in lines if line["source"].endswith("hawks-by-cost.yaml")]
    costs = [line["sweep"]["parameters.cost"] for line in hawks]
    assert min(costs) < 4 < max(costs)
    assert [line["final"]["hawk"] for line in hawks] == close([min(1, 4 / c) for c in costs], 1e-6)
    for line in lines:
        assert line["expectations"]
        source, sweep = line.pop("source"), line.pop("sweep")
        if Path(source).stem in ("rps", "regret-by-beta", "sales"):
            point = [f"--set={key}={value}" for key, value in sweep.items()]
            assert line == gtml.json(line["command"], source, "--set", "sweep=null", *point)


def test_every_combination_runs_with_the_last_key_fastest(gtml, write):
    spec = write("g.yaml", DIAGONAL + "sweep:\n  parameters.a: {from: 1/3, to: 1, steps: 3}\n")
    lines = gtml.lines(spec, "--sweep", "payoffs[1].1=1,2", "--sweep", "seed=7")
    assert [tuple(line["sweep"].values()) for line in lines] == [
        (a, b, 7) for a in (1 / 3, 2 / 3, 1) for b in (1, 2)
    ]
    assert values(lines) == ["1/4", "2/7", "2/5", "1/2", "1/2", "2/3"]  # ab / (a + b)
    assert {line["settings"]["seed"] for line in lines} == {7}


def test_a_swept_rate_displaces_its_synonym_and_flags_displace_a_sweep(gtml):
    spec = "command: mw\nstream: [[1, 0]]\neta: 5\nsweep: {beta: [1/2, 1/4], seed: [1, 2]}\n"
    lines = gtml.lines("-", "--seed", 9, "--points", 1, stdin=spec)
    assert [line["sweep"] for line in lines] == [{"beta": 0.5}, {"beta": 0.25}]
    assert [line["weights"]["1"] for line in lines] == close(["1/3", "1/5"])
    (line,) = gtml.lines("-", "--set", "sweep=null", stdin=spec)
    assert (line["sweep"], line["beta"]) == ({}, math.exp(-5))


def test_swept_paths_are_relative_to_where_they_were_written(gtml, write):
    write("m.csv", diagonal_csv(1))
    write("sub/m.csv", diagonal_csv(2))
    spec = write("sub/g.yaml", "command: solve\nsweep: {payoffs: [m.csv, [[3, 0], [0, 1]]]}\n")
    assert values(gtml.lines(spec)) == ["2/3", "3/4"]
    assert values(gtml.lines(spec, "--sweep", "payoffs=m.csv")) == ["1/2"]


def test_piped_data_reaches_every_run(gtml, write):
    spec = write("g.yaml", "command: solve\npayoffs: '-'\nsweep: {seed: [1, 2]}\n")
    assert values(gtml.lines(spec, stdin=diagonal_csv(4))) == ["4/5", "4/5"]


def test_a_folder_runs_by_name_without_what_gtml_wrote_there(gtml, write):
    write("specs/b.yml", f"{DIAGONAL}---\n{DIAGONAL.replace('a: 1', 'a: 2')}")
    write("specs/a/deep.json", json.dumps({"command": "solve", "payoffs": [[7]]}))
    write("specs/.hidden.yaml", "[")
    write("specs/notes.txt", "[")
    write("specs/state.json", (ROOT / "tests/fixtures/sales-state-format-1.json").read_text())
    for _ in range(2):
        lines = gtml.lines("specs", "--out", "specs/results")
        assert values(lines) == ["7", "1/2", "2/3"]
        assert [line["source"] for line in lines] == ["specs/a/deep.json", *["specs/b.yml"] * 2]


def test_a_bad_run_stops_no_other_and_the_worst_code_wins(gtml, write):
    failing = write("f.yaml", DIAGONAL + "expect: [value > 0.6]\nsweep: {parameters.a: [1, 2]}\n")
    assert [line["expectations"][0]["holds"] for line in gtml.lines(failing, code=1)] == [
        False,
        True,
    ]
    bad = write("b.yaml", f"{DIAGONAL}sweep:\n  parameters.a: [1/0, 3]\n---\n{FROM_FILE}")
    lines = gtml.lines(bad, write("broken.yaml", "a: [\n"), "nowhere.yaml", failing, code=2)
    assert values(lines) == [None, "3/4", None, None, None, "1/2", "2/3"]
    assert [
        (line["error"]["file"], line["error"]["line"]) for line in lines if "error" in line
    ] == [
        ("b.yaml", 5),
        ("b.yaml", 8),
        ("broken.yaml", 1),
        (None, None),
    ]
    assert list(lines[0]) == ["source", "sweep", "error"]


def test_each_run_writes_its_own_file(gtml, write):
    spec = "command: mw\nstream: [[1, 0], [1, 0]]\ntrace: 't-{beta}.jsonl'\n"
    gtml.lines(write("sub/s.yaml", spec), "--sweep", "beta=0.5,1/3")
    for name, share in ("0.5", 1 / 3), ("1_3", 1 / 4):
        last = json.loads(Path(f"sub/t-{name}.jsonl").read_text().splitlines()[-1])
        assert last["weights"]["1"] == pytest.approx(share)


HUGE = "{from: 1, to: 1e4, steps: 1e4}"


@pytest.mark.parametrize(
    ("more", "flags", "words"),
    [
        ("sweep: [1]", [], "g.yaml, line 4: a sweep maps keys"),
        ("sweep:\n  sead: [1, 2]", [], "line 5: sweep sead: unknown key 'sead'; did you mean"),
        ("sweep: {seed: []}", [], "a value to sweep is missing"),
        ("sweep: {seed: {from: 1, to: 2}}", [], "a range needs from, to and steps"),
        ("sweep: {command: [mw]}", [], "command cannot be swept"),
        ("sweep: {payoffs.5.0: [1]}", [], "g.yaml, line 4: sweep payoffs.5.0: this list has"),
        ("tolerence: 1\nsweep: {seed: [1, 2]}", [], "line 4: unknown key 'tolerence'"),
        (f"sweep: {{seed: {HUGE}, parameters.a: {HUGE}}}", [], "line 4: more than 1,000,000 runs"),
        ("", ["--sweep", "seed={from: 1, to: 1e12, steps: 1e12}"], "more than 1,000,000 runs"),
        ("", ["--sweep", "seed"], "--sweep takes key=a,b,c"),
        ("", ["--sweep", "seed=1", "--sweep", "seed=2"], "given twice"),
        ("", ["--set", "command=slove"], "there is no command 'slove'"),
        ("", ["--jobs", "0"], "--jobs: must be a whole number"),
        ("", ["--jobs", "1e6"], "more than 1,000 jobs"),
        ("", ["--jobs", "2", "--scheduler", "x"], "--jobs is not used with --scheduler"),
        ("", ["--plot", "p.png"], "a key that every spec sweeps"),
        ("", ["--junit", "no/j.xml"], "cannot write no/j.xml"),
        ("", ["--out", "g.yaml"], "cannot write g.yaml"),
        (
            "plot: p.png",
            ["--sweep", "seed=1,2"],
            "would both write p.png; tell them apart by {seed}",
        ),
        ("plot: p.png", ["--sweep", "seed=1", "--plot", "p.png"], "--plot and g.yaml (seed=1)"),
        ("plot: '{sead}.png'", ["--sweep", "seed=1,2"], "line 4: {sead} is not a swept key"),
        ("trace: '-'", [], "cannot go to stdout"),
        ("", ["--sweep", "payoffs=a.csv,m.csv", "--trace", "m.csv"], "an input of this batch"),
        (f"method: mw\ntrace: m.csv\n---\n{FROM_FILE}", [], "an input of this batch"),
    ],
)
def test_bad_input_is_one_message_and_nothing_is_written(gtml, write, more, flags, words):
    write("m.csv", diagonal_csv(1))
    assert words in gtml.error("run", write("g.yaml", DIAGONAL + more), *flags)
    assert sorted(path.name for path in Path().iterdir()) == ["g.yaml", "m.csv"]
    assert Path("m.csv").read_text() == diagonal_csv(1)


def test_what_is_no_batch_and_what_is_no_single_run(gtml, write):
    assert "names no command" in gtml.error("run", write("a.yaml", "payoffs: [[1]]"))
    assert "`key: value` lines" in gtml.error("run", write("only/m.csv", diagonal_csv(1)))
    assert "this folder has no" in gtml.error("run", "only")
    message = gtml.error("solve", write("s.yaml", DIAGONAL + "sweep: {seed: [1]}"))
    assert message.startswith("s.yaml, line 4: a sweep is many runs; give this spec to gtml run")
