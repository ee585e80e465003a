"""One run: assemble the spec, open the outputs, run the job, and put out its report."""

import sys
from pathlib import Path

from gtml_cli.cli.exits import FAILED
from gtml_cli.cli.filing import STDOUT, check_outputs, run_with_outputs
from gtml_cli.cli.flags import Request
from gtml_cli.errors import InputError, quoted, suggestion
from gtml_cli.inputs.source import Source
from gtml_cli.outputs.files import tell, write_stdout
from gtml_cli.outputs.json_text import json_line
from gtml_cli.report import Report
from gtml_cli.specs import SPECS
from gtml_cli.specs.assembly import Assembly
from gtml_cli.specs.base import Spec
lazy from gtml_cli.outputs.terminal import render


def execute(request: Request) -> int:
    model, file, assignments, flags, as_json = request
    assembly = Assembly(model)
    try:
        if model.prints_rows:  # the user's own flags come later, and so prevail
            assembly.add_assignment("points=all" if as_json else f"trace={STDOUT}")
        if file is not None:
            assembly.add_file(Source.named(file, Path()))
        assembly.add_changes(assignments, flags)
        spec = assembly.build()
        _check_command(spec)
        check_outputs(spec.outputs(), as_json)
        with_bar = not (spec.trace == STDOUT and sys.stdout.isatty())
        report = run_with_outputs(spec, assembly.spec_file, with_bar)
    except InputError as error:
        raise assembly.locate(error) from None

    if as_json:
        write_stdout(json_line(report.as_dict()).decode())
    elif spec.trace == STDOUT:
        _tell(report)
    else:
        if assembly.spec_file and not spec.sources():
            report.subject += f" from {assembly.spec_file.name}"
        write_stdout(render(report))
    return 0 if report.holds else FAILED


def _check_command(spec: Spec) -> None:
    if spec.command is not None and spec.command not in SPECS:
        message = f"there is no command {quoted(spec.command)}; {suggestion(spec.command, SPECS)}"
        raise InputError(message, key=("command",))


def _tell(report: Report) -> None:
    """With the trace on stdout there is no report to hold the notes, or say what failed."""
    for note in report.notes:
        tell(f"note: {note}")
    failed = [check.name for check in report.checks if not check.holds]
    failed += [formula for formula, holds in report.expectations if not holds]
    for name in failed:
        tell(f"failed: {name!r}")
