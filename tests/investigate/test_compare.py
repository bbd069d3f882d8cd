import json

import polars as pl
import pytest

import ladder_audit as la
from tests.investigate.keeper import day, log_of, table


def gains(result, place=1):
    rows = result.standings.filter(
        pl.col("scenario") == result.scenarios["scenario"][place], pl.col("gain").ne_missing(0)
    )
    return dict(rows.select("player", "gain").rows())


def test_rule_sets_differ_even_where_a_published_table_would_hide_it():
    result = la.compare(log_of(["di ada"], standings=table(day(2), "di ada bo cy ed")), ["leapfrog", "swap"])
    assert gains(result) == {"bo": 1, "cy": 1, "ada": -2}
    assert result.scenarios.select("gainers", "losers").row(1) == (2, 1)
    assert result.findings.select("effect", "check").rows() == [("new", "standings-mismatch")]


def test_a_voided_game_stays_void_despite_its_correction():
    log = log_of(["cy ada", "ed di"], corrections=[{"game_id": "g1", "result": "1-0", "at": day(3)}])
    assert gains(la.compare(log, "leapfrog", void_games="g1")) == {"ada": 1, "bo": 1, "cy": -2}
    assert la.replay(log, "leapfrog").standings()["player"][0] == "cy"


def test_a_voided_account_takes_back_the_rating_that_it_fed():
    result = la.compare(log_of(["bo sock", "bo sock", "ada cy"], None), "elo", void_players="sock")
    assert gains(result) == {"ada": 1, "bo": -1, "sock": None}
    assert result.standings.filter(pl.col("player") == "bo")["score"][1] == 1500


def test_findings_that_rest_on_an_assumed_reading_are_named():
    games = [
        {"pair": pair, "challenger": pair[:3].strip(), "started_at": day(n)}
        for n, pair in enumerate(["bo ada", "ada bo"])
    ]
    result = la.compare(
        log_of(games, "ada bo cy di ed flo"),
        {"extends": "leapfrog", "rechallenge_wait": "7d", "assumed": ["rechallenge_by"]},
    )
    assert result.findings.select("scenario", "effect", "check").rows() == [
        ("rechallenge_by=same_challenger", "gone", "rechallenge")
    ]
    assert "depend on an assumed reading: 1 of 1" in result.summary


def test_a_reading_with_no_alternative_is_said_to_be_untried():
    assert any("base_table" in caution for caution in la.compare(log_of(["bo ada"]), "squadleader").cautions)


@pytest.mark.parametrize(
    ("asked", "words"), [({}, "nothing to compare"), ({"void_games": ["g11"]}, "Did you mean 'g1'")]
)
def test_a_bad_request_is_refused(asked, words):
    with pytest.raises(la.LadderError, match=words):
        la.compare(log_of(["bo ada"]), "leapfrog", **asked)


def test_the_command_takes_several_rule_sets_and_trials(cli, tmp_path):
    (tmp_path / "games.csv").write_text("winner,loser\nada,bo\nbo,cy\ncy,ada\n")
    asked = ("--rules", "elo", "--rules", "dgcc", "--rules", "elo", "--try", "k=16", "--void-player", "cy")
    code, out, _ = cli("compare", tmp_path, *asked, "--format", "json")
    assert code == 0
    assert [one["scenario"] for one in json.loads(out)["scenarios"]] == [
        "elo",
        "dgcc",
        "elo (2)",
        "elo k=16",
        "without cy",
    ]
