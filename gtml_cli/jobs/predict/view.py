"""What `gtml predict` shows and draws."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gtml_cli.errors import counted
from gtml_cli.jobs.predict.setup import Setup
from gtml_cli.jobs.predict.tally import Tally
from gtml_cli.report import (
    Labelled,
    Lines,
    Listing,
    Panel,
    Section,
    Shares,
    SideBySide,
    Steps,
    number_text,
    weight_lines,
)

_MOST_FORECASTS = 5
_LEARNER = "(learner)"
_SMALL_MATRIX = 12


def sections(setup: Setup, fields: dict[str, Any], tally: Tally) -> list[Section]:
    found: list[Section] = [*_answer(setup, fields)]
    if forecasts := fields["forecasts"][-_MOST_FORECASTS:]:
        if len(forecasts) < len(fields["forecasts"]):
            found.append(f"The last {len(forecasts)} of {len(fields['forecasts']):,} forecasts:")
        predictions = np.array([row["prediction"] for row in forecasts], dtype=object)
        index = [str(row["index"]) for row in forecasts]
        found.append(Listing(setup.spec.index or "row", index, {"forecast": predictions}))
    weights, totals = fields["weights"].values, fields["expert_losses"].values
    found.append(
        SideBySide(
            [Shares("expert", setup.names, {"weight": weights}, None, {"total loss": totals})]
        )
    )
    rows = tally.recorder.for_terminal()
    if len(rows) == 0:
        return found
    found.append(Steps({name: column for name, column in rows.columns.items() if name != "losses"}))
    if setup.kind == "labels" and max(len(setup.names), fields["rounds"]) <= _SMALL_MATRIX:
        return [
            *found,
            Steps({"mistakes in round": rows.columns["round"], "": rows.columns["losses"]}),
        ]
    return [*found, _running_loss(setup, tally, [fields["best_expert"]])]


def panels(setup: Setup, target: str, tally: Tally) -> list[Panel]:
    chart = tally.recorder.for_charts()
    if len(chart) == 0:
        return [Lines("round", "weight", np.array([]), {"no outcome to learn from": np.array([])})]
    rounds, weights = chart.numbers("round"), chart.columns["weights"]
    assert isinstance(weights, Labelled)
    if setup.labels is None:
        series = {"forecast": chart.numbers("prediction"), "outcome": chart.numbers("outcome")}
        first = Lines("round", target, rounds, series, leading="forecast")
    else:
        series = {_LEARNER: chart.numbers("loss")}
        first = Lines("round", "chance of a mistake", rounds, series, leading=_LEARNER)
    by_weight = weight_lines(rounds, weights)
    return [first, by_weight, _running_loss(setup, tally, by_weight.series)]


def _running_loss(setup: Setup, tally: Tally, rivals: Iterable[str]) -> Lines:
    running = tally.running.for_charts()
    rounds, experts = running.numbers("round"), running.numbers("experts")
    series = {_LEARNER: running.numbers("own") / rounds}
    series |= {name: experts[:, setup.names.index(name)] / rounds for name in rivals}
    return Lines("round", f"mean {setup.spec.loss} loss so far", rounds, series, leading=_LEARNER)


def _answer(setup: Setup, fields: dict[str, Any]) -> list[str]:
    if fields["rounds"] == 0:
        return ["No row has an outcome yet, so the forecasts use the prior."]

    def text(name: str) -> str:
        return number_text(fields[name])

    rule = f"{fields['rule']}{' on gradients' * bool(setup.spec.gradient)}"
    bound = (
        "no bound is proved here"
        if fields["regret_bound"] is None
        else f"its bound is {text('regret_bound')}"
    )
    lines = [
        f"Mean {fields['loss']} loss {text('mean_loss')} over {counted(fields['rounds'], 'round')} "
        f"of {rule}: {text('total_loss')} in all, where the best expert, {fields['best_expert']}, "
        f"lost {text('best_loss')}. Regret is {text('regret')}, and {bound}."
    ]
    if fields["mistakes"] is not None:
        lines[0] += f" As drawn, it made {counted(fields['mistakes'], 'mistake')}."
    if oracles := fields["oracles"]:
        mape = "" if fields["mape"] is None else f", MAPE {number_text(100 * fields['mape'], 4)}%"
        mix = (
            ""
            if oracles["convex"] is None
            else f", and the best fixed mix {number_text(oracles['convex'])}"
        )
        lines.append(
            f"RMSE {text('rmse')}, MAE {text('mae')}{mape}. "
            f"The plain mean of the experts lost {number_text(oracles['uniform'])}{mix}."
        )
    return lines
