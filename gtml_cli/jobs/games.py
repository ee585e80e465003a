"""A spec's matrix, with its labels and its sign."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.bounds import Bounds, Strategies, value_bounds
from gtml_cli.errors import InputError, counted, under
from gtml_cli.inputs.matrix import ExactEntries, Matrix, distinct_labels
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Source, origin
from gtml_cli.specs.game import GameSpec
from gtml_cli.specs.values import Cells


@dataclass
class Game:
    """Engines minimise, so payoffs are held as negative losses. `sign` turns a value back."""

    losses: Floats  # less `offset`
    offset: float
    exact_entries: Callable[[], ExactEntries] | None  # as the user gave them
    sign: int
    rows: list[str]
    columns: list[str]
    title: str
    subject: str
    notes: list[str]

    def bounds(self, strategies: Strategies) -> Bounds:
        lower, upper, gap, span = value_bounds(self.losses, strategies)
        return Bounds(lower + self.offset, upper + self.offset, gap, span)

    def exact_losses(self) -> ExactEntries | None:
        if self.exact_entries is None:
            return None
        entries = self.exact_entries()
        return entries if self.sign > 0 else [[-entry for entry in row] for row in entries]


def load_game(spec: GameSpec) -> Game:
    matrix = load_matrix(spec.matrix, spec.matrix_key, spec.read_options, spec.parameters)
    if is_general_sum(matrix):
        assert isinstance(spec.matrix, Source)
        message = "this game is not constant-sum; give one that is, or use gtml solve"
        raise InputError(f"{message} for its equilibria", spec.matrix.name)
    return zero_sum_game(spec, matrix)


def zero_sum_game(spec: GameSpec, matrix: Matrix) -> Game:
    height, width = matrix.values.shape
    sign = -1 if spec.matrix_key == "payoffs" else 1
    rows = labels_for("rows", spec.rows, matrix.rows, height)
    columns = labels_for("columns", spec.columns, matrix.columns, width)
    subject = f"{height:,} x {width:,} {spec.matrix_key}{origin(spec.matrix)}"
    values, offset = matrix.without_offset()
    losses = values if sign > 0 else -values
    title = spec.title or matrix.title or ""
    return Game(
        losses, sign * offset, matrix.exact, sign, rows, columns, title, subject, matrix.notes
    )


def is_general_sum(matrix: Matrix) -> bool:
    """Whether its file gives both players' payoffs, and they do not add up to a constant."""
    if not (matrix.exact and matrix.column_payoffs and matrix.column_payoffs.exact):
        return False
    pairs = zip(matrix.exact(), matrix.column_payoffs.exact(), strict=True)
    sums = (ours + theirs for pair in pairs for ours, theirs in zip(*pair, strict=True))
    first = next(sums)
    return any(total != first for total in sums)


def load_matrix(
    given: Source | Cells, key: str, options: ReadOptions, parameters: dict[str, str] | None = None
) -> Matrix:
    if not isinstance(given, Source):
        from gtml_cli.inputs.matrix_cells import matrix_from_cells

        return matrix_from_cells(given, key, parameters or {}, options.minus_infinity)
    from gtml_cli.inputs.matrix_files import read_matrix

    with under(key):
        return read_matrix(given, options, as_payoffs=key.endswith("payoffs"))


def labels_for(
    key: str, given: list[str] | None, read: Sequence[str] | None, count: int
) -> list[str]:
    if given is not None and len(given) != count:
        found = f"{key} has {counted(len(given), 'name')}"
        raise InputError(f"{found}, but the matrix has {count} {key}; give one each", key=(key,))
    if given and read and set(given) == set(read) and given != list(read):
        raise InputError(f"the file has these {key} in another order; leave {key} out", key=(key,))
    return given or distinct_labels(read, count)
