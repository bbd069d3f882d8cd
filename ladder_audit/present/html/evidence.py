"""Findings as a report lists them, each with its evidence and its games."""

import json
import re
from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.checks.definition import Severity
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import zone_of
from ladder_audit.present.html.cells import Table, cell, label

MOST_FINDINGS = 3_000  # beyond this a browser is slow to open and to filter the page
_MOST_GAMES = 12
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")
_RESPONSIBLE = {"player": "the player", "operator": "the site or its admin", "unknown": "not known"}
_GAME_HEADERS = ("game", "started", "ended", "players (rung at the start)", "result", "ending", "source")


class Listing(NamedTuple):
    findings: list[dict[str, Any]]
    checks: list[str]
    total: int


def listing(audit: Audit) -> Listing:
    """Worst first, then by check and time."""
    history, zone = audit.history, zone_of(audit.history)
    severity = pl.col("severity").cast(pl.Enum(Severity))
    # Where there are too many, each check and severity gives its latest in turn, so that a rare kind is never lost.
    turn = (pl.len() - pl.int_range(pl.len())).over("severity", "check")
    rows = audit.findings.sort("at", maintain_order=True).sort(turn, severity, maintain_order=True).head(MOST_FINDINGS)
    rows = rows.sort(severity, "check", "at", "id")
    games = _games(history, rows["games"].list.head(_MOST_GAMES).explode().drop_nulls())
    findings = []
    for row in rows.iter_rows(named=True):
        facts, tables = _evidence(json.loads(row["evidence"]), zone)
        played = [
            game for one in row["games"][:_MOST_GAMES] for ladder, game in games[one] if row["ladder"] in (None, ladder)
        ]
        if played:
            tables["games"] = _table(_GAME_HEADERS, played, max(len(row["games"]) - _MOST_GAMES, 0))
        basics = {
            "players": cell(row["players"], zone),
            "ladder": row["ladder"] if len(history.log.ladders) > 1 else None,
            "responsible": _RESPONSIBLE.get(row["responsible"], row["responsible"]),
        }
        source = {"source": row["source_file"] and _source(row["source_file"], row["source_line"]), "id": row["id"]}
        known = [(name, value) for part in (basics, facts, source) for name, value in part.items() if value]
        words = [row["message"], row["check"], row["id"], basics["ladder"] or "", *row["players"], *row["games"]]
        when = cell(row["at"], zone)
        findings.append(
            {"decision": None}
            | row
            | {"when": when, "facts": known, "tables": tables, "words": " ".join([when, *words])}
        )
    return Listing(findings, rows["check"].unique().sort().to_list(), audit.findings.height)


def _source(file: str, line: int | None) -> str:
    return file if line is None else f"{file}, line {line}"


def _evidence(evidence: dict[str, Any], zone: str) -> tuple[dict[str, str], dict[str, Table]]:
    facts, tables = {}, {}
    for name, value in evidence.items():
        if value and isinstance(value, list) and all(isinstance(item, dict) for item in value):
            rows = [[cell(item.get(key), zone) for key in value[0]] for item in value]
            tables[label(name)] = _table(tuple(map(label, value[0])), rows)
        elif name.endswith("_seconds") and isinstance(value, int | float):
            facts[label(name.removesuffix("_seconds"))] = _span(int(value))
        else:
            is_instant = isinstance(value, str) and _INSTANT.fullmatch(value)
            facts[label(name)] = cell(datetime.fromisoformat(value) if is_instant else value, zone)
    return facts, tables


def _span(seconds: int) -> str:
    """A duration in every unit, since this is what a disputed finding is checked against."""
    parts, rest = [], abs(seconds)
    for unit, size in text.UNITS:
        number, rest = divmod(rest, size)
        if number:
            parts.append(text.count(number, unit))
    return ("-" if seconds < 0 else "") + (" ".join(parts) or "0 seconds")


def _table(headers: tuple[str, ...], rows: list[list[str]], left_out: int = 0) -> Table:
    used = [place for place in range(len(headers)) if any(row[place] for row in rows)]
    kept = [[row[place] for place in used] for row in rows]
    return Table([headers[place] for place in used], [False] * len(used), kept, left_out)


def _games(history: History, ids: pl.Series) -> dict[str, list[tuple[str, list[str]]]]:
    """For each id, the ladder and the cells of each game that has it."""

    def side(number: int) -> pl.Expr:
        team = pl.concat_str(f"player{number}", f"partner{number}", separator=" and ", ignore_nulls=True)
        return pl.concat_str(team, pl.format("({})", f"rung{number}_start"), separator=" ", ignore_nulls=True)

    games = history.view("all_games").filter(pl.col("game_id").is_in(ids.implode()), "in_log")
    games = games.select(
        *("ladder", "source_file", "source_line", "game_id", "started_at"),
        pl.when(pl.col("ended_at").is_not_null() | pl.col("forfeited_by_leaving")).then("end"),
        pl.when(pl.col("player1").is_not_null()).then(pl.format("{} v {}", side(1), side(2))).alias("players"),
        *("result", "termination"),
    )
    found, zone = defaultdict(list), zone_of(history)
    for ladder, file, line, *values in games.collect().rows():
        found[values[0]].append((ladder, [*(cell(value, zone) for value in values), _source(file or "", line)]))
    return found
