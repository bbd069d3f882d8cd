"""The commands that draw."""

from pathlib import Path
from typing import Any

import click

from ladder_audit.cli import options as shared
from ladder_audit.cli.output import say


@click.command()
@shared.replay_options()
@click.option("--player", "players", metavar="NAME", multiple=True, help="Whom to draw.  [default: the top five]")
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A .png, .svg or .html file."
)
@shared.reading_options
def chart(**options: Any) -> None:
    """Draw players' rungs, or ratings, over time."""
    from ladder_audit.present import charts

    history = shared.replayed(options)
    charts.save(charts.trajectory(history, options["players"] or None, ladder=options["ladder"]), options["output"])
    say(f"wrote {options['output']}")


COMMANDS = (chart,)
