"""Every view that `History.view` gives, by name. Each function's docstring is its entry in the manual."""

from collections.abc import Callable

import polars as pl

from ladder_audit.engine.runner import Replay
from ladder_audit.engine.unknowns import refusals
from ladder_audit.engine.views import (
    challenges,
    doubts,
    games,
    inputs,
    ladders,
    league,
    moves,
    nights,
    published,
    rating_changes,
    seats,
)

VIEWS: dict[str, Callable[[Replay], pl.DataFrame | pl.LazyFrame]] = {
    view.__name__: view
    for view in (
        games.games,
        games.challenged_games,
        games.all_games,
        seats.seats,
        seats.meetings,
        challenges.challenges,
        challenges.challenge_games,
        refusals.refusals,
        refusals.unseen_games,
        moves.ledger,
        moves.delinquencies,
        rating_changes.rating_changes,
        published.published,
        ladders.ladders,
        doubts.doubts,
        doubts.doubt_spans,
        inputs.opening,
        inputs.memberships,
        inputs.corrections,
        inputs.events,
        inputs.vacations,
        inputs.steps,
        nights.nights,
        nights.sign_ins,
        league.league_games,
    )
}
