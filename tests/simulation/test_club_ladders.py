"""What the rules of club ladders provide for does happen, and the replay makes the same of it."""

from datetime import timedelta

import polars as pl
import pytest

import ladder_audit as la
from tests.simulation.verdicts import BY_PEOPLE, STRICT_CLUB, missed, unplanted


def replayed(rules, **arguments):
    """A history whose last table but one the replay gives unaided, and in which only the planted faults are found."""
    made = la.simulate(rules, standings=True, **arguments)
    tables = dict(made.tables)
    published = tables.pop("standings")
    audit = la.audit(la.load(tables), rules, ignore=BY_PEOPLE, complete=True)
    at = published["at"].unique().sort()[-2]
    assert audit.history.standings(at=at)["player"].to_list() == published.filter(at=at)["player"].to_list()
    assert missed(made.planted, audit.findings) == unplanted(made.planted, audit.findings) == []
    return made, audit


def test_a_club_declines_plays_by_appointment_and_lets_challenges_expire():
    made, audit = replayed("club", faults={"unanswered-challenge": 2, "overdue-game": 2, "challenge-range": 2})
    games, challenges = made.tables["games"], made.tables["challenges"]
    assert set(challenges["response"]) == {"accepted", "declined", None}
    assert "forfeit" in games["termination"]
    played = challenges.join(games, on="game_id")
    assert (played["started_at"] - played["responded_at"]).median() > timedelta(days=3)
    assert "join" not in made.tables["events"]["kind"]
    assert set(games["player1"]) - set(made.tables["players"]["player"])
    notes = {"played after the deadline", "the challenge was never played", "challenged too far down"}
    assert notes <= set(made.planted["note"])
    assert audit.findings.filter(pl.col("severity") != "notice").height == made.planted.height


def test_vacations_put_deadlines_off_and_idle_players_drop():
    made, audit = replayed(STRICT_CLUB)
    played = made.tables["challenges"].join(made.tables["games"], on="game_id")
    assert (played["ended_at"] - played["issued_at"]).max() > timedelta(days=14)
    assert set(audit.findings["check"]) == {"idle-drop"}


def test_both_roles_time_out_and_a_leavers_games_are_void():
    made, _ = replayed("dgs", days=90)
    games, leavers = made.tables["games"], made.tables["events"].filter(kind="leave")["player"]
    assert set(games.filter(termination="timeout")["result"]) == {"1-0", "0-1"}
    assert "1/2-1/2" in games["result"]
    assert set(games.filter(result="*")["player2"]) & set(leavers)


def test_cancelled_games_count_and_removed_players_play_on():
    made, audit = replayed("ogs")
    assert set(made.tables["games"].filter(result="void")["cancelled_result"]) == {"1-0", "0-1"}
    assert audit.history.games.drop_nulls("ended_at").filter(pl.col("rung1_end").is_null()).height


@pytest.mark.parametrize("reentry", ["any_game", "join"])
def test_a_leavers_games_are_played_on_and_idle_months_end_at_the_bottom(reentry):
    changes = {"on_leave": "play_on", "reentry": reentry, "idle_drop": "bottom", "idle_period": "month"}
    made, audit = replayed({"extends": "dgs", "tz": "America/Chicago", **changes}, players=12, faults="idle-drop")
    [(at, leaver)] = made.tables["events"].filter(kind="leave").select("at", "player").rows()
    assert made.tables["games"].filter(pl.col("ended_at") > at, player2=leaver).height
    assert (leaver in audit.history.standings()["player"].to_list()) == (reentry == "any_game")
