"""The keys that state a matrix game."""

from typing import ClassVar

from gtml_cli.errors import InputError
from gtml_cli.inputs.source import Source
from gtml_cli.specs.base import key
from gtml_cli.specs.reading import ReadingSpec
from gtml_cli.specs.values import Cells, Labels, MatrixValue, NamedFormulas


class GameSpec(ReadingSpec):
    main_key = "payoffs"
    matrix_keys: ClassVar[tuple[str, ...]] = ("losses", "payoffs")

    payoffs: MatrixValue = key("The row player's gains: a file, or a list of rows.")
    losses: MatrixValue = key("The row player's losses, in place of payoffs.")
    rows: Labels = key("Names for the row player's strategies.")
    columns: Labels = key("Names for the column player's strategies.")
    parameters: NamedFormulas = key("Named numbers for the formulas in a matrix's cells.")

    @property
    def matrix_key(self) -> str:
        return self.given(self.matrix_keys)[0]

    @property
    def matrix(self) -> Source | Cells:
        matrix: Source | Cells = getattr(self, self.matrix_key)
        return matrix

    def check_keys(self) -> None:
        given = self.given(self.matrix_keys)
        if not given:
            options = " or ".join(self.matrix_keys)
            message = f"there is no game; give a data file, or {options} in a spec or a flag"
            raise InputError(message, key=(self.main_key,))
        self.at_most_one_of(*self.matrix_keys)
        super().check_keys()

    def unused_keys(self) -> dict[str, str]:
        unused = super().unused_keys()
        if isinstance(self.matrix, Source):
            unused["parameters"] = "by a matrix in a file"
        return unused
