"""Find a game's score as it was written, in one column or in a column for each set."""

import re
from itertools import takewhile

import polars as pl

from ladder_audit.log.recognize import cells, synonyms
from ladder_audit.log.recognize.headers import Headers
from ladder_audit.log.recognize.vocabulary import squeeze

_UNIT = "(set|satz|manche|game|leg|frame|map|rubber)"
_SET = re.compile(rf"({_UNIT}|[sg])\d(score)?|(\d(st|nd|rd|th)?|first|second|third|fourth|fifth){_UNIT}")
_LOOKS_LIKE_SET = r"\d\s*[-‐-―−:/]\s*\d|^([67]\d|\d[67])$"
_DECIDER = re.compile(r"(match|super|champions?)?(tiebreak(er)?|tb)|mtb|decider")


def find_score(headers: Headers) -> None:
    """Beside a winner, it says only how the game ended: keepers write anything there."""
    free = headers.free()
    sets = [header for header in free if _SET.fullmatch(squeeze(re.sub(r"\(.*\)|/.*", "", header)))]
    named = [header for header in headers.candidates(synonyms.WRITTEN_SCORE) if header in free][:1]
    if len(sets) > 1 and _holds_sets(headers, sets[0]):
        headers.layout.score = sets + [header for header in free if _DECIDER.fullmatch(squeeze(header))]
    elif first := next(iter(named), headers.layout.columns.get("result")):
        # A header that is merged over several columns names only the first.
        after = headers.cells.columns[headers.cells.columns.index(first) + 1 :]
        merged = [*takewhile(lambda header: re.fullmatch(r"column \d+", header), after)]
        is_merged = merged and _holds_sets(headers, first) and _holds_sets(headers, merged[0])
        headers.layout.score = [first, *merged] if is_merged else named


def _holds_sets(headers: Headers, header: str) -> bool:
    filled = headers.filled(header)
    return 2 * filled.str.contains(_LOOKS_LIKE_SET).sum() >= len(filled) > 0


def written_score(sheet: pl.DataFrame, headers: list[str]) -> pl.Series:
    """A tie-break with a column of its own goes in brackets, since it may be a set's or the match's. 0-0 is no set."""
    if len(headers) == 1:
        return sheet[headers[0]]
    parts = (pl.lit(cells.without_blanks(sheet[header])).replace("0-0", None) for header in headers)
    parts = (
        part.str.replace(r"^(\d[^()]*)$", "($1)") if _DECIDER.fullmatch(squeeze(header)) else part
        for header, part in zip(headers, parts, strict=True)
    )
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)).to_series()
