"""Each signal, on a story small enough to read."""

from datetime import timedelta

import polars as pl
import pytest

import ladder_audit as la
from tests.accounts.helpers import HOME, LAPTOP, Site, at, leads, weights

TWO_DEVICES = (LAPTOP, "phone-77")


def test_an_honest_ladder_has_no_leads():
    site = Site().evenings("ada", "bo", minutes_apart=(-200, 200), ips=("a", "b"), devices=("c", "d"))
    audit = la.audit(site.log(), "leapfrog", select="multi-account,win-feeding")
    assert audit.findings.is_empty()
    assert audit.coverage["status"].to_list() == ["checked", "checked"]


def test_taking_turns_on_one_device_is_a_lead_without_any_game_between_them():
    site = Site().evenings("ada", "zed", minutes_apart=(2, 8))
    site.play("zed", "p1", at(4))
    assert leads(site.log(), "multi-account") == [["ada", "zed"]]


@pytest.mark.parametrize("devices", [TWO_DEVICES, (LAPTOP, LAPTOP)])
def test_a_households_address_and_computer_are_not_enough(devices):
    site = Site().evenings("ada", "zed", minutes_apart=(100, 400), devices=devices)
    site.play("zed", "p1", at(4))
    assert weights(site.log(), "ada", "zed")["address"] > 1
    assert leads(site.log(), "multi-account") == []


def test_being_active_at_once_on_two_devices_outweighs_following():
    log = Site().evenings("ada", "bo", minutes_apart=(0, 3), devices=TWO_DEVICES).log()
    assert weights(log, "ada", "bo")["active at once"] <= -10
    assert leads(log, "multi-account") == []


def test_following_is_found_across_devices_and_addresses():
    site = Site().evenings("ada", "zed", minutes_apart=(2, 8), ips=(HOME, "vpn"), devices=TWO_DEVICES)
    site.play("zed", "p1", at(4))
    assert leads(site.log(), "multi-account") == [["ada", "zed"]]


@pytest.mark.parametrize("every", [1, 7])
def test_keeping_the_same_hours_is_not_following(every):
    site = Site()
    for day in range(0, 40 * every, every):
        site.login("ada", at(day, 19), "a", "c")
        site.login("bo", at(day, 19, 4), "b", "d")
    assert weights(site.log(), "ada", "bo")["following"] == 0


def test_turning_up_to_play_each_other_is_not_following():
    site = Site().evenings("ada", "bo", minutes_apart=(2, 8), ips=("a", "b"), devices=TWO_DEVICES)
    for turn, login in enumerate([row for row in site.logins if row["player"] == "bo"]):
        site.play(*(("ada", "bo") if turn % 2 else ("bo", "ada")), login["at"])
    found = weights(site.log(), "ada", "bo")
    assert "following" not in found
    assert found["even games"] == -4


def test_moves_show_following_in_a_log_without_logins():
    site = Site()
    site.play("ada", "p1", at(0), plies=9)
    site.play("zed", "p2", at(0), plies=9)
    site.more["moves"] = moves = []
    for day in range(30):
        moment = at(day, site.random.uniform(8, 22))
        moves.append({"game_id": "g400", "player": "ada", "at": moment})
        moves.append({"game_id": "g401", "player": "zed", "at": moment + timedelta(minutes=3)})
    assert leads(site.log(logins=False), "multi-account") == [["ada", "zed"]]


def test_one_address_of_ten_thousand_accounts_pairs_nobody_and_hides_nobody():
    site = Site().feed("ada", "zed").evenings("ada", "zed", minutes_apart=(2, 8))
    for number in range(0, 10_000, 2):
        site.play(f"s{number}", f"s{number + 1}", at(site.random.uniform(0, 60)))
    for number in range(30_000):
        site.login(f"s{number % 10_000}", at(site.random.uniform(0, 60)), HOME, f"pc-s{number % 10_000}")
    log = site.log()
    found = la.suspects(log, "leapfrog")
    assert found.weighed < 100
    assert found.pairs.drop_nulls("lead").select("main", "second").rows() == [("ada", "zed")]
    assert weights(log, "s1", "s2")["address"] == 0


