"""What a capable user would write for a job: `python -m benchmarks.plain NAME JSON`.

Each takes a file and returns the number that gtml's answer is compared with. None checks itself.
Where no step depends on the last, it uses whole arrays.
"""

import json
import sys

import numpy as np

ETA, ALPHA = 0.05, 0.01


def table(path):
    import pandas as pd

    if path.endswith(".parquet"):
        return pd.read_parquet(path)
    if path.endswith(".xlsx"):
        return pd.read_excel(path, engine="calamine")
    return pd.read_csv(path, engine="pyarrow")


def matrix(path):
    if path.endswith(".npy"):
        return np.load(path)
    if path.endswith(".yaml"):
        import yaml

        with open(path) as file:
            return np.array(yaml.load(file, yaml.CSafeLoader)["payoffs"], float)
    return table(path).to_numpy(float)


def softmax(logs):
    masses = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return masses / masses.sum(axis=-1, keepdims=True)


def solve(path):
    from scipy.optimize import linprog

    payoffs = matrix(path) + 1
    ones = map(np.ones, payoffs.shape)
    return 1 / linprog(next(ones), -payoffs.T, -next(ones), method="highs-ipm").fun - 1


def weights_by(rule, count):
    """A generator that is sent each round's losses, and gives the next weights."""
    weights, totals, squares = np.full(count, 1 / count), np.zeros(count), np.zeros(count)
    scale = mix = 0.0
    while True:
        losses = yield weights
        if rule in ("hedge", "fixed-share", "linear"):
            weights = weights * (1 - ETA * losses if rule == "linear" else np.exp(-ETA * losses))
        elif rule == "optimistic":
            totals += losses
            logs = totals + losses
            weights = np.exp(ETA * (logs.min() - logs))
        elif rule == "adahedge":
            totals += losses
            least, paid = totals.min(), weights @ losses
            if scale:
                eta = np.log(count) / scale
                least -= np.log(np.exp(eta * (least - totals)).mean()) / eta
            scale += max(0.0, paid - (least - mix))
            eta, least = np.log(count) / max(scale, 1e-300), totals.min()
            weights = np.exp(eta * (least - totals))
            mix = least - np.log(weights.mean()) / eta
        else:
            regrets = weights @ losses - losses
            squares += regrets**2
            if rule == "ml-poly":
                totals += regrets
                scale = max(scale, (regrets**2).max())
                weights = np.maximum(totals, 0) / (scale + squares)
            else:
                rates = 1 / np.sqrt(2.2 * squares)
                totals += regrets - rates * regrets**2
                weights = rates * np.exp((logs := rates * totals) - logs.max())
        weights /= weights.sum()
        if rule == "fixed-share":
            weights = ALPHA / count + (1 - ALPHA) * weights


def mw(path, rounds, rule="hedge", opponent="best-response", output=None):
    losses = matrix(path)
    if opponent in ("uniform", "stream"):
        dealt = losses if opponent == "stream" else np.tile(losses.mean(axis=1), (rounds, 1))
        return np.vdot(softmax(-ETA * (dealt.cumsum(axis=0) - dealt)), dealt)
    learner, rival = (weights_by(rule, count) for count in losses.shape)
    weights, theirs, columns = next(learner), next(rival), losses.T.copy()
    played, paid = np.empty((rounds if output else 1, len(losses))), np.empty(rounds)
    for number in range(rounds):
        if opponent == "self":
            dealt = losses @ theirs
            theirs = rival.send(1 - columns @ weights)
        else:
            dealt = columns[(columns @ weights).argmax()]
        played[number % len(played)], paid[number] = weights, weights @ dealt
        weights = learner.send(dealt)
    if output:
        write(output, played, paid)
    return paid.sum()


def write(path, weights, paid):
    if path.endswith(".png"):
        from matplotlib.figure import Figure

        figure, step = Figure(figsize=(12, 7.8), layout="constrained"), len(paid) // 1000
        series = weights[::step], paid.cumsum()[::step], paid[::step], weights[::step, 0]
        for axes, values in zip(figure.subplots(2, 2).flat, series, strict=True):
            axes.plot(values)
        return figure.savefig(path, dpi=130)
    import pandas as pd

    frame = pd.DataFrame(weights).add_prefix("w").assign(loss=paid, total=paid.cumsum())
    if path.endswith(".jsonl"):
        return frame.to_json(path, orient="records", lines=True, double_precision=15)
    return frame.to_csv(path) if path.endswith(".csv") else frame.to_parquet(path)


# The loss of a forecast f of y, and its slope.
LOSSES = {
    "square": (lambda f, y: (f - y) ** 2, lambda f, y: 2 * (f - y)),
    "absolute": (lambda f, y: abs(f - y), lambda f, y: np.sign(f - y)),
    "percentage": (lambda f, y: abs(f - y) / y, lambda f, y: np.sign(f - y) / y),
    "pinball": (lambda f, y: abs(f - y) / 2, lambda f, y: np.sign(f - y) / 2),
}


