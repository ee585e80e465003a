"""A real Dask cluster on loopback, in a folder of its own."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from gtml_cli import __version__
from gtml_cli.cli.batch import errands
from gtml_cli.jobs.batch import pools
from tests.cli.batch.support import (
    DIAGONAL,
    GTML_RUN,
    HOOKED,
    diagonal_csv,
    sweep_of_files,
    values,
    wait_for,
)
from tests.support import ROOT

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
# Dask would otherwise let a run kill four workers before it gave up.
ENVIRONMENT = HOOKED | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}


@contextlib.contextmanager
def dask(folder, *arguments):
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, env=os.environ | ENVIRONMENT, **quiet) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def scheduler(folder):
    file = folder / "scheduler.json"
    with dask(folder, "scheduler", "--port", "0", "--scheduler-file", file) as process:
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "m.csv").write_text(diagonal_csv(2))
    with scheduler(folder) as (address, _), dask(folder, "worker", address, "--nthreads", "1"):
        yield "--scheduler", address


def test_a_cluster_gives_the_output_of_one_machine(gtml, write, cluster):
    write("m.csv", diagonal_csv(3))
    spec = write("f.yaml", "command: solve\nsweep: {payoffs: [m.csv, no.csv, [[x]]]}\n")
    examples = [ROOT / "configs" / f"{name}.yaml" for name in ("regret-by-beta", "nile", "spam")]
    here = gtml("run", spec, *examples, "--json")
    assert gtml("run", spec, *examples, "--json", "--out", "out", *cluster) == here
    assert json.loads(here.out.partition("\n")[0])["value"] == 3 / 4
    assert len(list(Path("out").iterdir())) == here.out.count("\n") - 2


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that each resolves")
def test_other_bytes_on_a_worker_fail_that_run(gtml, write, cluster):
    write("m.csv", diagonal_csv(3))
    sweep = "payoffs=/proc/self/cwd/m.csv,m.csv"
    lines = gtml.lines(write("g.yaml", "command: solve"), "--sweep", sweep, *cluster, code=2)
    assert "a worker has another copy" in lines[0]["error"]["message"]
    assert values(lines) == [None, "3/4"]


def test_another_version_on_a_worker_fails_the_run(gtml, write, cluster, monkeypatch):
    monkeypatch.setattr(errands, "__version__", "99")
    message = gtml.error("run", write("g.yaml", DIAGONAL), *cluster)
    assert f"a worker has gtml {__version__}, but this is gtml 99" in message


def test_a_run_that_kills_workers_is_that_runs_error(gtml, write, cluster):
    lines = gtml.lines(*sweep_of_files(write, "a", "crash", "b"), *cluster, code=70)
    assert values(lines) == ["1/2", None, "3/4"]
    assert "crashed its process" in lines[1]["error"]["message"]


def test_a_scheduler_without_workers_and_one_that_goes_away(gtml, write, tmp_path, monkeypatch):
    batch = sweep_of_files(write, "a", "held")
    with scheduler(tmp_path) as (address, process):
        monkeypatch.setattr(pools, "_WORKER_SECONDS", 0.2)
        assert "has no workers" in gtml.error("run", *batch, "--scheduler", address)
        with dask(tmp_path, "worker", address, "--nthreads", "1", "--no-nanny") as worker:
            command = [*GTML_RUN, *batch, "--scheduler", address]
            client = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
            wait_for(lambda: [*Path().glob("holding*")])
            process.kill()
            worker.kill()
            message = client.communicate(timeout=60)[1]
    assert (client.returncode, message.count("\n")) == (2, 1), message
    assert "no longer answers" in message


def test_an_address_where_nothing_listens_or_a_missing_extra(gtml, write, monkeypatch):
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        batch = "run", write("g.yaml", DIAGONAL), "--scheduler", address
        assert f"no Dask scheduler answers at {address}" in gtml.error(*batch)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "pip install 'gtml[cluster]'" in gtml.error(*batch)
