"""The games to replay, with their players: the log's own, and a stand-in for each challenge that has no game.

A stand-in is played only if its challenge turns out to be a forfeit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, enum, numbers, offsets
from ladder_audit.engine.timeline.challenges import linked_challenges
from ladder_audit.log.identity.seating import teams
from ladder_audit.log.log import Log
from ladder_audit.schemas import models

_SINGLES = models.SEATS[:2]


@dataclass
class GamesToReplay:
    """The games, with their players as arrays for the kernel. A log of singles needs no frame of seats."""

    rows: pl.DataFrame  # the first `logged` rows are the log's
    logged: int
    challenges: pl.DataFrame  # with `game`, the one of `rows` that came of each
    players: pl.Enum
    larger_seating: pl.DataFrame | None  # unless every game is between `player1` and `player2` alone

    @cached_property
    def seats(self) -> pl.DataFrame:
        """Game, player, team and place, by game and then in order of entry."""
        return _as_seats(self.rows, *self._seated) if self.larger_seating is None else self.larger_seating

    @cached_property
    def _seated(self) -> tuple[Array, Array]:
        if self.larger_seating is None:
            return _side_by_side(self.rows, _SINGLES)
        return numbers(self.seats["player"]), numbers(self.seats["team"], np.int16)

    def seats_at(self, seats: Array) -> pl.DataFrame:
        """Some rows of `seats`, without making the rest."""
        if self.larger_seating is not None:
            return self.larger_seating[seats]
        found = {"game": self.games_of(seats), "player": self.players_in(seats), "team": self.seat_teams.take(seats)}
        return pl.DataFrame(found).with_columns(place=pl.lit(None, pl.Int32))

    def players_in(self, seats: Array) -> pl.Series:
        return enum(self.seat_players.take(seats), self.players)

    def games_of(self, seats: Array) -> pl.Series:
        return pl.Series("game", seats // 2, pl.UInt32) if self.all_singles else self.seats["game"].gather(seats)

    @cached_property
    def seats_from(self) -> Array:
        if self.all_singles:
            return np.arange(0, 2 * self.rows.height + 1, 2, dtype=np.int32)
        return offsets(numbers(self.seats["game"]), self.rows.height)

    @property
    def seat_players(self) -> Array:
        return self._seated[0]

    @property
    def seat_teams(self) -> Array:
        return self._seated[1]

    @cached_property
    def challenging_team(self) -> Array:
        """By game; -1 where the log does not say."""
        found = np.full(self.rows.height, -1, np.int16)
        if "challenger" not in self.rows.columns:
            return found
        challengers = numbers(self.rows["challenger"])
        if self.larger_seating is None:
            found += challengers >= 0
            found += challengers == numbers(self.rows["player2"])
        else:
            games = self.seats["game"].to_numpy()
            own = challengers[games] == self.seat_players
            found[games[own]] = self.seat_teams[own]
        return found

    @cached_property
    def challenge_of(self) -> Array:
        """By game, the first challenge to name it, or -1. Empty if there are no challenges."""
        found = np.full(self.rows.height if self.challenges.height else 0, -1, np.int32)
        found[numbers(self.challenges["game"])[::-1]] = np.arange(self.challenges.height)[::-1]
        return found

    @property
    def all_singles(self) -> bool:
        return self.larger_seating is None or self.seats.height == 2 * self.rows.height

    @property
    def in_pairs(self) -> bool:
        """Whether game `n` has `player1` in seat `2n`, and `player2` in the next."""
        return self.larger_seating is None or (self.all_singles and not self.seats["place"].count())

    def seat_of(self, side: str) -> Array | slice:
        """For each game, the seat of `player1` or `player2`."""
        if self.in_pairs:
            return slice(int(side == "player2"), None, 2)
        seats = self.seats.with_row_index("seat").filter(pl.col("player") == pl.lit(self.rows[side]).gather("game"))
        return numbers(seats["seat"])


@once
def games_to_replay(log: Log) -> GamesToReplay:
    challenges, games = linked_challenges(log), log.games
    if challenges["game"].count() and log.has("challenges"):
        games = _with_what_challenges_say(log, challenges.drop_nulls("game").unique("game", keep="first"))
    if (gameless := challenges["game"].is_null()).any():
        games = pl.concat([games, _as_forfeits(challenges.filter(gameless))], how="diagonal")
        next_row = gameless.cum_sum().cast(pl.Int64) + (log.games.height - 1)
        challenges = challenges.with_columns(game=pl.coalesce("game", next_row).cast(pl.UInt32))
    return GamesToReplay(games, log.games.height, challenges, log.names.players, _larger_seating(log, games))


def _with_what_challenges_say(log: Log, challenges: pl.DataFrame) -> pl.DataFrame:
    """The log's games, with when and by whom each was challenged to."""
    games = log.scan("games").select(pl.int_range(pl.len(), dtype=pl.UInt32).alias("game"), "^(player|partner)[12]$")
    linked = games.join(challenges.lazy(), on="game", how="left", maintain_order="left")
    plays = pl.any_horizontal(pl.col(models.SEATS) == pl.col("challenger"))
    said = linked.select("issued_at", "issued_at_precision", challenger=pl.when(plays).then("challenger")).collect()
    own = log.scan("games").select(said.columns).collect()
    has_time = said["issued_at"].is_not_null()
    return log.games.with_columns(
        *(said[name].zip_with(has_time, own[name]) for name in ("issued_at", "issued_at_precision")),
        own["challenger"].fill_null(said["challenger"]),
    )


