"""Compare the wins, losses and draws in published tables with the replay's."""

from collections.abc import Iterable

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.log.recognize.synonyms import SYNONYMS
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.reasons import Reason
from ladder_audit.reconciling.tables import PublishedTable, as_known_at
from ladder_audit.schemas.models import RECORD

_WHO = ["ladder", "player"]
_UNKNOWN = (
    "some published records were not compared, since earlier ones are not known; give players.wins, or pass --complete"
)
RECORD_DOUBT = "the keeper may count other games in a record, or start it afresh"


def compare_records(
    history: History, published: pl.DataFrame, tables: Iterable[PublishedTable]
) -> tuple[pl.DataFrame, list[Reason]]:
    """The figures of these tables that differ, and why any were not compared.

    Each is its row of `published`, with the `measure`, its `published` and `replayed` value, and whether the difference
    `is_new` since the player's last table.
    """
    headers = {
        header: name for name in RECORD for header in published.columns if squeeze(header) in SYNONYMS["players"][name]
    }
    found = [published.clear().with_columns(measure=pl.lit(""), published=pl.lit(0.0), replayed=pl.lit(0.0))]
    corrected_at = history.view("corrections").select("at").collect()["at"]
    for table in tables if headers else ():
        then = as_known_at(history, table, corrected_at).standings_at_tick(
            table.tick, history.log.ladders[table.ladder]
        )
        rows = published.slice(table.first_row, len(table.players))
        for header, name in headers.items():
            own = (
                pl.col("player")
                .cast(pl.String)
                .replace_strict(then["player"], then[name], default=None, return_dtype=pl.Float64)
            )
            found.append(
                rows.with_columns(
                    measure=pl.lit(name), published=pl.col(header).cast(pl.Float64, strict=False), replayed=own
                )
            )
    rows = pl.concat(found).drop_nulls(["published", "replayed"])
    opened = history.view("opening").filter(pl.col("wins").is_not_null() | (pl.col("games") == 0)).collect()
    known = rows if history.options.complete else rows.join(opened, on=_WHO, how="semi", maintain_order="left")
    excess = pl.col("published") - pl.col("replayed")
    known = known.with_columns(is_new=excess != excess.shift(fill_value=0).over(*_WHO, "measure"))
    unproved = rows.join(known, on=_WHO, how="anti").filter(excess != 0)
    return known.filter(excess != 0), [_UNKNOWN] if unproved.height else []


def record_differences(rows: pl.DataFrame) -> str:
    """`ada with 3 wins (replay: 4)`, for the first few rows of one table."""
    figures = rows.head(3).select("player", "published", "measure", "replayed").rows()
    listed = ", ".join(
        f"{player} with {theirs:g} {measure} (replay: {ours:g})" for player, theirs, measure, ours in figures
    )
    return listed + (f" and {text.count(rows.height - 3, 'more difference')}" if rows.height > 3 else "")
