"""What the three ways to state hypotheses have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.errors import InputError, counted, quoted, under
from gtml_cli.inputs.tables.columns import Values, gaps_in
from gtml_cli.jobs.distributions import Outcomes
from gtml_cli.specs.bayes import BayesSpec


@dataclass
class Problem:
    labels: Sequence[str]
    prior: Floats
    truth: Floats | None
    observations: int
    log_likelihoods: Callable[[slice], Floats]
    # An error about the observation at a place.
    error: Callable[[str, int], InputError]
    origin: str
    notes: list[str]
    axes: dict[str, Floats] = field(default_factory=dict)  # of a grid


def prior_and_truth(
    spec: BayesSpec, labels: list[str], notes: list[str]
) -> tuple[Floats, Floats | None]:
    hypotheses = Outcomes(labels, "hypothesis", notes)
    prior = hypotheses.prior(spec.prior)
    with under("truth"):
        truth = None if spec.truth is None else hypotheses.distribution(spec.truth, "the truth")
    return prior, truth


def complete_rows(used: list[Values], height: int, notes: list[str]) -> Indices:
    """The rows with no gap in the columns used. A gap is no evidence."""
    has_gap = np.zeros(height, bool)
    for values in used:
        has_gap |= gaps_in(values)
    if has_gap.all():
        raise InputError("every row of the data has a missing value; fill them in", key=("data",))
    if has_gap.any():
        skipped = counted(int(has_gap.sum()), "row")
        notes.append(f"Skipped {skipped} with a missing value, from row {has_gap.argmax() + 1}.")
    return np.flatnonzero(~has_gap)


def true_hypothesis(
    truth: Floats | None, labels: Sequence[str], rng: np.random.Generator, notes: list[str]
) -> int:
    """The one to simulate from: drawn once, if the truth is a distribution."""
    assert truth is not None
    if np.count_nonzero(truth) == 1:
        return int(truth.argmax())
    place = int(rng.choice(len(truth), p=truth))
    notes.append(f"The data was simulated from {quoted(labels[place])}, drawn from the truth.")
    return place


def simulated_error(problem: str, place: int) -> InputError:
    return InputError(f"at simulated observation {place + 1}, {problem}", key=("simulate",))
