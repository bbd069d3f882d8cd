"""What a case file holds: a page or two on one player, pair or finding, for a reader who is no admin."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.auditing.ruled import WAIVED, in_words, is_ruled_by
from ladder_audit.checks.citing import citation
from ladder_audit.checks.definition import Severity
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import day_of, when, zone_of
from ladder_audit.errors import LadderError
from ladder_audit.investigate.explain import TOPICS, explain
from ladder_audit.investigate.explaining.retelling import OF_ACCOUNTS, retold, without_advice
from ladder_audit.investigate.sources import Period, findings_of, games_of
from ladder_audit.investigate.suspects import suspects
from ladder_audit.log.identity.game_ids import OCCURRENCE, with_game
from ladder_audit.present.charts.defenses_chart import defenses
from ladder_audit.present.charts.export import as_png
from ladder_audit.present.charts.trajectory_chart import trajectory
from ladder_audit.present.charts.vacation_days_chart import vacation_days
from ladder_audit.present.html import overview
from ladder_audit.present.html.cells import Table, table
from ladder_audit.reconciling.partings import partings
from ladder_audit.rules import prose

# What fits on two printed pages.
_MOST_FINDINGS, _MOST_RULINGS, _MOST_ROWS, _MOST_EVIDENCE = 6, 4, 12, 36
_CHARTS = {None: trajectory, "vacations": vacation_days, "defenses": defenses}


class Picture(NamedTuple):
    title: str
    png: str  # in Base64


class Case(NamedTuple):
    title: str
    summary: str
    lists: dict[str, list[str]]
    chart: Picture | None
    tables: dict[str, Table]
    ladders: list[str]
    checks: list[str]  # those that it speaks for
    period: Period | None


def of_player(audit: Audit, name: str, about: str | None, period: Period, accounts: bool) -> Case:
    player, zone = audit.history.log.player(name), zone_of(audit.history)
    if about is None:
        story = explain(audit, player, since=period.since, until=period.until)
        summary, ladders, checks = story.summary, story.totals["ladder"], _checks(audit, accounts)
        changes = _shown(audit, story.changes.select("ladder", "at", "before", "after", "why"))
        tables = {"Changes, latest first": table(changes.reverse(), zone, _MOST_ROWS)}
    else:
        topic = explain(audit, player, about=about, since=period.since, until=period.until)
        summary, ladders, checks = topic.summary, topic.totals["ladder"], list(TOPICS[about].checks)
        tables = {
            "Vacations" if about == "vacations" else "Games": table(_shown(audit, topic.rows), zone, _MOST_EVIDENCE)
        }
    homes = ladders.unique(maintain_order=True).to_list()
    found = findings_of(audit.findings, [player], homes, period).filter(pl.col("check").is_in(checks))
    lists = _lists(audit, found, [player] if about is None else [], period)
    summary = text.paragraphs([summary], [_tally(found, player, audit, checks)])
    chart = _picture(_CHARTS[about], audit, player, homes, period, checks)
    return Case(f"{player}'s {about}" if about else player, summary, lists, chart, tables, homes, checks, period)


def of_pair(audit: Audit, names: Sequence[str], period: Period, accounts: bool) -> Case:
    pair = list(dict.fromkeys(map(audit.history.log.player, [names] if isinstance(names, str) else names)))
    if len(pair) != 2:
        raise LadderError(f"a pair is two different players, such as ('ada', 'bo'), not {names!r}.")
    one, other = pair
    story = explain(audit, one, since=period.since, until=period.until)
    games, homes = story.games.filter(pl.col("opponents").list.contains(other)), story.totals["ladder"].to_list()
    won, lost, drawn = (games.filter(outcome=outcome).height for outcome in ("win", "loss", "draw"))
    said = [f"{one} and {other} finished {text.count(won + lost + drawn, 'game')} against each other in this period."]
    said += [f"{one} won {won}, {other} won {lost}, and they drew {drawn}."] if won + lost + drawn else []
    checks = _checks(audit, accounts)
    found = findings_of(audit.findings, [one], homes, period)
    found = found.filter(pl.col("players").list.contains(other), pl.col("check").is_in(checks))
    weighed = [suspects(audit, pair=pair, ladder=audit.ladder).summary] if accounts else []
    summary = text.paragraphs(
        weighed, [] if accounts and not (period.since or period.until) else said, [_tally(found, None, audit, checks)]
    )
    games = games.select("ladder", "at", "game_id", pl.col("outcome").alias(f"for {one}"), "note")
    tables = {"Their games, latest first": table(_shown(audit, games).reverse(), zone_of(audit.history), _MOST_ROWS)}
    chart = _picture(trajectory, audit, pair, homes, period, checks)
    return Case(f"{one} and {other}", summary, _lists(audit, found, pair, period), chart, tables, homes, checks, period)


def of_finding(audit: Audit, id: str) -> Case:
    told, zone = explain(audit, finding=id), zone_of(audit.history)
    finding = told.finding
    tables = {"Evidence": told.details, "Rows of the log": told.rows.drop("table")}
    shown = {
        title: table(_shown(audit, rows), zone, _MOST_EVIDENCE if title == "Evidence" else _MOST_ROWS)
        for title, rows in tables.items()
    }
    title = f"{' and '.join(finding['players'][:2]) or 'the ladder'}, {finding['check'].replace('-', ' ')}"
    return Case(title, told.summary, {}, None, shown, list(filter(None, [finding["ladder"]])), [finding["check"]], None)


def basis(audit: Audit, case: Case) -> dict[str, Any]:
    """The `scope` under its title, and the `limits` at its foot."""
    history, period = audit.history, case.period
    until = (period and period.until) or history.now
    since = f" from {when(history, period.since)}" if period and period.since else ""
    where = f" on {text.some(case.ladders)}" if len(history.log.ladders) > 1 and case.ladders else ""
    span = f"{since} up to {when(history, until)}. Times are in {zone_of(history)}" if until else ""
    rules = history.rules.title or history.rules.name
    return {"scope": f"Rules: {rules}. It covers the games{where}{span}.", "limits": list(_limits(audit, case))}


def _limits(audit: Audit, case: Case) -> Iterator[str]:
    history = audit.history
    for ladder in case.ladders:
        yield from (f"Note: {one}." for one in partings(history, ladder))
    checks = [one for one in overview.checks(audit) if one["name"] in case.checks]
    if len(checks) == 1 and checks[0]["reason"]:
        yield f"This rule was not checked in full: {without_advice(checks[0]['reason'])}."
    elif len(checks) > 1:
        for statuses, words in ((("partial",), "Checked only in part"), (("not_checked", "left_out"), "Not checked")):
            if names := [one["name"].replace("-", " ") for one in checks if one["status"] in statuses]:
                yield f"{words}: {', '.join(names)}."
    # An assumed reading matters here if it says how players move, or is among the rules that are cited.
    moving = [one.text for one in prose.statements(history.rules.settings) if one.setting == "movement"]
    cited = " ".join([case.summary, *moving * (case.period is not None)])
    sentences = (assumption.partition(" (setting: ")[0] for assumption in history.assumptions)
    if assumed := [sentence for sentence in sentences if sentence in cited]:
        yield f"The published rules leave some points open, and these were assumed: {' '.join(assumed)}"


def _checks(audit: Audit, accounts: bool) -> list[str]:
    return [one["name"] for one in overview.checks(audit) if accounts or one["name"] not in OF_ACCOUNTS]


def _shown(audit: Audit, rows: pl.DataFrame) -> pl.DataFrame:
    """Less what a reader has no use for: the only ladder, places in files, and ids that were made up."""
    log = audit.history.log
    unused = ["ladder"] * (len(log.ladders) == 1) + ["game_id"] * log.has(f"games.{OCCURRENCE}")
    return rows.drop(*unused, "source_file", "source_line", strict=False)


def _tally(found: pl.DataFrame, player: str | None, audit: Audit, checks: Sequence[str]) -> str:
    """A breach that was excused, or that is an opponent's or the site's, must not read as the player's own."""
    if audit.coverage.filter(pl.col("check").is_in(checks)).remove(status="not_checked").is_empty():
        return "No rule on this could be checked."
    excused = pl.coalesce("^decision$", pl.lit("")).is_in(["dismissed", WAIVED])
    breaches = found.filter(severity="breach")
    standing = breaches.remove(excused)
    own = standing.filter(pl.col("players").list.first() == player, responsible="player") if player else standing
    by = f" by {player}" if player else " between them"
    aside, others = breaches.height - standing.height, standing.height - own.height
    said = [f"The rules that could be checked show {_breaches(own.height)}{by}."]
    said += [f"That leaves out {_breaches(aside)} that an admin set aside."] if aside else []
    if others:
        said.append(f"The log has {_breaches(others)} involving {player} that it does not show to be their fault.")
    return " ".join(said)


