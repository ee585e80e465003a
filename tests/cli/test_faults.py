"""Each kind of output under a full disk, an unwritable folder, Ctrl-C and a closed pipe."""

import contextlib
import io
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from gtml_cli.cli.main import run
from tests.hostile import call, without_workers
from tests.support import RPS

PLAY = "mw", "--losses", RPS, "--rounds=5"
PREDICT = "predict", "rows.csv", "--target=y", "--index=t"
BOOST = "boost", "rows.csv", "--rounds=2"
CLASSIFY = "classify", "model.json", "rows.csv"
BATCH = "run", "spec.yaml"
FILES = [
    (*PLAY, "--trace", "t.csv"),
    (*PLAY, "--trace", "t.jsonl"),
    (*CLASSIFY, "--trace", "t.parquet"),
    ("entropy", "1,2", "--plot", "p.svg"),
    (*PREDICT, "--predictions", "p.csv"),
    (*PREDICT, "--state", "state.json"),
    (*BOOST, "--save", "m.json"),
    (*BATCH, "--junit", "j.xml"),
    (*BATCH, "--trace", "t.csv"),
]
STDOUTS = [BOOST, (*PREDICT, "--json"), CLASSIFY, (*CLASSIFY, "--json"), ("schema",)]
STDOUTS += [BATCH, (*BATCH, "--json"), (*BATCH, "--trace=-")]


@pytest.fixture(autouse=True)
def inputs(gtml, write):
    write("rows.csv", "t,a,y\n1,5,2\n2,3,4\n3,5,2\n4,3,4\n")
    write("spec.yaml", "command: entropy\np: [1, 2]\nsweep: {seed: [1, 2]}\n")
    assert gtml(*BOOST, "--save", "model.json").code == 0
    with without_workers():
        yield


def contents():
    paths = (path for path in Path().rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in paths}


@contextlib.contextmanager
def room_for(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize("arguments", FILES, ids=lambda words: f"{words[0]} {words[-1]}")
def test_a_file_that_cannot_be_finished_leaves_the_old_one(arguments, monkeypatch):
    assert call(*arguments)[0] == 0
    before = contents()
    for size in 10, len(before[Path(arguments[-1])]) - 1:
        with room_for(size):
            code, out, err = call(*arguments)
        assert (code, out, err.count("\n")) == (2, "", 1), err
        assert f"cannot write {arguments[-1]}" in err
    monkeypatch.setattr(os, "fsync", interrupt)
    assert call(*arguments) == (130, "", "")
    assert contents() == before


@pytest.mark.parametrize("arguments", [*FILES, (*BATCH, "--out", "out")], ids=lambda w: w[-2])
def test_a_folder_that_takes_no_file(gtml, arguments):
    os.mkdir("shut", 0o555)
    before = contents()
    # Root may write anywhere.
    for folder in ["rows.csv", "x" * 300] + ["shut"] * (not os.access("shut", os.W_OK)):
        assert "cannot write" in gtml.error(*arguments[:-1], f"{folder}/{arguments[-1]}")
    assert contents() == before


def test_kept_runs_are_whole_or_absent(monkeypatch):
    with room_for(10):
        code, _, err = call(*BATCH, "--out=out")
    assert (code, err.count("\n")) == (2, 1), err
    monkeypatch.setattr(os, "fsync", interrupt)
    assert call(*BATCH, "--out=out") == (130, "", "")
    assert os.listdir("out") == []


class Failing(io.BytesIO):
    def __init__(self, error):
        super().__init__()
        self._error = error

    def write(self, _):
        raise self._error


@pytest.mark.parametrize("arguments", STDOUTS, ids=" ".join)
def test_stdout_that_fails(gtml, capfd, arguments):
    full = OSError(28, "No space left on device")
    for error, code, lines in (BrokenPipeError, 141, 0), (KeyboardInterrupt, 130, 0), (full, 2, 1):
        with contextlib.redirect_stdout(io.TextIOWrapper(Failing(error), "utf-8")):
            assert run(arguments) == code
        assert capfd.readouterr().err.count("\n") == lines


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("words", "code"), [("entropy 1,2 >&- 2>&-", 0), ("entropy x 2>/dev/full", 2)]
)
def test_the_exit_code_outlives_the_streams(words, code):
    command = ["sh", "-c", f'"$0" -m gtml_cli {words}', sys.executable]
    assert subprocess.run(command, timeout=120).returncode == code
