"""Decide who won each game, from whichever of a result, a winner and two scores the sheet has."""

import re

import polars as pl

from ladder_audit.log.recognize import cells
from ladder_audit.log.recognize.cells import Fault
from ladder_audit.log.recognize.outcomes.endings import Ending, Endings
from ladder_audit.log.recognize.outcomes.results import (
    MADE_A_DATE,
    is_date,
    is_score,
    parse_results,
    read_result,
    read_results,
    result,
)
from ladder_audit.log.recognize.outcomes.statuses import HOW, apply_statuses, unread_remedy
from ladder_audit.log.recognize.sheet_rows import SheetRows
from ladder_audit.log.recognize.vocabulary import BLANKS, DRAW_WORDS, UNPLAYED_WORDS, VOID_WORDS, squeeze
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, RESULT, SECOND_WINS, VOID

_LETTERS = {"white": "w", "black": "b", "home": "h", "away": "a"}
_BY_NUMBER = {"1": FIRST_WINS, "2": SECOND_WINS}
_GIVEN_UP = ("resign", "forfeit")
DISAGREE = "the result and the winner disagree", "correct one of them"
_LEVEL = "the score is level, but the winner named is taken to have won"


def with_results(rows: SheetRows, games: pl.DataFrame, remarks: pl.Series | None) -> pl.DataFrame:
    """Add `result` and `termination`. A winner spelled differently stays in `winner` until names are resolved.

    `remarks` are the terminations that stood beside names.
    """
    absent = [name for name in ("player1", "player2") if name not in games.columns]
    games = games.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    sides = _side_words(rows)
    for name in ("challenger", "white", "color_chooser"):
        if name in games.columns:
            games = games.with_columns(_named_side(games, games[name], sides).alias(name))
    games = games.with_columns(result=pl.lit(None, RESULT), winner=pl.lit(None, pl.String))
    hows = []
    if rows.has("winner"):
        games = _from_winner(games, _winner_cells(rows), sides)
    if rows.has("result"):
        told = read_results(rows.raw("result"), sides)
        games = (_beside_winner if rows.has("winner") else _from_result)(rows, games, told, sides)
        hows.append(told.each(lambda _, ending: ending.how, HOW))
    if rows.has("winner") and rows.layout.score:
        told = read_results(rows.score, sides)
        hows.append(told.each(lambda _, ending: ending.how if ending.how in _GIVEN_UP else None, HOW))
    games = games.with_columns(_how=pl.coalesce(*hows, remarks, pl.lit(None, HOW)))
    if rows.has("loser") and not rows.layout.winner_first:
        loser = cells.as_text(rows.raw("loser"))
        winner = pl.when(result=FIRST_WINS).then("player1").when(result=SECOND_WINS).then("player2")
        both = games.select(winner == loser).to_series()
        rows.report("loser", [Fault(both, "the winner is also the loser", "correct one of them")])
    if rows.has("draw"):
        games = _from_draw_flag(rows, games)
    games = apply_statuses(rows, _from_scores(rows, games) if rows.has("score1", "score2") else games, sides)
    unsaid = "the game was given up, but nothing says who won"
    if rows.has("winner") and "termination" in games.columns:
        unwon = games["termination"].is_in(_GIVEN_UP) & games["result"].is_null() & games["winner"].is_null()
        rows.report("winner", [Fault(unwon.fill_null(False), unsaid, "fill it in")])
    elif remarks is not None and not rows.has("winner"):  # whoever was ahead may be the one who gave up
        rows.report("player1", [Fault(remarks.is_not_null(), unsaid, "add a winner column")])
    return games


def _side_words(rows: SheetRows) -> dict[str, str]:
    """Words that stand for a side, and the result that each means as a winner."""
    words = []
    for number, side in enumerate(rows.layout.sides or ("player1", "player2"), 1):
        header = squeeze(rows.layout.columns.get(f"player{number}", side)).removesuffix("name")
        letter = _LETTERS.get(side) or re.sub("^(?:player|team|side)([ab])$", r"\1", header)
        forms = (side, f"{side}team", header, letter, f"player{number}", f"p{number}", f"team{number}")
        words.append({*forms, header.rstrip("0123456789")} - {""})  # `red` for the header `red_1`
    first, second = words
    return dict.fromkeys(first - second, FIRST_WINS) | dict.fromkeys(second - first, SECOND_WINS)


