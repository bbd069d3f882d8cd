"""Find a player's last result before a challenge, for the limits that go by it."""

import polars as pl

from ladder_audit.checks.challenges.open_games import GAME_UNSEEN, accepted_but_unseen
from ladder_audit.checks.citing import citation
from ladder_audit.checks.limits import WHO_CHALLENGED, waited
from ladder_audit.checks.phrases import SIDES, doubt, format_setting, local_date, unless_at_any_hour
from ladder_audit.engine.history import History
from ladder_audit.text import duration_of

WON, LOST = pl.col("score") == 1, pl.col("score") == 0
AS_CHALLENGER = pl.col("team") == pl.col("challenging_team")
"""Blank if the log does not say who challenged."""


def with_last_result(history: History, challenges: pl.DataFrame, player: str, among: pl.Expr) -> pl.DataFrame:
    """The challenges whose player in a column had finished a counted game of which `among` holds, with the last.

    Columns:
        earlier: That game, with its `earlier_game_id`, `earlier_end`, `earlier_end_latest` and `cited`: it in words.
        score, team, challenging_team: The player's part in it. These are what `among` may use.
        end_doubt: Why it may not have ended before the challenge, or for a forfeit, may not have been due.
    """
    theirs = pl.col("player").is_in(challenges[player].unique().implode())
    seats = history.view("seats").filter(theirs).drop_nulls("score")
    results = history.lookup(
        seats.select("ladder", "player", "game", "score", "team", "end_step").collect(), "challenging_team"
    )
    results = results.filter(among).rename({"player": player, "game": "earlier", "end_step": "step"}).sort("step")
    rows = challenges.sort("step").join_asof(
        results, on="step", by=["ladder", player], allow_exact_matches=False, check_sortedness=False
    )
    details = ("game_id", "in_log", "end", "end_latest", "end_step", "ended_at", "forfeited_by_leaving")
    rows = history.lookup(rows.drop_nulls("earlier"), *details, game="earlier", prefix="earlier_")
    no_end = pl.col("earlier_in_log") & pl.col("earlier_ended_at").is_null() & ~pl.col("earlier_forfeited_by_leaving")
    return rows.with_columns(
        cited=citation(history, "earlier"),
        other_games=pl.when("earlier_in_log").then("earlier_game_id"),
        end_doubt=pl.coalesce(
            pl.when(~pl.col("earlier_in_log")).then(history.doubt("earlier_end_step")),
            doubt(no_end, "the log does not say when the earlier game ended"),
            unless_at_any_hour((pl.col("earlier_end_latest") <= pl.col("at")).fill_null(True)),
        ),
    )


def unless_it_was_the_last(history: History, rows: pl.DataFrame) -> pl.Expr:
    """For the rows of `with_last_result`: why the challenger may have finished a game since, which the log lacks."""
    unseen = history.lookup(accepted_but_unseen(history).to_frame(), "ladder", *SIDES, "made_step", "closed_step")
    theirs = pl.concat(unseen.select("ladder", "made_step", "closed_step", challenger=side) for side in SIDES[:2])
    between = (pl.col("made_step") < pl.col("step")) & (pl.col("closed_step") > pl.col("earlier_end_step"))
    own = rows.select("ladder", "challenger", "step", "earlier_end_step").with_row_index()
    found = own.join(theirs, on=["ladder", "challenger"]).filter(between)["index"]
    return pl.coalesce(
        history.missing_rows("games", since="earlier_end", until="at", player="challenger"),
        doubt(pl.int_range(pl.len()).is_in(found.implode()), GAME_UNSEEN),
    )


def too_soon(history: History, rows: pl.DataFrame, setting: str, did: str) -> pl.DataFrame:
    """The rows of `with_last_result` that come within a setting's time. `did` is such as `{challenger} lost`."""
    wait, words, gap = history.setting(setting), format_setting(history, setting), pl.col("at") - pl.col("earlier_end")
    after = pl.format(f"{{}} after {did} {{cited}}", duration_of(gap))
    return rows.filter(gap < wait).with_columns(
        reason=pl.format(f"{did} {{cited}} less than {{}} before", words),
        lifts=pl.lit("when the wait is over"),
        lifts_at=pl.col("earlier_end") + wait,
        message=pl.format("{} {}; the wait is {}", WHO_CHALLENGED, after, words),
        evidence=pl.struct(gap=gap, earlier_ended_at="earlier_end", wait=wait),
        doubt=pl.coalesce("end_doubt", unless_at_any_hour(pl.col("at_latest") - pl.col("earlier_end") < wait)),
    )


def since_last(history: History, rows: pl.DataFrame, setting: str, did: str) -> pl.DataFrame:
    """The `measure` that goes with `too_soon`."""
    last = pl.format(f"{did} last on {{}},", local_date(history, "earlier_end"))
    return waited(history, rows, setting, "earlier_end", last)
