"""Second accounts that never feed, each beside the innocent people who look most like it."""

from copy import deepcopy
from datetime import timedelta

import polars as pl
import pytest

import ladder_audit as la
from tests.accounts.helpers import HOME, Site, at, leads, weights

pytestmark = pytest.mark.slow

PC, PHONE = (HOME, "pc"), ("carrier", "phone")


@pytest.fixture
def site():
    """`ada` and `zed` have their own opponents and no logins. The others take their phones out at times."""
    site = Site()
    for number, other in enumerate(site.players[2:]):
        if number < 12:
            site.play(*(("zed", other) if number % 2 else (other, "zed")), at(30))
        for day in range(1, 60, 6):
            site.login(other, at(day + site.random.random()), f"carrier{site.random.randrange(5)}", f"phone-{other}")
    return site


def visits(site, player, days, *places, hour=19):
    """One login a day, from each place in turn. A place is an address and a device, or a function of the day."""
    for turn, day in enumerate(days):
        place = places[turn % len(places)]
        ip, device = place(day) if callable(place) else place
        site.login(player, at(day, site.random.gauss(hour, 1)), f"carrier{day % 5}" if ip == "carrier" else ip, device)


def on_other_days(site, of_ada, of_zed, hour=19):
    visits(site, "ada", range(0, 60, 2), *of_ada)
    visits(site, "zed", range(1, 60, 2), *of_zed, hour=hour)
    return site.log()


def told(log, signal):
    return la.suspects(log, "leapfrog", pair=("ada", "zed")).evidence.filter(signal=signal)["sentence"].item()


def is_lead(log):
    found = [set(pair) for pair in leads(log, "multi-account")]
    assert found in ([], [{"ada", "zed"}])
    return bool(found)


def resetting(ip, device, days):
    return lambda day: (ip, f"{device}-{day // days}")


def test_the_same_computer_and_phone_on_other_days(site):
    log = on_other_days(site, [PC, PHONE], [PC, PHONE])
    assert is_lead(log)
    assert told(log, "personal devices").startswith(
        "both used the same 2 devices over one period, going back and forth between them 28 times"
    )


def test_the_same_computer_and_phone_an_hour_later_though_their_ids_reset(site):
    for day in range(60):
        ip, device = site.random.choice(
            [(f"home-{day // 7}", f"pc-{day // 17}"), (f"carrier{day % 5}", f"ph-{day // 23}")]
        )
        site.login("ada", first := at(day, site.random.gauss(19, 2)), ip, device)
        site.login("zed", first + timedelta(hours=1), ip, device)
    assert is_lead(site.log())


def test_a_familys_computer_is_one_device_however_often_its_id_and_address_change(site):
    def computer(day):
        return f"home-{day // 3}", f"pc-{day // 10}"

    log = on_other_days(site, [computer], [computer])
    assert "and they share 5 more" in told(log, "device")
    assert "personal devices" not in weights(log, "ada", "zed")
    assert not is_lead(log)


@pytest.mark.parametrize(
    ("of_ada", "of_zed", "why"),
    [
        ([PC, (HOME, "tablet")], [PC, (HOME, "tablet")], "used them in only one place"),
        ([PC, (HOME, "tablet"), ("carrier", "tablet")], [PC, (HOME, "tablet")], "used them in only one place"),
        ([PC, PHONE, ("work", "desk")], [PC, PHONE, (HOME, "tablet")], "were on a device of its own"),
    ],
)
def test_two_shared_devices_count_for_less_at_home_or_beside_ones_own(site, of_ada, of_zed, why):
    log = on_other_days(site, of_ada, of_zed, hour=16)
    assert why in told(log, "personal devices")
    assert weights(log, "ada", "zed")["personal devices"] < 3
    assert not is_lead(log)


def test_a_phone_that_is_borrowed_now_and_then_is_not_joint(site):
    log = on_other_days(site, [PC, PHONE, PHONE], [PC] * 14 + [PHONE])
    assert "personal devices" not in weights(log, "ada", "zed")


