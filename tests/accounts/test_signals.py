"""Each signal, on a story small enough to read."""

from datetime import timedelta

import numpy as np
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


@pytest.mark.parametrize("columns", [("ip",), ("device",), ("ip", "device")])
def test_arriving_with_a_crowd_is_not_following(columns):
    site = Site()
    members = site.players[:14]
    site.logins = [row for row in site.logins if row["player"] not in members]
    for night in [at(site.random.uniform(0, 60)) for _ in range(30)]:
        for member in members:
            site.login(member, night + timedelta(minutes=site.random.uniform(0, 30)), "hall", f"pc-{member}")
    for number in range(200):
        site.play(f"s{number}", "p20", at(9))
        site.login(f"s{number}", at(site.random.uniform(0, 60)), f"net-s{number}", f"pc-s{number}")
    tables = site.tables()
    log = la.load(tables | {"logins": tables["logins"].select("player", "at", *columns)})
    assert leads(log, "multi-account") == []


def test_several_accounts_of_one_person_are_no_crowd():
    site, names = Site(), ["kit", "lee", "max", "zed"]
    for day in range(20):
        first = at(3 * day, site.random.uniform(12, 20))
        for turn, name in enumerate(["ada", *names]):
            site.login(name, first + timedelta(minutes=2 * turn), HOME, None)
    for name in names:
        site.play(name, "p1", at(4))
    assert la.suspects(site.log(), "leapfrog").rings["players"].list.sort().to_list() == [["ada", *names]]


@pytest.mark.parametrize(("devices", "found"), [((LAPTOP, LAPTOP), [["ada", "zed"]]), (TWO_DEVICES, [])])
def test_following_at_leisure_counts_only_on_one_device(devices, found):
    site = Site().evenings("ada", "zed", minutes_apart=(12, 28), devices=devices)
    site.play("zed", "p1", at(4))
    assert leads(site.log(), "multi-account") == found
    told = la.suspects(site.log(), "leapfrog", pair=("ada", "zed")).evidence.filter(signal="following")["sentence"]
    assert ("within 30 minutes on one device" in told.item()) == bool(found)


def test_being_active_at_once_counts_for_less_when_it_is_seldom():
    def against(sittings):
        site = Site()
        for day in range(sittings):
            site.login("ada", at(day, 12), HOME, LAPTOP)
            site.login("bo", at(day, 12 if day < 4 else 17), HOME, "phone-77")
        return weights(site.log(), "ada", "bo")["active at once"]

    assert (against(8), against(160)) == (-12, -1)


@pytest.mark.parametrize(
    ("main", "second", "is_lead"),
    [
        *(("ada", "Ada_2", True), ("p17", "p17_2", True), ("p17", "p17b", True), ("p17", "alt_p17", True)),
        *(("p17", "p170", False), ("p17", "p71", False), ("lee_1", "lee_2", False)),
    ],
)
def test_a_name_added_to_and_a_shared_computer(main, second, is_lead):
    site = Site()
    site.logins = [row for row in site.logins if row["player"] != main]
    for other in site.players[2:17]:
        site.play(main, other, at(3))
        site.play(other, second, at(4))
    site.evenings(main, second, minutes_apart=(100, 400))
    assert [set(pair) for pair in leads(site.log(), "multi-account")] == [{main, second}] * is_lead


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


def test_devoted_rivals_of_unequal_strength_are_not_feeding():
    site = Site()
    for day in range(80):
        site.play(*(("ada", "zed") if day % 4 else ("zed", "ada")), at(day))
    found = weights(site.log(), "ada", "zed", column="feeding_weight")
    assert found["one opponent"] == -found["base rate"]
    assert leads(site.log(), "win-feeding") == []


def test_one_way_pairs_that_chance_makes_are_allowed_for():
    rng, games, players = np.random.default_rng(0), 200_000, 2_000
    one = rng.integers(players, size=games)
    other = (one + rng.integers(1, 21, size=games)) % players
    wins = pl.DataFrame({"winner": one, "loser": other, "swap": rng.random(games) < 0.5}).select(
        winner=pl.format("p{}", pl.when("swap").then("loser").otherwise("winner")),
        loser=pl.format("p{}", pl.when("swap").then("winner").otherwise("loser")),
    )
    unanswered = wins.join(wins, left_on=["winner", "loser"], right_on=["loser", "winner"], how="anti")
    assert (unanswered.group_by("winner", "loser").len()["len"] >= 5).sum() > 500
    fed = pl.DataFrame({"winner": ["p7"] * 8, "loser": ["zed"] * 8})
    assert leads(la.load(pl.concat([wins, fed])), "multi-account,win-feeding", "elo") == [["p7", "zed"]]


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
