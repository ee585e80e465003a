"""Contestants that boost, and their races. Rows on public data need GTML_DATA to be set."""

import json
import os
import sys
from pathlib import Path

from benchmarks.measure import Entry, Result, best_process, fastest, process
from benchmarks.races import GTML, SCRATCH, SEED, compare, heading, race

ADULT_SCRIPT = """
import sys, pandas
from sklearn.ensemble import AdaBoostClassifier
train, test = (pandas.read_csv(path, header=None, skipinitialspace=True) for path in sys.argv[1:])
table = pandas.get_dummies(pandas.concat([train, test]).drop(columns=14)).to_numpy("float32")
model = AdaBoostClassifier(n_estimators=400).fit(table[: len(train)], train[14])
print(1 - model.score(table[len(train) :], test[14]))
"""


def labelled_table(rows, seed, width=20):
    """A noisy sphere in half of the columns, a plane in a quarter, and noise in the rest."""
    import numpy as np

    rng = np.random.default_rng(seed)
    table = rng.normal(size=(rows, width))
    half, quarter = width // 2, width // 4
    score = (table[:, :half] ** 2).sum(axis=1) + table[:, half : half + quarter].sum(axis=1)
    return table, (score + rng.normal(size=rows) > half - 0.5).astype(int)


def gtml_trees(table, labels, rounds, depth):
    from gtml_cli.engines.boosting.bins import Examples
    from gtml_cli.engines.boosting.boost import Booster, Plan
    from gtml_cli.engines.boosting.team import Team

    examples = Examples(list(table.T), [False] * table.shape[1], labels, 2)
    with Team(compiled=True) as team:
        return list(Booster(examples, Plan(depth=depth, bins=255), team).rounds(rounds))


def gtml_train(rows, rounds, depth, most_error, seed):
    table, labels = labelled_table(rows, seed)
    table = table.T.copy().T
    gtml_trees(table, labels, 2, depth)
    return (
        lambda: gtml_trees(table, labels, rounds, depth)[-1].train_error,
        lambda e: e < most_error,
    )


def lightgbm_train(rows, rounds, depth, most_error, seed, layout):
    import lightgbm

    table, labels = labelled_table(rows, seed)
    options = {"objective": "binary", "verbose": -1, "learning_rate": 0.5, layout: True}
    options |= {"max_depth": depth, "num_leaves": 2**depth}

    def run():
        return lightgbm.train(options, lightgbm.Dataset(table, labels), rounds)

    return run, lambda model: ((model.predict(table) > 0.5) != labels).mean() < most_error


def sklearn_train(rows, rounds, depth, most_error, seed):
    from sklearn.ensemble import AdaBoostClassifier

    table, labels = labelled_table(rows, seed)
    table = table.astype("float32", order="F")
    model = AdaBoostClassifier(n_estimators=rounds)
    return lambda: model.fit(table, labels), lambda m: 1 - m.score(table, labels) < most_error


def classifies(labels):
    return lambda chances: (chances.argmax(axis=1) != labels).mean() < 0.25


def gtml_classify(rows, rounds, depth, seed):
    from gtml_cli.engines.boosting.scores import Jury

    table, labels = labelled_table(rows, seed)
    trees = [each.tree for each in gtml_trees(table[:5000], labels[:5000], rounds, depth)]
    columns = list(table.T.copy())

    def run():
        jury = Jury(trees, 2)
        return jury.chances(jury.scores(columns, rows))

    return run, classifies(labels)


def sklearn_classify(rows, rounds, depth, seed):
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    table, labels = labelled_table(rows, seed)
    model = AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=rounds)
    model.fit(table[:5000], labels[:5000])
    table = table.astype("float32")
    return lambda: model.predict_proba(table), classifies(labels)


def public_file(name):
    return Path(os.environ["GTML_DATA"], "classification", name)


def adult_files():
    """The test file, without its first line and the full stops on its labels."""
    test = Path(SCRATCH.name, "adult.test")
    test.write_text(public_file("adult.test").read_text().partition("\n")[2].replace(".\n", "\n"))
    return str(public_file("adult.data")), str(test)


