"""`explore`: browse an audit in a notebook, by player and period."""

import html
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.errors import LadderError
from ladder_audit.investigate.explain import explain
from ladder_audit.investigate.sources import Period, audit_of, findings_of
from ladder_audit.present.charts.export import as_png
from ladder_audit.present.charts.trajectory_chart import trajectory
from ladder_audit.present.html.overview import ladders
from ladder_audit.present.results.sections import Section, page, readable
from ladder_audit.reconciling.partings import partings

if TYPE_CHECKING:
    from ipywidgets import VBox

# Only this much is ever sent to the browser, however large the log is.
_MOST_NAMES, _MOST_FINDINGS, _TOP = 200, 200, 10


def explore(audit: Audit) -> "VBox":
    """Browse an audit in Jupyter: pick players and a period, and open a finding to its evidence.

    It shows the players' trajectory, the standings at the end of the period, and their findings. It needs no network.

    Args:
        audit: What `audit` returned.

    Returns:
        An ipywidgets box, which shows itself as the last line of a cell.

    Example:
        >>> explorer = la.explore(la.audit(la.sample("club"), "club"))
    """
    try:
        import ipywidgets
    except ImportError:
        raise LadderError("explore needs ipywidgets. Install ladder-audit[lab], and start Jupyter again.") from None
    return _Explorer(audit_of(audit), ipywidgets).box


class _Explorer:
    def __init__(self, audit: Audit, widgets: Any) -> None:
        self.audit, self.history, homes = audit, audit.history, ladders(audit)
        self.ladder = widgets.Dropdown(description="Ladder", options=[(text.printable(one), one) for one in homes])
        self.search = widgets.Text(description="Find", placeholder="Part of a name")
        self.players = widgets.SelectMultiple(description="Players", rows=8)
        self.since, self.until = (widgets.DatePicker(description=word) for word in ("From", "To"))
        self.chart, self.standings = widgets.Image(format="png", layout={"max_width": "100%"}), widgets.HTML()
        self.findings = widgets.Select(rows=7, layout={"width": "auto"})
        self.status, self.heading, self.evidence = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.chosen: tuple[str, ...] = ()
        self.is_listing = False  # new options reset a list's choice, which is then no choice of the user's

        choices = [self.ladder] * (len(homes) > 1) + [self.search, self.players]
        choices += [self.since, self.until] * self.history.timed
        controls = widgets.VBox([*choices, self.standings], layout={"flex": "none"})
        shown = widgets.VBox(
            [self.status, self.chart, self.heading, self.findings, self.evidence],
            layout={"flex": "1 1 30em", "min_width": "0"},
        )
        title = widgets.HTML(page([Section(f"Audit under {audit.rules.name}", f"{audit.verdict}.")]))
        self.box = widgets.VBox(
            [title, widgets.HBox([controls, shown], layout={"flex_flow": "row wrap", "grid_gap": "1.5em"})]
        )
        actions = {self.ladder: self.open_ladder, self.search: self.list_players, self.players: self.choose}
        actions |= {self.since: self.show, self.until: self.show, self.findings: self.open_finding}
        for widget, action in actions.items():
            widget.observe(partial(self.attempt, action), "value")
        self.attempt(self.open_ladder)

    def attempt(self, action: Callable[[], None], _change: object = None) -> None:
        """Jupyter hides an error in a callback, which would leave the last answer up as if it were this one."""
        if self.is_listing:
            return
        try:
            action()
        except Exception as error:
            self.status.value, self.chart.layout.display = f"<b>{html.escape(str(error))}</b>", "none"
            self.standings.value = self.heading.value = self.evidence.value = ""
            self.offer(self.findings, [], None)
            if not isinstance(error, LadderError):
                raise

    def offer(self, widget: Any, options: list[tuple[str, str]], value: object) -> None:
        self.is_listing = True
        widget.options = [(text.printable(label), one) for label, one in options]
        widget.value, self.is_listing = value, False

    def open_ladder(self) -> None:
        members = self.history.view("memberships").filter(ladder=self.ladder.value).select("player").collect()
        ranked = self.history.standings(ladder=self.ladder.value)["player"].cast(pl.String)
        self.names, self.chosen = pl.concat([ranked, members["player"].cast(pl.String)]).unique(maintain_order=True), ()
        self.list_players()
        self.show()

    def list_players(self) -> None:
        """Those who are chosen stay in the list, whatever is searched for."""
        wanted = self.search.value.strip().lower()
        found = self.names.filter(self.names.str.to_lowercase().str.contains(wanted, literal=True))
        names = dict.fromkeys([*self.chosen, *found.head(_MOST_NAMES)])
        self.offer(self.players, [(name, name) for name in names], self.chosen)

    def choose(self) -> None:
        self.chosen = self.players.value
        self.show()

    def show(self) -> None:
        ladder, since, until = self.ladder.value, self.since.value, self.until.value
        period, own = Period(self.history, since, until), pl.col("player").is_in(self.chosen)
        table = (
            self.history.standings(until, ladder=ladder).drop("ladder").filter((pl.int_range(pl.len()) < _TOP) | own)
        )
        differs = Section("", partings(self.history, ladder, period.last))
        self.standings.value = page([Section(f"Standings {f'on {until}' if until else 'at the end'}", table), differs])

        found = findings_of(self.audit.findings, self.chosen or None, [ladder], period)
        latest = readable(self.history, found.tail(_MOST_FINDINGS).reverse().select("id", "at", "severity", "message"))
        labels = latest.select(pl.concat_str("at", "severity", "message", separator=" · ", ignore_nulls=True), "id")
        cut = f", of which these are the latest {_MOST_FINDINGS}" if found.height > _MOST_FINDINGS else ""
        self.heading.value = (
            f"<b>{text.count(found.height, 'finding')}{cut}.</b> {'Click one for its evidence.' * bool(found.height)}"
        )
        self.offer(self.findings, labels.rows(), None)
        self.evidence.value = ""

        chart = trajectory(self.audit, self.chosen or None, ladder=ladder, since=since, until=until)
        self.chart.value = as_png(chart)
        self.status.value, self.chart.layout.display = "", None

    def open_finding(self) -> None:
        self.evidence.value = explain(self.audit, finding=self.findings.value)._repr_html_()
