"""Wins that two trade in turn, and wins that several friends give to one."""

import pytest

import ladder_audit as la
from tests.accounts.helpers import Site, at, leads, weights


def trade(site, one, other, wins, **how):
    """`wins` has a 1 for each game that `one` wins, and a 2 for each of the other's."""
    for day, winner in enumerate(wins):
        site.play(*((one, other) if winner == "1" else (other, one)), at(61 + day), **{"plies": 4} | how)
    return site


@pytest.mark.slow
@pytest.mark.parametrize("pair", [("ada", "bo"), ("kit", "lux")], ids=["regulars", "newcomers"])
@pytest.mark.parametrize("wins", ["12" * 5, "1111122222", "1121121121"])
def test_short_games_are_a_lead_whoever_wins(pair, wins):
    log = trade(Site(), *pair, wins).log()
    assert [set(found) for found in leads(log, "win-feeding")] == [set(pair)]
    assert not {"one-way results", "quick losses"} & weights(log, *pair).keys()
    assert "and to get some back" in la.suspects(log, "leapfrog", pair=pair).summary


@pytest.mark.parametrize("how", [{"plies": 60}, {"plies": 60, "termination": "timeout"}, {"termination": "forfeit"}])
def test_long_or_unplayed_games_won_in_turn_are_not(how):
    assert leads(trade(Site(), "kit", "lux", "12" * 10, **how).log(), "win-feeding") == []


def test_a_circle_of_traders_is_not_each_others_habit():
    site, pairs = Site(), [("kit", "lux"), ("kit", "max"), ("lux", "max")]
    for pair in pairs:
        trade(site, *pair, "12" * 10)
    assert sorted(tuple(sorted(pair)) for pair in leads(site.log(), "win-feeding")) == pairs


def test_resigning_in_turn_is_not_trading_where_no_game_has_a_length():
    games = trade(Site(), "kit", "lux", "12" * 10, termination="resign").tables()["games"]
    assert leads(la.load(games.drop("plies", "started_at")), "win-feeding") == []


def test_two_who_lose_quickly_to_everyone_are_not_trading():
    site = trade(Site(), "kit", "lux", "12" * 4)
    for winner in site.players[:15]:
        site.feed(winner, "kit", 1).feed(winner, "lux", 1)
    assert leads(site.log(), "win-feeding") == []


def test_a_trading_finding_keeps_its_id_whichever_account_is_named_first():
    early, late = trade(Site(), "kit", "lux", "21" * 5), trade(Site(), "kit", "lux", "21" * 5 + "22")
    late.play("lux", "p1", at(80))
    early, late = (la.audit(site.log(), "leapfrog", select="win-feeding").findings for site in (early, late))
    assert (early["players"].item().to_list(), late["players"].item().to_list()) == (["kit", "lux"], ["lux", "kit"])
    assert early["id"].item() == late["id"].item()
    assert len(early["games"].item()) == 10


def test_one_who_gets_a_few_wins_back_is_still_a_feeder_under_the_same_id():
    sites = (trade(Site(), "lux", "kit", wins) for wins in ("1" * 12, "1" * 12 + "222"))
    plain, mixed = (la.audit(site.log(), "leapfrog", select="win-feeding").findings for site in sites)
    assert mixed["message"].item().startswith("lux may be getting wins from kit")
    assert plain["id"].item() == mixed["id"].item()


def favors(friends):
    """On a busy ladder where one game in twelve is short, each friend loses three short games to `ada`."""
    site = Site()
    for number in range(1500):
        site.play(*site.random.sample(site.players[1:], 2), at(number / 25), plies=None if number % 12 else 12)
    for friend in friends:
        site.feed("ada", friend, 3)
    return site


def strangers(site):
    met = {game[side] for game in site.games if "ada" in game.values() for side in ("player1", "player2")}
    return [player for player in site.players if player not in met]


def test_a_few_games_each_make_a_lead_only_among_other_feeders():
    friends = strangers(Site())[:5]
    assert leads(favors(friends[:1]).log(), "win-feeding") == []
    log = favors(friends).log()
    assert sorted(leads(log, "win-feeding")) == sorted(["ada", friend] for friend in friends)
    said = la.suspects(log, "leapfrog", pair=("ada", friends[0])).evidence.filter(signal="other feeders")["sentence"]
    assert said.item().startswith("ada gets wins like these from 4 more of its")


def test_a_ring_does_not_draw_in_someone_who_lost_fairly():
    *friends, honest = strangers(Site())[:6]
    found = leads(favors(friends).feed("ada", honest, 4, plies=70).log(), "win-feeding")
    assert {second for _, second in found} == set(friends)


def test_someone_who_beats_everyone_quickly_has_no_ring():
    site = favors(strangers(Site())[:5])
    for loser in strangers(site):
        site.feed("ada", loser, 1)
    assert leads(site.log(), "win-feeding") == []
