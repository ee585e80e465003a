"""One module a command, with `run(spec, on_block) -> Report`; each is loaded when it is needed."""

import importlib

from gtml_cli.errors import InputError, quoted, under
from gtml_cli.inputs.formulas import Formula
from gtml_cli.report import Expectation, OnBlock, Report
from gtml_cli.specs.base import Spec


def run(spec: Spec, on_block: OnBlock = lambda steps: None) -> Report:
    formulas = []  # parsed first, so that a slip in one does not cost the run
    for place, text in enumerate(spec.expect or []):
        with under("expect", place):
            formulas.append(Formula(text))

    report: Report = importlib.import_module(f"{__name__}.{spec.name}").run(spec, on_block)
    report.command = spec.name
    settings = spec.settings() | report.settings
    report.settings = {name: value for name, value in settings.items() if value is not None}

    for place, formula in enumerate(formulas):
        with under("expect", place):
            report.expectations.append(_expectation(formula, report))
    return report


def _expectation(formula: Formula, report: Report) -> Expectation:
    verdict = formula(report.as_dict(with_trajectory="trajectory" in formula.names))
    if not isinstance(verdict, bool):
        raise InputError(f"{quoted(formula.text)} is neither true nor false; compare it to a value")
    return Expectation(formula.text, verdict)
