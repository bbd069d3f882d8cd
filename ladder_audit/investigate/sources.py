"""Find what an investigation is asked about: the replay, a player's ladders, a game, a period and its doubts."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.auditing.ruled import SHORTEST_ID, is_ruled_by
from ladder_audit.cache import once
from ladder_audit.engine.arrays import enum
from ladder_audit.engine.history import History, cut_off
from ladder_audit.engine.replaying import replay
from ladder_audit.engine.ticks import FOREVER, NEVER, microseconds
from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.log import Log
from ladder_audit.log.moments import Moment
from ladder_audit.messages import Message, option
from ladder_audit.rules.reading import Rules
from ladder_audit.schemas import models

Source = Audit | History
_MOST_IDS_SEARCHED = 20_000


def history_of(source: Source | Log, rules: Rules | None = None) -> History:
    if rules is not None:
        if not isinstance(source, Log):
            raise LadderError("rules go with a log. An audit or a history already has its own; pass its `.log`.")
        return replay(source, rules)
    if isinstance(source, Audit):
        return source.history
    if not isinstance(source, History):
        raise LadderError(
            f"expected an audit or a history, not a {type(source).__name__}. "
            "Make one with ladder_audit.audit(log, rules) or ladder_audit.replay(log, rules)."
        )
    return source


def audit_of(source: object) -> Audit:
    if not isinstance(source, Audit):
        raise LadderError(f"this needs an audit, not a {type(source).__name__}. Call ladder_audit.audit first.")
    return source


def finding_in(audit: Audit, finding: str) -> dict[str, Any]:
    """The row of the one finding with this id, or with an id that starts so."""
    found = audit.findings.filter(is_ruled_by(pl.DataFrame({"finding": [str(finding)]})))
    if found.height != 1:
        raise LadderError(
            f"{'several findings have' if found.height else 'no finding of this audit has'} the id {finding!r}. Give "
            f"a whole id, or at least its first {SHORTEST_ID} characters. "
            + Message('They are in `audit.findings["id"]`.', "`audit --all` lists them.")
        )
    return found.row(0, named=True)


def require_standings(log: Log) -> None:
    """Refuse a log with neither published standings nor ratings that were published game by game."""
    if not log.has(f"standings.player|{models.GAME_RATINGS}"):
        attach = option("tables", {"standings": "FILE"})
        raise LadderError("the log has no published standings. Add a standings table, or " + attach + ".")


@once
def ledger_of(history: History) -> pl.DataFrame:
    """The view `ledger`, kept for the next question."""
    return history.view("ledger").collect()


def ladder_named(log: Log, ladder: str) -> str:
    """The log's own spelling of a ladder's name."""
    return log.ladders[log.names.ladder_numbers(ladder)[0]]


def on_ladder(number: int) -> pl.Expr:
    """Whether a row of a view is on the ladder with this number."""
    return pl.col("ladder").to_physical() == number


def applies_to(ladder: str) -> pl.Expr:
    """Whether a finding or a ruling bears on a ladder. One that names none bears on all."""
    return (pl.col("ladder") == ladder).fill_null(True)


def ladders_of(history: History, player: str, ladder: str | None) -> list[int]:
    """The number of the ladder asked for, or else of each one that the player has been on or played in."""
    ladders = history.log.names.ladder_numbers(ladder)
    if len(ladders) == 1:
        return ladders
    moves = ledger_of(history).select("ladder", "player").filter(_is(history, player))
    return sorted({*moves["ladder"].to_physical(), *games_of(history, player)["ladder"].to_physical()})


def ladders_played(history: History, player: str, ladder: str | None) -> list[int]:
    """As `ladders_of`, but at least one."""
    if ladders := ladders_of(history, player, ladder):
        return ladders
    raise LadderError(f"{player} is named in the log, but has not been on any ladder.")


def findings_of(
    findings: pl.DataFrame, players: Sequence[str] | None, ladders: Sequence[str], period: "Period"
) -> pl.DataFrame:
    """The findings on these ladders in a period. If `players` are given, only those that name one of them."""
    if players is not None:
        findings = findings.filter(pl.any_horizontal(pl.col("players").list.contains(one) for one in players))
    # A run of days is dated by its first.
    last = (
        pl.col("evidence")
        .str.json_path_match("$.last_day")
        .str.to_datetime(text.ISO_FORMAT, time_zone="UTC", strict=False)
    )
    return findings.filter(
        pl.col("ladder").is_in(ladders).fill_null(True),
        (pl.col("at").to_physical() <= period.last).fill_null(True),
        (pl.coalesce(last, "at").to_physical() >= period.first).fill_null(True),
    )


def games_of(history: History, player: str) -> pl.DataFrame:
    """The `game` and `ladder` of each of a player's games, also of those beyond the cut-off."""
    seats = history.view("seats").select("game", "player").collect().filter(_is(history, player))
    return seats.select("game", ladder=games_by_id(history)["ladder"].gather(seats["game"]))


