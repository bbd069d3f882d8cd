"""Entering, moving and removing players. Every change of rung passes through here into the ledger."""

from ladder_audit.engine.kernel.machine import BY_RATING, LADDER, MOVES, NOW, OLDEST_ACTIVITY, Machine
from ladder_audit.engine.kernel.rungs import move, player_at, rank_of
from ladder_audit.engine.ticks import NEVER


def introduce(m: Machine, player: int) -> None:
    """The first time a player appears on this ladder, forget what another ladder left in their state."""
    if m.state.known_on[player] != m.state.cursor[LADDER]:
        _start_afresh(m, player)


def _start_afresh(m: Machine, player: int) -> None:
    state = m.state
    state.known_on[player] = state.cursor[LADDER]
    state.rating[player] = m.rules.start
    state.active_at[player] = state.finished_at[player] = NEVER
    state.won_at[player] = state.lost_at[player] = state.climbed_at[player] = NEVER
    state.free_challenges[player] = m.rules.free_challenges
    state.played[player] = state.paired[player] = state.top_streak[player] = state.pending[player] = 0
    state.open_games[player] = state.open_challenges[player] = state.open_defenses[player] = 0
    state.last_defense[player] = state.top_midnight[player] = -1
    state.last_game[player] = state.last_challenge[player] = state.own_state[player] = -1


def has_left(m: Machine, player: int) -> bool:
    """Whether a player who has been introduced was once on the ladder, and is not now."""
    return m.rungs.slot_of[player] < 0 and m.state.active_at[player] != NEVER


def record_move(m: Machine, player: int, source: int, target: int, cause: int, game: int) -> None:
    row, ledger = m.state.cursor[MOVES], m.ledger
    ledger.at[row] = m.state.cursor[NOW]
    ledger.player[row], ledger.source[row], ledger.target[row] = player, source, target
    ledger.cause[row], ledger.game[row] = cause, game
    m.state.cursor[MOVES] = row + 1
    move(m.rungs, player, source, target)


def move_to(m: Machine, player: int, target: int, cause: int, game: int) -> None:
    source, target = rank_of(m.rungs, player), max(1, min(target, m.rungs.size[0]))
    if source != target:
        record_move(m, player, source, target, cause, game)


def enter(m: Machine, player: int, cause: int, game: int) -> None:
    """Put a player at the bottom, unless they are on the ladder."""
    if m.rungs.slot_of[player] < 0:
        _admit(m, player, cause, game)


def _admit(m: Machine, player: int, cause: int, game: int) -> None:
    introduce(m, player)
    cursor = m.state.cursor
    m.state.active_at[player] = m.state.idle_since[player] = cursor[NOW]
    m.state.idle_drops[player] = 0
    cursor[OLDEST_ACTIVITY] = min(cursor[OLDEST_ACTIVITY], cursor[NOW])
    record_move(m, player, 0, m.rungs.size[0] + 1, cause, game)
    set_rating(m, player, m.state.rating[player], game)


def remove(m: Machine, player: int, cause: int, game: int) -> None:
    if m.rungs.slot_of[player] >= 0:
        record_move(m, player, rank_of(m.rungs, player), 0, cause, game)


def set_rating(m: Machine, player: int, rating: float, game: int) -> None:
    if m.rules.sorted_by_rating and m.rungs.slot_of[player] >= 0:
        rung = rank_of(m.rungs, player)
        move_to(m, player, _rated_above(m, rating, rung) + 1, BY_RATING, game)
    m.state.rating[player] = rating


def standing(m: Machine, player: int) -> int:
    """The rung that limits are judged on. Equal ratings share one."""
    rung = rank_of(m.rungs, player)
    return _rated_above(m, m.state.rating[player], rung) + 1 if rung and m.rules.sorted_by_rating else rung


def standing_on_entry(m: Machine, player: int) -> int:
    """As `standing`, but for a newcomer the rung that starting a game would give them."""
    if m.rungs.slot_of[player] >= 0 or m.rules.ranked_on_first_win:
        return standing(m, player)
    bottom = m.rungs.size[0] + 1
    return _rated_above(m, m.state.rating[player], bottom) + 1 if m.rules.sorted_by_rating else bottom


def _rated_above(m: Machine, rating: float, own_rung: int) -> int:
    """How many others are rated higher, by bisection."""
    low, high = 0, m.rungs.size[0] - (own_rung <= m.rungs.size[0])
    while low < high:
        middle = (low + high + 1) // 2
        if m.state.rating[player_at(m.rungs, middle + (middle >= own_rung))] > rating:
            low = middle
        else:
            high = middle - 1
    return low
