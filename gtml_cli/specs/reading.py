"""The keys that settle what a data file leaves open."""

from typing import Annotated, Any

from gtml_cli.errors import InputError, quoted
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.specs.base import Spec, key
from gtml_cli.specs.values import Kind, Switch, Text, text

_KEYS = ("header", "row_labels", "delimiter", "decimal", "sheet")
_MARKS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "point": "."}


def _mark(allowed: str, metavar: str) -> Kind:
    def parse(value: Any) -> str:
        mark = _MARKS.get(text(value).lower(), text(value))
        if len(mark) != 1 or mark not in allowed:
            raise InputError(
                f"must be one of {', '.join(map(quoted, allowed))}; it is {quoted(value)}"
            )
        return mark

    return Kind(parse, {"type": "string"}, metavar)


class ReadingSpec(Spec):
    header: Switch = key("Whether the table's first row names the columns.")
    row_labels: Switch = key("Whether a matrix's first column names the rows.")
    delimiter: Annotated[str | None, _mark(",;\t |:", "MARK")] = key(
        "What splits the cells: comma, semicolon, tab, space, colon (:) or a bar."
    )
    decimal: Annotated[str | None, _mark(".,", "MARK")] = key("The decimal mark: point or comma.")
    sheet: Text = key("The workbook's sheet, by name or position.")

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**{name: getattr(self, name) for name in _KEYS})

    def unused_keys(self) -> dict[str, str]:
        if self.sources():
            return {}
        return dict.fromkeys(_KEYS, "unless the data is in a file")
