"""`gtml bayes`: the posterior after each observation, and the information that it brought."""

from typing import Any

import numpy as np

from gtml_cli.engines.arrays import running_sums
from gtml_cli.engines.inference.grid import marginals, summarise
from gtml_cli.engines.inference.posterior import Beliefs, ImpossibleEvidenceError, update_beliefs
from gtml_cli.engines.information import NATS_PER_UNIT, entropy, kl_divergence
from gtml_cli.engines.weights import Weights, from_masses
from gtml_cli.errors import counted
from gtml_cli.inputs.tables.columns import number_label
from gtml_cli.jobs.bayes import view
from gtml_cli.jobs.bayes.model import grid_problem
from gtml_cli.jobs.bayes.problem import Problem
from gtml_cli.jobs.bayes.tables import likelihood_table, outcome_tables
from gtml_cli.jobs.checks import SimplexCheck, StepCheck
from gtml_cli.jobs.recorder import Recorder
from gtml_cli.report import Labelled, OnBlock, Report, StepColumn, Steps
from gtml_cli.specs.bayes import BayesSpec

_WAYS = {
    "hypotheses": outcome_tables,
    "model": grid_problem,
    "likelihood": grid_problem,
    "likelihoods": likelihood_table,
    "log_likelihoods": likelihood_table,
}
# What sums of logs may lose to rounding, as a share of their size.
_ROUNDING = 1e-11


def run(spec: BayesSpec, on_block: OnBlock) -> Report:
    problem = _WAYS[spec.way](spec)
    width = len(problem.axes or problem.labels) + 5
    recorder = Recorder(spec.points, problem.observations, width, on_block)
    tally = _Tally(problem, spec.unit)
    try:
        for block in update_beliefs(tally.prior, problem.log_likelihoods, problem.observations):
            recorder.add(tally.add(block))
    except ImpossibleEvidenceError as error:
        cure = "correct it, or add a hypothesis that allows it"
        raise problem.error(
            f"every hypothesis rules out this observation; {cure}", error.row
        ) from None

    fields = tally.fields(spec.credible)
    chart = recorder.for_charts()
    hypotheses = counted(len(problem.labels), "hypothesis")
    return Report(
        title=spec.title or "",
        subject=f"{hypotheses}, {counted(problem.observations, 'observation')}{problem.origin}",
        fields=fields,
        checks=[tally.bound.result(), tally.simplex.result()],
        notes=problem.notes,
        sections=view.sections(spec, problem, fields, recorder.for_terminal(), chart),
        panels=view.panels(spec, problem, fields, chart),
        trajectory=recorder.trajectory(),
    )


class _Tally:
    """Folds each block of beliefs into the totals and the checks."""

    def __init__(self, problem: Problem, unit: str) -> None:
        self.prior = from_masses(problem.prior)
        self.simplex, self.bound = SimplexCheck(), StepCheck("-log evidence")
        self._problem, self._per_unit = problem, NATS_PER_UNIT[unit]
        self._shape = tuple(map(len, problem.axes.values()))
        self._truth = None if problem.truth is None else from_masses(problem.truth)
        self._truth_entropy = self._truth and entropy(self._truth)
        self._posterior, self._log_joints = self.prior, self.prior.logs
        self._log_evidence = self._size_of_logs = 0.0

    def add(self, block: Beliefs) -> Steps:
        self._check(block)
        self._posterior = Weights(*(part[-1] for part in block.posterior))
        beliefs: dict[str, StepColumn]
        if axes := self._problem.axes:
            by_axis = zip(
                marginals(block.posterior.shares, self._shape), axes.values(), strict=True
            )
            means = np.column_stack([np.einsum("ti,i->t", *pair) for pair in by_axis])
            beliefs = {"means": Labelled(list(axes), means)}
        else:
            beliefs = {"posterior": Labelled(self._problem.labels, block.posterior.shares)}
        return Steps(
            {
                "step": block.number,
                **beliefs,
                "log_evidence": block.log_evidence,
                "information_gain": block.information_gain / self._per_unit,
                "entropy": block.entropy / self._per_unit,
                "potential_information": self._potential(block.posterior),
            },
            self._problem.observations,
        )

    def fields(self, credible: float) -> dict[str, Any]:
        posterior, labels = self._posterior, self._problem.labels
        potential = self._potential(posterior)
        return {
            "observations": self._problem.observations,
            "posterior": Labelled(labels, posterior.shares),
            "map": labels[int(posterior.shares.argmax())],
            "log_evidence": self._log_evidence,
            "entropy": float(entropy(posterior)) / self._per_unit,
            "information_gain": float(kl_divergence(posterior, self.prior.logs)) / self._per_unit,
            "potential_information": None if potential is None else float(potential),
            "parameters": self._parameters(credible) if self._shape else None,
        }

    def _check(self, block: Beliefs) -> None:
        """-log evidence <= min (-log likelihood - log prior), from the likelihoods themselves."""
        log_evidence = np.cumsum(block.log_evidence) + self._log_evidence
        size_of_logs = np.cumsum(np.abs(block.log_evidence) + 1) + self._size_of_logs
        with np.errstate(over="ignore"):
            log_joints = running_sums(block.log_likelihoods, self._log_joints)
        self.bound.add(0.0 - log_evidence, 0.0 - log_joints.max(axis=1), _ROUNDING * size_of_logs)
        self.simplex.add(block.posterior.shares)
        self._log_evidence, self._size_of_logs = float(log_evidence[-1]), float(size_of_logs[-1])
        self._log_joints = log_joints[-1]

    def _potential(self, posterior: Weights) -> Any:
        if self._truth is None:
            return None
        return kl_divergence(self._truth, posterior.logs, self._truth_entropy) / self._per_unit

    def _parameters(self, credible: float) -> dict[str, Any]:
        found = {}
        shares = marginals(self._posterior.shares, self._shape)
        for (name, values), marginal in zip(self._problem.axes.items(), shares, strict=True):
            mean, mode, interval = summarise(values, marginal, credible)
            by_value = Labelled(list(map(number_label, values.tolist())), marginal)
            found[name] = {
                "mean": mean,
                "mode": mode,
                "interval": [*interval],
                "marginal": by_value,
            }
        return found
