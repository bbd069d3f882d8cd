"""The command that ranks pairs of accounts: `suspects`."""

from typing import Any

import click

import ladder_audit as la
from ladder_audit.cli import options as shared
from ladder_audit.cli import running
from ladder_audit.cli.output import emit, say


@click.command()
@shared.replay_options()
@click.option("--pair", nargs=2, metavar="PLAYER PLAYER", help="Show all the evidence on these two.")
@click.option(
    "--top",
    type=click.IntRange(min=0),
    default=20,
    show_default=True,
    help="List pairs below the thresholds until there are this many.",
)
@click.option("--reveal", is_flag=True, help="Show addresses and device ids, which are otherwise numbered.")
@shared.output_options("text", "csv", "json")
@shared.reading_options
def suspects(**options: Any) -> None:
    """Rank pairs that may be one person, or may feed wins."""
    from ladder_audit.present.results.suspects import in_full, ranking

    history, form = running.replayed(options), running.chosen_format(options)
    found = la.suspects(history, **{name: options[name] for name in ("pair", "ladder", "top", "reveal")})
    if form == "csv":
        for check, _, reason in found.coverage.drop_nulls("reason").rows():
            say(f"{check}: {reason}")
        running.emit_table(found.evidence if options["pair"] else found.pairs, options, incomplete=history.incomplete)
    elif form == "json":
        emit(found.to_json(), options["output"])
    else:
        emit(in_full(found) if options["pair"] else ranking(found), options["output"])
