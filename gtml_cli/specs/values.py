"""The kinds of value that a key can hold. Each arrives as text, and is typed here."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

from pydantic import ValidationInfo
from pydantic_core import core_schema

from gtml_cli.errors import InputError, quoted, suggestion, under
from gtml_cli.inputs.numbers import exact_number, is_number
from gtml_cli.inputs.source import Source

JsonSchema = dict[str, Any]
Cells = list[list[str]]
# Weights in order or by label, or a name such as `uniform`.
Weights = list[Fraction] | dict[str, Fraction] | str

NUMBER_SCHEMA: JsonSchema = {"type": ["number", "string"]}
_TEXT_SCHEMA: JsonSchema = {"type": ["string", "number", "boolean"]}
WEIGHTS_SCHEMA: JsonSchema = {
    "type": ["array", "object", "string", "number"],
    "items": NUMBER_SCHEMA,
    "additionalProperties": NUMBER_SCHEMA,
}
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True, eq=False)
class Kind:
    """How a key's value is parsed, described to editors, and given as a flag."""

    parse: Callable[..., Any]
    schema: JsonSchema
    metavar: str | None  # None: too nested for a flag
    nested: bool = False  # a flag's text that opens with a bracket is YAML
    is_path: bool = False  # `parse` also gets the folder that the path is relative to
    choices: tuple[str, ...] = ()

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(self, source: Any, handler: Any) -> JsonSchema:
        return dict(self.schema)

    def _validate(self, value: Any, info: ValidationInfo) -> Any:
        key = info.field_name or ""
        with under(key):
            if self.is_path:
                return self.parse(value, (info.context or {}).get(key, Path()))
            return self.parse(value)


def within(part: str | int, parse: Callable[[Any], Any], value: Any) -> Any:
    """`parse(value)`, with any error placed under `part`."""
    with under(part):
        return parse(value)


def text(value: Any) -> str:
    if isinstance(value, dict):
        raise InputError("expected one value, not a mapping; put text that has a colon in quotes")
    if isinstance(value, list):
        raise InputError("expected one value, not a list")
    # A flag may hold bytes that are not UTF-8, which no output could.
    return "" if value is None else str(value).encode(errors="backslashreplace").decode()


def keyword(value: Any) -> str:
    return text(value).strip().lower().replace("_", "-").replace(" ", "-")


def items(value: Any, parse: Callable[[Any], Any]) -> list[Any]:
    """A list, or comma-separated text."""
    if not isinstance(value, list):
        value = [item.strip() for item in text(value).split(",")]
    return [within(place, parse, item) for place, item in enumerate(value)]


def entries(value: Any, parse: Callable[[Any], Any]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("expected a mapping, such as {name: 1}")
    return {text(name): within(name, parse, item) for name, item in value.items()}


def choice(options: Iterable[str]) -> Kind:
    names = tuple(options)

    def parse(value: Any) -> str:
        name = keyword(value)
        if name not in names:
            raise InputError(f"{quoted(value)} is not a choice; {suggestion(name, names)}")
        return name

    return Kind(parse, {"enum": list(names)}, "NAME", choices=names)


def number(
    allowed: Callable[[Any], bool], wanted: str, word: str = "", whole: bool = False
) -> Kind:
    """A number that passes `allowed`, which `wanted` puts in words; or else `word`."""

    def parse(value: Any) -> float | str:
        if word and text(value).lower() == word:
            return word
        exact = exact_number(text(value))
        typed = int(exact) if whole else float(exact)
        if not allowed(typed) or (whole and typed != exact):
            raise InputError(f"must be {wanted}{f', or {word}' if word else ''}; it is {value}")
        return typed

    metavar = ("N" if whole else "X") + (f"|{word}" if word else "")
    return Kind(parse, NUMBER_SCHEMA, metavar)


def weights(value: Any) -> Weights:
    if isinstance(value, dict):
        return entries(value, _weight)
    if isinstance(value, list) or "," in text(value):
        return items(value, _weight)
    return text(value)


def file_name(value: Any, folder: Path) -> str:
    """A path as Windows writes it works anywhere."""
    name = value if isinstance(value, str) else text(value)
    if os.path.lexists(folder / name):
        return name
    if any(character < " " for character in name):
        cure = "put a path that has a backslash in single quotes"
        raise InputError(f"{quoted(name)} is no file's name, as it has a control character; {cure}")
    return name.replace("\\", os.sep)


def source(value: Any, folder: Path) -> Source:
    return Source.named(file_name(value, folder), folder)


def output_path(*suffixes: str, stdout: bool = False) -> Kind:
    def parse(value: Any, folder: Path) -> Path:
        if stdout and value == "-":
            return Path("-")
        path = folder / os.path.expanduser(file_name(value, folder))
        if suffixes and path.suffix.lower() not in suffixes:
            raise InputError(f"{quoted(value)} must end in one of {', '.join(suffixes)}")
        return path

    return Kind(parse, {"type": "string"}, "FILE", is_path=True)


def _weight(value: Any) -> Fraction:
    if (weight := exact_number(text(value))) < 0:
        raise InputError(f"a weight cannot be negative; this one is {value}")
    return weight


def _switch(value: Any) -> bool:
    if text(value).lower() not in _SWITCHES:
        raise InputError(f"must be true or false; it is {quoted(value)}")
    return _SWITCHES[text(value).lower()]


def labels(value: Any) -> list[str]:
    names, seen = items(value, text), set()
    for place, label in enumerate(names):
        if label in seen or not label:
            raise InputError(
                f"the label {quoted(label)} is empty or repeated; rename it", key=(place,)
            )
        seen.add(label)
    return names


def matrix(value: Any, folder: Path) -> Source | Cells:
    if isinstance(value, str) and value and not is_number(value):
        return source(value, folder)
    if not (isinstance(value, list) and value and value[0]):
        raise InputError("expected a file or a list of rows, such as [[1, 0], [0, 1]]")
    return items(value, _row)


def _row(value: Any) -> list[str]:
    if not (isinstance(value, list) and value):
        raise InputError("each row must be a list in brackets, as in [[1, 0], [0, 1]]")
    if "000" in value:
        raise InputError("a comma splits 1,000 into two cells; write it as 1000")
    return value if all(isinstance(cell, str) for cell in value) else items(value, text)


_CELLS_SCHEMA = {"type": ["string", "array"], "items": {"type": "array", "items": NUMBER_SCHEMA}}
_LIST_SCHEMA = {"type": ["array", "string"], "items": _TEXT_SCHEMA}
COUNT = number(lambda n: n > 0, "a whole number above 0", whole=True)
SWITCH = Kind(_switch, {"type": "boolean"}, "")
FORMULAS = Kind(
    lambda value: items(value if isinstance(value, list) else [value], text),
    _LIST_SCHEMA,
    "FORMULA",
    nested=True,
)

Text = Annotated[str | None, Kind(text, _TEXT_SCHEMA, "TEXT")]
Switch = Annotated[bool | None, SWITCH]
Labels = Annotated[list[str] | None, Kind(labels, _LIST_SCHEMA, "A,B,...", nested=True)]
Distribution = Annotated[Weights, Kind(weights, WEIGHTS_SCHEMA, "P,Q,...", nested=True)]
MatrixValue = Annotated[
    Source | Cells | None, Kind(matrix, _CELLS_SCHEMA, "FILE", nested=True, is_path=True)
]
NamedFormulas = Annotated[
    dict[str, str] | None,
    Kind(
        lambda value: entries(value, text),
        {"type": "object", "additionalProperties": _TEXT_SCHEMA},
        None,
        nested=True,
    ),
]
