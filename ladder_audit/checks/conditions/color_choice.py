"""The higher player chooses color, except in a run of drawn challenges from just below."""

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import doubt, other_than, start_unknown
from ladder_audit.engine.history import History
from ladder_audit.log.log import extent
from ladder_audit.schemas import models
from ladder_audit.text import count_of


@check(
    "color-choice",
    Severity.BREACH,
    needs=["games.color_chooser"],
    wants=["games.started_at", "games.challenger"],
    setting="higher_chooses_color",
    relies_on=["vacations"],
    uses_rungs=True,
)
def color_choice(history: History) -> Findings:
    """Flag games in which the wrong player chose color.

    Excused if the log names the wrong chooser, or lacks an earlier game that passed the choice on.

    Flagged: bo, on rung 2, challenges ann, on rung 1, and chooses color.

    Not flagged: ann chooses, they draw, and bo chooses when his next game is a challenge to her.
    """
    higher = pl.when(pl.col("rung1_start") < pl.col("rung2_start")).then("player1").otherwise("player2")
    from_below = pl.col("adjacent") & pl.col("challenger").ne_missing(higher)
    ranked = history.view("games").filter("in_log", pl.col("rung1_start") != pl.col("rung2_start"))
    ranked = ranked.with_columns(higher=higher, lower=other_than(higher), from_below=from_below)
    games = _with_last_game(history, ranked.collect())
    codes = pl.col("player1", "player2").to_physical()
    games = games.sort("ladder", pl.min_horizontal(codes), pl.max_horizontal(codes), "start_step")
    same_places = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in ("ladder", "higher", "lower"))
    after_draw = (pl.col("result").shift() == models.DRAW) & (pl.col("end_step").shift() < pl.col("start_step"))
    at_once = pl.col("lowers_last_step") <= pl.col("end_step").shift()  # it is the challenger's next game
    games = games.with_columns(may_continue=(same_places & after_draw & at_once).fill_null(False))
    continues = (pl.col("may_continue") & pl.col("from_below") & pl.col("from_below").shift()).fill_null(False)
    games = games.with_columns(run=(~continues).cum_sum()).with_columns(
        after_a_draw=pl.col("may_continue").first().over("run"),
        run_since=pl.col("lowers_last_start").first().over("run"),
        draws_before=pl.int_range(pl.len()).over("run"),
        unnamed=pl.col("challenger").is_null().cum_max().over("run"),
        unproved=history.doubt().forward_fill().over("run"),
    )
    games = games.with_columns(entitled=pl.when(pl.col("draws_before") % 2 == 1).then("lower").otherwise("higher"))
    in_a_run = pl.col("draws_before") > 0
    after_draws = pl.format("after {} from immediately below", count_of(pl.col("draws_before"), "drawn challenge"))
    why = pl.when(in_a_run).then(after_draws).otherwise(pl.lit("as the higher player"))
    wrong = games.filter(pl.col("color_chooser") != pl.col("entitled"))
    wrong = history.rung_bounds(wrong, "start_step", "rung1_start", "rung2_start")
    apart = pl.col("rung1_start_best") != pl.col("rung2_start_best")
    unseen_until = history.of_ladder("unseen_until")
    before_the_log = unseen_until.is_not_null() & (pl.col("run_since") < unseen_until).fill_null(True)
    # A drawn game that the log lacks may have begun the run, or a missing absence have made the two neighbors.
    unseen_draw = history.missing_rows(
        "games", since=pl.col("run_since") - extent(history.log).game_lasts, until="start", player="lower"
    )
    return as_findings(
        wrong,
        pl.format("{color_chooser} chose color in game {game_id}, but the choice was {entitled}'s {}", why),
        at="start",
        players=["color_chooser", "entitled"],
        responsible="player",
        doubts=[
            pl.when("may_continue").then("unproved").otherwise(history.doubt(in_any_order=apart)),
            start_unknown(),
            doubt(
                pl.col("from_below") & before_the_log, "a drawn game from before the log may have given them the choice"
            ),
            doubt(pl.col("unnamed") & in_a_run, "the log does not say who challenged"),
        ],
        missing_rows=pl.coalesce(
            pl.when("from_below").then(unseen_draw),
            pl.when("after_a_draw").then(history.missing_rows("vacations", until="start")),
        ),
        rungs=pl.concat_list("rung1_start", "rung2_start"),
        draws_before="draws_before",
    )


def _with_last_game(history: History, games: pl.DataFrame) -> pl.DataFrame:
    """With the step and time at which the lower player had last started a game."""
    logged = history.view("games").filter("in_log")
    starts = pl.concat(
        logged.select("ladder", lower=side, lowers_last_step="start_step", lowers_last_start="start")
        for side in ("player1", "player2")
    )
    return games.sort("start_step").join_asof(
        starts.sort("lowers_last_step").collect(),
        left_on="start_step",
        right_on="lowers_last_step",
        by=["ladder", "lower"],
        allow_exact_matches=False,
        check_sortedness=False,
    )
