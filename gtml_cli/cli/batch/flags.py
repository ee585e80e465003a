"""The flags of `gtml run`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import typer

from gtml_cli.cli.flags import key_flag, option, parameter, taking
from gtml_cli.errors import InputError
from gtml_cli.specs.base import Spec
from gtml_cli.specs.values import Kind, output_path, text

SUMMARY = "Run many specs and sweeps."
HELP = "Run many specs and sweeps: one table, one figure, and the worst exit code of them all."
EXAMPLES = (
    "gtml examples regret-by-beta | gtml run - --plot regret.png",
    "gtml run specs --sweep seed=1,2,3 --jobs all --out results --junit report.xml",
)
# Keys that every command has; as flags, they go to each run.
_PASSED_ON = ("points", "expect", "seed", "unit")


class Flag(NamedTuple):
    kind: Kind
    help: str


FLAGS = {
    "jobs": Flag(Spec.kind_of("points"), "How many runs at a time; all is one a core. Default: 1."),
    "scheduler": Flag(Kind(text, {}, "ADDRESS"), "Run on the Dask cluster at this address."),
    "out": Flag(
        Kind(output_path().parse, {}, "DIR", is_path=True),
        "Keep a file for each run here, and repeat only the runs that changed.",
    ),
    "junit": Flag(output_path(".xml"), "Write a JUnit XML report, with a test case for each run."),
    "trace": Flag(
        Spec.kind_of("trace"),
        "Write the summary table to a .csv, .jsonl or .parquet file; - is CSV on stdout.",
    ),
    "plot": Flag(
        Spec.kind_of("plot"), "Draw the results against the swept key, to .png, .svg or .pdf."
    ),
}


class BatchRequest(NamedTuple):
    """A command line, parsed and not yet run."""

    specs: list[str]
    sweeps: list[str]
    assignments: list[str]
    passed_on: dict[str, Any]
    as_json: bool
    jobs: int | str | None = None
    scheduler: str | None = None
    out: Path | None = None
    junit: Path | None = None
    trace: Path | None = None
    plot: Path | None = None

    def outputs(self) -> dict[str, Path]:
        paths = {"junit": self.junit, "trace": self.trace, "plot": self.plot}
        return {flag: path for flag, path in paths.items() if path}


def batch_command() -> Callable[..., BatchRequest]:
    def command(
        specs: list[str],
        sweep: list[str] | None,
        assignments: list[str] | None,
        json: bool,
        **flags: Any,
    ) -> BatchRequest:
        given = {name: value for name, value in flags.items() if value is not None}
        if "jobs" in given and "scheduler" in given:
            raise InputError("--jobs is not used with --scheduler, which has workers; keep one")
        own = {name: _parsed(name, given.pop(name)) for name in FLAGS if name in given}
        return BatchRequest(specs, sweep or [], assignments or [], given, json, **own)

    specs_help = "Spec files, which may hold several documents; folders of them; or - for stdin."
    sweep_help = "Run with each of these values, or {from, to, steps}, for a key. Repeatable."
    parameters = [
        parameter("specs", list[str], typer.Argument(..., metavar="SPEC", help=specs_help)),
        parameter("sweep", list[str] | None, option("--sweep", "KEY=A,B,...", sweep_help)),
        *(
            parameter(name, str | None, option(f"--{name}", flag.kind.metavar, flag.help))
            for name, flag in FLAGS.items()
        ),
        *(key_flag(Spec, name) for name in _PASSED_ON),
    ]
    return taking(command, parameters, "Print one line of JSON for each run.")


def _parsed(name: str, value: str) -> Any:
    kind = FLAGS[name].kind
    try:
        if not value:
            raise InputError("this is empty; give a value, or leave the flag out")
        return kind.parse(value, Path()) if kind.is_path else kind.parse(value)
    except InputError as error:
        raise InputError(f"--{name}: {error.message}") from None
