"""`challenges`: whom a player could challenge at an instant, and why not the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.checks import challenge_frames
from ladder_audit.checks.catalog import known_limits
from ladder_audit.checks.limits import REASONS, Limit
from ladder_audit.checks.membership.members import is_for_members
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import when
from ladder_audit.engine.ticks import FOREVER, microseconds
from ladder_audit.errors import LadderError
from ladder_audit.frames import records
from ladder_audit.investigate.result import Result, basis, caveat
from ladder_audit.investigate.sources import Source, doubts_between, history_of, ladders_of, moment_in
from ladder_audit.log.moments import Moment
from ladder_audit.messages import option
from ladder_audit.rules.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Challenges(Result):
    """Made by `challenges`."""

    player: str
    at: datetime | None
    summary: str
    opponents: pl.DataFrame
    """Everyone else on the ladder, best first.

    Columns:
        ladder, opponent, rank: Who, and their place.
        allowed: Whether the audit would pass the challenge under every limit.
        lifts_at: When the last of the reasons lifts. Blank if any has no known time.
        must_accept: Blank unless the rules make some challenges compulsory. One that is not allowed never is.
    """
    reasons: pl.DataFrame
    """One row for each reason against an opponent.

    Columns:
        ladder, opponent, reason: Against whom, and why.
        check: The check that would flag the game.
        lifts, lifts_at: What ends the reason, in words; and the time, if the rules or the rest of the log tell it.
    """
    cautions: list[str]
    """Rules that the log lacks the data to apply, so an allowed challenge may not have been."""
    history: History
    against_all: pl.Series
    """For each row of `reasons`, whether it holds whoever the opponent is."""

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

    Returns:
        The opponents, and the reasons against them under the built-in limits and any declared with `limit`.

    Example:
        >>> history = la.replay(la.sample("itsyourturn"), "itsyourturn")
        >>> found = la.challenges(history, "mellow_sparrow77", at="2024-03-31")
        >>> "rechallenge" in found.reasons["check"]
        True
    """
    history = history_of(source)
    player, moment = history.log.player(player), moment_in(history, at)
    numbers, instant = ladders_of(history, player, ladder), moment or history.until
    if not numbers:
        raise LadderError(f"{player} has not been on any ladder. Name one with " + option("ladder") + ".")
    tick = microseconds(instant) if instant else FOREVER
    opponents, reasons = [], []
    sentences: list[str] = []
    cautions: list[str] = []
    doubts: list[str] = []
    for number in numbers:
        ladder, settings = history.log.ladders[number], history.settings.each[number]
        table = history.standings(moment, ladder=ladder)
        possible = challenge_frames.possible(history, ladder, table, player, instant)
        limits = [one for one in known_limits() if one.is_on(settings)]
        found = (one.reasons(history, possible) for one in limits if not one.missing(history.log))
        against = pl.concat([REASONS.to_frame(), *found])

        others = table.filter(pl.col("player") != player).select("ladder", pl.col("player").alias("opponent"), "rank")
        reasons.append(others.drop("rank").join(against, on="opponent", maintain_order="left_right"))
        lifts = pl.when(pl.col("lifts_at").is_not_null().all()).then(pl.col("lifts_at").max())
        barred = against.group_by("opponent").agg(allowed=False, lifts_at=lifts)
        others = others.join(barred, on="opponent", how="left", maintain_order="left")
        must_accept = _must_accept(history, settings, possible, table, tick) if settings.has_compulsory else None
        others = others.with_columns(pl.col("allowed").fill_null(True), must_accept=pl.lit(must_accept, pl.Boolean))
        opponents.append(others.with_columns(pl.col("must_accept").and_(pl.col("allowed") | (must_accept is None))))
        sentences += [_summary(history, player, instant, ladder, table, opponents[-1]), *_against_all(history, against)]
        own_doubts = doubts_between(history, number, tick + 1, tick)
        doubts += own_doubts
        cautions += [*_cautions(history, settings, limits, possible), *own_doubts]
    summary, every = " ".join([*sentences, *caveat(history, doubts)]), pl.concat(reasons)
    against_all, distinct = every.drop_in_place("against_all"), list(dict.fromkeys(cautions))
    return Challenges(player, instant, summary, pl.concat(opponents), every, distinct, history, against_all)


def _must_accept(
    history: History, settings: Settings, possible: pl.DataFrame, table: pl.DataFrame, tick: int
) -> pl.Series:
    """The replay's rule for a compulsory challenge. Those who are away need not accept, and are passed over."""
    present = ~pl.col("defender").is_in(absence.while_away(history, possible, "defender", "at")["defender"].implode())
    if settings.must_accept:
        return possible.select(present).to_series()
    own, rung = possible["challenger_rung"], possible["defender_rung"]
    if history.settings.any(lambda one: one.ranked_by != "rung"):  # equals share a rung, but only one is just above
        place, rung = history.rungs_at(possible, "challenger", pl.lit(tick), their="defender").drop("ladder_size")
        own = place.fill_null(own)  # a newcomer enters above their equals
    just_above = pl.lit(rung).filter(present & (rung < own)).max() == rung
    idle = pl.col("defender").cast(pl.String).is_in(table.filter(in_progress=0)["player"].implode())
    return possible.with_columns(must=present & (just_above.fill_null(False) | idle))["must"]


def _cautions(history: History, settings: Settings, limits: list[Limit], possible: pl.DataFrame) -> Iterator[str]:
    needs = [(need, subject) for one in limits for need, subject in one.subjects.items()]
    if settings.compulsory_challenges:
        needs.append(("games.started_at", "open games"))
    if settings.has_compulsory or settings.vacation_frees_slot:
        needs.append(("vacations", "vacations"))
    lacking: dict[str, str] = {}
    for need, subject in needs:
        if not history.log.has(need):
            lacking.setdefault(subject, need.replace("|", " or "))
    yield from (f"{subject} were not checked: the log has no {need}" for subject, need in lacking.items())
    applied = [one for one in limits if not one.missing(history.log)]
    yield from (str(gap) for one in applied if one.gaps for gap in one.gaps(history))
    yield from sorted(caution for one in applied if one.cautions for caution in one.cautions(history, possible))
    if is_for_members(settings):
        yield "membership was not checked; the ineligible-player check does that"


def _summary(
    history: History, player: str, at: datetime | None, ladder: str, table: pl.DataFrame, opponents: pl.DataFrame
) -> str:
    allowed, rank = opponents.filter("allowed")["opponent"], table.filter(player=player)["rank"].first()
    then = f"At {when(history, at, exact=True)}" if at else "At the end of the log"
    place = f"was in place {rank!s}" if rank else "was not in the standings"
    where = f" on {ladder}" if len(history.log.ladders) > 1 else ""
    whom = f": {text.some(allowed)}" if len(allowed) else ""
    return (
        f"{then}, {player} {place}{where}, and could challenge {len(allowed):,} of "
        f"{text.count(opponents.height, 'other player')}{whom}."
    )


def _against_all(history: History, against: pl.DataFrame) -> Iterator[str]:
    general = against.filter("against_all").select("reason", "lifts", "lifts_at").unique(maintain_order=True)
    if len(lasting := general.filter(pl.col("lifts").is_null())["reason"]):
        yield f"That is because {', and '.join(lasting)}."
    for reason, lifts, lifts_at in general.drop_nulls("lifts").rows():
        time = f" ({when(history, lifts_at, exact=True)})" if lifts_at else ""
        yield f"{reason}, which lifts {lifts}{time}."
