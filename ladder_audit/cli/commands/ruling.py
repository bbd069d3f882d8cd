"""The `ruling` command."""

from pathlib import Path
from typing import Any

import click

import ladder_audit as la
from ladder_audit.cli import options as shared
from ladder_audit.cli import running
from ladder_audit.cli.output import say

PENALTY = ("penalty", "player", "game", "at")
penalty_options = shared.together(
    click.option("--penalty", metavar="WHAT", help="void or reverse the game; 'drop N', bottom or remove the player."),
    click.option("--player", metavar="NAME", help="Whom the ruling is about, and whom a penalty moves."),
    click.option("--game", metavar="ID", help="The game that the ruling is about."),
    click.option("--at", metavar="TIME", help="When it is decided. A date means its end.  [default: now]"),
)


@click.command()
@shared.replay_options()
@click.option("--decision", type=click.Choice(["upheld", "dismissed"]), required=True, help="What was decided.")
@click.option("--finding", metavar="ID", help="The finding that was ruled on. `audit --all` lists the ids.")
@penalty_options
@click.option("--note", metavar="TEXT", help="The reason, shown wherever the finding or the move is.")
@click.option("--to", type=click.Path(path_type=Path), help="The log's folder, file or store, if not the first LOG.")
@shared.reading_options
def ruling(**options: Any) -> None:
    """Record a decision on a finding or a complaint. `compare --penalty` previews a penalty."""
    source = running.resumed(options) if options["finding"] is None else running.audited(options)
    given = {name: options[name] for name in ("finding", *PENALTY, "note", "ladder", "to")}
    say(f"the ruling is in {la.add_ruling(source, options['decision'], **given)}")