def _breaches(number: int) -> str:
    return f"{number or 'no'} breach{'es' * (number > 1)}"


def _lists(audit: Audit, found: pl.DataFrame, players: Sequence[str], period: Period) -> dict[str, list[str]]:
    """The findings, gravest and then latest first; and any other rulings on these players or their games."""
    history = audit.history
    first = found.reverse().sort(pl.col("severity").cast(pl.Enum(Severity)), maintain_order=True).head(_MOST_FINDINGS)
    findings = [
        f"{row['severity'].capitalize()}{_on(history, row['at'])}: {text.sentence(retold(history, row))}"
        for row in first.rows(named=True)
    ]
    games = [game for player in players for game in games_of(history, player)["game"]]
    on_them = pl.coalesce(pl.col("player").is_in(players), pl.col("game").is_in(games))
    rulings = with_game(history.rulings, history.log.games)
    rulings = rulings.filter(on_them, pl.col("finding").is_null() | pl.col("penalty").is_not_null())
    rulings = rulings.filter(pl.col("at").to_physical().is_between(period.first, period.last))
    rows = rulings.with_columns(cited=citation(history)).reverse().iter_slices(1)
    others = (row.row(0, named=True) for row in rows if first.filter(is_ruled_by(row)).is_empty())
    decided = [text.sentence(in_words(history, row, row["cited"])) for row in others]
    return {
        "Findings": _with_rest(findings, found.height),
        "Rulings": _with_rest(decided[:_MOST_RULINGS], len(decided)),
    }


def _on(history: History, at: datetime | None) -> str:
    return f", {day_of(history, at)}" if at else ""


def _with_rest(lines: list[str], total: int) -> list[str]:
    return [*lines, f"… and {total - len(lines):,} more."] if total > len(lines) else lines


def _picture(
    draw: Callable[..., Any], audit: Audit, players: object, ladders: list[str], period: Period, checks: Sequence[str]
) -> Picture | None:
    """On the first ladder, flagging only the findings that the case file speaks of."""
    shown = replace(audit, findings=audit.findings.filter(pl.col("check").is_in(checks)))
    try:
        chart = draw(shown, players, ladder=next(iter(ladders), None), since=period.since, until=period.until)
    except LadderError:  # there is nothing to draw
        return None
    return Picture(chart.title.text, base64.b64encode(as_png(chart.properties(height=200))).decode())
