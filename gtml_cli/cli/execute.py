"""One run: assemble the spec, open the outputs, run the job, and put out its report."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from gtml_cli import jobs
from gtml_cli.cli.flags import Request
from gtml_cli.errors import InputError, quoted, suggestion, under
from gtml_cli.inputs.source import Source
from gtml_cli.outputs.files import replacing, taking_turns, write_stdout, writing
from gtml_cli.outputs.json_text import json_line
from gtml_cli.outputs.progress import showing_progress
from gtml_cli.outputs.trace import tracing
from gtml_cli.report import OnBlock, Report, Steps
from gtml_cli.specs import SPECS
from gtml_cli.specs.assembly import Assembly
from gtml_cli.specs.base import Spec

_STDIN = 0
_STDOUT = Path("-")


def execute(request: Request) -> int:
    model, file, assignments, flags, as_json = request
    assembly = Assembly(model)
    try:
        if file is not None:
            assembly.add_file(Source.named(file, Path()))
        for assignment in assignments:
            assembly.add_assignment(assignment)
        for name, value in flags.items():
            assembly.add_flag(name, value)
        spec = assembly.build()
        _check_usage(spec, as_json)
        report = _run_with_outputs(spec, assembly.spec_file)
    except InputError as error:
        raise assembly.locate(error) from None

    if as_json:
        write_stdout(json_line(report.as_dict()).decode())
    elif spec.trace == _STDOUT:
        _name_failures(report)
    else:
        from gtml_cli.outputs.terminal import render

        if assembly.spec_file and not spec.sources():
            report.subject += f" from {assembly.spec_file.name}"
        write_stdout(render(report))
    return 0 if report.holds else 1


def _check_usage(spec: Spec, as_json: bool) -> None:
    if spec.command is not None and spec.command not in SPECS:
        message = f"there is no command {quoted(spec.command)}; {suggestion(spec.command, SPECS)}"
        raise InputError(message, key=("command",))
    keys_by_file: dict[str, str] = {}
    for key, path in spec.outputs().items():
        if (other := keys_by_file.setdefault(os.path.realpath(path), key)) != key:
            raise InputError(f"{other} and {key} would both write {path}; rename one", key=(key,))
    if as_json and spec.trace == _STDOUT:
        raise InputError(
            "the trace and --json cannot share stdout; trace to a file", key=("trace",)
        )


def _run_with_outputs(spec: Spec, spec_file: Source | None) -> Report:
    """Files are opened before the work, and take their names only once all of it is done."""
    inputs = [source.path or _STDIN for source in [*spec.sources(), spec_file] if source]
    paths = {key: path for key, path in spec.outputs().items() if (key, path) != ("trace", _STDOUT)}
    with ExitStack() as files, ExitStack() as streams:
        drafts = {}
        # The first opened is the last replaced: if a run dies before then, the next redoes it all.
        for key in sorted(paths, key=lambda key: key != spec.rewrites):
            with under(key):
                if key == spec.rewrites:
                    files.enter_context(taking_turns(paths[key]))
                drafts[key] = files.enter_context(replacing(paths[key], inputs))
        listeners: list[OnBlock] = []
        if spec.trace == _STDOUT:
            listeners.append(streams.enter_context(tracing(sys.stdout.buffer, ".csv", "stdout")))
        elif spec.trace:
            trace = tracing(drafts["trace"], spec.trace.suffix.lower(), str(spec.trace))
            listeners.append(streams.enter_context(trace))
        if not (spec.trace == _STDOUT and sys.stdout.isatty()):
            listeners.append(streams.enter_context(showing_progress(spec.name)))

        def on_block(steps: Steps) -> None:
            for listener in listeners:
                listener(steps)

        report = jobs.run(spec, on_block)
        for key in drafts.keys() - {"trace"}:
            with writing(paths[key]):
                _fill(drafts[key], paths[key], report, key)
        return report


def _fill(draft: BinaryIO, path: Path, report: Report, key: str) -> None:
    if key == "plot":
        from gtml_cli.outputs.figure import draw

        draw(report, draft, path.suffix.lower())
    elif isinstance(content := report.files[key], bytes):
        draft.write(content)
    else:
        with tracing(draft, ".csv", str(path)) as write:
            write(content)
    draft.flush()


def _name_failures(report: Report) -> None:
    """With the trace on stdout there is no report to say why the exit code is 1."""
    failed = [check.name for check in report.checks if not check.holds]
    failed += [formula for formula, holds in report.expectations if not holds]
    for name in failed:
        print(f"failed: {name!r}", file=sys.stderr)
