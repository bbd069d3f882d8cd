"""Show on each finding what an admin decided about it: a ruling in the log, or a waiver."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

import polars as pl

from ladder_audit.auditing.findings import as_pending
from ladder_audit.auditing.gate.waivers import read_waivers
from ladder_audit.engine.setup import Setup, day_of

WAIVED = "waived"
SHORTEST_ID = 6  # characters, where an id is cut short
_WRITTEN_ID = pl.col("finding").str.to_lowercase().str.strip_chars("[] ")
_PENALTIES = {
    "void": "{game} is void",
    "reverse": "the result of {game} is reversed",
    "bottom": "{player} goes to the bottom",
    "remove": "{player} is removed from the ladder",
    "drop 1": "{player} drops 1 rung",
}


def is_ruled_by(rulings: pl.DataFrame) -> pl.Expr:
    """Whether any of some rulings names each finding, by its id or the start of it."""
    ids = rulings.select(_WRITTEN_ID).to_series().drop_nulls()
    starts = (pl.col("id").str.starts_with(one) for one in ids if len(one) >= SHORTEST_ID)
    return pl.any_horizontal(pl.lit(False), *starts)


def in_words(setup: Setup, ruling: dict[str, Any], game: str | None = None) -> str:
    """`Upheld on 2025-04-10, and bo drops 3 rungs: second offence`. `game` is what to call its game, if not by id."""
    said = f"{ruling['decision'].capitalize()} on {day_of(setup, ruling['at'])}"
    if penalty := ruling["penalty"]:
        words = _PENALTIES.get(penalty, f"{{player}} drops {penalty.split()[-1]} rungs")
        said += ", and " + words.format(player=ruling["player"], game=game or f"game {ruling['game_id']}")
    return f"{said}: {ruling['note']}" if ruling["note"] else said


def with_rulings(setup: Setup, findings: pl.DataFrame) -> pl.DataFrame:
    """If the log has rulings, add the latest `decision` on each finding and its `note`, and all in its message."""
    if not setup.log.has("rulings"):
        return findings
    rows = []
    for ruling, ids in _with_ids(setup, findings):
        for id, game in findings.filter(pl.col("id").is_in(ids)).select("id", pl.col("games").list.first()).rows():
            words = in_words(setup, ruling, "the flagged game" if game == ruling["game_id"] else None)
            rows.append((id, ruling["decision"], ruling["note"], words))
    return _marked(findings, rows)


def unmatched(setup: Setup, findings: pl.DataFrame) -> Iterator[str]:
    """A warning for each ruling that names no finding of a whole audit."""
    for ruling, ids in _with_ids(setup, findings):
        if not ids:
            place = f"{ruling['source_file']} line {ruling['source_line']}"
            yield f"{place}: no finding has the id {ruling['finding']!r}, so this ruling is shown on none"


def with_waivers(findings: pl.DataFrame, file: str | os.PathLike[str]) -> pl.DataFrame:
    """As `with_rulings`, for the waivers in force. Their `decision` is `waived`, unless there is a ruling too."""
    today = datetime.now(UTC).date()
    rows = [
        (one.id, WAIVED, one.reason, f"Waived{f' until {one.expires}' if one.expires else ''}: {one.reason}")
        for one in read_waivers(file)
        if not one.has_expired(today)
    ]
    return _marked(findings, rows)


def _with_ids(setup: Setup, findings: pl.DataFrame) -> Iterator[tuple[dict[str, Any], list[str]]]:
    pending = cache(lambda: as_pending(setup, findings))  # a ruling on a challenge holds for its game
    for ruling in setup.rulings.drop_nulls("finding").iter_slices(1):
        is_ruled = is_ruled_by(ruling)
        ids = findings.filter(is_ruled)["id"].to_list() or pending().filter(is_ruled)["now"].to_list()
        yield ruling.row(0, named=True), ids if len(ids) == 1 else []


def _marked(findings: pl.DataFrame, decided: Sequence[tuple[str, str, str | None, str]]) -> pl.DataFrame:
    rows = pl.DataFrame(decided, dict.fromkeys(("id", "decision", "note", "words"), pl.String), orient="row")
    rows = rows.group_by("id").agg(pl.col("decision", "note").last(), pl.col("words").str.join(". "))
    both = findings.join(rows, on="id", how="left", maintain_order="left")
    return both.with_columns(
        *(pl.coalesce(f"^{name}(_right)?$").alias(name) for name in ("decision", "note")),
        message=pl.concat_str("message", "words", separator=". ", ignore_nulls=True),
    ).select(*dict.fromkeys([*findings.columns, "decision", "note"]))
