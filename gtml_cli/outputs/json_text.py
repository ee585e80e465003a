"""JSON on one line. Infinity is the string "inf": null would pass `jq '.kl < 0.1'`."""

import math
from typing import Any

from pydantic_core import to_json


def json_line(value: Any) -> bytes:
    line = to_json(value, ensure_ascii=True)
    # Walking a long result is slow, and few hold anything that needs it.
    if b"Infinity" in line or b"NaN" in line:
        line = to_json(_finite(value), ensure_ascii=True)
    return line + b"\n"


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
