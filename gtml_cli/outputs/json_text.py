"""JSON on one line. Infinity is the string "inf": null would pass `jq '.kl < 0.1'`."""

import contextlib
import math
from typing import Any

from pydantic_core import PydanticSerializationError, to_json


def json_line(value: Any) -> bytes:
    # Walking a long result is slow, and few hold anything that needs it.
    with contextlib.suppress(PydanticSerializationError):
        line = to_json(value, ensure_ascii=True)
        if b"Infinity" not in line and b"NaN" not in line:
            return line + b"\n"
    return to_json(_writable(value), ensure_ascii=True) + b"\n"


def _writable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_writable(name): _writable(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_writable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, str):  # a flag or a file's name may hold bytes that are not UTF-8
        return value.encode(errors="backslashreplace").decode()
    return value