def test_a_feeder_is_a_lead_but_games_alone_do_not_make_it_the_same_person():
    log = Site().feed("ada", "zed").log(logins=False)
    assert leads(log, "win-feeding") == [["ada", "zed"]]
    assert leads(log, "multi-account") == []


def test_a_feeder_with_the_same_name_may_be_the_same_person():
    assert leads(Site().feed("ada", "Ada_2").log(logins=False), "multi-account") == [["ada", "Ada_2"]]


def test_timeouts_are_quick_losses_however_long_the_game():
    log = Site().feed("ada", "bo", plies=60, termination="timeout").log()
    assert leads(log, "win-feeding") == [["ada", "bo"]]


def test_the_time_taken_stands_in_for_plies():
    games = Site().feed("ada", "bo", plies=2).tables()["games"].drop("plies", "termination")
    assert leads(la.load(games), "win-feeding") == [["ada", "bo"]]


def test_feeding_that_follows_years_of_even_games_is_weighed():
    site = Site()
    for day in range(16):
        site.play(*(("ada", "bo") if day % 2 else ("bo", "ada")), at(-100 + day))
    found = la.suspects(site.feed("ada", "bo").log(), "leapfrog")
    assert found.pairs.select("main", "second").row(0) == ("ada", "bo")


def test_a_weak_player_who_resigns_early_against_everyone_is_not_feeding():
    site = Site()
    for winner in site.players[:12]:
        site.feed(winner, "zed", 6 if winner == "ada" else 2)
    assert leads(site.log(), "win-feeding") == []


def test_strength_explains_one_way_results():
    def one_way(site):
        return weights(site.feed("ada", "bo", plies=60).log(), "ada", "bo", column="feeding_weight")["one-way results"]

    uneven = Site()
    for other in uneven.players[2:]:
        uneven.feed("ada", other, 2, plies=60).feed(other, "bo", 2, plies=60)
    assert one_way(uneven) < 1 < 2 < one_way(Site())


def test_one_players_own_export_does_not_make_every_opponent_a_feeder():
    site = Site()
    site.games.clear()
    for number, other in enumerate(site.players[1:]):
        site.feed("ada", other, 7 if number == 0 else 1, plies=60)
    assert leads(site.log(), "win-feeding") == []


def test_rungs_gained_are_counted_from_the_replay():
    site = Site()
    site.games.clear()
    site.more["players"] = [{"player": name, "rank": rank} for rank, name in enumerate(site.players[::-1], 1)]
    found = la.suspects(site.feed("ada", "p37").log(), "leapfrog", pair=("ada", "p37"))
    assert found.games["climb"].to_list() == [39, *[0] * 7]
    assert "ada climbed 39 rungs" in found.evidence.filter(signal="rungs gained")["sentence"].item()


def test_vacations_in_step_count_unless_everyone_is_away():
    def in_step(players):
        site = Site()
        site.more["vacations"] = [{"player": one, "started_at": at(9), "ended_at": at(15)} for one in players]
        return weights(site.log(), "ada", "bo")["in step"]

    assert in_step(Site().players) == 0 < 3 < in_step(["ada", "bo"])


def test_feeders_of_one_account_form_a_ring_with_it_first():
    site = Site().feed("p5", "kit").feed("p5", "lee").feed("p5", "max").feed("bo", "zed")
    rings = la.suspects(site.log(), "leapfrog").rings
    assert rings["players"].to_list() == [["bo", "zed"], ["p5", "kit", "lee", "max"]]


def test_doubles_are_weighed_across_the_table_and_not_between_partners():
    site = Site().feed("ada", "zed", 10)
    games = site.tables()["games"].with_columns(partner1=pl.format("a{}", pl.int_range(pl.len()) % 23))
    games = games.with_columns(partner2=pl.format("b{}", pl.int_range(pl.len()) % 29))
    log = la.load(games)
    assert leads(log, "win-feeding", "elo") == [["ada", "zed"]]
    assert la.suspects(log, "elo", pair=("ada", "zed")).pairs.select("games", "wins").row(0) == (10, 10)
