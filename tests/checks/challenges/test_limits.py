import re
from random import Random

import pytest

from ladder_audit.checks.challenges import open_games
from tests.builders import HOUR, MINUTE, SECOND, audit_one, build, event, flagged, game, numbered, status, vacation

IYT = "itsyourturn"
DRAW = "1/2-1/2"


@pytest.mark.parametrize(("start", "expected"), [(20, []), (15, []), (15 - SECOND, ["breach g2"]), (1, ["breach g2"])])
def test_rechallenge(start, expected):
    assert flagged("rechallenge", build([game("a", "b", 0, 1), game("b", "a", start, 30)]), IYT) == expected


def test_rechallenge_names_the_challenger_both_games_and_the_line():
    found = audit_one("rechallenge", build([game("bo", "ada", 0, 1), game("bo", "ada", 4, 5, challenger="ada")]), IYT)
    (finding,) = found.to_dict()["findings"]
    assert finding["message"] == "ada challenged bo 3 days after their game g1 ended; the wait is 14 days"
    assert (finding["players"], finding["games"], finding["responsible"]) == (["ada", "bo"], ["g2", "g1"], "player")
    assert finding["source"]["line"] == 2


def test_rechallenge_counts_from_the_game_that_ended_last():
    log = build([game("a", "b", 0, 30), game("a", "b", 1, 2), game("a", "b", 35, 36)])
    assert audit_one("rechallenge", log, IYT).findings["games"].to_list() == [["g3", "g1"]]


def test_rechallenge_is_per_ladder():
    log = build([game("a", "b", 0, 1, ladder="x"), game("a", "b", 2, 3, ladder="y")])
    assert flagged("rechallenge", log, IYT) == []


@pytest.mark.parametrize(("start", "expected"), [(14, ["breach g2"]), (15, ["lead g2"]), (16, []), (1, ["lead g2"])])
def test_rechallenge_with_bare_dates_must_hold_at_every_hour(start, expected):
    assert flagged("rechallenge", build([game("a", "b", 0, 1), game("a", "b", start, 30)], dates=True), IYT) == expected


def test_rechallenge_without_start_times_or_challenger():
    log = build([game("a", "b", 0, 1), game("a", "b", 2, 3)], drop=["started_at", "challenger"])
    (finding,) = audit_one("rechallenge", log, IYT).findings.to_dicts()
    assert (finding["severity"], finding["responsible"]) == ("lead", "unknown")
    assert "challenged" not in finding["message"]
    assert status("rechallenge", log, IYT) == "partial"
    assert status("rechallenge", build([game("a", "b")], drop=["started_at", "ended_at"]), IYT) == "not_checked"


def test_rechallenge_may_bind_only_the_same_challenger():
    log = build([game("a", "b", 0, 1), game("b", "a", 2, 3), game("b", "a", 4, 5)])
    assert flagged("rechallenge", log, IYT, {"rechallenge_by": "same_challenger"}) == ["breach g3"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "challenger", "defender", "legal"),
    [
        *[(IYT, 60, 40, True), (IYT, 61, 40, False), (IYT, 40, 60, True), (IYT, 40, 61, False)],
        *[(IYT, 1, 40, True), (IYT, 1, 41, False), (IYT, 40, 1, False), (IYT, 20, 40, True), (IYT, 19, 40, True)],
        *[(IYT, 100, 61, True), (IYT, 100, 60, False), (IYT, 61, 100, False), (IYT, 82, 61, True)],
        *[("pyramid", 8, 5, True), ("pyramid", 8, 7, True), ("pyramid", 8, 4, False), ("pyramid", 8, 9, False)],
        *[("pyramid", 3, 1, True), ("pyramid", 2, 1, True), ("pyramid", 4, 1, False), ("pyramid", 10, 6, False)],
        *[("ogs", 20, 10, True), ("ogs", 20, 9, False), ("ogs", 100, 60, True), ("ogs", 100, 59, False)],
    ],
)
def test_challenge_range(rules, challenger, defender, legal):
    log = build([game(str(challenger), str(defender))], numbered(100))
    assert flagged("challenge-range", log, rules) == ([] if legal else ["breach g1"])


def test_range_is_judged_at_the_start():
    log = build([game("60", "40", 0, 5), game("40", "21", 1, 2), game("61", "41", 3, 9)], numbered(100))
    assert flagged("challenge-range", log, IYT) == []


def test_range_alternatives():
    assert flagged("challenge-range", build([game("40", "1")], numbered(100)), IYT, {"edge_challengers": 40}) == []
    log = build([game("41", "30", 0, MINUTE), game("61", "41", 2 * MINUTE, 1)], numbered(100))
    assert flagged("challenge-range", log, IYT, {"publish_every": "off"}) == ["breach g2"]
    assert flagged("challenge-range", log, IYT) == []


def test_range_without_a_challenger_allows_either_direction():
    log = build([game("40", "1", result=DRAW), game("70", "30", 1)], numbered(100), drop=["challenger"])
    assert flagged("challenge-range", log, IYT) == ["breach g2"]


