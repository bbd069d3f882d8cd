"""From the rows that a check returns to findings with a severity, evidence and a stable id."""

import hashlib
from functools import partial

import polars as pl

from ladder_audit import text
from ladder_audit.checks.definition import Check, Severity, with_doubt_in_words
from ladder_audit.checks.limits import PENDING_KEY
from ladder_audit.engine.setup import Setup
from ladder_audit.errors import LadderError
from ladder_audit.schemas.models import TIME

_NAMES = pl.List(pl.String)
SCHEMA: dict[str, pl.DataType] = {
    "id": pl.String(),
    "check": pl.String(),
    "severity": pl.String(),
    "ladder": pl.String(),
    "at": TIME,
    "players": _NAMES,
    "games": _NAMES,
    "message": pl.String(),
    "responsible": pl.String(),
    "source_file": pl.String(),
    "source_line": pl.Int64(),
    "evidence": pl.String(),
}
NO_FINDINGS = pl.DataFrame(schema=SCHEMA)
_OPTIONAL = {
    **dict.fromkeys(("doubt", "missing_rows", "key"), pl.String()),
    "key_only": pl.Boolean(),
    **{name: dtype for name, dtype in SCHEMA.items() if name not in ("id", "check", "message", "evidence")},
}


def findings_of(check: Check, returned: object, setup: Setup, openings: pl.DataFrame) -> pl.DataFrame:
    """`openings` has the `opened_at` of each `ladder` that was opened from a published table."""
    if not isinstance(returned, pl.DataFrame | pl.LazyFrame) or "message" not in returned.collect_schema():
        raise LadderError(f"the check {check.name} must return a Polars frame with a `message` column.")
    rows = with_doubt_in_words(returned.lazy().collect())
    if rows.is_empty():
        return NO_FINDINGS
    says_what_it_lacks = "missing_rows" in rows.columns
    rows = _with_every_column(rows, setup).join(openings, on="ladder", how="left", maintain_order="left")
    # Only on ladders that have the rule, and nothing from before the table that the replay opened from.
    after_opening = (pl.col("at") > pl.col("opened_at")).fill_null(True)
    rows = rows.filter(setup.settings.value(check.is_on).fill_null(True), after_opening)
    if check.relies_on and not says_what_it_lacks:
        rows = rows.with_columns(
            missing_rows=pl.coalesce(setup.missing_rows(one, until="at") for one in check.relies_on)
        )
    rows = _without_hearsay(rows, setup).with_columns(
        doubt=pl.coalesce("missing_rows", "doubt", _skipped_rows(check, setup)),
        severity=pl.col("severity").fill_null(check.severity.value),
    )
    if stray := set(rows["severity"]) - set(Severity):
        raise LadderError(f"the check {check.name} gave the severity {min(stray)!r}. Use breach, lead or notice.")
    unproved = pl.col("doubt").is_not_null() & (pl.col("severity") == Severity.BREACH.value)
    rows = rows.with_columns(check=pl.lit(check.name))
    rows = rows.with_columns(
        id=_ids(setup, rows),
        severity=pl.when(unproved).then(pl.lit(Severity.LEAD.value)).otherwise("severity"),
        message=pl.when(unproved)
        .then(pl.format("{message}. Only a lead, because {doubt}"))
        .otherwise(pl.coalesce(pl.format("{message}. But {missing_rows}"), "message")),
        responsible=pl.col("responsible").fill_null("unknown"),
    )
    return rows.select(pl.col(name).cast(dtype) for name, dtype in SCHEMA.items())


