"""Divergences, and the tables, games and players in them, put into words."""

import numpy as np

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import when
from ladder_audit.reconciling.divergences import Cause, Divergence
from ladder_audit.reconciling.lookups import game_column, plan_of
from ladder_audit.reconciling.tables import PublishedTable

NEVER_APPLIED, APPLIED_TWICE = "was never applied", "was applied twice"
APPLIED_REVERSED, APPLIED_AS_DRAW = "was applied with its result reversed", "was applied as a draw"
APPLIED_AS_WINS = [f"was applied as a win for the {side} player" for side in ("first", "second")]
ONE_TABLE_OFF = "that table alone is off, since the replay gives the next one"
POOR_LOG_OR_RULES = "games may be missing, or the rule set may not fit"


def player_name(history: History, player: int) -> str:
    return str(history.log.names.players.categories[int(player)])


def game_ids(history: History, cause: Cause) -> list[str]:
    return [game_column(history, "game_id")[game] for game in cause.games]


def table_title(history: History, table: PublishedTable) -> str:
    return f"the table of {when(history, table.at)}" if table.at else "the final table"


def game_title(history: History, game: int) -> str:
    """`game 7 (ada beat bo)`."""
    plan = plan_of(history)
    games, outcome = plan.timeline.games.rows, int(plan.outcomes[game])
    verb = ("beat", "lost to", "drew with", "against", "against")[outcome]
    return f"game {games['game_id'][game]} ({games['player1'][game]} {verb} {games['player2'][game]})"


def alternatives(divergence: Divergence) -> str:
    """`3 other causes would give it too`, so that the likeliest is not taken for a proved one."""
    return f"{text.count(divergence.alternatives, 'other cause')} would give it too"


def difference(history: History, divergence: Divergence) -> str:
    """`the table of 2024-03-09 has ada on rung 2 (replay: 4)`, for the rows that are furthest out."""
    table, replayed, rows = divergence.table, divergence.replayed, divergence.replayed.worst_first()
    place = "on rung" if history.settings.each[table.ladder].ranked_by == "rung" else "in place"
    parts = []
    for row in rows[:3]:
        theirs, ours = table.scores[row], replayed.scores[row]
        if np.isnan(theirs) or abs(theirs - ours) < 1e-9:
            figures = f"{place} {table.ranks[row]} (replay: {replayed.ranks[row] or 'not on the ladder'})"
        else:
            digits = 1 if abs(theirs - ours) >= 0.2 else 6
            figures = f"on {text.figure(theirs, digits)} (replay: {text.figure(ours, digits)})"
        parts.append(f"{player_name(history, table.players[row])} {figures}")
    more = f" and {text.count(len(rows) - 3, 'more difference')}" if len(rows) > 3 else ""
    return f"{table_title(history, table)} has {', '.join(parts)}{more}"


def published_in_words(tables: int, of_tables: int, games: int, of_games: int) -> str:
    """`3 of 4 published tables`, `the published ratings of 215 of 217 games`, or both."""
    parts = [f"{tables:,} of {text.count(of_tables, 'published table')}"] if of_tables or not of_games else []
    if of_games:
        parts.append(f"the published ratings of {games:,} of {text.count(of_games, 'game')}")
    return ", and ".join(parts)
