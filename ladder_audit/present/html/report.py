"""An audit, or a case file from it, as one HTML file that works offline."""

import base64
import hashlib
import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2
from markupsafe import Markup

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.errors import LadderError
from ladder_audit.files import user_path, write_file
from ladder_audit.investigate.sources import Period, audit_of
from ladder_audit.log.moments import Moment
from ladder_audit.messages import option, with_flags
from ladder_audit.present.charts import export
from ladder_audit.present.html import case_file, evidence, figures, overview
from ladder_audit.reconciling.partings import partings
from ladder_audit.version import __version__


def report(
    audit: Audit,
    path: str | os.PathLike[str],
    *,
    player: str | None = None,
    pair: Sequence[str] | None = None,
    finding: str | None = None,
    about: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    note: str | None = None,
    accounts: bool = False,
) -> Path:
    """Write an audit, or a case file from it, as one HTML file that needs no network.

    A report holds the verdict, what was and was not checked, the assumptions, the findings with their evidence, the
    standings and charts. A case file is a page or two to send to a player.

    Args:
        audit: What `audit` returned. Give that a `ladder` to report on only one.
        path: The file to write.
        player: Make it a case file on this player.
        pair: Or on the games between these two.
        finding: Or on the finding with this id.
        about: Keep a player's case file to their `vacations` or `defenses`.
        since, until: The period of a player's or a pair's case file.
        note: A covering note, which opens the case file.
        accounts: Put the evidence on second accounts and handed wins into a player's or a pair's case file.

    Returns:
        The path of the file.

    Example:
        >>> audit = la.audit(la.sample("squadleader"), "squadleader")
        >>> la.report(audit, "northcrane.html", player="northcrane").name
        'northcrane.html'
    """
    audit = audit_of(audit)
    path = user_path(path)
    check_ending(path)
    subjects = option("player") + ", " + option("pair") + " or " + option("finding")
    if [player, pair, finding].count(None) < 2:
        raise LadderError("a case file has one subject. Give only one of " + subjects + ".")
    if about is not None and player is None:
        raise LadderError(option("about") + " goes with " + option("player") + ". Name the player, or leave it out.")
    if finding is not None:
        if since or until:
            raise LadderError(
                "a finding has its own time. Leave out " + option("since") + " and " + option("until") + "."
            )
        case = case_file.of_finding(audit, finding)
    elif player is not None:
        case = case_file.of_player(audit, player, about, Period(audit.history, since, until), accounts)
    elif pair is not None:
        case = case_file.of_pair(audit, pair, Period(audit.history, since, until), accounts)
    elif since or until or note or accounts:
        raise LadderError(
            "a period, a note or " + option("accounts", True) + " is for a case file. Give " + subjects + "."
        )
    else:
        case = None
    if case is None:
        page = _page(audit)
    else:
        page = _render("case.html", case=case, note=(note or "").strip(), **case_file.basis(audit, case))
    write_file(path, page.encode())
    return path


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise LadderError(f"{path}: a report is an HTML page. Give the file the ending .html.")


def _page(audit: Audit) -> str:
    history, ladders = audit.history, overview.ladders(audit)
    warnings = [*history.log.warnings, *audit.warnings, *partings(history, audit.ladder)]
    scripts = [export.library(), _asset("page.js")]
    return _render(
        "page.html",
        history=history,
        facts=overview.facts(audit),
        counts=overview.counts(audit),
        checks=overview.checks(audit),
        cautions=list(dict.fromkeys(map(with_flags, warnings))),
        listing=evidence.listing(audit),
        rulings=overview.rulings(audit),
        standings=overview.standings(history, ladders),
        ladders_left_out=max(len(ladders) - overview.MOST_LADDERS, 0),
        figures=[Markup(export.script_json(chart.to_dict())) for chart in figures.of(audit, ladders)],
        more_to_draw=len(ladders) > figures.MOST_LADDERS,
        scripts=list(map(Markup, scripts)),
        script_hashes=" ".join(map(_hash, scripts)),
    )


def _render(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else text.printable(value),
    )
    return environment.get_template(template).render(values, style=Markup(_asset("page.css")), version=__version__)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    """For the page's policy, under which the browser runs these scripts and no others."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
