"""`gtml entropy`: the information in a distribution, and its distance from another."""

import math

from gtml_cli.engines.information import NATS_PER_UNIT, cross_entropy, entropy, kl_divergence
from gtml_cli.engines.weights import from_masses
from gtml_cli.errors import counted, under
from gtml_cli.jobs.distributions import Outcomes
from gtml_cli.report import Bars, Check, OnBlock, Report, Shares, SideBySide, number_text
from gtml_cli.specs.entropy import EntropySpec

_ROUNDING = 1e-12


def run(spec: EntropySpec, on_block: OnBlock) -> Report:
    given = {name: getattr(spec, name) for name in spec.given(spec.arguments)}
    named = [label for weights in given.values() if isinstance(weights, dict) for label in weights]
    labels = list(dict.fromkeys(named)) or [str(n + 1) for n in range(len(given["p"]))]
    notes: list[str] = []
    shares = {}
    for name, weights in given.items():
        with under(name):
            shares[name.upper()] = Outcomes(labels, "outcome", notes).distribution(
                weights, name.upper()
            )

    per_unit = NATS_PER_UNIT[spec.unit]
    p = from_masses(shares["P"])
    own, most = float(entropy(p)) / per_unit, math.log(len(labels)) / per_unit
    fields = {"entropy": own, "cross_entropy": None, "kl": None}
    checks = [Check("entropy", own, most, own <= most + _ROUNDING)]
    answer = f"Entropy {number_text(own)} {spec.unit}."
    if "Q" in shares:
        q = from_masses(shares["Q"])
        cross = float(cross_entropy(p.shares, q.logs)) / per_unit
        kl = float(kl_divergence(p, q.logs)) / per_unit
        fields |= {"cross_entropy": cross, "kl": kl}
        checks.append(Check("entropy under cross entropy", own, cross, own <= cross + _ROUNDING))
        answer += f" Cross entropy {number_text(cross)}, and KL(P || Q) {number_text(kl)}."
    return Report(
        title=spec.title or "",
        subject=counted(len(labels), "outcome"),
        fields=fields,
        checks=checks,
        notes=notes,
        sections=[answer, SideBySide([Shares("outcome", labels, shares)])],
        panels=[Bars("outcome", labels, shares)],
    )
