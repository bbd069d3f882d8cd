"""Comparing the replay with a published table, and resuming from it."""

from ladder_audit.engine.kernel.machine import BY_PUBLISHED, MARK, OPEN_AT, RESUME_IF_FULL, Machine
from ladder_audit.engine.kernel.players import enter, introduce, move_to, remove, set_rating
from ladder_audit.engine.kernel.rungs import player_at, rank_of


def apply_table(m: Machine, table: int) -> None:
    given, state, record = m.given, m.state, m.record
    first, stop = given.listed_from[table], given.listed_from[table + 1]
    state.cursor[MARK] += 1
    record.omitted[table] = m.rungs.size[0]
    for row in range(first, stop):
        player = given.listed_player[row]
        introduce(m, player)
        state.mark[player] = state.cursor[MARK]
        record.replayed_rung[row], record.replayed_rating[row] = rank_of(m.rungs, player), state.rating[player]
        record.omitted[table] -= record.replayed_rung[row] > 0
    action = given.table_action[table]
    if action != OPEN_AT and (action != RESUME_IF_FULL or record.omitted[table]):
        return
    record.resumed[table] = 1
    for rung in range(m.rungs.size[0], 0, -1):
        if state.mark[player_at(m.rungs, rung)] != state.cursor[MARK]:
            remove(m, player_at(m.rungs, rung), BY_PUBLISHED, -1)
    for row in range(first, stop):
        player = given.listed_player[row]
        enter(m, player, BY_PUBLISHED, -1)
        if m.rules.moves_by_rung:
            move_to(m, player, given.listed_rung[row], BY_PUBLISHED, -1)
        # Within the table's rounding, the replay's own figure is the more exact. A blank rating is NaN.
        elif abs(given.listed_rating[row] - state.rating[player]) >= given.table_tolerance[table]:
            set_rating(m, player, given.listed_rating[row], -1)
