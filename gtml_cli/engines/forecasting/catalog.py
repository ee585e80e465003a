"""The table of losses. It imports no numpy, so that specs and `--help` can read it."""

from gtml_cli.engines.experts.catalog import RULE_KEYS

# A loss's name, and what the experts give under it. Its code has that name in `losses`.
LOSS_KINDS = {
    "zero-one": "labels",
    "square": "numbers",
    "absolute": "numbers",
    "percentage": "numbers",
    "pinball": "numbers",
    "log": "probabilities",
    "brier": "probabilities",
}
FORECAST_RULE_KEYS = RULE_KEYS | {"aggregating": ("prior",)}
