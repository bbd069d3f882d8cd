"""`TopicExplanation`: a player's vacations or defenses, whether or not anything is wrong with them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History, run_on
from ladder_audit.frames import records
from ladder_audit.investigate.result import Result, basis, caveat, findings_json
from ladder_audit.investigate.sources import Period, findings_of, ladders_played


class Account(NamedTuple):
    """A topic on one ladder. The frames are as in `TopicExplanation`, less `ladder`."""

    paragraphs: list[str]
    totals: pl.DataFrame
    rows: pl.DataFrame
    cautions: list[str]


class Topic(NamedTuple):
    account: Callable[[History, int, str, Period], Account]
    checks: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class TopicExplanation(Result):
    """Made by `explain(…, about=…)`."""

    player: str
    about: str
    since: datetime | None
    until: datetime | None
    summary: str
    """Short paragraphs to paste into a reply. The answer comes first."""
    totals: pl.DataFrame
    """Of vacations, one row for each ladder. Of defenses, one for each midnight in the period.

    Columns:
        ladder, at: Where and when.
        days_used, days_allowed, days_left: Of vacation, in the window that ends then. Blank if not known.
        rung, defenses, quota, short: The quota is blank if none was owed. `short` is true if there were too few.
    """
    rows: pl.DataFrame
    """One row for each vacation; or for each opponent in each game before the midnight that the summary is about.

    Columns:
        ladder, source_file, source_line: Where it is.
        start, end, days, days_counted: A vacation, and how much of it lies in the window. `end` is blank if it is open.
        at, game_id, opponent, rung, opponent_rung: A game, with the rungs at its start.
        counted, why: Whether it was a defense at that midnight, and the reason.
    """
    findings: pl.DataFrame | None
    """The audit's findings on this topic. None for a history."""
    cautions: list[str]
    """Why the log does not prove these figures."""
    history: History

    _presenter = "topic_explanation"

    def to_dict(self) -> dict[str, Any]:
        return basis(self.history) | {
            "player": self.player,
            "about": self.about,
            "since": self.since and text.iso(self.since),
            "until": self.until and text.iso(self.until),
            "summary": self.summary,
            "totals": records(self.totals),
            "rows": records(self.rows),
            "findings": findings_json(self.findings),
            "cautions": self.cautions,
        }


def explain_topic(
    history: History,
    findings: pl.DataFrame | None,
    name: str,
    about: str,
    topic: Topic,
    period: Period,
    ladder: str | None,
) -> TopicExplanation:
    player = history.log.player(name)
    numbers = ladders_played(history, player, ladder)
    history = run_on(history, period.until, numbers)
    accounts = {history.log.ladders[number]: topic.account(history, number, player, period) for number in numbers}
    paragraphs = []
    for home, account in accounts.items():
        first, *rest = account.paragraphs
        paragraphs += [f"Ladder {home}: {first}" if len(history.log.ladders) > 1 else first, *rest]

    def joined(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(
            one.select(pl.lit(home).alias("ladder"), pl.all()) for home, one in zip(accounts, frames, strict=True)
        )

    own = None if findings is None else findings.filter(pl.col("check").is_in(topic.checks))
    return TopicExplanation(
        player=player,
        about=about,
        since=period.since,
        until=period.until or history.until,
        summary=text.paragraphs(*([one] for one in paragraphs), caveat(history, [])),
        totals=joined(one.totals for one in accounts.values()),
        rows=joined(one.rows for one in accounts.values()),
        findings=None if own is None else findings_of(own, [player], list(accounts), period),
        cautions=list(dict.fromkeys(caution for one in accounts.values() for caution in one.cautions)),
        history=history,
    )
