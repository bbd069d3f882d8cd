"""The outputs of `audit`: which format goes to which file, and writing them all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

import ladder_audit as la
from ladder_audit.cli import running
from ladder_audit.cli.output import STDOUT, emit, say
from ladder_audit.errors import LadderError, warn
from ladder_audit.files import absolute, user_path

if TYPE_CHECKING:
    from ladder_audit.auditing.gate.gate import Decision

SAVED = ("xlsx", "duckdb")  # formats that hold the log too
FORMATS = ("text", "json", "csv", "markdown", "junit", "sarif", "github", *SAVED)


class Report(NamedTuple):
    form: str
    path: Path

    def renews(self, baseline: Path | None) -> bool:
        return self.form == "json" and baseline is not None and baseline.resolve() == self.path.resolve()

    def is_baseline(self, baseline: Path | None) -> bool:
        """Such a file gets every finding, or else is left as it was."""
        return self.renews(baseline) or (self.form == "json" and "baseline" in self.path.name.lower())

    def may_be_in(self, log: Sequence[str]) -> bool:
        """Of a log that could not be read, it is not known which files were its own."""
        folders = [absolute(user_path(source)) for source in log]
        return self.form in ("text", "json", "csv") and self.path.is_file() and absolute(self.path).parent in folders


def chosen(options: running.Options) -> list[Report]:
    """`--format` is that of a lone output. Several go by their endings, and `--format` is then that of stdout."""
    given, paths = options["form"], list(dict.fromkeys(options["outputs"])) or [STDOUT]
    reports = {path: running.format_by_ending(path, FORMATS) or "text" for path in paths}
    if given:
        place = paths[0] if len(paths) == 1 else STDOUT
        if running.format_by_ending(place, FORMATS) not in (None, given):
            warn([f"{place} is written as {given}. To print that, and write the file as its ending says, add -o -"])
        reports[place] = given
    for path, form in reports.items():
        if form in SAVED and path.suffix.lower() != f".{form}":
            raise click.UsageError(f"--format {form} needs a file: give -o audit.{form}.")
    return [Report(form, path) for path, form in reports.items()]


def protect(reports: Sequence[Report], options: running.Options) -> None:
    """Refuse to write over any input but a baseline that is being renewed."""
    for report in reports:
        inputs = [*running.inputs(options), options["waivers"], options["baseline"]]
        renewed = report.path.resolve() if report.renews(options["baseline"]) else None
        running.protect_sources(report.path, [one for one in inputs if one and Path(one).resolve() != renewed])


def write(reports: Sequence[Report], audit: "la.Audit", decision: "Decision", options: running.Options) -> None:
    from ladder_audit.present.ci import formats, sarif
    from ladder_audit.present.results.audit import NOT_IN_FULL, as_text

    def write_one(report: Report) -> None:
        shown = replace(decision, new_only=options["new_only"] and not report.is_baseline(options["baseline"]))
        if decision.refusal and report.is_baseline(options["baseline"]):
            say(f"did not write {report.path}")
            return
        if report.form in SAVED:
            say(f"wrote {audit.save(report.path)}")
        elif report.form == "text":
            emit(as_text(shown, show_all=options["show_all"]), report.path)
        else:
            emit(formats.FORMATS[report.form].write(shown), report.path)
        if report.form == "sarif":
            warn(sarif.cautions(shown))
        if report.renews(options["baseline"]):
            old, more = decision.gate.baseline, decision.findings.filter(status="new").height
            gone = len(old.findings.keys() - set(decision.findings["id"])) if old else 0
            dropped = f", and without {gone:,} that this audit did not find" if gone else ""
            say(f"wrote the baseline {report.path}, with {more:,} more accepted{dropped}")

    if all(report.form == "csv" for report in reports):  # which has no place for these
        for check, status, reason in audit.coverage.drop_nulls("reason").rows():
            say(f"{NOT_IN_FULL[status]}: {check}: {reason}")
        running.note_assumptions(audit.setup)
    if not decision.passed and all(report.path != STDOUT for report in reports):
        say(decision.summary)
    if faults := _faults_in_writing(reports, write_one):
        raise LadderError("\n".join(faults))


def write_failure(reports: Sequence[Report], error: LadderError, options: running.Options) -> None:
    """A broken export is a likely way for a nightly job to fail, so it shows where the findings would."""
    from ladder_audit.log.read.sources import common_folder
    from ladder_audit.present.ci import formats
    from ladder_audit.present.ci.failure import Failure

    failure = Failure(error, common_folder(options["log"]) or Path())

    def write_one(report: Report) -> None:
        # `--fail-on never -o FILE.json` is how a baseline is made.
        may_be_baseline = report.form == "json" and options["fail_on"] == "never" and report.path.is_file()
        is_kept = may_be_baseline or report.is_baseline(options["baseline"]) or report.may_be_in(options["log"])
        if report.form in SAVED or is_kept:
            say(f"did not write {report.path}")
        elif report != ("text", STDOUT):  # which would repeat what goes to stderr
            emit(formats.FORMATS[report.form].write_failure(failure), report.path)

    for fault in _faults_in_writing(reports, write_one):
        say(f"error: {fault}")


def _faults_in_writing(reports: Sequence[Report], write_one: Callable[[Report], None]) -> list[str]:
    """One file that cannot be written does not hold up the others."""
    faults = []
    for report in reports:
        try:
            write_one(report)
        except LadderError as error:
            faults.append(str(error))
    return faults
