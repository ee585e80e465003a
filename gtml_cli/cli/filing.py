"""A job with its output files, for a single command and for each run of a batch."""

import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from gtml_cli import jobs
from gtml_cli.errors import InputError, under
from gtml_cli.inputs.source import Source
from gtml_cli.outputs.files import replacing, taking_turns, writing
from gtml_cli.outputs.progress import showing_progress
from gtml_cli.outputs.trace import tracing
from gtml_cli.report import OnBlock, Report, Steps
from gtml_cli.specs.base import Spec
lazy from gtml_cli.outputs.figure import draw

_STDIN = 0
STDOUT = Path("-")


def check_outputs(paths: dict[str, Path], as_json: bool) -> None:
    keys_by_file: dict[str, str] = {}
    for key, path in paths.items():
        if (other := keys_by_file.setdefault(os.path.realpath(path), key)) != key:
            raise InputError(f"{other} and {key} would both write {path}; rename one", key=(key,))
    if as_json and paths.get("trace") == STDOUT:
        raise InputError(
            "the trace and --json cannot share stdout; trace to a file", key=("trace",)
        )


def open_drafts(
    files: ExitStack,
    paths: dict[str, Path],
    sources: Iterable[Source | None],
    rewrites: str | None = None,
) -> dict[str, BinaryIO]:
    """Files are opened before the work, and take their names only once all of it is done."""
    inputs = [source.path or _STDIN for source in sources if source]
    drafts = {}
    # The first opened is the last replaced: if a run dies before then, the next redoes it all.
    for key in sorted(paths, key=lambda key: key != rewrites):
        if (key, paths[key]) != ("trace", STDOUT):
            with under(key):
                if key == rewrites:
                    files.enter_context(taking_turns(paths[key]))
                drafts[key] = files.enter_context(replacing(paths[key], inputs))
    return drafts


def open_trace(streams: ExitStack, path: Path, drafts: dict[str, BinaryIO]) -> OnBlock:
    if path == STDOUT:
        return streams.enter_context(tracing(sys.stdout.buffer, ".csv", "stdout"))
    return streams.enter_context(tracing(drafts["trace"], path.suffix.lower(), str(path)))


def run_with_outputs(spec: Spec, spec_file: Source | None, with_bar: bool) -> Report:
    paths = spec.outputs()
    with ExitStack() as files, ExitStack() as streams:
        drafts = open_drafts(files, paths, [*spec.sources(), spec_file], spec.rewrites)
        listeners = [open_trace(streams, spec.trace, drafts)] if spec.trace else []
        if with_bar:
            listeners.append(streams.enter_context(showing_progress(spec.name)))

        def on_block(steps: Steps) -> None:
            for listener in listeners:
                listener(steps)

        report = jobs.run(spec, on_block)
        for key in drafts.keys() - {"trace"}:
            fill(drafts[key], paths[key], report, key)
        return report


def fill(draft: BinaryIO, path: Path, report: Report, key: str) -> None:
    with writing(path):
        if key == "plot":
            draw(report, draft, path.suffix.lower())
        elif isinstance(content := report.files[key], bytes):
            draft.write(content)
        else:
            with tracing(draft, ".csv", str(path)) as write:
                write(content)
        draft.flush()
