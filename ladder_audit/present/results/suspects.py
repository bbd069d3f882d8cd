"""Show `Suspects`: as a ranking or in full for a terminal, and as tables for a notebook."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.investigate.suspects_result import CHECK_COLUMNS, Suspects, is_lead
from ladder_audit.present import tables
from ladder_audit.present.results import sections
from ladder_audit.present.results.sections import Section
from ladder_audit.present.terminal import heading
from ladder_audit.text import wrapped

_GAMES = 15  # the latest that are shown of one pair
_BITS = "Weights are in bits: 0 is even odds, and each bit doubles them. A lead is for a person to judge."


def one_line(found: Suspects) -> str:
    return f"<Suspects {sections.under(found.history)}: {found.verdict}>"


def as_html(found: Suspects) -> str:
    """Of one pair, the weights are folded away: the summary has the evidence in words."""
    title = Section(f"Suspects {sections.under(found.history)}", found.summary)
    figures = [Section("", found.pairs.drop("threshold", "feeding_threshold")), Section("", _BITS)]
    gaps = _not_in_full(found)
    if found.pairs.height != 1:
        return sections.as_html([title, *figures, gaps])
    figures.insert(1, Section("", found.evidence.drop("ladder", "main", "second")))
    return sections.as_html([title, gaps]) + sections.folded("The weights", figures)


def ranking(found: Suspects) -> str:
    """One line for each pair."""
    table = found.pairs.select(
        *(["ladder"] if len(found.history.log.ladders) > 1 else []),
        *("main", "second", pl.col("weight").alias("multi-account"), pl.col("feeding_weight").alias("win-feeding")),
        pl.when(pl.col("games") > 0).then(pl.format("{}-{} of {}", "wins", "losses", "games")).alias("record"),
        *("ring", "lead"),
    )
    lines = [heading("Suspects", found.history, found.history.until), ""]
    if table.height:
        lines += [tables.aligned(table), "", _BITS, "Add --pair PLAYER PLAYER for the evidence on two of them."]
    else:
        lines += ["Nothing in the log points to a pair of accounts."]
    return "\n".join([*lines, *_rings(found), *_gaps(found), "", found.verdict])


def in_full(found: Suspects) -> str:
    """Every signal, and the latest games, of one pair on each ladder that it shares."""
    summary = sections.as_text([Section("", found.summary)])
    lines = [heading("Suspects", found.history, found.history.until), "", summary]
    for pair in found.pairs.iter_rows(named=True):
        own = pl.col("ladder") == pair["ladder"]
        where = f" on {pair['ladder']}" if len(found.history.log.ladders) > 1 else ""
        role = " (likely main account)" if pair["lead"] else ""
        lines += ["", text.printable(f"{pair['main']}{role} and {pair['second']}{where}")]
        lines += [*(_judged(pair, check) for check in CHECK_COLUMNS), ""]
        lines += [*_evidence(found.evidence.filter(own), pair), *_games(found.games.filter(own))]
    return "\n".join([*lines, *_rings(found), *_gaps(found), "", _BITS])


def _judged(pair: dict[str, Any], check: str) -> str:
    weight, threshold = (pair[name] for name in CHECK_COLUMNS[check])
    if weight is None:
        return f"  {check}: too few games between them to weigh"
    if threshold is None:
        return f"  {check}: {weight:.2f} bits; this check is off"
    judgement = "a lead" if is_lead(pair, check) else "not a lead"
    return f"  {check}: {judgement} ({weight:.2f} bits; a lead needs {threshold:g})"


def _evidence(evidence: pl.DataFrame, pair: dict[str, Any]) -> Iterator[str]:
    def columns(signal: str, *weights: float | None) -> str:
        multi, feeding = ("" if weight is None else f"{weight:+.2f}" for weight in weights)
        return f"  {signal:<16}{multi:>7}{feeding:>9}  "

    yield f"  {'signal':<16}{'multi':>7}{'feeding':>9}  evidence"
    for signal, weight, feeding, sentence in evidence.select("signal", "weight", "feeding_weight", "sentence").rows():
        start = columns(signal, weight, feeding)
        yield wrapped(sentence, start, " " * len(start))
    yield columns("total", pair["weight"], pair["feeding_weight"]).rstrip()


def _games(games: pl.DataFrame) -> Iterator[str]:
    if games.is_empty():
        return
    shown = games.tail(_GAMES).select(
        pl.col("game_id").alias("game"),
        pl.col("ended_at").dt.strftime("%Y-%m-%d %H:%M").alias("ended (UTC)"),
        pl.col("winner").fill_null("(draw)"),
        *("plies", "termination", pl.when("quick").then(pl.lit("yes")).alias("quick")),
        pl.when(pl.col("climb") > 0).then("climb").alias("rungs gained"),
    )
    yield ""
    if games.height > _GAMES:
        yield f"  The last {_GAMES} of {games.height:,} games (--format json has all)"
    yield tables.aligned(shown.select(column.name for column in shown if column.count()), "  ")


def _rings(found: Suspects) -> list[str]:
    large = found.rings.filter(pl.col("players").list.len() > 2).select("ring", "players")
    rings = [wrapped(f"{ring}: {text.some(players, 20)}") for ring, players in large.rows()]
    return ["", "Rings of more than two", *rings] if rings else []


def _not_in_full(found: Suspects) -> Section:
    reasons = found.coverage.drop_nulls("reason").rows()
    return Section("Not checked in full", [f"{check}: {why}" for check, _, why in reasons])


def _gaps(found: Suspects) -> list[str]:
    gaps = sections.as_text([_not_in_full(found)])
    return ["", gaps] if gaps else []
