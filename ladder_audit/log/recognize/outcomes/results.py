"""Read a result in any of its spellings, such as `1-0`, `W` or `6-4 6-2`, always from `player1`'s side."""

import re
from collections.abc import Collection

import polars as pl

from ladder_audit.log.recognize.cells import Fault, Parsed
from ladder_audit.log.recognize.outcomes.endings import Ending, Endings, may_decide, read_ending
from ladder_audit.log.recognize.outcomes.set_scores import is_unfinished, lead, sets_in
from ladder_audit.log.recognize.vocabulary import DRAW_WORDS, OPEN_WORDS, UNPLAYED_WORDS, VOID_WORDS, squeeze
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, RESULT, SECOND_WINS, VOID

_SYMBOLS = {"*": OPEN, "=": DRAW, "=-=": DRAW, "+": FIRST_WINS, "+-": FIRST_WINS, "-+": SECOND_WINS}
_FORFEITS = {"+/-": FIRST_WINS, "-/+": SECOND_WINS, "+--": FIRST_WINS, "--+": SECOND_WINS}
_WORDS = dict.fromkeys(("w", "win", "wins", "won", "victory", "winner", "true", "yes"), FIRST_WINS)
_WORDS |= dict.fromkeys(("l", "loss", "lose", "loses", "lost", "defeat", "loser", "false", "no"), SECOND_WINS)
_WORDS |= dict.fromkeys(DRAW_WORDS, DRAW) | dict.fromkeys(OPEN_WORDS, OPEN) | dict.fromkeys(VOID_WORDS, VOID)
_NUMBER = r"\d+(?:\.\d+)?|\.\d+"
_HALF = re.compile(r"½|1/2|[.,]5")
_SCORE = re.compile(rf"({_NUMBER})f?-({_NUMBER})f?")
_SCORES = re.compile(rf"(?<![\w+.]){_SCORE.pattern}(?!\w)")
_BARE = re.compile(r"(\w+)([ ,(].*)")  # W on time, White (forfeit)
_MONTHS = "jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz]"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d{{1,2}}\1\d{{1,4}}( .*|t\d.*)?|\d+[-/. ]+({_MONTHS})[a-z.]*([-/. ]+\d+)?"
    rf"|({_MONTHS})[a-z.]*[-/. ]+\d+|[34]\d{{4}}(\.0+)?|\d+:\d\d:00"
)
MADE_A_DATE = (
    "this is a date: Excel turns results such as 1-0, 2-1 and 1/2 into dates",
    "format the column as Text and type the results again",
)


def result(value: str) -> pl.Expr:
    return pl.lit(value, RESULT)


def set_result(games: pl.DataFrame, where: pl.Expr | pl.Series, value: str) -> pl.DataFrame:
    return games.with_columns(result=pl.when(where).then(result(value)).otherwise("result"))


def is_score(cell: str) -> bool:
    """Whether a cell is two whole numbers, such as 2-2."""
    return bool(re.match(r"\d+\s*[-‐-―−:]\s*\d+(?![\d.,/½])", cell))


def has_points(results: pl.Series) -> bool:
    """Whether any says more than who won, as 3-1 does and 1-0 does not."""
    plain = results.unique().str.replace_all(r"1/2|0?[.,]5|\b[01]\b", "0")
    return bool(plain.str.contains(r"[1-9]\d*\s*[-‐-―−:/ ]\s*\d|\d\s*[-‐-―−:/]\s*[1-9]").any())


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell.lower()))


def read_result(cell: str, sides: Collection[str] = ()) -> Ending | None:
    """None if it is not understood. `sides` are the words for a side, such as `white`."""
    text = _with_dashes(cell)
    if racket := _from_sets(text):
        return racket if racket.result or racket.how else None
    text = re.sub(r"(\d*)(?:½|\b1[/⁄]2\b)", r"\1.5", text)
    if text in _SYMBOLS or text in _FORFEITS:
        return Ending(_SYMBOLS[text]) if text in _SYMBOLS else Ending(_FORFEITS[text], "forfeit")
    if re.search(r"\([^)]*p(en|so|\.)", text):  # anything about penalties is left for a person
        return None
    # Other notes in brackets hold half-time scores and tie-breaks.
    text = re.sub(r"\s*\(([^)]*)\)", lambda note: note[0] if may_decide(note[1]) else "", text).strip()
    text = re.sub(r"\s+(aet|ot)$", "", text)
    if scored := _from_score(text):
        forfeited = "f" in text
        return None if forfeited and scored == DRAW else Ending(scored, "forfeit" if forfeited else None)
    score = " ".join(found[0] for found in _SCORES.finditer(text))
    told = _from_words(_SCORES.sub("", text).strip(" ,;"), sides)
    if not (told and score) or told.who or told.result in (OPEN, VOID):
        return told
    scored = _from_score(score)
    if told.result:  # `lost 3-1` may have the winner's score first, but `3-1 lost` is unclear
        is_clear = told.result == scored or (text[0].isalpha() and told.result != DRAW)
        return told if is_clear else None
    if told.how in ("resign", "forfeit") and (scored == DRAW or not _is_awarded(score, told.how)):
        return told  # whoever was ahead may be the one who gave up
    return told._replace(result=scored)


