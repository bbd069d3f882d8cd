"""What a comparison finds: the points at which a replay and the published tables diverge, and their causes."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ladder_audit.engine.views.doubts import Doubt
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable

# Among causes that fit equally, the likelier comes first.
KINDS = (
    *("not_applied", "reversed", "counted", "applied_twice", "out_of_order", "wrong_result"),
    *("unknown_opening", "admin_move", "unexplained", "table_error"),
)
_MOST_CAUSES = 12


class Cause(NamedTuple):
    """One reason why a table may differ: one of `KINDS`, in words, with the games or players at fault."""

    kind: str
    words: str
    games: tuple[int, ...] = ()
    players: tuple[int, ...] = ()

    @property
    def gives_the_table(self) -> bool:
        """Whether it is a slip that was tried and fits. The other causes say only that none was found."""
        return bool(self.games or self.players)


@dataclass
class Divergence:
    """One fault: the first table that shows it, and any later ones that differ for the same reason."""

    table: PublishedTable
    replayed: ReplayedTable
    doubt: Doubt | None  # why the log does not prove that the table is wrong
    causes: list[Cause] = field(default_factory=list)  # likeliest first
    together: bool = False  # the causes are all needed, and are not alternatives
    cut_short: bool = False  # only the likeliest causes were tried
    later_tables: list[PublishedTable] = field(default_factory=list)
    alternatives: int = 0  # how many causes besides the first fit too, listed or not

    def set_causes(self, causes: list[Cause]) -> None:
        """Keep the likeliest, and always one of each kind, so that a rarer kind of fault is not hidden by the cut."""
        kinds = [cause.kind for cause in causes]
        self.causes = [
            cause for place, cause in enumerate(causes) if place < _MOST_CAUSES or kinds.index(cause.kind) == place
        ]
        self.alternatives = 0 if self.together else len(causes) - 1


@dataclass
class Agreement:
    """How far a replay agrees with some published tables."""

    replayed: dict[PublishedTable, ReplayedTable] = field(default_factory=dict)  # by ladder and then in order
    divergences: list[Divergence] = field(default_factory=list)
    # The replay opens from these, so they match by definition.
    openings: list[PublishedTable] = field(default_factory=list)
