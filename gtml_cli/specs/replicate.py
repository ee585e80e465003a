from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.numbers import is_number
from gtml_cli.inputs.source import Source
from gtml_cli.specs import values
from gtml_cli.specs.base import key
from gtml_cli.specs.ranges import exact
from gtml_cli.specs.reading import ReadingSpec
from gtml_cli.specs.values import (
    COUNT,
    Cells,
    Distribution,
    Kind,
    Labels,
    MatrixValue,
    NamedFormulas,
    Switch,
    choice,
    number,
)

ANALYSED_UNASKED = 8
DEFAULT_DURATION = 100
_LANDSCAPES = ("payoffs", "fitness", "environment")
_CHANCE = number(lambda x: 0 <= x <= 1, "between 0 and 1")
_EXACT = Kind(exact, values.NUMBER_SCHEMA, "X")


def _fitness(value: Any) -> dict[str, str] | list[str]:
    if not value:
        raise InputError("there are no formulas; give one for each type")
    return (values.entries if isinstance(value, dict) else values.items)(value, values.text)


def _mutation(value: Any, folder: Path) -> Any:
    if isinstance(value, str) and is_number(value):
        return _CHANCE.parse(value)
    return values.matrix(value, folder)


class ReplicateSpec(ReadingSpec):
    """Evolve a population: its path, and every state where it can rest."""

    name = "replicate"
    examples = (
        "gtml examples hawk-dove | gtml replicate -",
        "gtml replicate --payoffs '[[0, 6, -4], [-3, 0, 5], [-1, 3, 0]]' --plot portrait.pdf",
    )
    main_key = "payoffs"
    synonyms = ("time", "generations")

    types: Labels = key("Names for the types.")
    payoffs: MatrixValue = key("What the row's type gains on meeting the column's.")
    fitness: Annotated[
        dict[str, str] | list[str] | None,
        Kind(_fitness, {"type": ["object", "array", "string"]}, "F,G,...", nested=True),
    ] = key("In place of payoffs: a formula a type, over the shares and the parameters.")
    environment: MatrixValue = key("In place of payoffs: fitnesses, a row a generation.")
    parameters: NamedFormulas = key("Named numbers for the formulas.")
    start: Distribution = key(
        "The first shares: by default random, or uniform in an environment.", "auto"
    )
    dynamic: Annotated[str | None, choice(["continuous", "discrete"])] = key(
        "By default continuous, unless there are generations or an environment."
    )
    time: Annotated[float | None, number(lambda x: x > 0, "above 0")] = key(
        f"How long a continuous run lasts: by default {DEFAULT_DURATION}."
    )
    generations: Annotated[int | None, COUNT] = key(
        f"How long a discrete run lasts: by default {DEFAULT_DURATION}, or the environment's rows."
    )
    background: Annotated[Fraction, _EXACT] = key("Added to every fitness.", 0)
    mutation: Annotated[
        float | Source | Cells,
        Kind(_mutation, {"type": ["number", "string", "array"]}, "X|FILE", True, True),
    ] = key("The chance that an offspring is of another type; or a matrix, a row a parent.", 0)
    reference: Distribution = key("The state that KL is measured from.", "auto")
    starts: Annotated[int | None, COUNT] = key("Also run this many random starts, for basins.")
    analyse: Switch = key(f"List the rest points; by default up to {ANALYSED_UNASKED} types.")
    column_payoffs: MatrixValue = key("For two populations: what the column's type gains.")
    column_types: Labels = key("Names for the second population's types.")
    column_start: Distribution = key("The second population's first shares.", "auto")
    column_reference: Distribution = key("The second population's part of reference.", "auto")

    @property
    def landscape_key(self) -> str:
        return self.given(_LANDSCAPES)[0]

    @property
    def discrete(self) -> bool:
        if self.dynamic is None:
            return bool(self.given(["generations", "environment"]))
        return self.dynamic == "discrete"

    def check_keys(self) -> None:
        if not self.given(_LANDSCAPES):
            message = (
                "nothing gives the fitnesses; give a data file, payoffs, fitness or environment"
            )
            raise InputError(message, key=("payoffs",))
        self.at_most_one_of(*_LANDSCAPES)
        if self.environment is not None and not self.discrete:
            raise InputError("an environment has generations; remove dynamic", key=("dynamic",))
        limits.ROUNDS.enforce(self.generations or 0, key=("generations",))
        limits.STARTS.enforce(self.starts or 0, key=("starts",))
        super().check_keys()

    def unused_keys(self) -> dict[str, str]:
        unused = super().unused_keys()
        unused |= (
            {"time": "in discrete time"} if self.discrete else {"generations": "in continuous time"}
        )
        if self.payoffs is None:
            unused["column_payoffs"] = f"with {self.landscape_key}"
        if self.environment is not None:
            unused["starts"] = "in an environment, where nothing comes to rest"
        if self.analyse and (self.environment is not None or self.mutation):
            unused["analyse"] = "with mutation or an environment"
        return unused

    def settings(self) -> dict[str, Any]:
        bulk = ("types", "column_types", "fitness")
        return {name: value for name, value in super().settings().items() if name not in bulk}
