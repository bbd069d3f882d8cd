"""The `audit` command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import ladder_audit as la
from ladder_audit.cli import batch_options
from ladder_audit.cli import options as shared
from ladder_audit.cli.completion import check_names
from ladder_audit.cli.output import CLEAN, FINDINGS, emit, say
from ladder_audit.errors import LadderError, warn
from ladder_audit.messages import with_flags

_SAVED = ("xlsx", "duckdb")  # formats that hold the log too
_CHECKS: dict[str, Any] = {"metavar": "CHECK,…", "multiple": True, "shell_complete": check_names}


@click.command()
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
@shared.output_options("text", "json", "csv", "markdown", "junit", "sarif", "github", *_SAVED)
@batch_options.scale_options
@shared.reading_options
def audit(**options: Any) -> int:
    """Check a log against a rule set."""
    from ladder_audit.auditing.gate.gate import Gate
    from ladder_audit.present.ci import formats
    from ladder_audit.present.results.audit import NOT_IN_FULL, as_text

    rules, form, output = shared.chosen_rules(options), shared.chosen_format(options), options["output"]
    if form in _SAVED and not (output and output.suffix.lower() == f".{form}"):
        raise click.UsageError(f"--format {form} needs a file: give -o audit.{form}.")
    baseline = options["baseline"]
    renews = baseline and output and form == "json" and baseline.resolve() == output.resolve()
    if renews and not baseline.exists():
        baseline = None  # it is being written for the first time
    shared.protect_sources(output, [None if renews else baseline, options["waivers"]])
    gate = Gate.read(options["fail_on"], baseline, options["waivers"], options["require"])
    choice = {"ladder": options["ladder"], "select": options["select"] or None, "ignore": options["ignore"]}
    with _reporting_bad_rows(options, form), batch_options.scaling(options) as scaled:
        result = la.audit(batch_options.log_to_audit(options), rules, **shared.replaying(options), **choice, **scaled)
    decision = gate.decide(result)
    if form in _SAVED:
        say(f"wrote {result.save(output)}")
    elif form == "text":
        emit(as_text(decision, show_all=options["show_all"]), output)
    else:
        emit(formats.WRITERS[form](decision), output)
    if form == "csv":  # which has no place for these
        for check, status, reason in result.coverage.drop_nulls("reason").rows():
            say(f"{NOT_IN_FULL[status]}: {check}: {reason}")
        shared.note_assumptions(result.setup)
    if renews:
        say(f"wrote the baseline {output}, with {decision.findings.filter(status='new').height:,} more accepted")
    warn(decision.warnings)
    if decision.refusal:
        raise LadderError(decision.refusal)
    return CLEAN if decision.passed else FINDINGS


@contextmanager
def _reporting_bad_rows(options: shared.Options, form: str) -> Iterator[None]:
    """A broken export is a likely way for a nightly job to fail, so it shows where the findings would."""
    from ladder_audit.log.read.sources import common_folder
    from ladder_audit.present.ci import github, junit

    try:
        yield
    except la.BadRowsError as error:
        if form == "github":
            emit(github.write_bad_rows(error.problems, common_folder(options["log"]) or Path()), options["output"])
        elif form == "junit":
            emit(junit.write_bad_rows(with_flags(error)), options["output"])
        raise
