"""Who won: results, winners and scores brought to one `result`, and the games that have none yet."""

from typing import TYPE_CHECKING

import polars as pl

from ladder_audit.log import cells
from ladder_audit.log.cells import Fault
from ladder_audit.log.models import DRAW, FIRST_WINS, OPEN, PRECISION, RESULT, SECOND_WINS, TIME, VOID
from ladder_audit.log.problems import ROW
from ladder_audit.log.results import parse_results, read_result
from ladder_audit.log.vocabulary import BLANKS, DRAW_WORDS, UNPLAYED_WORDS, squeeze

if TYPE_CHECKING:
    from ladder_audit.log.parsing import SheetParser

_NO_RESULT = pl.lit(None, RESULT)
_LETTERS = {"white": "w", "black": "b", "home": "h", "away": "a"}


def result(value: str) -> pl.Expr:
    return pl.lit(value, RESULT)


def settle(parser: "SheetParser", games: pl.DataFrame) -> pl.DataFrame:
    """Add `result`. A winner not spelled exactly as a player stays in `winner` until names are resolved."""
    absent = [name for name in ("player1", "player2") if name not in games.columns]
    games = games.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    sides = _side_words(parser)
    for name in ("challenger", "white", "color_chooser"):
        if name in games.columns:
            games = games.with_columns(_named_side(games, games[name], sides).alias(name))
    games = games.with_columns(result=_NO_RESULT, winner=pl.lit(None, pl.String))
    columns = parser.layout.columns
    if "winner" in columns:
        games = _from_winner(games, _winner_cells(parser), sides)
    if "result" in columns:
        games = _from_result(parser, games, sides)
    if {"score1", "score2"} <= columns.keys():
        games = _from_scores(parser, games)
    if "draw" in columns:
        drawn = cells.parse_booleans(parser.raw("draw")).values.fill_null(False)
        games = games.with_columns(result=pl.when(drawn).then(result(DRAW)).otherwise("result"))
    return _settle_times(parser, games)


def _side_words(parser: "SheetParser") -> dict[str, str]:
    """Words that stand for a side, and the result that each means as a winner."""
    words = {}
    shape = parser.layout.shape or ("player1", "player2")
    for number, side, outcome in zip("12", shape, (FIRST_WINS, SECOND_WINS), strict=True):
        header = squeeze(parser.layout.columns.get(f"player{number}", side))
        forms = (
            side,
            f"{side}team",
            header,
            f"player{number}",
            f"p{number}",
            f"team{number}",
            _LETTERS.get(side, side),
        )
        words |= dict.fromkeys(forms, outcome)
    return words


def _is_player(games: pl.DataFrame, names: pl.Series) -> pl.Series:
    return names.eq_missing(games["player1"]) | names.eq_missing(games["player2"])


def _meanings(games: pl.DataFrame, names: pl.Series, words: dict[str, str]) -> pl.Series:
    """What each cell means if it is a word. A word that is also someone's name is a name."""
    others = pl.select(pl.when(~_is_player(games, names)).then(names)).to_series()
    if not others.count():
        return others
    players = {squeeze(name) for name in pl.concat([games["player1"], games["player2"]]).drop_nulls().unique()}

    def meaning(cell: str) -> str | None:
        cell, word = cell.strip(cells.SPACES), squeeze(cell)
        if word in players and word:
            return None
        if not cell or cell.lower() in BLANKS or word in UNPLAYED_WORDS:
            return ""
        return words.get(word) or (read_result(cell, {}) if cell in ("=", "*", "½", "½-½", "1/2", DRAW) else None)

    return cells.by_distinct(others, meaning, pl.String())


def _named_side(games: pl.DataFrame, names: pl.Series, sides: dict[str, str]) -> pl.Expr:
    meaning = _meanings(games, names, sides | {"1": FIRST_WINS, "2": SECOND_WINS})
    if not meaning.count():
        return pl.lit(names)
    named = pl.when(meaning == FIRST_WINS).then("player1").when(meaning == SECOND_WINS).then("player2")
    return named.when(meaning.ne_missing("")).then(names)


