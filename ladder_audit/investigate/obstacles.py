"""Each rule that can stand in the way of a challenge, applied to one player at one instant."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.checks.challenges.challenge_range import may_challenge
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.arrays import column, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import FOREVER
from ladder_audit.engine.plan import microseconds
from ladder_audit.investigate.citing import cited
from ladder_audit.schemas import models

ON_VACATION = " is on vacation"
_THEIRS = pl.col("cited").str.replace("^(the )?", "their ")
_SCHEMA = pl.Schema({**dict.fromkeys(("opponent", "check", "reason", "lifts"), pl.String()), "lifts_at": models.TIME})


def _obstacle(check: str, reason: pl.Expr, lifts: str, lifts_at: pl.Expr | None = None) -> list[pl.Expr]:
    columns = (pl.col("opponent"), pl.lit(check), reason, pl.lit(lifts), pl.lit(None) if lifts_at is None else lifts_at)
    return [value.cast(dtype).alias(name) for value, (name, dtype) in zip(columns, _SCHEMA.items(), strict=True)]


class Situation:
    def __init__(self, history: History, number: int, player: str, moment: datetime | None) -> None:
        self.history, self.number, self.player, self.moment = history, number, player, moment or history.until
        self.ladder, self.settings = history.log.ladders[number], history.settings.each[number]
        self.tick = microseconds(self.moment) if self.moment else FOREVER
        stop = int(history._replay.plan.timeline.steps_until(np.array([number]), np.array(self.tick))[0])
        table = history.standings(moment, ladder=self.ladder).select("ladder", "rank", opponent="player")
        own = table.filter(pl.col("opponent") == player)["rank"]
        self.others, self.is_listed = table.filter(pl.col("opponent") != player), bool(len(own))
        self.rank: int = own[0] if len(own) else table.height + 1  # a newcomer enters at the bottom

        here = pl.col("ladder").to_physical() == number
        games = history.view("games").filter(here, pl.col("start_step") < stop)
        games = games.select(
            *("game", "start", "end", "start_step", "end_step", "counts", "result"),
            is_open=pl.col("end_step") >= stop,
            challenging=pl.lit(column(history._replay.script.challenging_team)).gather("game"),
        )
        seats = history.view("seats").select("game", "team", pl.col("player").cast(pl.String))
        self.seats = games.join(seats, on="game").with_columns(
            challenged=pl.when(pl.col("challenging") >= 0).then(pl.col("challenging") == pl.col("team"))
        )
        self.open_seats = self._citing(self.seats.filter("is_open").sort("end_step", "start_step", "player"))
        self.meetings = self._citing(
            self.seats.filter(pl.col("player") == player)
            .join(seats.select("game", their_team="team", opponent="player"), on="game")
            .filter(pl.col("team") != pl.col("their_team"))
            .sort("start_step", "opponent")
        )
        away = absence.nominal(history).filter(here, pl.col("start") <= pl.lit(self.moment, models.TIME))
        self.away = away.filter(pl.col("open") | (pl.col("end") > pl.lit(self.moment, models.TIME))).select(
            opponent=pl.col("player").cast(pl.String), back=pl.when(~pl.col("open")).then("end")
        )

    def _citing(self, seats: pl.LazyFrame) -> pl.DataFrame:
        """With `cited`, each game in words; and `label`, the same for a list, where an id can stand alone."""
        rows = seats.collect()
        words = cited(self.history, rows["game"])
        return rows.with_columns(cited=words, label=words.str.strip_prefix("game "))

    def obstacles(self) -> pl.DataFrame:
        rules = (
            self._range,
            self._rechallenge,
            self._open_pair,
            self._caps,
            self._vacations,
            self._rematch,
            self._recent,
        )
        return pl.concat([pl.DataFrame(schema=_SCHEMA), *(found for rule in rules for found in rule())])

    def _range(self) -> Iterator[pl.DataFrame]:
        history, every = self.history, self.settings.publish_every
        if not self.settings.challenge_range or (not self.is_listed and self.settings.entry == "first_win"):
            return
        rungs, size = np.append(self.others["rank"].to_numpy(), self.rank), self.others.height + 1
        if every and self.moment:  # someone who was not yet in the last publication keeps their live rung
            players = numbers(pl.Series([*self.others["opponent"], self.player], dtype=history.log.names.players))
            then = np.full(size, self.tick - self.tick % microseconds(every))
            published, sizes = history._replay.ledger.rungs_at(np.full(size, self.number), players, then)
            rungs, size = np.where(published > 0, published, rungs), int(sizes[0]) or size
        rows = self.others.with_columns(
            pl.col("ladder").cast(history.log.names.ladders),
            own=int(rungs[-1]),
            their=column(rungs[:-1]),
            ladder_size=size,
        )
        reason = pl.format("rung {} is out of range from rung {}", "their", "own")
        yield rows.filter(~may_challenge(history, pl.col("own"), pl.col("their"))).select(
            _obstacle("challenge-range", reason, "when the rungs change")
        )

    def _waits(self) -> pl.Expr:
        """Whether the wait after a game binds this player."""
        binds_both = self.settings.rechallenge_by == "either"
        return (pl.col("challenged").fill_null(True) | binds_both) & bool(self.settings.rechallenge_wait)

    def _rechallenge(self) -> Iterator[pl.DataFrame]:
        if not (wait := self.settings.rechallenge_wait) or not self.moment:
            return
        last = self.meetings.filter(~pl.col("is_open"), self._waits(), pl.col("end") + wait > self.moment)
        reason = pl.format(f"{{}} ended less than {text.duration(wait)} before", _THEIRS)
        yield (
            last.sort("end_step")
            .unique("opponent", keep="last")
            .select(_obstacle("rechallenge", reason, "when the wait is over", pl.col("end") + wait))
        )

    def _open_pair(self) -> Iterator[pl.DataFrame]:
        if not (most := self.settings.open_per_pair):
            return
        wait = self.settings.rechallenge_wait
        free = pl.when(self._waits()).then(pl.col("end") + wait).otherwise("end") if wait else pl.col("end")
        games = self.meetings.filter("is_open").with_columns(end=free).sort("end_step", "start_step")
        yield _at_cap(games, "opponent", most).select(
            _obstacle(
                "concurrent-pair",
                pl.format("they already have a game open ({})", "ids"),
                f"{text.duration(wait)} after it ends" if wait else "when it ends",
                pl.col("frees"),
            )
        )

    def _caps(self) -> Iterator[pl.DataFrame]:
        if cap := self.settings.challenge_cap:
            own = _at_cap(self.open_seats.filter("challenged", pl.col("player") == self.player), "player", cap)
            reason = pl.format("{} is at the cap of {} open as challenger ({})", "player", pl.lit(cap), "ids")
            yield self.others.join(own, how="cross").select(
                _obstacle("challenge-cap", reason, "when one of those games ends", pl.col("frees"))
            )
        if cap := self.settings.accept_cap:
            busy = _at_cap(self.open_seats.filter(~pl.col("challenged")), "player", cap).rename({"player": "opponent"})
            reason = pl.format("{} is at the cap of {} open as defender ({})", "opponent", pl.lit(cap), "ids")
            yield busy.select(_obstacle("accept-cap", reason, "when one of those games ends", pl.col("frees")))

    def _vacations(self) -> Iterator[pl.DataFrame]:
        if not self.settings.vacation_blocks_challenges:
            return
        own = self.away.filter(pl.col("opponent") == self.player).rename({"opponent": "away"})
        for rows in (self.away.with_columns(away="opponent"), self.others.join(own, how="cross")):
            reason = pl.col("away") + ON_VACATION
            yield rows.select(_obstacle("challenged-on-vacation", reason, "on their return", pl.col("back")))

    def _rematch(self) -> Iterator[pl.DataFrame]:
        if not (wait := self.settings.rematch_wait) or not self.moment:
            return
        recent = self.meetings.filter("counts", pl.col("start") + wait > self.moment).unique("opponent", keep="last")
        if (top := self.settings.rematch_top) and self.rank > top:
            recent = recent.join(self.others.filter(pl.col("rank") <= top), on="opponent", how="semi")
        reason = pl.format(f"a game would not count: {{}} started less than {text.duration(wait)} before", "label")
        yield recent.select(_obstacle("rematch-limit", reason, "when the wait is over", pl.col("start") + wait))

    def _recent(self) -> Iterator[pl.DataFrame]:
        if not (last := self.settings.recent_opponents):
            return
        latest = self.seats.filter(pl.col("result") != models.VOID).filter(
            pl.col("start_step").rank("ordinal", descending=True).over("player") <= last
        )
        met = self.meetings.join(latest.select("game").collect(), on="game", how="semi", maintain_order="left")
        reason = pl.format(f"{{}} is among the last {last} of one of them", _THEIRS)
        yield met.unique("opponent", keep="last").select(
            _obstacle("recent-opponent", reason, f"when each has played {text.count(last, 'game')} since")
        )

    def must_accept(self) -> pl.Expr:
        """For the rows of `others`. Absent players need not accept, and are skipped in finding who is just above."""
        if not self.settings.compulsory_challenges:
            return pl.lit(None, pl.Boolean).alias("must_accept")
        present = ~pl.col("opponent").is_in(self.away["opponent"].implode())
        just_above = pl.col("rank") == pl.col("rank").filter(present & (pl.col("rank") < self.rank)).max()
        idle = ~pl.col("opponent").is_in(self.open_seats["player"].implode())
        return (present & ((just_above.fill_null(False) & self.is_listed) | idle)).alias("must_accept")

    def unknowns(self) -> Iterator[str]:
        log, settings = self.history.log, self.settings
        capped = settings.challenge_cap or settings.accept_cap
        for applies, need, rule in (
            (settings.rechallenge_wait or settings.rematch_wait, "games.started_at|games.ended_at", "waits"),
            (capped or settings.open_per_pair or settings.compulsory_challenges, "games.started_at", "open games"),
            (capped, "games.challenger", "caps"),
            (settings.vacation_blocks_challenges or settings.compulsory_challenges, "vacations", "vacations"),
        ):
            if applies and not log.has(need):
                yield f"{rule} were not checked: the log has no {need.replace('|', ' or ')}"
        if capped and log.has("games.challenger") and self.open_seats["challenged"].has_nulls():
            yield "some open games name no challenger, and were not counted against a cap"
        if (settings.rechallenge_wait or settings.rematch_wait) and log.has(models.BARE_DATES):
            yield "the log has bare dates, so a wait may end up to a day later than shown"
        if settings.members_only or settings.turbo or settings.elite_wins:
            yield "membership was not checked; the ineligible-player check does that"


def _at_cap(games: pl.DataFrame, holder: str, cap: int) -> pl.DataFrame:
    """From open games in order of ending: who holds `cap` or more, their `ids`, and the end that `frees` a place."""
    held = games.group_by(holder).agg("end", ids=pl.col("label").str.join(", "))
    return held.filter(pl.col("end").list.len() >= cap).select(
        holder, "ids", frees=pl.col("end").list.get(-cap, null_on_oob=True)
    )
