"""What `gtml bayes` shows and draws."""

from typing import Any

import numpy as np

from gtml_cli.engines.inference.grid import marginals
from gtml_cli.jobs.bayes.problem import Problem
from gtml_cli.report import (
    Bars,
    Lines,
    Listing,
    Panel,
    Section,
    Shares,
    SideBySide,
    Steps,
    number_text,
)
from gtml_cli.specs.bayes import BayesSpec

_MOST_MARGINALS = 5
_FEW_VALUES = 12
_HEADINGS = {"information_gain": "gain", "potential_information": "potential"}


def sections(
    spec: BayesSpec, problem: Problem, fields: dict[str, Any], rows: Steps, chart: Steps
) -> list[Section]:
    posterior = fields["posterior"].values
    answer = (
        f"Most probable: {fields['map']}, with probability {number_text(posterior.max())}. "
        f"The data gave {number_text(fields['information_gain'])} {spec.unit} of information and "
        f"left an entropy of {number_text(fields['entropy'])}; its log evidence is "
        f"{number_text(fields['log_evidence'])}."
    )
    if fields["potential_information"] is not None:
        potential = number_text(fields["potential_information"])
        answer += f" The potential information, KL from the truth, is {potential}."
    found: list[Section] = [answer]
    if summaries := fields["parameters"]:
        interval = f"{number_text(100 * spec.credible)}% from"
        numbers = np.array([[s["mean"], s["mode"], *s["interval"]] for s in summaries.values()])
        columns = dict(zip(["mean", "mode", interval, "to"], numbers.T, strict=True))
        found.append(Listing("parameter", list(summaries), columns))
    shares = Shares("hypothesis", problem.labels, {"posterior": posterior, "prior": problem.prior})
    rows = Steps({_HEADINGS.get(name, name): column for name, column in rows.columns.items()})
    return [*found, SideBySide([shares]), rows, _information(spec, chart, with_gain=False)]


def panels(spec: BayesSpec, problem: Problem, fields: dict[str, Any], chart: Steps) -> list[Panel]:
    information = _information(spec, chart, with_gain=True)
    if not problem.axes:
        beliefs = {"posterior": fields["posterior"].values, "prior": problem.prior}
        return [Bars("hypothesis", problem.labels, beliefs), information]
    found: list[Panel] = []
    priors = marginals(problem.prior, tuple(map(len, problem.axes.values())))
    for (name, values), prior in zip(problem.axes.items(), priors, strict=True):
        marginal, order = fields["parameters"][name]["marginal"], np.argsort(values)
        beliefs = {"posterior": marginal.values[order], "prior": prior[order]}
        if len(values) <= _FEW_VALUES:
            found.append(Bars(name, [marginal.labels[place] for place in order], beliefs))
        else:
            found.append(Lines(name, "probability", values[order], beliefs))
    return [*found[:_MOST_MARGINALS], information]


def _information(spec: BayesSpec, chart: Steps, with_gain: bool) -> Lines:
    names = ["entropy", "potential_information", *["information_gain"] * with_gain]
    series = {_HEADINGS.get(n, n): chart.numbers(n) for n in names if chart.columns[n] is not None}
    return Lines("step", f"information ({spec.unit})", chart.numbers("step"), series)
