"""Tables that fit the terminal: labels may be cut short, numbers never are."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.table import Table
from rich.text import Text

from gtml_cli.outputs.glyphs import Glyphs, printable
from gtml_cli.report import (
    Labelled,
    Listing,
    Numbers,
    Shares,
    Steps,
    TextTable,
    heaviest,
    number_text,
)

_GAP = 2
_MOST_SHARES = 10
_BAR_CELLS = 8
_LONGEST_FRACTION = 11
_LONGEST_HEADING = 10
_LONGEST_TEXT = 16


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    justify: Literal["left", "right"] = "right"
    style: str = ""

    @property
    def width(self) -> int:
        return max(map(cell_len, [self.heading, *self.cells]))


def width_of(columns: Sequence[Column]) -> int:
    return sum(column.width + _GAP for column in columns)


def as_table(columns: Sequence[Column]) -> Table:
    table = Table(box=None, padding=(0, 0, 0, _GAP), header_style="bold")
    for column in columns:
        table.add_column(Text(printable(column.heading)), justify=column.justify, no_wrap=True)
    # One tall row renders many times faster than many rows.
    table.add_row(*(Text("\n".join(column.cells), column.style) for column in columns))
    return table


def wrapping_table(text: TextTable) -> Table:
    table = Table(box=None, padding=(0, 0, 0, _GAP), header_style="bold")
    for heading in text.headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in text.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def share_columns(shares: Shares, room: int, glyphs: Glyphs) -> list[Column]:
    """All of a few things in their order; of many, the heaviest and a count of the rest."""
    (heading, main), *others = shares.columns.items()
    places = list(range(len(main)))
    if len(places) > _MOST_SHARES:
        places = [place for place in heaviest(main, _MOST_SHARES - 1) if main[place] > 0]
    rest = np.delete(np.arange(len(main)), places)

    def cells(values: Numbers) -> list[str]:
        return [
            number_text(share) for share in [*values[places], *[values[rest].sum()][: len(rest)]]
        ]

    main_cells = cells(main)
    if shares.exact and all(len(shares.exact[place]) <= _LONGEST_FRACTION for place in places):
        main_cells[: len(places)] = [shares.exact[place] for place in places]
    columns = [
        Column(heading, main_cells),
        Column("", [_bar(share, glyphs) for share in main[places]], "left", "cyan"),
        *(Column(name, cells(values)) for name, values in others),
        *(
            Column(name, _cells(values[places], 6, glyphs))
            for name, values in shares.beside.items()
        ),
    ]
    longest = max(room - width_of(columns) - _GAP, _LONGEST_HEADING)
    labels = [_shortened(shares.labels[place], longest, glyphs) for place in places]
    labels += [f"({len(rest):,} more)"] * bool(len(rest))
    return [Column(shares.noun, labels, "left"), *columns]


def step_columns(steps: Steps, room: int, glyphs: Glyphs) -> list[Column]:
    """Every plain field, and as many of a distribution's heaviest shares as there is room for."""
    plain = {
        name: [Column(name.replace("_", " "), _cells(column, 6, glyphs))]
        for name, column in steps.columns.items()
        if isinstance(column, np.ndarray)
    }
    room -= sum(map(width_of, plain.values()))
    room //= max(1, sum(isinstance(column, Labelled) for column in steps.columns.values()))
    columns = []
    for name, column in steps.columns.items():
        if isinstance(column, Labelled):
            columns += _heaviest_columns(column, room, glyphs)
        columns += plain.get(name, [])
    return columns


def _heaviest_columns(shares: Labelled, room: int, glyphs: Glyphs) -> list[Column]:
    chosen: dict[int, Column] = {}
    for place in heaviest(shares.values[-1], _MOST_SHARES):
        label = shares.labels[place]
        heading = _shortened(f"p({label})" if label.isdigit() else label, _LONGEST_HEADING, glyphs)
        column = Column(
            heading,
            _cells(shares.values[:, place], 6 if shares.values.max() > 1 else 3, glyphs),
            style="cyan",
        )
        if width_of([*chosen.values(), column]) > room:
            break
        chosen[place] = column
    return [chosen[place] for place in sorted(chosen)]


def listing_columns(listing: Listing, room: int, glyphs: Glyphs) -> list[Column]:
    columns = [
        Column(printable(name), _cells(values, 6, glyphs))
        for name, values in listing.columns.items()
    ]
    longest = max(room - width_of(columns) - _GAP, _LONGEST_HEADING)
    noun, *labels = (
        _shortened(label, longest, glyphs) for label in (listing.noun, *listing.labels)
    )
    return [Column(noun, labels, "left"), *columns]


def _cells(values: Numbers, digits: int, glyphs: Glyphs) -> list[str]:
    def text(value: int | float | str) -> str:
        if isinstance(value, str):
            return _shortened(value, _LONGEST_TEXT, glyphs)
        return f"{value:,}" if isinstance(value, int) else number_text(value, digits)

    return list(map(text, values.tolist()))


def _bar(share: float, glyphs: Glyphs) -> str:
    length = round(float(np.nan_to_num(share).clip(0, 1)) * _BAR_CELLS * len(glyphs.bar))
    full, part = divmod(length, len(glyphs.bar))
    return glyphs.bar[-1] * full + (glyphs.bar[part - 1] if part else "")


def _shortened(label: str, longest: int, glyphs: Glyphs) -> str:
    label = printable(label)
    if glyphs.ellipsis.isascii():
        label = label.encode("ascii", "backslashreplace").decode()
    if cell_len(label) <= longest:
        return label
    return set_cell_size(label, longest - len(glyphs.ellipsis)) + glyphs.ellipsis
