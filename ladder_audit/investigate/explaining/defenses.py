"""Say whether a player defended enough, and why each game before a midnight did or did not count."""

from collections.abc import Iterator

import polars as pl

from ladder_audit import text
from ladder_audit.checks.daily.delinquent_defense import NO_STARTS
from ladder_audit.checks.phrases import local_date
from ladder_audit.engine.history import History
from ladder_audit.engine.ticks import DAY, microseconds
from ladder_audit.investigate.explaining.midnights import RUNGS_LOWER, is_in_reach, midnights
from ladder_audit.investigate.explaining.seats import seats_in
from ladder_audit.investigate.explaining.topic import Account
from ladder_audit.investigate.result import UNPROVED
from ladder_audit.investigate.sources import Period, doubts_between, games_of, ladder_frame, on_ladder
from ladder_audit.rules import prose
from ladder_audit.schemas.models import TIME

_NIGHTS = pl.Schema(
    {"at": TIME, "rung": pl.Int64(), "defenses": pl.Int64(), "quota": pl.Int64(), "short": pl.Boolean()}
)
_GAMES = pl.Schema(
    {"at": TIME, "game_id": pl.String(), "opponent": pl.String(), "rung": pl.Int64(), "opponent_rung": pl.Int64()}
    | {"counted": pl.Boolean(), "why": pl.String(), "source_file": pl.String(), "source_line": pl.Int64()}
)
_NEAR_MISS = DAY  # games this close to the window are listed too, since a player will remember them
_MOST_NAMED = 5


def account(history: History, ladder: int, player: str, period: Period) -> Account:
    """The games are those before the period's first midnight with too few defenses, or else before its last."""
    settings = history.settings.each[ladder]
    if not (settings.defenses and history.timed):
        why = "the games have no times" if settings.defenses else "these rules ask for none"
        return Account([f"{player}'s defenses were not counted: {why}."], _NIGHTS.to_frame(), _GAMES.to_frame(), [])
    nights = midnights(history, ladder, player).filter(period.holds).with_columns(at=pl.col("tick").cast(TIME))
    totals, short, owed = nights.select(_NIGHTS.names()).cast(_NIGHTS), nights.filter("short"), nights["quota"].count()
    if nights.is_empty():
        return Account([f"{player} was not on the ladder at any midnight then."], totals, _GAMES.to_frame(), [])
    lost = history.view("delinquencies").filter(on_ladder(ladder), player=player).collect()
    lost = lost.filter(pl.col("at").is_in(short["at"].implode())).select((pl.col("target") - pl.col("rung")).sum())
    answer = f"Defenses were due from {player} at {text.count(owed, 'midnight')}, and they had enough every time."
    if short.height:
        cost = f"which cost them {text.count(lost.item(), 'rung')}"
        answer = f"The log shows {player} short of defenses at {text.count(short.height, 'midnight')}, {cost}."
    answer = answer if owed else f"{player} owed no defenses then."
    tick, rung, quota = (short.head(1) if short.height else nights.tail(1)).select("tick", "rung", "quota").row(0)
    games = games_before(history, ladder, player, tick)
    due = f" On rung {rung}, {player} needed {quota}." if quota is not None else ""
    cautions = doubts_between(
        history, ladder, nights["tick"][0] - microseconds(settings.defense_window), nights["tick"][-1]
    )
    if ladder_frame(history, [ladder]).select(history.of_ladder("starts_missing")).item():
        answer, cautions = f"{answer} That is not proved, because {NO_STARTS}.", [*cautions, NO_STARTS]
    rule = " ".join(["The rule:", *prose.turned_on_by(settings, ["defenses"])])
    paragraphs = [answer, " ".join(tally(history, ladder, player, tick, games)) + due, rule]
    return Account([*paragraphs, UNPROVED] if cautions else paragraphs, totals, games, cautions)


def games_before(history: History, ladder: int, player: str, midnight: int) -> pl.DataFrame:
    """As `TopicExplanation.rows`, for the window that ends at a midnight."""
    settings = history.settings.each[ladder]
    opens, tick = midnight - microseconds(settings.defense_window), pl.col("tick")
    seats = seats_in(history, games_of(history, player).filter(on_ladder(ladder))["game"])
    was_open = (pl.col("started_at").to_physical() < midnight) & (~pl.col("ended") | (tick >= midnight))
    own = seats.filter(tick.is_between(opens - _NEAR_MISS, midnight, "left") | was_open, player=player)
    others = seats.select("game", opponent="player", opponent_team="team", opponent_rung="rung_start")
    rows = own.join(others, on="game", maintain_order="left_right").filter(pl.col("team") != pl.col("opponent_team"))
    why_not = (
        pl.when(~pl.col("ended") | (tick >= midnight))
        .then(pl.lit("it had not ended by that midnight"))
        .when(tick < opens)
        .then(pl.lit(f"it ended more than {text.duration(settings.defense_window)} before"))
        .when(pl.col("not_counted").is_not_null())
        .then(pl.col("not_counted"))
        .when(RUNGS_LOWER.is_null())
        .then(pl.lit("one of them was not on the ladder at its start"))
        .when(RUNGS_LOWER <= 0)
        .then(pl.lit("the opponent was not lower on the ladder"))
        .when(~is_in_reach(settings))
        .then(pl.lit(f"the opponent was not {settings.defense_nearest} to {settings.defense_farthest} rungs lower"))
    )
    rows = rows.with_columns(why=why_not)
    again = (pl.col("why").is_null().cum_sum().over("opponent") > 1) & (settings.defense_counts == "opponents")
    why = pl.coalesce("why", pl.when(again).then(pl.lit("that opponent had been counted already")))
    lower = pl.format("the opponent was {} lower", text.count_of(RUNGS_LOWER, "rung"))
    rows = rows.with_columns(counted=why.is_null(), why=pl.coalesce(why, lower), rung="rung_start")
    return rows.select(_GAMES.names()).cast(_GAMES)


def tally(history: History, ladder: int, player: str, midnight: int, games: pl.DataFrame) -> Iterator[str]:
    """The rows of `games_before` in words: how many counted, and each reason why others did not."""
    day = local_date(history, "at")
    home = pl.lit(history.log.ladders[ladder], history.log.names.ladders)
    night = pl.select(ladder=home, at=pl.lit(midnight).cast(TIME)).select(day).item()
    window, counted = text.duration(history.settings.each[ladder].defense_window), int(games["counted"].sum())
    yield f"In the {window} before {night}, {player} made {text.count(counted, 'defense')}."
    others = games.filter(~pl.col("counted")).with_columns(ladder=home)
    others = others.with_columns(
        named=pl.format("{opponent} on {}", day), why=pl.col("why").str.replace(" after .*", "")
    )
    # The games that missed the window come last, since they are the least surprising.
    others = others.sort(pl.col("why").str.starts_with("it ended"), maintain_order=True)
    for (why,), rows in others.group_by("why", maintain_order=True):
        games_of_it = "the game" if rows.height == 1 else f"{rows.height:,} games,"
        named = text.some(rows["named"], _MOST_NAMED)
        yield f"A game does not count if {why}, which leaves out {games_of_it} against {named}."
