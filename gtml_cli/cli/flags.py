"""A command's flags, made from its Spec. They carry text, for the Spec to type."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import typer

from gtml_cli.specs.base import Spec
from gtml_cli.specs.values import FORMULAS, SWITCH


class Request(NamedTuple):
    """A command line, parsed and not yet run."""

    model: type[Spec]
    file: str | None
    assignments: list[str]
    flags: dict[str, Any]
    as_json: bool


def command_for(model: type[Spec]) -> Callable[..., Request]:
    def command(
        assignments: list[str] | None, json: bool, file: str | None = None, **flags: Any
    ) -> Request:
        given = {name: value for name, value in flags.items() if value is not None}
        return Request(model, file, assignments or [], given, json)

    flags = [key_flag(model, name) for name in model.keys_in_order() if has_flag(model, name)]
    return taking(command, [*_arguments(model), *flags], "Print one line of JSON.")


def taking[Command: Callable[..., Any]](
    command: Command, own: list[inspect.Parameter], json_help: str
) -> Command:
    """`command` as Typer should see it: with these parameters, then --set and --json."""
    set_help = "Set any key, as in parameters.cost=3; null removes one. Repeatable."
    parameters = [
        *own,
        parameter("assignments", list[str] | None, option("--set", "KEY=VALUE", set_help)),
        parameter("json", bool, typer.Option(False, "--json", help=json_help)),
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def has_flag(model: type[Spec], name: str) -> bool:
    return model.kind_of(name).metavar is not None and name not in model.arguments


def example_text(lines: Sequence[str]) -> str:
    # \b keeps the lines from being rewrapped.
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def _arguments(model: type[Spec]) -> list[inspect.Parameter]:
    helps = {name: model.describe(name) for name in model.arguments} or {
        "file": f"A spec (.yaml, .yml, .json), a file of {model.main_key}, or - for stdin."
    }
    return [
        parameter(name, str | None, typer.Argument(None, metavar=name.upper(), help=text))
        for name, text in helps.items()
    ]


def key_flag(model: type[Spec], name: str) -> inspect.Parameter:
    kind, flag, help_text = model.kind_of(name), name.replace("_", "-"), model.describe(name)
    if (default := model.model_fields[name].default) is not None:
        help_text += f" Default: {default}."
    if kind is SWITCH:
        return parameter(name, bool | None, option(f"--{flag}/--no-{flag}", None, help_text))
    declared = option(f"--{flag}", kind.metavar, help_text, kind.choices)
    return parameter(name, list[str] | None if kind is FORMULAS else str | None, declared)


def option(flag: str, metavar: str | None, help_text: str, choices: Sequence[str] = ()) -> Any:
    complete = (lambda: list(choices)) if choices else None
    return typer.Option(
        None, flag, metavar=metavar, help=help_text, show_default=False, autocompletion=complete
    )


def parameter(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
