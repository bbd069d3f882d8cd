"""The games that a replay may apply, with their seats: the log's own, and a forfeit for each refusal not among them."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, numbers, offsets
from ladder_audit.engine.memo import once
from ladder_audit.engine.scope import on_every_ladder
from ladder_audit.log import Log, models
from ladder_audit.log.ids import with_game
from ladder_audit.log.seating import teams

_FORFEIT_WITHIN = timedelta(days=1)


@dataclass
class Fixtures:
    games: pl.DataFrame  # the first `logged` rows are the log's
    logged: int
    challenges: pl.DataFrame  # with `game`, the row of `games` that came of each
    seats: pl.DataFrame  # game, player, team and place, by game and then in order of entry

    @cached_property
    def seats_from(self) -> Array:
        if self.all_singles:
            return np.arange(0, self.seats.height + 1, 2, dtype=np.int32)
        return offsets(numbers(self.seats["game"]), self.games.height)

    @cached_property
    def seat_players(self) -> Array:
        return numbers(self.seats["player"])

    @cached_property
    def seat_teams(self) -> Array:
        return numbers(self.seats["team"], np.int16)

    @cached_property
    def challenging_team(self) -> Array:
        """By game; -1 where the log does not say."""
        teams = np.full(self.games.height, -1, np.int16)
        if "challenger" in self.games.columns:
            challengers = numbers(self.games["challenger"])
            for side in ("player1", "player2") if self.all_singles else ():
                seats = self.seat_of(side)
                np.copyto(teams, self.seat_teams[seats], where=challengers == self.seat_players[seats])
            if not self.all_singles:
                games = self.seats["game"].to_numpy()
                own = challengers[games] == self.seat_players
                teams[games[own]] = self.seat_teams[own]
        return teams

    @property
    def all_singles(self) -> bool:
        return self.seats.height == 2 * self.games.height

    def seat_of(self, side: str) -> Array | slice:
        """For each game, the seat of `player1` or `player2`."""
        if self.all_singles and not self.seats["place"].count():
            return slice(int(side == "player2"), None, 2)
        seats = self.seats.with_row_index("seat").filter(pl.col("player") == pl.lit(self.games[side]).gather("game"))
        return numbers(seats["seat"])


@once
def fixtures(log: Log) -> Fixtures:
    challenges = _linked_challenges(log)
    unlogged = (pl.col("response") == "declined") & pl.col("game").is_null()
    refusals = challenges.filter(unlogged)
    games = log.games
    if refusals.height:
        next_row = unlogged.fill_null(False).cum_sum() + (games.height - 1)
        challenges = challenges.with_columns(game=pl.when(unlogged).then(next_row).otherwise("game").cast(pl.UInt32))
        games = pl.concat([games, _as_forfeits(refusals)], how="diagonal")
    return Fixtures(games, log.games.height, challenges, _seats(log, games))


def _linked_challenges(log: Log) -> pl.DataFrame:
    rows = log.scan("challenges").collect()
    if rows.is_empty():
        return rows.with_columns(game=pl.lit(None, pl.UInt32), answered_at=pl.col("issued_at"), challenge_id=pl.lit(""))
    rows = with_game(rows, log.games).drop("matches")
    rows = rows.with_columns(ladder=pl.coalesce("ladder", pl.lit(log.games["ladder"]).gather("game")))
    spread = (
        on_every_ladder(log, rows.lazy())
        .with_columns(answered_at=pl.coalesce("responded_at", "issued_at"))
        # A row repeated whole is one challenge, or it would be forfeited twice.
        .unique(
            ["ladder", "issued_at", "challenger", "defender", "response", "answered_at", "game_id"],
            keep="first",
            maintain_order=True,
        )
        .with_columns(
            challenge_id=pl.format(
                "{}>{}@{}", "challenger", "defender", pl.col("issued_at").dt.strftime("%Y%m%dT%H%M%S")
            )
        )
        .with_row_index("_challenge")
    )
    forfeits = (
        log.scan("games")
        .with_row_index("_forfeit")
        .filter(pl.col("termination") == "forfeit")
        .select("_forfeit", "ladder", _pair=pair_key("player1", "player2"), _at=pl.coalesce("ended_at", "started_at"))
    )
    gap = (pl.col("_at") - pl.col("answered_at")).abs()
    nearest = (
        spread.filter((pl.col("response") == "declined") & pl.col("game").is_null())
        .with_columns(_pair=pair_key("challenger", "defender"))
        .join(forfeits.join(spread.select(_forfeit="game"), on="_forfeit", how="anti"), on=["ladder", "_pair"])
        .filter(gap <= _FORFEIT_WITHIN)
        .sort(gap, "_challenge", "_forfeit")
        .select("_challenge", "_forfeit")
        .collect()
    )
    matched: dict[int, int] = {}
    taken = set()
    for challenge, forfeit in nearest.iter_rows():
        if challenge not in matched and forfeit not in taken:
            matched[challenge] = forfeit
            taken.add(forfeit)
    found = pl.col("_challenge").replace_strict(matched, default=None, return_dtype=pl.UInt32)
    return spread.with_columns(game=pl.coalesce("game", found)).drop("_challenge").collect()


def pair_key(one: str, other: str) -> pl.Expr:
    """One number for two players, in either order."""
    a, b = (pl.col(name).to_physical().cast(pl.UInt64) for name in (one, other))
    return pl.min_horizontal(a, b) * 2**32 + pl.max_horizontal(a, b)


def _as_forfeits(refusals: pl.DataFrame) -> pl.DataFrame:
    precision = (
        pl.when(pl.col("responded_at").is_null()).then("issued_at_precision").otherwise("responded_at_precision")
    )
    return refusals.select(
        "ladder",
        "challenger",
        "source_file",
        "source_line",
        game_id=pl.coalesce("game_id", "declined:" + pl.col("challenge_id")),
        started_at="answered_at",
        ended_at="answered_at",
        started_at_precision=precision,
        ended_at_precision=precision,
        player1="challenger",
        player2="defender",
        result=pl.lit(models.FIRST_WINS, models.RESULT),
        termination=pl.lit("forfeit"),
    )


def _seats(log: Log, games: pl.DataFrame) -> pl.DataFrame:
    named = [seat for seat in models.SEATS if log.has(f"games.{seat}")] or list(models.SEATS[:2])
    players = np.stack([numbers(games[seat]) for seat in named], axis=1).ravel()
    seats = pl.DataFrame(
        {
            "game": np.repeat(np.arange(games.height, dtype=np.uint32), len(named)),
            "player": players,
            "team": np.tile(np.array([seat.endswith("2") for seat in named], np.int16), games.height),
        }
    )
    seats = seats.filter(pl.col("player") >= 0) if len(named) > 2 else seats
    seats = seats.with_columns(pl.col("player").cast(pl.UInt32).cat.to(log._roster.dtype), place=pl.lit(None, pl.Int32))
    if "seats" not in log.tables:
        return seats
    seated = teams(log.table("seats"), log.games).select(seats.columns).cast(seats.schema)
    plain = seats.filter(~pl.col("game").is_in(seated["game"].implode()))
    return pl.concat([plain, seated]).sort("game", maintain_order=True)
