"""Training on some rows while watching the error on others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.boosting.bins import Examples
from gtml_cli.engines.boosting.boost import Booster, Plan, Round
from gtml_cli.engines.boosting.scores import predictions
from gtml_cli.engines.boosting.team import Team
from gtml_cli.engines.boosting.trees import score_count
from gtml_cli.errors import InputError, counted
from gtml_cli.jobs.checks import StepCheck

_ROUNDING = 1e-9


class Validation(NamedTuple):
    by_round: Floats  # the mean error of the folds; one that stopped early keeps its last
    by_fold: list[float]
    predicted: Indices


class Trial:
    def __init__(self, train: Examples, test: Examples | None, plan: Plan, team: Team) -> None:
        self.booster, self._test = Booster(train, plan, team), test
        self._scores = np.zeros((len(test.labels) if test else 0, score_count(train.classes)))

    def rounds(self, most: int) -> Iterator[tuple[Round, float | None]]:
        for each in self.booster.rounds(most):
            if self._test is not None:
                leaves = each.tree.leaves(self._test.columns, len(self._scores))
                self._scores += each.tree.votes.take(leaves, axis=0)
            yield each, self.test_error

    @property
    def predicted(self) -> Indices:
        return predictions(self._scores)

    @property
    def test_error(self) -> float | None:
        if self._test is None:
            return None
        return int(np.count_nonzero(self.predicted != self._test.labels)) / len(self._scores)


def check_bound(check: StepCheck, rounds: list[Round]) -> None:
    if rounds:
        errors, bounds = np.array([(each.train_error, each.error_bound) for each in rounds]).T
        check.add(errors, bounds, _ROUNDING * bounds)


def held_out(labels: Indices, share: float, seed: int) -> tuple[Indices, Indices]:
    """The training rows and the test rows. Each class gives its share, and keeps a row."""
    order = _shuffled_by_class(labels, seed)
    is_test = np.diff(np.floor(np.arange(len(order) + 1) * share + 0.5)) > 0
    is_kept = np.bincount(labels[order[~is_test]], minlength=labels.max() + 1) > 0
    is_test[labels[order].searchsorted(np.flatnonzero(~is_kept))] = False
    if not is_test.any():
        found = f"that share of {counted(len(labels), 'row')} leaves none to test on"
        raise InputError(f"{found}; hold out more, or add rows", key=("test",))
    return np.sort(order[~is_test]), np.sort(order[is_test])


def fold_numbers(labels: Indices, folds: int, seed: int) -> Indices:
    if folds > len(labels):
        message = f"there are more folds than the {counted(len(labels), 'row')}; ask for fewer"
        raise InputError(message, key=("folds",))
    numbers = np.empty(len(labels), np.intp)
    numbers[_shuffled_by_class(labels, seed)] = np.arange(len(labels)) % folds
    return numbers


def cross_validate(
    examples: Examples, folds: Indices, plan: Plan, team: Team, most: int, check: StepCheck
) -> Validation:
    count = int(folds.max()) + 1
    by_round, by_fold, predicted = np.zeros(most), [], np.empty_like(folds)
    for fold in range(count):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        trial = Trial(examples.view(train), examples.take(test), plan, team)
        done = list(trial.rounds(most))
        check_bound(check, [each for each, _ in done])
        by_fold.append(trial.test_error or 0.0)
        by_round += np.array([error for _, error in done] + by_fold[-1:] * (most - len(done)))
        predicted[test] = trial.predicted
        del trial  # or its bins would be held beside the next fold's
    return Validation(by_round / count, by_fold, predicted)


def _shuffled_by_class(labels: Indices, seed: int) -> Indices:
    order = np.random.default_rng(seed).permutation(len(labels))
    return order[np.argsort(labels[order], kind="stable")]
