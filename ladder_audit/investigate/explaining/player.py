"""Explain why a player's rung, rating or points changed over a period."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History, run_on
from ladder_audit.frames import records
from ladder_audit.investigate.explaining import player_summary
from ladder_audit.investigate.explaining.player_period import PlayerPeriod
from ladder_audit.investigate.result import Result, basis, caveat, findings_json
from ladder_audit.investigate.sources import Period, doubts_between, findings_of, ladders_played
from ladder_audit.messages import with_flags

_TOTALS = pl.Schema(
    {"ladder": pl.String, "measure": pl.String, "start": pl.Float64, "end": pl.Float64, "net": pl.Float64}
)
_CHANGES = ("ladder", "at", "measure", "before", "after", "change", "cause", "own", "by", "game_id", "why")
_GAMES = ("ladder", "at", "game_id", "opponents", "outcome", "rung_start", "rung_end", "change", "note")


@dataclass(frozen=True, eq=False, repr=False)
class PlayerExplanation(Result):
    """Made by `explain(…, player=…)`."""

    player: str
    since: datetime | None
    until: datetime | None
    summary: str
    """Short paragraphs to paste into a reply. The answer comes first."""
    totals: pl.DataFrame
    """One row for each of the player's ladders.

    Columns:
        ladder, measure: The ladder, and what it ranks by: `rung`, `rating` or `points`.
        start, end, net: The figure at each end of the period, and the change. Blank is off the ladder.
    """
    changes: pl.DataFrame
    """One row for each change, in order.

    Columns:
        ladder, at, measure, before, after: Where and when it came, and the figures around it.
        change: `after - before`, so a rung's is positive going down, and the changes add up to `net`. Arriving and
            leaving are 0, and a return counts from the rung last held.
        cause, own, by: `own` is false where the move was that of another player, `by`; `cause` is then theirs.
        game_id, why: The game that caused it, if one did; and the cause in words.
    """
    games: pl.DataFrame
    """One row for each of the player's games.

    Columns:
        ladder, at, game_id, opponents: Which game. `at` is its end, or the start of one that is open.
        outcome: `win`, `loss`, `draw`, `void` or `open`.
        rung_start, rung_end: The player's rung at the start, and just before the result.
        change, note: What it did to their rung, rating or points; and why, if it did nothing.
    """
    findings: pl.DataFrame | None
    """The audit's findings that name the player in this period. None for a history, since nothing was checked."""
    cautions: list[str]
    """Why the log does not prove these figures."""
    history: History

    _presenter = "player_explanation"

    def to_dict(self) -> dict[str, Any]:
        return basis(self.history) | {
            "player": self.player,
            "since": self.since and text.iso(self.since),
            "until": self.until and text.iso(self.until),
            "summary": self.summary,
            "totals": records(self.totals),
            "changes": records(self.changes),
            "games": records(self.games),
            "findings": findings_json(self.findings),
            "cautions": self.cautions,
        }


def explain_player(
    history: History, findings: pl.DataFrame | None, name: str, period: Period, ladder: str | None
) -> PlayerExplanation:
    player = history.log.player(name)
    ladders = ladders_played(history, player, ladder)
    history = run_on(history, period.until, ladders)
    parts = [PlayerPeriod(history, number, player, period) for number in ladders]
    doubts = [doubt for number in ladders for doubt in doubts_between(history, number, period.first, period.last)]
    totals = [(part.ladder, part.measure, part.start, part.end, part.net) for part in parts]
    return PlayerExplanation(
        player=player,
        since=period.since,
        until=period.until or history.until,
        summary=text.paragraphs(*([player_summary.paragraphs(part)] for part in parts), caveat(history, doubts)),
        totals=pl.DataFrame(totals, _TOTALS, orient="row"),
        changes=pl.concat(part.changes.select(_CHANGES) for part in parts),
        games=pl.concat(part.games.select(_GAMES) for part in parts),
        findings=None if findings is None else findings_of(findings, [player], [part.ladder for part in parts], period),
        cautions=list(dict.fromkeys([*doubts, *map(with_flags, history.warnings)])),
        history=history,
    )
