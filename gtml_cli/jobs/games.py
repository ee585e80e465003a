"""A spec's matrix, with its labels and its sign."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.bounds import Bounds, Strategies, value_bounds
from gtml_cli.errors import InputError, counted, under
from gtml_cli.inputs.matrix import ExactEntries, Matrix, distinct_labels
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.parameters import Parameters
from gtml_cli.inputs.source import Source, origin
from gtml_cli.specs.game import GameSpec
from gtml_cli.specs.reading import ReadingSpec
from gtml_cli.specs.values import Cells
lazy from gtml_cli.inputs.matrix_cells import matrix_from_cells
lazy from gtml_cli.inputs.matrix_files import read_matrix

_THEIRS = "column_payoffs"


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
    matrix = load_entries(spec, spec.matrix_key)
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


def load_entries(spec: ReadingSpec, key: str, shared: Parameters | None = None) -> Matrix:
    """A game's matrix, which carries the column player's payoffs if the spec or file has them."""
    parameters = shared or Parameters(getattr(spec, "parameters", None))
    ours = load_matrix(getattr(spec, key), key, spec.read_options, parameters)
    if (given := getattr(spec, _THEIRS, None)) is not None:
        theirs = load_matrix(given, _THEIRS, spec.read_options, parameters)
        if ours.column_payoffs and given != getattr(spec, key):
            ours.notes.append(f"{_THEIRS} replaces the second player's payoffs in the .nfg file.")
        _pair(ours, theirs.column_payoffs or theirs)
    if shared is None:
        ours.notes += parameters.notes()
    return ours


def _pair(ours: Matrix, theirs: Matrix) -> None:
    if theirs.values.shape != ours.values.shape:
        found, wanted = ("{:,} x {:,}".format(*each.values.shape) for each in (theirs, ours))
        cure = "give it the same rows and columns"
        raise InputError(f"{_THEIRS} is {found}, but payoffs is {wanted}; {cure}", key=(_THEIRS,))
    for side in "rows", "columns":
        own, other = getattr(ours, side), getattr(theirs, side)
        if own and other and list(own) != list(other):
            found = f"{_THEIRS} and payoffs label their {side} differently"
            raise InputError(f"{found}; give both the same labels in one order", key=(_THEIRS,))
        setattr(ours, side, own or other)
    ours.column_payoffs = theirs
    ours.notes += [note for note in theirs.notes if note not in ours.notes]


def load_matrix(
    given: Source | Cells, key: str, options: ReadOptions, parameters: Parameters | None = None
) -> Matrix:
    if not isinstance(given, Source):
        return matrix_from_cells(given, key, parameters or Parameters({}), options.minus_infinity)
    with under(key):
        return read_matrix(given, options, as_payoffs=key.endswith("payoffs"))


def labels_for(
    key: str, given: list[str] | None, read: Sequence[str] | None, count: int
) -> list[str]:
    if given is not None and len(given) != count:
        found = f"{key} has {counted(len(given), 'name')}"
        wanted = counted(count, key.removeprefix("column_").removesuffix("s"))
        raise InputError(f"{found}, but the matrix has {wanted}; give one each", key=(key,))
    if given and read and set(given) == set(read) and given != list(read):
        raise InputError(f"the file has these {key} in another order; leave {key} out", key=(key,))
    return given or distinct_labels(read, count)
