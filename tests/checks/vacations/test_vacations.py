from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import HOUR, SECOND, audit_one, build, flagged, game, moment, order_after, status, vacation

IYT = "itsyourturn"
GAMES = [game("a", "b", 0, 1), game("c", "b", 799, 800)]


def away(*spans, **options):
    return build(GAMES, ["a", "b", "c"], vacations=[vacation("a", *span) for span in spans], **options)


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        (115, []),
        (120, []),
        (120 + SECOND, ["notice a"]),
        (120 + HOUR, ["notice a"]),
        (120 + HOUR + SECOND, ["breach a"]),
    ],
)
def test_vacation_quota(end, expected):
    assert flagged("vacation-quota", away((10, 20), (100, end)), IYT) == expected


def test_the_window_rolls():
    assert flagged("vacation-quota", away((10, 40), (375, 405)), IYT) == []
    assert audit_one("vacation-quota", away((10, 40), (373, 380)), IYT).findings["at"].to_list() == [moment(373)]


def test_overlapping_rows_are_one_vacation():
    assert flagged("vacation-quota", away((10, 35), (20, 40), (10, 35)), IYT) == []
    assert flagged("vacation-too-short", away((400, 401), (401, 402)), IYT) == []


def test_an_open_vacation_runs_to_the_end_of_the_log_and_no_further_as_proof():
    assert audit_one("vacation-quota", away((700, None)), IYT).findings["at"].to_list() == [moment(730)]
    assert flagged("vacation-quota", away((780, None)), IYT) == []
    assert flagged("vacation-quota", away((780, None)), IYT, as_of=moment(900)) == ["lead a"]
    assert flagged("vacation-quota", away((10, 60)), IYT, as_of=moment(39)) == []


@pytest.mark.parametrize(("end", "expected"), [(40, []), (41, ["lead a"]), (42, ["breach a"])])
def test_quota_with_bare_dates(end, expected):
    assert flagged("vacation-quota", away((10, end), dates=True), IYT) == expected


def test_quota_coverage():
    assert status("vacation-quota", build(GAMES), IYT) == "not_checked"
    assert status("vacation-quota", away((10, 20)), IYT) == "checked"
    short = build([game("a", "b", 0, 90)], ["a", "b"], vacations=[vacation("a", 10, 20)])
    assert status("vacation-quota", short, IYT) == "partial"
    assert status("vacation-quota", short, IYT, complete=True) == "checked"


@pytest.mark.slow
@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 60), st.integers(1, 8)), min_size=1, max_size=8))
def test_quota_agrees_with_counting_days(spans):
    days = {start + day for start, length in spans for day in range(length)}

    def total(now):
        return sum(now - 20 <= day < now for day in days)

    expected = []
    for start in sorted(day for day in days if day - 1 not in days):
        end = next(day for day in range(start, 99) if day not in days)
        if total(end) > 6:
            expected.append(moment(next(now for now in range(start, end + 1) if total(now) >= 6)))
    limits = {"vacation_quota": timedelta(days=6), "vacation_window": "20d"}
    log = away(*((start, start + length) for start, length in spans))
    assert audit_one("vacation-quota", log, IYT, limits).findings["at"].to_list() == expected


def test_passing_the_quota_can_remove():
    rules = {"extends": IYT, "over_quota": "removed"}
    assert order_after(away((10, 40)), rules) == ["a", "c", "b"]
    assert order_after(away((10, 41)), rules) == ["c", "b"]


@pytest.mark.parametrize(("end", "expected"), [(15, []), (12, []), (12 - SECOND, ["breach a"])])
def test_vacation_too_short(end, expected):
    assert flagged("vacation-too-short", away((10, end)), IYT) == expected


def test_a_forced_return_is_not_too_short():
    assert flagged("vacation-too-short", away((10, 39), (50, 51)), IYT) == []
    assert flagged("vacation-too-short", away((10, 39 - SECOND), (50, 51)), IYT) == ["breach a"]


def test_unseen_vacations_could_have_forced_the_return():
    log = build(GAMES, vacations=[vacation("a", 10, 11), vacation("b", 500, 501)])
    assert flagged("vacation-too-short", log, IYT) == ["lead a", "breach b"]
    assert flagged("vacation-too-short", away((500, 501), dates=True), IYT) == ["breach a"]


@pytest.mark.parametrize(
    ("at", "expected"), [(2 - SECOND, []), (2, ["breach g1"]), (5 - SECOND, ["breach g1"]), (5, [])]
)
def test_move_on_vacation(at, expected):
    moves = [{"game_id": "g1", "player": player, "at": when} for player, when in (("a", at), ("b", 3))]
    assert (
        flagged("move-on-vacation", build([game("a", "b", 0, 9)], vacations=[vacation("a", 2, 5)], moves=moves), IYT)
        == expected
    )
