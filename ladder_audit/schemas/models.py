"""The tables of a log as Pandera models: the one statement of what is valid.

A field's type and `holds` decide how its cells are parsed. A check's `error` and `description` become the problem
and the remedy that a user sees. A load runs the checks of single rows, and meets those of a whole table in its own
way, since it merges repeated rows where a model refuses them.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pandera.polars as pa
import polars as pl
from pandera.engines.polars_engine import DateTime

FIRST_WINS, SECOND_WINS, DRAW, OPEN, VOID = "1-0", "0-1", "1/2-1/2", "*", "void"
RESULTS = (FIRST_WINS, SECOND_WINS, DRAW, OPEN, VOID)
REVERSED = {FIRST_WINS: SECOND_WINS, SECOND_WINS: FIRST_WINS}
EVENT_KINDS = (
    *("join", "leave", "move_to", "rename", "member_start", "member_end"),
    *("waitlist_join", "waitlist_leave", "sign_in"),
)
TERMINATIONS = ("normal", "resign", "timeout", "forfeit", "adjudicated")
LEAGUE_KINDS = ("league_away", "league_home", "league_playoff")
GAME_KINDS = ("ladder", *LEAGUE_KINDS, "cup")
RECORD = ("wins", "losses", "draws")
DECISIONS = ("upheld", "dismissed")
OF_A_GAME, OF_A_PLAYER = ("void", "reverse"), r"^(?:drop ([1-9][0-9]{0,8})|bottom|remove)$"  # the penalties
SEATS = ("player1", "player2", "partner1", "partner2")
DEFAULT_LADDER = "main"
TIME = pl.Datetime("us", "UTC")
RESULT = pl.Enum(RESULTS)
FIRST_SCORES = {FIRST_WINS: 1.0, DRAW: 0.5, SECOND_WINS: 0.0}  # by result: the score of `player1`
PRECISION = pl.Enum(["day", "month", "year"])  # of a time column `x`, in `x_precision`; blank means exact
# A column that a table gets if its times have offsets, in minutes, while no zone is given.
WRITTEN_OFFSET = "written_offset"
# For `Log.has`: whether any time that orders the replay is a date with no time of day.
BARE_DATES = (
    "games.started_at_precision|games.ended_at_precision|games.issued_at_precision"
    "|events.at_precision|challenges.issued_at_precision"
)
BARE_VACATIONS = "vacations.started_at_precision|vacations.ended_at_precision"
# For `Log.has`: whether any challenge has a time of its own, apart from its game's start.
ISSUED = "games.issued_at|challenges.issued_at"
# For `Log.has`: whether ratings were published game by game.
GAME_RATINGS = "games.rating1_after|games.rating2_after"
# For `Log.has`: whether a game may have more than two players.
MORE_THAN_TWO = "seats|games.partner1|games.partner2"

# Faults of a whole table, each with its remedy.
UNTIMED = "the game has no time, while others do", "give it one"
NO_LADDER = "the ladder is blank, while other games name one", "fill it in"

Tables = dict[str, pl.DataFrame]


def lacks_a_time(start: pl.Expr, end: pl.Expr) -> pl.Expr:
    """Which finished games cannot be put in order among the others."""
    untimed = start.is_null() & end.is_null()
    return untimed & ~untimed.all() & (pl.col("result") != OPEN)


def _field(description: str, *, blank: bool = True, holds: str | None = None, **constraints: Any) -> Any:
    return pa.Field(description=description, nullable=blank, metadata={"holds": holds}, **constraints)


def _player(description: str, *, blank: bool = False) -> Any:
    return _field(description, blank=blank, holds="player")


def _time(description: str, *, blank: bool = True) -> Any:
    return _field(description, blank=blank, holds="time", dtype_kwargs={"time_zone": "UTC", "time_unit": "us"})


def _choice(description: str, values: Sequence[str], *, blank: bool = False, holds: str = "word") -> Any:
    return _field(description, blank=blank, holds=holds, isin=list(values))


def _passes(data: pa.PolarsData, rule: pl.Expr) -> pl.LazyFrame:
    """Which rows keep a rule about several columns. They do where one of them is absent or blank."""
    present = set(rule.meta.root_names()) <= set(data.lazyframe.collect_schema())
    return data.lazyframe.select(rule.fill_null(True) if present else pl.repeat(True, pl.len()))


def _given(data: pa.PolarsData, name: str) -> pl.Expr:
    """A column, or blanks if the frame lacks it."""
    return pl.col(name) if name in data.lazyframe.collect_schema() else pl.repeat(None, pl.len(), dtype=pl.String)


def _seats(data: pa.PolarsData) -> list[pl.Expr]:
    return [pl.col(seat) for seat in SEATS if seat in data.lazyframe.collect_schema()]


def _table_of(model: type) -> str:
    """Also of a user's subclass."""
    return next(name for name, ours in MODELS.items() if issubclass(model, ours))


