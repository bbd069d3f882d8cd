"""The commands that draw: `chart` and `report`."""

from typing import Any

import click

import ladder_audit as la
from ladder_audit.cli import options as shared
from ladder_audit.cli import running
from ladder_audit.cli.output import say
from ladder_audit.errors import LadderError

_OF_ONE_PLAYER = ("findings", "defenses")
_PERIOD = ("since", "until")
# Each kind, and the options that apply to it.
_KINDS = {
    "trajectory": ("player", *_PERIOD, "findings"),
    "ratings": ("player", *_PERIOD, "findings"),
    "bump": ("top", *_PERIOD),
    "findings": ("player",),
    "vacation-days": ("player", *_PERIOD),
    "defenses": ("player", *_PERIOD),
    "evidence": ("player",),
    "published": ("player", *_PERIOD),
}


@click.command()
@shared.replay_options()
@click.option(
    "--kind", type=click.Choice(list(_KINDS)), default="trajectory", show_default=True, help="Which chart to draw."
)
@click.option("--player", metavar="NAME", multiple=True, help="Whom to draw; repeat it for more.")
@shared.period_options
@click.option("--top", type=int, help="How many places a bump chart shows.  [default: 10]")
@click.option("--findings", is_flag=True, help="Audit the log, and flag the findings on the players' lines.")
@click.option("-o", "--output", required=True, type=shared.FILE, help="A .png, .svg or .html file.")
@shared.reading_options
def chart(**options: Any) -> None:
    """Draw rungs, ratings, findings, quotas or evidence."""
    from ladder_audit.present.charts import export

    kind, players = options["kind"], options["player"]
    for name in ("player", *_PERIOD, "top", "findings"):
        if options[name] not in (None, ()) and options[name] is not False and name not in _KINDS[kind]:
            raise LadderError(f"--{name} does not apply to --kind {kind}. Leave it out.")
    if kind in _OF_ONE_PLAYER and len(players) > 1:
        raise LadderError(f"--kind {kind} draws one player. Give --player once.")
    if kind == "evidence" and len(players) not in (0, 2):
        raise LadderError("--kind evidence draws a pair. Give --player twice, or leave it out for the strongest lead.")
    export.check_ending(options["output"])
    source = running.audited(options) if options["findings"] or kind == "findings" else running.replayed(options)
    whom = [players[0] if kind in _OF_ONE_PLAYER else players] if players else []
    scope = {name: options[name] for name in ("ladder", *_PERIOD, "top") if options[name] is not None}
    draw = getattr(la.charts, kind.replace("-", "_"))
    export.save(draw(source, *whom, **scope), options["output"])
    say(f"wrote {options['output']}")


@click.command()
@shared.replay_options()
@click.option("--player", metavar="NAME", help="Make it a case file on this player.")
@click.option("--pair", metavar="NAME NAME", nargs=2, help="Make it a case file on these two.")
@click.option("--finding", metavar="ID", help="Make it a case file on this finding.")
@shared.about_option
@shared.period_options
@click.option("--note", metavar="TEXT", help="A covering note for the case file.")
@click.option("--accounts", is_flag=True, help="Put the evidence on second accounts into the case file.")
@shared.waivers_option
@click.option("--select", metavar="CHECK,…", multiple=True, help="Run only these checks.")
@click.option("--ignore", metavar="CHECK,…", multiple=True, help="Leave these checks out.")
@click.option("-o", "--output", required=True, type=shared.FILE, help="The .html file to write.")
@shared.reading_options
def report(**options: Any) -> None:
    """Write an audit, or a case file, as one HTML file that works offline.

    It exits with 0 whatever was found; `audit` is the command that fails on findings.
    """
    from ladder_audit.present.html import report as reporting

    reporting.check_ending(options["output"])
    audit = running.audited(options, select=options["select"] or None, ignore=options["ignore"])
    case = {name: options[name] for name in ("player", "pair", "finding", "about", *_PERIOD, "note", "accounts")}
    say(f"wrote {reporting.report(audit, options['output'], **case)}")
