"""The commands that draw: `chart` and `report`."""

from typing import TYPE_CHECKING, Any

import click

from ladder_audit.cli import options as shared
from ladder_audit.cli.output import say
from ladder_audit.errors import LadderError

if TYPE_CHECKING:
    import altair as alt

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
@click.option("--since", metavar="TIME", help="The start of the period.")
@click.option("--until", metavar="TIME", help="Its end. A date means the end of that day.")
@click.option("--top", type=int, help="How many places a bump chart shows.  [default: 10]")
@click.option("--findings", is_flag=True, help="Audit the log, and flag the findings on the players' lines.")
@click.option("-o", "--output", required=True, type=shared.FILE, help="A .png, .svg or .html file.")
@shared.reading_options
def chart(**options: Any) -> None:
    """Draw rungs, ratings, findings, quotas or evidence."""
    from ladder_audit.present.charts import export

    kind = options["kind"]
    for name in ("player", *_PERIOD, "top", "findings"):
        if options[name] not in (None, ()) and options[name] is not False and name not in _KINDS[kind]:
            raise LadderError(f"--{name} does not apply to --kind {kind}. Leave it out.")
    if kind in ("findings", "defenses") and len(options["player"]) > 1:
        raise LadderError(f"--kind {kind} draws one player. Give --player once.")
    if kind == "evidence" and len(options["player"]) not in (0, 2):
        raise LadderError("--kind evidence draws a pair. Give --player twice, or leave it out for the strongest lead.")
    export.check_ending(options["output"])
    export.save(_drawn(kind, options), options["output"])
    say(f"wrote {options['output']}")


def _drawn(kind: str, options: shared.Options) -> "alt.LayerChart":
    from ladder_audit import charts

    players, ladder = options["player"] or None, options["ladder"]
    one, scope = players and players[0], {name: options[name] for name in ("ladder", *_PERIOD)}
    if kind == "findings":
        return charts.findings(shared.audited(options), one, ladder=ladder)
    source = shared.audited(options) if options["findings"] else shared.replayed(options)
    if kind == "evidence":
        return charts.evidence(source, players, ladder=ladder)
    if kind == "bump":
        return charts.bump(source, 10 if options["top"] is None else options["top"], **scope)
    if kind == "defenses":
        return charts.defenses(source, one, **scope)
    lines = {
        "trajectory": charts.trajectory,
        "ratings": charts.ratings,
        "vacation-days": charts.vacation_days,
        "published": charts.published,
    }
    return lines[kind](source, players, **scope)


@click.command()
@shared.replay_options()
@click.option("--player", metavar="NAME", help="Make it this player's case file.")
@click.option("--select", metavar="CHECK,…", multiple=True, help="Run only these checks.")
@click.option("--ignore", metavar="CHECK,…", multiple=True, help="Leave these checks out.")
@click.option("-o", "--output", required=True, type=shared.FILE, help="The .html file to write.")
@shared.reading_options
def report(**options: Any) -> None:
    """Write an audit as one HTML file that works offline.

    It exits with 0 whatever was found; `audit` is the command that fails on findings.
    """
    from ladder_audit.present.html import report as reporting

    reporting.check_ending(options["output"])
    audit = shared.audited(options, select=options["select"] or None, ignore=options["ignore"])
    say(f"wrote {reporting.report(audit, options['output'], player=options['player'])}")
