"""What the table and the figure need to know of a run."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from gtml_cli.report import Labelled, Report, heaviest, number_text

_MOST_SHARES = 1000
# The fields that stand for a result where there is room for few. The first is the one drawn.
_HEADLINES = {
    "solve": ("value",),
    "mw": ("regret", "regret_bound"),
    "predict": ("mean_loss", "regret"),
    "replicate": ("mean_fitness",),
    "bayes": ("log_evidence", "map"),
    "boost": ("test_error", "train_error"),
    "entropy": ("entropy", "kl"),
}
Scalar = bool | int | float | str | None


class Summary(NamedTuple):
    """Kept in --out as JSON, where infinity is text."""

    command: str
    names: list[str]
    values: list[Scalar]
    distribution: str  # the name of the result's first one, if it has any
    labels: list[str]
    shares: list[float]
    failures: list[str]
    notes: list[str]

    @staticmethod
    def parse(line: bytes) -> Summary:
        """Raises ValueError for what is not one."""
        summary = _adapter().validate_json(line)
        if (len(summary.names), len(summary.labels)) != (len(summary.values), len(summary.shares)):
            raise ValueError
        return summary

    @property
    def fields(self) -> dict[str, Scalar]:
        numbers = (float(x) if x in ("inf", "-inf") else x for x in self.values)
        return dict(zip(self.names, numbers, strict=True))

    @property
    def headline(self) -> dict[str, Scalar]:
        fields = {name: value for name, value in self.fields.items() if value is not None}
        named = [name for name in _HEADLINES.get(self.command, ()) if name in fields]
        numbers = [name for name, value in fields.items() if type(value) in (int, float)]
        return {name: fields[name] for name in named or numbers[:1]}


@functools.cache
def _adapter() -> TypeAdapter[Summary]:
    return TypeAdapter(Summary)


def summarise(report: Report) -> Summary:
    leaves = dict(_leaves(report.fields))
    scalars = {name: value for name, value in leaves.items() if not isinstance(value, Labelled)}
    name = next((name for name in leaves if name not in scalars), "")
    labels, shares = _heaviest_shares(leaves[name]) if name else ([], [])
    failures = [
        f"{check.name} {number_text(check.value)} > {number_text(check.bound)}"
        for check in report.checks
        if not check.holds
    ]
    failures += [f"expect {formula}" for formula, holds in report.expectations if not holds]
    return Summary(
        report.command,
        [*scalars],
        [*scalars.values()],
        name,
        labels,
        shares,
        failures,
        report.notes,
    )


def _leaves(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Distributions and single values; from within a field, such as `oracles`, only floats."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        elif isinstance(value, Labelled | float) or (not prefix and isinstance(value, Scalar)):
            yield prefix + name, value


def _heaviest_shares(shares: Labelled) -> tuple[list[str], list[float]]:
    if len(shares.labels) <= _MOST_SHARES:
        return list(shares.labels), shares.values.tolist()
    places = sorted(heaviest(shares.values, _MOST_SHARES))
    return [shares.labels[place] for place in places], shares.values[places].tolist()
