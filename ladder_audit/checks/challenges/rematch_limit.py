"""A pair may have only so many games counted."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.checks.citing import citation
from ladder_audit.checks.definition import TIMES
from ladder_audit.checks.limits import limit, waited
from ladder_audit.checks.pairs import PAIR, games_between, with_last_game
from ladder_audit.checks.phrases import (
    format_setting,
    local_date,
    start_unknown,
    unless_at_any_hour,
    unless_from_the_start,
)
from ladder_audit.engine.history import History
from ladder_audit.schemas import models
from ladder_audit.text import duration_of, either

_MOST_TRIALS = 40  # each is a replay


def _rematches(history: History) -> pl.DataFrame:
    games = history.view("games").filter(pl.col("rematch_of").is_not_null(), pl.col("result") != models.VOID)
    return games.select("game").collect()


def _cautions(history: History, _: pl.DataFrame) -> Iterator[str]:
    if history.log.has(models.BARE_DATES):
        yield "the log has bare dates, so a wait may end up to a day later than shown"


def _measure(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    starts = history.lookup(challenges, "start", "start_step").with_columns(at="start", step="start_step")
    counted = history.lookup(games_between(history, challenges, "played"), "counts").filter("counts")
    rows = history.lookup(with_last_game(starts, counted, "start_step"), "start", game="earlier", prefix="earlier_")
    last = pl.format("their last counted game had started on {},", local_date(history, "earlier_start"))
    return waited(history, rows, "rematch_wait", "earlier_start", last)


@limit(
    "rematch-limit",
    setting="rematch_wait",
    needs={TIMES: "waits"},
    wants=["games.started_at"],
    uses_rungs=True,
    doubts=["start"],
    candidates=_rematches,
    cautions=_cautions,
    measure=_measure,
)
def rematch_limit(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag games that may not count, because the pair started a counted game too shortly before.

    Playing one is legal, and the replay leaves it out. It is a breach if the log says that it counted or the published
    standings show it, a notice if the log says that it did not, and otherwise a lead.

    Excused if the game was not counted, the earlier one was not, or one of their start times is wrong.

    Flagged: With a wait of 24 hours, ann and bo start a counted game at noon, and another that evening.

    Not flagged: They start the second at noon the next day.
    """
    # The replay has decided this for every game, since it must leave rematches out.
    played = history.lookup(challenges, "rematch_of", "start", "start_latest", "start_step")
    played = played.with_columns(at="start", at_latest="start_latest", step="start_step")  # and it goes by starts
    played = played.select(*challenges.columns, earlier=pl.col("rematch_of").cast(pl.UInt32))
    rows = pl.concat(
        [played.drop_nulls("earlier"), _would_not_count(history, challenges.filter(pl.col("game").is_null()))],
        how="diagonal",
    )

    rows = history.lookup(rows, "player1", "player2", "counted", "end_step", "rung1_start", "rung2_start")
    rows = history.lookup(rows, "game_id", "start", "started_at", "counted", game="earlier", prefix="earlier_")
    wait, words = history.setting("rematch_wait"), format_setting(history, "rematch_wait")
    began = pl.col("earlier_start")
    gap, shown = pl.col("at") - began, pl.col("game").is_in(_shown_to_count(history, rows))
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
    early = pl.col("earlier_counted").is_null() & (began - wait < history.of_ladder("first_at"))
    earlier, top = citation(history, "earlier", before_id=""), history.setting("rematch_top")
    rows = history.rung_bounds(rows, "step", "rung1_start", "rung2_start")
    worst = pl.min_horizontal("rung1_start_worst", "rung2_start_worst")
    surely_at_the_top = pl.min_horizontal(worst, "ladder_size") <= top
    return rows.lazy().with_columns(
        reason=pl.format("a game would not count: {} started less than {} before", earlier, words),
        lifts=pl.lit("when the wait is over"),
        lifts_at=began + wait,
        against_all=False,
        message=pl.format(
            "{} and {} started a game {} after their game {} started; within {} it may not count, {}",
            *("player1", "player2", duration_of(gap), "earlier_game_id", words, outcome),
        ),
        players=pl.concat_list("player1", "player2"),
        other_games="earlier_game_id",
        responsible=either(counted | ~pl.col("counted"), "operator", "unknown"),
        severity=pl.when(counted)
        .then(pl.lit("breach"))
        .otherwise(either(pl.col("counted").is_null(), "lead", "notice")),
        evidence=pl.struct(gap=gap, counted="counted", rungs=pl.concat_list("rung1_start", "rung2_start")),
        doubt=pl.coalesce(
            start_unknown("earlier_started_at"),
            unless_at_any_hour(pl.col("at_latest") - began < wait),
            # The table that shows it counted also vouches for the rungs.
            pl.when(top.is_not_null() & ~shown).then(history.doubt("step", in_any_order=surely_at_the_top)),
            unless_from_the_start(history, early & ~shown, "the earlier game may itself have been a rematch"),
        ),
        missing_rows=pl.when(pl.col("earlier_counted").is_null() & ~shown).then(
            history.missing_rows("games", since=began - wait, until=began, player=["challenger", "defender"])
        ),
    )


def _would_not_count(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """The replay's rule, for challenges that have no game."""
    top = history.setting("rematch_top")
    challenges = challenges.filter(top.is_null() | (pl.min_horizontal("challenger_rung", "defender_rung") <= top))
    if challenges.is_empty():
        return challenges
    details = ("counts", "counted", "rematch_of", "result", "termination", "challenging_team")
    games = history.lookup(games_between(history, challenges, "played"), *details)
    lost_as_challenger = pl.col("result").to_physical() == 1 - pl.col("challenging_team")
    challengers_timeout = history.settings.value(lambda settings: settings.timeout_rules[0])
    # A game that a timeout will void counts for as long as it is open.
    until_voided = (
        (pl.when(lost_as_challenger).then(challengers_timeout).otherwise(history.setting("on_timeout")) == "void")
        & (pl.col("termination") == "timeout")
        & (pl.col("result") != models.VOID)
        & pl.col("counted").fill_null(True)
        & pl.col("rematch_of").is_null()
        & (pl.col("end_step") >= pl.col("step"))
    )
    games = games.join(challenges.select("ladder", PAIR, "step"), on=["ladder", "pair"])
    rows = with_last_game(challenges, games.filter(pl.col("counts") | until_voided), "start_step")
    rows = history.lookup(rows, "start", game="earlier")
    return rows.filter(pl.col("at") - pl.col("start") < history.setting("rematch_wait"))


def _shown_to_count(history: History, games: pl.DataFrame) -> list[int]:
    """Rematches without which a published table cannot be reproduced, and with which it is."""
    differing = _differing_tables(history)
    if differing.is_empty():
        return []
    tables = history.view("published").select("ladder", "step").unique().sort("step").collect()
    suspects = (
        games.filter(pl.col("game").is_not_null(), pl.col("counted").fill_null(True))
        .select("ladder", "game", "end_step")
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
    return history.view("published").filter("differs").select("step").unique().collect()["step"]
