"""Each player's part in a few games: the outcome, why the game did not count, and words for what they did."""

import polars as pl

from ladder_audit.checks.citing import as_logged, citation, has_own_id
from ladder_audit.checks.phrases import local_date
from ladder_audit.engine.history import History
from ladder_audit.investigate.sources import tick_of_step, time_of_tick
from ladder_audit.log.rulings import RULED
from ladder_audit.schemas import models
from ladder_audit.text import either

FINISHED = ("win", "loss", "draw")
_OF_GAME = (
    *("game_id", "in_log", "started_at", "source_file", "source_line"),
    *("started", "challenger", "result", "logged_result", "forfeited_by_leaving", "base", "bonus"),
    *("counts", "counted", "on_ladder", "kind", "rematch_of", "expired", "issued_at", "cancelled_result"),
    "termination",
)
_OPPONENTS = pl.col("opponents").list.join(" and ")


def seats_in(history: History, games: pl.Series) -> pl.DataFrame:
    """One row for each player of each of these games that has started, in order of ending.

    Columns:
        Those of the view `seats`, and a few of `all_games`.
        opponents: The players on the other teams.
        ended, outcome: Whether the game is over; and `win`, `loss`, `draw`, `void` or `open`.
        step, tick, at: When the game ended, or else when it started.
        how: `timeout`, `walkover`, `forfeit`, `retirement` or `an admin's decision`, if the game was won so.
        cited, named: The game in words; and the same by its date and the opponents.
        did, dated: What the player did, as in `beat bo in game 7` and `beat bo on 2024-03-09`.
        not_counted: Why the game does not count, in words. Blank if it does.
    """
    seats = history.lookup(history.seats_of(games.drop_nulls().unique().sort()), *_OF_GAME)
    # Each step on a column of the log's players would take time for every name in the log.
    seats = seats.with_columns(pl.col("player", "challenger").cast(pl.String)).filter("started")
    others = seats.select("game", their_team="team", opponents="player")
    pairs = seats.select("game", "team").unique().join(others, on="game", maintain_order="right")
    opponents = pairs.filter(pl.col("team") != pl.col("their_team")).group_by("game", "team").agg("opponents")
    seats = _with_times(history, seats).join(opponents, on=["game", "team"], how="left", maintain_order="left")
    seats = seats.with_columns(
        pl.col("rung_start", "rung_end").cast(pl.Int64),
        outcome=_outcome(),
        how=pl.when(pl.col("result").is_in([models.FIRST_WINS, models.SECOND_WINS])).then(_how(history, seats)),
        cited=citation(history),
        not_counted=_why_not_counted(history, seats["rematch_of"]),
    )
    day = local_date(history, "at")
    own_id = pl.when(has_own_id(history)).then(pl.format(" (game {game_id})")).otherwise(pl.lit(""))
    by_day = pl.format("the {} of {} against {}{}", either("in_log", "game", "unplayed game"), day, _OPPONENTS, own_id)
    seats = seats.with_columns(
        pl.col("ladder").cast(pl.String),
        named=pl.coalesce(by_day, pl.format("{} against {}", "cited", _OPPONENTS)),
        did=_did(pl.format(" in {cited}"), pl.lit("")),
        dated=_did(pl.coalesce(" on " + day, pl.format(" in {cited}")), (" on " + day).fill_null("")),
    )
    return seats.sort("step", maintain_order=True)


def _how(history: History, seats: pl.DataFrame) -> pl.Expr:
    """A log keeps a walkover as a forfeit and a retirement as a resignation, but its own cells may say more."""
    log, rows = history.log, seats.select(pl.when("in_log").then("game")).to_series()
    cells = [cell.gather(rows) for table in (log.source_cells, log.games) for cell in table if cell.dtype == pl.String]
    written, ending = pl.concat_str(*cells, pl.lit(""), separator=" | ", ignore_nulls=True), pl.col("termination")
    ruled = history.view("corrections").filter(kind=RULED).select("game").collect()["game"]
    changed = pl.col("result") != pl.col("logged_result")  # how the game ended then says nothing of who won it
    return (
        pl.when(changed, pl.col("game").is_in(ruled.implode()))
        .then(pl.lit("an admin's decision"))
        .when(changed)
        .then(pl.when("forfeited_by_leaving").then(pl.lit("forfeit")))
        .when(ending == "forfeit", written.str.contains(r"(?i)\b(w[/.]?o|walk.?over)\b"))
        .then(pl.lit("walkover"))
        .when(ending == "resign", written.str.contains(r"(?i)\b(re?td?|retire\w*)\b"))
        .then(pl.lit("retirement"))
        .when(ending.is_in(["timeout", "forfeit"]))
        .then(ending.cast(pl.String))
    )


