"""Join what a game's status and termination say to what its result says. Each may tell who won, and how."""

import polars as pl

from ladder_audit.log.recognize.cells import Fault
from ladder_audit.log.recognize.outcomes.endings import Endings, read_ending, read_status
from ladder_audit.log.recognize.outcomes.results import result
from ladder_audit.log.recognize.sheet_rows import SheetRows
from ladder_audit.log.recognize.vocabulary import UNPLAYED_WORDS, squeeze
from ladder_audit.messages import option
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, SEATS, SECOND_WINS, TERMINATIONS, VOID

HOW = pl.Enum(TERMINATIONS)


def unread_remedy(name: str, spellings: str) -> str:
    return f"write {spellings}, or pass " + option("map", {name: "_"}) + " to leave the column unread"


def apply_statuses(rows: SheetRows, games: pl.DataFrame, sides: dict[str, str]) -> pl.DataFrame:
    """Give `termination`, also from `_how`, which is what the result said of it. `_scheduled` marks games to come."""
    games = games.with_columns(_scheduled=False)
    if rows.has("status"):
        told = Endings(rows.raw("status"), read_status)
        remedy = unread_remedy("status", "finished, in progress, scheduled or cancelled")
        rows.report("status", [Fault(told.where(lambda cell, _: not told.of[cell]), "not a known status", remedy)])
        games = _with_how(rows, _with_result(rows, games, "status", told, sides), "status", told)
        scheduled = told.where(lambda cell, _: squeeze(cell) in UNPLAYED_WORDS) & (games["result"] == OPEN)
        games = games.with_columns(_scheduled=scheduled.fill_null(False))
    if rows.has("termination"):
        told = Endings(rows.raw("termination"), read_ending)
        rows.warn_of_words("termination", told.where(lambda cell, _: not told.of[cell]), [*TERMINATIONS, "other"])
        games = _with_how(rows, _with_result(rows, games, "termination", told, sides), "termination", told)
        games = games.with_columns(termination=told.each(lambda cell, ending: ending.how or cell, pl.String()))
    if games["_how"].count():
        games = games.with_columns(termination=pl.coalesce(pl.col("_how").cast(pl.String), pl.col("^termination$")))
    return games.drop("_how")


def _with_result(rows: SheetRows, games: pl.DataFrame, name: str, told: Endings, sides: dict[str, str]) -> pl.DataFrame:
    """Servers give games that are not over a score of 0-0, or the score so far, and say so in another column."""
    said = told.results(games, sides)
    if not said.count():
        return games
    can_state = rows.has("result") or rows.has("winner")  # scores alone decide nothing
    stated = (games["winner"].is_not_null() | games["result"].is_not_null()) & can_state
    decided = ~games["result"].is_in([OPEN, VOID]) | games["winner"].is_not_null()
    header, is_open, is_void = rows.layout.columns[name], said == OPEN, (said == VOID).fill_null(False)
    rows.warn(stated & decided & is_open, f"{header!r} says that the game is not over, but its result is used")
    games = _with_cancelled_result(rows, games, is_void & decided, header, can_state)
    # `won on time` does not say who did.
    firm = (said == DRAW) | (said.is_in([FIRST_WINS, SECOND_WINS]) & told.where(lambda _, ending: ending.who))
    # Columns for winner and loser leave no place for a draw.
    only_place = (said == DRAW) & (games["result"] == FIRST_WINS) & rows.layout.winner_first
    differs = firm & stated & decided & (said != games["result"]) & ~only_place
    rows.report(name, [Fault(differs, "this and the result disagree", unread_remedy(name, "what agrees with it"))])
    holds = is_void | only_place | (firm & games["result"].is_null()) | ((firm | is_open) & ~stated)
    return games.with_columns(
        result=pl.when(holds).then(said).otherwise("result"), winner=pl.when(~is_void).then("winner")
    )


def _with_cancelled_result(
    rows: SheetRows, games: pl.DataFrame, cancelled: pl.Series, header: str, can_state: bool
) -> pl.DataFrame:
    """Keep the win that a cancelled game's row gives, since some ladders count it."""
    if not cancelled.any():
        return games
    winner, first, second = (pl.col(name).str.strip_chars().str.to_lowercase() for name in ("winner", *SEATS[:2]))
    named = pl.when(winner == first).then(result(FIRST_WINS)).when(winner == second).then(result(SECOND_WINS))
    given = pl.coalesce("result", named)
    won = games.select(pl.when(cancelled, can_state, given != DRAW).then(given)).to_series()
    void = f"{header!r} says that the game was cancelled, so it is void"
    rows.warn(cancelled & won.is_null(), void)
    rows.warn(won.is_not_null(), f"{void}, unless the rules have on_cancel = 'loss'")
    return games.with_columns(cancelled_result=pl.coalesce(won, pl.col("^cancelled_result$"))) if won.count() else games


def _with_how(rows: SheetRows, games: pl.DataFrame, name: str, told: Endings) -> pl.DataFrame:
    """`normal` is left out: PGN says it of a resignation too, and a status says it of any game that is over."""
    how, earlier = told.each(lambda _, ending: None if ending.how == "normal" else ending.how, HOW), games["_how"]
    if not how.count():
        return games
    differs = (how != earlier) & (earlier != "normal")
    faults = [Fault(differs, "another column says that the game ended in another way", "correct one of them")]
    if not (rows.has("result") or rows.has("winner")):
        level = how.is_in(["resign", "forfeit"]) & (games["result"] == DRAW)
        faults.append(Fault(level, "the scores are level, and do not say who won", "add a winner column"))
    rows.report(name, faults)
    return games.with_columns(_how=pl.coalesce(how, earlier))
