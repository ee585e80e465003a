"""The loop that forecasts each row from the rows before it, and then learns its outcome."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, dot, largest, smallest, store, total
from gtml_cli.engines.blocks import Loop, in_blocks
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.experts.learner import Learner
from gtml_cli.engines.experts.rule import Tuning
from gtml_cli.engines.forecasting.losses import Loss, weighted_mean
from gtml_cli.engines.weights import Weights, reweight


class Forecaster(NamedTuple):
    learner: Learner  # its rate is for the losses as they are
    loss: Loss
    # Feed the rule the loss's tangent at the forecast, so that it competes with every fixed mix.
    gradient: bool = False
    aggregates: bool = False
    quantile: float = 0.5
    unit: float = 1.0  # losses are fed in this unit, to keep their squares within float64


class Rows(NamedTuple):
    """A block of a table. An asleep expert's forecast and an unknown outcome are NaN."""

    places: Indices
    forecasts: Floats
    outcomes: Floats
    # The loop fills in the rest.
    weights: Floats  # as played: 0 for an expert who is asleep
    predictions: Floats
    paid: Floats  # the learner's loss, on the scale of `fed`
    fed: Floats  # the losses that the rule saw
    mix_gaps: Floats


def combine(
    forecaster: Forecaster,
    forecasts: Floats,
    outcomes: Floats,
    state: Any = None,
    passes: int = 1,
    compile_after: int | None = None,
) -> Iterator[tuple[Rows, Any]]:
    """Yields each block with the rule's state after it. Every row needs an expert who is awake."""
    (rule, tuning), loss = forecaster.learner, forecaster.loss
    state = rule.init(tuning) if state is None else state
    forecast = loss.aggregate if forecaster.aggregates else weighted_mean
    loop = _loop(rule.update, rule.mix_gap, forecast, _feed(loss, forecaster.gradient))
    settings = float(forecaster.quantile), 1 / forecaster.unit
    height, width = forecasts.shape

    def advance(fill: Loop, steps: range) -> tuple[Rows, Any]:
        nonlocal state
        places = np.arange(steps.start, steps.stop) % height
        weights, fed = np.empty((2, len(steps), width))
        predictions, paid, mix_gaps = np.zeros((3, len(steps)))
        # A slice of a table that is stored by rows needs no copy.
        part = slice(steps.start, steps.stop) if steps.stop <= height else places
        given = (np.require(table[part], float, ["C", "W"]) for table in (forecasts, outcomes))
        rows = Rows(places, next(given), next(given), weights, predictions, paid, fed, mix_gaps)
        with np.errstate(invalid="ignore"):
            state = fill(state, tuning, rows, *settings)
        return rows, state

    return in_blocks(loop, advance, height * passes, width, compile_after)


@compilable
def among_awake(weights: Weights, awake: Any) -> Weights:
    logs = np.where(awake, weights.logs, -np.inf)
    if largest(logs) == -np.inf:
        logs = np.where(awake, 0.0, -np.inf)
    return reweight(logs, np.zeros(len(logs)))[0]


@functools.cache
def _feed(loss: Loss, gradient: bool) -> Callable[..., tuple[Floats, float]]:
    """Gives the losses to feed the rule, and the learner's own on that scale."""
    value, slope, paid = loss.value, loss.slope, loss.paid

    def tangents(
        weights: Weights, forecasts: Floats, hull: Any, f: float, y: float, quantile: float
    ) -> tuple[Floats, float]:
        steepness = slope(f, y, quantile)
        best = hull[0] if steepness > 0 else hull[1]
        return steepness * (forecasts - best), steepness * (f - best)

    def own_losses(
        weights: Weights, forecasts: Floats, hull: Any, f: float, y: float, quantile: float
    ) -> tuple[Floats, float]:
        losses = value(forecasts, y, quantile)
        return losses, paid(value(f, y, quantile), weights, losses)

    return compilable(tangents if gradient else own_losses)


@functools.cache
def _loop(update: Loop, mix_gap: Loop, forecast: Loop, feed: Loop) -> Loop:
    def fill(state: Any, tuning: Tuning, rows: Rows, quantile: float, per_unit: float) -> Any:
        for t in range(len(rows.outcomes)):
            forecasts, outcome, weights = rows.forecasts[t], rows.outcomes[t], state.weights
            some_asleep = np.isnan(total(forecasts))
            if some_asleep:
                awake = ~np.isnan(forecasts)
                weights = among_awake(weights, awake)
                forecasts = np.where(awake, forecasts, forecasts[awake.argmax()])
            # Rounding must not carry a forecast past the experts'.
            hull = smallest(forecasts), largest(forecasts)
            prediction = min(max(forecast(weights, forecasts), hull[0]), hull[1])
            store(rows.weights[t], weights.shares)
            rows.predictions[t] = prediction
            if np.isnan(outcome):
                continue
            fed, paid = feed(weights, forecasts, hull, prediction, outcome, quantile)
            if some_asleep:
                fed = np.where(np.isnan(rows.forecasts[t]), paid, fed)
            store(rows.fed[t], fed)
            if per_unit != 1:
                fed = fed * per_unit
            state = update(state, tuning, fed, dot(state.weights.shares, fed))
            rows.paid[t], rows.mix_gaps[t] = paid, mix_gap(state)
        return state

    return fill
