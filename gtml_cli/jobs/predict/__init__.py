"""`gtml predict`: experts' forecasts, combined row by row."""

import math
from typing import Any

import numpy as np

from gtml_cli.engines.forecasting.catalog import FORECAST_RULE_KEYS
from gtml_cli.engines.forecasting.oracle import best_convex_loss
from gtml_cli.engines.forecasting.scores import Totals
from gtml_cli.errors import counted, quoted
from gtml_cli.jobs.checks import first_best
from gtml_cli.jobs.predict import view
from gtml_cli.jobs.predict.index import index_value, order_notes
from gtml_cli.jobs.predict.series import Series, load_series
from gtml_cli.jobs.predict.setup import Setup, set_up, unused_keys
from gtml_cli.jobs.predict.tally import Tally
from gtml_cli.report import Check, Labelled, OnBlock, Report, Steps
from gtml_cli.specs.predict import PredictSpec
lazy from gtml_cli.jobs.predict.memory import Memory

# The best mix takes time cubic in the experts.
_MOST_EXPERTS_TO_MIX = 1000
# Rules whose bound is proved for a run that an expert joined.
_BOUND_SURVIVES_NEWCOMERS = ("hedge", "aggregating")


def run(spec: PredictSpec, on_block: OnBlock) -> Report:
    if spec.state:
        return _with_state(spec, on_block)
    series, columns = load_series(spec)
    series.notes += order_notes(spec, columns)
    setup = set_up(spec, series, [], None)
    rule, tuning = setup.forecaster.learner
    tally = Tally(setup, series, rule.init(tuning), Totals.zero(len(setup.names)), on_block)
    tally.learn(slice(None))
    return _report(setup, series, tally)


def _with_state(spec: PredictSpec, on_block: OnBlock) -> Report:
    assert spec.state is not None
    memory = Memory(spec.state)
    stored, resolved = memory.stored, memory.resolved(spec)
    series = memory.merged(resolved, *load_series(resolved, *memory.known))
    setup = set_up(resolved, series, *((stored.extremes, stored.unit) if stored else ([], None)))
    state, totals = memory.restored(setup)
    is_bounded = not memory.has_grown or setup.spec.rule in _BOUND_SURVIVES_NEWCOMERS
    if not is_bounded and setup.forecaster.learner.rule.regret_bound:
        series.notes.append("An expert joined late, and this rule's bound is not proved for that.")
    tally = Tally(setup, series, state, totals, on_block, is_bounded)

    # The state stops before the first unknown outcome, so that a late one is learned in its place.
    settled = int(np.isnan(np.append(setup.outcomes, np.nan)).argmax())
    tally.learn(slice(settled))
    saved = memory.saved(setup, settled, tally.state, totals)
    tally.learn(slice(settled, None))
    report = _report(setup, series, tally)
    report.files["state"] = saved
    if stored and report.settings["prior"] is not None:
        report.settings["prior"] = stored.settings["prior"]
    return report


