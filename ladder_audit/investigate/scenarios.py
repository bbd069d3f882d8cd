"""Other ways to replay one log: another reading of an assumed rule, or with some results struck out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import get_args

import polars as pl

from ladder_audit import text
from ladder_audit.engine.timeline.games import fixtures
from ladder_audit.errors import LadderError
from ladder_audit.investigate.game_explanation import rows_with_id
from ladder_audit.log.identity.game_ids import with_game
from ladder_audit.log.log import Log
from ladder_audit.rules import prose
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas import models

# The other reading of a rule page, where it is a figure and not one of a setting's few values.
_OTHER_FIGURES: dict[str, tuple[object, ...]] = {
    "defense_grace": (0, 7),
    "defense_nearest": (1, 100),
    "edge_challengers": (20, 40),
    "publish_every": (None, timedelta(minutes=15)),
    "site_lag": (timedelta(), timedelta(hours=1)),
    "weekend": ("roll", "pause"),
    "show_elo": (),  # it moves nobody, and no check reads it
}


def other_values(settings: Settings, name: str) -> list[object]:
    """What else a setting could reasonably be. Empty where there is no natural alternative, as for a lost table."""
    value = getattr(settings, name)
    choices: Sequence[object] = ()
    if name in _OTHER_FIGURES:
        choices = _OTHER_FIGURES[name]
    elif isinstance(value, bool):
        choices = (True, False)
    elif isinstance(value, timedelta):
        choices = (value / 2, value * 2)
    elif isinstance(value, str):
        choices = [choice for choice in get_args(Settings.model_fields[name].annotation) if isinstance(choice, str)]
    return [choice for choice in choices if choice != value]


def assumed_settings(rules: RuleSet) -> Iterator[str]:
    return (one.setting for one in prose.statements(rules.settings) if one.setting in rules._assumed)


def with_voided(log: Log, game_ids: Sequence[object], players: Sequence[str], ladder: str | None) -> Log:
    """These games, and every game and refused challenge of these players, no longer count."""
    games, tables = log.games, {name: log.table(name) for name in log.tables}
    rows = []
    for game_id in game_ids:
        found = [row for row in rows_with_id(games, game_id) if ladder in (None, games["ladder"][row])]
        if len(found) != 1:
            homes = games["ladder"].gather(rows_with_id(games, game_id))
            raise LadderError(f"game {game_id} is on {text.some(homes)}. Name one of these with --ladder.")
        rows += found
    rows += fixtures(log).seats.filter(pl.col("player").is_in(players))["game"].to_list()
    struck = pl.Series(rows, dtype=pl.UInt32).implode()
    result = pl.when(pl.int_range(pl.len(), dtype=pl.UInt32).is_in(struck)).then(pl.lit(models.VOID, models.RESULT))
    tables["games"] = games.with_columns(result=result.otherwise("result"))
    if "corrections" in tables:  # or one would bring a result back
        corrected = with_game(log.scan("corrections").collect(), games)["game"]
        tables["corrections"] = tables["corrections"].filter(~corrected.is_in(struck).fill_null(False))
    if "challenges" in tables:
        theirs = pl.any_horizontal(pl.col("challenger", "defender").is_in(players))
        refused = log.scan("challenges").select(theirs & pl.col("response").eq_missing("declined")).collect()
        tables["challenges"] = tables["challenges"].filter(~refused.to_series())
    return replace(log, _tables=tables)
