"""Find a game's score as it was written, in one column or in a column for each set."""

import re

import polars as pl

from ladder_audit.log.recognize import cells, synonyms
from ladder_audit.log.recognize.headers import Headers
from ladder_audit.log.recognize.vocabulary import squeeze

_SET = re.compile(
    r"(set|satz|manche|game|[sg])\d(score)?|(\d(st|nd|rd|th)?|first|second|third|fourth|fifth)(set|game|satz)"
)
_DECIDER = re.compile(r"(match|super|champions?)?(tiebreak(er)?|tb)|mtb|decider")


def find_score(headers: Headers) -> None:
    """Beside a winner, it says only how the game ended: keepers write anything there."""
    free = headers.free()
    sets = [header for header in free if _SET.fullmatch(squeeze(re.sub(r"\(.*\)|/.*", "", header)))]
    if len(sets) > 1 and headers.filled(sets[0]).str.contains(r"\d\s*[-‐-―−:/]\s*\d").any():
        headers.layout.score = sets + [header for header in free if _DECIDER.fullmatch(squeeze(header))]
    else:
        headers.layout.score = [header for header in headers.candidates(synonyms.WRITTEN_SCORE) if header in free][:1]


def written_score(sheet: pl.DataFrame, headers: list[str]) -> pl.Series:
    """A tie-break with a column of its own goes in brackets, since it may be a set's or the match's."""
    if len(headers) == 1:
        return sheet[headers[0]]
    parts = (pl.lit(cells.without_blanks(sheet[header])) for header in headers)
    parts = (
        part.str.replace(r"^(\d[^()]*)$", "($1)") if _DECIDER.fullmatch(squeeze(header)) else part
        for header, part in zip(headers, parts, strict=True)
    )
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)).to_series()