def _with_dashes(cell: str) -> str:
    return re.sub(r"\s*[-‐-―−:]\s*", "-", cell.lower().strip("'\"")).removeprefix('="')


def _from_sets(text: str) -> Ending | None:
    """None if it is no score of several sets, and an empty ending if it is an unfinished one."""
    score, remark = re.split(r"[,; ]*(?=\(?(?<![a-z])(?!m?tb )[a-z]|$)", text, maxsplit=1)
    sets = sets_in(score)
    if sets and not remark:
        return Ending(None if is_unfinished(sets) else FIRST_WINS if lead(sets) > 0 else SECOND_WINS)
    told = read_ending(remark) if re.fullmatch(r"\d[-\d/,; ()\[\]]*", score) else None
    # Whoever was ahead may be the one who gave up.
    return told if told == Ending(how="resign") and not _is_awarded(score, "resign") else None


def _is_awarded(score: str, how: str) -> bool:
    return score in ("1-0", "0-1") or (how == "forfeit" and " " not in score)


def _from_words(text: str, sides: Collection[str]) -> Ending | None:
    word = squeeze(text)
    if word in _WORDS and word not in sides:
        return Ending(_WORDS[word])
    if text and "+" not in text and (side := re.sub(r"(wins?|won)$|^(win|won)(by|for)?", "", word)) in sides:
        return Ending(FIRST_WINS, who=side)
    if found := read_ending(text):
        return found
    bare = _BARE.fullmatch(text)
    if not bare or not (first := _from_words(bare[1], sides)) or not (reason := read_ending(bare[2])):
        return None
    # `White forfeit` does not say whether White won.
    is_clear = not first.who or re.match(r" ?[,(]| (by|on) ", bare[2])
    return first._replace(how=reason.how) if is_clear and reason.result in (None, first.result) else None


def _from_score(text: str) -> str | None:
    if re.fullmatch(rf"({_NUMBER})(e[-+]?\d+)?", number := text.replace(",", ".")):
        return {1.0: FIRST_WINS, 0.5: DRAW, 0.0: SECOND_WINS}.get(float(number))
    sets = [number] if _SCORE.fullmatch(number) else re.split(r"[,;/ ]+", text)
    scores = [(float(score[1]), float(score[2])) for part in sets if (score := _SCORE.fullmatch(part))]
    if len(scores) < len(sets):
        return None
    ahead = lead(scores)
    return FIRST_WINS if ahead > 0 else SECOND_WINS if ahead < 0 else DRAW if len(scores) == 1 else None


def read_results(cells: pl.Series, sides: Collection[str] = ()) -> Endings:
    told = Endings(cells, lambda cell: read_result(cell, sides))
    if {"1", "2"} <= told.of.keys() and {"X", "x"} & told.of.keys() and "0" not in told.of:  # the pools' 1, X, 2
        told.of |= {"2": Ending(SECOND_WINS), "X": Ending(DRAW), "x": Ending(DRAW)}
    return told


def parse_results(told: Endings, games: pl.DataFrame, sides: dict[str, str]) -> Parsed:
    """A column that is all there is to say who won."""
    values = told.results(games, sides)
    # Beside chess results, 0-0 is a double forfeit and no draw.
    is_chess = any(_HALF.search(cell) and ending and ending.result == DRAW for cell, ending in told.of.items())
    is_chess |= "white" in sides and set(filter(is_score, told.of)) <= {"1-0", "0-1", "0-0"}
    nil_nil = told.where(lambda cell, _: is_chess and re.fullmatch(r"0[Ff]?\s*[-–:]\s*0[Ff]?", cell))
    unknown = values.is_null()
    if unknown.any():
        unknown &= told.where(lambda cell, _: squeeze(cell) not in UNPLAYED_WORDS)
    unsaid = told.where(lambda _, ending: ending.how and not ending.result)
    unfinished = told.where(lambda cell, _: _from_sets(_with_dashes(cell)) == Ending())
    faults = [
        Fault(told.where(lambda cell, _: is_date(cell)), *MADE_A_DATE),
        Fault(nil_nil, "0-0 among chess results could be a double forfeit", "write 1/2-1/2 for a draw, or void"),
        Fault(unsaid, "this does not say who won", "add a winner column, or write it like 1-0 (forfeit)"),
        Fault(unfinished, "this score is unfinished", "complete it, add a winner column, or write * if play goes on"),
        Fault(unknown, "not a result", "write 1-0, 0-1 or 1/2-1/2 from the first player's side, or * for an open game"),
    ]
    return Parsed(values, faults)
