import io
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from gtml_cli.cli.main import run
from gtml_cli.inputs import source


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


class Gtml:
    """The command line, run in this process and in an empty folder."""

    def __init__(self, capfd, monkeypatch):
        self._capfd, self._monkeypatch = capfd, monkeypatch

    def __call__(self, *arguments, stdin=b""):
        source._read_once.cache_clear()
        content = stdin.encode() if isinstance(stdin, str) else stdin
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        code = run([str(argument) for argument in arguments])
        sys.stdout.flush()
        return Outcome(code, *self._capfd.readouterr())

    def json(self, *arguments, code=0, **options):
        outcome = self(*arguments, "--json", **options)
        assert outcome.code == code, outcome.err or outcome.out
        assert outcome.out.count("\n") == 1
        return json.loads(outcome.out, parse_constant=pytest.fail)

    def lines(self, *arguments, code=0, **options):
        """What `gtml run --json` gives for each run."""
        outcome = self("run", *arguments, "--json", **options)
        assert outcome.code == code, outcome.err or outcome.out
        return [json.loads(line, parse_constant=pytest.fail) for line in outcome.out.splitlines()]

    def error(self, *arguments, **options):
        """The one line that bad input gets."""
        outcome = self(*arguments, **options)
        assert (outcome.code, outcome.out) == (2, ""), outcome.err
        assert outcome.err.count("\n") == 1
        return outcome.err.strip().removeprefix("error: ")


@pytest.fixture
def gtml(capfd, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return Gtml(capfd, monkeypatch)


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write_file


@pytest.fixture
def public_data():
    if "GTML_DATA" not in os.environ:
        pytest.skip("GTML_DATA does not name the folder of public data")
    return Path(os.environ["GTML_DATA"]).resolve()
