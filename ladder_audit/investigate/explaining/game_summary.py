"""Sum up what became of one game, in sentences to paste into a reply."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.ruled import in_words
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import day_of, when
from ladder_audit.investigate.explaining.retelling import OF_ACCOUNTS, decisions, retold
from ladder_audit.investigate.sources import applies_to
from ladder_audit.log.recognize.synonyms import NOTES, WRITTEN_SCORE
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.log.rulings import RULED
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OF_A_GAME, SECOND_WINS, VOID


def result(history: History, game: dict[str, Any], players: pl.DataFrame) -> str:
    """Who won, how and when."""

    def side(*outcomes: str) -> str:
        return " and ".join(players.filter(pl.col("outcome").is_in(outcomes))["player"])

    if side("open"):
        return f"{side('open')} are still playing."
    if side("win"):
        said = f"{side('win')} {f'won by {how} against' if (how := game['how']) else 'beat'} {side('loss')}"
    else:
        said = f"{side('draw')} drew" if side("draw") else f"{side('void')} played"
    day = f" on {day_of(history, game['at'])}" if game["at"] else ""
    stands = game["result"] == game["logged_result"]
    is_unusual = stands and not game["how"] and game["termination"] not in (None, "normal")
    return f"{said}{day} ({game['termination']})." if is_unusual else f"{said}{day}."


def details(history: History, game: dict[str, Any], players: pl.DataFrame) -> Iterator[str]:
    """The game's own row, whatever overruled it, and where the players stood."""
    yield from _as_written(history.log.games.slice(game["game"], 1 if game["in_log"] else 0))
    if game["challenger"]:
        yield f"{game['challenger']} was the challenger."
    if game["issued_at"]:
        yield f"The challenge was made {when(history, game['issued_at'])}."
    if times := [f"{verb} {when(history, game[f'{verb}_at'])}" for verb in ("started", "ended") if game[f"{verb}_at"]]:
        yield f"The game {' and '.join(times)}."
    if game["forfeited_by_leaving"] and game["result"] != VOID:
        yield "It was forfeited when a player left the ladder."
    if game["expired"]:
        yield "It is the forfeit of a challenge that passed its deadline with no game."
    elif not game["in_log"]:
        yield "It is the forfeit of a compulsory challenge that was declined."
    if game["cancelled_result"] == game["result"]:
        yield "It was cancelled, and under these rules the winner that it names stands."
    for moment, column in (("At its start", "rung_start"), ("When it ended", "rung_end")):
        rungs = players.drop_nulls(column).select(pl.format("{} was on rung {}", "player", column)).to_series()
        has_changed = not (game["started_at"] and players["rung_start"].equals(players["rung_end"]))
        if len(rungs) and (has_changed if column == "rung_end" else game["started_at"]):
            yield f"{moment}, {' and '.join(rungs)}."
    yield from _corrections(history, game)
    yield f"It is recorded in {game['source_file']} line {game['source_line']}."


def _corrections(history: History, game: dict[str, Any]) -> Iterator[str]:
    """Of this game; and of earlier ones, if they came after it and so changed rungs that its players had seen."""
    rows = history.lookup(
        history.view("corrections").drop("ladder").collect(), "ladder", "end_step", "player1", "player2"
    )
    own = rows.filter(game=game["game"]).select("kind", "at", "result", "note", "player1", "player2")
    for kind, at, result, note, first, second in own.rows():
        words = {FIRST_WINS: f"a win for {first}", SECOND_WINS: f"a win for {second}", DRAW: "a draw", VOID: "void"}
        was, now = (words.get(one, "unfinished") for one in (game["logged_result"], result))
        made = f"a {'ruling' if kind == RULED else 'correction'}{f' on {day_of(history, at)}' if at else ''}"
        yield f"Its row has it as {was}; {made} made it {now}" + (f' ("{note}").' if note else ".")
    if rows.filter(
        pl.col("end_step") < game["step"], pl.col("at").to_physical() > game["tick"], ladder=game["ladder"]
    ).height:
        yield "An earlier game's result was changed later, and these standings follow the change."
        yield "The limits are judged on the standings that the players saw."


def other_findings(
    history: History, game: dict[str, Any], findings: pl.DataFrame | None, limits: pl.Series
) -> Iterator[str]:
    """The game's findings that are not on those `limits`, and all that an admin decided about it."""
    own = [] if findings is None else findings.filter(pl.col("games").list.first() == game["game_id"]).to_dicts()
    said: list[str] = []
    for finding in own:
        if finding["check"] in limits:
            said += (f"The decision on it: {one}" for one in decisions(finding["message"]))
        elif finding["severity"] != "notice" and finding["check"] not in OF_ACCOUNTS:
            said.append(f"The audit has a {finding['severity']} on it: {retold(history, finding)}")
    on_it = history.rulings.filter(applies_to(game["ladder"]), game_id=game["game_id"])
    rulings = (in_words(history, row) for row in on_it.remove(pl.col("penalty").is_in(OF_A_GAME)).rows(named=True))
    yield from map(
        text.sentence, [*said, *(f"The decision on it: {one}" for one in rulings if one not in " ".join(said))]
    )


def _as_written(row: pl.DataFrame) -> Iterator[str]:
    """The score and any notes in a game's own row."""
    cells = {squeeze(cell.name): cell[0] for cell in row if cell.count() and str(cell[0]).strip()}
    if score := next((cells[word] for word in WRITTEN_SCORE if word in cells), None):
        yield f"The score is given as {str(score).strip().removesuffix('.')}."
    elif "score1" in cells and "score2" in cells:
        first, second = (f"{cells[f'player{side}']} {text.figure(cells[f'score{side}'])}" for side in (1, 2))
        yield f"The score is given as {first}, {second}."
    for note in (cells[word] for word in NOTES if word in cells):
        yield f'Its row has the note "{" ".join(str(note).split())}".'


def effects(game: dict[str, Any], players: pl.DataFrame, moved: pl.DataFrame) -> Iterator[str]:
    """Whether the game counted, and whom it moved."""
    if game["not_counted"]:
        yield f"It does not count: {game['not_counted']}."
    if not game["counted"]:
        return
    no_effect = players["rung_end"].count() and moved.is_empty() and not players["rating_after"].count()
    yield "It counted, and moved nobody." if no_effect else "It counted."
    for player, before, after, _ in moved.filter("played").rows():
        yield f"{player} went from rung {before} to {after}." if after else f"{player} was removed from rung {before}."
    if len(others := moved.filter(played=False)["player"]):
        yield f"It also shifted {text.count(len(others), 'other player')}: {text.some(others)}."
    for player, before, after in players.select("player", "rating_before", "rating_after").drop_nulls().rows():
        yield f"{player}'s rating went from {text.figure(before)} to {text.figure(after)}."


def on_the_clock(history: History, clock: pl.DataFrame) -> Iterator[str]:
    if late := clock.filter("late").height:
        yield f"{text.count(late, 'turn')} ran past the deadline."
    for player, deadline, ending in clock.select("player", "deadline", "ending").tail(1).drop_nulls().rows():
        yield f"The last turn was {player}'s, due {when(history, deadline, exact=True)}; it lasted until {ending}."
