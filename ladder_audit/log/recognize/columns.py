"""Decide which of a sheet's columns holds the players, the result, the scores and each other field."""

import re
from collections.abc import Mapping
from itertools import permutations, product

import polars as pl

from ladder_audit.log.recognize import challenge_columns, synonyms
from ladder_audit.log.recognize.cells import as_text
from ladder_audit.log.recognize.headers import Headers, Layout, LayoutError
from ladder_audit.log.recognize.outcomes.endings import read_status
from ladder_audit.log.recognize.outcomes.results import read_result
from ladder_audit.log.recognize.outcomes.score_columns import find_score
from ladder_audit.log.recognize.time_columns import find_game_times, find_time
from ladder_audit.log.recognize.vocabulary import BOOLEANS, DRAW_WORDS, squeeze
from ladder_audit.messages import Message, option
from ladder_audit.schemas import models

_ROLES = ("white", "challenger", "winner")  # a side's header may fill these too
_FOUND_FIRST = (
    *("player1", "player2", "result", "score1", "score2", "started_at", "ended_at", "game_id"),
    *challenge_columns.FIELDS,
)


def recognize(table: str, cells: pl.DataFrame, mapping: Mapping[str, str], *, seated: bool = False) -> Layout:
    """The header of each of a table's fields. `seated` says that a seats table gives the games' players."""
    headers = Headers(table, cells, mapping)
    if table == "games":
        _find_games(headers, seated)
        challenge_columns.find_challenge(headers)
    for name, holds in models.fields(table).items():
        if name in headers.layout.columns or (table == "games" and name in _FOUND_FIRST):
            continue
        if holds == "time":
            find_time(headers, name)
        elif name in headers.mapped or name in _ROLES or headers.look_up(name) in headers.free():
            headers.take(name, headers.look_up(name))
    missing = [name for name in models.required(table) if name not in headers.layout.columns]
    if table == "standings" and missing and "rank" in headers.layout.columns:
        what = "no column for player, and none headed by a month or a full date,"
        raise headers.missing(what, _map_example("standings.player"))
    if table != "games" and missing:
        raise headers.missing(f"no column for {' or '.join(missing)}", _map_example(f"{table}.{missing[0]}"))
    return headers.layout


def _map_example(*names: str) -> Message:
    return option("map", dict.fromkeys(names, "HEADER"))


def _find_games(headers: Headers, seated: bool) -> None:
    _find_sides(headers)
    sides, columns = headers.layout.sides, headers.layout.columns
    if sides:
        _find_scores(headers, sides)
        for name in ("winner", "loser"):
            headers.take(name, _side(headers, name))
        if (draw := headers.look_up("draw")) and ("draw" in headers.mapped or _holds_flags(headers, draw)):
            headers.take("draw", draw)
        _find_partners(headers)
        _find_ratings(headers, sides)
        status = headers.look_up("status")
        if status and ("status" in headers.mapped or (status in headers.free() and not _is_region(headers, status))):
            headers.take("status", status)
    elif not (seated and headers.look_up("game_id")):
        raise headers.missing("no two columns of players", _map_example("player1", "player2"))
    headers.take("result", headers.look_up("result"))
    find_score(headers)
    if sides and not ({"result", "winner"} & columns.keys() or {"score1", "score2"} <= columns.keys()):
        _guess_result(headers, sides)
    find_game_times(headers)
    serials = (header for header in headers.candidates(synonyms.WEAK_GAME_ID) if _is_serial(headers, header))
    headers.take("game_id", headers.look_up("game_id") or next(serials, None))


def _side(headers: Headers, name: str) -> str | None:
    """A column of players: by name if there is one, otherwise by id."""
    return headers.look_up(name) or headers.look_up(name, [f"{word}id" for word in headers.words(name)])


def _find_sides(headers: Headers) -> None:
    named = headers.mapped.keys() - set(_ROLES)
    found = None
    for sides in sorted(synonyms.SIDES, key=lambda sides: -len(named & set(sides))):
        spellings = {side: [word + end for word in headers.words(side) for end in ("", "id")] for side in sides}
        if not all(side in headers.mapped or headers.candidates(spellings[side]) for side in sides):
            continue
        first, second = (_side(headers, side) for side in sides)
        if first and second and first != second:
            # `P1` and `P2` beside White and Black are points, and no players.
            if named & set(sides) or not _holds_points(headers, first):
                found = sides, first, second
                break
            found = found or (sides, first, second)
    if not found and (pair := headers.pair(synonyms.SIDE_WORDS)):
        found = ("player1", "player2"), pair[0], pair[1]
    if not found:
        return
    headers.layout.sides, first, second = found
    headers.layout.columns |= {"player1": first, "player2": second}
    for side, header in (("player1", first), ("player2", second)):
        for role in _ROLES:  # a side that `map` named keeps what its header says of it
            if headers.mapped.get(side) == header and set(headers.spellings[header]) & set(headers.words(role)):
                headers.layout.columns[role] = header


def _holds_points(headers: Headers, header: str) -> bool:
    return all(re.fullmatch(r"[\d.,½]{1,4}", cell) for cell in headers.filled(header))


