"""`challenges`: whom a player could challenge at an instant, and why not the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import when
from ladder_audit.errors import LadderError
from ladder_audit.investigate.obstacles import ON_VACATION, Situation
from ladder_audit.investigate.result import Result, basis, caveat
from ladder_audit.investigate.sources import Source, doubts_between, history_of, ladders_of, moment_in
from ladder_audit.log.recognize.times import Moment
from ladder_audit.tables import records


@dataclass(frozen=True, eq=False, repr=False)
class Challenges(Result):
    """Made by `challenges`."""

    player: str
    at: datetime | None
    summary: str
    opponents: pl.DataFrame
    """Everyone else on the ladder, best first: ladder, opponent, rank, allowed, lifts_at, must_accept.

    `lifts_at` is when the last of the reasons lifts; blank if any has no known time. `must_accept` is blank unless the
    rules make some challenges compulsory.
    """
    reasons: pl.DataFrame
    """One row for each reason against an opponent: ladder, opponent, check, reason, lifts, lifts_at.

    `check` is the check that would flag the game. `lifts` says in words what ends the reason, and `lifts_at` gives the
    time if the rules or the rest of the log tell it.
    """
    cautions: list[str]
    """Rules that the log lacks the data to apply, so an allowed challenge may not have been."""
    history: History

    _presenter = "challenges"

    def to_dict(self) -> dict[str, Any]:
        return basis(self.history) | {
            "player": self.player,
            "at": self.at and text.iso(self.at),
            "summary": self.summary,
            "opponents": records(self.opponents),
            "reasons": records(self.reasons),
            "cautions": self.cautions,
        }


def challenges(source: Source, player: str, *, at: Moment | None = None, ladder: str | None = None) -> Challenges:
    """List whom a player could challenge, and for everyone else each reason why not and when it lifts.

    Args:
        source: What `audit` or `replay` returned.
        player: The challenger.
        at: The instant, after everything that happened at it. By default the end; a bare date is the end of that day.
        ladder: Only this ladder, and not each of the player's.
    """
    history = history_of(source)
    player, moment = history.log.player(player), moment_in(history, at)
    opponents, reasons, cautions = [], [], []
    sentences: list[str] = []
    doubts: list[str] = []
    for number in ladders_of(history, player, ladder):
        situation = Situation(history, number, player, moment)
        against = situation.obstacles()
        lifts = pl.when(pl.col("lifts_at").is_not_null().all()).then(pl.col("lifts_at").max())
        barred = against.group_by("opponent").agg(lifts_at=lifts, allowed=False)
        others = situation.others.join(barred, on="opponent", how="left", maintain_order="left").select(
            "ladder", "opponent", "rank", pl.col("allowed").fill_null(True), "lifts_at", situation.must_accept()
        )
        opponents.append(others)
        reasons.append(others.select("ladder", "opponent").join(against, on="opponent", maintain_order="left_right"))
        sentences += _summary(situation, others, against)
        doubts += doubts_between(history, number, situation.tick + 1, situation.tick)
        cautions += [*situation.unknowns(), *doubts]
    if not opponents:
        raise LadderError(f"{player} has not been on any ladder. Name one with --ladder.")
    summary, distinct = " ".join([*sentences, *caveat(history, doubts)]), list(dict.fromkeys(cautions))
    return Challenges(
        player, moment or history.until, summary, pl.concat(opponents), pl.concat(reasons), distinct, history
    )


def _against_all(player: str) -> pl.Expr:
    """Whether a reason is about the challenger alone."""
    return (pl.col("check") == "challenge-cap") | (pl.col("reason") == player + ON_VACATION)


def _summary(situation: Situation, others: pl.DataFrame, against: pl.DataFrame) -> Iterator[str]:
    history, allowed = situation.history, others.filter("allowed")["opponent"]
    then = f"At {when(history, situation.moment, exact=True)}" if situation.moment else "At the end of the log"
    where = f" on {situation.ladder}" * (len(history.log.ladders) > 1)
    place = f"was in place {situation.rank}" if situation.is_listed else "was not in the standings"
    whom = f": {text.some(allowed)}" * bool(len(allowed))
    yield (
        f"{then}, {situation.player} {place}{where}, and could challenge {len(allowed):,} of "
        f"{text.count(others.height, 'other player')}{whom}."
    )
    general = against.filter(_against_all(situation.player)).select("reason", "lifts", "lifts_at")
    for reason, lifts, at in general.unique(maintain_order=True).rows():
        yield f"{reason}, which lifts {lifts}{f' ({when(history, at, exact=True)})' if at else ''}."
