"""Counts, durations and times in words, for Python values and for Polars columns."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from textwrap import fill

import polars as pl

from ladder_audit.messages import Message

# Control characters, and the marks that reorder or break a line of text.
CONTROLS = "\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
# CI runners obey `::name` at the start of a line of a job's log, and `##[name]` anywhere in one.
_UNPRINTABLE = re.compile(rf"[{CONTROLS}]|(?<!\S):(?=:[A-Za-z])|#(?=#(?:vso)?\[)")
FORMULA_MARKS = "-=+@－＝＋＠"
_WIDTH = 110
UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
ISO_FORMAT = "%Y-%m-%dT%H:%M:%S%.fZ"


def printable(text: object) -> str:
    """Users' text with anything that a terminal or a CI runner would act on spelled out."""
    if isinstance(text, Message):
        return Message(printable(f"{text}"), printable(text.command_line))
    return _UNPRINTABLE.sub(_spelled_out, str(text))


def _spelled_out(match: re.Match[str]) -> str:
    return f"\\x{ord(match[0]):x}" if match[0] in ":#" else match[0].encode("unicode_escape").decode()


def inert_json(document: str) -> str:
    """The same values, with nothing that a CI runner would act on."""
    return re.sub(r"#(?=#(?:vso)?\[)", r"\\u0023", document) if "##" in document else document


def wrapped(line: str, indent: str = "  ", hanging: str = "    ") -> str:
    """Printable, and the same at any terminal width. Names are never broken."""
    return fill(
        printable(line),
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=hanging,
        break_on_hyphens=False,
        break_long_words=False,
    )


def count(number: float, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure(value: float, digits: int = 1) -> str:
    """A rating or a score, with no needless zeros."""
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def some(items: Iterable[object], most: int = 8) -> str:
    """A list cut short: `2, 5, 9 and 40 more`."""
    texts = [str(item) for item in items]
    rest = len(texts) - most
    return ", ".join(texts[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def duration(limit: timedelta) -> str:
    """A limit in its largest whole unit. One day reads as 24 hours, as rule pages put it."""
    seconds = limit.total_seconds()
    for unit, size in UNITS:
        if seconds % size == 0 and not (unit == "day" and seconds == size):
            return count(int(seconds // size), unit)
    return count(seconds, "second")


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def either(test: pl.Expr | str, then: pl.Expr | str, otherwise: pl.Expr | str = "") -> pl.Expr:
    """One of two texts."""
    yes, no = (pl.lit(words) if isinstance(words, str) else words for words in (then, otherwise))
    return pl.when(test).then(yes).otherwise(no)


def count_of(number: pl.Expr, noun: str) -> pl.Expr:
    return pl.format(f"{{}} {noun}{{}}", number, pl.when(number == 1).then(pl.lit("")).otherwise(pl.lit("s")))


def duration_of(length: pl.Expr) -> pl.Expr:
    """`13 days 23 hours`: the two largest units, rounded down, so a near miss never reads as the limit."""
    rest = length.dt.total_seconds().abs()
    parts = []
    for unit, size in UNITS:
        parts.append(pl.when(rest >= size).then(count_of(rest // size, unit)))
        rest = rest % size
    words = pl.concat_list(parts).list.drop_nulls().list.head(2).list.join(" ")
    return pl.when(words == "").then(pl.lit("0 minutes")).otherwise(words)


def sentence(clause: str) -> str:
    """With a full stop. The first letter stays as it is, since it may begin a name."""
    return clause if clause.endswith((".", "!", "?")) else f"{clause}."


def paragraphs(*groups: Iterable[str]) -> str:
    """Each group of sentences as a paragraph, less any that are empty."""
    return "\n\n".join(filter(None, (" ".join(group) for group in groups)))


def span(length: timedelta) -> str:
    """As `duration_of`."""
    return str(pl.select(duration_of(pl.lit(length))).item())