def _winner_cells(parser: "SheetParser") -> pl.Series:
    """The winner's name, also where the file gives the winner's id and each player's id beside their name."""
    winner = cells.as_text(parser.raw("winner"))
    by_header = {squeeze(column.name): column for column in parser.sheet.cells}
    for seat in ("player1", "player2"):
        ids = by_header.get(squeeze(parser.layout.columns[seat]).removesuffix("name").removesuffix("user") + "id")
        if ids is not None and not winner.is_in(cells.as_text(parser.raw(seat)).implode()).any():
            by_header[seat] = cells.as_text(ids)
        else:
            return winner
    first, second = (winner == by_header[seat] for seat in ("player1", "player2"))
    names = (
        pl.when(first)
        .then(cells.as_text(parser.raw("player1")))
        .when(second)
        .then(cells.as_text(parser.raw("player2")))
    )
    return pl.select(names.otherwise(winner)).to_series()


def _from_winner(games: pl.DataFrame, winner: pl.Series, sides: dict[str, str]) -> pl.DataFrame:
    words = sides | dict.fromkeys(DRAW_WORDS, DRAW) | dict.fromkeys(("void", "cancelled", "canceled"), VOID)
    if not (_is_player(games, winner) & winner.is_not_null()).any():
        words |= {"1": FIRST_WINS, "2": SECOND_WINS, "0": DRAW, "x": DRAW}
    meaning = _meanings(games, winner, words)
    exact = pl.when(winner == games["player1"]).then(result(FIRST_WINS))
    exact = exact.when(winner == games["player2"]).then(result(SECOND_WINS))
    return games.with_columns(
        result=pl.coalesce(exact, meaning.cast(RESULT, strict=False)),
        winner=pl.when(~_is_player(games, winner) & meaning.is_null()).then(winner),
    )


def _from_result(parser: "SheetParser", games: pl.DataFrame, sides: dict[str, str]) -> pl.DataFrame:
    raw = cells.as_text(parser.raw("result"))
    if "winner" not in parser.layout.columns:
        parsed = parse_results(raw, sides)
        # A result column may name the winner. Numbers stay results, even if players are numbered too.
        if parsed.faults and (named := _is_player(games, raw) & raw.str.contains(r"\p{L}")).sum() > games.height / 2:
            parser.layout.columns["winner"] = parser.reading.columns["winner"] = parser.layout.columns["result"]
            return _from_winner(games, raw.rename(named.name), sides)
        parser.report("result", parsed.faults)
        return games.with_columns(result=parsed.values)
    stated = parse_results(raw, sides).values
    undecided = stated.is_in([DRAW, OPEN, VOID])
    if parser.layout.columns["winner"] == parser.layout.columns["player1"]:
        # Beside winner and loser, only a word or a half point is a draw: level scores may hide a tie-break.
        undecided &= ~raw.str.contains(r"^\s*\d+\s*[-–:]\s*\d+\s*$")
        return games.with_columns(result=pl.when(undecided).then(stated).otherwise("result"))
    # A column that never favors the second player may give the winner's score first.
    if (stated == SECOND_WINS).any() or undecided.any():
        differs = (stated != games["result"]) & ((stated == SECOND_WINS).any() | undecided)
        problem = "the result and the winner disagree"
        parser.report("result", [Fault(differs.fill_null(False), problem, "correct one of them")])
    return games.with_columns(result=pl.coalesce("result", pl.when(pl.col("winner").is_null()).then(stated)))


def _from_scores(parser: "SheetParser", games: pl.DataFrame) -> pl.DataFrame:
    first, second = pl.col("score1"), pl.col("score2")
    scored = pl.when(first > second).then(result(FIRST_WINS)).when(first < second).then(result(SECOND_WINS))
    contrary = games.filter((scored != pl.col("result")) & (pl.col("result") != OPEN))
    if 0 < contrary.height < games.height / 2:
        parser.problems.warn_about(contrary, "the scores favor the other side; the stated result or winner is used")
    blank = pl.col("result").is_null() & pl.col("winner").is_null()
    for name, other in (("score1", second), ("score2", first)):
        lone = games.select(blank & pl.col(name).is_null() & other.is_not_null()).to_series()
        parser.report(name, [Fault(lone, "only one of the two scores is given", "give both, or neither")])
    scored = scored.when(first == second).then(result(DRAW))
    return games.with_columns(result=pl.when(blank).then(scored).otherwise("result"))


