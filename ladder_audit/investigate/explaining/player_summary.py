"""Sum up a player's period on one ladder, in sentences to paste into a reply."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import when
from ladder_audit.investigate.explaining.player_period import PlayerPeriod
from ladder_audit.investigate.explaining.seats import FINISHED

_MOST_NAMED = 3
_OWN_MOVES = {
    "admin": "Admin moves",
    "demotion": "Demotions for too few defenses",
    "idle": "Drops for finishing no game in a period",
    "published": "Published tables that the games do not explain",
}


def sentences(facts: PlayerPeriod) -> Iterator[str]:
    yield _overall(facts)
    yield _record(facts)
    if facts.measure == "rung":
        yield from _what_moved_them(facts)
        yield from _wins_that_did_not_help(facts)
        yield from _first_place_lost(facts)
    else:
        if len(by_tables := facts.changes.filter(cause="published")["change"]):
            yield f"{_OWN_MOVES['published']} account for {float(by_tables.sum()):+.1f}."
        yield from _place(facts)
    yield from _not_counted(facts)


def _on(history: History, moment: datetime | None) -> str:
    return f" on {when(history, moment)}" if moment else ""


def _rungs(change: float) -> str:
    return f"{'down' if change > 0 else 'up'} {text.count(int(abs(change)), 'rung')}"


def _overall(facts: PlayerPeriod) -> str:
    history, since, until = facts.history, facts.period.since, facts.period.until or facts.history.until
    span = f"From {when(history, since)}" if since else "From the start of the log"
    if until and not (since and since > until):
        span += f" to {when(history, until)}"
    if facts.measure != "rung":
        before, after = text.figure(facts.held[0]), text.figure(facts.held[-1])
        went = f"went from {before} to {after} ({'+' if facts.net > 0 else ''}{text.figure(facts.net)})"
        return f"{span}, {facts.player}'s {facts.measure} {went if facts.changes.height else f'stayed at {after}'}."
    if not facts.held:
        return f"{span}, {facts.player} was not on the ladder."
    began = f"{span}, {facts.player} {'started' if facts.start else 'entered'} on rung {facts.held[0]:.0f}"
    if facts.end is None:
        why, at = facts.changes.select("why", "at").row(-1)
        return f"{began} and was last on rung {facts.held[-1]:.0f}: {why}{_on(history, at)}."
    return f"{began} and ended on rung {facts.end:.0f} ({_rungs(facts.net) if facts.net else 'no net change'})."


def _record(facts: PlayerPeriod) -> str:
    finished = facts.games.filter(pl.col("outcome").is_in(FINISHED))
    if finished.is_empty():
        return f"{facts.player} finished no games in that time."
    counted = finished.filter(pl.col("note_kind").ne_missing("not_counted"))
    wins, losses, draws = (counted.filter(outcome=outcome).height for outcome in FINISHED)
    rest = finished.height - counted.height
    aside = f", leaving out {text.count(rest, 'game')} that did not count" if rest else ""
    return f"{facts.player} won {text.count(wins, 'game')}, lost {losses} and drew {draws}{aside}."


def _what_moved_them(facts: PlayerPeriod) -> Iterator[str]:
    """Each change falls in exactly one sentence, so their figures add up to the net change."""
    outcomes = facts.games.select("game_id", "outcome").unique("game_id")
    moved = facts.changes.filter(pl.col("change") != 0).join(outcomes, on="game_id", how="left", maintain_order="left")
    returned = pl.col("before").is_null()
    for outcome, plural in zip(FINISHED, ("wins", "losses", "draws"), strict=True):
        if change := moved.filter(~returned, outcome=outcome)["change"].sum():
            yield f"Their own {plural} moved them {_rungs(float(change))}."
    if expiries := facts.games.filter("expired", outcome="loss").height:
        yield f"A challenge with no game by its deadline counts as the defender's loss, and they had {expiries}."
    if refusals := facts.games.filter(in_log=False, expired=False, outcome="loss").height:
        yield f"Declining a compulsory challenge counts as a loss, and they declined {refusals}."
    rest = moved.filter(returned | pl.col("outcome").is_null())
    for cause, subject in _OWN_MOVES.items():
        if change := rest.filter("own", ~returned, cause=cause)["change"].sum():
            yield f"{subject} moved them {_rungs(float(change))}."
    if change := rest.filter(returned)["change"].sum():
        yield f"Going off the ladder and coming back moved them {_rungs(float(change))}."
    if (pushed := rest.filter(own=False, change=1)).height:
        yield f"They were pushed {_rungs(pushed.height)} by others moving past them: {_movers(pushed)}."
    if (lifted := rest.filter(own=False, change=-1)).height:
        yield f"They moved {_rungs(-lifted.height)} through others dropping below them or leaving: {_movers(lifted)}."


def _movers(moves: pl.DataFrame) -> str:
    """`bo (game 7)`, for the latest few."""
    causes = {"published": "published table", "admin": "admin move", "leave": "left", "idle": "idle drop"}
    latest = moves.select("by", "named", "cause").tail(5)
    named = ", ".join(f"{by} ({game or causes.get(cause, cause)})" for by, game, cause in latest.rows())
    return f"most recently {named}" if moves.height > latest.height else named


def _wins_that_did_not_help(facts: PlayerPeriod) -> Iterator[str]:
    wins = facts.games.filter(outcome="win")
    if wins.height and facts.net > 0:
        gain = int(-wins["change"].sum())
        gained = text.count(gain, "rung") if gain else "nothing"
        yield (
            f"So {facts.player} moved down despite winning: the wins gained {gained}, and the other changes cost more."
        )
    ahead = wins.filter(pl.col("note_kind").is_in(["already_first", "already_ahead"]))
    for game, note in ahead.select("named", "note").tail(_MOST_NAMED).rows():
        yield f"The win in {game} moved them nowhere, because {note}."
    if ahead.height > _MOST_NAMED:
        earlier = text.count(ahead.height - _MOST_NAMED, "earlier win")
        yield f"They were also already ahead in {earlier}, which moved them nowhere."
    if len(others := wins.filter(note_kind="no_move")["named"]):
        yield f"Under these rules, winning {text.some(others, _MOST_NAMED)} earned no rung."
    slipped = wins.filter(pl.col("rung_end") > pl.col("rung_start"))
    for game, start, end in slipped.select("named", "rung_start", "rung_end").tail(1).rows():
        yield (
            f"Between the start and the end of {game} they slipped from rung {start} to {end}, "
            "and a result moves players from where they stand when it ends."
        )


def _first_place_lost(facts: PlayerPeriod) -> Iterator[str]:
    losses = facts.games.filter(outcome="loss")
    lost = facts.changes.filter(before=1).join(losses, on="game_id", how="anti", maintain_order="left")
    for at, why in lost.select("at", "why").tail(_MOST_NAMED).rows():
        yield f"{facts.player} lost first place{_on(facts.history, at)} without losing: {why}."


def _place(facts: PlayerPeriod) -> Iterator[str]:
    """Where a score decides the order, a place also moves with other people's results."""
    player, measure = facts.player, facts.measure
    start, end = (
        facts.history.standings_at_tick(tick, facts.ladder).select("player", "rank", measure)
        for tick in (facts.period.first - 1, facts.period.last)
    )
    was, rank = (next(iter(table.filter(player=player)["rank"]), None) for table in (start, end))
    if rank is None:
        yield f"{player} is not in the standings at the end of this period."
        return
    if was is None:
        yield f"{player} ended in place {rank} of {end.height}."
        return
    yield f"{player} stayed in place {rank}." if rank == was else f"{player} went from place {was} to place {rank}."
    were_ahead = start.filter(pl.col("rank") < was)
    passers = end.filter(pl.col("rank") < rank).join(were_ahead, on="player", how="anti", maintain_order="left")
    if passers.height:
        named = (f"{name} (now on {text.figure(score)})" for name, _, score in passers.rows())
        yield (
            f"Places follow everyone's {'ratings' if measure == 'rating' else measure}, so one can be lost without "
            f"losing a game: {player} was passed by {text.some(named, 5)}."
        )


def _not_counted(facts: PlayerPeriod) -> Iterator[str]:
    latest = facts.games.filter(note_kind="not_counted").tail(_MOST_NAMED)
    for (why,), games in latest.group_by("not_counted", maintain_order=True):
        named = text.some(games["named"])
        if games.height > 1:
            named = f"each of games {text.some(games['game_id'])}" if games["has_own_id"].all() else f"each of {named}"
        yield f"{named[0].upper()}{named[1:]} does not count: {why}."
