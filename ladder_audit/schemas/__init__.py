"""The Pandera models that say what a valid log is, and the files that are generated from them."""

from ladder_audit.schemas.models import (
    Aliases,
    Challenges,
    Corrections,
    Events,
    Games,
    Ladders,
    Logins,
    Moves,
    Players,
    Rulings,
    Seats,
    Standings,
    Vacations,
)

__all__ = [
    "Aliases",
    "Challenges",
    "Corrections",
    "Events",
    "Games",
    "Ladders",
    "Logins",
    "Moves",
    "Players",
    "Rulings",
    "Seats",
    "Standings",
    "Vacations",
]
