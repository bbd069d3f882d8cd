"""Published tables of club points. Points add up in any order, so resuming is carrying each player's difference."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.views.standings import standings
from ladder_audit.reconciling.divergences import KINDS, Cause, Parting, Verdicts, figure, game_words, name_of
from ladder_audit.reconciling.gaps import Gaps
from ladder_audit.reconciling.proof import AFTER_GUESS, MIDDAY, Proof
from ladder_audit.reconciling.tables import Reading, Table, placed

_TOLERANCE = 1e-6
_TIE_BREAK = "only the order differs, and how ties are broken may not be as assumed"


def walk_points(history: History, tables: list[Table], proof: Proof | None) -> Verdicts:
    verdicts, players = Verdicts(), len(history.log.names.player_keys)
    carried, since = np.zeros(players), np.full(players, -1)  # the step of each player's last published points
    lacking: list[tuple[Parting, Array]] = []  # results that were not applied, and may yet be
    unsure = np.zeros(players, bool)  # whose last published points may have lacked part of that day
    gaps = None
    readings = [_Standings(history, table) for table in tables]
    for place, (table, replayed) in enumerate(zip(tables, readings, strict=True)):
        reading = verdicts.readings[table] = replayed.read(carried)
        if not reading.matches:
            excess = np.zeros(players)
            excess[table.players] = np.nan_to_num(table.scores - reading.scores)
            following = readings[place + 1 : place + 2]
            alone = any(one.read(carried).matches for one in following)
            if made_good := [one for one, short in lacking if excess.any() and np.allclose(excess, -short)]:
                made_good[-1].offer(_as_late(made_good[-1].causes))
                made_good[-1].also.append(table)
                lacking = [(one, short) for one, short in lacking if one is not made_good[-1]]
            elif proof:
                known = proof.has_opening(table.ladder) or bool((since[table.players[reading.differs]] >= 0).all())
                parting = Parting(table, reading, [], doubt=proof.doubt(table, known=known))
                _find_causes(replayed.history, parting, excess, since, alone=alone, known=known)
                gaps = gaps or Gaps(history, tables, has_opening=proof.has_opening(table.ladder))
                parting.doubt = parting.doubt or gaps.before_the_log(int(since[table.players[reading.differs]].max()))
                maybe_early = (excess < 0) & _played(history, proof.own_day(table))
                if excess.any() and (maybe_early | unsure)[excess != 0].all():
                    parting.doubt = parting.doubt or (MIDDAY if maybe_early.any() else AFTER_GUESS)
                unsure[table.players] = maybe_early[table.players]
                if not excess.any():
                    parting.doubt = parting.doubt or (AFTER_GUESS if carried.any() else _TIE_BREAK)
                # A top-only table can show the two players of one game at different times.
                same = [
                    one
                    for one in verdicts.partings
                    if any(cause.games and cause in one.causes for cause in parting.causes)
                ]
                if same:
                    same[-1].also.append(table)
                else:
                    verdicts.partings.append(parting)
                    lacking += [(parting, excess)] * (not parting.together and bool(_as_late(parting.causes)))
            carried = carried if alone else carried + excess
        else:
            unsure[table.players] = False
        since[table.players[~np.isnan(table.scores)]] = table.step
    return verdicts


def _played(history: History, steps: range) -> Array:
    """By player, whether a game of theirs ended at one of these steps."""
    planned, found = history._replay.plan.timeline.fixtures, np.zeros(len(history.log.names.player_keys), bool)
    if steps:
        games = (
            history.view("all_games")
            .select("end_step")
            .collect()
            .to_series()
            .is_between(steps[0], steps[-1])
            .to_numpy()
        )
        found[planned.seat_players[np.repeat(games, np.diff(planned.seats_from))]] = True
    return found


def _as_late(causes: list[Cause]) -> list[Cause]:
    unapplied = (cause for cause in causes if cause.kind == "not_applied")
    return [Cause("out_of_order", one.words.replace("never applied", "applied late"), one.games) for one in unapplied]


class _Standings:
    """The replay's table at a published one's time, on what was known then."""

    def __init__(self, history: History, table: Table) -> None:
        if table.at and (history.view("corrections").collect()["at"] > table.at).any():
            history = history.replayed_with(as_of=table.at, restated=False, opens_between=None)
        self.history, self.table = history, table
        rows = standings(history._replay, np.array([table.ladder]), table.tick)
        self.everyone = numbers(rows["player"].cast(history.log.names.players))
        self.ranks, self.points = (np.zeros(len(history.log.names.player_keys)) for _ in range(2))
        self.ranks[self.everyone], self.points[self.everyone] = rows["rank"].to_numpy(), rows["points"].to_numpy()

    def read(self, carried: Array) -> Reading:
        table, points = self.table, self.points + carried
        # Tie-breaks rest on games played and on running totals, which a carried difference does not give.
        order = points if carried.any() else np.where(self.ranks > 0, -self.ranks, -np.inf)
        everyone = np.union1d(self.everyone, table.players)
        ranks, misplaced = placed(table, order[table.players], order[everyone])
        if misplaced.any():  # a keeper may also let all on equal points share a rank
            shared, _ = placed(table, points[table.players], points[everyone])
            misplaced &= not (table.ranks == shared)[table.ranks > 0].all()
        gaps = np.nan_to_num(np.abs(table.scores - points[table.players]))
        wrong = gaps > _TOLERANCE
        differs, gaps = (wrong, gaps) if wrong.any() else (misplaced, np.abs(table.ranks - ranks))
        return Reading(ranks, points[table.players], differs, gaps * differs, len(everyone) - len(table.players))


def _find_causes(history: History, parting: Parting, excess: Array, since: Array, *, alone: bool, known: bool) -> None:
    """`excess` is each player's published points less the replay's."""
    table, plan = parting.table, history._replay.plan
    shown = np.zeros(len(excess), bool)
    shown[table.players[~np.isnan(table.scores)]] = True
    trials = list(_trials(history, table, since, np.flatnonzero(np.abs(excess) > _TOLERANCE)))

    def effect(changes: dict[int, float]) -> Array:
        found = np.zeros(len(excess))
        found[list(changes)] = list(changes.values())
        return found * shown

    causes = [cause for cause, changes in trials if np.allclose(effect(changes), excess, atol=_TOLERANCE)]
    if not causes:  # an old result may have been entered again, the latest most likely
        old = _trials(history, table, np.full_like(since, -1), np.flatnonzero(np.abs(excess) > _TOLERANCE))
        again = [(cause, changes) for cause, changes in old if cause.kind == "applied_twice"]
        causes = [cause for cause, changes in reversed(again) if np.allclose(effect(changes), excess, atol=_TOLERANCE)]
    if not causes:  # games that each account for all of their own players' differences
        left = excess.copy()
        for cause, changes in trials:
            touched = effect(changes) != 0
            if touched.any() and np.allclose(effect(changes)[touched], left[touched], atol=_TOLERANCE):
                causes.append(cause)
                left[touched] = 0
        parting.together = known and 1 < len(causes) <= 3 and np.allclose(left, 0, atol=_TOLERANCE)
        causes = causes if parting.together else []
    if alone:
        causes = _as_late(causes)
        causes.append(Cause("table_error", "that table alone is off, since the replay gives the next one"))
    elif len(odd := np.flatnonzero(np.abs(excess) > _TOLERANCE)) == 1:
        player, by = int(odd[0]), figure(excess[odd[0]], 2)
        words = f"an admin changed the points of {name_of(plan, player)} by {by} without logging it"
        causes.append(Cause("admin_move", words, (), (player,)))
    if not causes and not known and excess.any():
        causes.append(Cause("unknown_opening", "the log may not start at the season's first night"))
    parting.offer(
        causes or [Cause("unexplained", "no cause was found; games may be missing, or the rule set may not fit")]
    )


def _trials(history: History, table: Table, since: Array, odd: Array) -> Iterator[tuple[Cause, dict[int, float]]]:
    """Each fault in a game of the `odd` players since they were last listed, with its effect on points."""
    settings = history.settings.each[table.ladder]
    worth = {1.0: settings.win_points, 0.5: settings.draw_points, 0.0: 0.0}
    player = pl.col("player").to_physical()
    unshown = pl.col("end_step").is_between(pl.lit(pl.Series(since)).gather(player) + 1, table.step)
    seats = history.view("seats").drop_nulls("score").filter(pl.col("ladder").to_physical() == table.ladder, unshown)
    games = seats.group_by("game", maintain_order=True).agg(player, "score", "team").collect()
    found = []
    for game, players, scores, teams in games.filter(
        pl.col("player").list.set_intersection(odd.tolist()).list.len() > 0
    ).rows():
        earned = [worth[score] for score in scores]
        faults = [
            ("not_applied", "was never applied", [0.0] * len(earned)),
            ("applied_twice", "was applied twice", [2 * one for one in earned]),
        ]
        if 0.5 in scores:
            faults += [
                (
                    "wrong_result",
                    f"was applied as a win for the {side} player",
                    [worth[float(team == won)] for team in teams],
                )
                for won, side in enumerate(("first", "second"))
            ]
        else:
            faults.append(("reversed", "was applied with its result reversed", [worth[1 - score] for score in scores]))
            faults.append(("wrong_result", "was applied as a draw", [worth[0.5]] * len(earned)))
        for kind, words, given in faults:
            changes = {one: new - old for one, new, old in zip(players, given, earned, strict=True)}
            found.append((Cause(kind, f"{game_words(history._replay.plan, game)} {words}", (game,)), changes))
    yield from sorted(found, key=lambda trial: KINDS.index(trial[0].kind))
