"""What `gtml boost` shows and draws."""

from typing import Any

import numpy as np

from gtml_cli.errors import counted
from gtml_cli.jobs.boost.findings import Findings
from gtml_cli.jobs.boost.words import Wording
from gtml_cli.report import (
    Bars,
    Lines,
    Listing,
    Panel,
    Section,
    Shares,
    SideBySide,
    Steps,
    TextTable,
    number_text,
)
from gtml_cli.specs.boost import BoostSpec

_FIRST_RULES, _MOST_CLASSES, _LONGEST_CLASS, _MOST_CONFUSIONS = 5, 5, 10, 5
_WORDS = ("rule", "then", "else")


def sections(
    spec: BoostSpec, found: Findings, fields: dict[str, Any], rows: Steps
) -> list[Section]:
    shown: list[Section] = [_answer(spec, found, fields)]
    if found.rounds:
        importance, noun = fields["importance"], "hypothesis" if spec.hypotheses else "column"
        figures = {name: column for name, column in rows.columns.items() if name not in _WORDS}
        shown += [
            _rules(found, rows if spec.points else None),
            SideBySide([Shares(noun, importance.labels, {"importance": importance.values})]),
            Steps(figures),
        ]
    return [*shown, _confusion(fields)]


def panels(found: Findings, fields: dict[str, Any], chart: Steps) -> list[Panel]:
    shares, importance = np.linspace(0, 1, 501), fields["importance"]
    margins = np.quantile(found.margins, shares, method="inverted_cdf")
    noun = "hypothesis" if found.design.hypotheses else "column"
    drawn: list[Panel] = [
        Lines("margin", "share of training rows at or below it", margins, {"rows": shares}),
        Bars(noun, importance.labels, {"importance": importance.values}, "importance"),
    ]
    if not found.rounds:
        return drawn
    errors = {"training": chart.numbers("train_error")}
    if chart.columns["test_error"] is not None:
        errors["test"] = chart.numbers("test_error")
    bound = {"bound, or 1": chart.numbers("error_bound").clip(max=1)}
    return [Lines("round", "error", chart.numbers("round"), errors, bound), *drawn]


def _answer(spec: BoostSpec, found: Findings, fields: dict[str, Any]) -> str:
    def percent(share: float) -> str:
        return f"{number_text(100 * share, 4)}%"

    tested = ""
    if spec.folds:
        tested = f"Test error {percent(fields['test_error'])}, the mean of {spec.folds} folds. "
    elif fields["test_error"] is not None:
        tested = (
            f"Test error {percent(fields['test_error'])} on {counted(fields['test_rows'], 'row')}. "
        )
    rules = "stumps" if spec.depth == 1 else f"trees of depth {spec.depth}"
    method = (
        "boosting by majority" if spec.algorithm == "majority" else f"{spec.algorithm} AdaBoost"
    )
    target = found.design.target if found.design.has_header else f"column {found.design.target}"
    text = (
        f"{tested}Training error {percent(fields['train_error'])} on "
        f"{counted(fields['train_rows'], 'row')}, after {counted(fields['rounds'], 'round')} of "
        f"{method} with {'hypotheses' if spec.hypotheses else rules}. The target is {target}, "
        f"with {len(fields['classes']):,} classes."
    )
    if fields["stopped"] == "perfect":
        return f"{text} It stopped at a rule that makes no mistake."
    if (error := found.booster.refused_error) is None:
        return text
    edge = f"the edge of {number_text(spec.edge)}" if spec.algorithm == "majority" else "an edge"
    cure = "Other hypotheses" if spec.hypotheses else "A greater --depth"
    return (
        f"{text} It stopped for want of {edge}: the best rule left has a weighted error of "
        f"{number_text(error)}. {cure} may help."
    )


def _rules(found: Findings, asked: Steps | None) -> TextTable:
    count = len(found.trees)
    numbers = asked.numbers("round").tolist() if asked else range(1, min(count, _FIRST_RULES) + 1)
    wording = Wording(found.design, with_votes=True)
    rows = [[f"{number:,}", *wording.rule(found.trees[number - 1])] for number in numbers]
    if len(rows) < count and not asked:
        rows.append(["", f"({count - len(rows):,} more; see --points or --trace)", "", ""])
    width = 4 if any(row[2] for row in rows) else 2
    return TextTable(["round", "rule", "votes for", "else"][:width], [row[:width] for row in rows])


def _confusion(fields: dict[str, Any]) -> Section:
    classes, rows = fields["classes"], "training" if fields["test_error"] is None else "test"
    counts = np.array([list(row.values()) for row in fields["confusion"].values()])
    if len(classes) <= _MOST_CLASSES and max(map(len, classes)) <= _LONGEST_CLASS:
        columns = {f"as {label}": column for label, column in zip(classes, counts.T, strict=True)}
        return Listing(f"{rows} rows", classes, columns)
    np.fill_diagonal(counts, 0)
    worst = np.argsort(-counts, axis=None, kind="stable")[:_MOST_CONFUSIONS]
    pairs = [divmod(int(place), len(classes)) for place in worst if counts.flat[place]]
    if not pairs:
        return f"No {rows} row of a known class is misclassified."
    cells = [[classes[true], classes[said], f"{counts[true, said]:,}"] for true, said in pairs]
    return TextTable(["class", "most often taken for", f"{rows} rows"], cells)
