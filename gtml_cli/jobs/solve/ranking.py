"""`matches`: the game that a log of results makes, and the ranking that its optimum gives."""

import math
from fractions import Fraction

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.tournament import Fit, fit_strengths, groups, margins
from gtml_cli.errors import InputError, counted, quoted
from gtml_cli.inputs.matrix import ExactEntries
from gtml_cli.inputs.source import Source, origin
from gtml_cli.jobs.games import Game
from gtml_cli.jobs.solve.match_log import MatchLog, load_log
from gtml_cli.jobs.solve.selection import how_many, listing, rated_report, standings
from gtml_cli.report import Check, HeatMap, Labelled, Report, Section
from gtml_cli.specs.solve import SolveSpec

_ELO_POINTS = 400 / math.log(10)
_FIT_TOLERANCE = 1e-9
_LISTED_PLAYERS, _LISTED_BEHIND = 14, 4
_NAMED_GROUPS, _NAMED_PLAYERS = 4, 3


def rank_players(spec: SolveSpec) -> Report:
    log = load_log(spec)
    meetings = log.points + log.points.T
    is_unmet = (meetings == 0) & ~np.eye(len(meetings), dtype=bool)
    unmet = np.argwhere(np.triu(is_unmet))
    fit = _fill(spec, log, unmet) if len(unmet) else None
    payoffs = np.where(is_unmet, fit.margins() if fit else 0.0, margins(log.points))
    if fit and spec.exact:
        raise InputError("the Elo fit is not in fractions; leave out exact", key=("exact",))

    count, players = round(log.points.sum()), log.players
    subject = (
        f"{count:,} match{'es' * (count > 1)} of {len(players):,} players{origin(spec.matches)}"
    )
    game = Game(
        *(-payoffs, 0.0, lambda: _exact_margins(log.points), -1, players, players),
        *(spec.title or "", subject, log.notes),
    )
    report, behind = rated_report(spec, game, False if fit else spec.exact)
    shares = report.fields["row_strategy"].values
    order = standings(shares, behind)
    report.fields |= {
        "ranking": [players[place] for place in order],
        "matches": count,
        "unmet_pairs": len(unmet),
        "elo": fit and Labelled(players, _ELO_POINTS * fit.strengths),
    }
    if fit:
        report.checks.append(_fit_check(fit, log.points))
    figures = {"share": shares, "behind": behind, "matches": meetings.sum(axis=1).astype(int)}
    report.sections = _table(spec, players, figures, order)
    if spec.plot:
        ranked = Labelled(report.fields["ranking"], shares[order])
        entries = payoffs[np.ix_(order, order)]
        report.panels = [HeatMap("row's wins less losses, a match", entries, ranked, ranked)]
    return report


def _fill(spec: SolveSpec, log: MatchLog, unmet: Indices) -> Fit | None:
    """The fit that stands for the pairs that never met; None if they tie."""
    pairs = f"{len(unmet):,} of the {math.comb(len(log.players), 2):,} pairs of players never met"
    file = spec.matches.name if isinstance(spec.matches, Source) else None
    if spec.unmet is None:
        example = " and ".join(quoted(log.players[place]) for place in unmet[0])
        cure = "pass --unmet tie, or --unmet elo to fill them in from a Bradley-Terry fit"
        message = f"{pairs}, such as {example}, and the ranking depends on them; {cure}"
        raise InputError(message, file, key=("matches",))

    apart = groups(log.points)
    split = f"players fall into {len(apart):,} groups that never met"
    if spec.unmet == "tie":
        log.notes.append(f"{pairs}; each counts as a tie.")
        log.notes.extend([f"The {split}: {_named(apart, log.players)}."] * (len(apart) > 1))
        return None
    if len(apart) > 1:
        cure = "add matches between them, rank each alone, or pass --unmet tie"
        message = f"the {split}, so Elo cannot compare them: {_named(apart, log.players)}; {cure}"
        raise InputError(message, file, key=("unmet",))

    fit = fit_strengths(log.points)
    log.notes.append(f"{pairs}; a Bradley-Terry fit fills in for them.")
    if fit.added_ties:
        log.notes.append(
            "Some players never dropped a point to the rest. To keep the fit finite, it gives "
            "everyone one tie with a player rated 0."
        )
    return fit


def _named(apart: list[Indices], players: list[str]) -> str:
    def some(names: list[str], most: int) -> str:
        rest = f" and {len(names) - most:,} more" if len(names) > most else ""
        return ", ".join(names[:most]) + rest

    members = ([quoted(players[place]) for place in group] for group in apart)
    return some([f"({some(names, _NAMED_PLAYERS)})" for names in members], _NAMED_GROUPS)


def _exact_margins(points: Floats) -> ExactEntries:
    leads, meetings = (points - points.T).astype(int), (points + points.T).astype(int).clip(1)
    return [
        [*map(Fraction, *row, strict=True)]
        for row in zip(leads.tolist(), meetings.tolist(), strict=True)
    ]


def _fit_check(fit: Fit, points: Floats) -> Check:
    error = float(np.abs(fit.surprises(points) / (points + points.T).sum(axis=1)).max())
    return Check("Elo fit error", error, _FIT_TOLERANCE, error <= _FIT_TOLERANCE)


def _table(
    spec: SolveSpec, players: list[str], figures: dict[str, Floats], order: Indices
) -> list[Section]:
    leaders = int(np.count_nonzero(figures["share"]))
    chasers = order[figures["behind"][order] > 0]
    level = len(players) - leaders - len(chasers)
    if leaders == 1:
        verdict = (
            f"{quoted(players[order[0]])} alone is in the optimum: nobody beats it on average."
        )
    else:
        verdict = f"The optimum mixes {leaders:,} players, and nobody beats that mix on average."
    if level:
        verdict += f" Outside it, {counted(level, 'player')} can only draw level."
    if len(chasers):
        verdict += " Behind is a player's losses less wins, a match, against the optimum."
    shown = order[: how_many(spec, _LISTED_PLAYERS)]
    if spec.points is None and leaders + level > _LISTED_PLAYERS - _LISTED_BEHIND:
        chasers = chasers[:_LISTED_BEHIND]  # a wide optimum must not crowd them out
        shown = np.append(order[: min(leaders + level, _LISTED_PLAYERS - len(chasers))], chasers)
    return [verdict, *listing("player", players, figures, shown)]
