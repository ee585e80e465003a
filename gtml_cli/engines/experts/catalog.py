"""The table of rules. It imports no numpy, so that specs and `--help` can read it."""

# A rule's name, and the keys that tune it. Its code is the module of that name in `rules`.
RULE_KEYS: dict[str, tuple[str, ...]] = {
    "hedge": ("beta", "eta", "prior"),
    "linear": ("eta", "prior"),
    "optimistic": ("beta", "eta", "prior"),
    "fixed-share": ("beta", "eta", "alpha", "prior"),
    "adahedge": ("prior",),
    "ml-poly": (),
    "boa": ("prior",),
}
