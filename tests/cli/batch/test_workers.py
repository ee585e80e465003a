"""Real processes, and what happens when they die."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import psutil
import pytest
from joblib.externals.loky import process_executor

from gtml_cli.jobs.batch.dispatch import in_order
from gtml_cli.jobs.batch.pools import Processes
from tests.cli.batch.support import GTML_RUN, HOOKED, sweep_of_files, values, wait_for


@pytest.fixture
def hooked(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", HOOKED["PYTHONPATH"])


def test_output_is_the_same_for_any_number_of_jobs_or_threads(gtml, write, monkeypatch):
    np.save("m.npy", np.random.default_rng(0).random((300, 300)))
    large = write("large.yaml", "command: solve\npayoffs: m.npy\n")
    drawn = "command: bayes\nhypotheses: {a: [1, 1], b: [1, 3]}\ntruth: b\nsimulate: 50\n"
    batch = "run", large, write("d.yaml", drawn + "sweep: {seed: [1, 2, 3, 4, 5]}\n"), "--json"
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    one = gtml(*batch)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    assert gtml(*batch, "--jobs", 2) == one
    assert (one.code, one.out.count("\n")) == (0, 6)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_crash_or_a_bug_is_the_error_of_its_run_alone(gtml, write, hooked, jobs):
    batch = sweep_of_files(write, "a", "crash", "b", "bug", "c")
    flags = "--jobs", jobs, "--set", "method=mw", "--set", "trace={payoffs}.jsonl", "--out", "out"
    lines = gtml.lines(*batch, *flags, code=70)
    assert "crashed its process" in lines[1]["error"]["message"]
    assert "bug in gtml: ZeroDivisionError" in lines[3]["error"]["message"]
    assert [line["value"] for line in lines[::2]] == pytest.approx([1 / 2, 3 / 4, 5 / 6], abs=0.05)
    assert len(list(Path("out").iterdir())) == 3
    assert not list(Path().glob(".*.part"))


def test_what_a_library_prints_in_a_worker_stays_out_of_the_results(gtml, write, hooked):
    command = [*GTML_RUN, *sweep_of_files(write, "chatty", "a"), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert values(map(json.loads, done.stdout.splitlines())) == ["1/2", "2/3"]
    assert "a library's warning" in done.stderr


def test_a_worker_killed_once_costs_nothing(gtml, write, hooked):
    assert values(gtml.lines(*sweep_of_files(write, "crash-once", "a"))) == ["1/2", "2/3"]
    assert Path("crashed").exists()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Retried:
    """Harmless the second time. It notes which new processes are alive as it is cleared up."""

    def __init__(self, *first_call):
        self.calls, self.is_done = [first_call, (abs, 0)], False
        self.others, self.alive = set(psutil.Process().children()), None

    def call(self):
        return self.calls.pop(0)

    def finish(self, result):
        self.is_done = True

    def clear_up(self):
        new = set(psutil.Process().children()) - self.others
        self.alive = [p for p in new if not has_ended(p) and "LokyProcess" in str(p.cmdline())]


def test_a_crash_is_cleared_up_only_once_no_neighbour_can_write(monkeypatch):
    kill = process_executor.kill_process_tree

    def kill_late(process):
        time.sleep(0.2)
        kill(process)

    monkeypatch.setattr(process_executor, "kill_process_tree", kill_late)
    errands = [Retried(time.sleep, 60), Retried(os._exit, 1)]
    assert [errand.alive for errand in in_order(errands, Processes(2, 2))] == [[], []]


def test_late_news_of_a_crash_spares_the_workers_started_since():
    pool = Processes(1, 3)
    try:
        crash = pool.submit(os._exit, 1)
        exception = crash.exception()
        worker = pool.submit(os.getpid).result()
        assert pool.recover(crash, exception)
        assert pool.submit(os.getpid).result() == worker
    finally:
        pool.close()


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_batch_keeps_what_finished_and_is_taken_up_again(gtml, write, sent, code):
    batch = [*sweep_of_files(write, "a", "held", "b"), "--json", "--jobs", "2"]
    child = subprocess.Popen(
        [*GTML_RUN, *batch, "--out", "out", "--junit", "j.xml"],
        env=os.environ | HOOKED,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        assert b'"value":0.5,' in child.stdout.readline()
        # The third run is kept while it waits for its turn.
        wait_for(lambda: len(list(Path("out").glob("*.json"))) == 2 and [*Path().glob("holding*")])
        workers = psutil.Process(child.pid).children()
    finally:
        child.send_signal(sent)
    out, err = child.communicate(timeout=60)
    assert (child.returncode, out, Path("j.xml").exists()) == (code, b"", False)
    assert err == b"" or sent == signal.SIGKILL
    wait_for(lambda: all(map(has_ended, workers)))
    resumed = gtml("run", *batch, "--out", "out")
    assert resumed == (0, gtml("run", *batch).out, "2 of 3 runs came from out\n")


def test_a_closed_pipe_is_a_silent_141(gtml, write):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*GTML_RUN, *sweep_of_files(write, "a", "b"), "--json"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


class Number:
    def __init__(self, number):
        self.number, self.is_done = number, False

    def call(self):
        return abs, self.number

    def finish(self, result):
        self.is_done = True


class SlowAtFirst:
    """A pool whose first task ends only when the dispatcher has to wait for it."""

    def __init__(self):
        self.first, self.taken = Future(), 0
        self.seen = -1

    def width(self):
        if self.taken == self.seen and not self.first.done():
            self.first.set_result(0)
        self.seen = self.taken
        return 2

    def submit(self, function, number):
        self.taken += 1
        future = Future() if number else self.first
        if number:
            future.set_result(function(number))
        return future

    def close(self):
        pass


def test_few_runs_are_held_however_slow_the_first(monkeypatch):
    monkeypatch.setattr("gtml_cli.jobs.batch.dispatch._RECOUNT_SECONDS", 0.01)
    pool = SlowAtFirst()
    held = {e.number: pool.taken - e.number for e in in_order(map(Number, range(9000)), pool)}
    assert list(held) == list(range(9000))
    assert 100 < max(held.values()) < 2000
