"""The process: every way that it can end, and the exit code for each."""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

lazy import typer

from gtml_cli.cli.exits import CLOSED_PIPE, INTERRUPTED, TERMINATED, Failure
from gtml_cli.errors import InputError
lazy from gtml_cli.cli.app import build_app
lazy from gtml_cli.cli.batch.execute import execute_batch
lazy from gtml_cli.cli.execute import execute
lazy from gtml_cli.cli.flags import Request
lazy from gtml_cli.outputs.files import writing
lazy from gtml_cli.outputs.json_text import json_line


def main() -> NoReturn:
    # As an exception, so that drafts of output files are removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    # Imports make many objects and no garbage; collecting at the usual pace only slows start-up.
    gc.set_threshold(200_000)
    # Python has None for a stream that the shell closed, as with 2>&-.
    sys.stdout, sys.stderr = (
        stream or open(os.devnull, "w")  # noqa: SIM115
        for stream in (sys.stdout, sys.stderr)
    )
    code = run(sys.argv[1:])
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:  # already dealt with; Python would report it again, and exit with 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    try:
        return _dispatch(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return CLOSED_PIPE
    except SystemExit as leaving:
        # Typer and Rich both turn a closed pipe into exit 1.
        return (
            CLOSED_PIPE
            if isinstance(leaving.__context__, BrokenPipeError)
            else int(leaving.code or 0)
        )
    except Exception as exception:
        return _fail(Failure.of(exception), arguments)


def _dispatch(arguments: Sequence[str]) -> int:
    try:
        with writing("stdout"):
            outcome = build_app(*arguments)(
                list(arguments), prog_name="gtml", standalone_mode=False
            )
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "gtml"
        raise InputError(f"{error.format_message()} (see {command} --help)") from None
    if outcome is None or isinstance(outcome, int):
        return outcome or 0
    if isinstance(outcome, Request):
        return execute(outcome)
    return execute_batch(outcome)


def _fail(failure: Failure, arguments: Sequence[str]) -> int:
    failure.announce()
    if "--json" in arguments:
        with contextlib.suppress(OSError):
            sys.stdout.buffer.write(json_line(failure.as_dict()))
    return failure.code
