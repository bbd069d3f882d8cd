"""The `standings` command."""

from typing import Any

import click

from ladder_audit.cli import options as shared
from ladder_audit.cli.output import emit


@click.command()
@shared.replay_options()
@shared.output_options("text", "csv", "json")
@shared.reading_options
def standings(**options: Any) -> None:
    """Recompute the standings from a log."""
    from ladder_audit import frames
    from ladder_audit.present import tables, terminal

    history, form = shared.replayed(options), shared.chosen_format(options)
    table = history.standings(ladder=options["ladder"])
    if form == "text":
        emit(terminal.standings(history, table), options["output"])
    else:
        shared.note_assumptions(history)
        emit(tables.render(frames.marked(table, history.incomplete), form), options["output"])
