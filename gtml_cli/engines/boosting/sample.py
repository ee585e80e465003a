"""The example weights, under the one update with exp(-margin) as the factor."""

from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, dot, store
from gtml_cli.engines.boosting.kernels import count_mistakes, look_up
from gtml_cli.engines.boosting.team import Team
from gtml_cli.engines.boosting.trees import score_count
from gtml_cli.engines.information import kl_divergence
from gtml_cli.engines.weights import reweight

# The weak learner sees weights as whole numbers of units, about this many in all. Their sums are
# then exact, so that no split depends on the order of the rows or on the number of threads.
UNITS = 2.0**52
# The update goes a shard at a time, which stays in cache.
_SHARD_CELLS = 4096


class Standing(NamedTuple):
    log_normaliser: float
    mistakes: int  # of the vote so far
    kl: float  # of the weights from uniform, in nats


class Sample:
    """A weight for each row and score. Each shard's logs are normalised within that shard."""

    def __init__(self, labels: Any, classes: int, team: Team) -> None:
        width = score_count(classes)
        self.labels = labels.astype(np.uint16)
        self._team, self._shard = team, max(1, _SHARD_CELLS // width)
        is_for = labels[:, None] == np.arange(classes)[-width:]
        self._signs = np.where(is_for, 1, -1).astype(np.int8).ravel()
        self._scores, self._logs, self._shares = np.zeros((3, is_for.size))
        self.units = np.empty(is_for.shape, np.int64)
        self._log_masses: Floats = np.zeros(-(-len(labels) // self._shard))
        self._spans = team.spans(len(self._log_masses), least=4)
        self._advance, self._to_units = team.ready(_advance), team.ready(_to_units)
        nothing = np.zeros((1, width))
        self.update(np.zeros(len(labels), np.uint16), 0, nothing, nothing)

    def update(self, keys: Any, first: int, votes: Floats, steps: Floats) -> Standing:
        """Each row's key, counted from `first`, picks its vote and its step in log weight."""
        by_shard = np.empty((3, len(self._log_masses)))
        state = self._signs, self.labels, self._scores, self._logs, self._shares, self._shard

        def advance(span: tuple[int, int]) -> None:
            self._advance(*state, keys, first, votes, steps, *span, by_shard)

        self._team.map(advance, self._spans)
        log_normalisers, mistakes, entropies = by_shard
        masses, log_normaliser = reweight(self._log_masses, log_normalisers)
        self._masses, self._log_masses = masses
        entropy = np.vecdot(masses.shares, entropies - masses.logs)
        uniform = np.full(len(entropies), -np.log(self.units.size))
        kl = kl_divergence(masses, uniform, known_entropy=entropy)
        return Standing(float(log_normaliser), int(mistakes.sum()), float(kl))

    def row_spans(self) -> list[tuple[int, int]]:
        return [(a * self._shard, min(b * self._shard, len(self.labels))) for a, b in self._spans]

    def count_units(self, start: int, end: int) -> None:
        """Brings `units` up to date for one of the `row_spans`."""
        width = self.units.shape[1]
        cells = slice(start * width, end * width)
        masses = self._masses[start // self._shard :]
        self._to_units(self._shares[cells], masses, self._shard * width, self.units.ravel()[cells])

    def row_weights(self) -> Floats:
        by_row = self._shares.reshape(self.units.shape).sum(axis=1)
        weights: Floats = by_row * self._masses.repeat(self._shard)[: len(by_row)]
        return weights

    def worst_shortfall(self) -> float:
        """How far any score is on the wrong side of 0."""
        return max(0.0, -float((self._signs * self._scores).min()))


def _advance(
    signs: Any,
    labels: Any,
    scores: Floats,
    logs: Floats,
    shares: Floats,
    size: int,
    keys: Any,
    first: int,
    votes: Floats,
    steps: Floats,
    first_shard: int,
    end_shard: int,
    by_shard: Floats,
) -> None:
    width = votes.shape[1]
    for shard in range(first_shard, end_shard):
        rows = slice(shard * size, (shard + 1) * size)
        cells = slice(shard * size * width, (shard + 1) * size * width)
        store(scores[cells], scores[cells] + look_up(votes, keys[rows], first))
        log_factors = -signs[cells] * look_up(steps, keys[rows], first)
        weights, log_normaliser = reweight(logs[cells], log_factors)
        store(logs[cells], weights.logs)
        store(shares[cells], weights.shares)
        by_shard[0, shard] = log_normaliser
        by_shard[1, shard] = count_mistakes(scores[cells], labels[rows])
        by_shard[2, shard] = -dot(weights.shares, weights.logs)


def _to_units(shares: Floats, masses: Floats, size: int, units: Any) -> None:
    """At least one each, so that no row goes unseen."""
    for start in range(0, len(shares), size):
        scaled = shares[start : start + size] * (masses[start // size] * UNITS)
        store(units[start : start + size], np.maximum(np.rint(scaled), 1.0))
