"""A spec's table of data, as named columns."""

from collections.abc import Sequence

from gtml_cli.errors import InputError, quoted, under
from gtml_cli.inputs.functions import CONSTANTS
from gtml_cli.inputs.source import Source
from gtml_cli.inputs.tables import parse_table
from gtml_cli.inputs.tables.columns import Columns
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


def target_column(spec: DataSpec, columns: Columns, candidates: Sequence[str]) -> str:
    """The one that the spec names, or else the only candidate."""
    if spec.target is not None:
        with under("target"):
            return columns.name_of(spec.target)
    if len(candidates) != 1:
        listed = ", ".join(map(quoted, columns.names[:12]))
        message = f"the data has the columns {listed}; name one as target"
        raise InputError(message, key=(columns.table.key or "target",))
    return candidates[0]
