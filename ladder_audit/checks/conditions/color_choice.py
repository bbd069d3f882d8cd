"""The higher player chooses color, except in a run of drawn challenges from just below."""

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import doubt, other_than, start_unknown
from ladder_audit.engine.history import History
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

    Flagged: bo, on rung 2, challenges ann, on rung 1, and chooses color.

    Not flagged: ann chooses, they draw, and bo chooses when he challenges her again.
    """
    higher = pl.when(pl.col("rung1_start") < pl.col("rung2_start")).then("player1").otherwise("player2")
    from_below = pl.col("adjacent") & pl.col("challenger").ne_missing(higher)
    games = history.view("games").filter("in_log", pl.col("rung1_start") != pl.col("rung2_start"))
    games = games.with_columns(higher=higher, lower=other_than(higher), from_below=from_below)
    codes = pl.col("player1", "player2").to_physical()
    games = games.sort("ladder", pl.min_horizontal(codes), pl.max_horizontal(codes), "start_step")
    same_places = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in ("ladder", "higher", "lower"))
    after_draw = (pl.col("result").shift() == models.DRAW) & (pl.col("end_step").shift() < pl.col("start_step"))
    continues = (same_places & after_draw & pl.col("from_below") & pl.col("from_below").shift()).fill_null(False)
    games = games.with_columns(run=(~continues).cum_sum()).with_columns(
        draws_before=pl.int_range(pl.len()).over("run"),
        unnamed=pl.col("challenger").is_null().cum_max().over("run"),
        unproved=history.doubt().forward_fill().over("run"),
    )
    games = games.with_columns(entitled=pl.when(pl.col("draws_before") % 2 == 1).then("lower").otherwise("higher"))
    in_a_run = pl.col("draws_before") > 0
    after_draws = pl.format("after {} from immediately below", count_of(pl.col("draws_before"), "drawn challenge"))
    why = pl.when(in_a_run).then(after_draws).otherwise(pl.lit("as the higher player"))
    return as_findings(
        games.filter(pl.col("color_chooser") != pl.col("entitled")),
        pl.format("{color_chooser} chose color in game {game_id}, but the choice was {entitled}'s {}", why),
        at="start",
        players=["color_chooser", "entitled"],
        responsible="player",
        doubts=[
            pl.col("unproved"),
            start_unknown(),
            doubt(pl.col("unnamed") & in_a_run, "the log does not say who challenged"),
        ],
        rungs=pl.concat_list("rung1_start", "rung2_start"),
        draws_before="draws_before",
    )
