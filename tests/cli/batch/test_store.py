import json
import os
import shutil
from pathlib import Path

from gtml_cli.cli.batch import store
from gtml_cli.jobs.batch.pools import Processes
from tests.cli.batch.support import DIAGONAL, FROM_FILE, diagonal_csv, values
from tests.support import ROOT


def files():
    return {path.name: path.stat().st_ino for path in Path("out").iterdir()}


def repeated(gtml, *arguments, code=0):
    """The values of all the runs, and how many were made anew."""
    before = files() if Path("out").exists() else {}
    lines = gtml.lines(*arguments, "--out", "out", code=code)
    return values(lines), len(files().items() - before.items())


def test_a_second_call_gives_the_same_output_and_starts_no_worker(gtml, write, monkeypatch):
    spec = write("g.yaml", DIAGONAL + "expect: [value > 0.6]\nsweep: {parameters.a: [1, 2]}\n")
    first = gtml("run", spec, "--out", "out", "--json", "--junit", "1.xml", "--trace", "1.csv")
    monkeypatch.delattr(Processes, "submit")
    second = gtml("run", spec, "--out", "out", "--json", "--junit", "2.xml", "--trace", "2.csv")
    assert second == (1, first.out, "2 of 2 runs came from out\n")
    for kind in "xml", "csv":
        assert Path(f"1.{kind}").read_text() == Path(f"2.{kind}").read_text()
    kept = [json.loads(path.read_text()) for path in Path("out").iterdir()]
    assert sorted(values(kept)) == ["1/2", "2/3"]


def test_only_what_changed_is_repeated(gtml, write, monkeypatch):
    write("m.csv", diagonal_csv(5))
    write("f.yaml", FROM_FILE)
    batch = "f.yaml", write("g.yaml", DIAGONAL + "sweep: {parameters.a: [1]}\n")
    assert repeated(gtml, *batch) == (["5/6", "1/2"], 2)

    write("g.yaml", f"# a comment\n{DIAGONAL}sweep: {{parameters.a: [2, 1]}}\n")
    assert repeated(gtml, *batch) == (["5/6", "2/3", "1/2"], 1)

    before = os.stat(write("m.csv", diagonal_csv(5)))
    os.utime(write("m.csv", diagonal_csv(6)), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repeated(gtml, *batch) == (["6/7", "2/3", "1/2"], 1)

    write("f.yaml", FROM_FILE.replace("payoffs", "losses"))
    assert repeated(gtml, *batch)[1] == 1
    assert repeated(gtml, *batch, "--expect", "value > 1", code=1)[1] == 3
    monkeypatch.setattr(store, "__version__", "99")
    assert repeated(gtml, *batch, "--expect", "value > 1", code=1)[1] == 3
    assert len(files()) == 3


def test_a_damaged_file_or_a_missing_output_is_made_again(gtml, write):
    spec = "command: mw\nstream: [[1, 0]]\ntrace: 't{seed}.jsonl'\nsweep: {seed: [1, 2, 3, 4, 5]}\n"
    batch = "run", write("s.yaml", spec), "--out", "out", "--json"
    first = gtml(*batch).out
    kept = {json.loads(path.read_text())["sweep"]["seed"]: path for path in Path("out").iterdir()}
    kept[1].write_bytes(kept[1].read_bytes()[:-9])
    kept[2].write_text(kept[2].read_text().replace('"regret":0.5', '"regret":0.4', 1))
    kept[3].write_bytes(b"")
    Path("t4.jsonl").unlink()
    assert gtml(*batch) == (0, first, "1 of 5 runs came from out\n")
    assert Path("t4.jsonl").exists()


def test_a_folder_of_format_1_is_read_and_a_later_one_is_left_alone(gtml, monkeypatch):
    shutil.copytree(ROOT / "tests/fixtures/batch-format-1", ".", dirs_exist_ok=True)
    monkeypatch.setattr(store, "__version__", "0.1.0")
    assert repeated(gtml, "game.yaml") == (["3/4"], 0)
    assert "0.75   0.25  0.75  ok" in gtml("run", "game.yaml", "--out", "out").out
    (path,) = Path("out").iterdir()
    path.write_text(later := path.read_text().replace('"format":1', '"format":2'))
    assert "a newer gtml wrote this" in gtml.error("run", "game.yaml", "--out", "out")
    assert path.read_text() == later
