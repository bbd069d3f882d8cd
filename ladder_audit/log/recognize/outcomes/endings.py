"""Read words on how a game ended, such as `ann won on time`, `Drawn by agreement` or `W+R`.

A text is understood only if every word is: `no time to finish` is no timeout.
"""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import polars as pl

from ladder_audit.log.recognize.cells import as_text, by_distinct, encoded, without_blanks
from ladder_audit.log.recognize.vocabulary import (
    DRAW_WORDS,
    FINISHED_WORDS,
    OPEN_WORDS,
    UNPLAYED_WORDS,
    VOID_WORDS,
    squeeze,
    words,
)
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, RESULT, REVERSED, SECOND_WINS, VOID


class Ending(NamedTuple):
    result: str | None = None  # from the side of `who`, or else of `player1`
    how: str | None = None  # one of `models.TERMINATIONS`
    who: str | None = None  # a player or a side, squeezed


def _each(spellings: str | Collection[str], result: str | None = None, how: str | None = None) -> dict[str, Ending]:
    return dict.fromkeys(words(spellings) if isinstance(spellings, str) else spellings, Ending(result, how))


_FILLER = frozenset(words("a the game match by on of to due via is was has vs durch auf wegen par au por per ha op"))
_FILLER |= {"hurt", "inj", "injured", "injury"}
_NEGATIONS = frozenset(words("no not never nobody neither both"))
# Each is squeezed, and without its filler.
_REASONS = (
    _each("other unknown unknownfinish death emergency")
    | _each("normal mate checkmate variantend completed finished points score", how="normal")
    | _each("schachmatt matt mat echecetmat jaquemate xequemate scaccomatto schaakmat", how="normal")
    | _each("agreement agreed mutualagreement repetition threefold threefoldrepetition stalemate patt", DRAW, "normal")
    | _each("insuffmaterial insufficient insufficientmaterial insufficientmaterialclaim", DRAW, "normal")
    | _each("50move 50moves 50moverule fiftymoverule 75moverule perpetual perpetualcheck deadposition", DRAW, "normal")
    | _each("timeoutinsufficientmaterial timevsinsufficient", DRAW, "timeout")
    | _each("resign resignation retirement ret retd rtd aufgabe abandono abbandono opgave", how="resign")
    | _each("time timeout timeforfeit outtime outoftime ontime lostontime flag flagfall timeexpired", how="timeout")
    | _each("zeit zeituberschreitung temps tiempo tempo tijd", how="timeout")
    | _each("forfeit ff walkover wo def default noshow nostart kampflos forfait abandoned abandonment", how="forfeit")
    | _each("rulesinfraction cheat disqualification dq disconnection", how="forfeit")
    | _each("adjudicated adjudication", how="adjudicated")
    | _each(OPEN_WORDS, OPEN)
    | _each(VOID_WORDS, VOID)
)
_VERBS = (
    _each("won wins win victory gewinnt gagne gana gano venceu vinto wint", FIRST_WINS)
    | _each("lost loses loss ran", SECOND_WINS)
    | _each("resigned resigns conceded concedes retired retires", SECOND_WINS, "resign")
    | _each("forfeited forfeits defaulted disqualified", SECOND_WINS, "forfeit")
    | _each("timedout", SECOND_WINS, "timeout")
    | _each("flagged", how="timeout")  # said of either player
    | _each("checkmated", how="normal")
    | _each(DRAW_WORDS - {"d", "t"}, DRAW)
)
_GO = re.compile(r"([bw])\s*\+\s*(?:([a-z]+)|[\d.,]*)")
_GO_LETTERS = {"r": "resign", "t": "time", "f": "forfeit"}