def test_range_under_ratings_uses_shared_ranks():
    ratings = [
        {"player": name, "rating": rating} for name, rating in zip("abcde", (1900, 1800, 1800, 1800, 1500), strict=True)
    ]
    log = build([game("d", "a", 0, 9), game("e", "a", 1, 9)], players=ratings)
    assert flagged("challenge-range", log, "elo", {"challenge_range": 1}) == ["breach g2"]


@pytest.mark.parametrize(("check", "sides"), [("challenge-cap", 1), ("accept-cap", -1)])
@pytest.mark.parametrize(("third", "expected"), [(6, []), (5, []), (5 - SECOND, ["breach g3"])])
def test_caps(check, sides, third, expected):
    games = [
        game(*("a", other)[::sides], start, end) for other, start, end in (("b", 0, 5), ("c", 1, 9), ("d", third, 9))
    ]
    assert flagged(check, build(games), IYT) == expected


def test_caps_count_each_role_apart_and_list_the_open_games():
    games = [
        game("a", "b", 0, 9),
        game("c", "a", 1, 9),
        game("a", "d", 2, 9),
        game("e", "a", 3, 9),
        game("a", "f", 4, 9),
    ]
    assert audit_one("challenge-cap", build(games), IYT).findings["games"].to_list() == [["g5", "g1", "g3"]]
    assert flagged("accept-cap", build(games), IYT) == []


def test_caps_with_less_data():
    games = [game("a", "b", 0, 5), game("a", "c", 1, 9), game("a", "d", 1 + HOUR, 9)]
    assert flagged("challenge-cap", build(games, dates=True), IYT) == ["lead g3"]
    assert status("challenge-cap", build(games, drop=["started_at"]), IYT) == "not_checked"
    assert status("accept-cap", build(games, drop=["challenger"]), IYT) == "not_checked"


def test_leaving_frees_the_opponents_slots():
    games = [game("b", "a", 0, result="*"), game("c", "a", 1, result="*"), game("d", "a", 3, 4)]
    assert flagged("accept-cap", build(games), IYT) == ["breach g3"]
    assert flagged("accept-cap", build(games, events=[event(2, "b", "leave")]), IYT) == []


@pytest.mark.parametrize(("start", "expected"), [(3, []), (2, []), (2 - SECOND, ["lead g2"])])
def test_concurrent_pair(start, expected):
    assert flagged("concurrent-pair", build([game("a", "b", 0, 2), game("b", "a", start, 5)]), IYT) == expected


@pytest.mark.parametrize(
    ("away", "start", "expected"),
    [
        ("b", 2 - SECOND, []),
        ("b", 2, ["breach g1"]),
        ("b", 5 - SECOND, ["breach g1"]),
        ("b", 5, []),
        ("a", 3, ["lead g1"]),
    ],
)
def test_challenged_on_vacation(away, start, expected):
    log = build([game("a", "b", start, 9)], vacations=[vacation(away, 2, 5)])
    assert flagged("challenged-on-vacation", log, IYT) == expected


@pytest.mark.parametrize(("start", "expected"), [(2, ["lead g1"]), (3, ["breach g1"]), (5, [])])
def test_challenged_on_vacation_with_bare_dates(start, expected):
    log = build([game("a", "b", start, 9)], vacations=[vacation("b", 2, 5)], dates=True)
    assert flagged("challenged-on-vacation", log, IYT) == expected


def test_duplicate_game():
    games = [game("a", "b", 0, 1), game("b", "a", 0, 1, "0-1"), game("b", "a", 0, 1), game("a", "b", SECOND, 1)]
    assert flagged("duplicate-game", build(games), "elo") == ["lead g2"]
    assert flagged("duplicate-game", build([game("a", "b", result=DRAW), game("b", "a", result=DRAW)]), "elo") == [
        "lead g2"
    ]
    assert flagged("duplicate-game", build([game("a", "b"), game("a", "c")]), "elo") == []
    assert status("duplicate-game", build(games, dates=True), "elo") == "not_checked"


@pytest.mark.parametrize(
    ("check", "settings"),
    [("challenge-cap", {}), ("accept-cap", {}), ("concurrent-pair", {}), ("open-cap", {"open_cap": 2})],
)
def test_a_crowd_of_open_games_is_counted_in_full_though_only_the_latest_are_looked_at(check, settings, monkeypatch):
    rng = Random(0)
    lengths = [rng.choice([None, None, 0.5, 3.5, 20.5]) for _ in range(90)]
    pairs = [rng.choice(["ab", "ab", "ab", "ac", "cb"]) for _ in lengths]
    rows = enumerate(zip(pairs, lengths, strict=True))
    log = build([game(*pair, day, length and day + length, "1-0" if length else "*") for day, (pair, length) in rows])
    cut = audit_one(check, log, "itsyourturn", settings).findings
    monkeypatch.setattr(open_games, "_latest", lambda spans, *_: open_games._every(spans))
    whole = audit_one(check, log, "itsyourturn", settings).findings
    assert cut.height > 70
    assert cut.drop("message").equals(whole.drop("message"))
    if check == "open-cap":
        count, more = map(int, re.search(r"had (\d+) challenges .* and (\d+) more\)", cut["message"][-1]).groups())
        assert (count - more, f"had {count} challenges" in whole["message"][-1]) == (12, True)
    else:
        assert cut["message"].equals(whole["message"])
