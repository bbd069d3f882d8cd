import pytest

from tests.builders import HOUR, MINUTE, SECOND, build, event, flagged, game, order_after, status

IYT = "itsyourturn"
GAMES = [game("b", "c", 0, 1, ladder="L0"), game("b", "c", 40, 41, ladder="L0")]


@pytest.mark.parametrize("ending", ["leave", "member_start"])
@pytest.mark.parametrize(
    ("until", "expected"), [(10, []), (12, []), (12 + HOUR, ["notice a"]), (12 + HOUR + SECOND, ["breach a"])]
)
def test_lapsed_member(ending, until, expected):
    events = [event(0, "a", "join"), event(5, "a", "member_end"), event(until, "a", ending)]
    assert flagged("ineligible-player", build(GAMES, events=events), IYT, {"members_only": True}) == expected


def test_open_ladders_need_no_membership():
    log = build(GAMES, events=[event(0, "a", "join"), event(5, "a", "member_end")])
    assert flagged("ineligible-player", log, IYT, {"members_only": False}) == []
    assert flagged("ineligible-player", log, IYT, {"turbo": True}) == ["breach a"]
    assert status("ineligible-player", log, IYT) == "not_checked"


@pytest.mark.parametrize(("before", "expected"), [(99, []), (98, ["breach b"]), (None, ["lead b"])])
def test_elite_wins_count_across_ladders(before, expected):
    log = build(
        GAMES,
        events=[event(5, "b", "join", ladder="elite")],
        players=[{"player": "b", "wins": before}],
        ladders=[{"ladder": "elite", "elite_wins": 100}],
    )
    assert flagged("ineligible-player", log, IYT) == expected


def joins(count, start=10):
    return [event(start + number * MINUTE, "a", "join", ladder=f"L{number}") for number in range(count)]


@pytest.mark.parametrize(
    ("ladders", "tournament", "expected"), [(37, 0, []), (38, 0, ["breach a"]), (37, 2, []), (37, 3, ["breach a"])]
)
def test_an_allowance_of_150_gives_37_ladders(ladders, tournament, expected):
    players = [{"player": "a", "allowance": 150, "tournament_games": tournament}]
    assert (
        flagged(
            "ladder-limit", build(GAMES, events=[event(0, "a", "member_start"), *joins(ladders)], players=players), IYT
        )
        == expected
    )


def test_a_non_member_may_be_on_one_ladder():
    lapsed = [event(0, "a", "member_end")]
    assert flagged("ladder-limit", build(GAMES, events=[*lapsed, *joins(1)]), IYT) == []
    assert flagged("ladder-limit", build(GAMES, events=[*lapsed, *joins(2)]), IYT) == ["breach a"]
    moved = [*lapsed, *joins(2), event(10 + MINUTE, "a", "leave", ladder="L0")]
    assert flagged("ladder-limit", build(GAMES, events=moved), IYT) == []


def test_membership_that_the_log_does_not_show_is_a_lead():
    log = build(GAMES, events=[event(0, "b", "member_start"), *joins(2)])
    assert flagged("ladder-limit", log, IYT) == ["lead a"]
    assert flagged("ladder-limit", log, IYT, complete=True) == ["breach a"]
    assert status("ladder-limit", build(GAMES, events=joins(2)), IYT) == "not_checked"


@pytest.mark.parametrize(("sixth", "expected"), [(6, ["breach a"]), (7 - SECOND, ["breach a"]), (7, [])])
def test_waiting_lists_at_once(sixth, expected):
    signups = [event(at, "a", "waitlist_join", ladder=f"W{n}") for n, at in enumerate([0, 1, 2, 3, 4, sixth])]
    assert flagged("waiting-list", build(GAMES, events=signups), IYT) == expected


def opened(first_signup, order):
    signups = [event(first_signup, "a", "waitlist_join"), event(-1, "b", "waitlist_join")]
    return build([game("a", "b", 1, 2)], events=[*signups, *(event(0, player, "join") for player in order)])


@pytest.mark.parametrize(("signup", "expected"), [(-3, []), (-7, []), (-7 - HOUR, ["notice a"]), (-8, ["breach a"])])
def test_a_signup_lasts_seven_days(signup, expected):
    assert flagged("waiting-list", opened(signup, "ab"), IYT) == expected


def test_a_ladder_opens_in_signup_order():
    assert flagged("waiting-list", opened(-3, "ba"), IYT) == ["breach b"]
    signups = [
        event(-day, player, "waitlist_join") for day, player in ((9, "x"), (4, "c"), (3, "y"), (2, "b"), (1, "a"))
    ]
    log = build([game("a", "b", 0, 1, "1/2-1/2")], events=[*signups, event(-1, "y", "waitlist_leave")])
    assert order_after(log, IYT) == ["c", "b", "a"]
