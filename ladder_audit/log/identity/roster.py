"""Look up a loaded log's players and ladders by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from ladder_audit.errors import unknown
from ladder_audit.log.identity.names import Roster


@dataclass(frozen=True, eq=False)
class Names:
    """A log's players and ladders. Each has a number: its place in the Enum, which is in order of name."""

    _roster: Roster = field(repr=False)
    ladders: pl.Enum
    """The type of every `ladder` column."""
    misspellings: Mapping[str, str]
    """Names that may be misspellings, each with the name that was probably meant."""

    @property
    def players(self) -> pl.Enum:
        """The type of every column of players."""
        return self._roster.dtype

    @property
    def player_keys(self) -> pl.Series:
        """By player number, text that stays the same when the player is renamed."""
        return self._roster.keys

    @property
    def exact(self) -> bool:
        """Whether names that differ only in case, outer spaces or Unicode form are kept apart."""
        return self._roster.exact

    def find(self, name: str) -> str | None:
        """The player whom a name means, or None."""
        return self._roster.find(name)

    def player_number(self, player: str) -> int:
        """The number of a name that `find` gave."""
        return self._roster.number(player)

    def ladder_numbers(self, ladder: str | None) -> list[int]:
        """The number of the ladder with this name, in any case; or for None, of every ladder."""
        names = self.ladders.categories.to_list()
        wanted = str(ladder).strip().casefold()
        found = [number for number, name in enumerate(names) if ladder is None or name.casefold() == wanted]
        if ladder is not None and not found:
            raise unknown("ladder", ladder, names)
        return found
