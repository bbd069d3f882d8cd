"""Sum up a player's period on one ladder, in short paragraphs to paste into a reply."""

from collections.abc import Iterator

import polars as pl

from ladder_audit import text
from ladder_audit.engine.setup import when
from ladder_audit.investigate.explaining.player_period import PlayerPeriod
from ladder_audit.investigate.explaining.seats import FINISHED

_MOST_NAMED = 3
_OWN_MOVES = {
    "admin": "Admin moves",
    "demotion": "Demotions for too few defenses",
    "idle": "Drops for finishing no game in a period",
    "ruling": "Rulings",
    "published": "Published tables that the games do not explain",
}


def paragraphs(facts: PlayerPeriod) -> str:
    """The answer and its causes come first, and then the player's own games."""
    where = [f"Ladder {facts.ladder}:"] if len(facts.history.log.ladders) > 1 else []
    if facts.measure == "rung":
        causes = [*_despite_winning(facts), *_what_moved_them(facts), *_first_place_lost(facts)]
        games = [*_record(facts), *_wins_that_did_not_help(facts)]
    else:
        causes, games = list(_place(facts)), list(_record(facts))
        if len(by_tables := facts.changes.filter(cause="published")["change"]):
            causes.append(f"{_OWN_MOVES['published']} account for {float(by_tables.sum()):+.1f}.")
    return text.paragraphs([*where, _overall(facts), *causes], games, _not_counted(facts))


def _rungs(change: float) -> str:
    return f"{'down' if change > 0 else 'up'} {text.count(int(abs(change)), 'rung')}"


def _overall(facts: PlayerPeriod) -> str:
    history, since, until = facts.history, facts.period.since, facts.period.until or facts.history.until
    player, start = facts.player, when(history, since) if since else "the start of the log"
    has_end = until and not (since and since > until)
    span = f"between {start} and {when(history, until)}" if until and has_end else f"since {start}"
    if facts.measure != "rung":
        before, after = text.figure(facts.held[0]), text.figure(facts.held[-1])
        went = f"went from {before} to {after} ({'+' if facts.net > 0 else ''}{text.figure(facts.net)})"
        return f"{player}'s {facts.measure} {went if facts.changes.height else f'stayed at {after}'} {span}."
    if not facts.held:
        return f"{player} was not on the ladder {span}."
    first, last = f"{facts.held[0]:.0f}", f"{facts.held[-1]:.0f}"
    if facts.end is None:
        off = facts.changes.filter("own")["dated"][-1]
        return f"{player} {off}. They had begun on rung {first}, and were last on rung {last}."
    if not facts.net:
        return f"{player} began and ended on rung {last} {span}."
    return f"{player} moved {_rungs(facts.net)}, from {first} to {last}, {span}."


def _counted(facts: PlayerPeriod) -> pl.DataFrame:
    return facts.games.filter(pl.col("outcome").is_in(FINISHED), pl.col("note_kind").ne_missing("not_counted"))


def _despite_winning(facts: PlayerPeriod) -> Iterator[str]:
    counted = _counted(facts)
    wins = counted.filter(outcome="win")
    if wins.height > counted.height / 2 and facts.net > 0:
        gain = int(-wins["change"].sum())
        gained = text.count(gain, "rung") if gain else "nothing"
        yield f"They moved down despite winning: the wins gained {gained}, and the other changes cost more."


def _record(facts: PlayerPeriod) -> Iterator[str]:
    counted, finished = _counted(facts), facts.games.filter(pl.col("outcome").is_in(FINISHED))
    if finished.is_empty():
        yield f"{facts.player} finished no games in that time."
        return
    wins, losses, draws = (counted.filter(outcome=outcome).height for outcome in FINISHED)
    rest = finished.height - counted.height
    aside = f", leaving out {text.count(rest, 'game')} that did not count" if rest else ""
    yield f"{facts.player} won {text.count(wins, 'game')}, lost {losses} and drew {draws}{aside}."
    for (outcome, how), games in counted.drop_nulls("how").group_by("outcome", "how", maintain_order=True):
        yield f"They {'won' if outcome == 'win' else 'lost'} {games.height} by {how}: {_latest(games['named'])}."


