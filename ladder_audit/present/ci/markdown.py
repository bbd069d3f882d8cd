"""Markdown, for a job's summary or a comment."""

import html
import re
from collections.abc import Iterable, Iterator

from ladder_audit import text
from ladder_audit.auditing.gate.gate import NEW, RULED_ON, Decision
from ladder_audit.auditing.ruled import WAIVED
from ladder_audit.present.ci.failure import TITLE, Failure

MOST = 1_000  # rows in a table; GitHub refuses a summary above 1 MiB
_MARKUP = re.compile(r"[\\`*_\[\]|~$]")
# GitHub makes links and mentions of these after it has undone any escapes. A word joiner breaks them up unseen.
_LINKED = re.compile(r"@|:(?=//|[a-z_+-]+:)|(?<=www)\.|#(?=\d)", re.IGNORECASE)


def write(decision: Decision) -> str:
    audit, new = decision.audit, decision.findings.filter(status=NEW)
    lines = [f"## Audit under {escaped(audit.rules.name)}", "", f"**{decision.summary}.** {audit.verdict}."]
    for severity, title in (("breach", "Breaches"), ("lead", "Leads"), ("notice", "Notices")):
        found = new.filter(severity=severity)
        rows = (
            (
                *(row["check"], row["ladder"], row["at"] and f"{row['at']:%Y-%m-%d %H:%M}", row["message"]),
                *(row["source_file"] and f"{row['source_file']}:{row['source_line']}", row["id"]),
            )
            for row in found.head(MOST).iter_rows(named=True)
        )
        lines += _table(title, ("Check", "Ladder", "Time (UTC)", "Finding", "Source", "Id"), rows)
        if found.height > MOST:
            lines += ["", f"… and {found.height - MOST:,} more, which `--format csv` lists."]
    ruled = decision.listed.filter(status=RULED_ON).select("id", "severity", "message").tail(MOST).rows()
    lines += _table("Ruled on", ("Id", "Severity", "Finding and ruling"), ruled)
    waived = decision.listed.filter(status=WAIVED).select("id", "message").rows()
    waivers = ((id, message, decision.waivers[id].reason, decision.waivers[id].expires) for id, message in waived)
    lines += _table("Waived", ("Id", "Finding", "Reason", "Expires"), waivers)
    stale = ((waiver.id, waiver.reason, why) for waiver, why in decision.stale.items())
    lines += _table("Stale waivers", ("Id", "Reason", "Stale because"), stale)
    lines += _table("Required, but not run in full", ("Check", "Why"), decision.unmet.items())
    coverage = ((check, status.replace("_", " "), reason) for check, status, reason in audit.coverage.rows())
    lines += _table("Coverage", ("Check", "Status", "Why"), coverage)
    if audit.assumptions:
        lines += ["", "### Assumed", "", *(f"- {escaped(one)}" for one in audit.assumptions)]
    return "\n".join(lines)


def write_failure(failure: Failure) -> str:
    lines = (f"- {escaped(line.strip())}" if line.startswith(" ") else f"\n{escaped(line)}\n" for line in failure.lines)
    return "\n".join([f"## {TITLE}", *lines])


def _table(title: str, headers: tuple[str, ...], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    if body := [f"| {' | '.join(escaped(cell or '') for cell in row)} |" for row in rows]:
        yield from ("", f"### {title}", "", f"| {' | '.join(headers)} |", "|" + "---|" * len(headers), *body)


def escaped(words: object) -> str:
    unlinked = _LINKED.sub("\\g<0>\u2060", text.printable(words))
    return html.escape(_MARKUP.sub(r"\\\g<0>", unlinked), quote=False)
