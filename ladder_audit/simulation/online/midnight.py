"""The simulated midnight check: drops for idleness, removals for inactivity, and demotions for too few defenses."""

from datetime import timedelta

from ladder_audit.simulation.clock import seconds
from ladder_audit.simulation.ladder import Ladder
from ladder_audit.simulation.online import defenses
from ladder_audit.simulation.world import World


def check(world: World, ladder: Ladder) -> None:
    rules = ladder.settings
    if ladder.began is None:
        return
    # This belongs to the month's last instant, so it comes first.
    if rules.drops_idle and rules.idle_period == "month" and world.clock.today.day == 1:
        _drop(world, ladder, _idle_all_month(world, ladder))
    if rules.inactivity:
        _remove_inactive(world, ladder)
    if rules.drops_idle and isinstance(rules.idle_period, timedelta):
        _drop(world, ladder, _end_idle_periods(world, ladder, seconds(rules.idle_period)))
    if rules.defenses:
        defenses.demote_delinquent(world, ladder)


def _remove_inactive(world: World, ladder: Ladder) -> None:
    for player in list(ladder.order):
        if world.due([player], ladder.active_at[player], seconds(ladder.settings.inactivity)) < world.now:
            ladder.remove(player, world.now)
            if player in world.gone and player in ladder.players:
                ladder.players.remove(player)
                world.plant("inactive-player", ladder, [player], [], "stopped playing, and was removed")


def _idle_all_month(world: World, ladder: Ladder) -> list[str]:
    first = world.clock.moment((world.clock.today - timedelta(days=1)).replace(day=1))

    def is_excused(player: str) -> bool:
        played = any(result.at >= first for result in ladder.results[player][-1:])
        was_away = ladder.settings.vacation_pauses and any(end > first for _, end in world.vacations[player])
        return played or was_away or ladder.entered_at[player] > first

    return [player for player in ladder.order if not is_excused(player)]


def _end_idle_periods(world: World, ladder: Ladder, period: int) -> list[str]:
    """Give those whose period has run out. Their next one starts where it ended."""
    before = dict(ladder.idle_since)
    for player in ladder.order:
        while (end := world.due([player], ladder.idle_since[player], period)) < world.now:
            ladder.idle_since[player] = end
    return [player for player in ladder.order if ladder.idle_since[player] != before[player]]


def _drop(world: World, ladder: Ladder, idle: list[str]) -> None:
    rungs, before = ladder.settings.idle_drop, ladder.table()
    ladder.drop(idle, rungs if isinstance(rungs, int) else len(ladder.order))
    ladder.changed(world.now)
    for player in idle:
        if player in world.resting and ladder.rung(player) > before[player]:
            world.resting.remove(player)
            world.plant("idle-drop", ladder, [player], [], "played no game for a period, and dropped")
