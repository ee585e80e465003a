"""The commands."""

import json
import re
from typing import Annotated

import typer

from gtml_cli import __version__
from gtml_cli.cli.examples import examples
from gtml_cli.cli.flags import command_for, example_text
from gtml_cli.errors import InputError, quoted, suggestion
from gtml_cli.outputs.files import write_stdout
from gtml_cli.specs import SPECS
lazy from gtml_cli.cli.batch import flags


def build_app(first_word: str = "", *rest: str) -> typer.Typer:
    """Making flags takes time, so a command line that names its command gets only that one."""
    app = typer.Typer(
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    tour = ["gtml examples rps | gtml solve -", "gtml examples rps-biased | gtml mw -"]
    app.callback(invoke_without_command=True, epilog=example_text(tour))(gtml)
    is_named = first_word in SPECS or first_word == "run"
    for name, model in SPECS.items():
        if is_named and first_word != name:
            continue
        summary = (model.__doc__ or "").partition(":")[0] + "."
        # An argument such as -1,2 would be taken for a flag.
        has_minus = bool(model.arguments) and any(re.match(r"-[\d.]", word) for word in rest)
        app.command(
            name,
            help=model.__doc__,
            short_help=summary,
            epilog=example_text(model.examples),
            context_settings={"ignore_unknown_options": has_minus},
        )(command_for(model))
    if first_word not in SPECS:
        epilog = example_text(flags.EXAMPLES)
        app.command("run", help=flags.HELP, short_help=flags.SUMMARY, epilog=epilog)(
            flags.batch_command()
        )
    app.command(epilog=example_text(["gtml examples rps > rps.yaml"]))(examples)
    app.command(epilog=example_text(["gtml schema mw > mw.schema.json"]))(schema)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        write_stdout(f"gtml {__version__}\n")
        raise typer.Exit


def gtml(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Games, learning and evolution. Every answer comes with its guarantee, checked on that run."""
    if context.invoked_subcommand is None:
        write_stdout(context.get_help() + "\n")


def schema(
    command: Annotated[
        str | None,
        typer.Argument(metavar="COMMAND", help="Its spec alone.", autocompletion=lambda: [*SPECS]),
    ] = None,
) -> None:
    """Print the JSON Schema of the specs, for editors."""
    if command is not None and command not in SPECS:
        raise InputError(f"no spec is for {quoted(command)}; {suggestion(command, SPECS)}")
    schemas = {name: model.model_json_schema() for name, model in SPECS.items()}
    body = schemas[command] if command else {"title": "gtml spec", "anyOf": [*schemas.values()]}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    write_stdout(json.dumps(dialect | body, indent=2) + "\n")