def _find_partners(headers: Headers) -> None:
    for name, words in (("partner1", synonyms.WINNERS_PARTNER), ("partner2", synonyms.LOSERS_PARTNER)):
        headers.take(name, headers.look_up(name, headers.words(name) + words if headers.layout.winner_first else None))
    if headers.mapped.keys() & {"player1", "player2"}:
        return
    for header in headers.candidates(synonyms.THIRD_PLAYER):
        if header in headers.free() and not _holds_points(headers, header):
            fault = f"{header!r} is a third player, and the headers do not say who is on whose side. "
            remedy = "For doubles, name player1, partner1, player2 and partner2 with " + option("map")
            raise LayoutError(fault + remedy + ". A free-for-all game needs a seats table.")


def _find_scores(headers: Headers, sides: tuple[str, str]) -> None:
    """Scores named after the sides come first, so that they cannot be given to the wrong one."""
    stems = [_stems(headers, seat, side) for seat, side in zip(("player1", "player2"), sides, strict=True)]
    found: list[str | None] = [None, None]
    for word in synonyms.SCORE_WORDS:
        named = [
            headers.look_up(name, [form for stem in own for form in (stem + word, word + stem, f"{stem}{word}won")])
            for name, own in zip(("score1", "score2"), stems, strict=True)
        ]
        if sides[0] == "player" and not named[0]:
            named[0] = headers.look_up("score1", [word, f"my{word}"])
        if all(named):
            found = named
            break
    else:
        if pair := headers.pair(synonyms.SCORE_WORDS):  # each follows its player
            found = list(pair[::-1] if is_mirrored(headers.layout, headers.cells) else pair)
        elif len(pair := headers.candidates(["score0"]) + headers.candidates(["score1"])) == 2:
            found = list(pair)
        elif sides[0] != "winner" or not is_mirrored(headers.layout, headers.cells):
            found = [headers.look_up("score1"), headers.look_up("score2")]
    for name, header in zip(("score1", "score2"), found, strict=True):
        headers.take(name, headers.mapped.get(name) or header)


def _find_ratings(headers: Headers, sides: tuple[str, str]) -> None:
    """Such as `Player 1 Elo Before`, `winner_new_rating` or `elo2_post`."""
    if not any(word in squeeze(header) for header in headers.free() for word in synonyms.RATING_WORDS):
        return
    for (number, side), (moment, words) in product(enumerate(sides, 1), synonyms.RATING_MOMENTS.items()):
        name, stems = f"rating{number}_{moment}", _stems(headers, f"player{number}", side)
        if side == f"player{number}":
            stems += [str(number), " ab"[number]]
        orders = (order for parts in product(stems, synonyms.RATING_WORDS, words) for order in permutations(parts))
        headers.take(name, headers.look_up(name, map("".join, orders)))


def _stems(headers: Headers, seat: str, side: str) -> list[str]:
    """What a side is called in the headers of its other columns."""
    own = headers.spellings[headers.layout.columns[seat]]
    own = [*own, *(re.sub("(team|player|id)$", "", form) for form in own)]
    return [stem for stem in (*own, *headers.words(side), *synonyms.SHORT_SIDES.get(side, ())) if stem]


def is_mirrored(layout: Layout, cells: pl.DataFrame) -> bool:
    """Whether the second side's column comes before the first's."""
    return cells.columns.index(layout.columns["player2"]) < cells.columns.index(layout.columns["player1"])


def _guess_result(headers: Headers, sides: tuple[str, str]) -> None:
    won = [stem + word for stem in _stems(headers, "player1", sides[0]) for word in ("won", "win", "wins")]
    chess = (header for header in headers.free() if _holds_chess_results(headers, header))
    if len(headers.layout.score) > 1 and headers.take("result", headers.layout.score[0]):
        return
    weak = headers.look_up("result", (*synonyms.WEAK_RESULT, *won, *synonyms.WRITTEN_SCORE))
    if weak:
        numbers = headers.filled(weak).cast(pl.Float64, strict=False)
        if numbers.is_between(2, 999).sum() > len(numbers) / 2:  # goals, and no results
            weak = None
    if not headers.take("result", weak or next(chess, None)):
        example = _map_example("result") + " or " + _map_example("winner")
        raise headers.missing("no result, winner or pair of scores", example)


def _holds_chess_results(headers: Headers, header: str) -> bool:
    cells = headers.filled(header).unique()
    return len(cells) > 0 and all(re.fullmatch(r"[01½/2.,5 ]+-[01½/2.,5 ]+", c) and read_result(c) for c in cells)


def _holds_flags(headers: Headers, header: str) -> bool:
    """A column headed `Draw` may also hold odds, or the name of a tournament's draw."""
    cells = headers.filled(header)
    return 2 * sum(cell.lower() in BOOLEANS or squeeze(cell) in DRAW_WORDS for cell in cells) >= len(cells)


def _is_region(headers: Headers, header: str) -> bool:
    """A column headed `State` may also say where a game was played."""
    return squeeze(header) == "state" and not any(map(read_status, headers.filled(header).unique()))


def _is_serial(headers: Headers, header: str) -> bool:
    cells = as_text(headers.cells[header])
    if cells.null_count() or not headers.filled(header).str.contains(r"^(?i:game |match |\D{0,2})\d+$").all():
        return False
    distinct = cells.n_unique()
    if distinct == len(cells):
        return True
    # A row that is repeated whole does not spoil it, so long as most rows differ.
    return len(cells) / 2 < distinct == pl.DataFrame([*map(as_text, headers.cells)]).n_unique()
