"""Results as plain text for people."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.tables import aligned
from ladder_audit.text import wrapped

if TYPE_CHECKING:  # `standings` starts sooner without these
    from ladder_audit.auditing.gate.gate import Ruling
    from ladder_audit.club.cups import Cups

_SHOWN = 5


def heading(what: str, history: History) -> str:
    until = f", as of {history.until:%Y-%m-%d %H:%M} UTC" if history.until else ""
    skipped = f" (INCOMPLETE: {text.count(history.log.rejected.height, 'bad row')} skipped)" * history.incomplete
    return text.printable(f"{what} under {history.rules.name}{until}{skipped}")


def _assumptions(history: History) -> list[str]:
    return ["", "Assumed", *(wrapped(one, "  - ") for one in history.assumptions)] if history.assumptions else []


def _no_opening(history: History) -> list[str]:
    by_rung = pl.Series([settings.ranked_by == "rung" for settings in history.settings.each])
    if history.options.opens_between or not (by_rung & ~history.view("ladders").collect()["from_the_start"]).any():
        return []
    note = (
        "The log has no full opening order, so players enter at the bottom as they appear. If the ladder began "
        "otherwise, attach its order with --table players=FILE, with the columns player and rank."
    )
    return ["", wrapped(note, "", "")]


def standings(history: History, table: pl.DataFrame) -> str:
    table = table if len(history.log.ladders) > 1 else table.drop("ladder")
    return "\n".join([heading("Standings", history), "", aligned(table), *_no_opening(history), *_assumptions(history)])


def audit(ruling: "Ruling", *, show_all: bool = False) -> str:
    """Findings that are in the baseline or waived are only counted."""
    result = ruling.audit
    lines = [heading("Audit", result._outline), *_findings(ruling, show_all)]
    for status, title in (("partial", "Checked in part"), ("not_checked", "Not checked")):
        rows = result.coverage.filter(pl.col("status") == status).group_by("reason", maintain_order=True).agg("check")
        if rows.height:
            lines += [
                "",
                title,
                *(wrapped(f"{', '.join(checks)}: {reason}", "  - ") for reason, checks in rows.rows()),
            ]
    if len(checked := result.coverage.filter(pl.col("status") == "checked")["check"]):
        lines += ["", "Checked in full", wrapped(", ".join(checked), hanging="  ")]
    return "\n".join([*lines, *_assumptions(result._outline), "", result.verdict, *[ruling.summary] * ruling.accepts])


def _findings(ruling: "Ruling", show_all: bool) -> Iterator[str]:
    several = len(ruling.audit._outline.log.ladders) > 1
    for severity in ("breach", "lead", "notice"):
        found = ruling.findings.filter(severity=severity, status="new").sort("check", maintain_order=True)
        for (check,), group in found.partition_by("check", as_dict=True).items():
            yield f"\n{severity.upper()}  {text.printable(check)} ({group.height:,})"
            for row in (group if show_all else group.head(_SHOWN)).iter_rows(named=True):
                when = f"{row['at']:%Y-%m-%d %H:%M}  " if row["at"] else ""
                source = f" [{row['source_file']}:{row['source_line']}]" if row["source_file"] else ""
                ladder = f"({row['ladder']}) " if several and row["ladder"] else ""
                source += f" [{row['id']}]" * (show_all or ruling.accepts)
                yield wrapped(f"{ladder}{row['message']}{source}", f"  {when}", " " * (len(when) + 2))
            if not show_all and group.height > _SHOWN:
                yield f"  … and {group.height - _SHOWN:,} more (--all lists them)"


def cups(result: "Cups") -> str:
    lines = []
    for cup, form in result.fields.select("cup", "format").unique(maintain_order=True).rows():
        own = pl.col("cup") == cup
        table = result.tables.filter(own).join(
            result.fields.select("player", ladder_place="place"), on="player", maintain_order="left"
        )
        schedule = result.schedule.filter(own).drop("cup")
        lines += [text.printable(f"{cup} ({form})"), aligned(table.drop("cup"), "  "), "", aligned(schedule, "  "), ""]
    return "\n".join(lines)
