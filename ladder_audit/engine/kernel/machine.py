"""The arrays and constants that the kernel reads and writes.

Players, games, seats (one player in one game) and steps (one thing that happens) are all indexes, and -1 means none.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from ladder_audit.rules.movements.game import MovementSettings, RatingFunction, RungFunction, Steps

Ints: TypeAlias = "memoryview[int]"
Floats: TypeAlias = "memoryview[float]"

# Kinds of step. A challenge is refused at ANSWER, passes its deadline at EXPIRE, and loses a player at LAPSE. PLAY is a
# game that starts and ends at one instant. A PENALTY drops a player by its `event_rung`, or with none removes them.
JOIN, LEAVE, MOVE_TO, PENALTY, REMOVE, ISSUE, ANSWER, EXPIRE, LAPSE, END, START, PLAY, TABLE, MONTH_END = range(14)

BOTTOM = 2**30  # a rung below every other

# Outcomes, in the order of `schemas.models.RESULTS`.
FIRST_WON, SECOND_WON, DRAWN, UNFINISHED, VOIDED = range(5)

# What the log says of a game.
UNCOUNTED, TIMED_OUT, OFF_LADDER, REMATCH_ALLOWED = 1, 2, 4, 8
# What the replay found of a game. ADJACENT: one side was immediately below the other at its start. PENDING and CLOSED
# are of its challenge.
STARTED, ENDED, COUNTS, ADJACENT, PENDING, CLOSED = 1, 2, 4, 8, 16, 32
# What the replay found of a challenge. BOUND: the deadlines apply to it.
JUDGED, FROM_JUST_BELOW, DEFENDER_IDLE, LEGAL, COMPULSORY, BOUND, EXPIRED = 1, 2, 4, 8, 16, 32, 64

# What a timeout does, as the settings name it.
TIMEOUT_RULES = ("loss", "remove", "void", "loser_below", "loser_last")
PLAIN_LOSS, REMOVES, VOIDS, LOSER_BELOW, LOSER_LAST = range(5)

CAUSES = (
    *("opening", "join", "entry", "win", "loss", "draw", "admin", "leave"),
    *("inactivity", "demotion", "timeout", "vacation", "published", "rating", "idle", "ruling"),
)
BY_OPENING, BY_JOIN, BY_ENTRY, BY_WIN, BY_LOSS, BY_DRAW, BY_ADMIN, BY_LEAVE = range(8)
BY_INACTIVITY, BY_DEMOTION, BY_TIMEOUT, BY_VACATION, BY_PUBLISHED, BY_RATING, BY_IDLENESS, BY_RULING = range(8, 16)

# What to do at a published table. OPEN_AT also removes the players whom it leaves out.
SKIP, COMPARE, RESUME_IF_FULL, OPEN_AT = range(4)

# Places in `State.cursor`, which holds the single numbers that change during a replay.
LADDER, OPENED, STEP, NOW, MIDNIGHT, MOVES, DELINQUENCIES, DEFENSES, OPPONENTS, OLDEST_ACTIVITY, MARK = range(11)
UNUSED_SUM, CLIMB_TO, DROP_TO, CURSOR_SIZE = range(11, 15)


class Movers(NamedTuple):
    """A ladder's functions from `rules.movements`. They are kept out of `Machine`, which then holds only data."""

    move: RungFunction  # called if `KernelRules.moves_by_rung`
    rate: RatingFunction  # called if `KernelRules.rated`
    # Called in place of either if it is plain Python, with the game and the winner's and the loser's rungs. It answers
    # in the cursor's CLIMB_TO and DROP_TO, where 0 stays put, or in `Record.rating_after`.
    ask: Callable[[int, int, int], None]


class KernelRules(NamedTuple):
    """The settings that the kernel needs. Durations are microseconds, and 0 turns a limit off."""

    movement_settings: MovementSettings
    moves_by_rung: bool
    moves_in_python: bool  # whatever the movement ranks by
    rates_in_python: bool
    has_formulas: bool
    takes_game_ratings: bool
    counts_points: bool
    notes_bonus: bool
    beaten_lower_drops: bool
    ranked_on_first_win: bool
    draw_is_upset: bool
    draw_moves_below: bool
    on_timeout: int
    on_challenger_timeout: int
    returns_at_end: bool  # a game's end brings back a player who had left
    rated: bool
    sorted_by_rating: bool
    notes_rungs: bool
    start: float
    newcomer_games: int
    newcomer_points: int
    newcomer_winner_only: bool
    counts_open_games: bool
    rematch_wait: int
    rematch_top: int
    inactivity: int
    idle_drop: int
    idle_period: int  # 0 if it is a month
    vacation_pauses: bool
    notes_results: bool
    defenses: int
    defense_window: int
    defense_top: int
    defense_grace: int
    defense_nearest: int
    defense_farthest: int
    distinct_defenses: bool
    opponents_per_game: int
    demotion: int
    finds_adjacent: bool
    has_challenges: bool
    timed_challenges: bool  # the log shows where they came among the games
    judges_games: bool  # also those whose challenge the log does not have
    compulsory_challenges: bool
    must_accept: bool
    absence_protects: bool
    decline_forfeits: bool
    expiry_forfeits: bool
    answer_within: int
    reach: Steps
    reach_down: int  # -1 if it is as `reach`
    free_challenges: int
    pyramid: bool
    range_share: float
    edge_challengers: int
    edge_targets: int
    challenge_cap: int
    vacation_frees_slot: bool
    accept_cap: Steps
    open_cap: int
    no_repeat: bool
    loser_waits: int
    winner_protected: int
    defend_first: int
    open_per_pair: int
    rechallenge_wait: int
    wait_binds_both: bool
    recent_opponents: int
    vacation_blocks_challenges: bool
    midnight_count: int
    midnights: Ints  # and then FOREVER


