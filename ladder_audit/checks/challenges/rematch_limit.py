"""A pair may have only so many games counted."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.checks.phrases import AT_START, either, said, start_unknown, unless_at_any_hour, unless_from_the_start
from ladder_audit.engine.history import History
from ladder_audit.schemas import models
from ladder_audit.text import duration_of

_MOST_TRIALS = 40  # each is a replay


@check(
    "rematch-limit",
    Severity.BREACH,
    needs=[TIMES],
    wants=["games.started_at"],
    setting="rematch_wait",
    relies_on=["games"],
    uses_rungs=True,
)
def rematch_limit(history: History) -> Findings:
    """Flag games that may not count, because the pair started a counted game too shortly before.

    Playing one is legal, and the replay leaves it out. It is a breach if the log says that it counted or the published
    standings show it, a notice if the log says that it did not, and otherwise a lead.
    """
    games = (
        history.view("games")
        .drop_nulls("rematch_of")
        .filter(pl.col("result") != models.VOID)
        .select("game", "rematch_of")
        .collect()
    )
    games = history.lookup(games, *AT_START, "player1", "player2", "counted", "end_step", "rung1_start", "rung2_start")
    games = history.lookup(games, "game_id", "start", "started_at", "counted", game="rematch_of", prefix="earlier_")
    wait, gap = history.setting("rematch_wait"), pl.col("start") - pl.col("earlier_start")
    shown = pl.col("game").is_in(_shown_to_count(history, games))
    counted = pl.col("counted").fill_null(False) | shown
    outcome = (
        pl.when(shown)
        .then(pl.lit("but the published standings show that it counted"))
        .when("counted")
        .then(pl.lit("but the log says that it counted"))
        .when(~pl.col("counted"))
        .then(pl.lit("and it was rightly not counted"))
        .otherwise(pl.lit("and the log does not say whether it counted"))
    )
    early = pl.col("earlier_counted").is_null() & (pl.col("earlier_start") - wait < history.of_ladder("first_at"))
    return games.select(
        finding(
            pl.format(
                "{} and {} started a game {} after their game {} started; within {} it may not count, {}",
                "player1",
                "player2",
                duration_of(gap),
                "earlier_game_id",
                said(history, "rematch_wait"),
                outcome,
            ),
            at="start",
            players=["player1", "player2"],
            games=["game_id", "earlier_game_id"],
            responsible=either(counted | ~pl.col("counted"), "operator", "unknown"),
            severity=pl.when(counted)
            .then(pl.lit("breach"))
            .otherwise(either(pl.col("counted").is_null(), "lead", "notice")),
            doubts=[
                start_unknown(),
                start_unknown("earlier_started_at"),
                unless_at_any_hour(pl.col("start_latest") - pl.col("earlier_start") < wait),
                # The table that shows it counted also vouches for the rungs.
                pl.when(history.setting("rematch_top").is_not_null() & ~shown).then(history.doubt()),
                unless_from_the_start(history, early & ~shown, "the earlier game may itself have been a rematch"),
            ],
            gap=gap,
            counted="counted",
            rungs=pl.concat_list("rung1_start", "rung2_start"),
        )
    )


def _shown_to_count(history: History, games: pl.DataFrame) -> list[int]:
    """Rematches without which a published table cannot be reproduced, and with which it is."""
    differing = _differing_tables(history)
    if differing.is_empty():
        return []
    tables = history.view("published").collect().select("ladder", "step").unique().sort("step")
    suspects = (
        games.filter(pl.col("counted").is_null() | pl.col("counted"))
        .sort("end_step")
        .join_asof(tables, left_on="end_step", right_on="step", by="ladder", strategy="forward", check_sortedness=False)
        .filter(pl.col("step").is_in(differing.implode()))
        .group_by("step", maintain_order=True)
        .agg("game")
    )
    shown: list[int] = []
    trials = 0

    def reproduces(step: int, counted: list[int]) -> bool:
        nonlocal trials
        trials += 1
        return step not in _differing_tables(history.replayed_with(allowed_rematches=frozenset(shown + counted)))

    for step, candidates in suspects.rows():
        if trials + 2 * len(candidates) + 1 > _MOST_TRIALS:
            continue
        if reproduces(step, candidates):
            shown += [
                game
                for game in candidates
                if len(candidates) == 1 or not reproduces(step, [other for other in candidates if other != game])
            ]
        elif len(candidates) > 1 and len(alone := [game for game in candidates if reproduces(step, [game])]) == 1:
            shown += alone
    return shown


def _differing_tables(history: History) -> pl.Series:
    return history.view("published").collect().filter("differs")["step"].unique()