def test_an_offices_desks_are_not_personal(site):
    desks = [("office", f"desk-{number}") for number in range(3)]
    for colleague in site.players[2:8]:
        visits(site, colleague, range(0, 60, 2), *desks, hour=12)
    assert not is_lead(on_other_days(site, desks, desks))


def test_one_phone_that_both_take_out(site):
    places = [(HOME, "phone"), PHONE, (HOME, "phone")]
    log = on_other_days(site, places, [*places, PHONE])
    assert "away from home" in told(log, "personal devices")
    assert is_lead(log)


@pytest.mark.parametrize(
    "address",
    [
        pytest.param(lambda day: HOME if day % 3 else f"v6-{day}", id="one that only the home has"),
        pytest.param(lambda day: f"carrier{day * day % 5}", id="a pool that strangers use too"),
        pytest.param(lambda day: HOME if day % 3 else None, id="blanks"),
    ],
)
def test_a_computer_whose_address_comes_and_goes_has_not_left_home(site, address):
    def computer(day):
        return address(day), "pc"

    assert "personal devices" not in weights(on_other_days(site, [computer], [computer]), "ada", "zed")


def hand_over(site, of_ada, of_zed, hour=19):
    for game in site.games:
        if "ada" in game.values():
            game["started_at"] = game["ended_at"] = at(site.random.uniform(0, 24))
    visits(site, "ada", range(25), *of_ada)
    visits(site, "zed", range(28, 60), *of_zed, hour=hour)


@pytest.mark.parametrize(
    ("of_ada", "of_zed", "hour", "expected"),
    [
        pytest.param([PC, PHONE], [PC, PHONE], 19, True, id="returns on both devices"),
        pytest.param([PC, PHONE], [("flat", "pc"), PHONE], 19, True, id="and has moved house"),
        pytest.param([PC], [PC], 19, True, id="returns on the only device"),
        pytest.param([PC], [("flat", "pc")], 19, False, id="sold"),
        pytest.param([PC, PHONE], [PC, ("carrier", "own")], 15, False, id="handed down"),
        pytest.param([PC], [(HOME, "own")], 19, False, id="a new tenant"),
    ],
)
def test_one_stops_as_the_other_starts(site, of_ada, of_zed, hour, expected):
    hand_over(site, of_ada, of_zed, hour)
    assert "hand-over" in weights(site.log(), "ada", "zed")
    assert is_lead(site.log()) == expected


def test_a_device_handed_down_by_someone_who_plays_on_is_no_hand_over(site):
    hand_over(site, [PC], [PC])
    visits(site, "ada", range(25, 60), (HOME, "new pc"))
    assert not {"hand-over", "personal devices"} & weights(site.log(), "ada", "zed").keys()
    assert not is_lead(site.log())


def test_a_hand_over_outlasts_a_last_look_at_the_old_account_and_needs_no_times_of_day(site):
    hand_over(site, [PC, PHONE], [PC, PHONE])
    visits(site, "ada", [50], PC)
    tables = site.tables()
    log = la.load(tables | {"logins": tables["logins"].with_columns(pl.col("at").dt.date())})
    assert told(log, "hand-over") == (
        "ada stopped (but for 1 later login) and zed began within 4 days, "
        "on the same 2 devices for 100% of the logins (no other account began about then)"
    )
    assert is_lead(log)


@pytest.mark.parametrize("day", [29, 33])
def test_nobody_has_stopped_after_a_few_days_of_silence(site, day):
    hand_over(site, [PC, PHONE], [PC, PHONE])
    site.play("zed", "p1", at(28))
    assert leads(site.log(), "multi-account", as_of=at(day)) == []


@pytest.mark.parametrize(("player", "days"), [("ada", range(30, 60, 5)), ("zed", range(0, 20, 5))])
def test_an_account_that_plays_without_logging_in_is_still_in_use(site, player, days):
    hand_over(site, [PC], [PC])
    for day in days:
        site.play(player, "p1", at(day))
    assert "hand-over" not in weights(site.log(), "ada", "zed")


