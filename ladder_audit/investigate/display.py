"""What every result of an investigation shares: one layout, shown as text or HTML, and its data as JSON."""

import html
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import time
from typing import Any, NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.reconciling.divergences import figure
from ladder_audit.tables import aligned

_MOST_ROWS = 60


class Section(NamedTuple):
    """A paragraph, a list or a table. One with an empty body is left out."""

    title: str
    body: str | list[str] | pl.DataFrame


class Result(ABC):
    @abstractmethod
    def _sections(self) -> Iterable[Section]: ...

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    def to_json(self) -> str:
        """The same bytes for the same log, rules and options."""
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def _shown(self) -> Iterator[Section]:
        for title, body in self._sections():
            if isinstance(body, pl.DataFrame) and body.height:
                yield Section(title, body.head(_MOST_ROWS).select(column.name for column in body if column.count()))
                if body.height > _MOST_ROWS:
                    yield Section(
                        "", f"… and {body.height - _MOST_ROWS:,} more rows; the JSON and the frames hold all."
                    )
            elif len(body):
                yield Section(title, body)

    def __str__(self) -> str:
        return "\n\n".join(
            "\n".join(filter(None, (text.printable(title), _as_text(body)))) for title, body in self._shown()
        )

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return "".join(
            f"<p><b>{html.escape(title)}</b></p>" * bool(title) + _as_html(body) for title, body in self._shown()
        )


def _as_text(body: str | list[str] | pl.DataFrame) -> str:
    if isinstance(body, pl.DataFrame):
        return aligned(body, "  ")
    lines, first, rest = ([body], "", "") if isinstance(body, str) else (body, "  - ", "    ")
    return "\n".join(text.wrapped(line, first, rest) for line in lines)


def _as_html(body: str | list[str] | pl.DataFrame) -> str:
    if isinstance(body, str):
        return f"<p>{html.escape(body)}</p>"
    if isinstance(body, list):
        return f"<ul>{''.join(f'<li>{html.escape(line)}</li>' for line in body)}</ul>"
    sides = ["right" if dtype.is_numeric() else "left" for dtype in body.dtypes]

    def row(cells: Iterable[object], tag: str) -> str:
        texts = ("" if cell is None else figure(cell) if isinstance(cell, float) else str(cell) for cell in cells)
        shown = (
            f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
            for cell, side in zip(texts, sides, strict=True)
        )
        return f"<tr>{''.join(shown)}</tr>"

    return f"<table>{row(body.columns, 'th')}{''.join(row(cells, 'td') for cells in body.rows())}</table>"


def readable(history: History, frame: pl.DataFrame) -> pl.DataFrame:
    """For display: times on the ladder's clock, lists as text, and no `ladder` column where the log has only one."""
    frame = frame.drop("ladder", strict=False) if len(history.log.ladders) == 1 else frame
    for name in frame.select(pl.col(pl.Datetime)).columns:
        local = frame[name].dt.convert_time_zone(history.rules.settings.tz or history.log.tz)
        dates_only = local.dt.time().is_in([time.min, time.max]).all()
        frame = frame.with_columns(local.dt.strftime("%Y-%m-%d" if dates_only else "%Y-%m-%d %H:%M"))
    return frame.with_columns(
        pl.col(pl.List(pl.String)).list.join(", "),
        pl.col(pl.Boolean).replace_strict({True: "yes", False: "no"}, default=None, return_dtype=pl.String),
    )


def basis(history: History) -> dict[str, Any]:
    """The opening of a result's JSON."""
    return {
        "incomplete": history.incomplete,
        "rules": {"name": history.rules.name, "assumptions": history.assumptions},
        "as_of": history.until and text.iso(history.until),
    }


def under(history: History) -> str:
    """For a title. A rule file may be named with any word, such as `club`."""
    return f"under the rules of {history.rules.name}"


def caveat(history: History, doubts: Sequence[str]) -> list[str]:
    """A summary is pasted without its cautions, so it ends with their gist."""
    if history.incomplete:
        skipped = text.count(history.log.rejected.height, "bad row")
        return [f"This leaves out {skipped} of the log, so it may be wrong."]
    return ["The log does not prove these standings, so they may differ from those that players saw."] * bool(doubts)


def footing(history: History, cautions: Iterable[str] = ()) -> list[Section]:
    """The end of a result's display: how far it can be trusted."""
    skipped = f"INCOMPLETE: {text.count(history.log.rejected.height, 'bad row')} skipped"
    return [Section("Caution", [*[skipped] * history.incomplete, *cautions]), Section("Assumed", history.assumptions)]
