"""The facts of one player's period on one ladder: each change, and each game with what it did for them."""

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.investigate.explaining import changes
from ladder_audit.investigate.explaining.seats import FINISHED, seats_in
from ladder_audit.investigate.sources import Period, games_of, on_ladder, time_of_tick

# Why a game changed nothing. Code decides by the keys; the words are only shown.
NOTES = {
    "not_counted": pl.format("it does not count: {}", "not_counted"),
    "open": pl.lit("it is still open"),
    "already_first": pl.lit("the winner was already first"),
    "already_ahead": pl.format(
        "the winner was already ahead when it ended, on rung {} against {}", "rung_end", "best_other_rung"
    ),
    "no_move": pl.format("this {} did not change their rung", "outcome"),
}


class PlayerPeriod:
    """One player's period on one ladder."""

    changes: pl.DataFrame
    """At least the columns of `PlayerExplanation.changes`."""
    games: pl.DataFrame
    """The player's rows of `seats_in`, each with its `change`, and its `note` with the `note_kind`: a key of NOTES."""
    held: list[float]
    """Each figure that the player had, in order, leaving out times off the ladder."""

    def __init__(self, history: History, ladder: int, player: str, period: Period) -> None:
        self.history, self.player, self.period = history, player, period
        self.ladder, self.measure = history.log.ladders[ladder], history.settings.each[ladder].ranked_by
        games = games_of(history, player).filter(on_ladder(ladder))["game"]
        if self.measure == "rung":
            path = history.follow([player], self.ladder)
            seats = seats_in(history, pl.concat([games, path.filter(period.holds)["game"]]))
            found = changes.of_rung(history, player, period, path, seats)
        else:
            seats = seats_in(history, games)
            of_score = changes.of_rating if self.measure == "rating" else changes.of_points
            found = of_score(history, ladder, player, period, seats.filter(player=player))
        self.start, self.end = found.start, found.end
        self.changes = found.rows.with_columns(
            pl.col("before", "after", "change").cast(pl.Float64),
            pl.col("cause", "by", "game_id", "why").cast(pl.String),
            ladder=pl.lit(self.ladder),
            at=time_of_tick(history),
            measure=pl.lit(self.measure),
            own=pl.col("by") == player,
        )
        self.held = [value for value in (self.start, *self.changes["after"]) if value is not None]
        self.net = self.held[-1] - self.held[0] if self.held else 0.0
        self.games = self._with_notes(seats.filter(period.holds))

    def _with_notes(self, seats: pl.DataFrame) -> pl.DataFrame:
        own = pl.col("player") == self.player
        effects = (
            self.changes.filter(pl.col("cause").is_in([*FINISHED, "timeout"]))
            .group_by("game_id")
            .agg(pl.col("change").sum())
        )
        games = seats.with_columns(best_other_rung=pl.col("rung_end").filter(~own).min().over("game")).filter(own)
        games = games.join(effects, on="game_id", how="left", maintain_order="left")
        change, won = pl.col("change"), pl.col("outcome") == "win"
        unmoved = (change.fill_null(0) == 0) & (self.measure == "rung")
        kind = (
            pl.when(pl.col("not_counted").is_not_null() & change.is_null())
            .then(pl.lit("not_counted"))
            .when(~pl.col("ended"))
            .then(pl.lit("open"))
            .when(unmoved & won & (pl.col("rung_end") == 1))
            .then(pl.lit("already_first"))
            .when(unmoved & won & (pl.col("rung_end") < pl.col("best_other_rung")))
            .then(pl.lit("already_ahead"))
            .when(unmoved)
            .then(pl.lit("no_move"))
        )
        note = pl.coalesce(pl.when(note_kind=key).then(words) for key, words in NOTES.items())
        return games.with_columns(change.fill_null(0), note_kind=kind).with_columns(note=note)