def test_bare_months_show_neither_a_hand_over_nor_changes_of_device(site):
    hand_over(site, [PC, PHONE], [PC, PHONE])
    tables = site.tables()
    log = la.load(tables | {"logins": tables["logins"].with_columns(pl.col("at").dt.strftime("%Y-%m"))})
    assert not {"hand-over", "personal devices"} & weights(log, "ada", "zed").keys()


def test_a_site_that_renames_its_accounts_has_no_leads():
    site = Site()
    for row in (*site.games, *site.logins):
        for name in row.keys() & {"player", "player1", "player2"}:
            row[name] = row[name] if row.get("at", row.get("started_at")) < at(30) else f"{row[name][::-1]}x{row[name]}"
    assert leads(site.log(), "multi-account") == []


def test_a_placeholder_is_no_device(site):
    unknown = (HOME, "unknown")
    for other in site.players[2:]:
        visits(site, other, [5], (other, "unknown"))
    assert is_lead(on_other_days(deepcopy(site), [PC, PHONE, unknown], [PC, PHONE, unknown]))
    hand_over(site, [PC, unknown], [("flat", "pc"), ("flat", "unknown")])
    assert not is_lead(site.log())


def test_with_bare_dates_the_order_of_rows_does_not_matter(site):
    for _ in range(2):
        on_other_days(site, *(site.random.choices([PC, PHONE, (HOME, "phone")], k=30) for _ in range(2)))
    logins = site.tables()["logins"].with_columns(pl.col("at").dt.date())
    one, other = (la.load(site.tables() | {"logins": rows}) for rows in (logins, logins.reverse()))
    assert la.suspects(one, "leapfrog").to_json() == la.suspects(other, "leapfrog").to_json()


def test_four_accounts_on_one_computer_and_phone_are_a_ring(site):
    names = ["ada", "kit", "lee", "zed"]
    for turn, name in enumerate(names):
        site.play(name, "p1", at(30))
        visits(site, name, range(turn, 120, 4), *site.random.choices([PC, PHONE, (HOME, "phone")], k=30))
    assert la.suspects(site.log(), "leapfrog").rings["players"].list.sort().to_list() == [names]


def test_keeping_apart_counts_but_does_not_make_a_family_one_person(site):
    for day in range(120):
        site.login(("ada", "zed")[day % 2], at(day, 19, site.random.uniform(0, 30)), *PC)
    for other in site.players[2:14]:
        site.play("ada", other, at(30))
        site.play(other, "zed", at(31))
    assert weights(site.log(), "ada", "zed")["kept apart"] == 1.5
    said = told(site.log(), "kept apart")
    assert "within 10 minutes of each other in 0 of 60 sittings" in said
    assert "no game together, where their play against 12 common opponents predicts" in said
    assert not is_lead(site.log())


def test_strangers_who_are_never_on_together_are_nothing_to_each_other(site):
    for day in range(120):
        site.login(name := ("ada", "zed")[day % 2], at(day, 19, site.random.uniform(0, 30)), name, name)
    assert weights(site.log(), "ada", "zed")["kept apart"] == 0


@pytest.mark.parametrize(("minutes", "expected"), [((2, 8), True), ((-8, 8), False), ((0, 5), False)])
def test_a_couple_come_in_either_order_or_at_once(minutes, expected):
    site = Site()
    site.play("zed", "p1", at(4))
    for day in range(100):
        site.login("ada", first := at(day, site.random.uniform(12, 22)), HOME, "hers")
        site.login("zed", first + timedelta(minutes=site.random.uniform(*minutes)), HOME, "his")
    assert is_lead(site.log()) == expected
    assert ("two people sitting down together" in told(site.log(), "following")) != expected


def test_a_carriers_address_in_passing_does_not_make_a_friend_the_same_person():
    site = Site().feed("ada", "zed", 5)
    for player in [*site.players, "zed"]:
        for day in range(60):
            site.login(player, at(day + site.random.random()), f"carrier{site.random.randrange(2000)}", player)
    for day, player in enumerate(("ada", "zed")):
        site.login(player, at(day), "carrier", player)
    assert "as did no other account" in told(site.log(), "address")
    assert leads(site.log(), "win-feeding") == [["ada", "zed"]]
    assert not is_lead(site.log())
