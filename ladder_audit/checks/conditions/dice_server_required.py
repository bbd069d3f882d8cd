"""Players with a strong record must roll their dice on a server."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import AT_START, doubt, start_unknown, unless_at_any_hour
from ladder_audit.engine.history import History
from ladder_audit.schemas import models

_RECORD = {"wins": 1, "losses": 0, "draws": 0.5}  # and the score of each
_NO_RECORD = "the player's record before the log is not known; give it in a players table, or pass --complete"


def _gaps(history: History) -> Iterator[str]:
    if not history.options.complete and not history.log.has("players.wins"):
        yield "records before the log are not known; give wins, losses and draws in a players table, or pass --complete"


@check(
    "dice-server-required",
    Severity.BREACH,
    needs=["games.dice_server"],
    wants=["games.started_at"],
    setting="dice_server_games",
    relies_on=["games", "events", "players"],
    gaps=_gaps,
)
def dice_server_required(history: History) -> Findings:
    """Flag counted games with no dice server, although a player's record at the start called for one.

    Excused if a dice server was used after all, or the player's record in the log is wrong.

    Flagged: A server is due after more than 5 games, with twice as many wins and draws as losses. ann has won 4 and
    lost 2, and plays without one.

    Not flagged: She has won 4 and lost 3.
    """
    games = history.view("games").filter("counts", ~pl.col("dice_server")).select("game").collect()
    seats = history.lookup(history.seats_of(games["game"]).select("game", "player"), *AT_START, "player1", "player2")
    opening = history.view("opening").select("ladder", "player", *_RECORD, "games").collect()
    seats = seats.join(opening, on=["ladder", "player"], how="left", maintain_order="left")
    logged = _record(history, seats, "start_step", "end_step")
    exact = not history.log.has(models.BARE_DATES)
    # With bare dates: only wins that surely came before, and every loss that may have.
    least = logged if exact else _record(history, seats, "start", "end_latest")
    most = logged if exact else _record(history, seats, "start_latest", "end")
    games_needed, ratio = history.setting("dice_server_games"), history.setting("dice_server_ratio")

    def is_strong(good: pl.DataFrame, bad: pl.DataFrame) -> pl.Expr:
        return (pl.lit(good["games"]) > games_needed) & (pl.lit(good["wins"] + good["draws"]) >= ratio * bad["losses"])

    listed = pl.col("wins").is_not_null() & pl.col("losses").is_not_null()
    known = listed | (pl.col("games") == 0).fill_null(history.options.complete)
    seats = seats.with_columns(*logged.select(*_RECORD), surely=is_strong(least, most), known=known)
    # Of two strong players in one game, name the one whose record is better proved.
    strong = seats.filter(is_strong(logged, logged)).sort("known", "surely", descending=True, maintain_order=True)
    record = pl.format("{wins} won, {losses} lost and {draws} drawn")
    return as_findings(
        strong.unique("game", keep="first", maintain_order=True),
        pl.format("game {game_id} used no dice server, although {player} began it with {}", record),
        at="start",
        players=["player", "player1", "player2"],
        responsible="player",
        doubts=[
            doubt(~pl.col("known"), _NO_RECORD),
            start_unknown(),
            doubt(history.of_ladder("ends_missing"), "the log does not say when the earlier games ended"),
            unless_at_any_hour(pl.col("surely")),
        ],
        missing_rows=history.missing_rows("games", until="start", player="player"),
        evidence=list(_RECORD),
    )


def _record(history: History, seats: pl.DataFrame, moment: str, ended: str) -> pl.DataFrame:
    """Each seat's record from before the log and from games whose `ended` is before its `moment`."""
    who = ["ladder", "player"]
    results = history.view("seats").drop_nulls("score").select(*who, "game", "score").collect()
    tallies = ((pl.col("score") == score).cum_sum().over(who).alias(f"new_{name}") for name, score in _RECORD.items())
    results = history.lookup(results, ended).sort(ended).select(*who, *tallies, _ended=ended)
    found = seats.with_row_index("_seat").sort(moment)
    found = found.join_asof(
        results, left_on=moment, right_on="_ended", by=who, allow_exact_matches=False, check_sortedness=False
    )
    return found.sort("_seat").select(
        *(pl.sum_horizontal(name, f"new_{name}") for name in _RECORD), games=pl.sum_horizontal("games", "^new_.*$")
    )
