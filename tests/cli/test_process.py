"""What only a real process shows: signals, pipes, imports and the wheel."""

import os
import pty
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from tests.support import ROOT, RPS

GTML = [sys.executable, "-m", "gtml_cli"]
ENDLESS = [*GTML, "mw", "--losses", RPS, "--rounds", "1e10"]


@pytest.mark.parametrize(
    "arguments",
    [["mw", "--losses", RPS, *flags] for flags in ([], ["--json"], ["--trace", "-"])]
    + [["examples"], ["--help"]],
)
def test_a_closed_pipe_is_a_silent_141(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*GTML, *arguments], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_a_message():
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*GTML, "solve", "--losses", RPS], stdout=full, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_stopped_run_is_silent_and_leaves_the_old_file(tmp_path, sent, code):
    (tmp_path / "t.csv").write_text("kept")
    child = subprocess.Popen(
        [*ENDLESS, "--trace", "t.csv"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while child.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".*.part")):
        time.sleep(0.02)
    child.send_signal(sent)
    assert (child.communicate(timeout=60)[1], child.returncode) == (b"", code)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("t.csv", "kept")]


def test_long_work_shows_a_bar_on_a_terminal():
    screen, terminal = pty.openpty()
    child = subprocess.Popen(ENDLESS, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    try:
        while b"%" not in shown:
            shown += os.read(screen, 1000)
    finally:
        child.kill()
        child.wait()
        os.close(screen)
    assert b"mw" in shown


def test_an_ascii_locale_gets_ascii():
    command = [*GTML, "mw", "--losses", RPS, "--rows", "é,b,c"]
    report = subprocess.check_output(command, env=os.environ | {"LC_ALL": "C"}).decode("ascii")
    assert "\\xe9" in report
    assert "ok regret" in report


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy"}),
        (["mw", "--losses", RPS], {"numba", "scipy", "matplotlib", "pyarrow", "highspy"}),
        (["solve", "--losses", RPS, "--no-exact"], {"flint"}),
        (["solve", "--losses", RPS], {"joblib", "distributed", "gtml_cli.cli.batch"}),
    ],
)
def test_a_small_run_imports_nothing_heavy(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", *GTML[1:], *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_the_wheel_carries_the_examples(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    (tmp_path / "gtml_cli/configs/rps.yaml").rename(tmp_path / "gtml_cli/configs/packed.yaml")
    spec = subprocess.check_output([*GTML, "examples", "packed"], cwd=tmp_path)
    assert b"Value 1/2" in subprocess.check_output([*GTML, "solve", "-"], input=spec, cwd=tmp_path)
