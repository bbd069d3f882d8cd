"""The commands for a club's director: `pair` and `cups`."""

import json
from typing import Any

import click

import ladder_audit as la
from ladder_audit.cli import options as shared
from ladder_audit.cli import running
from ladder_audit.cli.output import emit


@click.command()
@shared.replay_options("dgcc")
@click.option("--present", metavar="NAME,…", multiple=True, help="Who is here.  [default: those who signed in]")
@click.option("--night", metavar="DATE", help="The night to pair.  [default: the next]")
@click.option("--seed", type=int, default=0, help="Changes the lots for first colors.")
@shared.output_options("text", "csv", "json")
@shared.reading_options
def pair(**options: Any) -> None:
    """Propose a club night's pairings and colors."""
    history = running.replayed(options)
    # A name such as "Lasker, E." is one player if the log knows it.
    is_player = history.log.names.find
    present = [name for given in options["present"] for name in ([given] if is_player(given) else given.split(","))]
    boards = la.pair(history, present or None, night=options["night"], ladder=options["ladder"], seed=options["seed"])
    running.note_assumptions(history)
    running.emit_table(boards, options, incomplete=history.incomplete)


@click.command()
@shared.replay_options("dgcc")
@shared.output_options("text", "json")
@shared.reading_options
def cups(**options: Any) -> None:
    """Give the cups' fields, schedules and tables."""
    from ladder_audit import frames
    from ladder_audit.present import terminal

    history = running.replayed(options)
    result = la.cups(history, ladder=options["ladder"])
    running.note_assumptions(history)
    if running.chosen_format(options) == "text":
        emit(terminal.cups(result), options["output"])
    else:
        parts = {name: frames.records(frame) for name, frame in vars(result).items()}
        emit(json.dumps({"incomplete": history.incomplete} | parts, indent=2), options["output"])
