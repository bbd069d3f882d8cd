"""Why a player's rung, rating or points changed over a period."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.background import beside
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import when
from ladder_audit.errors import LadderError
from ladder_audit.investigate import changes
from ladder_audit.investigate.played import games_of, seats_of
from ladder_audit.investigate.result import Result, basis, caveat
from ladder_audit.investigate.sources import Period, code_of, doubts_between, ladders_of
from ladder_audit.reconciling.divergences import figure
from ladder_audit.tables import records

_TOTALS = pl.Schema(
    {"ladder": pl.String, "measure": pl.String, "start": pl.Float64, "end": pl.Float64, "net": pl.Float64}
)
_MOST_NAMED = 3
_GAMES = ("win", "loss", "draw")
_UNCOUNTED = pl.col("note").str.starts_with("it does not count").fill_null(False)
_OWN_MOVES = {
    "admin": "Admin moves",
    "demotion": "Demotions for too few defenses",
    "published": "Published tables that the games do not explain",
}


@dataclass(frozen=True, eq=False, repr=False)
class PlayerExplanation(Result):
    """Made by `explain(…, player=…)`."""

    player: str
    since: datetime | None
    until: datetime | None
    summary: str
    """Sentences to paste into a reply."""
    totals: pl.DataFrame
    """One row per ladder: ladder, measure (rung, rating or points), start, end, net. Blank is off the ladder."""
    changes: pl.DataFrame
    """One row per change, in order: ladder, at, measure, before, after, change, cause, own, by, game_id, why.

    `change` is `after - before`, so a rung's is positive going down, and the changes add up to `net`. Arriving and
    leaving are 0, and a return counts from the rung last held. `own` is false where the move was another player's,
    named in `by`, and `cause` is then the cause of their move.
    """
    games: pl.DataFrame
    """The player's games: ladder, at, game_id, opponents, outcome, rung_start, rung_end, change, note."""
    findings: pl.DataFrame | None
    """The audit's findings that name the player in this period. None for a history, since nothing was checked."""
    cautions: list[str]
    """Why the log does not prove these figures."""
    history: History

    _presenter = "player_explanation"

    def to_dict(self) -> dict[str, Any]:
        return basis(self.history) | {
            "player": self.player,
            "since": self.since and text.iso(self.since),
            "until": self.until and text.iso(self.until),
            "summary": self.summary,
            "totals": records(self.totals),
            "changes": records(self.changes),
            "games": records(self.games),
            "findings": findings_json(self.findings),
            "cautions": self.cautions,
        }


def findings_json(findings: pl.DataFrame | None) -> list[dict[str, Any]] | None:
    return None if findings is None else records(findings.drop("evidence"))


def explain_player(
    history: History, findings: pl.DataFrame | None, name: str, period: Period, ladder: str | None
) -> PlayerExplanation:
    player, ladders = history.log.player(name), ladders_of(history, history.log.player(name), ladder)
    # As in `standings`, daily checks run on to a time that is asked for after the log's end.
    if (
        period.until
        and history.settings.any(lambda settings: settings.has_daily_check)
        and (history._replay.plan.clock_end[ladders] < period.last).any()
    ):
        history = history.replayed_with(as_of=period.until, restated=True)
    if not ladders:
        raise LadderError(f"{player} is named in the log, but has not been on any ladder.")
    totals, moved, played, sentences, cautions = [], [], [], [], []
    for number in ladders:
        story = _Story(history, number, player, period)
        totals.append((story.ladder, story.measure, story.start, story.end, story.net))
        moved.append(story.changes)
        played.append(story.games)
        sentences += [f"Ladder {story.ladder}:"] * (len(history.log.ladders) > 1) + list(story.sentences())
        cautions += doubts_between(history, number, period.first, period.last)
    sentences += caveat(history, cautions)
    cautions += history.warnings
    if findings is not None:
        findings = findings.filter(
            pl.col("players").list.contains(player),
            pl.col("ladder").is_in([history.log.ladders[number] for number in ladders]).fill_null(True),
            pl.col("at").to_physical().is_between(period.first, period.last).fill_null(True),
        )
    return PlayerExplanation(
        player=player,
        since=period.since,
        until=period.until or history.until,
        summary=" ".join(sentences),
        totals=pl.DataFrame(totals, _TOTALS, orient="row"),
        changes=pl.concat(moved),
        games=pl.concat(played),
        findings=findings,
        cautions=list(dict.fromkeys(cautions)),
        history=history,
    )


def _rungs(change: float) -> str:
    return f"{'down' if change > 0 else 'up'} {text.count(int(abs(change)), 'rung')}"


