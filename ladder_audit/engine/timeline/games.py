"""The games to replay, with their players: the log's own, and a forfeit for each refused challenge that has no row."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, enum, numbers, offsets
from ladder_audit.engine.timeline.ladders import on_every_ladder
from ladder_audit.log.identity.game_ids import with_game
from ladder_audit.log.identity.seating import teams
from ladder_audit.log.log import Log
from ladder_audit.schemas import models

_FORFEIT_WITHIN = timedelta(days=1)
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
    challenges = _linked_challenges(log)
    unlogged = (pl.col("response") == "declined") & pl.col("game").is_null()
    refusals = challenges.filter(unlogged)
    games = log.games
    if refusals.height:
        next_row = unlogged.fill_null(False).cum_sum() + (games.height - 1)
        challenges = challenges.with_columns(game=pl.when(unlogged).then(next_row).otherwise("game").cast(pl.UInt32))
        games = pl.concat([games, _as_forfeits(refusals)], how="diagonal")
    return GamesToReplay(games, log.games.height, challenges, log.names.players, _larger_seating(log, games))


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
    linked = spread.with_columns(game=pl.coalesce("game", found)).collect()
    return _with_next_forfeits(log, linked).drop("_challenge")


def _with_next_forfeits(log: Log, challenges: pl.DataFrame) -> pl.DataFrame:
    """A refusal's loss is also the pair's next game, if the defender forfeited it and no other challenge led to it."""
    unlinked = (pl.col("response") == "declined") & pl.col("game").is_null()
    if not (log.has("games.termination") and challenges.select(unlinked.any()).item()):
        return challenges
    issued = challenges.lazy().select(
        "ladder",
        "_challenge",
        refuser=pl.when(unlinked).then("defender"),
        pair=pair_key("challenger", "defender"),
        at="issued_at",
    )
    loser = pl.when(result=models.FIRST_WINS).then("player2").when(result=models.SECOND_WINS).then("player1")
    is_free = ~pl.col("game").is_in(challenges["game"].drop_nulls().implode())
    games = (
        log.scan("games")
        .with_row_index("game")
        .select(
            "ladder",
            "game",
            forfeiter=pl.when(is_free, termination="forfeit").then(loser),
            pair=pair_key("player1", "player2"),
            at=pl.coalesce("started_at", "ended_at"),
        )
        .join(issued.drop_nulls("refuser"), on=["ladder", "pair"], how="semi")
        .drop_nulls("at")
    )
    following = (
        games.sort("at", "game")
        .join_asof(issued.sort("at", "_challenge"), on="at", by=["ladder", "pair"], check_sortedness=False)
        .unique("_challenge", keep="first", maintain_order=True)
        .filter(pl.col("forfeiter") == pl.col("refuser"))
    )
    return challenges.update(following.select("_challenge", "game").collect(), on="_challenge")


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
