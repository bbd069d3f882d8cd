"""The options that say how files are read."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from zoneinfo import available_timezones

import polars as pl

from ladder_audit.errors import LadderError, unknown
from ladder_audit.messages import Message, option
from ladder_audit.schemas.models import MODELS

ORDERS = ("time", "file")
OVERLAPS = ("replace", "keep")
BLANK_RESULTS = ("unplayed", "draw")
IN_MAP = Message(" in `map`", " in --map")


@dataclass(frozen=True)
class ReadOptions:
    """See `ladder_audit.load` for what each one means."""

    tz: str = "UTC"
    map: Mapping[str, str] = field(default_factory=dict)
    columns: str | Sequence[str] | None = None
    sheet: str | None = None
    query: Mapping[str, str] = field(default_factory=dict)  # by table
    date_format: str | None = None
    encoding: str | None = None
    order: str = "time"
    blank_result: str = "unplayed"
    exact_names: bool = False
    skip_bad_rows: bool = False
    overlap: str | None = None
    tz_given: bool = False  # in this load; a store has a `tz` even if none ever was

    def __post_init__(self) -> None:
        check_zone(self.tz)
        if self.order not in ORDERS:
            raise unknown("order", self.order, ORDERS)
        if self.blank_result not in BLANK_RESULTS:
            raise unknown("meaning for a blank result", self.blank_result, BLANK_RESULTS)
        if self.overlap not in (None, *OVERLAPS):
            raise unknown("choice for an overlap", self.overlap, OVERLAPS)
        for target in self.map:
            table, dot, _ = target.partition(".")
            if dot and table not in MODELS:
                raise unknown("table" + IN_MAP, table, MODELS)
        for table in self.query.keys() - MODELS.keys():
            raise unknown("table" + Message(" in `query`", " in --query"), table, MODELS)
        if self.encoding:
            try:
                codecs.decode(b"", self.encoding).isprintable()
            except (LookupError, AttributeError, TypeError):
                raise LadderError(f"unknown encoding {self.encoding!r}. Try utf-8, cp1252 or shift_jis.") from None

    def columns_for(self, table: str) -> list[str] | None:
        """The names of `columns`, which are those of games. With a query, they are those of its source instead."""
        return None if table in self.query else self.source_columns(table)

    def source_columns(self, table: str) -> list[str] | None:
        if self.columns is None or table != "games":
            return None
        return [name.strip() for name in (self.columns.split(",") if isinstance(self.columns, str) else self.columns)]

    def map_for(self, table: str) -> dict[str, str]:
        """The `map` entries of one table. An entry with no table is about games."""
        targets = {(target if "." in target else f"games.{target}"): header for target, header in self.map.items()}
        prefix = f"{table}."
        return {target.removeprefix(prefix): header for target, header in targets.items() if target.startswith(prefix)}


def pair_option(keyword: str, pairs: dict[str, str]) -> Message:
    """As `option`, but quoted for a shell, since the pairs hold a user's own headers or file names."""
    flag = option(keyword).command_line
    given = (f"{key}={value}".replace("'", "'\\''") for key, value in pairs.items())
    return Message(option(keyword, pairs), " ".join(f"{flag} '{pair}'" for pair in given))


def check_zone(zone: str) -> str:
    if zone != "UTC":
        try:
            pl.Series([0], dtype=pl.Datetime("us")).dt.replace_time_zone(zone)
        except pl.exceptions.PolarsError:
            raise unknown("time zone", zone, available_timezones()) from None
        if zone not in available_timezones():
            raise LadderError(f"unknown time zone {zone!r}. Name a place, such as America/Chicago.")
    return zone
