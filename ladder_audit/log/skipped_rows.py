"""Record the bad rows that a load skipped, and clear those that a later export mends."""

import polars as pl

from ladder_audit import text
from ladder_audit.log.problems import PART, REJECTED_SCHEMA, ROW, SOURCE
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables


def _times(frame: pl.DataFrame) -> list[pl.Expr]:
    times = [pl.col(name) for name in ("at", "issued_at", "started_at", "ended_at") if name in frame.columns]
    return times or [pl.lit(None, models.TIME)]


def rejected_rows(problems: pl.DataFrame, tables: Tables) -> pl.DataFrame:
    """One row for each bad row, with its cells, and where in history it would have been."""
    found = [pl.DataFrame(schema=REJECTED_SCHEMA)]
    for (table,), own in problems.partition_by("table", as_dict=True).items():
        frame = tables[str(table)]
        cells = frame.filter(pl.col(ROW).is_in(own[ROW].implode())).select(
            ROW,
            row=pl.struct(pl.exclude(*SOURCE, ROW, PART).cast(pl.String)).struct.json_encode(),
            ladder=pl.col("ladder").cast(pl.String),
            at=pl.min_horizontal(_times(frame)),
            until=pl.max_horizontal(_times(frame)),
        )
        joined = pl.col("column", "value", "problem", "remedy").fill_null("").str.join(" | ")
        rows = own.group_by(ROW, maintain_order=True).agg(pl.col("table", "file", "line").first(), joined)
        found.append(rows.join(cells, on=ROW, maintain_order="left").select(REJECTED_SCHEMA.names()))
    return pl.concat(found)


def still_rejected(rejected: pl.DataFrame, tables: Tables, stored_parts: list[int]) -> pl.DataFrame:
    """A store's skipped rows, without those that this load brings in mended.

    A new row mends a skipped one if it has its game id, or stands on its line of a file of the same name and has
    its time. Where the time was the fault, it must have its first player.
    """
    rejected = rejected.with_row_index(ROW)
    for table in tables.keys() & set(rejected["table"]):
        new, own = tables[table].filter(~pl.col(PART).is_in(stored_parts)), rejected.filter(table=table)
        who = next((name for name in models.columns_holding(table, "player") if name in new.columns), "ladder")
        new = new.select(
            file=pl.col("source_file").cast(pl.String),
            line=pl.col("source_line").cast(pl.Int64),
            time=pl.min_horizontal(_times(new)),
            who=pl.col(who).cast(pl.String),
            ladder=pl.col("ladder").cast(pl.String),
            game_id=pl.col("game_id") if table == "games" else pl.lit(None, pl.String),
        )
        own = own.with_columns(
            was=pl.col("row").str.json_path_match(f"$.{who}"), game_id=pl.col("row").str.json_path_match("$.game_id")
        )
        same = (pl.col("at") == pl.col("time")) | (pl.col("at").is_null() & (pl.col("who") == pl.col("was")))
        mended = [own.join(new, on=["file", "line"]).filter(same), own.join(new, on=["ladder", "game_id"])]
        rejected = rejected.filter(~pl.col(ROW).is_in(pl.concat(rows[ROW] for rows in mended).implode()))
    return rejected.drop(ROW)


def lacking_rows(count: int) -> list[str]:
    """The warning, if any, for a store that has skipped this many rows."""
    return [f"the store lacks {text.count(count, 'bad row')}, listed in its table `rejected`"] if count else []