def _as_forfeits(challenges: pl.DataFrame) -> pl.DataFrame:
    """Each as the challenger's win. Only a refusal's time is known before the rules are."""
    refused = pl.col("response").eq_missing("declined")
    precision = (
        pl.when(pl.col("responded_at").is_null()).then("issued_at_precision").otherwise("responded_at_precision")
    )
    at, precision = pl.when(refused).then("answered_at"), pl.when(refused).then(precision)
    prefix = pl.when(refused).then(pl.lit("declined:")).otherwise(pl.lit("unplayed:"))
    return challenges.select(
        *("ladder", "challenger", "issued_at", "issued_at_precision", "source_file", "source_line"),
        game_id=pl.coalesce("game_id", prefix + pl.col("challenge_id")),
        started_at=at,
        ended_at=at,
        started_at_precision=precision,
        ended_at_precision=precision,
        player1="challenger",
        player2="defender",
        result=pl.lit(models.FIRST_WINS, models.RESULT),
        termination=pl.lit("forfeit"),
    )


def _side_by_side(games: pl.DataFrame, named: Sequence[str]) -> tuple[Array, Array]:
    """The player and team in each of these columns, game by game. A blank player is -1."""
    players = np.empty((games.height, len(named)), np.int32)
    for place, seat in enumerate(named):
        players[:, place] = numbers(games[seat])
    return players.ravel(), np.tile(np.array([0, 1], np.int16), players.size // 2)


def _as_seats(games: pl.DataFrame, players: Array, sides: Array) -> pl.DataFrame:
    each = len(players) // max(games.height, 1)
    seats = pl.DataFrame(
        {"game": np.arange(games.height, dtype=np.uint32).repeat(each), "player": players, "team": sides}
    )
    seats = seats.filter(pl.col("player") >= 0) if each > 2 else seats
    dtype = games["player1"].dtype
    return seats.with_columns(pl.col("player").cast(pl.UInt32).cat.to(dtype), place=pl.lit(None, pl.Int32))


def _larger_seating(log: Log, games: pl.DataFrame) -> pl.DataFrame | None:
    partners = [seat for seat in models.SEATS[2:] if log.has(f"games.{seat}")]
    if not partners and "seats" not in log.tables:
        return None
    blanks = (pl.lit(None, log.names.players).alias(seat) for seat in models.SEATS if seat not in games.columns)
    seats = _as_seats(games, *_side_by_side(games.with_columns(blanks), models.SEATS if partners else _SINGLES))
    if "seats" not in log.tables:
        return seats
    seated = teams(log.table("seats"), log.games).select(seats.columns).cast(seats.schema)
    plain = seats.filter(~pl.col("game").is_in(seated["game"].implode()))
    return pl.concat([plain, seated]).sort("game", maintain_order=True)
