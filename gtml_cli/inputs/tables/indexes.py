"""Columns that only name or count the rows, as pandas, R and people add them."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A column that counts this many rows is unlikely to be data.
LONG_COUNT = 10

_UNNAMED = r"|unnamed: 0(\.\d+)?|\.\.\.\d+|__index_level_\d+__"
_SERIAL = r"#|index|level_0|id|row|rows|rownames?"
# A written index has no name, or one that a program made up on reading it back.
UNNAMED = re.compile(_UNNAMED, re.IGNORECASE)
SERIAL_NAME = re.compile(_SERIAL, re.IGNORECASE)
# In a matrix, these name the rows too; in a table of data they may be worth learning from.
INDEX_NAME = re.compile(
    rf"{_UNNAMED}|{_SERIAL}|name|label|strategy|action|player|agent"
    r"|t|time|round|step|period|day|week|month|year|date|obs|observation|trial|.*\\.*",
    re.IGNORECASE,
)


def rises(numbers: NDArray[Any]) -> bool:
    """Whether they are whole numbers, each above the last."""
    return len(numbers) > 1 and all(
        np.isfinite(part).all() and (np.diff(part) > 0).all() and (part % 1 == 0).all()
        for part in (numbers[:LONG_COUNT], numbers)  # the first few rule out most columns
    )


def counts(numbers: NDArray[Any], starts: tuple[int, ...] = ()) -> bool:
    """Whether they rise by one, from any of `starts` if there are some."""
    if not rises(numbers) or (starts and numbers[0] not in starts):
        return False
    return bool(numbers[-1] - numbers[0] == len(numbers) - 1)


def is_serial(name: str, numbers: NDArray[Any]) -> bool:
    """Whether name and numbers both say that a column numbers the rows."""
    if name == "X":  # what R's read.csv calls the index that write.csv wrote
        return len(numbers) >= LONG_COUNT and counts(numbers, (1,))
    return SERIAL_NAME.fullmatch(name) is not None and rises(numbers)
