"""When players are on vacation."""

from ladder_audit.engine.kernel.machine import LADDER, NOW, Machine


def is_away(m: Machine, player: int, until: int) -> bool:
    """At any time from now to `until`."""
    given, cursor = m.given, m.state.cursor
    for row in range(given.absences_from[player], given.absences_from[player + 1]):
        if (
            given.absence_ladder[row] == cursor[LADDER]
            and given.absence_start[row] <= until
            and max(given.absence_start[row], cursor[NOW]) < given.absence_end[row]
        ):
            return True
    return False


def paused_for(m: Machine, player: int, since: int) -> int:
    """How much of the time from `since` to now does not count against a player."""
    given, cursor, total = m.given, m.state.cursor, 0
    if m.rules.vacation_pauses:
        for row in range(given.absences_from[player], given.absences_from[player + 1]):
            if given.absence_ladder[row] == cursor[LADDER]:
                total += max(min(given.absence_end[row], cursor[NOW]) - max(given.absence_start[row], since), 0)
    return total
