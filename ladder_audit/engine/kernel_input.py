"""Turning a log and its rules into the arrays and numbers that the kernel reads."""

from datetime import timedelta
from typing import Any, TypeVar

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, frozen, numbers, offsets, times
from ladder_audit.engine.formulas import elo_terms, has_formulas
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.kernel.machine import SKIP, KernelInput, KernelRules, Machine, Movers
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.python_movers import PythonMover
from ladder_audit.engine.ticks import FOREVER, NEVER, microseconds
from ladder_audit.engine.timeline import vacations
from ladder_audit.engine.timeline.challenges import ANSWERED
from ladder_audit.engine.timeline.meetings import latest_meetings
from ladder_audit.log.log import first_game_at
from ladder_audit.log.moments import start_of_day
from ladder_audit.rules.movements.elo import elo
from ladder_audit.rules.movements.game import MovementSettings, Steps
from ladder_audit.rules.movements.leapfrog import leapfrog
from ladder_audit.rules.settings import Settings
from ladder_audit.rules.values import ByRung, as_steps
from ladder_audit.schemas.models import LEAGUE_KINDS

_Numbers = TypeVar("_Numbers", KernelRules, MovementSettings)
_NOTHING = np.zeros(0, np.int32)


def movers(settings: Settings, plan: Plan, m: Machine) -> Movers:
    """A ladder of rungs is rated by Elo, if at all. One of ratings or points never calls `move`."""
    if settings.mover.in_python:
        return Movers(leapfrog, elo, PythonMover(plan, settings, m))
    function: Any = settings.mover.function
    return Movers(function, elo, _no_one) if settings.ranked_by == "rung" else Movers(leapfrog, function, _no_one)


def _no_one(game: int, winner: int, loser: int) -> None:
    """Stands in for `Movers.ask` where it is never called."""


def kernel_rules(settings: Settings, plan: Plan, given: KernelInput) -> KernelRules:
    timed = plan.timeline.timed

    def span(duration: timedelta | None) -> int:
        return microseconds(duration) if timed else 0

    has_challenges, judges_games = plan.timeline.games.challenges.height > 0, _judges_games(settings) and timed
    waits = {name: span(getattr(settings, name)) for name in ("loser_waits", "winner_protected", "defend_first")}
    challengers_timeout, timeout = map(machine.TIMEOUT_RULES.index, settings.timeout_rules)
    idle_drop = machine.BOTTOM if settings.idle_drop == "bottom" else settings.idle_drop
    by_score = settings.ranked_by != "rung" and settings.needs_rungs
    midnights = _midnights(given, settings.tz or plan.log.tz) if timed and settings.has_daily_check else _NOTHING
    return _filled(
        KernelRules,
        settings,
        movement_settings=_filled(
            MovementSettings,
            settings,
            **{name: 0 for name in ("k", "elo_scale") if isinstance(getattr(settings, name), str)},
            climb_up=settings.climb_rounding == "up",
            halves_to_even=settings.halves == "to_even",
            drop_table=_steps(settings.drop_table),
            base_table=_steps(settings.base_table),
        ),
        moves_by_rung=settings.ranked_by == "rung",
        moves_in_python=settings.mover.in_python,
        rates_in_python=settings.mover.in_python and settings.ranked_by != "rung",
        has_formulas=has_formulas(settings),
        takes_game_ratings=plan.options.takes_game_ratings,
        counts_points=settings.ranked_by == "points",
        notes_bonus=settings.mover.has_bonus,
        ranked_on_first_win=settings.entry == "first_win" and settings.ranked_by == "rung",
        draw_is_upset=settings.on_draw == "lower_wins",
        draw_moves_below=settings.on_draw == "lower_moves_below",
        on_timeout=timeout,
        on_challenger_timeout=challengers_timeout,
        returns_at_end=settings.reentry == "any_game",
        rated=settings.has_ratings or by_score,
        sorted_by_rating=by_score,
        notes_rungs=settings.needs_rungs,
        start=0 if settings.ranked_by == "points" else settings.start,
        newcomer_games=0 if settings.ranked_by == "points" else settings.newcomer_games,
        counts_open_games=settings.challenge_cap or settings.accept_cap or has_challenges or judges_games,
        rematch_wait=span(settings.rematch_wait),
        inactivity=span(settings.inactivity),
        idle_drop=idle_drop,
        idle_period=span(settings.idle_period) if settings.drops_idle and settings.idle_period != "month" else 0,
        notes_results=settings.drops_idle or settings.no_repeat or any(waits.values()),
        **waits,
        defense_window=span(settings.defense_window),
        distinct_defenses=settings.defense_counts == "opponents",
        finds_adjacent=settings.higher_chooses_color,
        has_challenges=has_challenges,
        timed_challenges=timed,
        judges_games=judges_games,
        decline_forfeits=settings.forfeits_refusals,
        expiry_forfeits=settings.on_expiry == "forfeit",
        answer_within=span(settings.answer_within),
        reach=_steps(None if settings.challenge_range == "pyramid" else settings.challenge_range),
        reach_down=-1 if settings.challenge_range_down is None else settings.challenge_range_down,
        accept_cap=_steps(settings.accept_cap),
        pyramid=settings.challenge_range == "pyramid",
        rechallenge_wait=span(settings.rechallenge_wait),
        wait_binds_both=settings.rechallenge_by == "either",
        midnight_count=len(midnights),
        midnights=frozen(np.append(midnights.astype(np.int64), FOREVER)),
    )


