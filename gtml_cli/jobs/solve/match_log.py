"""A log of head-to-head results, read into each player's points against each other."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.tournament import tally
from gtml_cli.errors import InputError, quoted, under
from gtml_cli.inputs.tables.coded import Codes
from gtml_cli.inputs.tables.columns import Columns
from gtml_cli.inputs.tables.records import name_key
from gtml_cli.jobs.data import label_columns, load_columns
from gtml_cli.specs.solve import SolveSpec

_UNKNOWN, _LOSS, _TIE, _WIN = -1, 0, 1, 2  # for the first player
_NOBODY = -1
_TIES = ("tie", "draw")


class MatchLog(NamedTuple):
    players: list[str]  # in order of appearance
    points: Floats
    notes: list[str]


class _Column(NamedTuple):
    name: str
    labels: list[str]
    codes: Codes

    def mapped(self, meanings: Sequence[int]) -> Indices:
        """Each row's meaning, from each label's."""
        rows: NDArray[Any] = np.array(meanings, np.int16).take(self.codes)
        return rows

    def first_rows(self) -> list[int]:
        """Where each label first appears."""
        rows = np.full(len(self.labels), len(self.codes))
        # Most logs name everyone early on.
        for end in 100 * len(self.labels), len(self.codes):
            if rows.max() == len(self.codes):
                np.minimum.at(rows, self.codes[:end], np.arange(len(self.codes[:end])))
        places: list[int] = rows.tolist()
        return places

    def cell(self, row: int) -> str:
        return self.labels[int(self.codes[row])]


def load_log(spec: SolveSpec) -> MatchLog:
    winner = spec.winner or "winner"
    named = [*(spec.players or []), winner]
    columns = load_columns(spec, "matches", named, spelt=named if spec.players else ["*"])
    with under("winner" if spec.winner else "matches"):
        winner = _winner_column(columns, winner)
    with under("players" if spec.players else "matches"):
        left, right = (_read(columns, name) for name in _player_columns(spec, columns, winner))

    players = _players(columns, left, right)
    places = {player: place for place, player in enumerate(players)}
    first, second = (
        side.mapped([places.get(x, _NOBODY) for x in side.labels]) for side in (left, right)
    )
    if (is_alone := first == second).any():
        row = int(is_alone.argmax())
        raise columns.error(
            f"{quoted(left.cell(row))} plays itself; correct or remove the row", row
        )
    outcomes = _outcomes(columns, _read(columns, winner), (left, right), (first, second), places)
    points = tally(first, second, outcomes, len(players))
    return MatchLog(players, points, [*columns.table.notes, *_lookalikes(players)])


def _read(columns: Columns, name: str) -> _Column:
    coded = columns.coded(name)
    return _Column(name, [" ".join(label.split()) for label in coded.labels], coded.codes)


def _winner_column(columns: Columns, name: str) -> str:
    if name == "winner" and name not in columns:
        found = ", ".join(map(quoted, columns.names[:12]))
        raise InputError(f"no column is called 'winner'; pass --winner with one of {found}")
    return columns.name_of(name)


def _player_columns(spec: SolveSpec, columns: Columns, winner: str) -> list[str]:
    others = [name for name in columns if name != winner]
    if len(others) > 2:
        others = [name for name in others if name not in label_columns(columns)]
    names = [columns.name_of(name) for name in spec.players or others]
    if len(set(names)) != 2:
        found = ", ".join(map(quoted, columns.names[:12]))
        raise InputError(f"say which columns name the players; pass --players with two of {found}")
    return names


def _players(columns: Columns, *sides: _Column) -> list[str]:
    for side in sides:
        limits.MAX_ENTROPY_SIDE.enforce(len(side.labels), columns.table.file, key=("matches",))
    entrances = sorted(
        (row, place, player)
        for place, side in enumerate(sides)
        for row, player in zip(side.first_rows(), side.labels, strict=True)
    )
    for row, place, player in entrances:
        if not player:
            problem = "a player's name is missing; fill it in, or remove the row"
            raise columns.error(problem, row, sides[place].name)
    players = list(dict.fromkeys(player for _, _, player in entrances))
    limits.MAX_ENTROPY_SIDE.enforce(len(players), columns.table.file, key=("matches",))
    return players


def _outcomes(
    columns: Columns,
    winner: _Column,
    sides: tuple[_Column, _Column],
    seats: tuple[Indices, Indices],
    places: dict[str, int],
) -> Indices:
    """A winner is a name or a word. Where a cell is both, the reading that fits every row wins."""
    words = dict.fromkeys(_TIES, _TIE)
    words |= {
        name_key(side.name): result for side, result in zip(sides, (_WIN, _LOSS), strict=True)
    }
    by_word = winner.mapped([words.get(name_key(label), _UNKNOWN) for label in winner.labels])
    by_name = _by_name(winner, seats, places)
    is_named = by_name != _UNKNOWN
    outcomes = np.where(is_named, by_name, by_word)
    if outcomes.min() == _UNKNOWN:
        row = int(outcomes.argmin())
        options = [*(side.cell(row) for side in sides), *(side.name for side in sides)]
        found = quoted(winner.cell(row)) if winner.cell(row) else "an empty cell"
        cure = f"write one of {', '.join(map(quoted, dict.fromkeys(options)))}, tie or draw"
        raise columns.error(f"{found} names no winner of this match; {cure}", row, winner.name)

    is_torn = (outcomes != by_word) & (by_word != _UNKNOWN)
    if not is_torn.any():
        return outcomes
    names_fit = (is_named != (by_word == _TIE)).all()
    if names_fit or by_word.min() != _UNKNOWN:
        return outcomes if names_fit else by_word
    row = int(is_torn.argmax())
    problem = f"{quoted(winner.cell(row))} may be the player or the result; rename the player"
    raise columns.error(problem, row, winner.name)


def _by_name(winner: _Column, seats: tuple[Indices, Indices], places: dict[str, int]) -> Indices:
    loosely = {name_key(player): place for player, place in places.items()}
    if len(loosely) < len(places):  # letter case tells some of them apart
        loosely = {}
    named = winner.mapped([places.get(x, loosely.get(name_key(x), _NOBODY)) for x in winner.labels])
    won, lost = ((named == seat).view(np.int8) for seat in seats)
    outcomes: Indices = _UNKNOWN + (_WIN - _UNKNOWN) * won + (_LOSS - _UNKNOWN) * lost
    return outcomes


def _lookalikes(players: list[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for player in players:
        if (other := spellings.setdefault(name_key(player), player)) != player:
            return [f"{quoted(other)} and {quoted(player)} were read as different players."]
    return []
