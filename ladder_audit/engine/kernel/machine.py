"""The arrays and constants that the kernel reads and writes.

Players, games, seats (one player in one game) and steps (one thing that happens) are all indexes, and -1 means none.
"""

from typing import NamedTuple, TypeAlias

from ladder_audit.rules.movements.game import MovementSettings, RatingFunction, RungFunction

Ints: TypeAlias = "memoryview[int]"
Floats: TypeAlias = "memoryview[float]"

# Kinds of step. PLAY is a game that starts and ends at one instant.
JOIN, LEAVE, MOVE_TO, REMOVE, ISSUE, ANSWER, END, START, PLAY, TABLE = range(10)

# Outcomes, in the order of `schemas.models.RESULTS`.
FIRST_WON, SECOND_WON, DRAWN, UNFINISHED, VOIDED = range(5)

# What the log says of a game.
UNCOUNTED, TIMED_OUT, OFF_LADDER, REMATCH_ALLOWED = 1, 2, 4, 8
# What the replay found of a game. ADJACENT: one side was immediately below the other at its start.
STARTED, ENDED, COUNTS, ADJACENT = 1, 2, 4, 8
# What the replay found of a challenge.
FROM_JUST_BELOW, DEFENDER_IDLE, LEGAL, COMPULSORY = 1, 2, 4, 8

CAUSES = (
    *("opening", "join", "entry", "win", "loss", "draw", "admin", "leave"),
    *("inactivity", "demotion", "timeout", "vacation", "published", "rating"),
)
BY_OPENING, BY_JOIN, BY_ENTRY, BY_WIN, BY_LOSS, BY_DRAW, BY_ADMIN, BY_LEAVE = range(8)
BY_INACTIVITY, BY_DEMOTION, BY_TIMEOUT, BY_VACATION, BY_PUBLISHED, BY_RATING = range(8, 14)

# What to do at a published table. OPEN_AT also removes the players whom it leaves out.
SKIP, COMPARE, RESUME_IF_FULL, OPEN_AT = range(4)

# Places in `State.cursor`, which holds the single numbers that change during a replay.
LADDER, OPENED, STEP, NOW, MIDNIGHT, MOVES, DELINQUENCIES, DEFENSES, OPPONENTS, OLDEST_ACTIVITY, MARK = range(11)
UNUSED_SUM, CURSOR_SIZE = 11, 12


class Movers(NamedTuple):
    """A ladder's two functions from `rules.movements`. They are kept out of `Machine`, which then holds only data."""

    move: RungFunction  # called if `KernelRules.moves_by_rung`
    rate: RatingFunction  # called if `KernelRules.rated`


class KernelRules(NamedTuple):
    """The settings that the kernel needs. Durations are microseconds, and 0 turns a limit off."""

    movement_settings: MovementSettings
    moves_by_rung: bool
    counts_points: bool
    notes_bonus: bool
    beaten_lower_drops: bool
    ranked_on_first_win: bool
    draw_is_upset: bool
    draw_moves_below: bool
    timeout_removes: bool
    timeout_voids: bool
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
    decline_forfeits: bool
    answer_within: int
    reach: int
    pyramid: bool
    range_share: float
    edge_challengers: int
    edge_targets: int
    challenge_cap: int
    accept_cap: int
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
    logged_games: int  # those after them are the forfeits of refusals
    outcome: Ints  # by game
    flags: Ints
    challenging_team: Ints
    started_at: Ints
    seats_from: Ints
    seat_player: Ints
    seat_team: Ints  # 0 is player1's side, or the best placed
    meetings_from: Ints  # a meeting is two opposing seats of a game
    meeting_game: Ints
    meeting_seat: Ints
    meeting_other_seat: Ints
    meeting_before: Ints  # the same two players' previous one
    challenger: Ints  # by challenge
    defender: Ints
    forfeit_game: Ints
    answered_at: Ints  # NEVER if it has no answer
    challenge_meeting: Ints  # the two players' latest before it
    absences_from: Ints  # by player
    absence_ladder: Ints
    absence_start: Ints
    absence_end: Ints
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
    played: Ints
    active_at: Ints
    open_games: Ints
    open_challenges: Ints
    open_defenses: Ints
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
    base: Floats
    bonus: Floats
    rung_at_start: Ints  # by seat
    rung_at_end: Ints
    rating_before: Floats
    rating_after: Floats
    newcomer: Ints
    paired_before: Ints
    challenge_status: Ints  # by challenge
    challenger_rung: Ints
    defender_rung: Ints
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
