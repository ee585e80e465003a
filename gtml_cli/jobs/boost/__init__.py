"""`gtml boost`: a vote of weak rules, with its training error under the bound."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Indices
from gtml_cli.engines.boosting import algorithms
from gtml_cli.engines.boosting.bins import Examples
from gtml_cli.engines.boosting.boost import Plan, Round, team_for
from gtml_cli.engines.information import NATS_PER_UNIT
from gtml_cli.errors import counted
from gtml_cli.inputs.source import origin
from gtml_cli.jobs.boost import findings, view
from gtml_cli.jobs.boost.tables import Training, load_test, load_training, seen_in
from gtml_cli.jobs.boost.trial import (
    Trial,
    Validation,
    check_bound,
    cross_validate,
    fold_numbers,
    held_out,
)
from gtml_cli.jobs.boost.words import Wording
from gtml_cli.jobs.checks import StepCheck
from gtml_cli.jobs.recorder import Recorder
from gtml_cli.report import OnBlock, Report, Steps
from gtml_cli.specs.boost import DEFAULT_ROUNDS, EXACT_ROWS, USUAL_BINS, BoostSpec
lazy from gtml_cli.jobs.classifier.model import Model, model_bytes

# Rounds are handed on about this many tallied cells at a time.
_BLOCK_CELLS, _BLOCK_ROUNDS = 10**8, 200


class _Rows(NamedTuple):
    training: Training
    train: Examples
    test: Examples | None
    numbers: Indices  # of the training rows in their table, from 0


def run(spec: BoostSpec, on_block: OnBlock) -> Report:
    training, train, test, numbers = _rows(spec)
    design, (plan, most) = training.design, _plan(spec, training, len(train.labels))
    recorder = Recorder(spec.points, most, 10, on_block, may_stop=True)
    bound, rounds = StepCheck("training error"), []
    with team_for(train, plan, most * (1 + (spec.folds or 0))) as team:
        validation = None
        if spec.folds:
            folds = fold_numbers(train.labels, spec.folds, spec.seed)
            validation = cross_validate(train, folds, plan, team, most, bound)
        trial = Trial(train, test, plan, team)
        for block, steps in _blocks(spec, trial, train, Wording(design), most, validation):
            check_bound(bound, block)
            rounds += block
            recorder.add(steps)

    found = findings.Findings(design, train, rounds, trial.booster)
    fields: dict[str, Any] = {"algorithm": spec.algorithm, **found.fields(numbers)}
    if validation is not None:
        fields |= found.tested(train, validation.predicted, float(np.mean(validation.by_fold)))
    elif test is not None:
        fields |= found.tested(test, trial.predicted, trial.test_error)
    fields["fold_errors"] = validation and validation.by_fold
    report = Report(
        title=spec.title or "",
        subject=f"{counted(len(training.examples.labels), 'row')} of "
        f"{counted(len(design.columns), 'column')}{origin(spec.data)}",
        fields=fields,
        checks=[bound.result()] * bool(rounds) + found.checks(spec),
        notes=training.notes + found.notes(spec),
        sections=view.sections(spec, found, fields, recorder.for_terminal()),
        panels=view.panels(found, fields, recorder.for_charts()) if spec.plot else [],
        trajectory=recorder.trajectory(),
        settings={"target": design.target, "rounds": most, "bins": plan.bins or "all"},
    )
    if spec.save:
        report.files["save"] = model_bytes(Model(spec.algorithm, design, found.trees))
    return report


def _rows(spec: BoostSpec) -> _Rows:
    training = load_training(spec)
    if not isinstance(spec.test, float):
        test = None if spec.test is None else load_test(spec, training)
        return _Rows(training, training.examples, test, np.arange(len(training.examples.labels)))
    kept, held = held_out(training.examples.labels, spec.test, spec.seed)
    training = seen_in(training, kept)
    return _Rows(training, training.examples.view(kept), training.examples.take(held), kept)


def _plan(spec: BoostSpec, training: Training, height: int) -> tuple[Plan, int]:
    """And the most rounds to run."""
    algorithm, most = algorithms.REAL, spec.rounds or DEFAULT_ROUNDS
    if spec.algorithm == "discrete":
        algorithm = algorithms.DISCRETE
    elif spec.algorithm == "majority":
        algorithm = algorithms.majority(spec.edge)
        needed = algorithms.majority_rounds(spec.edge, spec.epsilon, training.examples.classes)
        limits.BOOSTING_ROUNDS.enforce(spec.rounds or needed, key=("edge",))
        most = spec.rounds or int(needed)
    bins = spec.bins or ("all" if height <= EXACT_ROWS else USUAL_BINS)
    return Plan(
        algorithm, spec.depth, None if bins == "all" else bins, training.names_classes
    ), most


def _blocks(
    spec: BoostSpec,
    trial: Trial,
    train: Examples,
    wording: Wording,
    most: int,
    validation: Validation | None,
) -> Iterator[tuple[list[Round], Steps]]:
    cells = len(train.labels) * len(train.columns) * train.classes * spec.depth
    size, done, rounds = min(_BLOCK_ROUNDS, 1 + _BLOCK_CELLS // cells), 0, trial.rounds(most)
    while pairs := list(itertools.islice(rounds, size)):
        block, test_errors = map(list, zip(*pairs, strict=True))
        trees, errors, alphas, train_errors, bounds, kls = zip(*block, strict=True)
        rules, thens, elses = np.array([wording.rule(tree) for tree in trees], dtype=object).T
        places = np.arange(done, done := done + len(block))
        if validation is not None:
            test_errors = validation.by_round[places].tolist()
        columns = {
            "round": places + 1,
            **{"rule": rules, "then": thens, "else": elses},
            "weighted_error": np.array(errors),
            "alpha": None if alphas[0] is None else np.array(alphas),
            "train_error": np.array(train_errors),
            "error_bound": np.array(bounds),
            "test_error": None if test_errors[0] is None else np.array(test_errors),
            "kl": np.array(kls) / NATS_PER_UNIT[spec.unit],
        }
        yield block, Steps(columns, most)
