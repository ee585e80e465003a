from typing import Annotated

from gtml_cli.errors import InputError
from gtml_cli.inputs.source import Source
from gtml_cli.specs.base import key
from gtml_cli.specs.data import TableValue
from gtml_cli.specs.reading import ReadingSpec
from gtml_cli.specs.values import Kind, source


class ClassifySpec(ReadingSpec):
    """Apply a saved boost model: CSV with each row's prediction and class probabilities."""

    name = "classify"
    examples = (
        "gtml classify model.json new.csv > predictions.csv",
        "gtml classify model.json new.csv --trace predictions.parquet",
    )
    main_key = "data"
    arguments = ("model", "data")
    prints_rows = True

    model: Annotated[Source | None, Kind(source, {"type": "string"}, "FILE", is_path=True)] = key(
        "A file from gtml boost --save."
    )
    data: TableValue = key("The rows to classify, or - for stdin.")

    def check_keys(self) -> None:
        if self.model is None or self.data is None:
            raise InputError("classify takes a model and a table: gtml classify MODEL DATA")
        super().check_keys()

    def unused_keys(self) -> dict[str, str]:
        unused = {"row_labels": "for a table", "plot": "by classify, which has no figure"}
        return super().unused_keys() | unused
