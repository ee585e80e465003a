"""A spec's table of data, as named columns."""

from collections.abc import Sequence

from gtml_cli.errors import InputError, quoted, under
from gtml_cli.inputs.functions import CONSTANTS
from gtml_cli.inputs.source import Source
from gtml_cli.inputs.tables import parse_table
from gtml_cli.inputs.tables.columns import Columns
from gtml_cli.inputs.tables.indexes import UNNAMED, is_serial
from gtml_cli.inputs.tables.table import inline_table
from gtml_cli.specs.data import DataSpec
from gtml_cli.specs.reading import ReadingSpec


def load_columns(
    spec: ReadingSpec,
    key: str = "data",
    also_named: Sequence[str] = (),
    values: Sequence[str] = (),
    spelt: Sequence[str] = (),
) -> Columns:
    """`values` are cells that data holds, and a header would not; `spelt` columns stay text."""
    given = getattr(spec, key)
    if not isinstance(given, Source):
        return Columns(inline_table(given, key))
    mentioned = spec.mentioned_columns() if isinstance(spec, DataSpec) else []
    options = spec.read_options._replace(
        names=(*mentioned, *set(also_named) - CONSTANTS.keys()),
        values=tuple(values),
        spelt=tuple(filter(None, [*spelt, getattr(spec, "index", None)])),
    )
    if key != "data" and isinstance(spec, DataSpec):  # the sheet is the data's
        options = options._replace(sheet=None)
    with under(key):
        return Columns(parse_table(given.content(), options))


def label_columns(columns: Columns) -> list[str]:
    """The columns at the left that only name or number the rows."""
    table, count = columns.table, 0
    for name, cells in zip((table.header or [])[:-1], table.columns, strict=False):
        if count and not name:
            break
        if not UNNAMED.fullmatch(name):
            numbers = table.plain_numbers(cells)
            if numbers is None or not is_serial(name, numbers):
                break
        count += 1
    return columns.names[:count]


def label_note(columns: Columns, name: str) -> str:
    header = columns.table.header
    if name == columns.names[0] and header and not header[0]:
        return "The first column has no name, so it was taken to label the rows."
    return f"Column {quoted(name)} was taken to label the rows; rename it if it is data."


def target_column(spec: DataSpec, columns: Columns, candidates: Sequence[str]) -> str:
    """The one that the spec names, or else the only candidate."""
    if spec.target is not None:
        with under("target"):
            return columns.name_of(spec.target)
    if len(candidates) > 1:
        labels = label_columns(columns)
        candidates = [name for name in candidates if name not in labels]
    if len(candidates) != 1:
        listed = ", ".join(map(quoted, columns.names[:12]))
        message = f"the data has the columns {listed}; name one as target"
        if columns.table.header is None and len(columns) == 2 and columns.table.delimiter == ",":
            message += ", or pass --decimal , if it is one column with decimal commas"
        raise InputError(message, key=(columns.table.key or "target",))
    return candidates[0]