def _is(history: History, player: str) -> pl.Expr:
    """By number, since comparing with a name takes time for each player in the log."""
    return pl.col("player").to_physical() == history.log.names.player_number(player)


@once
def games_by_id(history: History) -> pl.DataFrame:
    return history.view("all_games").select("ladder", "game_id").collect()


def game_number(history: History, game_id: object, ladder: str | None, *, in_log: bool = False) -> int:
    """The one game with this id, on the ladder if one is named. With `in_log`, it must have a row in the log."""
    games, wanted = history.log.games if in_log else games_by_id(history), str(game_id).strip()
    rows = (games["game_id"] == wanted).arg_true()
    if rows.is_empty():
        raise unknown("game", wanted, _ids_like(games["game_id"], wanted))
    ladders = games["ladder"].gather(rows)
    found = rows.filter(ladders.to_physical().is_in(history.log.names.ladder_numbers(ladder)))
    if ladders.n_unique() == 1:
        found = found.tail(1)  # the stand-in for a row that was never played has the same id
    if len(found) != 1:
        where = f"game {game_id} is on {text.some(ladders)}."
        raise LadderError(where + " Name one of these with " + option("ladder") + ".")
    return int(found.item())


def _ids_like(ids: pl.Series, wanted: str) -> pl.Series:
    """Comparing with millions of ids would take minutes, so a long log offers those that start alike."""
    for length in range(1, len(wanted) + 1):
        if len(ids) > _MOST_IDS_SEARCHED and len(alike := ids.filter(ids.str.starts_with(wanted[:length]))):
            ids = alike
    return ids.head(_MOST_IDS_SEARCHED)


def moment_in(history: History, moment: Moment | None, *, end_of_day: bool = True) -> datetime | None:
    """A time that a user gave, as an instant. One after the replay's cut-off is refused."""
    if moment is None:
        return None
    found = cut_off(history.log, history.rules, moment, end_of_day=end_of_day)
    if history.as_of and found > history.as_of:
        raise LadderError(f"this history was replayed as of {text.iso(history.as_of)}. Replay it again for {moment}.")
    return found


class Period:
    """A span of time with both ends included. `first` and `last` are its ends as ticks."""

    def __init__(self, history: History, since: Moment | None, until: Moment | None) -> None:
        self.since, self.until = moment_in(history, since, end_of_day=False), moment_in(history, until)
        self.first = microseconds(self.since) if self.since else NEVER + 1
        self.last = microseconds(self.until) if self.until else FOREVER
        if self.first > self.last:
            raise LadderError(f"the period ends ({until}) before it starts ({since}). Swap the two times.")

    @property
    def holds(self) -> pl.Expr:
        """Whether each row's `tick` is in the period."""
        return pl.col("tick").is_between(self.first, self.last)


def span_of(history: History, ladders: Sequence[int]) -> tuple[int, int]:
    """The first and last tick of these ladders. The first is the later if nothing has happened on them."""
    rows = ladder_frame(history, ladders)
    first, last = rows.select(history.of_ladder("first_tick").min(), history.of_ladder("end_tick").max()).row(0)
    return first, last


def time_of_tick(history: History) -> pl.Expr:
    """Each row's `tick` as a time. Blank if the log has no times."""
    return pl.when(history.timed).then(pl.col("tick").cast(models.TIME))


def tick_of_step(history: History, step: pl.Expr) -> pl.Expr:
    return pl.lit(history.view("steps").collect()["tick"]).gather(step)


def ladder_frame(history: History, ladders: Sequence[int]) -> pl.DataFrame:
    """Ladders' numbers as a frame with a `ladder` column, which `History.of_ladder` and `step_after` work on."""
    return enum(np.array(ladders, np.int32), history.log.names.ladders).to_frame("ladder")


def doubts_in(history: History, ladder: int, first: int, last: int) -> pl.DataFrame:
    """Why the log does not prove a ladder's standings at some point from one tick to another.

    Columns:
        kind, fact, reason: As in the view `doubt_spans`. Each doubt is given once, in order of `reason`.
    """
    ends = ladder_frame(history, [ladder, ladder]).with_columns(tick=pl.Series([first - 1, last]))
    # A span ends with its ladder, so the state after the last step is judged by that step.
    last_step = pl.max_horizontal(history.of_ladder("next_step") - 1, history.of_ladder("first_step"))
    low, high = ends.select(pl.min_horizontal(history.step_after(ends, pl.col("tick")), last_step)).to_series()
    spans = history.view("doubt_spans").filter(pl.col("step") <= high, (pl.col("step").shift(-1) > low).fill_null(True))
    return spans.select("kind", "fact", "reason").drop_nulls("kind").unique().sort("reason").collect()


def doubts_between(history: History, ladder: int, first: int, last: int) -> list[str]:
    """`doubts_in`, worded for a result's `cautions`."""
    reasons = doubts_in(history, ladder, first, last)["reason"]
    return [f"the standings are not proved by the log: {reason}" for reason in reasons]
