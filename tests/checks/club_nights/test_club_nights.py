import pytest

from tests.builders import SECOND, audit_one, build, event, flagged, game, status
from tests.club.helpers import NIGHTS, evening, nights

ROUNDS = ["ab cd ef gh", "ac bd eg fh", "ad bc eh fg", "ae bf cg dh"]


@pytest.mark.parametrize(("played", "expected"), [(4, []), (3, ["breach g13"]), (1, ["breach g5"])])
def test_recent_opponent(played, expected):
    last = "ba ce dg fh" if played == 4 else "ba ce df gh"[:8] + " gi hj"
    found = flagged("recent-opponent", build(nights(*ROUNDS[:played], last)), "dgcc", complete=True)
    assert [one for one in found if one.endswith(f"g{4 * played + 1}")] == expected


def test_either_players_last_three_count():
    log = build(nights("ab", "ac", "ad", "ae", "ab cd"))
    assert flagged("recent-opponent", log, "dgcc", complete=True) == ["notice g5"]


def test_a_repeat_on_a_small_night_needs_the_whole_season_as_proof():
    log = build(nights("ab cd", "ba dc"))
    assert flagged("recent-opponent", log, "dgcc", complete=True) == ["breach g3", "breach g4"]
    assert flagged("recent-opponent", log, "dgcc") == ["lead g3", "lead g4"]


def test_league_and_cup_games_are_not_recent_opponents_and_have_no_colors():
    for kind in ("league_away", "cup"):
        log = build([game("a", "b", 1, kind=kind, white="a"), *nights("ab cd")])
        assert flagged("recent-opponent", log, "dgcc") == flagged("color-alternation", log, "dgcc") == []


@pytest.mark.parametrize(("second", "expected"), [("ac bd", []), ("ca db", []), ("ad bc", ["lead g3"]), ("az cb", [])])
def test_pairing_order(second, expected):
    assert flagged("pairing-order", build(nights("ab cd", second)), "dgcc") == expected


def test_rating_settles_ties_for_pairing():
    ratings = [{"player": player, "rating": 2000 - place} for place, player in enumerate("abcd")]
    assert flagged("pairing-order", build(nights("ab cd"), players=ratings), "dgcc") == []
    assert flagged("pairing-order", build(nights("ac bd"), players=ratings), "dgcc") == ["lead g1"]


@pytest.mark.parametrize(
    ("boards", "expected"), [("ab ba ab", []), ("ab ab ba", ["breach g2"]), ("ab ba ba", ["breach g3"]), ("ab ac", [])]
)
def test_color_alternation(boards, expected):
    assert flagged("color-alternation", build(nights(*boards.split())), "dgcc") == expected


@pytest.mark.parametrize(
    ("signed", "started", "expected"),
    [
        (evening(0, 15), evening(0, 30), []),
        (evening(0, 15) + SECOND, evening(0), ["breach g1"]),
        (evening(0, 0), evening(0, 30) + SECOND, ["breach g1"]),
    ],
)
def test_late_start(signed, started, expected):
    events = [
        event(signed, "a", "sign_in"),
        event(evening(0, 0), "b", "sign_in"),
        event(evening(0, 50), "unpaired", "sign_in"),
    ]
    assert flagged("late-start", build([game("a", "b", started, evening(0, 200))], events=events), "dgcc") == expected


def test_a_player_paired_without_a_sign_in_is_a_lead_only_on_a_night_that_has_them():
    games = [game("a", "b", evening(night, 30), evening(night, 200)) for night in (0, 1)]
    found = audit_one("late-start", build(games, events=[event(evening(0, 0), "a", "sign_in")]), "dgcc").findings
    assert found.select("severity", "games", "players").rows() == [("lead", ["g1"], ["b", "a"])]


def test_club_times_are_in_the_ladders_zone():
    games = [
        game("a", "b", "2024-01-11T01:25:00Z", "2024-01-11T03:00:00Z"),
        game("c", "d", "2024-01-11T01:31:00Z", "2024-01-11T03:00:00Z"),
    ]
    assert flagged("late-start", build(games, options={"tz": "America/Chicago"}), "dgcc") == ["breach g2"]
    assert status("late-start", build(nights("ab"), dates=True), "dgcc") == "not_checked"


@pytest.mark.parametrize(
    ("control", "clock", "born", "expected"),
    [
        *[
            ("G/85 d5", "digital", None, []),
            ("G85;d5", None, None, []),
            ("G/90", "analog", None, []),
            ("G/90", None, None, []),
        ],
        *[
            ("G/85", "digital", None, ["breach g1"]),
            ("G/85 d5", "analog", None, ["breach g1"]),
            ("G/30", None, None, ["breach g1"]),
        ],
        *[
            ("G/55 d5", "digital", "2006-01-11", []),
            ("G/60", "analog", "2010-01-01", []),
            ("G/60", "analog", "2006-01-09", ["breach g1"]),
        ],
        *[
            ("G/60", "analog", None, ["lead g1"]),
            ("as usual", None, None, ["lead g1"]),
            ("G/90", "digital", None, ["breach g1"]),
        ],
    ],
)
def test_time_control(control, clock, born, expected):
    players = [{"player": "a", "born": "1970-05-05"}, {"player": "b", "born": born}]
    assert (
        flagged("time-control", build(nights("ab", time_control=control, clock=clock), players=players), "dgcc")
        == expected
    )


def test_season_length():
    assert flagged("season-length", build(nights(*["ab"] * 10)), "dgcc") == []
    assert flagged("season-length", build(nights(*["ab"] * 11)), "dgcc") == ["breach"]
    extra = audit_one("season-length", build([*nights("ab", "ab"), game("a", "b", NIGHTS[1] + 7)]), "dgcc").findings
    assert extra["message"].to_list() == ["the night of 2024-01-31 is number 3 in its month; a month has 2"]


@pytest.mark.parametrize(
    ("boards", "expected"), [("ab cd ef gh", []), ("ab ce df gh", ["breach g6", "breach g7"]), ("ab ce", ["lead g6"])]
)
def test_cup_field(boards, expected):
    ratings = [{"player": player, "rating": 2000 - place} for place, player in enumerate("abcdefgh")]
    cups = [game(a, b, 200, kind="cup") for a, b in boards.split()]
    assert (
        flagged("cup-field", build([*nights("ae bf cg dh"), *cups], players=ratings), "dgcc", complete=True) == expected
    )
