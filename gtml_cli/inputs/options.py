from typing import NamedTuple


class ReadOptions(NamedTuple):
    """What a user can say about a file to settle what it leaves open. None is "work it out"."""

    header: bool | None = None
    row_labels: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
