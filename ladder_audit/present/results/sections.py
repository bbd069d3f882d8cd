"""Show a result's sections, each a paragraph, a list or a table, as text or as HTML."""

import html
from collections.abc import Iterable, Iterator
from datetime import time
from typing import NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.engine.setup import Setup, zone_of
from ladder_audit.present.tables import aligned

_MOST_ROWS = 60
_CELL = "vertical-align:top;padding:.2em .6em"
_SHORT, _WHOLE = 16, ";white-space:nowrap"  # so that a date is not broken at its hyphens
_ASSUMED = "Assumed"


class Section(NamedTuple):
    """A paragraph, a list or a table. One with an empty body is left out."""

    title: str
    body: str | list[str] | pl.DataFrame


def as_text(sections: Iterable[Section]) -> str:
    return "\n\n".join(
        "\n".join(filter(None, (text.printable(title), _as_text(body)))) for title, body in _shown(sections)
    )


def as_html(sections: Iterable[Section]) -> str:
    body = "".join(
        (f"<p><b>{html.escape(title)}</b></p>" if title else "") + _as_html(body) for title, body in _shown(sections)
    )
    # Without these classes, Jupyter takes `$a$` in a name for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.45">{body}</div>'


def folded(title: str, sections: Iterable[Section]) -> str:
    """HTML that opens on a click. Nothing, if the sections are empty."""
    shown = list(_shown(sections))
    return f"<details><summary>{html.escape(title)}</summary>{as_html(shown)}</details>" if shown else ""


def page(sections: Iterable[Section]) -> str:
    """As `as_html`, with the assumptions folded away: they are the same under every result."""
    every = list(sections)
    assumed = [Section("", body) for title, body in every if title == _ASSUMED]
    return as_html(one for one in every if one.title != _ASSUMED) + folded("Assumptions", assumed)


def _shown(sections: Iterable[Section]) -> Iterator[Section]:
    for title, body in sections:
        if isinstance(body, pl.DataFrame) and body.height:
            yield Section(title, body.head(_MOST_ROWS).select(column.name for column in body if column.count()))
            if body.height > _MOST_ROWS:
                yield Section("", f"… and {body.height - _MOST_ROWS:,} more rows; the JSON and the frames hold all.")
        elif len(body):
            yield Section(title, body)


def _as_text(body: str | list[str] | pl.DataFrame) -> str:
    if isinstance(body, pl.DataFrame):
        return aligned(body, "  ")
    if isinstance(body, str):
        return "\n\n".join(text.wrapped(paragraph, "", "") for paragraph in body.split("\n\n"))
    return "\n".join(text.wrapped(line, "  - ") for line in body)


def _as_html(body: str | list[str] | pl.DataFrame) -> str:
    if isinstance(body, str):
        return "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in body.split("\n\n"))
    if isinstance(body, list):
        return f"<ul>{''.join(f'<li>{html.escape(line)}</li>' for line in body)}</ul>"
    sides = ["right" if dtype.is_numeric() else "left" for dtype in body.dtypes]

    def row(cells: Iterable[object], tag: str) -> str:
        texts = ("" if cell is None else text.figure(cell) if isinstance(cell, float) else str(cell) for cell in cells)
        shown = (
            f'<{tag} style="text-align:{side};{_CELL}{_WHOLE * (len(cell) <= _SHORT)}">{html.escape(cell)}</{tag}>'
            for cell, side in zip(texts, sides, strict=True)
        )
        return f"<tr>{''.join(shown)}</tr>"

    rows = "".join(row(cells, "td") for cells in body.rows())
    return f'<table style="margin-left:0;table-layout:auto">{row(body.columns, "th")}{rows}</table>'


def readable(history: Setup, frame: pl.DataFrame) -> pl.DataFrame:
    """For display: times on the ladder's clock, lists as text, and no `ladder` column where the log has only one."""
    frame = frame.drop("ladder", strict=False) if len(history.log.ladders) == 1 else frame
    if "source_file" in frame.columns:
        frame = frame.with_columns(source=pl.format("{source_file}:{source_line}")).drop("source_file", "source_line")
    for name in frame.select(pl.col(pl.Datetime)).columns:
        local = frame[name].dt.convert_time_zone(zone_of(history))
        dates_only = local.dt.time().is_in([time.min, time.max]).all()
        frame = frame.with_columns(local.dt.strftime("%Y-%m-%d" if dates_only else "%Y-%m-%d %H:%M"))
    return frame.with_columns(
        pl.col(pl.List(pl.String)).list.join(", "),
        pl.col(pl.Boolean).replace_strict({True: "yes", False: "no"}, default=None, return_dtype=pl.String),
    )


def under(history: Setup) -> str:
    """For a title. A rule file may be named with any word, such as `club`."""
    return f"under the rules of {history.rules.name}"


def trust_sections(history: Setup, cautions: Iterable[str] = ()) -> list[Section]:
    """The last sections of every result: its cautions, and the readings that the rules assume."""
    if history.incomplete:
        cautions = [f"INCOMPLETE: {text.count(history.log.rejected.height, 'bad row')} skipped", *cautions]
    return [Section("Caution", list(cautions)), Section(_ASSUMED, history.assumptions)]


def first_lines(rows: pl.DataFrame, line: pl.Expr, most: int) -> list[str]:
    """A line for each of the first few rows, and a count of the rest."""
    lines = rows.head(most).select(line).to_series().to_list()
    return [*lines, f"… and {rows.height - most:,} more"] if rows.height > most else lines


def findings_section(findings: pl.DataFrame | None) -> Iterator[Section]:
    if findings is not None:
        yield Section("Findings", first_lines(findings, pl.format("{severity}, {check}: {message} [{id}]"), 20))
