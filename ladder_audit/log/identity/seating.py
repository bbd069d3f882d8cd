"""Complete the games table once names are resolved: results from winners' names, and players from seats."""

import polars as pl

from ladder_audit.log.identity.game_ids import with_game
from ladder_audit.log.problems import Problems
from ladder_audit.log.recognize.outcomes.results import result
from ladder_audit.log.recognize.outcomes.winners import DISAGREE
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, SEATS, SECOND_WINS, VOID


def as_singles(games: pl.DataFrame) -> pl.DataFrame:
    """In a sheet for doubles, someone who played alone is often named in both seats of their side."""
    for player, partner in zip(SEATS[:2], SEATS[2:], strict=True):
        if partner in games.columns:
            own = pl.col(f"^{partner}(_as_written)?$")
            games = games.with_columns(pl.when(pl.col(partner).ne_missing(pl.col(player))).then(own).name.keep())
    return games


def apply_winners(games: pl.DataFrame, problems: Problems) -> pl.DataFrame:
    if "winner" in games.columns and games["winner"].count():
        first, second = (
            pl.any_horizontal(pl.col("winner") == pl.col(seat) for seat in side if seat in games.columns)
            for side in (SEATS[::2], SEATS[1::2])
        )
        won = pl.when(first).then(result(FIRST_WINS)).when(second).then(result(SECOND_WINS))
        strangers = games.filter(pl.col("winner").is_not_null() & won.is_null())
        players = (pl.col(seat).cast(pl.String).fill_null("a blank") for seat in SEATS[:2])
        problem = pl.format("the winner is neither {} nor {}", *players)
        written = pl.coalesce(pl.col("^winner_as_written$"), pl.col("winner").cast(pl.String))
        remedy = "correct the name, or list the misspelling in an aliases table (`validate` suggests one)"
        problems.add("games", strangers, "winner", problem, remedy, written)
        differs = games.filter(won != pl.col("result"))
        problems.add("games", differs, "winner", *DISAGREE, written)
        # The stand-in keeps these rows from also being reported as having no result.
        stand_in = pl.when(pl.col("winner").is_not_null()).then(result(VOID))
        games = games.with_columns(result=pl.coalesce("result", won, stand_in))
    return games.drop("winner", "winner_as_written", strict=False)


def teams(seats: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """The seats of games that need them, in file order, with sides numbered as `team` from 0 for the best placed."""
    side = pl.col("side") if "side" in seats.columns else pl.lit(None, pl.String)
    leader = pl.when(pl.col("side").is_null()).then("seat").otherwise(pl.col("seat").min().over("game", "side"))
    named = games.select(pl.sum_horizontal(pl.col(seat).is_not_null() for seat in SEATS if seat in games.columns))
    return (
        with_game(seats.select("game_id", "ladder", "player", "place", side=side), games)
        .filter(pl.col("matches") == 1)
        .unique(["game", "player"], keep="first", maintain_order=True)
        .filter(pl.len().over("game") > pl.lit(named.to_series()).gather("game"))
        .with_row_index("seat")
        .with_columns(leader=leader)
        .with_columns(place=pl.col("place").min().over("game", "leader"))
        .with_columns(team=pl.struct(pl.col("place").fill_null(2**31), "leader").rank("dense").over("game") - 1)
        .select("game", "player", "place", "team")
    )


def apply_seats(games: pl.DataFrame, seats: pl.DataFrame, problems: Problems) -> pl.DataFrame:
    """`player1` and `player2` of a seated game are players of its two best-placed sides."""
    first, second = (pl.col("team") == team for team in (0, 1))
    # Overlapping exports each have a row for the game, and all of those get the same seats.
    distinct = games.unique(["ladder", "game_id"], keep="last", maintain_order=True)
    seating = (
        teams(seats, distinct)
        .group_by("game")
        .agg(
            _first=pl.col("player").filter(first).first(),
            _second=pl.col("player").filter(second).first(),
            _tied=pl.col("place").filter(first).first() == pl.col("place").filter(second).first(),
            _placed=pl.col("place").count(),
            _seats=pl.len(),
        )
    )
    seating = seating.with_columns(distinct.select("ladder", "game_id")[seating["game"]]).drop("game")
    joined = games.join(seating, on=["ladder", "game_id"], how="left", maintain_order="left")
    seated = pl.col("_seats").is_not_null()
    unfinished = (pl.col("result") == OPEN) | ((pl.col("_placed") == 0) & pl.col("ended_at").is_null())
    void = pl.col("result") == VOID
    undecided = pl.when(void).then("result").when(unfinished).then(result(OPEN))
    outcome = undecided.when("_tied").then(result(DRAW)).otherwise(result(FIRST_WINS))
    one_sided = joined.filter(seated & pl.col("_second").is_null())
    remedy = "add the other players to the seats table"
    problems.add("games", one_sided, "game_id", "its seats hold only one side", remedy)
    unplaced = joined.filter(seated & ~unfinished & ~void & (pl.col("_placed") < pl.col("_seats")))
    problems.add("games", unplaced, "game_id", "some of its seats have no place", "fill them in")
    return joined.with_columns(
        player1=pl.coalesce("_first", "player1"),
        player2=pl.coalesce("_second", "_first", "player2"),
        result=pl.when(seated).then(outcome).otherwise("result"),
    ).select(games.columns)