class _Story:
    """One player's period on one ladder."""

    def __init__(self, history: History, ladder: int, player: str, period: Period) -> None:
        self.history, self.number, self.player, self.period = history, ladder, player, period
        self.ladder, self.measure = history.log.ladders[ladder], history.settings.each[ladder].ranked_by
        code, own = code_of(history, player), pl.col("player") == player
        # Finding the player's games and following their rung each pass over the whole history.
        played = beside(lambda: seats_of(history, games_of(history, code, ladder)), history.log.games.height)
        if self.measure == "rung":
            found, (self.start, self.end) = changes.of_rung(history, ladder, player, period)
        else:
            of_score = changes.of_rating if self.measure == "rating" else changes.of_points
            found, (self.start, self.end) = of_score(history, ladder, player, period, played.result().filter(own))
        everyone = played.result()
        seats = everyone.filter(own)
        self.own_games: dict[str, str] = dict(seats.select("game_id", "named").rows())
        self.movers_games = dict(found.select("game_id", "named").drop_nulls().rows()) if self.measure == "rung" else {}
        self.changes = (
            found.with_columns(ladder=pl.lit(self.ladder)).select(changes.SCHEMA.names()).cast(changes.SCHEMA)
        )
        held = [value for value in (self.start, *self.changes["after"]) if value is not None]
        self.net = held[-1] - held[0] if held else 0.0
        self.games = self._games(seats.filter(period.holds), everyone)
        self.refusals = seats.filter(period.holds, "declined", outcome="loss").height

    def _games(self, seats: pl.DataFrame, everyone: pl.DataFrame) -> pl.DataFrame:
        effects = self.changes.filter(pl.col("cause").is_in(_GAMES)).group_by("game_id").agg(pl.col("change").sum())
        best_other = (
            everyone.filter(pl.col("player") != self.player).group_by("game").agg(their=pl.col("rung_end").min())
        )
        seats = seats.join(effects, on="game_id", how="left", maintain_order="left")
        seats = seats.join(best_other, on="game", how="left", maintain_order="left")
        outcome, unmoved = pl.col("outcome"), (pl.col("change").fill_null(0) == 0) & (self.measure == "rung")
        note = (
            pl.when(pl.col("not_counted").is_not_null() & (pl.col("change").is_null()))
            .then(pl.format("it does not count: {}", "not_counted"))
            .when(outcome == "open")
            .then(pl.lit("it is still open"))
            .when(unmoved & (outcome == "win") & (pl.col("rung_end") == 1))
            .then(pl.lit("the winner was already first"))
            .when(unmoved & (outcome == "win") & (pl.col("rung_end") < pl.col("their")))
            .then(pl.format("the winner was already ahead when it ended, on rung {} against {}", "rung_end", "their"))
            .when(unmoved)
            .then(pl.format("this {} did not change their rung", outcome))
        )
        return seats.select(
            *("ladder", "at", "game_id", "opponents", "outcome", "rung_start", "rung_end"),
            pl.col("change").fill_null(0),
            note=note,
        )

    def sentences(self) -> Iterator[str]:
        yield self._overall()
        yield self._record()
        if self.measure == "rung":
            yield from self._shares()
            yield from self._won_but_fell()
            yield from self._first_place()
        else:
            by_tables = self.changes.filter(pl.col("cause") == "published")["change"]
            if len(by_tables):
                yield f"{_OWN_MOVES['published']} account for {float(by_tables.sum()):+.1f}."
            yield from changes.rank_sentences(self.history, self.number, self.player, self.period, self.measure)
        uncounted = self.games.filter(_UNCOUNTED).tail(_MOST_NAMED)
        for note, games in uncounted.group_by("note", maintain_order=True).agg("game_id").rows():
            named = text.some(self.own_games[game] for game in games)
            if len(games) > 1:
                by_id = all(self.own_games[game] == f"game {game}" for game in games)
                named = f"each of games {text.some(games)}" if by_id else f"each of {named}"
            yield f"{named[0].upper()}{named[1:]} {note.removeprefix('it ')}."

    def _on(self, moment: datetime | None) -> str:
        return f" on {when(self.history, moment)}" if moment else ""

    def _overall(self) -> str:
        since, until = self.period.since, self.period.until or self.history.until
        player, start, end = self.player, self.start, self.end
        span = f"From {when(self.history, since)}" if since else "From the start of the log"
        span += f" to {when(self.history, until)}" if until and not (since and since > until) else ""
        if self.measure != "rung":
            before, after = figure(start or 0), figure(end or 0)
            went = f"went from {before} to {after} ({'+' * (self.net > 0)}{figure(self.net)})"
            return f"{span}, {player}'s {self.measure} {went if self.changes.height else f'stayed at {after}'}."
        held = [int(rung) for rung in (start, *self.changes["after"]) if rung is not None]
        if not held:
            return f"{span}, {player} was not on the ladder."
        began = f"started on rung {held[0]}" if start else f"entered on rung {held[0]}"
        if end is None:
            last = self.changes.row(-1, named=True)
            return f"{span}, {player} {began} and was last on rung {held[-1]}: {last['why']}{self._on(last['at'])}."
        net = _rungs(self.net) if self.net else "no net change"
        return f"{span}, {player} {began} and ended on rung {held[-1]} ({net})."

    def _record(self) -> str:
        finished = self.games.filter(pl.col("outcome").is_in(_GAMES))
        counted = finished.filter(~_UNCOUNTED)
        wins, losses, draws = (int((counted["outcome"] == outcome).sum()) for outcome in _GAMES)
        if finished.is_empty():
            return f"{self.player} finished no games in that time."
        rest = finished.height - counted.height
        aside = f", leaving out {text.count(rest, 'game')} that did not count" * bool(rest)
        return f"{self.player} won {text.count(wins, 'game')}, lost {losses} and drew {draws}{aside}."

    def _shares(self) -> Iterator[str]:
        """Each change falls in exactly one share, so the sentences add up too."""
        moved = self.changes.filter(pl.col("change") != 0)
        returned = pl.col("before").is_null()
        in_own_game = pl.col("game_id").is_in(self.games["game_id"].implode()).fill_null(False) & ~returned
        outcomes = self.games.select("game_id", "outcome").unique("game_id")
        by_games = moved.filter(in_own_game).join(outcomes, on="game_id")
        for outcome, plural in zip(_GAMES, ("wins", "losses", "draws"), strict=True):
            if change := by_games.filter(pl.col("outcome") == outcome)["change"].sum():
                yield f"Their own {plural} moved them {_rungs(float(change))}."
        if self.refusals:
            yield f"Declining a compulsory challenge counts as a loss, and they declined {self.refusals}."
        rest = moved.filter(~in_own_game)
        for cause, subject in _OWN_MOVES.items():
            if change := rest.filter("own", ~returned, pl.col("cause") == cause)["change"].sum():
                yield f"{subject} moved them {_rungs(float(change))}."
        if change := rest.filter(returned)["change"].sum():
            yield f"Going off the ladder and coming back moved them {_rungs(float(change))}."
        pushed, lifted = (rest.filter(~pl.col("own"), pl.col("change") == way) for way in (1, -1))
        if pushed.height:
            yield f"They were pushed {_rungs(pushed.height)} by others moving past them: {self._who(pushed)}."
        if lifted.height:
            who = self._who(lifted)
            yield f"They moved {_rungs(-lifted.height)} through others dropping below them or leaving: {who}."

    def _won_but_fell(self) -> Iterator[str]:
        wins = self.games.filter(pl.col("outcome") == "win")
        if wins.is_empty():
            return
        if self.net > 0:
            gained = (
                f"gained {text.count(int(-wins['change'].sum()), 'rung')}" if wins["change"].sum() else "gained nothing"
            )
            yield f"So {self.player} moved down despite winning: the wins {gained}, and the other changes cost more."
        idle = wins.filter(pl.col("note").str.starts_with("the winner"))
        for game, note in idle.select("game_id", "note").tail(_MOST_NAMED).rows():
            yield f"The win in {self.own_games[game]} moved them nowhere, because {note}."
        if idle.height > _MOST_NAMED:
            earlier = text.count(idle.height - _MOST_NAMED, "earlier win")
            yield f"They were also already ahead in {earlier}, which moved them nowhere."
        if others := wins.filter(pl.col("note").str.starts_with("this win"))["game_id"].to_list():
            named = text.some((self.own_games[game] for game in others), _MOST_NAMED)
            yield f"Under these rules, winning {named} earned no rung."
        for game, start, end in (
            wins.filter(pl.col("rung_end") > pl.col("rung_start"))
            .select("game_id", "rung_start", "rung_end")
            .tail(1)
            .rows()
        ):
            yield (
                f"Between the start and the end of {self.own_games[game]} they slipped from rung {start} to {end}, "
                "and a result moves players from where they stand when it ends."
            )

    def _first_place(self) -> Iterator[str]:
        lost = self.changes.filter(pl.col("before") == 1).join(
            self.games.filter(pl.col("outcome") == "loss"), on="game_id", how="anti", maintain_order="left"
        )
        for at, why in lost.select("at", "why").tail(3).rows():
            yield f"{self.player} lost first place{self._on(at)} without losing: {why}."

    def _who(self, moves: pl.DataFrame) -> str:
        """`bo (game 7)`, for the latest few."""
        causes = {"published": "published table", "admin": "admin move", "leave": "left"}
        named = [
            f"{by} ({self.movers_games.get(game) or causes.get(cause, cause)})"
            for by, game, cause in moves.select("by", "game_id", "cause").tail(5).rows()
        ]
        return "most recently " * (moves.height > len(named)) + ", ".join(named)
