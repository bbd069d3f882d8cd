"""Users' own movements and rating systems."""

import pickle

import cloudpickle
import pytest

import ladder_audit as la
from ladder_audit.rules.movements.table import MOVEMENTS
from tests.builders import build, game, moment, numbered, order_after, published

PLUGIN = """import ladder_audit as la

@la.movement("take_half")
def halve(game):
    "A lower winner climbs {half} of the way."
    return ((game.winner + game.loser) // 2 // int(game.row["n"]), None) if game.winner > game.loser else (None, None)
"""


@pytest.fixture(autouse=True)
def declared():
    @la.movement("take_half")
    def take_half(game):
        return ((game.winner + game.loser) // 2, None) if game.winner > game.loser else (None, None)

    @la.rating("streaks", start={"rating": 1000.0, "streak": 0, "beaten": []})
    def streaks(game):
        """A win earns more for each in a row."""
        winner, loser = (side[0] for side in (game.sides if game.score else game.sides[::-1]))
        winner.streak, loser.streak = winner.streak + 1, 0
        winner.beaten.append(loser.name)
        winner.rating += 10 * winner.streak + len(winner.beaten)


WINS = [game("a", "b", 0), game("c", "a", 1, result="0-1"), game("b", "a", 2)]


def seen_by_a_rating(log, read):
    seen = []
    la.rating("looks")(lambda game: seen.append(read(game)))
    la.replay(log, {"movement": "looks"})
    return seen


def test_a_movement_moves_players_at_every_instant(either_path):
    history = la.replay(
        build([game("6", "2", 0), game("1", "5", 1), game("5", "1", 2)], numbered(6)), {"movement": "take_half"}
    )
    assert "".join(history.standings(moment(1))["player"]) == "123645"
    assert "".join(history.standings()["player"]) == "125364"


def test_a_rating_keeps_each_players_own_state(either_path):
    history = la.replay(build(WINS), {"movement": "streaks"})
    assert history.standings(moment(1)).select("player", "rating", "streak").row(0) == ("a", 1033, 2)
    assert history.standings().select("player", "rating", "streak").rows() == [
        ("a", 1033, 0),
        ("b", 1011, 1),
        ("c", 1000, 0),
    ]


@pytest.mark.parametrize(("returned", "order"), [((0, 99), "3241"), ((None, 3.0), "2314"), ([None, None], "1234")])
def test_what_a_movement_may_return(returned, order):
    la.movement("fixed")(lambda game: returned)
    assert "".join(order_after(build([game("3", "1")], numbered(4)), {"movement": "fixed"})) == order


@pytest.mark.parametrize(
    ("declare", "function", "said"),
    [
        (la.movement, lambda game: None, "returned None; return two rungs"),
        (la.movement, lambda game: (1.5, None), "returned .1.5, None."),
        (la.movement, lambda game: ("1", None), "return two rungs"),
        (la.rating, lambda game: game.row["Lenght"], "no column Lenght. The games have"),
        (la.rating, lambda game: setattr(game.sides[0][0], "rating", float("nan")), "rating of a to nan"),
        (la.rating, lambda game: setattr(game.sides[0][0], "ratng", 1), "ratng"),
        (la.rating, lambda game: (1510, 1490), "set each player's rating, and return nothing"),
    ],
)
def test_a_wrong_answer_is_an_error(declare, function, said):
    declare("wrong")(function)
    with pytest.raises(la.LadderError, match=f"wrong .*on the game in <games> line 1, failed with .*{said}"):
        la.replay(build(WINS), {"movement": "wrong"})


def test_an_error_names_the_function_and_the_games_line(either_path):
    @la.rating("ours")
    def by_day(game):
        game.sides[0][0].rating += 1 / (game.at.day - 2)

    said = r"functions.py line \d+: ours \(the function by_day\), on the game in <games> line 2, failed with ZeroDiv"
    with pytest.raises(la.LadderError, match=said) as caught:
        la.replay(build(WINS), {"movement": "ours"})
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_row_has_our_columns_and_the_logs_own_as_written(tmp_path):
    (tmp_path / "games.csv").write_text("Date,Winner,Loser,Outcome,Length\n9 March 2024,Ann,Bo,2-1,5\n")
    [row] = seen_by_a_rating(la.load(tmp_path), lambda game: dict(game.row))
    expected = {"Date": "9 March 2024", "Winner": "Ann", "Outcome": "2-1", "Length": "5"}
    expected |= {"player2": "Bo", "result": "1-0", "score1": None, "source_line": 2}
    assert {name: row[name] for name in expected} == expected


def test_sides_come_in_order_with_their_places():
    seats = [{"game_id": "g3", "player": player, "place": place} for player, place in (("x", 2), ("y", 3), ("z", 1))]
    games = [
        game("a", "b", 0, result="0-1", partner1="c", partner2="d"),
        game("a", "b", 1, result="1/2-1/2"),
        game("z", "x", 2),
    ]
    seen = seen_by_a_rating(
        build(games, seats=seats),
        lambda game: (["".join(one.name for one in side) for side in game.sides], game.score, game.places),
    )
    assert seen == [(["ac", "bd"], 0, [2, 1]), (["a", "b"], 0.5, [1, 1]), (["x", "y", "z"], 0, [2, 3, 1])]


def test_opening_values_and_the_start():
    log = build(WINS[:1], players=[{"player": "a", "rating": 1200, "Streak": 4}])
    assert la.replay(log, {"movement": "streaks"}).standings()["rating"].to_list() == [1251, 1000]
    assert la.rule_set("elo", movement="streaks").settings.start == 1000
    assert la.rule_set({"movement": "streaks", "start": 5}).settings.start == 5


def test_reconcile_rewinds_a_ratings_own_state():
    games = [game("a", "b", day) for day in range(4)]
    table = la.replay(build([games[0], *games[2:]]), {"movement": "streaks"}).standings()
    final = [{"player": player, "rating": rating} for player, rating in table["player", "rating"].rows()]
    found = la.reconcile(la.replay(build(games, standings=final), {"movement": "streaks"}, complete=True))
    assert sorted(found.causes.filter(kind="not_applied")["games"].list.first()) == ["g1", "g2", "g3", "g4"]


def test_a_later_game_does_not_change_the_state_from_before_it():
    @la.rating("nested", start={"rating": 1000, "own": {"scores": []}})
    def nested(game):
        game.sides[0][0].own["scores"].append(game.score)
        game.sides[0][0].rating = 1000 + sum(game.sides[0][0].own["scores"])

    tables = [{"at": at, "player": "a", "rating": rating} for at, rating in ((0.5, 1001), (3, 1002))]
    log = build([game("a", "b", day) for day in range(3)], standings=tables)
    assert la.reconcile(la.replay(log, {"movement": "nested"}, complete=True)).causes["games"].list.len().max() == 1


def test_each_ladder_may_have_its_own_function():
    movements = [{"ladder": "x", "movement": "take_half"}, {"ladder": "y", "movement": "streaks"}]
    log = build([game("a", "b", ladder=name) for name in "xy"], ladders=movements)
    assert la.replay(log, "leapfrog").standings()["streak"].to_list() == [None, None, 1, 0]


@pytest.mark.parametrize("name", ["take_half", "streaks"])
def test_it_works_wherever_a_built_in_does(name):
    games, rules = [game("6", "2", 0), game("5", "1", 1)], {"movement": name}
    table = la.replay(build(games, numbered(6)), rules).standings()
    audit = la.audit(build(games, numbered(6), standings=published(2, table["player"])), rules)
    assert la.reconcile(audit).matches
    assert "5 beat 1 in game g2" in " ".join(la.explain(audit, "5").changes["why"])
    assert la.compare(audit.history.log, "leapfrog", rules).scenarios["gainers"][1] > 0
    assert la.charts.trajectory(audit, ["5", "6"]).to_dict()["datasets"]


def test_a_rule_set_keeps_the_function_that_it_was_made_with_also_in_a_worker():
    log, rules = build([game("6", "2")], numbered(6)), la.rule_set({"movement": "take_half"})
    sent = cloudpickle.dumps(rules)
    la.movement("take_half")(lambda game: (None, None))
    assert order_after(log, {"movement": "take_half"}) == numbered(6)
    assert order_after(log, rules)[3] == "6"
    del MOVEMENTS["take_half"]
    assert order_after(log, la.rule_set(pickle.loads(sent), on_draw="lower_wins"))[3] == "6"


def test_a_plugin_declares_one(cli, tmp_path):
    (tmp_path / "ours.py").write_text(PLUGIN)
    (tmp_path / "games.csv").write_text("winner,loser,n\na,b,1\nc,d,1\nd,a,0\n")
    options = ("--set", "movement=take_half", "--plugin", tmp_path / "ours.py")
    said = cli("rules", "leapfrog", *options)
    assert ("A lower winner climbs {half} of the way." in said.out, said.err) == (True, "")
    done = cli("standings", tmp_path / "games.csv", "--rules", "leapfrog", *options)
    assert done.code == 2
    assert "ours.py line 6: take_half (the function halve), on the game in games.csv line 4" in done.err


@pytest.mark.parametrize(
    ("declare", "said"),
    [
        (lambda: la.movement("swap"), "already a movement named swap"),
        (lambda: la.movement(len), "give the function a name"),
        (lambda: la.rating("ours", start=1000), "give start as a dict"),
        (lambda: la.rating("ours", start={"my key": 1}), "cannot be a key"),
    ],
)
def test_a_bad_declaration_is_refused(declare, said):
    with pytest.raises(la.LadderError, match=said):
        declare()


def test_a_ladder_that_rates_each_game_of_a_match_by_glicko2(real_logs):
    @la.rating("pong", start={"rating": 1500.0, "deviation": 350.0, "volatility": 0.06})
    def pong(game):
        [a], [b] = game.sides
        won, lost = map(int, game.row["Outcome"].split("-"))
        for winner, loser in [(a, b)] * (won - lost) + [(b, a), (a, b)] * lost:
            new = la.glicko2(winner, loser, 1, tau=1), la.glicko2(loser, winner, 0, tau=1)
            for player, figures in zip((winner, loser), new, strict=True):
                player.rating, player.deviation, player.volatility = figures

    folder = real_logs / "glicko_pong"
    tables = {"standings": folder / "ratings_singles.csv"}
    found = la.reconcile(
        la.load(folder / "games_singles.csv", tables=tables, map={"standings.rating": "mu"}), {"movement": "pong"}
    )
    assert (found.matches, found.rows.height) == (True, 39)