def _with_every_column(rows: pl.DataFrame, setup: Setup) -> pl.DataFrame:
    for plural, singulars in (("players", ("player", "player1", "player2")), ("games", ("game_id",))):
        given = [name for name in singulars if name in rows.columns]
        if plural not in rows.columns and given:
            rows = rows.with_columns(pl.concat_list(pl.col(given).cast(pl.String)).alias(plural)).drop(given)
    evidence = [_as_evidence(name, dtype) for name, dtype in rows.schema.items() if name not in (*_OPTIONAL, "message")]
    blanks = {name: pl.lit(None) for name in _OPTIONAL if name not in rows.columns}
    rows = rows.with_columns(**blanks).select(
        pl.col("message").cast(pl.String),
        *(pl.col(name).cast(dtype) for name, dtype in _OPTIONAL.items()),
        evidence=pl.struct(evidence).struct.json_encode() if evidence else pl.lit("{}"),
    )
    only_ladder = setup.log.ladders[0] if len(setup.log.ladders) == 1 else None
    return rows.with_columns(
        pl.col("players", "games").fill_null([]).list.drop_nulls().list.unique(maintain_order=True),
        pl.col("ladder").fill_null(pl.lit(only_ladder, pl.String)).cast(setup.log.names.ladders, strict=False),
    )


def _as_evidence(name: str, dtype: pl.DataType) -> pl.Expr:
    if dtype == pl.Datetime:
        return pl.col(name).dt.convert_time_zone("UTC").dt.strftime(text.ISO_FORMAT)
    if dtype == pl.Duration:
        return pl.col(name).dt.total_seconds().alias(f"{name}_seconds")
    return pl.col(name).cast(pl.String) if dtype.is_temporal() or dtype in (pl.Enum, pl.Categorical) else pl.col(name)


def _without_hearsay(rows: pl.DataFrame, setup: Setup) -> pl.DataFrame:
    """In one player's export, what the others lack is not even a lead."""
    for player in {spot.spares for spot in setup.blind_spots if spot.spares}:
        is_shown = pl.col("players").list.contains(player) | (pl.col("games").list.len() > 0)
        rows = rows.filter(is_shown | pl.col("missing_rows").is_null())
    return rows


def _skipped_rows(check: Check, setup: Setup) -> pl.Expr:
    skipped = setup.log.rejected.filter(pl.col("table").is_in([*check.relies_on, "ladders", "corrections", "rulings"]))
    if skipped.is_empty():
        return pl.lit(None, pl.String)
    affected = pl.col("ladder").cast(pl.String).is_in(skipped["ladder"].implode()) | skipped["ladder"].has_nulls()
    return pl.when(affected | (check.scope != "ladder")).then(pl.lit("a bad row was skipped that could explain it"))


def as_pending(setup: Setup, findings: pl.DataFrame) -> pl.DataFrame:
    """Each `id` that a limit's finding may have had while its challenge had no game, with the one that it has `now`."""
    rows = findings.with_columns(defender=pl.col("players").list.head(2)).explode("defender").drop_nulls("defender")
    rows = rows.with_columns(games=pl.lit([], _NAMES), key=PENDING_KEY, key_only=False)
    return rows.select(id=_ids(setup, rows), now="id")


def _ids(setup: Setup, rows: pl.DataFrame) -> pl.Series:
    """From the offending game, or else the player and the time. A player's key outlasts a rename."""
    names = setup.log.names
    player = pl.col("players").list.first()
    key = pl.lit(names.player_keys).gather(player.cast(names.players, strict=False).to_physical())
    who = pl.when(pl.col("key_only").ne_missing(True)).then(pl.coalesce(key, player))
    when = pl.when(pl.col("key").is_null()).then(pl.col("at").dt.strftime(text.ISO_FORMAT))
    as_lines = partial(pl.concat_str, separator="\n", ignore_nulls=True)
    subject = pl.coalesce(pl.col("games").list.first(), as_lines(who, when))
    named = rows.select("message", name=as_lines("check", pl.col("ladder").cast(pl.String), subject, "key"))
    numbered = named.select(as_lines("name", pl.col("message").rank("ordinal").over("name").fill_null(0))).to_series()
    return pl.Series([hashlib.blake2b(name.encode(), digest_size=8).hexdigest() for name in numbered], dtype=pl.String)
