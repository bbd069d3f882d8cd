"""GitHub Actions annotations, on the log's own file and line."""

from pathlib import Path

import polars as pl

from ladder_audit.auditing.gate.gate import NEW, RULED_ON, Decision
from ladder_audit.log.problems import describe_problems
from ladder_audit.messages import with_flags
from ladder_audit.present.ci.places import cited, from_here, located
from ladder_audit.present.results.audit import NOT_IN_FULL
from ladder_audit.text import printable

_MOST_BAD_ROWS = 50
_LEVELS = {"breach": "error", "lead": "warning", "notice": "notice"}


def write(decision: Decision) -> str:
    lines = [_command("error", decision.refusal, title="Too little was checked")] if decision.refusal else []
    # GitHub shows only the first few of each level.
    for row in located(decision).filter(status=NEW).sort("fails", descending=True, maintain_order=True).to_dicts():
        place = {"file": row["path"], "line": row["source_line"]} if row["path"] else {}
        level = "error" if row["fails"] else _LEVELS[row["severity"]]
        title = f"{row['check']} ({row['severity']})"
        lines.append(_command(level, f"{cited(row)} [{row['id']}]", **place, title=title))
    if len(ruled := decision.findings.filter(status=RULED_ON)["message"]):
        lines.append(_command("notice", "\n".join(map(printable, ruled)), title="Ruled on"))
    lines += [_command("warning", warning, title="ladder-audit") for warning in decision.warnings]
    for status, words in NOT_IN_FULL.items():
        if rows := decision.audit.coverage.filter(status=status).rows():
            reasons = "\n".join(f"{check}: {why}" for check, _, why in rows)
            lines.append(_command("notice", reasons, title=words.capitalize()))
    return "\n".join([*lines, decision.audit.verdict, decision.summary])


def write_bad_rows(problems: pl.DataFrame, folder: Path) -> str:
    lines = []
    for row in problems.head(_MOST_BAD_ROWS).iter_rows(named=True):
        (said,), path = describe_problems(pl.DataFrame([row], problems.schema)), from_here(folder / row["file"])
        place = {"file": path, "line": row["line"]} if path else {}
        lines.append(_command("error", said, **place, title="Bad row"))
    return "\n".join(lines)


def _command(level: str, message: str, **properties: object) -> str:
    def escaped(value: object) -> str:
        return printable(value).replace("%", "%25")

    given = (f"{name}={escaped(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items())
    lines = [with_flags(message)] if "file" in properties else with_flags(message).split("\n")
    return f"::{level} {','.join(given)}::{'%0A'.join(map(escaped, lines))}"