def _is_player(games: pl.DataFrame, names: pl.Series) -> pl.Series:
    return ((names == games["player1"]) | (names == games["player2"])).fill_null(False)


def _meanings(games: pl.DataFrame, names: pl.Series, words: dict[str, str]) -> pl.Series:
    """What each cell means if it is a word, with "" for a blank. A word that is also someone's name is a name."""
    others = cells.only(names, ~_is_player(games, names))
    if not others.count():
        return others
    players = {squeeze(name) for name in pl.concat([games["player1"], games["player2"]]).drop_nulls().unique()}

    def meaning(cell: str) -> str | None:
        cell = cell.strip(cells.SPACES)
        word = squeeze(cell.removesuffix(".0"))
        if word and word in players:
            return None
        if not cell or cell.lower() in BLANKS or word in UNPLAYED_WORDS:
            return ""
        if re.search(r"[½=*]|1/2|0?[.,]5", cell) and (found := read_result(cell)) in (Ending(DRAW), Ending(OPEN)):
            return found and found.result
        return None if cell.startswith("-") else words.get(word)

    return cells.by_distinct(others, meaning, pl.String())


def _named_side(games: pl.DataFrame, names: pl.Series, sides: dict[str, str]) -> pl.Expr:
    meaning = _meanings(games, names, sides | _BY_NUMBER)
    if not meaning.count():
        return pl.lit(names)
    named = pl.when(meaning == FIRST_WINS).then("player1").when(meaning == SECOND_WINS).then("player2")
    return named.when(meaning.ne_missing("")).then(names)


def _winner_cells(rows: SheetRows) -> pl.Series:
    """The winner's name, also where the file gives the winner's id and each player's id beside their name."""
    winner = cells.as_text(rows.raw("winner"))
    by_header = {squeeze(column.name): column for column in rows.sheet.cells}
    named = []
    for seat in ("player1", "player2"):
        ids = by_header.get(re.sub("(user)?(name)?$", "", squeeze(rows.layout.columns[seat]), count=1) + "id")
        names = cells.as_text(rows.raw(seat))
        if ids is None or (winner == names).any():
            return winner
        named.append(pl.when(winner == cells.as_text(ids)).then(names))
    return pl.select(pl.coalesce(*named, winner)).to_series()


def _from_winner(games: pl.DataFrame, winner: pl.Series, sides: dict[str, str]) -> pl.DataFrame:
    words = sides | dict.fromkeys(DRAW_WORDS, DRAW) | dict.fromkeys(VOID_WORDS, VOID)
    is_player = _is_player(games, winner)
    # Sides go by number only in a column that has a 2: with just 0 and 1, the 1 could be either side.
    if not is_player.any() and winner.str.contains(r"^\s*2(\.0)?\s*$").any():
        words |= _BY_NUMBER | {"0": DRAW, "x": DRAW}
    meaning = _meanings(games, winner, words)
    first, second = winner == games["player1"], winner == games["player2"]
    by_name = pl.when(first).then(result(FIRST_WINS)).when(second).then(result(SECOND_WINS))
    unmatched = cells.only(winner, ~is_player & meaning.is_null())
    return games.with_columns(result=by_name.otherwise(meaning.cast(RESULT, strict=False)), winner=unmatched)


def _from_result(rows: SheetRows, games: pl.DataFrame, told: Endings, sides: dict[str, str]) -> pl.DataFrame:
    raw = cells.as_text(rows.raw("result"))
    parsed = parse_results(told, games, sides)
    # A result column may name the winner. Numbers stay results, even if players are numbered too.
    if any(fault.rows.any() for fault in parsed.faults):
        named = _is_player(games, raw) & raw.str.contains(r"\p{L}")
        if named.sum() > (parsed.values.is_in([FIRST_WINS, SECOND_WINS]) & ~named).sum():
            rows.layout.columns["winner"] = rows.layout.columns.pop("result")
            return _from_winner(games, raw, sides)
    rows.report("result", parsed.faults)
    return games.with_columns(result=parsed.values)


