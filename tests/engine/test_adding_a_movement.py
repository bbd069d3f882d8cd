"""The recipe for a new movement or rating system: one function, and one entry in the table."""

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.rules.movements.game import Changes, MovementSettings, NewRungs, RatedGame, RungGame
from ladder_audit.rules.movements.table import MOVEMENTS, Movement
from tests.builders import build, game, numbered, order_after


def climb_two(game: RungGame, settings: MovementSettings) -> NewRungs:
    """Rung 9 beats rung 4 and climbs to 7."""
    return (game.winner - 2, None) if game.winner > game.loser else (None, None)


def flat_stakes(game: RatedGame, settings: MovementSettings) -> Changes:
    """A win earns K, and a loss costs one point."""
    return (settings.k, -1, 0) if game.score == 1 else (0, 0, 0)


@pytest.fixture(autouse=True)
def added(monkeypatch):
    monkeypatch.setitem(MOVEMENTS, "climb_two", Movement("rung", climb_two, "A lower winner climbs two rungs."))
    monkeypatch.setitem(MOVEMENTS, "flat_stakes", Movement("rating", flat_stakes, "A win earns {k} points."))


def test_a_new_movement_moves_players(either_path):
    log = build([game("6", "1"), game("2", "5", 1)], numbered(6))
    assert order_after(log, {"movement": "climb_two"}) == list("123645")


def test_a_new_rating_system_rates_players(either_path):
    log = build([game("b", "a"), game("b", "c", 1), game("a", "c", 2, result="1/2-1/2")])
    table = la.replay(log, {"movement": "flat_stakes", "k": 10}).standings()
    assert dict(table.select("player", "rating").rows()) == {"b": 1520, "a": 1499, "c": 1499}


def test_each_ladder_of_a_log_has_its_own_movement(either_path):
    orders = {"climb_two": "12534", "swap": "52341", "leapfrog": "51234"}
    log = build(
        [game("5", "1", ladder=name) for name in orders],
        numbered(5),
        ladders=[{"ladder": name, "movement": name} for name in orders],
    )
    table = la.replay(log, "leapfrog").standings()
    assert dict(table.group_by("ladder").agg(pl.col("player").str.join()).rows()) == orders


def test_a_new_movement_is_worded_by_rules(cli, tmp_path):
    (tmp_path / "ours.toml").write_text('movement = "climb_two"')
    assert "A lower winner climbs two rungs." in cli("rules", tmp_path / "ours.toml").out
    assert "A win earns 10 points." in str(la.rule_set({"movement": "flat_stakes", "k": 10}))


def test_a_movement_that_is_not_in_the_table_is_refused():
    with pytest.raises(la.LadderError, match="climb_two"):
        la.rule_set({"movement": "climb_too"})
