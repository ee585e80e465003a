"""The aggregating algorithm: hedge at the rate at which a loss is mixable.

With the forecast that goes with that loss, regret stays under a constant.
Vovk, "Aggregating strategies" (1990).
"""

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.experts.rule import Hindsight, Rule, Tuning
from gtml_cli.engines.experts.rules import hedge


def regret_bound(tuning: Tuning, past: Hindsight) -> Floats:
    return past.surprise / tuning.eta


RULE = Rule(hedge.init, hedge.update, regret_bound=regret_bound)
