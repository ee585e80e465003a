"""A sweep's figure: the headline field and the final distribution, against one swept key."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from gtml_cli.errors import InputError
from gtml_cli.jobs.batch.plans import Plan
from gtml_cli.jobs.batch.table import Row
from gtml_cli.report import Bars, Lines, Numbers, Panel, Report, heaviest

_MOST_LINES = 6
# Values that span this ratio, and crowd at its low end, get a log axis.
_LOG_RATIO = 100


class _Means:
    """For each named series, the mean of what it was given at each place."""

    def __init__(self) -> None:
        self._sums: dict[str, dict[Hashable, tuple[float, int]]] = defaultdict(dict)

    def add(self, name: str, place: Hashable, value: float) -> None:
        total, count = self._sums[name].get(place, (0.0, 0))
        self._sums[name][place] = total + value, count + 1

    def series(self, places: Sequence[Hashable]) -> dict[str, Numbers]:
        """Of many, the largest."""
        names = list(self._sums)
        sizes = np.array([sum(t / n for t, n in self._sums[name].values()) for name in names])
        shown = [names[place] for place in sorted(heaviest(sizes, _MOST_LINES))]
        return {
            name: np.array([np.divide(*self._sums[name].get(x, (np.nan, 1))) for x in places])
            for name in shown
        }

    def __len__(self) -> int:
        return len(self._sums)


class SweepFigure:
    """The key with most values is drawn. Each spec and each value of other keys gets a line of
    its own while the lines are few; seeds, and keys beyond that, are averaged over."""

    def __init__(self, plans: Sequence[Plan]) -> None:
        self._plans = plans = [plan for plan in plans if not isinstance(plan.assembly, InputError)]
        sizes = {axis.key: len(axis.values) for plan in plans for axis in plan.axes}
        shared = [key for key in sizes if all(key in _keys(plan) for plan in plans)]
        if plans and not shared:
            cure = "give --sweep, or put plot in a spec for its own figure"
            raise InputError(f"--plot draws against a key that every spec sweeps; {cure}")
        if len(plans) > _MOST_LINES:
            raise InputError(f"--plot draws up to {_MOST_LINES} specs; give fewer")
        self._key = max(shared, key=lambda key: (key != "seed", sizes[key]), default="")
        self._apart: list[str] = []
        self._averaged: list[str] = []
        for key in (key for key in sizes if key != self._key):
            lines = len(plans) * math.prod(sizes[each] for each in [*self._apart, key])
            (self._apart if key != "seed" and lines <= _MOST_LINES else self._averaged).append(key)
        self._places: dict[str, object] = {}  # each value as typed, and as a number if it is one
        self._headlines: dict[str, _Means] = defaultdict(_Means)
        self._shares: dict[tuple[str, str], _Means] = defaultdict(_Means)

    def add(self, row: Row) -> None:
        if (summary := row.summary) is None:
            return
        texts = row.run.texts
        place = texts[self._key]
        self._places[place] = row.run.sweep[self._key]
        group = [row.run.plan.label] * (len(self._plans) > 1)
        name = ", ".join(group + [f"{key}={texts[key]}" for key in self._apart if key in texts])
        for field, value in list(summary.headline.items())[:1]:
            if isinstance(value, int | float):
                self._headlines[field].add(name, place, value)
        for label, share in zip(summary.labels, summary.shares, strict=True):
            self._shares[summary.distribution, name].add(label, place, share)

    def report(self) -> Report:
        places = list(self._places)
        x = np.array([place[:20] for place in places], str)
        if are_numbers := all(type(value) in (int, float) for value in self._places.values()):
            places.sort(key=lambda place: self._places[place])  # type: ignore[arg-type, return-value]
            x = np.array([self._places[place] for place in places])
        log_x = are_numbers and len(x) > 2 and 0 < _LOG_RATIO * x[0] <= x[-1] > 5 * np.median(x)
        panels: list[Panel] = []
        for (field, name), means in self._shares.items():
            series = means.series(places)
            which = f" (top {len(series)} of {len(means):,})" if len(series) < len(means) else ""
            x_label = f"{self._key}, with {name}" if name else self._key
            y_label = field.replace("_", " ") + which
            lines = Lines(x_label, y_label, x, series, log_x=log_x)
            panels.append(lines if are_numbers else Bars(x_label, places, series))
        for field, means in self._headlines.items():
            y_label = field.replace("_", " ")
            panels.append(Lines(self._key, y_label, x, means.series(places), log_x=log_x))
        title = (len(self._plans) == 1 and self._plans[0].title) or f"A sweep of {self._key}"
        title += f" (mean over {', '.join(self._averaged)})" if self._averaged else ""
        empty = Lines(self._key, "", x, {"": np.full(len(x), np.nan)})
        return Report(title, "", {}, [], [], [], panels or [empty])


def _keys(plan: Plan) -> list[str]:
    return [axis.key for axis in plan.axes]