def _with_times(history: History, seats: pl.DataFrame) -> pl.DataFrame:
    ended = pl.col("result") != models.OPEN
    start = pl.coalesce("started_at", as_logged(history, "ended_at")).to_physical().fill_null(0)
    end_step = pl.when(ended).then("end_step")
    return seats.with_columns(
        ended=ended,
        step=pl.coalesce(end_step, history.step_after(seats, start)),
        tick=pl.coalesce(tick_of_step(history, end_step), start),
    ).with_columns(at=time_of_tick(history))


def _outcome() -> pl.Expr:
    result = pl.col("result")
    behind = (pl.col("place") > pl.col("place").min().over("game")).fill_null(False)
    return (
        pl.when(result == models.OPEN)
        .then(pl.lit("open"))
        .when(result == models.VOID)
        .then(pl.lit("void"))
        .when((result == models.DRAW) & ~behind)
        .then(pl.lit("draw"))
        .when((result != models.DRAW) & (pl.col("team") == (result == models.SECOND_WINS).cast(pl.Int16)))
        .then(pl.lit("win"))
        .otherwise(pl.lit("loss"))
    )


def _why_not_counted(history: History, rematch_of: pl.Series) -> pl.Expr:
    kind, off_ladder = pl.col("kind").cast(pl.String), ~pl.col("on_ladder")
    earlier = citation(history, "rematch_of") if rematch_of.count() else pl.lit("")
    return (
        pl.when("forfeited_by_leaving", result=models.VOID)
        .then(pl.lit("a player left the ladder while it was open"))
        .when(pl.col("result") == models.VOID)
        .then(pl.lit("it was voided"))
        .when(off_ladder & kind.is_in(["league_away", "league_home"]))
        .then(pl.lit("a league game has no points of its own, though it can stand in for a ladder night's result"))
        .when(off_ladder)
        .then(pl.format("it is a {} game, not a ladder game", kind.str.replace("_", " ")))
        .when("counts")
        .then(None)
        .when(pl.col("rematch_of").is_not_null())
        .then(pl.format("it was a rematch too soon after {}", earlier))
        .when(~pl.col("counted"))
        .then(pl.lit("the log marks it as not counted"))
        .otherwise(pl.lit("a game that ends in a timeout does not count under these rules"))
    )


def _did(in_game: pl.Expr, with_no_game: pl.Expr) -> pl.Expr:
    """What the player did. `in_game` ends the clause for a logged game, and `with_no_game` for a stand-in."""
    verb = pl.col("outcome").replace_strict({"win": "beat", "loss": "lost to", "draw": "drew with"}, default="played")
    by = pl.format("{} by {how} against", either(pl.col("outcome") == "win", "won", "lost"))
    forfeit = (
        pl.when("expired", outcome="win")
        .then(pl.format("won by forfeit when their challenge to {} passed its deadline", _OPPONENTS))
        .when("expired")
        .then(pl.format("forfeited when a challenge from {} passed its deadline", _OPPONENTS))
        .when(pl.col("outcome") == "win")
        .then(pl.format("won by forfeit when {} declined a compulsory challenge", _OPPONENTS))
        .otherwise(pl.format("forfeited by declining a compulsory challenge from {}", _OPPONENTS))
    )
    played = pl.format("{} {}{}", pl.coalesce(by, verb), _OPPONENTS, in_game)
    return pl.when("in_log").then(played).otherwise(forfeit + with_no_game)
