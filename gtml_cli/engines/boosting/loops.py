"""Bodies for `kernels` in compiled code. Unsigned places spare numba a test for negative ones."""

from typing import Any

import numpy as np

_place = np.uintp


def bin_places(values: Any, tops: Any, first: Any, codes: Any) -> None:
    # A search without branches, a step at a time for a run of values, so that they overlap.
    bases = np.empty(256, np.uintp)
    for start in range(0, len(values), len(bases)):
        run, size = values[start : start + len(bases)], len(tops)
        bases[:] = 0
        while size > 1:
            half = size // 2
            for i in range(len(run)):
                bases[i] += _place(half) * _place(tops[bases[i] + _place(half - 1)] < run[i])
            size -= half
        for i in range(len(run)):
            codes[start + i] = first + 1 + np.intp(bases[i]) if run[i] == run[i] else first


def tally(codes: Any, rows: Any, labels: Any, units: Any, bins: Any, scratch: Any) -> Any:
    """`scratch` is all zeros, before and after."""
    width = units.shape[1]
    sums = np.empty((2, width, len(bins)))
    if width == 1:
        sides = scratch.reshape(2, len(scratch))
        for row in rows:
            side, unit = _place(labels[row]), units[row, 0]
            for column in range(codes.shape[1]):
                sides[side, codes[row, column]] += unit
        for label in range(2):
            for i in range(len(bins)):
                sums[label, 0, i] = sides[label, _place(bins[i])]
                sides[label, _place(bins[i])] = 0
        return sums
    for row in rows:
        own = _place(labels[row])
        for column in range(codes.shape[1]):
            code = codes[row, column]
            for score in range(width):
                scratch[code, score] += units[row, score]
            scratch[code, _place(width) + own] += units[row, own]
    for i in range(len(bins)):
        cell = scratch[_place(bins[i])]
        for score in range(width):
            sums[0, score, i] = cell[score] - cell[width + score]
            sums[1, score, i] = cell[width + score]
        cell[:] = 0
    return sums


def partition(rows: Any, codes: Any, first: Any, is_yes: Any) -> Any:
    yes, no, count = np.empty_like(rows), np.empty_like(rows), 0
    for i in range(len(rows)):
        yes[_place(count)] = no[_place(i - count)] = rows[i]
        count += is_yes[_place(codes[rows[i]] - first)]
    return yes[:count], no[: len(rows) - count]


def mark(keys: Any, rows: Any, key: Any) -> None:
    for row in rows:
        keys[row] = key


def look_up(table: Any, keys: Any, first: Any) -> Any:
    width = table.shape[1]
    found = np.empty(len(keys) * width)
    if width == 1:
        for i in range(len(keys)):
            found[i] = table[_place(keys[i] - first), 0]
        return found
    for i in range(len(keys)):
        for score in range(width):
            found[_place(i * width + score)] = table[_place(keys[i] - first), score]
    return found


def count_mistakes(scores: Any, labels: Any) -> Any:
    width, count = len(scores) // len(labels), 0
    if width == 1:
        for i in range(len(labels)):
            count += (scores[i] > 0) != (labels[i] == 1)
        return count
    for i in range(len(labels)):
        best = 0
        for score in range(1, width):
            if scores[i * width + score] > scores[i * width + best]:
                best = score
        count += best != labels[i]
    return count


def occupied(sums: Any, bins: Any) -> Any:
    places, count = np.empty(len(bins), np.uintp), 0
    for i in range(len(bins)):
        places[_place(count)] = i
        count += sums[0, 0, i] + sums[1, 0, i] > 0
    if count == len(bins):
        return sums, bins
    kept_sums, kept_bins = np.empty((2, sums.shape[1], count)), np.empty(count, np.intp)
    for i in range(count):
        kept_bins[i] = bins[places[i]]
    for score in range(sums.shape[1]):
        for i in range(count):
            kept_sums[0, score, i] = sums[0, score, places[i]]
            kept_sums[1, score, i] = sums[1, score, places[i]]
    return kept_sums, kept_bins


def running_sums(left: Any, right: Any, order: Any, ends: Any) -> Any:
    lefts, rights, start = np.empty(len(order)), np.empty(len(order)), 0
    for end in ends:
        left_sum = right_sum = 0.0
        for i in range(_place(start), _place(end)):
            left_sum += left[_place(order[i])]
            right_sum += right[_place(order[i])]
            lefts[i], rights[i] = left_sum, right_sum
        start = end
    return lefts, rights


def ranking(values: Any) -> Any:
    # Shell's sort, since numba takes seconds to compile its own.
    places, gap = np.arange(len(values)), len(values)
    while gap > 1:
        gap = gap // 3 + 1
        for i in range(gap, len(places)):
            moved, j = places[i], i
            while j >= gap and (values[moved], moved) < (values[places[j - gap]], places[j - gap]):
                places[j] = places[j - gap]
                j -= gap
            places[j] = moved
    return places


def first_at_most(values: Any, ceiling: Any) -> Any:
    for i in range(len(values)):
        if values[i] <= ceiling:
            return i
    return 0