def _report(setup: Setup, series: Series, tally: Tally) -> Report:
    spec, totals = setup.spec, tally.totals
    rates = spec.rates(setup.forecaster.learner.tuning.eta, FORECAST_RULE_KEYS[str(spec.rule)])
    index = series.index or range(1, len(setup.outcomes) + 1)
    unknown = np.flatnonzero(np.isnan(setup.outcomes))
    predictions = setup.shown(tally.predictions)
    is_awake = totals.has_woken | ~np.isnan(setup.forecasts[unknown]).all(axis=0)
    fields = {
        "rule": spec.rule,
        "loss": spec.loss,
        "rounds": totals.rounds,
        **_standing(setup, tally),
        "weights": Labelled(setup.names, tally.final_weights(is_awake)),
        "expert_losses": Labelled(setup.names, totals.expert_losses),
        "forecasts": [
            {"index": index_value(str(index[row])), "prediction": prediction}
            for row, prediction in zip(unknown.tolist(), predictions[unknown].tolist(), strict=True)
        ],
        "mistakes": totals.mistakes if setup.kind == "labels" else None,
        **_accuracy(setup, tally, series.notes),
    }
    for name in np.array(setup.names, dtype=object)[~is_awake]:
        series.notes.append(f"{quoted(name)} was always asleep, so its weight is shown as 0.")
    rows = counted(len(setup.outcomes), "row") + " to do" * bool(spec.state)
    unused = unused_keys(spec)
    report = Report(
        title=spec.title or "",
        subject=f"{counted(len(setup.names), 'expert')} on {series.target}, {rows}{series.origin}",
        fields=fields,
        checks=tally.checks() + _mix_checks(setup, fields),
        notes=series.notes,
        sections=view.sections(setup, fields, tally),
        panels=view.panels(setup, series.target, tally),
        trajectory=tally.recorder.trajectory(),
        settings=spec.settings() | rates | dict.fromkeys(unused),
    )
    if spec.predictions:
        columns = {
            "index": np.array(index, dtype=object if series.index else int),
            "prediction": predictions,
        }
        report.files["predictions"] = Steps(dict(columns))
    return report


def _standing(setup: Setup, tally: Tally) -> dict[str, Any]:
    totals = tally.totals
    fields = {"total_loss": totals.loss}
    if totals.rounds == 0:
        return fields | dict.fromkeys(
            ["mean_loss", "best_expert", "best_loss", "regret", "regret_bound"]
        )
    rivals = np.where(totals.has_woken, totals.expert_losses, np.inf)
    best = first_best(rivals)
    return fields | {
        "mean_loss": totals.loss / totals.rounds,
        "best_expert": setup.names[best],
        "best_loss": float(rivals[best]),
        "regret": totals.loss - float(rivals.min()),
        "regret_bound": tally.final_bound(),
    }


def _accuracy(setup: Setup, tally: Tally, notes: list[str]) -> dict[str, Any]:
    totals = tally.totals
    if setup.kind != "numbers" or totals.rounds == 0:
        return dict.fromkeys(["rmse", "mae", "mape", "oracles"])
    convex = None
    if len(setup.names) > _MOST_EXPERTS_TO_MIX:
        notes.append(f"The best mix is not worked out for over {_MOST_EXPERTS_TO_MIX:,} experts.")
    elif not setup.spec.state:
        convex = _best_mix(setup, tally)
    return {
        "rmse": totals.error_norm / math.sqrt(totals.rounds),
        "mae": totals.absolute_error / totals.rounds,
        "mape": totals.relative_error / totals.rounds
        if math.isfinite(totals.relative_error)
        else None,
        "oracles": {"uniform": totals.uniform_loss, "convex": convex},
    }


def _best_mix(setup: Setup, tally: Tally) -> float:
    """A sleeper stands in with the learner's forecast, as it does in the regret."""
    errors, outcomes = setup.forecasts - setup.outcomes[:, None], setup.outcomes
    np.copyto(errors, (tally.predictions - outcomes)[:, None], where=np.isnan(errors))
    if not (known := ~np.isnan(outcomes)).all() or not tally.totals.has_woken.all():
        errors, outcomes = errors[np.ix_(known, tally.totals.has_woken)], outcomes[known]
    _, loss, _, _, quantile, _ = setup.forecaster
    return setup.spec.passes * best_convex_loss(errors, outcomes, loss, quantile)


def _mix_checks(setup: Setup, fields: dict[str, Any]) -> list[Check]:
    convex, bound = (fields["oracles"] or {}).get("convex"), fields["regret_bound"]
    # Over several passes a sleeper's stand-in changes, and the mix is of the last pass alone.
    varies = setup.spec.passes > 1 and np.isnan(setup.forecasts).any()
    if not setup.spec.gradient or convex is None or bound is None or varies:
        return []
    regret = fields["total_loss"] - convex
    return [
        Check(
            "regret to the best mix", regret, bound, regret <= bound + 1e-10 * fields["total_loss"]
        )
    ]
