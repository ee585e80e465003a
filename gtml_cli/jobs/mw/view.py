"""What `gtml mw` shows and draws."""

from typing import Any

from gtml_cli.errors import counted
from gtml_cli.report import (
    Labelled,
    Lines,
    Panel,
    Section,
    Shares,
    SideBySide,
    Steps,
    number_text,
    weight_lines,
)
from gtml_cli.specs.mw import MwSpec


def sections(spec: MwSpec, fields: dict[str, Any], rows: Steps, chart: Steps) -> list[Section]:
    weights, average = fields["weights"], fields["average_strategy"]
    tables = [Shares("action", weights.labels, {"average": average.values, "last": weights.values})]
    if (opponent := fields["opponent_average"]) is not None:
        tables.append(Shares("opponent", opponent.labels, {"average": opponent.values}))
    return [*_answer(spec, fields), SideBySide(tables), rows, _regret_per_round(chart)]


def panels(spec: MwSpec, chart: Steps) -> list[Panel]:
    rounds, weights = chart.numbers("round"), chart.columns["weights"]
    assert isinstance(weights, Labelled)
    bound = (
        {} if chart.columns["regret_bound"] is None else {"bound": chart.numbers("regret_bound")}
    )
    reference = "minimax strategy" if spec.stream is None else "best action"
    return [
        weight_lines(rounds, weights),
        Lines("round", "regret", rounds, {"regret": chart.numbers("regret")}, bound),
        _regret_per_round(chart),
        Lines("round", f"KL from {reference} ({spec.unit})", rounds, {"KL": chart.numbers("kl")}),
    ]


def _regret_per_round(chart: Steps) -> Lines:
    rounds = chart.numbers("round")
    has_bound = chart.columns["regret_bound"] is not None
    bound = {"bound": chart.numbers("regret_bound") / rounds} if has_bound else {}
    series = {"regret": chart.numbers("regret") / rounds}
    return Lines("round", "regret per round", rounds, series, bound, log_x=True)


def _answer(spec: MwSpec, fields: dict[str, Any]) -> list[str]:
    def total(name: str) -> str:
        return (
            f"{number_text(fields[name])} ({number_text(fields[name] / fields['rounds'])} a round)"
        )

    # Near 0 or 1, beta shows nothing of the rate.
    rate = "beta" if 0.001 < (fields["beta"] or 0) < 0.9999 else "eta" if fields["eta"] else None
    rule = spec.rule + (f" at {rate} {number_text(fields[rate])}" if rate else "")
    bound = "No bound is proved here"
    if fields["regret_bound"] is not None:
        bound = f"Its bound is {total('regret_bound')}"
    negated = ", counting payoffs as negative losses" if spec.payoffs is not None else ""
    lines = [
        f"Regret {total('regret')} after {counted(fields['rounds'], 'round')} of {rule}. {bound}.",
        f"The learner lost {total('total_loss')}{negated}; the best action, "
        f"{fields['best_action']}, lost {total('best_loss')}.",
    ]
    if fields["value"] is not None:
        lines[-1] += (
            f" The game's value is {number_text(fields['value'])}, and the two average strategies "
            f"have a gap of {number_text(fields['gap'])}."
        )
    return lines
