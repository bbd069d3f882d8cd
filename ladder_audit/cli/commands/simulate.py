"""The `simulate` command."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

import ladder_audit as la
from ladder_audit.cli import options as shared
from ladder_audit.cli import running
from ladder_audit.cli.output import say


def _counts(_: click.Context, option: click.Parameter, given: Sequence[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for item in given:
        name, has_count, times = (part.strip() for part in item.partition("="))
        if has_count and not (times.isdecimal() and len(times) < 10):
            raise click.BadParameter(f"write {option.metavar} with a whole number, not {item!r}.")
        counts[name] += int(times or 1)
    return counts


@click.command()
@click.option("--rules", metavar="NAME_OR_FILE", required=True, help="A preset (see `rules`) or a TOML file.")
@shared.set_option
@shared.plugin_option
@click.option("--players", type=int, metavar="N", help="How many take part.  [default: enough for the rules]")
@click.option("--days", type=int, metavar="N", help="How long the history is.  [default: by the rules]")
@click.option("--games", type=int, metavar="N", help="Or how many games it has.")
@click.option("--seed", type=int, metavar="N", default=0, show_default=True, help="The same seed gives the same log.")
@click.option("--plant", "faults", metavar="CHECK[=N]", multiple=True, callback=_counts, help="Break this rule.")
@click.option(
    "--cast",
    metavar="PART[=N]",
    multiple=True,
    callback=_counts,
    help="Add people, and logins: careless, careful, alternates, shadows, returners, friends, rings, favors, traders, "
    "households, families, couples, heirs, offices, campus, rivals or quitters.",
)
@click.option("--standings", is_flag=True, help="Publish a table each week, or after each club night.")
@click.option(
    "--side-ladders/--no-side-ladders", default=True, help="Where the rules have membership, add two ladders."
)
@click.option("-o", "--output", metavar="DIR", required=True, type=shared.FOLDER, help="The folder.")
def simulate(**options: Any) -> None:
    """Write a simulated log, with planted faults if asked."""
    from ladder_audit import text

    arguments = ("players", "days", "games", "seed", "faults", "cast", "standings", "side_ladders")
    made = la.simulate(running.chosen_rules(options), **{name: options[name] for name in arguments})
    made.write(options["output"])
    games, faults = text.count(made.tables["games"].height, "game"), text.count(made.planted.height, "fault")
    say(f"simulated {games}, with {faults} planted, in {options['output']}")
