"""JUnit XML, with a test for each check."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.gate.gate import NEW, Decision
from ladder_audit.present.ci.failure import Failure
from ladder_audit.present.results.audit import NOT_IN_FULL

_NOT_XML = re.compile("[\ufffe\uffff]")


def write(decision: Decision) -> str:
    audit = decision.audit
    notes = [audit.verdict, decision.summary, *decision.warnings, *(f"Assumed: {one}" for one in audit.assumptions)]
    return _document(audit.rules.name, list(_cases(decision)), notes)


def write_failure(failure: Failure) -> str:
    case = _lacking("the log", "error", failure.lines[0].rstrip(":"))
    case[0].text = "\n".join(map(_safe, failure.lines))
    return _document("reading", [case], [])


def _document(name: str, cases: list[Element], notes: list[str]) -> str:
    def with_a(tag: str) -> str:
        return str(sum(case.find(tag) is not None for case in cases))

    counts = {"tests": str(len(cases)), "failures": with_a("failure"), "errors": with_a("error")}
    root = Element("testsuites", counts, name="ladder-audit")  # Jenkins's schema allows no `skipped` here
    suite = SubElement(root, "testsuite", counts, skipped=with_a("skipped"), name=_safe(name))
    suite.extend(cases)
    SubElement(suite, "system-out").text = "\n".join(map(_safe, notes))
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode")


def _cases(decision: Decision) -> Iterator[Element]:
    coverage, unmet = decision.audit.coverage, decision.unmet
    for check, status, reason in coverage.rows():
        case, found = _case(check), decision.listed.filter(check=check)
        if (failing := found.filter("fails")).height:
            said = f"{text.count(failing.height, 'finding')}: {failing['message'][0]}"
            SubElement(case, "failure", message=_safe(said), type=failing["severity"][0]).text = _listed(failing)
        tag = "error" if check in unmet else "skipped"
        if status == "not_checked":
            SubElement(case, tag, message=_safe(f"{NOT_IN_FULL[status]}: {reason}"))
        if (others := found.filter(~pl.col("fails"))).height:
            SubElement(case, "system-out").text = _listed(others)
        yield case
        if status == "partial":  # so that what the log cannot show never counts as a pass
            yield _lacking(f"{check} (in full)", tag, f"{NOT_IN_FULL[status]}: {reason}")
    for check, why in unmet.items():
        if check not in coverage["check"]:
            yield _lacking(check, "error", f"{NOT_IN_FULL['not_checked']}: {why}")
    if decision.refusal and not unmet:
        yield _lacking("any check", "error", "no check could run on this log")


def _case(name: str) -> Element:
    return Element("testcase", classname="ladder-audit", name=_safe(name))


def _lacking(name: str, tag: str, message: str) -> Element:
    case = _case(name)
    SubElement(case, tag, message=_safe(message))
    return case


def _listed(findings: pl.DataFrame) -> str:
    place = pl.format("{}:{}: ", "source_file", "source_line").fill_null("")
    accepted = pl.when(pl.col("status") != NEW).then(pl.format(" ({})", "status")).otherwise(pl.lit(""))
    lines = findings.select(pl.format("{}{}{}: {} [{}]", place, "severity", accepted, "message", "id"))
    return "\n".join(map(_safe, lines.to_series()))


def _safe(words: str) -> str:
    return _NOT_XML.sub("\ufffd", text.printable(words))
