"""Posteriors after each observation. No loop is needed: the logs of the factors just add up."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, running_sums
from gtml_cli.engines.blocks import ahead_of_time, keep_freed_memory
from gtml_cli.engines.information import entropy, kl_divergence
from gtml_cli.engines.weights import Weights, reweight

_BLOCK_CELLS = 2**17
_BLOCK_STEPS = 2**11
# Sums of logs past this size round away the differences between hypotheses.
_COARSE_FROM = 1e6


class Beliefs(NamedTuple):
    """A block of steps, one row an observation. Information is in nats."""

    number: Indices
    log_likelihoods: Floats
    posterior: Weights
    log_evidence: Floats  # of that observation alone
    entropy: Floats
    information_gain: Floats


class ImpossibleEvidenceError(ValueError):
    """Every hypothesis that is left rules out the observation at `row`."""

    def __init__(self, row: int) -> None:
        super().__init__(row)
        self.row = row


def update_beliefs(
    prior: Weights, log_likelihoods: Callable[[slice], Floats], observations: int
) -> Iterator[Beliefs]:
    """`log_likelihoods` gives a row for each of some observations, and a column a hypothesis."""
    size = min(_BLOCK_STEPS, max(1, _BLOCK_CELLS // len(prior.logs)))

    def factors() -> Iterator[tuple[int, Floats, Floats]]:
        for start in range(0, observations, size):
            block = log_likelihoods(slice(start, min(start + size, observations)))
            with np.errstate(over="ignore"):
                sums = running_sums(block) if len(block) > 1 else block
            yield start, block, sums

    keep_freed_memory()
    logs = prior.logs
    for start, block, sums in ahead_of_time(factors()) if observations > 8 * size else factors():
        with np.errstate(invalid="ignore", over="ignore"):
            posterior, log_totals = reweight(logs, sums)
        log_totals = np.ravel(log_totals)
        if not np.isfinite(log_totals[-1]):
            raise ImpossibleEvidenceError(start + int(np.isfinite(log_totals).argmin()))
        evidence = np.diff(log_totals, prepend=0.0)
        if np.abs(log_totals).max() > _COARSE_FROM:
            posterior, evidence = _from_differences(logs, block)

        entropies = entropy(posterior)
        first, rest = (Weights(*(part[rows] for part in posterior)) for rows in np.s_[:1, 1:])
        gains = [
            kl_divergence(first, logs, entropies[:1]),
            kl_divergence(rest, posterior.logs[:-1], entropies[1:]),
        ]
        number = np.arange(start + 1, start + len(block) + 1)
        yield Beliefs(number, block, posterior, evidence, entropies, np.concatenate(gains))
        logs = posterior.logs[-1]


def _from_differences(logs: Floats, block: Floats) -> tuple[Weights, Floats]:
    """The posteriors and each row's log evidence, with what a row gives to all kept apart."""
    block = np.where(logs > -np.inf, block, -np.inf)
    tops = block.max(axis=1)
    with np.errstate(over="ignore"):
        posterior, log_totals = reweight(logs, running_sums(block - tops[:, None]))
    return posterior, np.diff(np.ravel(log_totals), prepend=0.0) + tops
