"""The evidence chart: what speaks for and against a pair of accounts, signal by signal."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.errors import unknown
from ladder_audit.investigate.sources import Source, history_of
from ladder_audit.investigate.suspects import suspects
from ladder_audit.investigate.suspects_result import CHECK_COLUMNS, Suspects, is_lead
from ladder_audit.present.charts import theme
from ladder_audit.present.charts.scene import NothingToDrawError, ladder_of, several_ladders

_QUESTIONS = {
    "multi-account": "Are {main} and {second} one person?",
    "win-feeding": "Does {second} hand wins to {main}?",
}
_SIDES = {"for": theme.VERMILION, "against": theme.BLUE, "no weight": theme.FAINT, "total": theme.INK}
_WIDTH, _ROW_HEIGHT, _LINE_CHARACTERS, _MOST_LINES = 330, 44, 76, 3


def evidence(
    source: Source | Suspects, pair: Sequence[str] | None = None, *, ladder: str | None = None, check: str | None = None
) -> alt.LayerChart:
    """How the evidence for and against a pair adds up, from the base rate to the total, beside the threshold.

    Args:
        source: What `suspects` returned; or a history or an audit.
        pair: Two players. By default, the likeliest pair.
        ladder: Which ladder, if they share several.
        check: `multi-account` or `win-feeding`. By default, the one that stands higher against its threshold.

    Returns:
        An Altair chart.

    Example:
        >>> history = la.replay(la.sample("itsyourturn"), "itsyourturn")
        >>> pair = ("fablebadger", "tidalegret")
        >>> la.charts.evidence(history, pair, check="multi-account").title.text
        'Are ... one person?'
    """
    if check is not None and check not in CHECK_COLUMNS:
        raise unknown("check", check, CHECK_COLUMNS)
    found, row = _pair(source, pair, ladder)
    weighed = [name for name, (weight, _) in CHECK_COLUMNS.items() if row[weight] is not None]
    if check is not None and check not in weighed:
        raise NothingToDrawError(f"{row['main']} and {row['second']} have too few games to weigh for {check}.")
    check = check or max(weighed, key=lambda name: _margin(row, name))
    weight, limit = CHECK_COLUMNS[check]
    total, threshold = row[weight], row[limit]

    signals = found.evidence.filter(**{key: row[key] for key in ("ladder", "main", "second")})
    signals = signals.select("signal", "sentence", weight=weight).drop_nulls("weight")
    side = pl.col("weight").sign().replace_strict({1: "for", -1: "against"}, default="no weight")
    signals = signals.with_columns(end=pl.col("weight").cum_sum(), side=side)
    signals = signals.with_columns(start=pl.col("end").shift(fill_value=0))
    verdict = "a lead for a person to judge, and not proof" if is_lead(row, check) else "not a lead"
    last = {"signal": "total", "sentence": verdict, "weight": total, "end": total, "side": "total", "start": 0.0}
    rows = pl.concat([signals, pl.DataFrame([last], signals.schema)])
    figures = [f"{one:+.1f}".replace("-", "\N{MINUS SIGN}") if round(one, 1) else "0" for one in rows["weight"]]
    rows = rows.with_columns(right=pl.max_horizontal("start", "end"), label=pl.Series(figures))

    reach = pl.concat([rows["end"], pl.Series([0.0, threshold], dtype=pl.Float64)]).drop_nulls().sort()
    room = (reach[-1] - reach[0] + 1) * 0.16  # for the figure to the right of the farthest bar
    scale = alt.Scale(domain=[reach[0] - room / 3, reach[-1] + room], nice=False)
    x = alt.X("start:Q", title="Weight in bits (each doubles the odds)", scale=scale, axis=theme.axis(tickCount=6))
    labels = theme.axis(domain=False, ticks=False, labelPadding=8)
    y = alt.Y("signal:N", title=None, scale=alt.Scale(domain=rows["signal"].to_list(), padding=0.5), axis=labels)
    key = theme.legend(orient="top", values=["for", "against"])
    base = theme.layer(rows).encode(y, tooltip=["signal:N", alt.Tooltip("weight:Q", format="+.2f"), "sentence:N"])
    layers = [
        base.mark_bar(x2Offset=1).encode(x, alt.Color("side:N", scale=theme.scale_of(_SIDES), legend=key), x2="end"),
        base.mark_text(align="left", dx=5, fontSize=12, color=theme.INK).encode(x="right:Q", text="label:N"),
        _sentences(rows).encode(y),
    ]
    if threshold is not None:
        line = theme.layer(pl.DataFrame({"start": [float(threshold)], "label": [f"a lead from {threshold:g}"]}))
        layers[:0] = [
            line.mark_rule(color=theme.MUTED, strokeDash=[5, 4]).encode(x),
            line.mark_text(y=-8, fontSize=12, color=theme.INK).encode(x, text="label:N"),
        ]
    history = found.history
    gap = found.coverage.filter(check=check)["reason"].drop_nulls()
    where = f"On {row['ladder']}." if len(history.log.ladders) > 1 else None
    notes = [line for reason in gap for line in wrap(f"Not fully checked: {reason}.", 120)]
    question = _QUESTIONS[check].format_map(row)
    heading = theme.title(question, history, where, f"Evidence for {check}: {verdict}.", *notes)
    return theme.finished(layers, heading, rows.height * _ROW_HEIGHT).properties(width=_WIDTH)


def _pair(source: Source | Suspects, pair: Sequence[str] | None, ladder: str | None) -> tuple[Suspects, dict[str, Any]]:
    if isinstance(source, Suspects):
        found = source if pair is None and ladder is None else suspects(source.history, pair=pair, ladder=ladder, top=1)
    else:
        found = suspects(history_of(source), pair=pair, ladder=ladder_of(source, ladder), top=1)
    if found.pairs.is_empty():
        raise NothingToDrawError("nothing in the log points to any pair of accounts. Name two players to weigh them.")
    if pair is not None and found.pairs.height > 1:
        raise several_ladders("these players share", found.pairs["ladder"])
    return found, found.pairs.row(0, named=True)


def _margin(row: dict[str, Any], check: str) -> float:
    weight, threshold = CHECK_COLUMNS[check]
    return -float("inf") if row[threshold] is None else float(row[weight] - row[threshold])


def _sentences(rows: pl.DataFrame) -> alt.Chart:
    """Each signal in words beside its bar, so that the picture can be judged without its tooltips."""
    sentences = map(text.printable, rows["sentence"])
    lines = [wrap(one, _LINE_CHARACTERS, max_lines=_MOST_LINES, placeholder=" …") for one in sentences]
    words = alt.Chart(rows.select("signal", lines=pl.Series(lines, dtype=pl.List(pl.String))))
    centered = alt.ExprRef("-6.5 * (datum.lines.length - 1)")
    chart: alt.Chart = words.mark_text(
        align="left", x=_WIDTH + 14, dy=centered, fontSize=11.5, lineHeight=13, color=theme.INK
    )
    return chart.encode(text="lines:N")
