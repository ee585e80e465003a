"""One run: assemble the spec, open the outputs, run the job, and put out its report."""

import sys
from contextlib import ExitStack
from pathlib import Path

from gtml_cli import jobs
from gtml_cli.cli.flags import Request
from gtml_cli.errors import InputError, quoted, suggestion, under
from gtml_cli.inputs.source import Source
from gtml_cli.outputs.files import replacing, write_stdout, writing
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
    if as_json and spec.trace == _STDOUT:
        raise InputError(
            "the trace and --json cannot share stdout; trace to a file", key=("trace",)
        )


def _run_with_outputs(spec: Spec, spec_file: Source | None) -> Report:
    """Files are opened before the work, and take their names only once all of it is done."""
    inputs = [source.path or _STDIN for source in [*spec.sources(), spec_file] if source]
    with ExitStack() as files, ExitStack() as streams:
        listeners: list[OnBlock] = []
        if spec.plot:
            with under("plot"):
                plot_file = files.enter_context(replacing(spec.plot, inputs))
        if spec.trace == _STDOUT:
            listeners.append(streams.enter_context(tracing(sys.stdout.buffer, ".csv", "stdout")))
        elif spec.trace:
            with under("trace"):
                draft = files.enter_context(replacing(spec.trace, inputs))
            trace = tracing(draft, spec.trace.suffix.lower(), str(spec.trace))
            listeners.append(streams.enter_context(trace))
        if not (spec.trace == _STDOUT and sys.stdout.isatty()):
            listeners.append(streams.enter_context(showing_progress(spec.name)))

        def on_block(steps: Steps) -> None:
            for listener in listeners:
                listener(steps)

        report = jobs.run(spec, on_block)
        if spec.plot:
            from gtml_cli.outputs.figure import draw

            with writing(spec.plot):
                draw(report, plot_file, spec.plot.suffix.lower())
                plot_file.flush()
        return report


def _name_failures(report: Report) -> None:
    """With the trace on stdout there is no report to say why the exit code is 1."""
    failed = [check.name for check in report.checks if not check.holds]
    failed += [formula for formula, holds in report.expectations if not holds]
    for name in failed:
        print(f"failed: {name!r}", file=sys.stderr)
