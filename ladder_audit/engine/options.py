"""The choices, besides the rules, that a replay is made with."""

from dataclasses import dataclass
from datetime import datetime

from ladder_audit.display import Public


@dataclass(frozen=True)
class ReplayOptions(Public):
    """The choices that a history was replayed with."""

    as_of: datetime | None = None
    """Only what was known by then is used."""
    restated: bool = False
    """Corrections made after `as_of` apply too."""
    complete: bool = False
    """The log holds each ladder's whole life."""
    opens_between: tuple[datetime, datetime] | None = None
    """The replay opens from the full table that was published between these two times."""
    resumes: bool = False
    """The replay resumes from each full published table, as an audit's does."""
    allowed_rematches: frozenset[int] = frozenset()
    """Games that count although the limit on rematches would leave them out."""
    partial: bool = False
    """The export is filtered, so nothing follows from a row's being absent."""
    takes_game_ratings: bool = False
    """Each game is rated from the ratings that its row gives from before it."""
    unmade_corrections: frozenset[int] = frozenset()
    """Rows of the view `corrections` that are left out. See `History.as_seen`."""
    skipped_tables: frozenset[int] = frozenset()
    """Published tables that are left out with them."""

    _internal = ("allowed_rematches", "takes_game_ratings", "unmade_corrections", "skipped_tables")