def _beside_winner(rows: SheetRows, games: pl.DataFrame, told: Endings, sides: dict[str, str]) -> pl.DataFrame:
    """A result beside a winner may be a score with the winner's first, or may only say how the game was won."""
    # Words that are not understood may still be a name.
    told.of |= {
        cell: Ending(FIRST_WINS, who=squeeze(cell)) for cell, one in told.of.items() if not one and _worded(cell)
    }
    stated, named = told.results(games, sides), told.where(lambda _, ending: ending.who and ending.result)
    unread = named & stated.is_null() & told.where(lambda cell, ending: not ending.how)
    scored = told.where(lambda cell, ending: is_score(cell) and not ending.how)
    # Level scores may hide a tie-break, so only a word or a half point overrules a winner.
    undecided = stated.is_in([DRAW, OPEN, VOID]).fill_null(False) & ~(scored & (stated == DRAW))
    dates = told.where(lambda cell, _: is_date(cell))  # which hide a draw only where every row has a winner
    unknown = Fault(unread, "not a result", unread_remedy("result", "a score, draw, void or how the game was won"))
    rows.report("result", [unknown, Fault(dates & rows.layout.winner_first, *MADE_A_DATE)])
    if rows.layout.winner_first:
        rows.warn(scored & (stated == DRAW), _LEVEL)
        rows.report("result", [Fault(named & (stated == SECOND_WINS), *DISAGREE)])
        return games.with_columns(result=pl.when(undecided).then(stated).otherwise("result"))
    from_first_side = ((stated == SECOND_WINS) & ~named).any() or all(re.search(r"^1(-0)?$|½|/2", c) for c in told.of)
    binding = undecided | (stated.is_in([FIRST_WINS, SECOND_WINS]) & (named | from_first_side))
    # A winner who is spelled differently is compared once names are resolved.
    later = binding & games["winner"].is_not_null()
    differs = (binding & (stated != games["result"])).fill_null(False)
    rows.report("result", [Fault(differs, *DISAGREE)])
    unnamed = games["winner"].is_null() & games["result"].is_null()
    lone = unnamed & (stated == FIRST_WINS) & ~binding
    rows.report("winner", [Fault(lone, "the game was won, but has no winner", "fill it in")])
    return games.with_columns(result=pl.when(unnamed | later).then(stated).otherwise("result"))


def _worded(cell: str) -> bool:
    """Whether it says more than a margin, such as `3&2` or `1-1 (4-3 pens)`, or that the game is to come."""
    words = re.sub(r"(?i)\b(by|pens?|penalties|pso|aet|ot|pts|points?|runs?|wickets?|sets?|t?ko)\b", "", cell)
    return any(map(str.isalpha, words)) and not is_date(cell) and squeeze(cell) not in UNPLAYED_WORDS


def _from_draw_flag(rows: SheetRows, games: pl.DataFrame) -> pl.DataFrame:
    flags = cells.as_text(rows.raw("draw")).str.replace(r"(?i)^\s*(draw|drawn|tie|tied|d|remis)\s*$", "true")
    drawn = cells.parse_booleans(flags)
    rows.report("draw", drawn.faults)
    denied = ~drawn.values & (games["result"] == DRAW)
    rows.report("draw", [Fault(denied, "the result is a draw, but this says that it is not", "correct one of them")])
    if not rows.layout.winner_first:
        won = games["result"].is_in([FIRST_WINS, SECOND_WINS])
        rows.report("draw", [Fault(drawn.values & won, "the game is both drawn and won", "correct one of them")])
    return games.with_columns(result=pl.when(drawn.values).then(result(DRAW)).otherwise("result"))


def _from_scores(rows: SheetRows, games: pl.DataFrame) -> pl.DataFrame:
    first, second, stated = pl.col("score1"), pl.col("score2"), pl.col("result")
    scored = pl.when(first > second).then(result(FIRST_WINS)).when(first < second).then(result(SECOND_WINS))
    contrary = games.select((scored != stated) & ~stated.is_in([OPEN, VOID])).to_series()
    rows.warn(contrary, "the scores favor the other side; the stated result or winner is used")
    if rows.layout.winner_first:
        level = games.select((first == second) & (stated == FIRST_WINS)).to_series()
        rows.warn(level, _LEVEL)
    blank = stated.is_null() & pl.col("winner").is_null()
    for name, other in (("score1", second), ("score2", first)):
        lone = games.select(blank & pl.col(name).is_null() & other.is_not_null()).to_series()
        rows.report(name, [Fault(lone, "only one of the two scores is given", "give both, or neither")])
    scored_or_level = scored.when(first == second).then(result(DRAW))
    return games.with_columns(result=pl.when(blank).then(scored_or_level).otherwise(stated))
