"""Hypotheses as named tables of outcomes, and as a table of likelihoods."""

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.errors import InputError, quoted, under
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.numbers import exact_number, is_number
from gtml_cli.inputs.source import Source, origin
from gtml_cli.inputs.tables.columns import as_labels, number_label
from gtml_cli.jobs.bayes.problem import (
    Problem,
    complete_rows,
    prior_and_truth,
    simulated_error,
    true_hypothesis,
)
from gtml_cli.jobs.data import load_columns, target_column
from gtml_cli.jobs.distributions import Outcomes
from gtml_cli.jobs.games import labels_for, load_matrix
from gtml_cli.specs.bayes import BayesSpec

_TRUTHS = {"true": "1", "false": "0"}


def outcome_tables(spec: BayesSpec) -> Problem:
    assert isinstance(spec.hypotheses, dict)
    labels, notes = list(spec.hypotheses), list[str]()
    outcomes = list(dict.fromkeys(name for table in spec.hypotheses.values() for name in table))
    chances = np.empty((len(outcomes), len(labels)))
    for place, (label, table) in enumerate(spec.hypotheses.items()):
        with under("hypotheses", label):
            chances[:, place] = Outcomes(outcomes, "outcome", notes).distribution(
                table, quoted(label)
            )
    prior, truth = prior_and_truth(spec, labels, notes)

    if spec.simulate:
        rng = np.random.default_rng(spec.seed)
        source = chances[:, true_hypothesis(truth, labels, rng, notes)]
        seen = rng.choice(len(outcomes), spec.simulate, p=source)
        error, where = simulated_error, ", simulated"
    else:
        columns = load_columns(spec, values=outcomes)
        name, where = target_column(spec, columns, columns.names), origin(spec.data)
        notes += columns.table.notes
        rows = complete_rows([columns[name]], columns.table.height, notes)
        known = outcomes if is_text(columns[name]) else map(_as_number_label, outcomes)
        places = {outcome: place for place, outcome in enumerate(known)}
        observed = as_labels(columns[name][rows])
        seen = np.array([places.get(outcome, -1) for outcome in observed])

        def error(problem: str, place: int) -> InputError:
            return columns.error(f"at {quoted(observed[place])}, {problem}", int(rows[place]))

    with np.errstate(divide="ignore"):
        # The last row serves outcomes that no table has.
        logs = np.log(np.vstack([chances, np.zeros(len(labels))]))
    return Problem(
        labels, prior, truth, len(seen), lambda part: logs[seen[part]], error, where, notes
    )


def likelihood_table(spec: BayesSpec) -> Problem:
    given, is_logs = getattr(spec, spec.way), spec.way == "log_likelihoods"
    matrix = load_matrix(given, spec.way, spec.read_options._replace(minus_infinity=is_logs))

    def error(problem: str, row: int) -> InputError:
        file = given.name if isinstance(given, Source) else None
        return InputError(f"in row {row + 1}, {problem}", file, matrix.line(row), (spec.way, row))

    logs: Floats = matrix.values
    if not is_logs:
        if logs.min() < 0:
            row = int((logs < 0).any(axis=1).argmax())
            raise error(f"{logs[row].min():g} is negative; give logs as log_likelihoods", row)
        with np.errstate(divide="ignore"):
            logs = np.log(logs)
    names = spec.hypotheses if isinstance(spec.hypotheses, list) else None
    labels = labels_for("hypotheses", names, matrix.columns, logs.shape[1])
    prior, truth = prior_and_truth(spec, labels, matrix.notes)
    where = origin(given)
    return Problem(labels, prior, truth, len(logs), logs.__getitem__, error, where, matrix.notes)


def _as_number_label(outcome: str) -> str:
    if is_number(outcome) and "," not in outcome:
        return number_label(float(exact_number(outcome)))
    return _TRUTHS.get(outcome.lower(), outcome)
