"""The `sql` command."""

import re
from typing import Any

import click

from ladder_audit.cli import options as shared
from ladder_audit.cli import running
from ladder_audit.errors import LadderError

_NEED_RULES = re.compile(r"(?i)\b(findings|coverage|ranking|ledger|replayed_games|rating_changes)\b")


@click.command()
@shared.replay_options(required=False)
@click.argument("statement", metavar="QUERY", is_eager=True)
@shared.output_options("text", "csv", "json")
@shared.reading_options
def sql(statement: str, **options: Any) -> None:
    """Run DuckDB SQL over a log's tables.

    With --rules it also sees the audit: findings, coverage, ranking, ledger, replayed_games and rating_changes.
    """
    from ladder_audit.present import tables

    if options["rules"]:
        audit = running.audited(options)
        running.note_assumptions(audit.setup)
        rows, incomplete = audit.sql(statement), audit.incomplete
    else:
        if needless := [name for name in ("ladder", "as_of", "from_table", "settings") if options[name]]:
            flag = {"from_table": "from", "settings": "set"}.get(needless[0], needless[0].replace("_", "-"))
            raise click.UsageError(f"--{flag} applies to a replay, so it needs --rules.")
        log = running.read_log(options)
        try:
            rows, incomplete = log.sql(statement), log.incomplete
        except LadderError as error:
            if table := _NEED_RULES.search(statement):
                raise LadderError(f"{error}\nThe table {table[0]} comes from a replay: give --rules.") from error
            raise
    running.emit_table(tables.plain(rows, running.chosen_format(options)), options, incomplete=incomplete)
