"""A spec's table of data, as named columns."""

from collections.abc import Sequence

from gtml_cli.errors import under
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
    """`values` are cells that data holds, and a header would not."""
    given = getattr(spec, key)
    if not isinstance(given, Source):
        return Columns(inline_table(given, key))
    mentioned = spec.mentioned_columns() if isinstance(spec, DataSpec) else []
    options = spec.read_options._replace(
        names=(*mentioned, *set(also_named) - CONSTANTS.keys()),
        values=tuple(values),
        spelt=tuple(spelt),
        as_text=getattr(spec, "index", None) or "",
    )
    if key != "data" and isinstance(spec, DataSpec):  # the sheet is the data's
        options = options._replace(sheet=None)
    with under(key):
        return Columns(parse_table(given.read(), given.name, options))
