"""Other ways to replay one log: another reading of an assumed rule, or with some results struck out."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.investigate.sources import game_number, games_of
from ladder_audit.log.identity.game_ids import with_game
from ladder_audit.log.log import Log
from ladder_audit.rules import prose
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.rules.settings import Settings
from ladder_audit.rules.settings.validation import choices
from ladder_audit.schemas import models

# The other reading of a rule page, where it is a figure and not one of a setting's few values.
_OTHER_FIGURES: dict[str, tuple[object, ...]] = {
    "defense_grace": (0, 7),
    "defense_nearest": (1, 100),
    "accept_cap": (None,),
    "challenge_range_down": (None,),
    "movement": ("leapfrog", "challenger_leapfrog"),
    "edge_challengers": (20, 40),
    "publish_every": (None, timedelta(minutes=15)),
    "site_lag": (timedelta(), timedelta(hours=1)),
    "weekend": ("roll", "pause"),
    "show_elo": (),  # it moves nobody, and no check reads it
}


def other_values(settings: Settings, name: str) -> list[object]:
    """What else a setting could reasonably be. Empty where there is no natural alternative, as for a lost table."""
    value = getattr(settings, name)
    values: Sequence[object] = ()
    if name in _OTHER_FIGURES:
        values = _OTHER_FIGURES[name]
    elif isinstance(value, bool):
        values = (True, False)
    elif isinstance(value, timedelta):
        values = (value / 2, value * 2)
    elif isinstance(value, str):
        values = choices(settings, name)
    return [other for other in values if other != value]


def assumed_settings(rules: RuleSet) -> Iterator[str]:
    return (one.setting for one in prose.statements(rules.settings) if one.setting in rules.assumed)


def with_voided(history: History, game_ids: Sequence[object], players: Sequence[str], ladder: str | None) -> Log:
    """The history's log, in which these games, and every game and forfeit of these players, do not count."""
    log, rows = history.log, [game_number(history, game_id, ladder, in_log=True) for game_id in game_ids]
    rows += [game for player in players for game in games_of(history, player)["game"]]
    struck = pl.Series(rows, dtype=pl.UInt32).implode()
    result = pl.when(pl.int_range(pl.len(), dtype=pl.UInt32).is_in(struck)).then(pl.lit(models.VOID, models.RESULT))
    voided = log.games.with_columns(result=result.otherwise("result"))
    # These would bring a result back, as the winner of a cancelled game or as an expired challenge.
    unplayed = pl.coalesce("started_at", "ended_at").is_null() & result.is_not_null()
    cancelled = pl.when(result.is_null()).then(pl.col("^cancelled_result$")).name.keep()
    tables = {"games": voided.with_columns(cancelled, pl.when(~unplayed).then(pl.col("^issued_at$")).name.keep())}
    if log.has("corrections"):  # or one would bring a result back
        corrected = with_game(log.scan("corrections").collect(), log.games)["game"]
        tables["corrections"] = log.table("corrections").filter(~corrected.is_in(struck).fill_null(False))
    if log.has("rulings.game_id"):
        ruled = with_game(log.scan("rulings").collect(), log.games)
        reverses = ruled["game"].is_in(struck) & (ruled["penalty"] == "reverse")
        tables["rulings"] = log.table("rulings").remove(reverses)
    if log.has("challenges"):
        theirs = pl.any_horizontal(pl.col("challenger", "defender").is_in(players))
        may_forfeit = pl.col("response").eq_missing("declined") | history.settings.any(
            lambda one: one.on_expiry == "forfeit"
        )
        struck_out = log.scan("challenges").select(theirs & may_forfeit).collect().to_series()
        tables["challenges"] = log.table("challenges").filter(~struck_out)
    return log.with_tables(**tables)
