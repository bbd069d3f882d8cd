"""Look up a loaded log's players and ladders by name, and say when two spellings are one name."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from ladder_audit.errors import unknown
from ladder_audit.log.recognize.cells import SPACES
from ladder_audit.text import FORMULA_MARKS


def tidy(name: str) -> str:
    """A name without the spaces around it."""
    return name.strip(SPACES).strip()


def fold(name: str, exact: bool = False) -> str:
    """A name without its case, outer spaces and Unicode form, so that two spellings of it are equal."""
    if exact:
        return name
    if name[:1] == "'" and name[1:2] and name[1] in FORMULA_MARKS:  # as guarded for a spreadsheet
        name = name[1:]
    if name.isascii():
        return name.strip().lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", tidy(name)).casefold())


@dataclass(frozen=True, eq=False, repr=False)
class Names:
    """A log's players and ladders. Each has a number: its place in the Enum, which is in order of name."""

    players: pl.Enum
    """The type of every column of players."""
    ladders: pl.Enum
    """The type of every `ladder` column."""
    player_keys: pl.Series
    """By player number, text that stays the same when the player is renamed."""
    known_as: Mapping[str, str]
    """Every spelling, alias and former name, as `fold` gives it, with the player whom it means."""
    exact: bool
    """Whether names that differ only in case, outer spaces or Unicode form are kept apart."""
    misspellings: Mapping[str, str] = field(default_factory=dict)
    """Names that may be misspellings, each with the name that was probably meant."""

    def find(self, name: str) -> str | None:
        """The player whom a name means, or None."""
        return self.known_as.get(fold(name, self.exact))

    def player_number(self, player: str) -> int:
        """The number of a name that `find` gave."""
        return int(self.players.categories.search_sorted(player))

    def ladder_numbers(self, ladder: str | None) -> list[int]:
        """The number of the ladder with this name, in any case; or for None, of every ladder."""
        names = self.ladders.categories.to_list()
        wanted = fold(str(ladder))
        found = [number for number, name in enumerate(names) if ladder is None or fold(name) == wanted]
        if ladder is not None and not found:
            raise unknown("ladder", ladder, names)
        return found
