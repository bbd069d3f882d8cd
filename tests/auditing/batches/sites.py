"""Logs with several ladders, on which the same people play."""

from functools import cache

import polars as pl

import ladder_audit as la

FAULTS = {
    "itsyourturn": ["rechallenge", "vacation-quota", "ladder-limit", "ineligible-player", "waiting-list"],
    "yahoo": ["rematch-limit", "standings-mismatch", "win-feeding", "multi-account"],
    "netchess": ["refused-challenge", "unanswered-challenge"],
    "squadleader": ["no-prior-agreement", "stalled-game"],
    "dgcc": ["recent-opponent", "late-start"],
}
_SIZES = {"dgcc": {}, "yahoo": {"players": 14, "days": 45}}
_SITE_WIDE = ("vacations", "logins", "moves")


@cache
def site(rules, seed=0):
    """Two simulations side by side. The second has ladders and game ids of its own, and no published tables."""
    first, second = (
        la.simulate(rules, seed=seed + more, faults=FAULTS[rules], standings=True, **_SIZES.get(rules, {"days": 100}))
        for more in (0, 100)
    )
    parts = {name: [_on_ladders(name, frame, "")] for name, frame in first.tables.items()}
    for name, frame in second.tables.items():
        if name not in ("standings", "vacations", "logins"):
            parts.setdefault(name, []).append(_on_ladders(name, frame, "other "))
    return {name: pl.concat(frames, how="diagonal_relaxed") for name, frames in parts.items()}


def _on_ladders(name, frame, prefix):
    if "game_id" in frame.columns:
        frame = frame.with_columns(game_id=prefix + pl.col("game_id"))
    if "ladder" in frame.columns:
        return frame.with_columns(ladder=prefix + pl.col("ladder"))
    return frame if name in _SITE_WIDE else frame.with_columns(ladder=pl.lit(f"{prefix}main"))
