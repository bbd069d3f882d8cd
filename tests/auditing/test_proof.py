"""What a log can prove: a breach needs known rungs, and what was not checked says so."""

from pathlib import Path

import polars as pl
import pytest

import ladder_audit as la
from tests.builders import HOUR, audit_one, build, event, flagged, game, moment, numbered, published, status

RANGE, NEAR = "challenge-range", {"extends": "leapfrog", "challenge_range": 2}
JOINS = [event(-1, player, "join") for player in numbered(6)]
DRAW = "1/2-1/2"


def far(at):
    return game("6", "1", at, at + HOUR, DRAW)


def test_rungs_are_known_from_an_opening_order_or_the_users_word():
    assert flagged(RANGE, build([far(0)], numbered(6)), NEAR) == ["breach g1"]
    log = build([far(0)], events=JOINS)
    assert flagged(RANGE, log, NEAR, complete=True) == ["breach g1"]
    (finding,) = audit_one(RANGE, log, NEAR).findings.to_dicts()
    assert finding["severity"] == "lead"
    assert "--complete" in finding["message"]
    assert (status(RANGE, log, NEAR), status(RANGE, log, NEAR, complete=True)) == ("partial", "checked")


def test_the_last_90_days_alone_give_no_range_breach():
    games = pl.read_csv(Path(__file__).parents[1] / "cases/itsyourturn/log/games.csv", try_parse_dates=True)
    recent = games.filter(pl.col("started_at") >= pl.col("ended_at").max().dt.offset_by("-90d"))
    assert set(audit_one(RANGE, la.load(recent), "itsyourturn").findings["severity"]) == {"lead"}


def test_a_full_table_makes_rungs_known_from_then_on():
    log = build([game("3", "4", 0), far(1), far(3)], standings=published(2, numbered(6)))
    assert flagged(RANGE, log, NEAR) == ["breach g3"]


def test_a_top_table_does_not():
    log = build([far(1), far(3)], events=JOINS, standings=published(2, numbered(5)))
    assert flagged(RANGE, log, NEAR) == ["lead g1", "lead g2"]


def test_a_mismatch_casts_doubt_back_to_the_last_table_and_on_to_the_next_full_one():
    tables = [*published(1, numbered(6)), *published(3, "132"), *published(5, "132456")]
    log = build([far(at) for at in (0, 2, 4, 6)], numbered(6), standings=tables)
    assert flagged(RANGE, log, NEAR) == ["breach g1", "lead g2", "lead g3", "breach g4"]


def test_an_audit_resumes_from_a_full_table_but_a_plain_replay_does_not():
    log = build([game("1", "2", 0), far(3)], numbered(6), standings=published(1, "162345"))
    assert flagged(RANGE, log, NEAR) == []
    assert la.replay(log, NEAR).standings()["player"].to_list() == numbered(6)


def test_from_opens_at_a_table_and_keeps_games_open_across_it():
    log = build([far(0), game("4", "3", 0.5, 3), far(4)], standings=published(2, numbered(6)))
    assert la.replay(log, NEAR, from_table="2024-01-03").standings()["player"].to_list() == list("124356")
    assert flagged(RANGE, log, NEAR, from_table=moment(2)) == ["breach g3"]
    with pytest.raises(la.LadderError, match="nearest are at 2024-01-03T12:00:00Z"):
        la.replay(log, NEAR, from_table="2024-01-02")


def test_a_skipped_row_ends_what_is_known():
    log = build(
        [far(0), game("2", "3", 1, result="banana"), far(2), far(4)],
        numbered(6),
        standings=published(3, numbered(6)),
        options={"skip_bad_rows": True},
    )
    assert flagged(RANGE, log, NEAR) == ["breach g1", "lead g3", "breach g4"]
    assert audit_one(RANGE, log, NEAR).to_dict()["incomplete"] is True


def test_players_are_not_blamed_for_rungs_that_a_later_correction_changed():
    corrections = [{"game_id": "g1", "result": "0-1", "at": 3}]
    log = build(
        [game("4", "2", 0), game("4", "1", 1, 2, DRAW), game("4", "1", 4, 5, DRAW)],
        numbered(6),
        corrections=corrections,
    )
    assert flagged(RANGE, log, NEAR) == ["breach g3"]


def test_results_on_one_bare_date_leave_the_order_unknown():
    """In the other order, 3 ends above 4, which is then in range of 5. The top and the bottom are never in range."""
    games = [far(0), game("3", "2", 1, 2), game("4", "3", 1, 2 + HOUR), far(5), game("5", "4", 6, 7, DRAW)]
    assert flagged(RANGE, build(games, numbered(6), dates=True), NEAR) == ["breach g1", "breach g4", "lead g5"]
    assert flagged(RANGE, build(games, numbered(6)), NEAR) == ["breach g1", "breach g4", "breach g5"]
    assert flagged(RANGE, build([far(0)], numbered(6), drop=["started_at"]), NEAR) == ["lead g1"]


def test_a_check_that_flags_most_players_warns_of_the_rule_set():
    with pytest.warns(la.LadderWarning, match="may not fit this log"):
        la.audit(build([game("a", "b", 0), game("a", "b", 1), game("b", "a", 2)]), "itsyourturn", select="rechallenge")


def test_the_lone_time_of_an_open_game_is_not_known_to_be_its_start():
    games = [game("c", "d", 0), game("a", "b", 3, result="*") | {"ended_at": 3}, game("a", "b", 4, result="*")]
    log = build(games, drop=["started_at"], vacations=[{"player": "b", "started_at": 1, "ended_at": 9}])
    assert flagged("challenged-on-vacation", log, "itsyourturn") == ["lead g2", "lead g3"]
    assert status("challenge-cap", log, "itsyourturn") == "not_checked"


def test_a_table_published_before_a_correction_does_not_settle_the_rungs_after_it():
    tables = {"corrections": [{"game_id": "g1", "result": "0-1", "at": 3}], "standings": published(1, "142356")}
    assert flagged(RANGE, build([game("4", "2", 0), game("2", "6", 4, 5, DRAW)], numbered(6), **tables), NEAR) == [
        "lead g2"
    ]


def test_tables_that_show_unseen_games_ending_settle_nothing_until_those_must_be_over():
    games = [game("1", "2", 0, 5, DRAW), far(3), far(12)]
    steady = [*published(1, "123456"), *published(2, "123456"), *published(11, "123456")]
    assert flagged(RANGE, build(games, standings=steady), NEAR) == ["breach g2", "breach g3"]
    shifting = [*published(1, "123456"), *published(2, "132456"), *published(11, "132456")]
    assert flagged(RANGE, build(games, standings=shifting), NEAR) == ["lead g2", "breach g3"]
