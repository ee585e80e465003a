"""Fixed share: a hedge step, then p = alpha / n + (1 - alpha) p, so no action is written off.

Herbster and Warmuth, "Tracking the best expert" (1998).
"""

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.experts.rule import Rule, Tuning
from gtml_cli.engines.experts.rules import hedge
from gtml_cli.engines.weights import proportional


@compilable
def update(state: hedge.State, tuning: Tuning, losses: Floats, paid: float) -> hedge.State:
    stepped = hedge.update(state, tuning, losses, paid)
    if tuning.alpha == 0:  # with no floor under the shares, only their logs are safe
        return stepped
    floor = tuning.alpha / len(losses)
    return hedge.State(proportional(floor + (1 - tuning.alpha) * stepped.weights.shares))


RULE = Rule(hedge.init, update, hedge.tuned_rate)
