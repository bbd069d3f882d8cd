"""The commands about logs themselves: `validate` and `load`."""

from pathlib import Path
from typing import Any

import click

import ladder_audit as la
from ladder_audit.cli.options import FILE, UserPath, log_argument, plugin_option, reading_options
from ladder_audit.cli.output import BAD_INPUT, CLEAN, emit, say
from ladder_audit.cli.running import reading
from ladder_audit.errors import LadderError, warn


@click.command()
@log_argument()
@click.option("--rules", metavar="NAME_OR_FILE", help="List only the checks of this rule set.")
@plugin_option
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--aliases", type=FILE, help="Save the suggested aliases to this new file, as CSV.")
@reading_options
def validate(log: tuple[str, ...], rules: str | None, form: str, aliases: Path | None, **options: Any) -> int:
    """Show how a log is read. It lists problems, likely misspellings, and the checks that the data allows."""
    from ladder_audit import text
    from ladder_audit.auditing.choosing import available_checks
    from ladder_audit.frames import as_csv
    from ladder_audit.log.loader import Loader
    from ladder_audit.present.readings import Validation

    if aliases and aliases.exists():
        raise LadderError(
            f"{aliases} exists, and is never overwritten. Give --aliases a new file. To read aliases from this one, "
            f"pass --table aliases={aliases}."
        )
    settings = la.rule_set(rules).settings if rules else None
    given = reading(options)
    loader = Loader(log, given.pop("tables"), given | {"skip_bad_rows": True})
    loaded = loader.log()
    needs = {
        name: [" or ".join(need.split("|")) for need in check.missing(loaded)]
        for name, check in available_checks().items()
        if settings is None or check.is_on(settings)
    }
    report = Validation(loaded, loader.bad_cells, loader.suggested_aliases(), needs, loader.warnings)
    emit(report.as_json() if form == "json" else report.as_text())
    if aliases:
        emit(as_csv(report.aliases), aliases)
    if report.problems.height:
        say(f"error: the log has {text.count(report.problems.height, 'problem')}.")
    elif loaded.games.is_empty():
        say("error: the log has no games.")
    return CLEAN if report.is_valid else BAD_INPUT


@click.command("load")
@log_argument(required=False)
@click.option("--into", required=True, metavar="STORE", type=UserPath(), help="A DuckDB file.")
@click.option(
    "--overlap",
    type=click.Choice(["replace", "keep"]),
    help="Where an export lacks stored games from its span of time: replace them, or keep both.",
)
@reading_options
def load_command(log: tuple[str, ...], into: Path, overlap: str | None, **options: Any) -> None:
    """Add logs to a store, creating it if need be. Rows that it already has count once."""
    from ladder_audit.log.store.appending import load_into
    from ladder_audit.present.readings import changes_text

    given = reading(options)
    if not log and not (given["tables"] and into.exists()):
        raise click.UsageError("give a LOG to load, or --table to add to a store that exists.")
    loaded, changes = load_into(into, log, given.pop("tables"), given | {"overlap": overlap})
    warn(loaded.warnings)
    emit(changes_text(into, changes))
