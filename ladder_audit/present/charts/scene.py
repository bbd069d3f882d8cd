"""The ladder, players and period that a chart over time shows, and its time axis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.engine.history import History, cut_off
from ladder_audit.engine.ticks import microseconds
from ladder_audit.errors import LadderError
from ladder_audit.investigate.sources import Source, doubts_in, history_of, ladder_named, on_ladder, span_of
from ladder_audit.log.moments import Moment
from ladder_audit.messages import option
from ladder_audit.present.charts import theme
from ladder_audit.reconciling.partings import partings
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas.models import TIME

Players = str | Sequence[str] | None
DEFAULT_PLAYERS = 5
_HALF_A_DAY = 43_200_000  # milliseconds
_TICK_FORMATS = {"year": "%b %Y", "quarter": "%b %Y", "month": "%b %Y", "week": "%-d %b", "date": "%-d %b"}


class NothingToDrawError(LadderError):
    """The request was sound, but the log has nothing for it. A report leaves such a chart out."""


def ladder_of(source: Source, ladder: str | None) -> str | None:
    """An audit of one ladder has no findings for the others, and drawing them would make them look clean."""
    if not isinstance(source, Audit) or source.ladder is None:
        return ladder
    if ladder is not None and ladder_named(source.history.log, ladder) != source.ladder:
        raise LadderError(f"this audit covers only {source.ladder}. Audit {ladder}, or draw from audit.history.")
    return source.ladder


def several_ladders(who: str, ladders: Iterable[str]) -> LadderError:
    return LadderError(f"{who} several ladders ({text.some(ladders)}). Choose one with " + option("ladder") + ".")


@dataclass(frozen=True)
class Scene:
    """Time is in `tick`s, as the replay has it: microseconds, or steps in a log with no times."""

    history: History
    number: int
    players: list[str]
    first: int
    last: int

    @classmethod
    def of(
        cls, source: Source, players: Players, ladder: str | None, since: Moment | None, until: Moment | None
    ) -> Self:
        history = history_of(source)
        given = [players] if isinstance(players, str) else [] if players is None else players
        names = list(dict.fromkeys(map(history.log.player, given)))
        if players is not None and not names:
            raise LadderError("there is nobody to draw. Name a player, or leave players out for the default.")
        if len(names) > theme.MOST_PLAYERS:
            raise LadderError(f"{len(names)} lines cannot be told apart. Name up to {theme.MOST_PLAYERS} players.")
        number = _ladder(history, names, ladder_of(source, ladder))
        whole = cls(history, number, names, *span_of(history, [number]))
        if whole.first > whole.last:
            raise NothingToDrawError(f"nothing had happened on {whole.ladder} by then, so nothing is drawn.")
        return whole.narrowed(since, until)

    def narrowed(self, since: Moment | None, until: Moment | None) -> Self:
        log, rules, first, last = self.history.log, self.history.rules, self.first, self.last
        if since is not None:
            first = max(first, microseconds(cut_off(log, rules, since, end_of_day=False)))
        if until is not None:
            last = min(last, microseconds(cut_off(log, rules, until)))
        if first > last:
            raise LadderError("the log has nothing in that period. Give an earlier since, or a later until.")
        return replace(self, first=first, last=last)

    @property
    def ladder(self) -> str:
        return self.history.log.ladders[self.number]

    @property
    def settings(self) -> Settings:
        return self.history.settings.each[self.number]

    @property
    def zone(self) -> str:
        return self.settings.tz or self.history.log.tz

    @property
    def timed(self) -> bool:
        return self.history.timed

    @property
    def on_ladder(self) -> pl.Expr:
        return on_ladder(self.number)

    @property
    def in_period(self) -> pl.Expr:
        return pl.col("tick").is_between(self.first, self.last)

    @property
    def scored_seats(self) -> pl.LazyFrame:
        """The view `seats`, for this ladder's games that counted."""
        return self.history.view("seats").filter(self.on_ladder, pl.col("score").is_not_null())

    def top(self, tick: int, places: int) -> pl.DataFrame:
        """The best `player`s at a moment, with their `rank`."""
        if self.settings.ranked_by != "rung":
            return self.history.standings_at_tick(tick, self.ladder).head(places).select("player", "rank")
        players = self.history.order_at(tick, self.ladder).head(places).cast(pl.String)
        return players.to_frame().with_columns(rank=pl.int_range(1, pl.len() + 1))

    def leaders(self) -> list[str]:
        """The top few at the end; or, if the ladder had emptied by then, those who moved most."""
        top = self.top(self.last, DEFAULT_PLAYERS)["player"]
        if top.is_empty():
            moves = self.history.view("ledger").filter(self.on_ladder)
            movers = moves.group_by("player", maintain_order=True).len().collect()
            top = movers.sort("len", descending=True, maintain_order=True)["player"]
        return top.head(DEFAULT_PLAYERS).to_list()

    def placed(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows with their `tick` as a position `x` and in words, `when`."""
        return rows.with_columns(x=self.position("tick"), when=self.in_words("tick")).drop("tick")

    def in_words(self, tick: str) -> pl.Expr:
        return self.wall_clock(tick).dt.strftime("%Y-%m-%d %H:%M") if self.timed else pl.format("step {}", tick)

    def wall_clock(self, tick: str) -> pl.Expr:
        return pl.col(tick).cast(TIME).dt.convert_time_zone(self.zone).dt.replace_time_zone(None)

    def position(self, tick: str) -> pl.Expr:
        """The ladder's wall clock passed off as UTC, so that the viewer's own zone cannot shift it."""
        return self.wall_clock(tick).dt.epoch("ms") if self.timed else pl.col(tick)

    def x(self, padding: int = 14, *, spans: bool = False) -> alt.X:
        """Marks with `spans` must leave the domain to other layers: Vega-Lite misreads it beside an `x2`."""
        domain = self.placed(pl.DataFrame({"tick": [self.first, self.last]}))["x"].to_list()
        if self.first == self.last:  # an axis with no length cannot be drawn
            half = _HALF_A_DAY if self.timed else 1
            domain = [domain[0] - half, domain[1] + half]
        if self.timed:
            return time_axis(None if spans else domain, padding)
        scale = alt.Scale(domain=domain, nice=False, padding=padding)
        axis = theme.axis(format="d", tickMinStep=1, tickCount=10)
        return alt.X("x:Q", title="Games and events in file order (the log has no times)", scale=scale, axis=axis)

    def unproved(self, beside: str | None = None) -> str | None:
        """Why the log does not prove the standings that are drawn, `beside` a kind of doubt that it shows."""
        found = doubts_in(self.history, self.number, self.first, self.last)
        # Every title tells of skipped rows already.
        facts = [fact for kind, fact in found.select("kind", "fact").rows() if kind not in ("skipped_row", beside)]
        said = [f"Not proved: {text.some(facts, 1)}."] if facts else []
        if beside != "mismatch" and "mismatch" not in found["kind"]:
            said += (f"Note: {one}." for one in partings(self.history, self.ladder, self.last))
        return " ".join(said) or None

    def title(self, heading: str, *notes: str | None) -> alt.Title:
        period = None
        if self.timed:
            first, last = pl.DataFrame({"tick": [self.first, self.last]}).select(self.wall_clock("tick"))["tick"]
            period = f"{first.date()} to {last.date()}, {self.zone}."
        where = f" on {self.ladder}" if len(self.history.log.ladders) > 1 else ""
        return theme.title(heading + where, self.history, period, *notes)


def time_axis(domain: list[int] | None, padding: int) -> alt.X:
    formats = _TICK_FORMATS | dict.fromkeys(("hours", "minutes"), "%H:%M")
    scale = alt.Scale(type="utc", domain=domain or alt.Undefined, padding=padding)
    axis = theme.axis(format=formats, tickCount=8, labelFlush=False, labelSeparation=10)
    return alt.X("x:T", title=None, scale=scale, axis=axis)


def zoomable(chart: alt.Chart) -> alt.Chart:
    """Drag to pan. Zooming asks for Ctrl, or a pinch, so that a chart never traps the page's scrolling."""
    return chart.add_params(alt.selection_interval(bind="scales", encodings=["x"], zoom="wheel![event.ctrlKey]"))


def thinned(rows: pl.DataFrame, value: str) -> pl.DataFrame:
    """Each slice of time keeps each player's first, last, least and greatest point, so lines look the same."""
    if rows.height <= theme.MOST_ROWS:
        return rows
    slices = theme.MOST_ROWS // (5 * rows["player"].n_unique())
    tick, place, level = pl.col("tick"), pl.int_range(pl.len()), pl.col(value)
    kept = (place == 0) | (place == pl.len() - 1) | (place == level.arg_min()) | (place == level.arg_max())
    first_gap = level.is_null() & level.is_first_distinct()
    rows = rows.with_columns(_slice=((tick - tick.min()) / (tick.max() - tick.min() + 1) * slices).floor())
    return rows.filter((kept | first_gap).over("player", "_slice")).drop("_slice")


def _ladder(history: History, players: list[str], ladder: str | None) -> int:
    numbers = history.log.names.ladder_numbers(ladder)
    if len(numbers) > 1 and players:
        joined = history.view("memberships").filter(pl.col("player").is_in(players)).collect()
        numbers = joined["ladder"].to_physical().unique().sort().to_list()
    if not numbers:
        raise LadderError("there is nothing to draw: none of these players was on a ladder. Name others.")
    if len(numbers) > 1:
        who = "these players are on" if players else "the log has"
        raise several_ladders(who, (history.log.ladders[number] for number in numbers))
    return int(numbers[0])
