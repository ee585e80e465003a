"""The bundled configs."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from gtml_cli.errors import InputError, quoted, suggestion
from gtml_cli.outputs.files import write_stdout
lazy from gtml_cli.inputs.documents import read_documents


def bundled() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    # A wheel has them inside the package, and a checkout beside it.
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return dict(sorted((path.stem, path) for path in folder.glob("*.yaml")))


def examples(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME", help="The one to print.", autocompletion=lambda: [*bundled()]
        ),
    ] = None,
) -> None:
    """List the bundled configs, or print one."""
    paths = bundled()
    if name is None:
        write_stdout(_listing(paths))
    elif path := paths.get(name.removesuffix(".yaml")):
        write_stdout(_as_starting_point(path.read_text("utf-8")))
    else:
        raise InputError(f"there is no example {quoted(name)}; {suggestion(name, paths)}")


def _as_starting_point(config: str) -> str:
    """A config ends by pinning its own answer, which would fail as soon as a flag changed it."""
    spec, heading, formulas = config.partition("\nexpect:\n")
    return spec + textwrap.indent(heading + formulas, "# ")


def _listing(paths: dict[str, Path]) -> str:
    specs = {
        name: read_documents(path.read_text("utf-8"), name)[0].data for name, path in paths.items()
    }
    commands = {name: "run" if "sweep" in spec else spec["command"] for name, spec in specs.items()}
    width, command_width = max(map(len, specs)), max(map(len, commands.values()))
    lines = [
        f"{name:{width}}  {commands[name]:{command_width}}  {spec['title']}"
        for name, spec in specs.items()
    ]
    return "\n".join([*lines, "", "Run one: gtml examples rps | gtml solve -", ""])