def _filled(kind: type[_Numbers], settings: Settings, **derived: Any) -> _Numbers:
    """A named tuple whose other fields are the settings of the same name, with None as 0."""
    values = {name: derived[name] if name in derived else getattr(settings, name) for name in kind._fields}
    # Exact types, since Numba compiles again for each mix of int, float and bool.
    exact = {name: to(values[name] or 0) for name, to in kind.__annotations__.items() if to in (int, float, bool)}
    return kind(**values | exact)


def _judges_games(settings: Settings) -> bool:
    """A deadline binds only a legal challenge, even one that is known by nothing but its game's start."""
    return settings.play_within is not None


def _steps(table: ByRung | None) -> Steps:
    rows = np.array(as_steps(table), np.int32).reshape(-1, 2)
    return Steps(len(rows), frozen(rows[:, 0]), frozen(rows[:, 1]))


def _midnights(given: KernelInput, tz: str) -> Array:
    first, last = min(given.clock_start), max(given.clock_end)
    if first > last:
        return _NOTHING
    days = times(np.array([first, last])).dt.convert_time_zone(tz).dt.date()
    return numbers(pl.select(start_of_day(pl.date_range(days[0], days[1]), tz).unique().sort()).to_series(), np.int64)


def off_ladder(plan: Plan) -> pl.Expr:
    """League and cup games, under rules that have them."""
    has_league = plan.rules.value(lambda settings: settings.league_games)
    has_cups = plan.rules.value(lambda settings: settings.cups is not None)
    return ((has_league & pl.col("kind").is_in(LEAGUE_KINDS)) | (has_cups & (pl.col("kind") == "cup"))).fill_null(False)


def kernel_input(plan: Plan) -> KernelInput:
    steps, log = plan.timeline, plan.log
    to_replay, ladders = steps.games, len(log.ladders)
    clock_start, clock_end = plan.clocks[0], plan.clock_end.copy()
    opens_at = np.zeros(ladders, np.int64)
    used = steps.ladder_from[1:] > steps.ladder_from[:-1]
    opens_at[used] = steps.at[steps.ladder_from[:-1][used]] if steps.timed else 0
    if not used.all():
        opens_at[~used] = microseconds(first_game_at(log))
    tables, listed, opening = plan.tables, steps.listed, plan.opening
    # A table published after the last game shows the daily checks up to its own time.
    met = (numbers(tables["action"]) != SKIP) & (clock_end > NEVER)[numbers(tables["ladder"])]
    if not plan.options.as_of:
        np.maximum.at(clock_end, numbers(tables["ladder"])[met], steps.at[steps.table_step[met]])
    else:
        opening = opening.filter(
            pl.Series((plan.stop_step > steps.ladder_from[:-1]) | ~used).gather(opening["ladder"].to_physical())
        )
    by_points = plan.rules.value(lambda settings: settings.ranked_by == "points")
    arrays = {
        "first_step": steps.ladder_from[:-1],
        "stop_step": plan.stop_step,
        "opens_at": opens_at,
        "clock_start": clock_start,
        "clock_end": clock_end,
        "opening_from": offsets(numbers(opening["ladder"]), ladders),
        "opening_player": numbers(opening["player"]),
        "opening_enters": numbers(opening["enters"], np.int8),
        "opening_rating": numbers(opening.select(pl.when(~by_points).then("rating")).to_series(), np.float64, np.nan),
        "opening_games": numbers(opening["games"], blank=0),
        "step_kind": steps.kind,
        "step_row": steps.row,
        "step_at": steps.at,
        "event_player": numbers(steps.events["player"]),
        "event_rung": numbers(steps.events["rung"]),
        "outcome": plan.outcomes,
        "flags": _flags(plan),
        "challenging_team": to_replay.challenging_team,
        "elo_terms": elo_terms(plan),
        "seat_rating": _seat_ratings(plan),
        "seats_from": to_replay.seats_from,
        "seat_player": to_replay.seat_players,
        "seat_team": to_replay.seat_teams,
        "challenge_of": to_replay.challenge_of,
        "challenge_game": numbers(to_replay.challenges["game"]),
        "answered_at": numbers(to_replay.challenges.select(ANSWERED).to_series(), np.int64, NEVER),
        "month_start": steps.month_starts,
        "table_action": numbers(tables["action"], np.int8),
        "table_tolerance": numbers(tables["tolerance"], np.float64),
        "listed_from": offsets(numbers(listed["table"]), tables.height),
        "listed_player": numbers(listed["player"]),
        "listed_rung": numbers(listed["rank"]),
        "listed_rating": numbers(listed["rating"], np.float64, np.nan),
    }
    buffers = {name: frozen(array) for name, array in (arrays | _meetings(plan) | _absences(plan)).items()}
    return KernelInput(**buffers, logged_games=to_replay.logged, scattered=_is_scattered(steps.row))


