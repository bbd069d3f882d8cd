"""A challenge must be answered, and its game played, in time."""

from datetime import timedelta

import polars as pl

from ladder_audit.checks.challenges.open_games import accepted_but_unseen
from ladder_audit.checks.definition import MADE, TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import (
    after_the_log,
    challenger_or_first,
    defender_or_second,
    doubt,
    format_setting,
    latest_of,
    winner,
)
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline.due import deadlines
from ladder_audit.schemas import models
from ladder_audit.text import duration_of, either

_GAME = ("player1", "player2", "result", "termination", "in_log", "started", "closed", "expired", "bound")
_BARE_DAYS_SHORT_BY = timedelta(milliseconds=1)  # at most: each ends at its last instant, not at midnight
_EXPIRED = pl.col("expired") & (pl.col("closed") == pl.col("done"))
_IS_WALKOVER = pl.col("termination").eq_missing("forfeit") & winner(pl.col("result")).ne_missing(pl.col("defender"))
# A game answers its challenge, unless the defender forfeited it.
_IS_SILENT = pl.col("response").is_null() & pl.col("responded_at").is_null() & (_IS_WALKOVER | ~pl.col("started"))


@check(
    "unanswered-challenge",
    Severity.LEAD,
    needs=["challenges|games.issued_at", TIMES],
    setting="answer_within",
    uses_rungs=True,
)
def unanswered_challenge(history: History) -> Findings:
    """Flag legal challenges that were answered late or never. Under `compulsory_challenges`, only compulsory ones.

    A game answers its challenge, but a walkover does not.

    Excused if an answer was given in time and not recorded, or the challenge was withdrawn.

    Flagged: With 14 days to answer, bo challenges ann from just below on 1 March, and she accepts on 20 March.

    Not flagged: She accepts on 15 March, exactly 14 days after.
    """
    rows = history.lookup(history.view("challenges").collect(), *_GAME).filter("bound")
    answered = pl.when(_IS_SILENT).then(pl.coalesce("closed", history.of_ladder("now"))).otherwise("responded_at")
    rows = rows.with_columns(made="issued_at", made_latest=latest_of(history, "issued_at"), done=answered)
    rows = _late(history, rows, "answer_within")
    kind = either(history.setting("compulsory_challenges"), "compulsory challenge", "challenge")
    unanswered = pl.format("{defender} left a {} from {challenger} unanswered", kind)
    no_game = history.missing_rows("games", since="made", player="defender")
    return as_findings(
        rows,
        pl.format("{} {}; {limit}", unanswered, _how_late("until its deadline", "for {}")),
        at="due",
        players=["defender", "challenger"],
        games=[],
        responsible="player",
        missing_rows=pl.coalesce(pl.when(_IS_SILENT, ~pl.col("in_log")).then(no_game), "unseen_absence"),
        evidence=["issued_at", "waited"],
    )


@check("overdue-game", Severity.BREACH, needs=[MADE], wants=["games.ended_at"], setting="play_within", uses_rungs=True)
def overdue_game(history: History) -> Findings:
    """Flag legal challenges whose games were finished late or never.

    Under `compulsory_challenges`, only compulsory ones are bound. One that was never answered is not also overdue.

    Excused if the game was finished in time and reported late, or the challenge was withdrawn.

    Flagged: With 14 days to play, bo challenges ann on 1 March, she accepts, and they play on 20 March.

    Not flagged: They play on 15 March, exactly 14 days after.
    """
    games = history.view("challenged_games").filter("bound", pl.col("result") != models.VOID)
    games = games.with_columns(challenger=challenger_or_first(), defender=defender_or_second())
    games = games.with_columns(done=pl.coalesce("closed", history.of_ladder("now")))
    games = games.filter(pl.col("done") - pl.col("made") >= history.setting("play_within")).select(
        *("ladder", "game", "game_id", "challenger", "defender", "source_file", "source_line"),
        *("made", "made_latest", "made_step", "done", *_GAME),
    )
    answers = history.view("challenges").select("game", "response", "responded_at", "scheduled").unique("game")
    rows = _late(history, games.join(answers, on="game", how="left").collect(), "play_within")
    never_answered = _IS_SILENT & pl.col("scheduled").is_not_null() & history.setting("answer_within").is_not_null()
    rows = rows.filter(~never_answered, pl.col("response").ne_missing("declined"))

    state = either(pl.col("in_log") & pl.col("closed").is_not_null(), "ended", "had not been finished")
    state = pl.format("{challenger}'s game against {defender} {}", state)
    unseen = pl.col("game").is_in(accepted_but_unseen(history).implode())
    no_game = history.missing_rows("games", since="made", player=["challenger", "defender"])
    return as_findings(
        rows,
        pl.format("{} {}; {limit}", state, _how_late("by its deadline", "{} after the challenge")),
        at="due",
        players=["challenger", "defender"],
        games=[pl.when("in_log").then("game_id")],
        key=pl.when(~pl.col("in_log")).then(pl.format("{} {}", "defender", pl.col("made").to_physical())),
        responsible="unknown",
        doubts=[
            after_the_log(history, pl.col("due_latest")),
            doubt(unseen, "the log may only lack the game; pass --complete if it has them all"),
            pl.when(history.settings.value(lambda one: one.compulsory_challenges)).then(history.doubt("made_step")),
        ],
        missing_rows=pl.coalesce(pl.when(~pl.col("in_log")).then(no_game), "unseen_absence"),
        issued_at="made",
        took="waited",
    )


def _how_late(if_expired: str, otherwise: str) -> pl.Expr:
    waited = pl.format(otherwise, duration_of(pl.col("waited")))
    return pl.when(_EXPIRED).then(pl.lit(if_expired)).otherwise(waited)


def _late(history: History, rows: pl.DataFrame, setting: str) -> pl.DataFrame:
    """The rows that were `done` after a setting's deadline, or that expired then, whatever the hours of bare dates.

    Columns:
        due, due_latest: The deadline, and the last instant that it could mean.
        waited: The time from the challenge until it was `done`.
        limit: The limit in words, and what the replay made of it, to end a message with.
        unseen_absence: Why the log may lack a vacation that would have put the deadline off.
    """
    rows = rows.with_columns(
        due=deadlines(rows, pl.col("made"), history.settings, setting, absence.at_longest(history))
    )
    rows = rows.with_columns(due_latest=pl.col("due") + (pl.col("made_latest") - pl.col("made")))
    last = pl.col("due_latest")
    forfeited = either(pl.col("started"), ", so the challenger wins by forfeit", ", so it lapses")
    paused = pl.col("due") - pl.col("made") - history.setting(setting)
    absences = history.missing_rows("vacations", since="made", until="done")
    return rows.filter((pl.col("done") > last) | (_EXPIRED & (pl.col("done") == last))).with_columns(
        waited=pl.col("done") - pl.col("made"),
        limit=pl.concat_str(
            "the limit is " + format_setting(history, setting),
            pl.when(paused > timedelta()).then(
                pl.format(", plus {} of vacation", duration_of(paused + _BARE_DAYS_SHORT_BY))
            ),
            pl.when(_EXPIRED).then(forfeited),
            ignore_nulls=True,
        ),
        unseen_absence=pl.when(history.setting("vacation_pauses")).then(absences),
    )