class KernelInput(NamedTuple):
    """The log, in replay order. A `*_from` array gives each owner's slice of the arrays after it."""

    first_step: Ints  # by ladder
    stop_step: Ints
    opens_at: Ints
    clock_start: Ints
    clock_end: Ints
    opening_from: Ints
    opening_player: Ints
    opening_enters: Ints
    opening_rating: Floats  # NaN if not given
    opening_games: Ints
    scattered: bool  # games that follow each other in time are far apart in the file
    step_kind: Ints
    step_row: Ints
    step_at: Ints
    event_player: Ints
    event_rung: Ints
    logged_games: int  # those after them stand in for challenges that have no game
    outcome: Ints  # by game
    flags: Ints
    challenging_team: Ints
    started_at: Ints
    elo_terms: Floats  # four for each game, if there are formulas: see `engine.formulas`
    seats_from: Ints
    seat_player: Ints
    seat_team: Ints  # 0 is player1's side, or the best placed
    seat_rating: Floats  # as published before the game, or NaN; only if the replay takes those
    meetings_from: Ints  # a meeting is two opposing seats of a game
    meeting_game: Ints
    meeting_seat: Ints
    meeting_other_seat: Ints
    meeting_before: Ints  # the same two players' previous one
    challenge_of: Ints  # by game, if there are any challenges
    challenge_game: Ints  # by challenge
    answered_at: Ints  # NEVER if it has no answer
    challenge_meeting: Ints  # the two players' latest before it
    absences_from: Ints  # by player
    absence_ladder: Ints
    absence_start: Ints
    absence_end: Ints
    month_start: Ints  # by month
    table_action: Ints  # by published table
    table_tolerance: Floats
    listed_from: Ints
    listed_player: Ints
    listed_rung: Ints
    listed_rating: Floats


class Rungs(NamedTuple):
    """The order of the ladder being replayed. `rungs.py` reads and changes it."""

    player_in: Ints  # by slot
    slot_of: Ints  # by player
    turn: Ints  # by block
    size: Ints  # one number: the players on the ladder
    block_bits: int


class State(NamedTuple):
    """What is known of each player on the ladder being replayed."""

    cursor: Ints
    known_on: Ints  # the ladder that the values below belong to
    rating: Floats
    own_state: Ints  # a number for all else that a rating system in Python keeps of them
    played: Ints
    active_at: Ints
    idle_since: Ints
    idle_drops: Ints  # the periods since then for which they have dropped
    last_game: Ints  # the last that they finished, of those that count
    finished_at: Ints
    won_at: Ints
    lost_at: Ints
    climbed_at: Ints  # their last win as challenger, unless they have defended since
    free_challenges: Ints  # how many are left
    open_games: Ints
    pending: Ints  # challenges in either role, and then in each
    open_challenges: Ints
    open_defenses: Ints
    last_challenge: Ints  # the head of a list of the games that they challenged to, newest first
    challenge_before: Ints  # by game
    paired: Ints  # games started, under `recent_opponents`
    top_streak: Ints
    top_midnight: Ints
    last_defense: Ints  # the head of a list, newest first, in the three arrays below
    defense_before: Ints
    defense_opponent: Ints
    defense_at: Ints
    mark: Ints  # for counting distinct players


class Ledger(NamedTuple):
    """One row per direct move. Rung 0 is off the ladder."""

    at: Ints
    player: Ints
    source: Ints
    target: Ints
    cause: Ints
    game: Ints


class Delinquencies(NamedTuple):
    """One row for each player found at a midnight to have too few defenses."""

    at: Ints
    step: Ints
    player: Ints
    rung: Ints
    target: Ints
    defenses: Ints
    quota: Ints


class Record(NamedTuple):
    """What the replay notes beside the ledger."""

    first_move: Ints  # by ladder
    status: Ints  # by game
    end_step: Ints
    ladder_size: Ints
    challenger_open: Ints
    defender_open: Ints
    rematch_of: Ints  # 0 for none, otherwise the game plus one
    challenge_status: Ints
    challenger_rung: Ints  # when the challenge was made
    defender_rung: Ints
    challenge_size: Ints
    closed_step: Ints
    base: Floats
    bonus: Floats
    rung_at_start: Ints  # by seat
    rung_at_end: Ints
    rating_before: Floats
    rating_after: Floats
    own_state: Ints
    newcomer: Ints
    paired_before: Ints
    omitted: Ints  # by published table: players on the ladder whom it does not list
    resumed: Ints
    replayed_rung: Ints  # by listed player
    replayed_rating: Floats


class Machine(NamedTuple):
    """All the data of a replay. Kernel functions take it as `m`."""

    rules: KernelRules
    given: KernelInput
    rungs: Rungs
    state: State
    ledger: Ledger
    delinquencies: Delinquencies
    record: Record
