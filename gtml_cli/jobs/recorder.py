"""Keeps the few steps that a report needs, so that memory does not grow with the run."""

from typing import Literal

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Indices
from gtml_cli.report import OnBlock, Steps

JSON_POINTS = 100
_TERMINAL_POINTS = 6
_CHART_POINTS = 1000
_CHART_CELLS = 2 * 10**6
_EARLY_POINTS = 150  # spaced geometrically, for charts on a log axis


class Recorder:
    """For a run of `most` steps, or of up to that many if it `may_stop`; `width` numbers each.

    If it `has_start`, its first row is step 0.
    """

    def __init__(
        self,
        points: int | Literal["all"] | None,
        most: int,
        width: int,
        on_block: OnBlock,
        may_stop: bool = False,
        has_start: bool = False,
    ) -> None:
        self._has_start = has_start
        self._asked = points
        self._points = most if points == "all" else min(points or JSON_POINTS, most)
        self._width, self._on_block = width, on_block
        self._chart_points = max(JSON_POINTS, min(_CHART_POINTS, _CHART_CELLS // width))
        self._seen = 0
        self._kept: list[Steps] = []
        self._numbers: list[Indices] = []
        self._last: Steps | None = None
        self._wanted: Indices | None = None
        if not may_stop and points is not None:
            self._enforce_limit(self._points)
        if self._points < most:
            self._wanted = self._grid(most) if may_stop else self._schedule(most)

    def add(self, steps: Steps) -> None:
        self._on_block(steps)
        start, self._seen, self._last = self._seen, self._seen + len(steps), steps
        if self._wanted is None:
            numbers = np.arange(start + 1, self._seen + 1)
            if self._asked is not None:
                self._enforce_limit(self._seen)
        else:
            numbers = self._wanted[slice(*self._wanted.searchsorted([start, self._seen], "right"))]
        if len(numbers):
            self._keep(steps, numbers, start)

    def trajectory(self) -> Steps:
        return self._nearest(self._evenly(self._points, self._seen))

    def for_terminal(self) -> Steps:
        if self._asked is not None:
            return self.trajectory()
        count = self._seen if self._seen <= 2 * _TERMINAL_POINTS else _TERMINAL_POINTS
        return self._nearest(self._evenly(count, self._seen))

    def for_charts(self) -> Steps:
        return self._nearest(self._chart_numbers(self._seen))

    def _evenly(self, count: int, total: int) -> Indices:
        """`count` of the numbers 1 to `total`, with the last and, if there is room, the first."""
        if count == 1:
            return np.array([total])
        # Where there is room, spacing from 0 gives round numbers: 1, 200, 400.
        start = 0 if total >= 10 * count and not self._has_start else 1
        return np.linspace(start, total, min(count, total)).round().astype(np.intp).clip(1)

    def _enforce_limit(self, rows: int) -> None:
        limits.TRAJECTORY_CELLS.enforce(rows * self._width, key=("points",))

    def _schedule(self, total: int) -> Indices:
        few = self._evenly(total if total <= 2 * _TERMINAL_POINTS else _TERMINAL_POINTS, total)
        return _union(self._evenly(self._points, total), few, self._chart_numbers(total))

    def _chart_numbers(self, total: int) -> Indices:
        early = np.geomspace(1, max(total, 1), _EARLY_POINTS).round().astype(np.intp)
        return _union(self._evenly(self._chart_points, total), early)

    def _grid(self, most: int) -> Indices:
        """Geometric, so that it is fine enough wherever the run stops."""
        density = 4 * max(self._points, self._chart_points)
        self._enforce_limit(min(density, most))
        count = int(density * np.log(max(most / density, 1))) + 2
        later = np.geomspace(min(density, most), most, count).round().astype(np.intp)
        return _union(np.arange(1, min(density, most) + 1), later)

    def _keep(self, steps: Steps, numbers: Indices, start: int) -> None:
        self._kept.append(steps.take(numbers - start - 1))
        self._numbers.append(numbers)

    def _nearest(self, wanted: Indices) -> Steps:
        if self._last is None:
            return Steps({})
        if self._numbers[-1][-1] < self._seen:
            self._keep(self._last, np.array([self._seen]), self._seen - len(self._last))
        if len(parts := self._kept) > 1:
            joined = parts[0].map(lambda name: np.concatenate([p.numbers(name) for p in parts]))
            self._kept, self._numbers = [joined], [np.concatenate(self._numbers)]
        return self._kept[0].take(_union(self._numbers[0].searchsorted(wanted)))


def _union(*numbers: Indices) -> Indices:
    # np.unique would do, but its first call costs more than a small run.
    ordered = np.sort(np.concatenate(numbers))
    return ordered[np.diff(ordered, prepend=-1) > 0]
