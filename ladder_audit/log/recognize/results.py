"""Read a result in any of its spellings, such as `1-0`, `W` or `6-4 6-2`, always from `player1`'s side."""

import re

import polars as pl

from ladder_audit.log.recognize.cells import Fault, Parsed, as_text, by_distinct, encoded, without_blanks
from ladder_audit.log.recognize.vocabulary import DRAW_WORDS, OPEN_WORDS, UNPLAYED_WORDS, VOID_WORDS, squeeze
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, RESULT, SECOND_WINS, VOID

_SYMBOLS = {"*": OPEN, "=": DRAW, "=-=": DRAW, "+": FIRST_WINS, "+-": FIRST_WINS, "-+": SECOND_WINS}
_SYMBOLS |= {"+/-": FIRST_WINS, "-/+": SECOND_WINS, "+--": FIRST_WINS, "--+": SECOND_WINS}
_WORDS = dict.fromkeys(("w", "win", "wins", "won", "victory", "winner", "true", "yes"), FIRST_WINS)
_WORDS |= dict.fromkeys(("l", "loss", "lose", "loses", "lost", "defeat", "loser", "false", "no"), SECOND_WINS)
_WORDS |= dict.fromkeys(DRAW_WORDS, DRAW) | dict.fromkeys(OPEN_WORDS, OPEN) | dict.fromkeys(VOID_WORDS, VOID)
_NUMBER = r"\d+(?:\.\d+)?|\.\d+"
_HALF = re.compile(r"½|1/2|[.,]5")
_SCORE = re.compile(rf"({_NUMBER})f?-({_NUMBER})f?")
_HOW = "forfeit|default|walkover|time|timeout|resignation|checkmate|agreement|repetition|stalemate"
_TOLD = re.compile(rf"([a-z]+(?: wins| won)?)[ ,(]+(?:(?:by |on )?(?:{_HOW})|\d+-\d+)\)?")  # W 3-1, lost on time
_MONTHS = "jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz]"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d{{1,2}}\1\d{{1,4}}( .*|t\d.*)?|\d+[-/. ]+({_MONTHS})[a-z.]*([-/. ]+\d+)?"
    rf"|({_MONTHS})[a-z.]*[-/. ]+\d+|[34]\d{{4}}(\.0+)?|\d+:\d\d:00"
)


def result(value: str) -> pl.Expr:
    return pl.lit(value, RESULT)


def is_score(cell: str) -> bool:
    """Whether a cell is two whole numbers, such as 2-2."""
    return bool(re.match(r"\d+\s*[-‐-―−:]\s*\d+(?![\d.,/½])", cell))


def read_result(cell: str, sides: dict[str, str]) -> str | None:
    """`sides` gives the result that each word for a side, such as `white`, stands for."""
    text = re.sub(r"[‐-―−:]", "-", cell.lower().strip("'\"")).removeprefix('="')
    text = re.sub(r"\s*-\s*", "-", re.sub(r"(\d*)(?:½|\b1[/⁄]2\b)", r"\1.5", text))
    if text in _SYMBOLS:
        return _SYMBOLS[text]
    if go := re.fullmatch(r"([bw])\+[\w.]*", text):  # Go's B+R and W+6.5
        return sides.get({"b": "black", "w": "white"}[go[1]])
    if told := _TOLD.fullmatch(text):
        text = told[1]
    word = squeeze(text)
    side = re.sub(r"(wins?|won)$|^(win|won)(by|for)?", "", word)
    if meaning := sides.get(word) or _WORDS.get(word) or sides.get(side):
        return meaning
    # Notes in brackets hold half-time scores and tie-breaks. Anything about penalties is left for a person.
    text = re.sub(r"\s*\((?![^)]*p(en|so|\.))[^)]*\)|\s+(ff|forfeit|aet|ot)$", "", text).strip()
    if re.fullmatch(rf"({_NUMBER})(e[-+]?\d+)?", number := text.replace(",", ".")):
        return {1.0: FIRST_WINS, 0.5: DRAW, 0.0: SECOND_WINS}.get(float(number))
    sets = [number] if _SCORE.fullmatch(number) else re.split(r"[,;/ ]+", text)
    scores = [(float(score[1]), float(score[2])) for part in sets if (score := _SCORE.fullmatch(part))]
    if len(scores) < len(sets):
        return None
    lead = sum((first > second) - (first < second) for first, second in scores)
    return FIRST_WINS if lead > 0 else SECOND_WINS if lead < 0 else DRAW if len(scores) == 1 else None


def parse_results(cells: pl.Series, sides: dict[str, str]) -> Parsed:
    distinct, codes = encoded(as_text(cells))
    text = without_blanks(distinct)
    spellings = text.drop_nulls().unique().sort().to_list()
    results = {cell: read_result(cell, sides) for cell in spellings}
    if {"1", "2"} <= results.keys() and {"X", "x"} & results.keys() and "0" not in results:  # the pools' 1, X, 2
        results |= {"2": SECOND_WINS, "X": DRAW, "x": DRAW}
    # Beside chess results, 0-0 is a double forfeit and no draw.
    is_chess = any(_HALF.search(cell) and results[cell] == DRAW for cell in spellings)
    is_chess |= "white" in sides and {cell for cell in spellings if is_score(cell)} <= {"1-0", "0-1", "0-0"}
    nil_nil = [cell for cell in spellings if is_chess and re.fullmatch(r"0[Ff]?\s*[-–:]\s*0[Ff]?", cell)]
    dates = [cell for cell in spellings if _DATE.fullmatch(cell.lower())]
    unknown = [cell for cell, found in results.items() if not found and squeeze(cell) not in UNPLAYED_WORDS]
    is_a_date = "this is a date: Excel turns results such as 1-0, 2-1 and 1/2 into dates"
    explained = (
        (dates, is_a_date, "format the column as Text and type the results again"),
        (nil_nil, "0-0 among chess results could be a double forfeit", "write 1/2-1/2 for a draw, or void"),
        (unknown, "not a result", "write 1-0, 0-1 or 1/2-1/2 from the first player's side, or * for an open game"),
    )
    faults = [Fault(text.is_in(found).gather(codes), problem, remedy) for found, problem, remedy in explained if found]
    return Parsed(by_distinct(text, results.get, RESULT).gather(codes), faults)
