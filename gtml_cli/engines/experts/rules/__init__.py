"""The rules, one a module. Each is a pure `init` and `update` pair, named in `catalog`."""

import importlib

from gtml_cli.engines.experts.rule import Rule


def rule_named(name: str) -> Rule:
    rule: Rule = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").RULE
    return rule
