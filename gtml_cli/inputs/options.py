from typing import NamedTuple


class ReadOptions(NamedTuple):
    """What a user can say about a file to settle what it leaves open. None is "work it out"."""

    header: bool | None = None
    row_labels: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    # The rest is what the command knows: names that only a header would hold, cells that only
    # data would, the columns whose spelling matters (names, globs or positions, with -1 the last),
    # and whether -inf is a number.
    names: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    spelt: tuple[str, ...] = ()
    minus_infinity: bool = False
