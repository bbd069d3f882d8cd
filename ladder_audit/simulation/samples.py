"""The sample logs: where they are, and how each was made."""

import gzip
from pathlib import Path
from typing import Any

from ladder_audit import bundled
from ladder_audit.errors import unknown
from ladder_audit.log.loading import load
from ladder_audit.log.log import Log
from ladder_audit.simulation import tennis
from ladder_audit.simulation.running import simulate

# The arguments of `simulate` for each sample, which is named after its rule set.
RECIPES: dict[str, dict[str, Any]] = {
    "yahoo": {"seed": 1, "players": 22, "days": 35, "faults": {"rematch-limit": 2, "delinquent-defense": 1}},
    "itsyourturn": {
        "seed": 1,
        "players": 54,
        "days": 112,
        "side_ladders": False,
        "faults": {"rechallenge": 3, "challenge-range": 2, "vacation-quota": 2},
    },
    "netchess": {
        "seed": 1,
        "days": 210,
        "faults": ["refused-challenge", "absent-forfeit", "color-choice", "abandoned-game"],
    },
    "squadleader": {
        "seed": 1,
        "days": 210,
        "faults": {"dice-server-required": 2, "no-prior-agreement": 1, "stalled-game": 1, "standings-mismatch": 1},
    },
    "dgcc": {"seed": 1, "faults": ["recent-opponent", "color-alternation", "late-start", "cup-field"]},
    "club": {
        "seed": 3,
        "players": tennis.members(182),
        "days": 182,
        "faults": {"challenge-range": 2, "open-cap": 1, "unanswered-challenge": 1, "overdue-game": 2},
    },
}


def sample(name: str) -> Log:
    """Load a small simulated log, with a few faults planted in it.

    Args:
        name: `club`, `yahoo`, `itsyourturn`, `netchess`, `squadleader` or `dgcc`. It is played under the preset of
            that name.

    Returns:
        The log.

    Example:
        >>> la.sample("netchess").ladders
        ['main']
    """
    return load(sample_folder(name))


def sample_folder(name: str) -> Path:
    if name not in RECIPES:
        raise unknown("sample", name, RECIPES)
    return bundled.folder("sample_data") / name


def write_sample(name: str, folder: Path) -> None:
    """Make a sample afresh. A README that is there already tells its story, and is kept."""
    readme = folder / "README.md"
    story = readme.read_bytes() if readme.exists() else None
    made = simulate(name, standings=True, **RECIPES[name])
    (tennis.as_sheets(made) if name == "club" else made).write(folder)
    if story:
        readme.write_bytes(story)
    moves = folder / "moves.csv"
    if moves.exists():  # it is ten times the size of the other tables together
        (folder / "moves.csv.gz").write_bytes(gzip.compress(moves.read_bytes(), mtime=0))
        moves.unlink()
