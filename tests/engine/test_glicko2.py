import math

import pytest

import ladder_audit as la
from tests.builders import build, game, moment

PLAYERS = [
    {"player": name, "rating": rating, "RD": deviation}
    for name, rating, deviation in (("you", 1500, 200), ("a", 1400, 30), ("b", 1550, 100), ("c", 1700, 300))
]
GAMES = [game("you", "a", 0), game("you", "b", 1, result="0-1"), game("c", "you", 6.49)]
WEEKLY = la.rule_set("glicko2", rating_period="7 days")


def figures(history, player, at=None):
    return history.standings(at).filter(player=player).select("rating", "deviation", "volatility").row(0)


def test_glickmans_worked_example():
    rating, deviation, volatility = figures(la.replay(build(GAMES, players=PLAYERS), WEEKLY), "you")
    # His own figures come from rounded steps.
    assert (rating, deviation) == pytest.approx((1464.06, 151.52), abs=0.011)
    assert volatility == pytest.approx(0.05999, abs=1e-5)


def test_within_a_period_opponents_are_as_they_were_at_its_start():
    history = la.replay(build(GAMES, players=PLAYERS), WEEKLY)
    assert figures(history, "c") == pytest.approx(la.glicko2((1700, 300, 0.06), (1500, 200, 0.06), 1))


def test_an_idle_players_deviation_grows_with_each_whole_period():
    history = la.replay(build([*GAMES, game("a", "b", 22)], players=PLAYERS), WEEKLY)
    before = {player: figures(history, player, moment(7)) for player in ("a", "b", "you")}
    grown = {
        player: (rating, math.sqrt(deviation**2 + 2 * (volatility * 173.7178) ** 2), volatility)
        for player, (rating, deviation, volatility) in before.items()
    }
    assert figures(history, "you") == pytest.approx(grown["you"])
    assert figures(history, "a") == pytest.approx(la.glicko2(grown["a"], grown["b"], 1))


def test_with_a_period_for_each_game_it_does_not():
    history = la.replay(
        build([game("a", "b", 0), game("a", "c", 400, result="1/2-1/2")]), la.rule_set("glicko2", tau=1)
    )
    new = (1500, 350, 0.06)
    assert figures(history, "b") == pytest.approx(la.glicko2(new, new, 0, tau=1))
    assert figures(history, "c") == pytest.approx(la.glicko2(new, la.glicko2(new, new, 1, tau=1), 0.5, tau=1))


def test_partners_share_their_sides_result():
    table = la.replay(build([game("a", "b", partner1="c", partner2="d")]), "glicko2").standings()
    assert dict(table.select("player", "rank").rows()) == {"a": 1, "c": 1, "b": 3, "d": 3}


@pytest.mark.parametrize(
    ("column", "cell", "said"), [("RD", "high", "no number"), ("RD", "-30", "not above 0"), ("vol", "0", "not above 0")]
)
def test_a_bad_opening_figure_is_an_error_with_its_line(column, cell, said):
    with pytest.raises(la.LadderError, match=f"line 2, column '{column}': '{cell}' is {said}"):
        la.replay(build(GAMES, players=[PLAYERS[0], PLAYERS[1] | {column: cell}]), "glicko2")


def test_infer_finds_glicko2():
    games = [game(str(day % 5), str((day % 5 + 1 + day % 3) % 5), day) for day in range(20)]
    table = la.replay(build(games), WEEKLY).standings()
    final = [{"player": player, "rating": round(rating, 1)} for player, rating in table["player", "rating"].rows()]
    found = la.infer(build(games, standings=final), among=["elo", "glicko2"], complete=True)
    assert (found.fit, found.preset, found.settings["rating_period"]) == ("exact", "glicko2", "7 days")
    assert 'rating_period = "7 days"' in found.to_toml()
