"""The commands that replay a log: `standings` and `audit`."""

from typing import Any

import click

from ladder_audit.cli import options as shared
from ladder_audit.cli import scale
from ladder_audit.cli.output import CLEAN, FINDINGS, emit
from ladder_audit.errors import LadderError


@click.command()
@shared.replay_options()
@shared.format_option("text", "csv", "json")
@shared.output_option
@shared.reading_options
def standings(**options: Any) -> None:
    """Recompute the standings from a log."""
    from ladder_audit import tables
    from ladder_audit.present import terminal

    history, form = shared.replayed(options), shared.chosen_format(options)
    table = history.standings(ladder=options["ladder"])
    if form == "text":
        emit(terminal.standings(history, table), options["output"])
    else:
        shared.note_assumptions(history)
        emit(tables.render(tables.marked(table, history.incomplete), form), options["output"])


@click.command()
@shared.replay_options()
@click.option("--select", metavar="CHECK,…", multiple=True, help="Run only these checks.")
@click.option("--ignore", metavar="CHECK,…", multiple=True, help="Leave these checks out.")
@click.option(
    "--fail-on",
    type=click.Choice(["breach", "lead", "notice", "never"]),
    default="breach",
    show_default=True,
    help="Exit 1 on findings this severe or worse.",
)
@click.option(
    "--all", "show_all", is_flag=True, help="In text, list every finding and not the first few of each check."
)
@scale.scale_options
@shared.format_option("text", "json")
@shared.output_option
@shared.reading_options
def audit(**options: Any) -> int:
    """Check a log against a rule set."""
    from ladder_audit import checks
    from ladder_audit.present import terminal

    rules = shared.chosen_rules(options)
    choice = {"ladder": options["ladder"], "select": options["select"] or None, "ignore": options["ignore"]}
    with scale.scaling(options) as scaled:
        result = checks.audit(scale.log_to_audit(options), rules, **shared.replaying(options), **choice, **scaled)
    as_text = shared.chosen_format(options) == "text"
    emit(terminal.audit(result, show_all=options["show_all"]) if as_text else result.to_json(), options["output"])
    if (result.coverage["status"] == "not_checked").all():
        reasons = "".join(f"\n  {check}: {reason}" for check, _, reason in result.coverage.rows())
        raise LadderError(
            f"no check could run on this log under {rules.name}, so it is not known to be clean.{reasons}"
        )
    return FINDINGS if options["fail_on"] != "never" and result.at_least(options["fail_on"]).height else CLEAN
