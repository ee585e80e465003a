from fractions import Fraction
from typing import Annotated, Any

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.numbers import is_number
from gtml_cli.specs import values
from gtml_cli.specs.base import key
from gtml_cli.specs.data import DataSpec
from gtml_cli.specs.ranges import Range, exact, parse_range
from gtml_cli.specs.values import COUNT, Kind, MatrixValue, Text, Weights, number

_WAYS = ("model", "likelihood", "likelihoods", "log_likelihoods")


def _axis(value: Any) -> Range | list[Fraction]:
    if isinstance(value, dict):
        return parse_range(value, limits.GRID_POINTS)
    points = values.items(value, exact)
    if not points or len(set(map(float, points))) < len(points):
        raise InputError("the values must be one or more, and differ; list each once")
    return points


def _outcome_table(value: Any) -> dict[str, Fraction]:
    weights = values.weights(value)
    if isinstance(weights, str):
        raise InputError("expected a probability for each outcome, such as {H: 1/2, T: 1/2}")
    return weights if isinstance(weights, dict) else {str(n): w for n, w in enumerate(weights, 1)}


def _hypotheses(value: Any) -> dict[str, dict[str, Fraction]] | list[str]:
    if not value:
        raise InputError("there are none; name at least one")
    return (
        values.entries(value, _outcome_table) if isinstance(value, dict) else values.labels(value)
    )


def _prior(value: Any) -> Weights:
    """Text with commas may be a formula, as `max(p, q)` is."""
    if isinstance(value, str) and not all(map(is_number, value.split(","))):
        return value
    return values.weights(value)


def _truth(value: Any) -> Weights:
    """A grid point's values may be negative, as weights may not."""
    return values.entries(value, exact) if isinstance(value, dict) else _prior(value)


class BayesSpec(DataSpec):
    """Update beliefs: the posterior over hypotheses, and the information in each observation."""

    name = "bayes"
    examples = (
        "gtml examples nile | gtml bayes -",
        "gtml bayes --data 1,1,0 --model 'bernoulli(p)' --set parameters.p=0.25,0.5,0.75",
    )

    hypotheses: Annotated[
        dict[str, dict[str, Fraction]] | list[str] | None,
        Kind(_hypotheses, {"type": ["object", "array", "string"]}, "A,B,...", nested=True),
    ] = key("Named tables of outcome probabilities; or names for the columns of likelihoods.")
    parameters: Annotated[
        dict[str, Range | list[Fraction]] | None,
        Kind(lambda value: values.entries(value, _axis), {"type": "object"}, None, nested=True),
    ] = key("A grid: a list or a {from, to, steps} for each. Every combination is a hypothesis.")
    model: Text = key("For a grid: the data's distribution, as in y ~ normal(mean, 1).")
    likelihood: Text = key("For a grid, in place of model: a formula for a row's likelihood.")
    likelihoods: MatrixValue = key("A table: a row an observation and a column a hypothesis.")
    log_likelihoods: MatrixValue = key("The same, as natural logs.")
    prior: Annotated[Weights, Kind(_prior, values.WEIGHTS_SCHEMA, "P,Q,...", nested=True)] = key(
        "A distribution; for a grid, also any formula that is not negative.", "uniform"
    )
    truth: Annotated[Weights | None, Kind(_truth, values.WEIGHTS_SCHEMA, "NAME", nested=True)] = (
        key("A label, grid point or distribution, to measure potential information from.")
    )
    simulate: Annotated[int | None, COUNT] = key("Draw this many observations from truth.")
    credible: Annotated[float, number(lambda x: 0 < x < 1, "above 0 and below 1")] = key(
        "The probability inside each parameter's central interval.", 0.9
    )

    @property
    def way(self) -> str:
        """The key that says how likely an observation is."""
        return next(iter(self.given(_WAYS)), "hypotheses")

    def check_keys(self) -> None:
        self.at_most_one_of(*_WAYS)
        self.at_most_one_of("data", "simulate")
        is_table = self.way.endswith("likelihoods")
        if self.way == "hypotheses" and not isinstance(self.hypotheses, dict):
            wanted = (
                "model or likelihood" if self.parameters else "hypotheses, a grid or likelihoods"
            )
            raise InputError(
                f"nothing says how likely the data is; give {wanted}", key=("parameters",)
            )
        if is_table and isinstance(self.hypotheses, dict):
            raise InputError(
                f"both {self.way} and outcome tables are given; keep one", key=(self.way,)
            )
        if self.way in ("model", "likelihood") and not self.parameters:
            raise InputError(f"{self.way} needs parameters, the grid; add them", key=(self.way,))
        if not (is_table or self.given(["data", "simulate"])):
            raise InputError("there is no data; give data, or simulate and truth", key=("data",))
        if self.simulate and self.truth is None:
            raise InputError("simulate draws from truth; say what that is", key=("simulate",))
        limits.MATRIX_CELLS.enforce(self.simulate or 0, key=("simulate",))
        super().check_keys()

    def unused_keys(self) -> dict[str, str]:
        unused = (
            ["parameters", "credible"]
            if self.way not in ("model", "likelihood")
            else ["hypotheses"]
        )
        if self.way.endswith("likelihoods"):
            unused += ["data", "target", "simulate"]
        else:
            unused += ["row_labels", "simulate"] if self.way == "likelihood" else ["row_labels"]
        return super().unused_keys() | dict.fromkeys(unused, f"with {self.way}")

    def settings(self) -> dict[str, Any]:
        bulk = ("hypotheses", "parameters")
        return {name: value for name, value in super().settings().items() if name not in bulk}