class _Table(pa.DataFrameModel):
    ladder: str | None = _field("The ladder. Blank outside `games` means every ladder.", holds="ladder")
    seq: float | None = _field("Order among rows at the same instant, across tables.")

    class Config:
        coerce = True  # names may be text or an Enum, and times may be dates or have any zone

    @classmethod
    def validate(cls, check_obj: Any, *arguments: Any, **options: Any) -> Any:
        """As Pandera's. Its casts would round 1.5 and take any number for microseconds, so those go in as text."""
        if isinstance(check_obj, pl.DataFrame):
            holds = fields(_table_of(cls))
            numbers = ((holds.get(column.name), column) for column in check_obj if column.dtype.is_numeric())
            lossy = (one for held, one in numbers if held == "time" or (held == "int" and (one % 1 != 0).any()))
            check_obj = check_obj.with_columns(column.cast(pl.String) for column in lossy)
        return super().validate(check_obj, *arguments, **options)

    @pa.dataframe_check(error="two rows are about the same thing", description="keep one, or tell them apart")
    @classmethod
    def no_repeats(cls, data: pa.PolarsData) -> pl.LazyFrame:
        table = _table_of(cls)
        key = (_given(data, name).alias(name) for name in ("ladder", *KEYS[table]))
        may_repeat = _given(data, "game_id").is_null() if table == "games" else table in REPEATABLE
        return data.lazyframe.select(pl.struct(key).is_unique() | may_repeat)


