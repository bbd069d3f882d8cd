"""Which games were open when another started."""

import polars as pl

from ladder_audit.checks.definition import finding
from ladder_audit.checks.phrases import AT_START, SIDES, said, start_unknown, unless_at_any_hour
from ladder_audit.engine.history import History
from ladder_audit.text import count_of


def with_open_games(history: History, starting: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Add `open_games`, the ids of the `others` in each row's `group` that were open, and how many were `surely_open`.

    Each of the others is matched to a range of the sorted rows, so the work follows the size of the answer.
    """

    def place(step: str) -> pl.Expr:
        return pl.col("group").cast(pl.Int64) * 2**32 + pl.col(step)

    starting = starting.sort("group", "start_step").with_row_index("_row")
    places = pl.lit(starting.select(place("start_step")).to_series())
    span = pl.int_ranges(
        places.search_sorted(place("start_step"), "right"),
        places.search_sorted(place("end_step"), "left"),
        dtype=pl.UInt32,
    )
    found = others.select("game", "ladder", "start_step", _row=span).explode("_row").drop_nulls("_row")
    found = history.lookup(found, "game_id", "start_latest", "end")
    own = {name: pl.lit(starting[name]).gather("_row") for name in ("ladder", "start", "start_latest")}
    surely = (pl.col("start_latest") <= own["start"]) & (pl.col("end") >= own["start_latest"]).fill_null(True)
    found = found.filter(pl.col("ladder") == own["ladder"]).with_columns(surely=surely).sort("_row", "start_step")
    listed = found.group_by("_row").agg(open_games="game_id", surely_open=pl.col("surely").sum())
    return starting.join(listed, on="_row", maintain_order="left")


def over_cap(
    history: History, role: str, holder: pl.Expr, rival: pl.Expr, setting: str, responsible: str
) -> pl.DataFrame:
    """Games that started while the `holder` already had the most allowed open in this `role`."""
    games, cap = history.view("games").filter(pl.col("challenger").is_not_null()), history.setting(setting)
    over = games.filter(pl.col(f"{role}_open") >= cap, "in_log").select("game").collect()
    over = history.lookup(over, *AT_START, *SIDES).with_columns(holder=holder, rival=rival, group=holder.to_physical())
    others = games.select("game", "ladder", "start_step", "end_step", group=holder.to_physical())
    others = others.filter(pl.col("group").is_in(over["group"].unique().implode())) if over.height else others.head(0)
    held = pl.col("open_games").list.len()
    message = pl.format(
        f"{{}} started a game as {role} against {{}} with {{}} already open as {role}; the cap is {{}}",
        "holder",
        "rival",
        count_of(held, "game"),
        said(history, setting),
    )
    return with_open_games(history, over, others.collect()).select(
        finding(
            message,
            at="start",
            players=["holder", "rival"],
            games=["game_id", pl.col("open_games").list.tail(10)],
            responsible=responsible,
            doubts=[start_unknown(), unless_at_any_hour(pl.col("surely_open") >= cap)],
            open=held,
            cap=cap,
        )
    )
