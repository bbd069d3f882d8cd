import json
from pathlib import Path

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.checks.catalog import CHECKS
from tests.builders import build, event, game, moment
from tests.simulation.verdicts import STRICT_CLUB

CASES = Path(__file__).parents[1] / "cases"
CASE_CHECKS = {
    "yahoo": "rematch-limit,delinquent-defense,inactive-player",
    "itsyourturn": "rechallenge,challenge-range,challenge-cap,accept-cap,concurrent-pair,challenged-on-vacation,"
    "vacation-quota,vacation-too-short",
    "dgcc": "recent-opponent,color-alternation",
}
GAMES = [game("a", "b", 0, 1), game("b", "a", 2, 3), game("c", "a", 4, 5, "0-1", plies=3)]


@pytest.mark.parametrize("name", CASE_CHECKS)
def test_cases_give_their_findings(name):
    found = la.audit(la.load(CASES / name / "log"), name, select=CASE_CHECKS[name]).findings
    subjects = {
        (check, None, games[0]) if games else (check, players[0], None)
        for check, players, games in found.select("check", "players", "games").rows()
    }
    assert subjects == set(pl.read_csv(CASES / name / "findings.csv").rows())
    assert found["id"].is_unique().all()


def test_json_has_the_documented_fields():
    data = json.loads(la.audit(build(GAMES), "itsyourturn").to_json())
    assert list(data) == [
        "schema_version",
        "tool",
        "incomplete",
        "rules",
        "as_of",
        "findings",
        "coverage",
        "input",
        "options",
        "settings",
    ]
    assert (data["as_of"], data["rules"]["name"]) == ("2024-01-06T12:00:00Z", "itsyourturn")
    assert list(data["findings"][0]) == [
        "id",
        "check",
        "severity",
        "ladder",
        "at",
        "players",
        "games",
        "message",
        "responsible",
        "source",
        "evidence",
    ]
    assert {"check": "vacation-quota", "status": "not_checked", "reason": "the log has no vacations table"} in data[
        "coverage"
    ]


def test_ids_survive_a_longer_reordered_export_and_a_rename():
    def ids(games, **tables):
        return set(
            la.audit(build(games, drop=["game_id"], **tables), "itsyourturn", select="rechallenge").findings["id"]
        )

    longer = ids([game("a", "c", 6, 7), *GAMES[::-1]], events=[event(8, "b", "rename", "bee")])
    assert len(longer) == 2
    assert ids(GAMES) < longer


def test_as_of_uses_only_what_was_known():
    assert la.audit(build(GAMES), "itsyourturn", select="rechallenge", as_of=moment(1.9)).findings.is_empty()
    assert la.audit(build(GAMES), "itsyourturn", select="rechallenge", as_of=moment(2)).findings.height == 1


def test_select_ignore_and_ladder():
    log = build([*(row | {"ladder": "x"} for row in GAMES), game("a", "b", ladder="y")])
    assert "rechallenge" not in la.audit(log, "itsyourturn", ignore=["rechallenge"]).coverage["check"]
    assert [la.audit(log, "itsyourturn", select="rechallenge", ladder=name).findings.height for name in "xy"] == [1, 0]
    assert la.audit(log, "elo", select="rechallenge").coverage.row(0)[1:] == (
        "not_checked",
        "the rule set has no such rule; set rechallenge_wait",
    )
    with pytest.raises(la.LadderError, match="Did you mean 'rechallenge'"):
        la.audit(log, "itsyourturn", select="rechalenge")


def test_a_rule_applies_only_to_the_ladders_that_have_it():
    games = [row | {"ladder": name} for name in "xy" for row in GAMES]
    log = build(games, ladders=[{"ladder": "y", "rechallenge_wait": "7 days"}])
    assert la.audit(log, "leapfrog", select="rechallenge").findings["ladder"].to_list() == ["y"]


@la.check("quick-game", "lead", needs=["games.plies"])
def quick_game(history):
    """Flag games of under five plies."""
    return history.games.filter(pl.col("plies") < 5).select(
        "game_id", "player1", "player2", "plies", at="ended_at", message=pl.lit("very short")
    )


def test_a_users_own_check():
    (finding,) = la.audit(build(GAMES), "elo", checks=[quick_game], select="quick-game").to_dict()["findings"]
    assert (finding["games"], finding["players"], finding["ladder"], finding["evidence"]) == (
        ["g3"],
        ["c", "a"],
        "main",
        {"plies": 3},
    )
    assert la.audit(build(GAMES[:2]), "elo", checks=[quick_game]).coverage.row(-1) == (
        "quick-game",
        "not_checked",
        "the log has no games.plies",
    )
    with pytest.raises(la.LadderError, match="`message` column"):
        la.audit(build(GAMES), "elo", checks=[la.check("mute", "lead")(lambda history: history.games)])


def test_names_stay_text_in_a_notebook():
    page = la.audit(build(GAMES), {"extends": "itsyourturn", "name": "<script>"})._repr_html_()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


EVERY_LIMIT = {
    name: value
    for rules in (STRICT_CLUB, "dgcc", "squadleader", "netchess", "yahoo", "itsyourturn")
    for name, value in la.rule_set(rules).settings.model_dump(exclude_defaults=True).items()
}


@pytest.mark.slow
@pytest.mark.parametrize("movement", ["swap", "elo", "club_points"])
@pytest.mark.parametrize(
    "lacking", [{}, {"dates": True}, {"drop": ["started_at"]}, {"drop": ["started_at", "ended_at"]}, {"as_of": -9}]
)
def test_every_limit_combines_with_any_movement_on_any_log(movement, lacking):
    extras = {
        "white": "a",
        "color_chooser": "a",
        "termination": "timeout",
        "agreed_at": 1,
        "dice_server": False,
        "training": True,
        "time_control": "G/5",
        "kind": "ladder",
    }
    log = build(
        [*(row | extras for row in GAMES), game("a", "c", 5, result="*", last_contact_at=5)],
        vacations=[{"player": "a", "started_at": 1, "ended_at": None}],
        moves=[{"game_id": "g1", "player": "a", "at": 0.5}],
        challenges=[{"issued_at": 1, "challenger": "b", "defender": "a", "response": "declined"}],
        events=[event(0, "a", kind) for kind in ("member_end", "waitlist_join", "sign_in")],
        corrections=[{"game_id": "g2", "result": "void"}],
        **{name: value for name, value in lacking.items() if name != "as_of"},
    )
    rules = EVERY_LIMIT | {"movement": movement, "move_hours": 1, "members_only": True}
    result = la.audit(log, rules, as_of=moment(lacking["as_of"]) if "as_of" in lacking else None)
    assert result.coverage["check"].to_list() == [check.name for check in CHECKS]
    assert result.findings["message"].null_count() == 0
    assert result.history.standings().height == (0 if "as_of" in lacking else 3)
