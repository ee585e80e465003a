"""From a series to what the engine takes: a table of floats, a loss and a tuned rule."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.experts.learner import Scale, loss_scale, make_learner
from gtml_cli.engines.experts.rules import rule_named
from gtml_cli.engines.forecasting.catalog import FORECAST_RULE_KEYS, LOSS_KINDS
from gtml_cli.engines.forecasting.combine import Forecaster
from gtml_cli.engines.forecasting.losses import ZERO_ONE, loss_named
from gtml_cli.errors import InputError, quoted
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.tables.columns import Values, as_labels, gaps_in
from gtml_cli.jobs.distributions import Outcomes
from gtml_cli.jobs.predict.series import Series
from gtml_cli.specs.learning import untaken_keys
from gtml_cli.specs.predict import PredictSpec

# Losses must be far enough inside float64 for their sums and their slopes.
_LEAST_LOSS, _MOST_LOSS = 1e-290, 1e290
_MOST_EXPONENT = 1e300
_SAFE_TO_SQUARE = 1e100


@dataclass
class Setup:
    spec: PredictSpec  # with its loss, rule and gradient filled in
    names: list[str]
    forecasts: Floats
    outcomes: Floats
    labels: Values | None  # the text that the floats stand for
    forecaster: Forecaster
    extremes: list[float]  # the least and the most that a rule with a rate is fed
    scale: Scale | None

    @property
    def kind(self) -> str:
        return LOSS_KINDS[str(self.spec.loss)]

    def shown(self, values: Floats) -> Values:
        """Predictions or outcomes as the user wrote them."""
        if self.labels is not None:
            return self.labels[values.astype(np.intp)]
        is_whole = (
            self.kind == "labels" and (np.abs(values) < 2**53).all() and not (values % 1).any()
        )
        return values.astype(np.int64) if is_whole else values


def set_up(spec: PredictSpec, series: Series, extremes: list[float], unit: float | None) -> Setup:
    """A state passes on the extremes of the losses so far, and the unit that they were fed in."""
    columns = [*series.experts.values(), series.outcomes]
    spec = _with_defaults(spec, columns)
    loss, rule = loss_named(str(spec.loss)), rule_named(str(spec.rule))
    labels, columns = _coded(spec, series, columns)
    forecasts, outcomes = np.stack(columns[:-1]).T, np.ascontiguousarray(columns[-1])
    names = list(series.experts)
    prior = Outcomes(names, "expert", series.notes).prior(spec.prior)

    hull = np.array([np.fmin.reduce(forecasts, axis=1), np.fmax.reduce(forecasts, axis=1)])
    worst = _worst_loss(spec, series, hull, outcomes)
    rounds = max(1, int(np.count_nonzero(~np.isnan(outcomes))) * spec.passes)
    limits.ROUNDS.enforce(len(outcomes) * spec.passes, key=("passes",))
    learner, scale = make_learner(rule, prior, rounds, alpha=spec.alpha), None
    if rule.tuned_rate is not None:
        extremes = sorted(extremes + _fed_extremes(spec, forecasts, hull, outcomes, worst))
        extremes = extremes[:1] + extremes[-1:]
        scale = loss_scale(np.array(extremes or [0.0]), rule)
        eta = spec.stated_rate or rule.from_unit_rate(learner.tuning.eta, *scale)
        if spec.stated_rate:
            rule.check_rate(spec.stated_rate, *scale)
        learner, unit = learner.at_rate(eta or 0), 1.0
        if learner.tuning.eta * (scale.low + scale.span) > _MOST_EXPONENT:
            message = f"eta times a loss passes {_MOST_EXPONENT:g}; lower eta"
            raise InputError(message, key=("eta",))
    elif spec.rule == "aggregating":
        learner, unit = learner.at_rate(loss.mixability or 0), 1.0
    elif unit is None:
        is_safe = worst == 0 or 1 / _SAFE_TO_SQUARE < worst < _SAFE_TO_SQUARE
        unit = 1.0 if is_safe else 2.0 ** math.frexp(worst)[1]
    aggregates = spec.rule == "aggregating"
    forecaster = Forecaster(learner, loss, bool(spec.gradient), aggregates, spec.quantile, unit)
    return Setup(spec, names, forecasts, outcomes, labels, forecaster, extremes, scale)


def unused_keys(spec: PredictSpec) -> dict[str, str]:
    """Those that depend on the loss and the rule, which may depend on the data."""
    unused = untaken_keys(str(spec.rule), FORECAST_RULE_KEYS[str(spec.rule)])
    return unused if spec.loss == "pinball" else unused | {"quantile": "but by the pinball loss"}


def _with_defaults(spec: PredictSpec, columns: list[Values]) -> PredictSpec:
    loss = spec.loss or ("zero-one" if are_labels(columns) else "square")
    kind = LOSS_KINDS[loss]
    usual = {"labels": "adahedge" if spec.state else "hedge", "probabilities": "aggregating"}
    rule = spec.rule or usual.get(kind, "adahedge")
    gradient = kind == "numbers" if spec.gradient is None else spec.gradient
    if rule == "aggregating" and kind != "probabilities":
        raise InputError("the rule aggregating needs the loss log or brier", key=("rule",))
    if gradient and (kind == "labels" or rule == "aggregating"):
        raise InputError(
            f"gradient is not used with {loss} under {rule}; remove it", key=("gradient",)
        )
    spec = spec.model_copy(update={"loss": loss, "rule": rule, "gradient": gradient})
    spec.refuse(unused_keys(spec))
    if spec.state and "eta" in FORECAST_RULE_KEYS[rule] and spec.stated_rate is None:
        cure = "state eta or beta, or use adahedge"
        raise InputError(
            f"a tuned rate depends on rows to come, so a state cannot use one; {cure}",
            key=("rule",),
        )
    return spec


def are_labels(columns: list[Values]) -> bool:
    if any(map(is_text, columns)):
        return True
    return all(((values == 0) | (values == 1) | np.isnan(values)).all() for values in columns)


def _coded(
    spec: PredictSpec, series: Series, columns: list[Values]
) -> tuple[Values | None, list[Floats]]:
    if not any(map(is_text, columns)):
        return None, columns
    if spec.loss != "zero-one":
        name, values = next(
            pair
            for pair in zip([*series.experts, series.target], columns, strict=True)
            if is_text(pair[1])
        )
        row = int(gaps_in(values).argmin())
        found = f"{quoted(name)} has the text {quoted(values[row])}"
        raise series.error(f"{found}, but the loss {spec.loss} needs numbers", row)
    labels = list(map(as_labels, columns))
    codes: dict[str, Any] = {"": np.nan}
    coded: list[Floats] = [
        np.array([codes.setdefault(label, len(codes)) for label in values], np.float64)
        for values in labels
    ]
    _check_spelling(series, labels, experts_give_text=any(map(is_text, columns[:-1])))
    return np.array(list(codes), dtype=object), coded


def _check_spelling(series: Series, labels: list[Values], experts_give_text: bool) -> None:
    """A target label that no expert ever gives is often one of theirs, spelt another way."""
    *forecasts, outcomes = labels
    given = set().union(*forecasts) - {""}
    folded = set(map(str.casefold, given))
    are_truths = given <= {"0", "1"} and not experts_give_text
    for label in sorted(set(outcomes) - given - {""}):
        if label.casefold() in folded or (are_truths and label not in ("0", "1")):
            found = f"the target has the label {quoted(label)}, which no expert gives"
            raise series.error(
                f"{found}; spell the labels alike", int((outcomes == label).argmax())
            )
    if any(outcomes) and given.isdisjoint(outcomes):
        series.notes.append("No expert gave any of the target's labels; are they spelt alike?")


def _worst_loss(spec: PredictSpec, series: Series, hull: Floats, outcomes: Floats) -> float:
    """The greatest loss of any expert, once every row is known to be fit for the loss."""

    def refuse(is_bad: Any, problem: str) -> None:
        if is_bad.any():
            raise series.error(problem, int(is_bad.argmax()))

    refuse(
        np.isnan(hull[0]), "no expert has a forecast in this row; fill one in, or remove the row"
    )
    known = ~np.isnan(outcomes)
    if LOSS_KINDS[str(spec.loss)] == "probabilities":
        needs = f"the loss {spec.loss} needs"
        refuse(
            (hull[0] < 0) | (hull[1] > 1), f"{needs} probabilities; keep the forecasts from 0 to 1"
        )
        refuse(
            known & (outcomes != 0) & (outcomes != 1),
            f"{needs} outcomes of 0 or 1; correct this one",
        )
    if spec.loss == "percentage":
        refuse(outcomes == 0, "an outcome of 0 has no percentage error; use the loss absolute")
    with np.errstate(all="ignore"):
        worst = np.where(
            known, loss_named(str(spec.loss)).value(hull, outcomes, spec.quantile).max(axis=0), 0
        )
    if spec.loss == "log" and spec.rule != "aggregating":
        refuse(
            np.isinf(worst), "an expert ruled out this outcome; only aggregating bears that loss"
        )
    elif spec.loss != "log":
        refuse(worst > _MOST_LOSS, f"a loss here passes {_MOST_LOSS:g}; rescale the numbers")
    if worst.max(initial=0) < _LEAST_LOSS and spec.loss != "log":
        refuse(
            known & (hull != outcomes).any(axis=0),
            "the losses are too small to hold; rescale the numbers",
        )
    return float(worst.max(initial=0))


def _fed_extremes(
    spec: PredictSpec, forecasts: Floats, hull: Floats, outcomes: Floats, worst: float
) -> list[float]:
    """The least and the most that the rule can be fed on these rows."""
    loss, known = loss_named(str(spec.loss)), ~np.isnan(outcomes)
    if not known.any():
        return []
    if spec.gradient:
        steepest = np.abs(loss.slope(hull[:, known], outcomes[known], spec.quantile)).max(axis=0)
        return [0.0, float((steepest * (hull[1] - hull[0])[known]).max())]
    if loss is ZERO_ONE or np.isnan(forecasts).any():  # a sleeper's charge may be as low as 0
        return [0.0, worst]
    each = (
        loss.value(column[known], outcomes[known], spec.quantile).min() for column in forecasts.T
    )
    return [float(min(each)), worst]
