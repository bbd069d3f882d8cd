"""The `audit` command."""

from typing import Any

import click

import ladder_audit as la
from ladder_audit.cli import batch_options, reports, running
from ladder_audit.cli import options as shared
from ladder_audit.cli.completion import check_names
from ladder_audit.cli.output import CLEAN, FINDINGS
from ladder_audit.errors import LadderError, warn
from ladder_audit.files import user_path

_CHECKS: dict[str, Any] = {"metavar": "CHECK,…", "multiple": True, "shell_complete": check_names}


class _Audit(click.Command):
    """A lost export takes its options file with it, and so fails before `audit` runs. The reports must say so."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except (LadderError, click.MissingParameter) as error:
            options = self.make_context(ctx.info_name, args, ctx.parent, resilient_parsing=True).params
            if not options["log"]:
                raise
            fault = error if isinstance(error, LadderError) else _missing(error, options["log"][0])
            reports.protect(wanted := reports.chosen(options), options)
            reports.write_failure(wanted, fault, options)
            raise fault from None


def _missing(error: click.MissingParameter, log: str) -> LadderError:
    is_lost = log != "-" and not user_path(log).exists() and not log.endswith("]")  # which would name a sheet
    cause = f"{log} does not exist, so no options file was found. " if is_lost else ""
    return LadderError(cause + error.format_message())


@click.command(cls=_Audit)
@shared.replay_options()
@click.option("--select", help="Run only these checks.", **_CHECKS)
@click.option("--ignore", help="Leave these checks out.", **_CHECKS)
@click.option(
    "--fail-on",
    type=click.Choice(["breach", "lead", "notice", "never"]),
    default="breach",
    show_default=True,
    help="Exit 1 on findings this severe or worse.",
)
@click.option("--baseline", type=shared.FILE, help="An earlier audit's JSON. Only new findings fail.")
@shared.waivers_option
@click.option("--require", help="Exit 2 unless these checks ran in full.", **_CHECKS)
@click.option("--all", "show_all", is_flag=True, help="In text, list every new finding, with its id.")
@click.option("--new-only", is_flag=True, help="Leave baseline, waived and ruled findings out of the reports.")
@click.option(
    "--format",
    "form",
    type=click.Choice(reports.FORMATS),
    help="Of a lone -o, or else of stdout.  [default: by the name of -o, else text]",
)
@click.option(
    "-o",
    "--output",
    "outputs",
    type=shared.FILE,
    multiple=True,
    help="Write to this file, not to stdout. Repeat it for more formats; - is stdout.",
)
@batch_options.scale_options
@shared.reading_options
def audit(**options: Any) -> int:
    """Check a log against a rule set."""
    from ladder_audit.auditing.gate.gate import Gate

    wanted, baseline = reports.chosen(options), options["baseline"]
    reports.protect(wanted, options)  # first, since even a failed audit writes its reports
    if any(report.renews(baseline) for report in wanted) and not baseline.exists():
        baseline = None  # it is being written for the first time
    choice = {"ladder": options["ladder"], "select": options["select"] or None, "ignore": options["ignore"]}
    try:
        rules = running.chosen_rules(options)
        gate = Gate.read(options["fail_on"], baseline, options["waivers"], options["require"])
        with batch_options.scaling(options) as scaled:
            log = batch_options.log_to_audit(options)
            result = la.audit(log, rules, **running.replaying(options), **choice, **scaled)
    except LadderError as error:
        reports.write_failure(wanted, error, options)
        raise
    for report in wanted:
        running.protect_sources(report.path, [*result.setup.log.origin.paths.values()])
    decision = gate.decide(result)
    reports.write(wanted, result, decision, options)
    warn(decision.warnings)
    if decision.refusal:
        raise LadderError(decision.refusal)
    return CLEAN if decision.passed else FINDINGS