def predict(path, loss):
    frame = table(path)
    outcomes, forecasts = frame.pop("y").to_numpy(), frame.to_numpy().copy()
    if loss not in LOSSES:
        return predict_at_once(forecasts, outcomes[:, None], loss)
    learner, (value, slope) = weights_by("adahedge", forecasts.shape[1]), LOSSES[loss]
    weights, made, has_gaps = next(learner), np.empty(len(outcomes)), np.isnan(forecasts).any()
    for number, (row, outcome) in enumerate(zip(forecasts, outcomes.tolist(), strict=True)):
        if has_gaps:
            awake = row == row
            row[~awake] = weights[awake] @ row[awake] / weights[awake].sum()
        made[number] = forecast = weights @ row
        weights = learner.send(slope(forecast, outcome) * row)
    return value(made, outcomes).sum()


def predict_at_once(forecasts, outcomes, loss):
    def before(losses, eta):
        return softmax(-eta * (losses.cumsum(axis=0) - losses))

    if loss == "zero-one":
        mistakes = (forecasts != outcomes).astype(float)
        return np.vdot(before(mistakes, ETA), mistakes)
    if loss == "log":
        chances = np.where(outcomes, forecasts, 1 - forecasts)
        return -np.log(np.vecdot(before(-np.log(chances), 1), chances)).sum()
    weights = before((forecasts - outcomes) ** 2, 2)
    no, yes = (np.vecdot(weights, np.exp(-2 * (forecasts - y) ** 2)) for y in (0, 1))
    return ((0.5 + np.log(yes / no) / 4 - outcomes[:, 0]) ** 2).sum()


def text_rules(path):
    frame = table(path)
    text = frame["message"].str
    rules = [frame["sender"] != "s1", text.contains("link", regex=False), text.isupper()]
    return predict_at_once(np.column_stack(rules), frame[["y"]].to_numpy(), "zero-one")


# gtml's way to write each model of y with a parameter a, and scipy's.
MODELS = {
    "bernoulli(a)": lambda stats, y, a: stats.bernoulli.logpmf(y, a),
    "binomial(3, a)": lambda stats, y, a: stats.binom.logpmf(y, 3, a),
    "poisson(a)": lambda stats, y, a: stats.poisson.logpmf(y, a),
    "geometric(a)": lambda stats, y, a: stats.geom.logpmf(y + 1, a),
    "normal(a, 1)": lambda stats, y, a: stats.norm.logpdf(y, a),
    "lognormal(a, 1)": lambda stats, y, a: stats.lognorm.logpdf(y, 1, scale=np.exp(a)),
    "student(4, a, 1)": lambda stats, y, a: stats.t.logpdf(y, 4, a),
    "exponential(a)": lambda stats, y, a: stats.expon.logpdf(y, scale=1 / a),
    "gamma(2, a)": lambda stats, y, a: stats.gamma.logpdf(y, 2, scale=1 / a),
    "uniform(0, 9 + a)": lambda stats, y, a: stats.uniform.logpdf(y, 0, 9 + a),
}


def bayes(path, model, column, points):
    """With each step's evidence, entropy and information gain, a block of steps at a time."""
    from scipy import stats

    grid, data = np.linspace(0.1, 0.9, points), table(path)[column].to_numpy()
    logs, steps = np.full(points, -np.log(points)), []
    for block in np.array_split(data - (column == "tries"), 1 + len(data) * points // 2**17):
        factors = MODELS[model](stats, block[:, None], grid)
        logs = logs + factors.cumsum(axis=0)
        shares = np.exp(logs - (top := logs.max(axis=1, keepdims=True)))
        shares /= (mass := shares.sum(axis=1, keepdims=True))
        logs -= (total := top + np.log(mass))
        evidence = np.diff(total[:, 0], prepend=0)
        steps.append((evidence, -np.vecdot(shares, logs), np.vecdot(shares, factors) - evidence))
        logs = logs[-1]
    return sum(step[0].sum() for step in steps)


def replicate(path, time=None, generations=None, mutation=0.0):
    """The mean fitness at the end, from an even start."""
    payoffs = matrix(path)
    count = payoffs.shape[1]
    shares = np.full(count, 1 / count)
    if time is generations is None:  # an environment
        return softmax(np.log(payoffs).cumsum(axis=0))[-1] @ payoffs[-1]
    heredity = np.where(np.eye(count), 1 - mutation, mutation / (count - 1))

    def births(shares):
        born = shares * (payoffs @ shares)
        return born @ heredity if mutation else born

    def change(shares, _):
        return (born := births(shares)) - shares * born.sum()

    if time:
        from scipy.integrate import odeint

        shares = odeint(change, shares, np.linspace(0, time, 1001), rtol=1e-11, atol=1e-14)[-1]
    for _ in range(generations or 0):
        shares = births(shares)
        shares /= shares.sum()
    return shares @ payoffs @ shares


def boost(path, rounds, depth=1):
    """The training error of LightGBM, which is the fastest peer."""
    import lightgbm

    frame = table(path)
    labels = frame.pop("y").to_numpy()
    options = {"objective": "binary", "verbose": -1, "learning_rate": 0.5}
    if (classes := labels.max() + 1) > 2:
        options |= {"objective": "multiclass", "num_class": classes}
    options |= {"max_depth": depth, "num_leaves": 2**depth}
    chances = lightgbm.train(options, lightgbm.Dataset(frame, labels), rounds).predict(frame)
    return ((chances.argmax(axis=1) if classes > 2 else chances > 0.5) != labels).mean()


if __name__ == "__main__":
    print(float(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
