"""Where a log may lack rows, and what that does to findings."""

import json

import polars as pl
import pytest

import ladder_audit as la
from tests.builders import HOUR, audit_one, build, flagged, game, moment, numbered, published, vacation

NO_VACATIONS = {"vacations": []}


def steady(days):
    """Two draws a day among six players."""
    times = [day + half / 2 + HOUR / 7 for day in days for half in (0, 1)]
    return [game(str(1 + n % 3), str(4 + n % 2), at, at + HOUR, "1/2-1/2") for n, at in enumerate(times)]


def spots(log, rules="leapfrog", **options):
    return [(spot.kind, spot.table) for spot in la.replay(log, rules, **options).blind_spots]


@pytest.mark.parametrize(("opponents", "found"), [("bcdbcd", True), ("bcdbc", False), ("bcbcbc", False)])
def test_one_players_export_has_six_games_against_three_opponents(opponents, found):
    log = build([game("a", other, day) for day, other in enumerate(opponents)], **NO_VACATIONS)
    assert (("one_player", "games") in spots(log)) == found


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        (range(60), []),
        ([*range(30), *range(37, 60)], [("gap", "games")]),
        ([*range(20), *range(22, 30), *range(33, 40), *range(44, 50), *range(56, 90)], []),  # lulls of every length
        ([*range(20), *range(22, 30), *range(33, 40), *range(44, 50), *range(57, 90)], [("gap", "games")]),
        ([*range(10), *range(17, 27)], []),  # too few games for a rate
        ([day for day in range(90) if day % 7 < 5], []),  # the ladder rests at weekends
    ],
)
def test_a_gap_is_a_silence_that_the_rate_does_not_explain(days, expected):
    assert spots(build(steady(days), **NO_VACATIONS)) == expected


def test_a_gap_is_named_in_a_warning_and_in_coverage_unless_the_log_is_complete():
    log, words = build(steady([*range(30), *range(37, 60)])), "falls silent from 2024-01-31 to 2024-02-07"
    with pytest.warns(la.LadderWarning, match=words):
        audit = audit_one("rechallenge", log, "itsyourturn")
    assert words in audit.coverage["reason"].item()
    assert spots(log, complete=True) == []


@pytest.mark.parametrize(("rush", "expected"), [(40, []), (10, [("gap", "games")])])
def test_a_pause_is_no_gap_while_a_new_ladder_is_full_of_its_first_games(rush, expected):
    starts = [4 * n / rush for n in range(rush)] + [14 + n / 2 for n in range(160)]
    ends = [min(at + 10 + n % 13, 94) for n, at in enumerate(starts)]
    games = [game(str(n % 7), str(7 + n % 9), at + HOUR / 7, ends[n], "1/2-1/2") for n, at in enumerate(starts)]
    assert spots(build(games, **NO_VACATIONS)) == expected


def test_a_clubs_summer_is_no_gap():
    assert spots(build(steady([*range(30), *range(90, 120)]), **NO_VACATIONS), "dgcc") == []


@pytest.mark.parametrize(("last_day", "expected"), [(20, [("cut", "vacations")]), (58, [])])
def test_a_side_table_is_cut_if_it_stops_early_by_its_own_rate(last_day, expected):
    away = [vacation("6", day, day + 1) for day in range(0, last_day, 2)]
    assert spots(build(steady(range(60)), vacations=away)) == expected


def test_rungs_are_in_doubt_from_a_gap_to_the_next_full_table():
    too_far = [game("6", "1", day, day + HOUR, "0-1") for day in (10.25, 40.25, 55.25)]
    log = build(too_far + steady([*range(30), *range(37, 60)]), numbered(6), standings=published(50.2, numbered(6)))
    assert flagged("challenge-range", log, "leapfrog", {"challenge_range": 4}) == ["breach g1", "lead g2", "breach g3"]


def test_a_partial_export_still_proves_what_its_own_rows_show():
    log = build([game("6", "1", 0, 1, "0-1"), game("6", "1", 2, 3, "0-1")], numbered(6))
    settings = {"challenge_range": 4, "rechallenge_wait": "7 days"}
    assert flagged("challenge-range", log, "leapfrog", settings) == ["breach g1", "breach g2"]
    assert flagged("challenge-range", log, "leapfrog", settings, partial=True) == ["lead g1", "lead g2"]
    assert flagged("rechallenge", log, "leapfrog", settings, partial=True) == ["breach g2"]


def test_partial_on_the_command_line(cli):
    audit = ["audit", "sample_data/yahoo", "--rules", "yahoo", "--select", "delinquent-defense", "--format", "json"]
    assert cli(*audit).code == 1
    code, out, _ = cli(*audit, "--partial")
    assert (code, json.loads(out)["coverage"][0]["status"]) == (0, "partial")
    assert "--complete and --partial disagree" in cli(*audit, "--partial", "--complete").err


@pytest.mark.parametrize(("day", "severity"), [(20, "breach"), (40, "lead")])
def test_a_users_check_needs_only_to_name_the_table_that_it_relies_on(day, severity):
    @la.check("absent", "breach", relies_on=["games"])
    def absent(history):
        """Flag a player who has not played."""
        return pl.DataFrame({"player": ["6"], "at": [moment(day)], "message": ["6 has not played"]})

    audit = la.audit(build(steady([*range(30), *range(37, 60)]), numbered(6)), "swap", checks=[absent], select="absent")
    assert audit.findings["severity"].to_list() == [severity]