def boost(python):
    def lightgbm(label):
        layouts = "force_col_wise", "force_row_wise"
        return [Entry(label, python, "boosting.lightgbm_train", {"layout": x}) for x in layouts]

    stumps = {"rows": 100_000, "depth": 1, "most_error": 0.4, "seed": SEED}
    ours = fastest([Entry("gtml", sys.executable, "boosting.gtml_train")], stumps | {"rounds": 400})
    for peers, rounds in (
        (lightgbm("LightGBM, two leaves"), 400),
        ([Entry("scikit-learn", python, "boosting.sklearn_train")], 20),
    ):
        theirs = fastest(peers, stumps | {"rounds": rounds})
        each = (
            Result(r.label, r.seconds / n, r.megabytes) for r, n in ((ours, 400), (theirs, rounds))
        )
        compare("a round of stumps, 100,000 x 20", *each)
    work = {"rows": 100_000, "rounds": 100, "depth": 6, "most_error": 0.1}
    race("100 trees of depth 6, 100,000 x 20", "boosting.gtml_train", lightgbm("LightGBM"), **work)
    peers = [Entry("scikit-learn", python, "boosting.sklearn_classify")]
    for rounds, depth, name in (400, 1, "stumps"), (100, 6, "trees of depth 6"):
        work = {"rows": 10**6, "rounds": rounds, "depth": depth}
        race(f"classify 1e6 rows, {rounds} {name}", "boosting.gtml_classify", peers, **work)
    if "GTML_DATA" in os.environ:
        train, test = adult_files()
        command = [*GTML, "boost", train, "--test", test, "--rounds", "400"]
        ours = best_process("gtml", command, lambda output: "Test error 13." in output, runs=3)
        script = [python, "-c", ADULT_SCRIPT, train, test]
        theirs = best_process("pandas, scikit-learn", script, lambda x: float(x) < 0.15, runs=2)
        compare("whole process, adult, 400 rounds", ours, theirs)


def accuracy(python):
    """Test errors. The peers get gtml's own folds, through a file."""
    if "GTML_DATA" not in os.environ:
        return
    import numpy as np

    from gtml_cli.jobs.boost.trial import fold_numbers

    lines = public_file("letter-recognition.data").read_text().splitlines(True)
    letter = [Path(SCRATCH.name, f"letter.{part}") for part in ("train", "test")]
    for path, part in zip(letter, (lines[:16_000], lines[16_000:]), strict=True):
        path.write_text("".join(part))
    cases = [("adult", *adult_files(), 15, 400, 1)]
    cases += [("letter", *letter, 1, 200, 1), ("letter", *letter, 1, 100, 12)]
    for name, target in ("spambase", 58), ("ionosphere", 35), ("house-votes-84", 1):
        cases.append((name, public_file(f"{name}.data"), None, target, 100, 1))
    heading("data", "rounds", "depth", "gtml", "scikit-learn", "LightGBM")
    for name, train, test, target, rounds, depth in cases:
        flags = ["--target", target, "--rounds", rounds, "--depth", depth, "--json"]
        splits = [["--test", test]] if test else [["--folds", 10, "--seed", n] for n in range(5)]
        runs = (process([*GTML, "boost", *map(str, [train, *flags, *x])])[0] for x in splits)
        ours = np.mean([json.loads(output)["test_error"] for output in runs])
        if test is None:
            cells = np.loadtxt(train, str, delimiter=",", usecols=target - 1)
            labels, test = np.unique(cells, return_inverse=True)[1], Path(SCRATCH.name, "folds.npy")
            np.save(test, [fold_numbers(labels, 10, seed) for seed in range(5)])
        arguments = map(str, [train, test, target, rounds, depth])
        theirs = json.loads(process([python, "-m", "benchmarks.boosting", *arguments])[0])
        errors = " | ".join(f"{error:.2%}" for error in [ours, *theirs])
        print(f"| {name} | {rounds} | {depth} | {errors} |", flush=True)


def peer_errors(train, test, target, rounds, depth):
    """scikit-learn on one-hot columns; LightGBM on categories, at the best of three rates."""
    import lightgbm
    import numpy as np
    import pandas as pd
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    paths = [train] if test.endswith(".npy") else [train, test]
    parts = [pd.read_csv(path, header=None, skipinitialspace=True) for path in paths]
    table = pd.concat(parts, ignore_index=True)
    labels = table.pop(target - 1).to_numpy()
    if len(parts) == 1:
        splits = [folds == fold for folds in np.load(test) for fold in range(10)]
    else:
        splits = [np.arange(len(table)) >= len(parts[0])]

    def error(model, rows):
        scores = [model.fit(rows[~x], labels[~x]).score(rows[x], labels[x]) for x in splits]
        return 1 - np.mean(scores)

    tree = DecisionTreeClassifier(max_depth=depth)
    ada = AdaBoostClassifier(tree, n_estimators=rounds, random_state=0)
    typed = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    shape = {"n_estimators": rounds, "max_depth": depth, "num_leaves": 2**depth, "verbose": -1}
    models = (lightgbm.LGBMClassifier(learning_rate=rate, **shape) for rate in (0.1, 0.3, 1))
    one_hot = pd.get_dummies(table).to_numpy(float)
    return error(ada, one_hot), min(error(model, typed) for model in models)


if __name__ == "__main__":
    print(json.dumps(peer_errors(*sys.argv[1:3], *map(int, sys.argv[3:]))))
