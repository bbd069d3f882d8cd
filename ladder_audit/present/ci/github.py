"""GitHub Actions annotations, on the log's own file and line."""

from typing import Any

from ladder_audit.auditing.gate.gate import NEW, RULED_ON, Decision
from ladder_audit.messages import with_flags
from ladder_audit.present.ci.failure import TITLE, Failure
from ladder_audit.present.ci.places import cited, located, weightiest
from ladder_audit.present.results.audit import NOT_IN_FULL
from ladder_audit.text import printable

MOST = 50  # annotations that GitHub keeps for a job
_LEVELS = {"breach": "error", "lead": "warning", "notice": "notice"}


def write(decision: Decision) -> str:
    new = weightiest(located(decision).filter(status=NEW))
    shown = new.head(MOST)
    lines = [_command("error", decision.refusal, title="Too little was checked")] if decision.refusal else []
    lines += map(_annotation, shown.filter("fails").to_dicts())
    # GitHub shows only the first ten of each level, so what is said of the whole audit precedes the lesser findings.
    lines += _the_rest(new.height)
    lines += [_command("warning", warning, title="ladder-audit") for warning in decision.warnings]
    for status, words in NOT_IN_FULL.items():
        if rows := decision.audit.coverage.filter(status=status).rows():
            reasons = "\n".join(f"{check}: {why}" for check, _, why in rows)
            lines.append(_command("notice", reasons, title=words.capitalize()))
    if len(ruled := decision.listed.filter(status=RULED_ON)["message"]):
        lines.append(_command("notice", "\n".join(map(printable, ruled)), title="Ruled on"))
    lines += map(_annotation, shown.filter(fails=False).to_dicts())
    return "\n".join([*lines, decision.audit.verdict, decision.summary])


def write_failure(failure: Failure) -> str:
    lines = [
        _command("error", row.message, **_place(row.path, row.line), title="Bad row") for row in failure.bad_rows(MOST)
    ]
    whole = [_command("error", "\n".join(failure.lines), title=TITLE)]
    return "\n".join([*(lines or whole), *_the_rest(failure.problems.height)])


def _annotation(row: dict[str, Any]) -> str:
    level, title = "error" if row["fails"] else _LEVELS[row["severity"]], f"{row['check']} ({row['severity']})"
    return _command(level, f"{cited(row)} [{row['id']}]", **_place(row["path"], row["source_line"]), title=title)


def _place(path: str | None, line: int | None) -> dict[str, object]:
    return {"file": path, "line": line} if path else {}


def _the_rest(total: int) -> list[str]:
    said = f"… and {total - MOST:,} more, of {total:,} in all. A .json report lists every one."
    return [_command("warning", said, title="Not annotated")] if total > MOST else []


def _command(level: str, message: str, **properties: object) -> str:
    def escaped(value: object) -> str:
        return printable(value).replace("%", "%25")

    given = (f"{name}={escaped(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items())
    lines = [with_flags(message)] if "file" in properties else with_flags(message).split("\n")
    return f"::{level} {','.join(given)}::{'%0A'.join(map(escaped, lines))}"