def _seat_ratings(plan: Plan) -> Array:
    to_replay = plan.timeline.games
    found = np.full(len(to_replay.seat_players) if plan.options.takes_game_ratings else 0, np.nan)
    for side in "12" if len(found) else "":
        if (before := f"rating{side}_before") in to_replay.rows.columns:
            found[to_replay.seat_of(f"player{side}")] = numbers(to_replay.rows[before], np.float64, np.nan)
    return found


def _is_scattered(rows: Array) -> bool:
    """Judged from a sample. Rows within reach of the processor's cache do not count."""
    jumps = np.abs(rows[1::997] - rows[:-1:997])
    return bool(np.count_nonzero(jumps > 50_000) > len(jumps) / 2)


def _flags(plan: Plan) -> Array:
    games = plan.timeline.games.rows
    flags = np.zeros(games.height, np.int8)
    for name, flag, test in (
        ("counted", machine.UNCOUNTED, ~pl.col("counted")),
        ("termination", machine.TIMED_OUT, pl.col("termination") == "timeout"),
        ("kind", machine.OFF_LADDER, off_ladder(plan)),
    ):
        if name in games.columns:
            flags[games.select(test).to_series().arg_true().to_numpy()] |= flag
    flags[numbers(plan.timeline.forfeits["game"])] &= ~machine.TIMED_OUT
    flags[list(plan.options.allowed_rematches)] |= machine.REMATCH_ALLOWED
    return flags


def _meetings(plan: Plan) -> dict[str, Array]:
    names = {
        "meeting_game": "game",
        "meeting_seat": "seat",
        "meeting_other_seat": "other_seat",
        "meeting_before": "before",
    }
    steps, challenges = plan.timeline, plan.timeline.games.challenges
    limits_pairs = plan.rules.any(lambda s: s.rechallenge_wait or s.open_per_pair or s.recent_opponents)
    if not (plan.rules.any(lambda s: s.rematch_wait or _judges_games(s)) or (limits_pairs and challenges.height)):
        unused: dict[str, Array] = {
            "started_at": np.zeros(0, np.int64),
            "challenge_meeting": np.full(challenges.height, -1, np.int32),
        }
        return dict.fromkeys([*names, "meetings_from"], _NOTHING) | unused
    arrays = {name: numbers(steps.meetings[source]) for name, source in names.items()}
    return arrays | {
        "meetings_from": offsets(arrays["meeting_game"], steps.games.rows.height),
        "started_at": steps.started_at,
        "challenge_meeting": latest_meetings(steps.games, steps.meetings, steps.start_step, steps.issue_step),
    }


def _absences(plan: Plan) -> dict[str, Array]:
    away = vacations.merged(plan.vacation_rows).sort("player", "ladder", "start")
    return {
        "absences_from": offsets(numbers(away["player"]), len(plan.log.names.player_keys)),
        "absence_ladder": numbers(away["ladder"]),
        "absence_start": numbers(away["start"], np.int64),
        "absence_end": np.where(away["open"].to_numpy(), FOREVER, numbers(away["end"], np.int64)),
    }