class Games(_Table):
    """One row per game."""

    game_id: str | None = _field("Unique within a ladder. Generated when absent.", holds="id")
    issued_at: DateTime | None = _time("When its challenge was made, in a sheet with one row for each match.")
    responded_at: DateTime | None = _time("When that challenge was answered.")
    response: str | None = _choice(
        "That answer. Blank with a time is `accepted`.", ["accepted", "declined"], blank=True
    )
    started_at: DateTime | None = _time("When the game started.")
    ended_at: DateTime | None = _time("When it ended; blank while open.")
    player1: str = _player("The side from which `result` is read.")
    player2: str = _player("The other side.")
    result: str = _choice("`*` while open or scheduled; `void` if annulled.", RESULTS, holds="result")
    challenger: str | None = _player("Who issued the challenge.", blank=True)
    white: str | None = _player("Who had White.", blank=True)
    partner1: str | None = _player("The partner of `player1`.", blank=True)
    partner2: str | None = _player("The partner of `player2`.", blank=True)
    score1: float | None = _field("The score of `player1`'s side.")
    score2: float | None = _field("The score of `player2`'s side.")
    termination: str | None = _field("normal, resign, timeout, forfeit, adjudicated, or other text.", holds="word")
    cancelled_result: str | None = _choice(
        "For a cancelled game, whose `result` is `void`: the win that its row gave.",
        [FIRST_WINS, SECOND_WINS],
        blank=True,
        holds="result",
    )
    plies: int | None = _field("Moves made by both sides together.", ge=0)
    opening: str | None = _field("The opening played.")
    counted: bool | None = _field("Whether the ladder's keeper counted the game.")
    kind: str | None = _field("ladder, league_away, league_home, league_playoff, cup, or other text.", holds="word")
    color_chooser: str | None = _player("Who chose colors.", blank=True)
    agreed_at: DateTime | None = _time("When the players agreed that the game would count.")
    last_contact_at: DateTime | None = _time("The players' last communication.")
    scheduled_at: DateTime | None = _time("The date of a game that has not been played.")
    dice_server: bool | None = _field("Whether a dice server was used.")
    training: bool | None = _field("Whether it was a training match.")
    competitive: bool | None = _field("Whether it was played competitively.")
    time_control: str | None = _field("Such as `G/85 d5`.")
    time_control_unit: str | None = _choice(
        "Of a bare number in `time_control`. PGN and Lichess give seconds.", ["minutes", "seconds"], blank=True
    )
    clock: str | None = _field("digital or analog.", holds="word")
    rating1_before: float | None = _field("The published rating of `player1` before the game.")
    rating1_after: float | None = _field("And after it.")
    rating2_before: float | None = _field("The published rating of `player2` before the game.")
    rating2_after: float | None = _field("And after it.")

    @pa.check("player2", error="a player faces or partners themselves", description="correct one of the names")
    @classmethod
    def seats_differ(cls, data: pa.PolarsData) -> pl.LazyFrame:
        seats = _seats(data)
        return _passes(data, pl.all_horizontal(a != b for i, a in enumerate(seats) for b in seats[:i]))

    @pa.check(
        "challenger",
        "white",
        "color_chooser",
        error="this player is not in the game",
        description="name one of its players, or list the spelling in an aliases table",
    )
    @classmethod
    def took_part(cls, data: pa.PolarsData) -> pl.LazyFrame:
        named = pl.col(data.key)
        return _passes(data, named.is_null() | pl.any_horizontal(named.eq_missing(seat) for seat in _seats(data)))

    @pa.check("ended_at", error="the game ends before it starts", description="correct one of its two times")
    @classmethod
    def ends_after_start(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return _passes(data, pl.col("ended_at") >= pl.col("started_at"))

    @pa.dataframe_check(error=UNTIMED[0], description=UNTIMED[1])
    @classmethod
    def all_timed_or_none(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select(~lacks_a_time(_given(data, "started_at"), _given(data, "ended_at")))

    @pa.dataframe_check(error=NO_LADDER[0], description=NO_LADDER[1])
    @classmethod
    def all_on_a_ladder_or_none(cls, data: pa.PolarsData) -> pl.LazyFrame:
        ladder = _given(data, "ladder")
        return data.lazyframe.select(ladder.is_not_null() | ladder.is_null().all())


class Seats(_Table):
    """One row per player of a free-for-all game."""

    game_id: str = _field("The game.", blank=False, holds="id")
    player: str = _player("Who sat there.")
    place: int = _field("Finishing place, 1 for the winner; blank while the game is open.", ge=1)
    side: str | None = _field("Players with the same side are partners.")


class Players(_Table):
    """Players as they stood before the log."""

    player: str = _player("The player.")
    rank: int | None = _field("Place in the opening order.", ge=1)
    rating: float | None = _field("Opening rating.")
    wins: int | None = _field("Wins before the log.", ge=0)
    losses: int | None = _field("Losses before the log.", ge=0)
    draws: int | None = _field("Draws before the log.", ge=0)
    games: int | None = _field("Games before the log, where the record is not known.", ge=0)
    born: DateTime | None = _time("Date of birth.")
    joined_club: DateTime | None = _time("When the player joined the club.")
    allowance: int | None = _field("Games that a member may have at once.", ge=0)
    tournament_games: int | None = _field("Tournament games that count against the allowance.", ge=0)


class Events(_Table):
    """Everything other than a game that happens to a player."""

    at: DateTime = _time("When it happened.", blank=False)
    player: str = _player("To whom.")
    kind: str = _choice("What happened.", EVENT_KINDS)
    value: str | None = _field("The rung for `move_to`, the new name for `rename`.")
    note: str | None = _field("Free text.")

    @pa.dataframe_check(error="move_to and rename need a value", description="add the column value")
    @classmethod
    def has_values(cls, data: pa.PolarsData) -> pl.LazyFrame:
        has_column = "value" in data.lazyframe.collect_schema()
        return data.lazyframe.select(~pl.col("kind").is_in(["move_to", "rename"]) | has_column)

    @pa.check("value", error="move_to needs a rung", description="put a whole number from 1 up in value")
    @classmethod
    def rung_given(cls, data: pa.PolarsData) -> pl.LazyFrame:
        is_rung = pl.col("value").str.contains(r"^0*[1-9][0-9]{0,8}([.,]0*)?$").fill_null(False)
        return _passes(data, (pl.col("kind") != "move_to") | is_rung)

    @pa.check("value", error="rename needs a new name", description="put the new name in value")
    @classmethod
    def name_given(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return _passes(data, (pl.col("kind") != "rename") | pl.col("value").is_not_null())


class Vacations(_Table):
    """Vacations and notices of absence."""

    player: str = _player("Who was away.")
    started_at: DateTime = _time("The first moment away.", blank=False)
    ended_at: DateTime | None = _time("The moment of return; blank while away.")

    @pa.check("ended_at", error="the vacation ends before it starts", description="correct one of its two times")
    @classmethod
    def ends_after_start(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return _passes(data, pl.col("ended_at") >= pl.col("started_at"))


class Challenges(_Table):
    """Challenges and their answers."""

    issued_at: DateTime = _time("When it was issued.", blank=False)
    challenger: str = _player("Who issued it.")
    defender: str = _player("To whom.")
    response: str | None = _choice("Blank while unanswered.", ["accepted", "declined"], blank=True)
    responded_at: DateTime | None = _time("When it was answered.")
    game_id: str | None = _field("The game that came of it.", holds="id")

    @pa.check("defender", error="a player challenges themselves", description="correct one of the names")
    @classmethod
    def players_differ(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return _passes(data, pl.col("challenger") != pl.col("defender"))

    @pa.check("responded_at", error="the answer comes before the challenge", description="correct one of the times")
    @classmethod
    def answered_after_issue(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return _passes(data, pl.col("responded_at") >= pl.col("issued_at"))


class Moves(_Table):
    """One row per move made in a game."""

    game_id: str = _field("The game.", blank=False, holds="id")
    player: str = _player("Who moved.")
    at: DateTime = _time("When.", blank=False)


class Logins(_Table):
    """One row per login."""

    player: str = _player("The account.")
    at: DateTime = _time("When.", blank=False)
    ip: str | None = _field("The network address.")
    device: str | None = _field("A device identifier.")


class Standings(_Table):
    """What the ladder published: whole tables, or just their top."""

    at: DateTime | None = _time("When. A bare date is the end of that day; without the column, the log's end.")
    player: str = _player("The player.")
    rank: int | None = _field("Published rung or rank.", ge=1)
    rating: float | None = _field("Published rating.")
    points: float | None = _field("Published points.")


class Corrections(_Table):
    """Results changed after the fact."""

    game_id: str = _field("The game.", blank=False, holds="id")
    result: str = _choice("The right result, or `void`.", [FIRST_WINS, SECOND_WINS, DRAW, VOID], holds="result")
    at: DateTime | None = _time("When the correction was made.")
    kind: str | None = _field("clerical, restored, cancelled, or other text.", holds="word")
    note: str | None = _field("Free text.")


class Rulings(_Table):
    """What an admin decided."""

    at: DateTime = _time("When. A bare date is the end of that day.", blank=False)
    decision: str = _choice("What became of the finding or the complaint.", DECISIONS)
    finding: str | None = _field("The id of the finding that was ruled on.")
    player: str | None = _player("Whom it is about, and whom a penalty moves.", blank=True)
    game_id: str | None = _field("The game that it is about.", holds="id")
    penalty: str | None = _field(
        "`void` or `reverse` the game; `drop N`, `bottom` or `remove` the player.", holds="word"
    )
    note: str | None = _field("Free text, shown with the finding or the move.")

    @pa.check("penalty", error="not a known penalty", description="use void, reverse, drop 3, bottom or remove")
    @classmethod
    def is_known(cls, data: pa.PolarsData) -> pl.LazyFrame:
        penalty = pl.col("penalty")
        return _passes(data, penalty.is_in(OF_A_GAME) | penalty.str.contains(OF_A_PLAYER))

    @pa.check("penalty", error="this penalty needs a game", description="put the game's id in game_id")
    @classmethod
    def game_given(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return _passes(data, ~pl.col("penalty").is_in(OF_A_GAME) | _given(data, "game_id").is_not_null())

    @pa.check("penalty", error="this penalty needs a player", description="put the player's name in player")
    @classmethod
    def player_given(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return _passes(data, ~pl.col("penalty").str.contains(OF_A_PLAYER) | _given(data, "player").is_not_null())


class Aliases(_Table):
    """Other spellings of players' names."""

    alias: str = _field("The spelling found in the log.", blank=False)
    player: str = _field("The player whom it means.", blank=False)

    @pa.dataframe_check(error="the aliases run in a circle", description="give each one player")
    @classmethod
    def no_circle(cls, data: pa.PolarsData) -> pl.LazyFrame:
        alias, meant = pl.col("alias"), pl.col("player")
        rows = data.lazyframe.select(alias, meant).collect()
        leads_on = dict(rows.filter(alias != meant).rows())
        for _ in range(rows.height.bit_length()):  # each round follows twice as many steps
            leads_on = {name: leads_on[to] for name, to in leads_on.items() if to in leads_on}
        return data.lazyframe.select(~alias.is_in(list(leads_on)))


class Ladders(_Table):
    """Rule settings for single ladders: any further column is a setting."""

    ladder: str = _field("The ladder.", blank=False, holds="ladder")


# Every model above, in that order, by its table's name.
MODELS = {model.__name__.lower(): model for model in _Table.__subclasses__()}

# Beside `ladder`, the columns that say which thing a row is about. Rows that agree on them are merged.
KEYS: dict[str, tuple[str, ...]] = {
    "games": ("game_id",),
    "seats": ("game_id", "player"),
    "players": ("player",),
    "events": ("at", "player", "kind", "value"),
    "vacations": ("player", "started_at"),
    "challenges": ("issued_at", "challenger", "defender"),
    "moves": ("game_id", "player", "at"),
    "logins": ("player", "at", "ip", "device"),
    "standings": ("at", "player"),
    "corrections": ("game_id", "at", "result"),
    "rulings": ("at", "decision", "finding", "player", "game_id", "penalty"),
    "aliases": ("alias",),
    "ladders": (),
}
# Tables in which one file may rightly say the same thing twice.
REPEATABLE = frozenset({"events", "vacations", "challenges", "moves", "logins", "corrections", "rulings"})


@cache
def schema(table: str) -> pa.DataFrameSchema:
    return MODELS[table].to_schema()


@cache
def fields(table: str) -> dict[str, str]:
    """Each column of a table and what it holds: player, ladder, id, time, result, word, text, int, float or bool."""
    plain = {pl.String: "text", pl.Int64: "int", pl.Float64: "float", pl.Boolean: "bool"}
    return {
        name: column.metadata["holds"] or plain[column.dtype.type.base_type()]
        for name, column in schema(table).columns.items()
    }


@cache
def row_schema(table: str) -> pa.DataFrameSchema:
    """The checks of single rows, for columns that have been parsed. Those of players and ladders may be numbers."""
    columns = schema(table).columns
    coded = [name for name, holds in fields(table).items() if holds in ("player", "ladder", "result")]
    return pa.DataFrameSchema(columns).update_columns({name: {"dtype": None} for name in coded})


def columns_holding(table: str, holds: str) -> list[str]:
    return [name for name, held in fields(table).items() if held == holds]


def required(table: str) -> list[str]:
    return [name for name, column in schema(table).columns.items() if column.required]


def dtype_of(holds: str) -> pl.DataType:
    """The type of a parsed column. Players and ladders are text until their names are resolved."""
    types = {"time": TIME, "result": RESULT, "int": pl.Int64(), "float": pl.Float64(), "bool": pl.Boolean()}
    return types.get(holds, pl.String())


def column_dtypes(table: str, players: pl.DataType, ladders: pl.DataType) -> dict[str, pl.DataType]:
    """Every column that a loaded table can have, besides the user's own."""
    named = {"player": players, "ladder": ladders}
    types = {column: named[holds] if holds in named else dtype_of(holds) for column, holds in fields(table).items()}
    types |= {f"{column}_precision": PRECISION for column in columns_holding(table, "time")}
    return types | {"source_file": pl.Categorical(), "source_line": pl.UInt32()}
