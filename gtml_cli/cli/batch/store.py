"""The folder of --out: for each run, its line of JSON and what that was made from."""

import functools
import hashlib
import os
import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic_core import from_json

from gtml_cli import __version__
from gtml_cli.cli.batch.worker import Result, file_digest
from gtml_cli.cli.exits import FAILED
from gtml_cli.errors import InputError
from gtml_cli.inputs.source import Source
from gtml_cli.jobs.batch.plans import Plan, Run
from gtml_cli.jobs.batch.summary import Summary
from gtml_cli.outputs.files import replacing, writing
from gtml_cli.outputs.json_text import json_line

FORMAT = 1
# These follow the run's own fields. Nothing after them has a user's text for a key, so a file is
# taken apart without parsing the result, which is most of it.
_FORMAT, _MADE_FROM, _SUMMARY = b',"format":', b',"made_from":', b',"summary":'
_END = b"}\n"


class Store:
    def __init__(self, folder: Path, pin: Callable[[Source], Source]) -> None:
        self._prefix, self._pin = os.path.join(folder, ""), pin
        self._plan: Plan | None = None
        self._input_digest = functools.cache(self._read_digest)
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot write in {folder}; choose another folder for --out")

    def entry(self, run: Run) -> tuple[str, str]:
        """The run's file, which keeps its name when the spec is edited, and the spec's digest."""
        if (plan := run.plan) is not self._plan:
            assert not isinstance(plan.assembly, InputError)
            self._plan, self._spec = plan, plan.assembly.fingerprint(plan.axes)
            stem = os.path.splitext(os.path.basename(plan.source.name))[0]
            self._stem = self._prefix + re.sub(r"[^\w-]", "", stem, flags=re.ASCII)[:60]
            keys = [axis.key for axis in plan.axes]
            self._identity = ascii((plan.source.name, plan.title, plan.namesakes, keys))
        digest = hashlib.sha256(f"{self._identity}{run.point!a}".encode()).hexdigest()
        return f"{self._stem}-{digest[:16]}.json", self._spec

    def recall(self, path: str, spec: str) -> Result | None:
        """None for a run that has to be made: its file is missing, damaged or out of date."""
        try:
            with open(path, "rb", buffering=0) as file:
                own, _, added = file.read().rpartition(_FORMAT)
            number, _, added = added.partition(_MADE_FROM)
            if int(number.partition(b",")[0].removesuffix(_END)) > FORMAT:
                raise InputError("a newer gtml wrote this; upgrade, or use another --out", path)
            made_from, _, summary = added.removesuffix(_END).partition(_SUMMARY)
            record = from_json(made_from)
            result = Result(record["exit"], own + _END, summary + b"\n", {})
            is_current = (
                (record["version"], record["spec"]) == (__version__, spec)
                and added.endswith(_END)
                and record["crc32"] == _checksum(result)
                and all(self._input_digest(name) == was for name, was in record["inputs"])
                and all(file_digest(Path(name)) == was for name, was in record["outputs"])
                and result.code == (FAILED if Summary.parse(summary).failures else 0)
            )
        except OSError, ValueError, KeyError, TypeError:
            return None
        return result if is_current else None

    def keep(self, path: str, spec: str, inputs: Sequence[Source], result: Result) -> None:
        record = {
            "version": __version__,
            "spec": spec,
            "inputs": [[_name(source), source.digest] for source in inputs],
            "outputs": list(result.written.items()),
            "exit": result.code,
            "crc32": _checksum(result),
        }
        parts = [result.line.removesuffix(_END), _FORMAT, b"%d" % FORMAT]
        parts += [_MADE_FROM, json_line(record).rstrip(), _SUMMARY, result.summary.rstrip(), _END]
        with replacing(Path(path), ()) as draft, writing(path):
            draft.write(b"".join(parts))

    def _read_digest(self, name: str) -> str | None:
        try:
            return self._pin(Source.named(name, Path())).digest
        except InputError:
            return None


def _name(source: Source) -> str:
    return "-" if source.path is None else os.path.join(os.curdir, source.path)


def _checksum(result: Result) -> int:
    return zlib.crc32(result.summary, zlib.crc32(result.line, result.code))
