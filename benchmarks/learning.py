"""Contestants that learn from data. As a script: river on a CSV file, for a whole process."""

import sys

EXPERTS = 50


def forecast_table(rows, seed, experts=EXPERTS):
    """Outcomes, and biased, noisy forecasts of them."""
    import numpy as np

    rng = np.random.default_rng(seed)
    outcomes = 20 + 3 * np.sin(np.arange(rows) / 50) + rng.normal(size=rows)
    noise = rng.normal(size=(rows, experts)) * rng.uniform(0.5, 2, experts)
    return outcomes[:, None] + noise + rng.normal(0, 0.3, experts), outcomes


def near_best_expert(forecasts, outcomes):
    best = ((forecasts - outcomes[:, None]) ** 2).sum(axis=0).min()
    return lambda total_loss: total_loss <= 1.05 * best


def gtml_predict(rule, rows, seed):
    import numpy as np

    from gtml_cli.engines.experts.learner import Scale, make_learner
    from gtml_cli.engines.experts.rules import rule_named
    from gtml_cli.engines.forecasting.combine import Forecaster, combine
    from gtml_cli.engines.forecasting.losses import BRIER, SQUARE
    from gtml_cli.engines.forecasting.scores import Scoreboard, Totals

    forecasts, outcomes = forecast_table(rows, seed)
    learner = make_learner(rule_named(rule), np.ones(EXPERTS), rows, eta=1e-3, alpha=0.01)
    forecaster = Forecaster(learner, SQUARE, gradient=True)
    if rule == "aggregating":
        forecasts, outcomes = 1 / (1 + np.exp(20 - forecasts)), 1.0 * (outcomes > 20)
        forecaster = Forecaster(learner.at_rate(BRIER.mixability), BRIER, aggregates=True)
    next(combine(forecaster, forecasts, outcomes))

    def run():
        scale = Scale(0.0, 400.0) if learner.rule.tuned_rate else None
        board = Scoreboard(forecaster, Totals.zero(EXPERTS), scale)
        for block, _ in combine(forecaster, forecasts, outcomes):
            board.add(block)
        return board.totals.loss

    return run, near_best_expert(forecasts, outcomes)


def river_total_loss(names, rows):
    from river import base, ensemble

    class Column(base.Regressor):
        def __init__(self, name):
            self.name = name

        def learn_one(self, x, y):
            pass

        def predict_one(self, x):
            return x[self.name]

    model, total = ensemble.EWARegressor([Column(name) for name in names], learning_rate=0.01), 0.0
    model.weights = [1 / len(names)] * len(names)  # it starts with weights that sum to n
    for forecasts, outcome in rows:
        total += (model.predict_one(forecasts) - outcome) ** 2
        model.learn_one(forecasts, outcome)
    return total


def river_predict(rows, seed):
    forecasts, outcomes = forecast_table(rows, seed)
    names = [f"e{number}" for number in range(EXPERTS)]
    table = [dict(zip(names, row, strict=True)) for row in forecasts.tolist()]
    table = list(zip(table, outcomes.tolist(), strict=True))
    river_total_loss(names, table[:10])
    return lambda: river_total_loss(names, table), near_best_expert(forecasts, outcomes)


def normal_sample(size, seed):
    """Observations, candidate means, and a check of the log evidence by its closed form."""
    import numpy as np

    data, means = np.random.default_rng(seed).normal(0.3, 1, size), np.linspace(-2, 2, size)
    logs = -(np.var(data) + (means - data.mean()) ** 2 + np.log(2 * np.pi)) * size / 2
    expected = np.logaddexp.reduce(logs) - np.log(size)
    return data, means, lambda log_evidence: abs(log_evidence - expected) < 1e-6


def gtml_bayes(size, seed):
    import numpy as np

    from gtml_cli.engines.inference.models import normal
    from gtml_cli.engines.inference.posterior import update_beliefs
    from gtml_cli.engines.weights import from_masses

    data, means, verify = normal_sample(size, seed)

    def run():
        density = normal(means, np.array(1.0))
        blocks = update_beliefs(
            from_masses(np.ones(size)), lambda part: density(data[part, None]), size
        )
        return sum(block.log_evidence.sum() for block in blocks)

    return run, verify


def scipy_bayes(size, seed):
    """The evidence, entropy and information gain of every step, each by its cheapest formula."""
    import numpy as np
    from scipy import stats

    data, means, verify = normal_sample(size, seed)

    def run():
        logs, steps = np.full(size, -np.log(size)), []
        for observation in data:
            log_likelihoods = stats.norm.logpdf(observation, means, 1.0)
            logs += log_likelihoods
            top = logs.max()
            shares = np.exp(logs - top)
            mass = shares.sum()
            shares /= mass
            evidence = top + np.log(mass)
            logs -= evidence
            steps.append((evidence, -shares @ logs, shares @ log_likelihoods - evidence))
        return sum(step[0] for step in steps)

    return run, verify


if __name__ == "__main__":
    from river import stream

    experts = [f"e{number}" for number in range(EXPERTS)]
    converters = dict.fromkeys([*experts, "y"], float)
    print(river_total_loss(experts, stream.iter_csv(sys.argv[1], "y", converters=converters)))