def _latest(clauses: pl.Series) -> str:
    listed = "; ".join(clauses.tail(_MOST_NAMED))
    return f"{listed}; and {len(clauses) - _MOST_NAMED:,} earlier" if len(clauses) > _MOST_NAMED else listed


def _what_moved_them(facts: PlayerPeriod) -> Iterator[str]:
    """Each change falls in exactly one sentence, so their figures add up to the net change. The largest is first."""
    outcomes = facts.games.select("game_id", "outcome", "how").unique("game_id")
    moved = facts.changes.filter(pl.col("change") != 0).join(outcomes, on="game_id", how="left", maintain_order="left")
    returned, said = pl.col("before").is_null(), []
    plurals = dict(zip(FINISHED, ("wins", "losses", "draws"), strict=True))
    by_games = moved.filter(~returned, pl.col("outcome").is_in(FINISHED)).group_by(
        "outcome", "how", maintain_order=True
    )
    unusual = set(moved.drop_nulls("how")["outcome"])
    for outcome, how, change in by_games.agg(pl.col("change").sum()).rows():
        kind = (
            f"{plurals[outcome]} by {how}" if how else f"{'other' if outcome in unusual else 'own'} {plurals[outcome]}"
        )
        said.append((change, f"Their {kind} moved them {_rungs(change)}."))
    rest = moved.filter(returned | pl.col("outcome").is_null())
    for cause, subject in _OWN_MOVES.items():
        rows = rest.filter("own", ~returned, cause=cause)
        change, which = rows["change"].sum(), f": {_movers(rows)}" if cause == "ruling" else ""
        said.append((change, f"{subject} moved them {_rungs(float(change))}{which}."))
    change = rest.filter(returned)["change"].sum()
    said.append((change, f"Going off the ladder and coming back moved them {_rungs(float(change))}."))
    pushed, lifted = (rest.filter(own=False, change=change) for change in (1, -1))
    said.append(
        (pushed.height, f"They were pushed {_rungs(pushed.height)} by others moving past them: {_movers(pushed)}.")
    )
    by_others = f"through others dropping below them or leaving: {_movers(lifted)}"
    said.append((lifted.height, f"They moved {_rungs(-lifted.height)} {by_others}."))
    yield from (words for change, words in sorted(said, key=lambda one: -abs(one[0])) if change)
    if expiries := facts.games.filter("expired", outcome="loss").height:
        yield f"A challenge with no game by its deadline counts as the defender's loss, and they had {expiries}."
    if refusals := facts.games.filter(in_log=False, expired=False, outcome="loss").height:
        yield f"Declining a compulsory challenge counts as a loss, and they declined {refusals}."


def _movers(moves: pl.DataFrame) -> str:
    return _latest(moves["by"] + " " + moves["dated"])


def _wins_that_did_not_help(facts: PlayerPeriod) -> Iterator[str]:
    wins = facts.games.filter(outcome="win")
    ahead = wins.filter(pl.col("note_kind").is_in(["already_first", "already_ahead"]))
    for game, note in ahead.select("named", "note").tail(1).rows():
        yield f"Winning {game} moved them nowhere, because {note}."
    if ahead.height > 1:
        yield f"They were also already ahead in {text.count(ahead.height - 1, 'earlier win')}."
    if len(others := wins.filter(note_kind="no_move")["named"]):
        yield f"Under these rules, winning {text.some(others, _MOST_NAMED)} earned no rung."
    slipped = wins.filter(pl.col("rung_end") > pl.col("rung_start"), facts.net > 0)
    for game, start, end in slipped.select("named", "rung_start", "rung_end").tail(1).rows():
        yield (
            f"During {game} they slipped from rung {start} to {end}, "
            "and a result moves players from where they stand when it ends."
        )


def _first_place_lost(facts: PlayerPeriod) -> Iterator[str]:
    losses = facts.games.filter(outcome="loss")
    lost = facts.changes.filter(pl.col("cause") != "ruling", before=1).join(
        losses, on="game_id", how="anti", maintain_order="left"
    )
    for by, dated in lost.select("by", "dated").tail(1).rows():
        yield f"{facts.player} lost first place without losing: {by} {dated}."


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
        named = " and ".join(games["named"])
        yield f"{named[0].upper()}{named[1:]} {'does' if games.height == 1 else 'do'} not count: {why}."
