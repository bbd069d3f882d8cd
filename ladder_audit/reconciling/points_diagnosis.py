"""On one ladder of club points, find why each published table that differs does."""

from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.views.doubts import Doubt
from ladder_audit.reconciling import wording
from ladder_audit.reconciling.divergences import KINDS, Agreement, Cause, Divergence
from ladder_audit.reconciling.lookups import game_column
from ladder_audit.reconciling.missing_facts import MissingFacts
from ladder_audit.reconciling.points_tables import TOLERANCE, ComparedPoints, compare_points
from ladder_audit.reconciling.table_doubts import MIDDAY, OUT_OF_STEP, TableDoubts
from ladder_audit.reconciling.tables import PublishedTable
from ladder_audit.reconciling.wording import ONE_TABLE_OFF, POOR_LOG_OR_RULES, game_title, player_name

_TIE_BREAK = Doubt("tie_break", "only the order differs, and how ties are broken may not be as assumed")


class PointsDiagnosis:
    """Compares one ladder's tables, and records a `Divergence`, with its causes and any doubt, for each fault."""

    def __init__(self, history: History, tables: list[PublishedTable], doubts: TableDoubts) -> None:
        self.history, self.tables, self.doubts = history, tables, doubts
        self.agreement, players = Agreement(), len(history.log.names.player_keys)
        self.last_listed = np.full(players, -1)  # by player: the step of their last published points
        self.unsure = np.zeros(players, bool)  # by player: those points may have lacked part of that day
        # Divergences that lack a result, each with the excess and the causes that it will have if that comes late.
        self.awaited: list[tuple[Divergence, Array, list[Cause]]] = []

    def run(self) -> Agreement:
        for compared in compare_points(self.history, self.tables):
            table = compared.table
            self.agreement.replayed[table] = compared.replayed
            if compared.replayed.matches:
                self.unsure[table.players] = False
            elif not self._is_late_result(compared):
                self._diagnose(compared)
            self.last_listed[table.players[~np.isnan(table.scores)]] = table.step
        return self.agreement

    @cached_property
    def _missing(self) -> MissingFacts:
        return MissingFacts(self.doubts, self.tables)

    def _is_late_result(self, compared: ComparedPoints) -> bool:
        """Whether a table differs by just what an earlier one lacked. If so, it joins that one's divergence."""
        for place, (divergence, excess, causes) in reversed(list(enumerate(self.awaited))):
            if compared.excess.any() and np.allclose(compared.excess, excess):
                divergence.set_causes(causes)
                divergence.later_tables.append(compared.table)
                del self.awaited[place]
                return True
        return False

    def _diagnose(self, compared: ComparedPoints) -> None:
        table, replayed = compared.table, compared.replayed
        listed = self.last_listed[table.players[replayed.differs]]
        opening_known = table.ladder in self.doubts.with_opening or bool((listed >= 0).all())
        maybe_early = (compared.excess < 0) & _who_played(
            self.history, self.doubts.own_day(table) or self.doubts.just_before(table)
        )
        doubt = (
            self.doubts.doubt(table, int(listed.min()), opening_known=opening_known)
            or self._missing.before_the_log(int(listed.max()))
            or self._doubt_of_points(compared, maybe_early)
        )
        self.unsure[table.players] = maybe_early[table.players]
        divergence = Divergence(table, replayed, doubt)
        _find_causes(divergence, compared, self.last_listed, opening_known=opening_known)
        # A top-only table can show the two players of one game at different times.
        for earlier in reversed(self.agreement.divergences):
            if any(cause.games and cause in earlier.causes for cause in divergence.causes):
                earlier.later_tables.append(table)
                return
        self.agreement.divergences.append(divergence)
        if not divergence.together and (late := _as_late(compared.history, divergence.causes)):
            self.awaited.append((divergence, -compared.excess, late))

    def _doubt_of_points(self, compared: ComparedPoints, maybe_early: Array) -> Doubt | None:
        """`maybe_early` marks the players who are short of points, and played on the table's own day."""
        if not compared.excess.any():
            return OUT_OF_STEP if compared.resumed else _TIE_BREAK
        if (maybe_early | self.unsure)[compared.excess != 0].all():
            return MIDDAY if maybe_early.any() else OUT_OF_STEP
        return None


def _who_played(history: History, steps: range) -> Array:
    """By player, whether a game of theirs ended at one of these steps."""
    found = np.zeros(len(history.log.names.player_keys), bool)
    if steps:
        games = game_column(history, "end_step").is_between(steps[0], steps[-1]).arg_true()
        found[numbers(history.seats_of(games)["player"])] = True
    return found