def _settle_times(parser: "SheetParser", games: pl.DataFrame) -> pl.DataFrame:
    """Tell open games from scheduled ones, and fill the blanks of a lone time column."""
    columns, problems = parser.layout.columns, parser.problems
    lone = "ended_at" in columns and "started_at" not in columns
    absent = [name for name in ("started_at", "ended_at") if name not in columns]
    games = games.with_columns(pl.lit(None, TIME).alias(name) for name in absent)
    start, end = pl.col("started_at"), pl.col("ended_at")
    sound = ~pl.col(ROW).is_in(problems.rows("games").implode())
    by_seats = pl.col("player1").is_null() & pl.col("player2").is_null() & parser.seated
    blank = pl.col("result").is_null() & pl.col("winner").is_null() & sound
    # Seats give their game's result later.
    games = games.with_columns(result=pl.when(blank & by_seats).then(result(FIRST_WINS)).otherwise("result"))
    if parser.options.blank_result == "draw":
        drawn = blank & (end.is_not_null() | ("ended_at" not in columns))
        games = games.with_columns(result=pl.when(drawn).then(result(DRAW)).otherwise("result"))
    column = next((name for name in ("result", "winner", "score1") if name in columns), "result")
    remedy = "fill it in, write * if the game is open, or pass --blank-result draw if blanks are draws"
    ended_blank = games.filter(blank & start.is_not_null() & end.is_not_null())
    problems.add("games", ended_blank, column, "the game has ended but has no result", remedy, pl.lit(""))
    games = games.with_columns(_unplayed=blank & start.is_null(), _open=(pl.col("result") == OPEN).fill_null(False))
    problems.warn_about(
        games.filter("_unplayed"),
        "no result, so taken as scheduled and left out of the replay. If blanks are draws, pass --blank-result draw",
    )
    games = games.with_columns(result=pl.when(blank).then(result(OPEN)).otherwise("result"))
    if lone:
        games = _fill_blank_dates(parser, games, end.is_null() & sound & ~pl.col("_unplayed"))
    games = _move_time(games, pl.col("_unplayed"), "ended_at", "scheduled_at")
    games = _move_time(games, pl.col("_open") & start.is_null(), "ended_at", "started_at")
    # Some exports give an open game the time of its last move as its end.
    games = _move_time(games, pl.col("_open"), "ended_at", "last_contact_at")
    return games.drop("_unplayed", "_open")


def _fill_blank_dates(parser: "SheetParser", games: pl.DataFrame, blank: pl.Expr) -> pl.DataFrame:
    end = pl.col("ended_at")
    if not games["ended_at"].count() or not games.select(blank.any()).item():
        return games
    parser.problems.warn_about(games.filter(blank), "no date, so that of the row above is used (or below, at the top)")
    precision = pl.col("ended_at_precision") if "ended_at_precision" in games.columns else pl.lit(None, PRECISION)
    return games.with_columns(
        ended_at=pl.when(blank).then(end.forward_fill().backward_fill()).otherwise(end),
        ended_at_precision=pl.when(blank).then(pl.lit("day", PRECISION)).otherwise(precision),
    )


def _move_time(games: pl.DataFrame, rows: pl.Expr, source: str, target: str) -> pl.DataFrame:
    moving = games.select(rows & pl.col(source).is_not_null()).to_series()
    if not moving.any():
        return games
    for suffix in ("", "_precision"):
        if source + suffix in games.columns:
            moved = pl.when(moving).then(source + suffix)
            kept = [target + suffix] if target + suffix in games.columns else []
            games = games.with_columns(
                pl.coalesce(*kept, moved).alias(target + suffix),
                pl.when(~moving).then(source + suffix).alias(source + suffix),
            )
    return games
