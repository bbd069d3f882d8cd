"""An audit as one HTML file that works offline."""

import base64
import hashlib
import os
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import jinja2
import polars as pl
from markupsafe import Markup

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.errors import LadderError
from ladder_audit.messages import with_flags
from ladder_audit.present.charts import export
from ladder_audit.present.html import case_file, evidence, figures, overview
from ladder_audit.present.html.cells import zone_of
from ladder_audit.version import __version__


def report(audit: Audit, path: str | os.PathLike[str], *, player: str | None = None) -> Path:
    """Write an audit as one HTML file that needs no network.

    It holds the verdict, what was and was not checked, the assumptions, the findings with their evidence, the
    standings and charts.

    Args:
        audit: What `audit` returned. Give that a `ladder` to report on only one.
        path: The file to write.
        player: Make it this player's case file: their findings, their games and each change of their standing.

    Returns:
        The path of the file.

    Example:
        >>> audit = la.audit(la.sample("squadleader"), "squadleader")
        >>> la.report(audit, "northcrane.html", player="northcrane").name
        'northcrane.html'
    """
    if not isinstance(audit, Audit):
        raise LadderError(f"a report is made from an audit, not a {type(audit).__name__}. Call audit first.")
    path = Path(path)
    check_ending(path)
    export.write(path, _page(audit, player).encode())
    return path


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise LadderError(f"{path}: a report is an HTML page. Give the file the ending .html.")


def _page(audit: Audit, player: str | None) -> str:
    history, case = audit.history, None
    if player is not None:
        player = history.log.player(player)
        audit = replace(audit, findings=audit.findings.filter(pl.col("players").list.contains(player)))
        case = case_file.of(audit, player)
    ladders = case.ladders if case else overview.ladders(audit)
    drawn = figures.of(audit, player, ladders)
    warnings = [*history.log.warnings, *audit.warnings]
    scripts = [export.library(), _asset("page.js")]
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else text.printable(value),
    )
    return environment.from_string(_asset("page.html")).render(
        audit=audit,
        history=history,
        player=player,
        case=case,
        zone=zone_of(history),
        facts=overview.facts(audit),
        counts=overview.counts(audit, player),
        checks=overview.checks(audit),
        cautions=list(dict.fromkeys([*map(with_flags, warnings), *(case.cautions if case else ())])),
        listing=evidence.listing(audit),
        standings=overview.standings(history, ladders, player),
        ladders_left_out=max(len(ladders) - overview.MOST_LADDERS, 0),
        figures=[Markup(export.script_json(chart.to_dict())) for chart in drawn],
        more_to_draw=len(ladders) > figures.MOST_LADDERS,
        style=Markup(_asset("page.css")),
        scripts=list(map(Markup, scripts)),
        script_hashes=" ".join(map(_hash, scripts)),
        version=__version__,
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    """For the page's policy, under which the browser runs these scripts and no others."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