def _as_late(history: History, causes: list[Cause]) -> list[Cause]:
    """For each result that seemed never to have been applied, the cause that it was applied late."""
    games = (cause.games[0] for cause in causes if cause.kind == "not_applied")
    return [Cause("out_of_order", f"{game_title(history, game)} was applied late", (game,)) for game in games]


def _find_causes(divergence: Divergence, compared: ComparedPoints, last_listed: Array, *, opening_known: bool) -> None:
    """Give a divergence the slips whose effect on points is just what the table shows."""
    table, history, excess = compared.table, compared.history, compared.excess
    differing = np.flatnonzero(np.abs(excess) > TOLERANCE)
    shown = np.zeros(len(excess), bool)
    shown[table.players[~np.isnan(table.scores)]] = True

    def effect(changes: dict[int, float]) -> Array:
        found = np.zeros(len(excess))
        found[list(changes)] = list(changes.values())
        return found * shown

    slips = _slips(history, table, last_listed, differing)
    causes = [cause for cause, changes in slips if np.allclose(effect(changes), excess, atol=TOLERANCE)]
    if not causes:  # an old result may have been entered again, the latest most likely
        old = _slips(history, table, np.full_like(last_listed, -1), differing)
        again = [(cause, changes) for cause, changes in old if cause.kind == "applied_twice"]
        causes = [cause for cause, changes in reversed(again) if np.allclose(effect(changes), excess, atol=TOLERANCE)]
    if not causes:  # games that each account for all of their own players' differences
        left = excess.copy()
        for cause, changes in slips:
            touched = effect(changes) != 0
            if touched.any() and np.allclose(effect(changes)[touched], left[touched], atol=TOLERANCE):
                causes.append(cause)
                left[touched] = 0
        divergence.together = opening_known and 1 < len(causes) <= 3 and np.allclose(left, 0, atol=TOLERANCE)
        causes = causes if divergence.together else []
    if compared.alone:
        causes = [*_as_late(history, causes), Cause("table_error", ONE_TABLE_OFF)]
    elif len(differing) == 1:
        player, by = int(differing[0]), text.figure(excess[differing[0]], 2)
        words = f"an admin changed the points of {player_name(history, player)} by {by} without logging it"
        causes.append(Cause("admin_move", words, (), (player,)))
    if not causes and not opening_known and excess.any():
        causes.append(Cause("unknown_opening", "the log may not start at the season's first night"))
    divergence.set_causes(causes or [Cause("unexplained", f"no cause was found; {POOR_LOG_OR_RULES}")])


def _slips(
    history: History, table: PublishedTable, since: Array, players: Array
) -> list[tuple[Cause, dict[int, float]]]:
    """Each possible slip in a game of some players, likeliest first, with its effect on each player's points.

    A player's games count from their own step in `since`, up to the table.
    """
    settings = history.settings.each[table.ladder]
    worth = {1.0: settings.win_points, 0.5: settings.draw_points, 0.0: 0.0}
    player = pl.col("player").to_physical()
    recent = pl.col("end_step").is_between(pl.lit(pl.Series(since)).gather(player) + 1, table.step)
    seats = history.view("seats").drop_nulls("score").filter(pl.col("ladder").to_physical() == table.ladder, recent)
    games = seats.group_by("game", maintain_order=True).agg(player, "score", "team").collect()
    games = games.filter(pl.col("player").list.set_intersection(players.tolist()).list.len() > 0)
    found = []
    for game, seated, scores, teams in games.rows():
        earned = [worth[score] for score in scores]
        slips = [
            ("not_applied", wording.NEVER_APPLIED, [0.0] * len(earned)),
            ("applied_twice", wording.APPLIED_TWICE, [2 * one for one in earned]),
        ]
        if 0.5 in scores:
            for winner, as_win in enumerate(wording.APPLIED_AS_WINS):
                given = [worth[float(team == winner)] for team in teams]
                slips.append(("wrong_result", as_win, given))
        else:
            slips.append(("reversed", wording.APPLIED_REVERSED, [worth[1 - score] for score in scores]))
            slips.append(("wrong_result", wording.APPLIED_AS_DRAW, [worth[0.5]] * len(earned)))
        for kind, words, given in slips:
            changes = {one: new - old for one, new, old in zip(seated, given, earned, strict=True)}
            found.append((Cause(kind, f"{game_title(history, game)} {words}", (game,)), changes))
    return sorted(found, key=lambda slip: KINDS.index(slip[0].kind))
