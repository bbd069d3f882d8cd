"""Explain one finding: its rule, its facts, the rows that it rests on, what would excuse it, and what it cost."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.checks.definition import Check
from ladder_audit.engine.history import History
from ladder_audit.engine.ticks import microseconds
from ladder_audit.frames import records
from ladder_audit.investigate.explaining import grounds
from ladder_audit.investigate.explaining.player_period import PlayerPeriod
from ladder_audit.investigate.explaining.retelling import OF_ACCOUNTS, retold, seats_of_finding
from ladder_audit.investigate.result import Result, basis, caveat, findings_json
from ladder_audit.investigate.sources import Period, Source, audit_of, finding_in
from ladder_audit.rules import prose

_VERDICTS = {
    "breach": "The log shows that a rule was broken",
    "lead": "This is a lead for a person to judge, and not proof of a fault",
    "notice": "No rule was broken, but one took effect",
}
_NOT_THE_PLAYERS = "That is for the site or the ladder's keeper to answer for, and not the players."
_BY_A_RULE = ("demotion", "inactivity", "idle", "vacation", "published")  # causes of a move that no game makes


@dataclass(frozen=True, eq=False, repr=False)
class FindingExplanation(Result):
    """Made by `explain(…, finding=…)`."""

    finding: dict[str, Any]
    """Its row of `Audit.findings`, less `evidence`."""
    summary: str
    """Short paragraphs to paste into a reply: the answer, the rule, the effect and the excuse."""
    rule: str
    facts: dict[str, Any]
    """The finding's `evidence`."""
    rows: pl.DataFrame
    """The rows of the log that it rests on.

    Columns:
        table, what, source_file, source_line: Each row in words, and where it is.
        issued_at, started_at, ended_at: The times of a game.
    """
    details: pl.DataFrame
    """What its kind of finding turns on, if more than `rows`.

    Columns:
        Of a delinquent defense or a vacation quota, those of `TopicExplanation.rows`.
        Of a timeout, the last turns of `GameExplanation.clock`.
        points, evidence: Of two accounts, each thing that was seen, and whether it points `to` or `against` the lead.
    """
    excuse: str
    """What would show that it is no fault."""
    effect: str
    """What it cost or gained."""
    history: History
    """The replay as the players saw it then."""

    _presenter = "finding_explanation"

    def to_dict(self) -> dict[str, Any]:
        return basis(self.history) | {
            "finding": (findings_json(pl.DataFrame([self.finding | {"evidence": ""}])) or [])[0],
            "summary": self.summary,
            "rule": self.rule,
            "facts": self.facts,
            "rows": records(self.rows),
            "details": records(self.details),
            "excuse": self.excuse,
            "effect": self.effect,
        }


def explain_finding(source: Source, id: str) -> FindingExplanation:
    audit = audit_of(source)
    finding, history = finding_in(audit, id), audit.history
    facts = json.loads(finding.pop("evidence"))
    check = next(one for one in audit.checks if one.name == finding["check"])
    if finding["ladder"] and finding["at"] and not check.hindsight:
        history = history.as_seen({finding["ladder"]: microseconds(finding["at"])})
    details, told = grounds.details_of(history, finding, facts)
    rule, effect = _rule(history, check, finding["ladder"]), " ".join(_effect(history, finding, facts))
    excuse = f"It would be excused if {check.excuse or 'the rows that it rests on are wrong, or some are missing.'}"
    is_open = finding["severity"] != "notice" and not finding.get("decision")
    by_keeper = [_NOT_THE_PLAYERS] if is_open and finding["responsible"] == "operator" else []
    is_dismissed = finding.get("decision") == "dismissed"
    verdict = "An admin has dismissed this finding" if is_dismissed else _VERDICTS[finding["severity"]]
    summary = text.paragraphs(
        [f"{verdict}: {text.sentence(retold(history, finding))}", *by_keeper],
        told,
        [f"The rule: {rule}"],
        [effect, excuse] if is_open else [effect],
        caveat(history, []),
    )
    rows = grounds.rows_of(history, finding)
    return FindingExplanation(finding, summary, rule, facts, rows, details, excuse, effect, history)


def _rule(history: History, check: Check, ladder: str | None) -> str:
    settings = history.settings.each[history.log.ladders.index(ladder)] if ladder else history.rules.settings
    stated = " ".join(prose.turned_on_by(settings, check.settings))
    return stated or check.summary.replace("Flag ", "The audit flags ", 1) or f"The check {check.name} does not say."


def _effect(history: History, finding: dict[str, Any], facts: dict[str, Any]) -> Iterator[str]:
    """What the finding cost or gained: through its game, through all of a pair's games, or else by the rule itself."""
    if not (finding["ladder"] and finding["players"]):
        yield "It moved nobody by itself."
        return
    ladder, players, said = history.log.ladders.index(finding["ladder"]), finding["players"][:2], []
    last_day = datetime.fromisoformat(facts["last_day"]) if finding["check"] == "delinquent-defense" else finding["at"]
    seats = seats_of_finding(history, finding)
    games = finding["games"][:1] or seats["game_id"].unique().to_list()
    if finding["check"] not in OF_ACCOUNTS and "open" in seats.filter(pl.col("game_id").is_in(games))["outcome"]:
        yield "The game is still open, so it has changed no standing."
        return
    for player in filter(history.log.names.find, players):
        own = PlayerPeriod(history, ladder, history.log.player(player), Period(history, None, None))
        if finding["check"] in OF_ACCOUNTS:
            together = own.games.filter(pl.col("opponents").list.set_intersection(players).list.len() > 0)
            games = together["game_id"].to_list()
        by_rule = pl.col("own") & pl.col("cause").is_in(_BY_A_RULE) & pl.col("at").is_between(finding["at"], last_day)
        said += _moved(player, own.changes.filter(pl.col("game_id").is_in(games) if games else by_rule), own.measure)
    subject = "It" if not games else "Their games together" if finding["check"] in OF_ACCOUNTS else "The game"
    if said:
        yield f"{subject} {', and '.join(said)}."
    else:
        yield f"{subject} changed no standing." if games else "It moved nobody by itself."


def _moved(player: str, changes: pl.DataFrame, measure: str) -> list[str]:
    changes = changes.filter(pl.col("cause") != "entry")
    if changes.is_empty():
        return []
    before, after, change = changes["before"][0], changes["after"][-1], float(changes["change"].sum())
    if after is None:
        return [f"took {player} off the ladder, from rung {before:.0f}"]
    gained = change < 0 if measure == "rung" else change > 0
    points = f"{text.figure(abs(change))} point{'s' * (abs(change) != 1)}"
    amount = text.count(int(abs(change)), "rung") if measure == "rung" else points
    ends = f" (from {text.figure(before)} to {text.figure(after)})" if before and after - before == change else ""
    return [f"{'gained' if gained else 'cost'} {player} {amount}{ends}"] if change else []