def read_ending(text: str) -> Ending | None:
    """None if it is not understood."""
    if go := _GO.fullmatch(text.lower()):
        reason = _REASONS.get(_GO_LETTERS.get(go[2], go[2]) or "other")
        return reason and Ending(FIRST_WINS, reason.how, {"b": "black", "w": "white"}[go[1]])
    said = [squeeze(word) for word in re.findall(r"\w+", re.sub(r"(?i)\btimed\W+out\b", "timedout", text))]
    for place in (place for place, word in enumerate(said) if word in _VERBS):
        subject, verb = said[:place], _VERBS[said[place]]
        reason = _REASONS.get(_key(said[place + 1 :]) or "other")
        if reason is None or reason.result in (OPEN, VOID) or _NEGATIONS.intersection(subject):
            continue
        how = reason.how or verb.how
        if not _key(subject) and (not subject or len(subject[0]) > 1):  # `A` is a side
            return Ending(None if verb.how else verb.result, how or ("normal" if verb.result == DRAW else None))
        # Before a bare `won`, several words may be more than a name.
        if verb.result != DRAW and (how or len(subject) == 1 or not _REASONS.keys() & subject):
            return Ending(verb.result, how, "".join(subject[:-1] if subject[-1] == "has" else subject))
    if found := _REASONS.get(_key(said)):
        return found
    remarked = re.fullmatch(r"([^(]+)\(([^()]*)\)", text)
    return read_ending(remarked[1].strip()) if remarked and not may_decide(remarked[2]) else None


def _key(said: list[str]) -> str:
    return "".join(word for word in said if word not in _FILLER)


def may_decide(remark: str) -> bool:
    """Whether a remark has a word that could change the result, or how it came about."""
    known = (_REASONS.get(word) or _VERBS.get(word) for word in map(squeeze, remark.split()))
    return any(one and (one.result in (DRAW, OPEN, VOID) or one.how not in (None, "normal")) for one in known)


def termination_of(text: str) -> str:
    """As the games table holds it. Text that names none of the usual terminations stays as it is."""
    ending = read_ending(text)
    return (ending and ending.how) or text


def read_status(text: str) -> Ending | None:
    word = squeeze(text)
    return Ending(OPEN) if word in UNPLAYED_WORDS else Ending() if word in FINISHED_WORDS else read_ending(text)


class Endings:
    """A column whose distinct texts have each been read once."""

    def __init__(self, cells: pl.Series, read: Callable[[str], Ending | None]) -> None:
        distinct, self._codes = encoded(as_text(cells))
        self._text = without_blanks(distinct)
        self.of = {cell: read(cell) for cell in self._text.drop_nulls().unique().sort()}

    def each(self, value: Callable[[str, Ending], Any], dtype: pl.DataType) -> pl.Series:
        """For each row, a value worked out from its text and meaning. A text that has no meaning has an empty one."""
        found = by_distinct(self._text, lambda cell: value(cell, self.of[cell] or Ending()), dtype)
        return found.gather(self._codes) if found.count() else found.clear(len(self._codes))

    def where(self, holds: Callable[[str, Ending], object]) -> pl.Series:
        return self.each(lambda cell, ending: bool(holds(cell, ending)) or None, pl.Boolean()).fill_null(False)

    def results(self, games: pl.DataFrame, sides: dict[str, str]) -> pl.Series:
        """From `player1`'s side, and blank where the one named is not in the game. `sides` is for `white` and such."""
        told = self.each(lambda _, ending: ending.result, RESULT)
        who = self.each(lambda _, ending: ending.who, pl.String())
        if not who.count():
            return told
        side = pl.lit(who.replace_strict(sides, default=None, return_dtype=pl.String))
        for seat, wins in (("player1", FIRST_WINS), ("player2", SECOND_WINS)):
            if seat in games.columns:
                side = pl.when(who == by_distinct(games[seat], squeeze, pl.String())).then(pl.lit(wins)).otherwise(side)
        turned = told.replace(REVERSED)
        own = who.is_null() | (side == FIRST_WINS)
        return pl.select(pl.when(own).then(told).when(side == SECOND_WINS).then(turned)).to_series()
