"""The keys that every command has."""

import inspect
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from gtml_cli.errors import InputError
from gtml_cli.inputs.source import Source
from gtml_cli.specs.sweep import SWEEP
from gtml_cli.specs.values import FORMULAS, Kind, Text, choice, keyword, number, output_path


def key(description: str, default: Any = None) -> Any:
    return Field(default, description=description)


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    name: ClassVar[str]
    examples: ClassVar[tuple[str, ...]]
    # The key that a bare data file fills.
    main_key: ClassVar[str]
    # Keys that say one thing in different ways: given as a flag, one displaces the others.
    synonyms: ClassVar[tuple[str, ...]] = ()
    # Keys given by position, by a command that takes no FILE.
    arguments: ClassVar[tuple[str, ...]] = ()
    # The key of a file that a run reads and then replaces.
    rewrites: ClassVar[str | None] = None
    # Whether its answer is all of its rows, which then go to stdout in place of a report.
    prints_rows: ClassVar[bool] = False

    command: Annotated[str | None, Kind(keyword, {"type": "string"}, None)] = key(
        "The command that the spec is meant for."
    )
    title: Text = key("Free text to head the report.")
    points: Annotated[
        int | Literal["all"] | None, number(lambda n: n > 0, "a whole number above 0", "all", True)
    ] = key("Rows of the trajectory: by default 100 in JSON, a few in the terminal.")
    trace: Annotated[Path | None, output_path(".csv", ".jsonl", ".parquet", stdout=True)] = key(
        "Stream every step to a .csv, .jsonl or .parquet file; - is CSV on stdout."
    )
    plot: Annotated[Path | None, output_path(".png", ".svg", ".pdf")] = key(
        "Draw the figure to a .png, .svg or .pdf file."
    )
    expect: Annotated[list[str] | None, FORMULAS] = key(
        "An assertion on the result fields; exit 1 if it is false. Repeatable."
    )
    seed: Annotated[int, number(lambda n: n >= 0, "a whole number from 0", whole=True)] = key(
        "Seeds whatever is drawn at random.", 0
    )
    unit: Annotated[str, choice(["bits", "nats"])] = key(
        "The unit of entropy, KL and information.", "bits"
    )
    sweep: Annotated[dict[str, Any] | None, SWEEP] = key(
        "For gtml run: a list or a {from, to, steps} for each key. Every combination runs."
    )

    @classmethod
    def kind_of(cls, name: str) -> Kind:
        return next(item for item in cls.model_fields[name].metadata if isinstance(item, Kind))

    @classmethod
    def keys_in_order(cls) -> list[str]:
        """The command's own keys first, then those that it shares."""
        models = [model for model in cls.__mro__ if issubclass(model, Spec)]
        declared = (name for model in models for name in inspect.get_annotations(model))
        return [name for name in dict.fromkeys(declared) if name in cls.model_fields]

    @classmethod
    def describe(cls, name: str) -> str:
        choices = cls.kind_of(name).choices
        listed = f" Names: {', '.join(choices)}." if choices else ""
        return f"{cls.model_fields[name].description}{listed}"

    def unused_keys(self) -> dict[str, str]:
        """The keys that this run has no use for, each with the reason."""
        return {}

    def check_keys(self) -> None:
        """Refuse keys that do not fit together."""
        self.refuse(self.unused_keys())

    def at_most_one_of(self, *names: str) -> None:
        if len(given := self.given(names)) > 1:
            raise InputError(f"both {given[0]} and {given[1]} are given; keep one", key=(given[1],))

    def refuse(self, unused_keys: dict[str, str]) -> None:
        for name, reason in unused_keys.items():
            if getattr(self, name) != type(self).model_fields[name].default:
                raise InputError(
                    f"{name} is not used {reason}; remove it, or pass --set {name}=null",
                    key=(name,),
                )

    def model_post_init(self, context: Any) -> None:
        self.check_keys()

    def given(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if getattr(self, name) is not None]

    def sources(self) -> list[Source]:
        return [value for _, value in self if isinstance(value, Source)]

    def outputs(self) -> dict[str, Path]:
        return {name: value for name, value in self if isinstance(value, Path)}

    def settings(self) -> dict[str, Any]:
        """The options in force, as JSON holds them, without bulk data."""
        left_out = {"command", "expect", "rows", "columns", *self.unused_keys()}
        return {
            name: _plain(value)
            for name, value in self
            if value is not None and name not in left_out and not self._is_bulk(name, value)
        }

    def _is_bulk(self, name: str, value: Any) -> bool:
        return self.kind_of(name).is_path and isinstance(value, list | dict)


def _plain(value: Any) -> Any:
    match value:
        case Source():
            return value.name
        case Path():
            return str(value)
        case Fraction():
            return float(value)
        case list():
            return [_plain(item) for item in value]
        case tuple():
            return _plain(value._asdict())  # type: ignore[attr-defined]
        case dict():
            return {name: _plain(item) for name, item in value.items()}
    return value
