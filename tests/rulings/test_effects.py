"""What a ruling does to the replay and to the findings."""

import json

import polars as pl
import pytest

import ladder_audit as la
from tests.builders import build, event, flagged, game, moment, order_after, published

ORDER = ["a", "b", "c", "d", "e"]
RANGE = {"extends": "leapfrog", "challenge_range": 2}


def ruling(at, penalty=None, decision="upheld", **more):
    return {"at": at, "decision": decision, "penalty": penalty} | more


@pytest.mark.parametrize(
    ("penalty", "order"),
    [
        ("drop 1", "bacde"),
        ("Dropped 3 places", "bcdae"),
        ("drop 99", "bcdea"),
        ("bottom", "bcdea"),
        ("remove", "bcde"),
        (None, "abcde"),
    ],
)
def test_a_penalty_moves_its_player_at_its_time(penalty, order):
    log = build([game("e", "d", 0, result="0-1")], ORDER, rulings=[ruling(5, penalty, player="a", note="rude")])
    history = la.replay(log, "leapfrog")
    assert "".join(history.standings()["player"]) == order
    assert history.standings(moment(4))["player"].to_list() == ORDER
    assert order_after(log, "leapfrog", as_of=moment(4)) == ORDER
    assert history.moves.filter(cause="ruling")["note"].to_list() == (["rude"] if penalty else [])


def test_later_games_start_from_the_rungs_after_a_penalty():
    log = build([game("e", "d", 0, result="0-1"), game("a", "c", 9)], ORDER, rulings=[ruling(5, "bottom", player="a")])
    assert order_after(log, "leapfrog") == ["b", "a", "c", "d", "e"]


def test_a_penalty_on_a_bare_date_follows_that_days_games():
    log = build([game("c", "a", 0)], ORDER, dates=True, rulings=[ruling(0, "drop 1", player="c")])
    assert order_after(log, "leapfrog") == ["a", "c", "b", "d", "e"]


@pytest.mark.parametrize(
    ("penalties", "order"),
    [(["void"], "abcde"), (["reverse"], "abcde"), (["reverse", "reverse"], "cabde"), (["reverse", "void"], "abcde")],
)
def test_void_and_reverse_correct_a_game_and_are_no_restored_game(penalties, order):
    rulings = [ruling(5 + day, penalty, game_id="g1") for day, penalty in enumerate(penalties)]
    slip = {"at": 1.5, "game_id": "g1", "result": "1-0", "kind": "clerical"}  # or the check would not run
    log = build([game("c", "a", 0, 1, termination="timeout")], ORDER, rulings=rulings, corrections=[slip])
    assert "".join(order_after(log, "leapfrog")) == order
    assert "".join(order_after(log, "leapfrog", as_of=moment(3))) == "cabde"
    assert flagged("restored-game", log, "leapfrog", {"results_final": True}) == []


def test_voiding_an_open_game_closes_it_at_the_ruling():
    games = [game("c", "a", 0, result="*"), game("c", "b", 2, 2), game("c", "d", 6, 6)]
    log = build(games, ORDER, rulings=[ruling(4, "void", game_id="g1")])
    assert flagged("challenge-cap", log, "leapfrog", {"challenge_cap": 1}) == ["breach g2"]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (ruling(5, "reverse", game_id="g1"), "no winner cannot be reversed"),
        (ruling(5, "drop 2", player="e"), "this penalty moves nobody"),
        (ruling(5, finding="abcdef123"), "no finding has the id 'abcdef123'"),
    ],
)
def test_a_ruling_that_does_nothing_is_a_warning(row, said):
    audit = la.audit(build([game("c", "a", result="1/2-1/2")], ORDER, rulings=[row]), "leapfrog")
    assert [warning for warning in audit.warnings if said in warning and "line" in warning]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (ruling(5, "fine"), "not a known penalty"),
        (ruling(5, "drop 0", player="a"), "not a known penalty"),
        (ruling(5, "void"), "needs a game"),
        (ruling(5, "bottom"), "needs a player"),
        (ruling(5, "void", game_id="g9"), "g9"),
        (ruling(5, decision="maybe"), "maybe"),
    ],
)
def test_a_bad_ruling_is_a_bad_row(row, said):
    with pytest.raises(la.BadRowsError, match=said):
        build([game("c", "a")], ORDER, rulings=[row])


def test_a_penalty_with_no_ladder_goes_by_its_game_or_else_falls_on_each_of_the_players():
    games = [game("b", "a", ladder="x"), game("b", "a", ladder="y")]
    for more, order in (({}, "abab"), ({"game_id": "g2"}, "baab"), ({"ladder": "x"}, "abba")):
        log = build(games, rulings=[ruling(5, "bottom", player="b", **more)])
        assert "".join(order_after(log, "leapfrog")) == order


@pytest.mark.parametrize("table", ["rulings", "corrections"])
def test_a_game_is_judged_on_the_rungs_that_players_saw(table):
    """c's win put a on rung 2 and b on rung 3, so e could reach b, and d could not reach c."""
    games = [game("c", "a", 0), game("e", "b", 1, result="0-1"), game("d", "c", 2, result="0-1"), game("e", "b", 9)]
    void = ruling(5, "void", game_id="g1") if table == "rulings" else {"at": 5, "game_id": "g1", "result": "void"}
    before = la.audit(build(games, ORDER), RANGE, select="challenge-range").findings
    after = la.audit(build(games, ORDER, **{table: [void]}), RANGE, select="challenge-range").findings
    assert after.select("severity", pl.col("games").list.first()).rows() == [("breach", "g3"), ("breach", "g4")]
    assert after.select(before.columns).head(1).equals(before)


def test_voiding_the_offending_game_leaves_its_finding_a_breach():
    games, rules = [game("b", "a", 0), game("a", "b", 3)], {"extends": "leapfrog", "rechallenge_wait": "7 days"}
    [id] = la.audit(build(games, ORDER), rules).findings["id"]
    audit = la.audit(build(games, ORDER, rulings=[ruling(5, "void", game_id="g2", finding=id, note="too soon")]), rules)
    assert audit.findings.select("id", "severity", "decision", "note").rows() == [(id, "breach", "upheld", "too soon")]
    assert audit.findings["message"][0].endswith("Upheld on 2024-01-06, and the flagged game is void: too soon")


def test_tables_published_before_and_after_a_ruling_both_match():
    tables = published(2, "cabde") + published(6, "abcde") + published(9, "bcdea")
    rulings = [ruling(5, "void", game_id="g1"), ruling(8, "bottom", player="a")]
    log = build([game("c", "a"), game("e", "d", 7, result="0-1")], ORDER, standings=tables, rulings=rulings)
    assert flagged("standings-mismatch", log, "leapfrog") == []


@pytest.fixture
def decided(tmp_path):
    """A folder whose one breach was dismissed, and whose top player was then dropped."""
    (tmp_path / "players.csv").write_text(
        "player,rank\n" + "".join(f"{name},{at}\n" for at, name in enumerate(ORDER, 1))
    )
    (tmp_path / "games.csv").write_text("id,started_at,challenger,defender,result\n1,2024-01-05T10:00Z,e,a,1-0\n")
    audit = la.audit(tmp_path, RANGE)
    la.add_ruling(audit, "dismissed", finding=audit.findings["id"][0][:6], note="both agreed", at="2024-01-07")
    la.add_ruling(audit, "upheld", player="e", penalty="drop 2", note="late fee", at="2024-01-08")
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown", "junit", "sarif", "github"])
def test_a_ruled_finding_fails_no_gate_and_every_format_shows_the_ruling(decided, cli, form):
    outcome = cli("audit", decided, "--rules", "leapfrog", "--set", "challenge_range=2", "--format", form)
    assert (outcome.code, "both agreed" in outcome.out, "ismissed" in outcome.out) == (0, True, True)
    if form == "json":
        assert [one["severity"] for one in json.loads(outcome.out)["findings"]] == ["breach"]
    la.audit(decided, RANGE).assert_clean("notice")


def test_the_note_goes_with_the_move_and_every_view_gives_one_ranking(decided, tmp_path):
    audit = la.audit(decided, RANGE)
    explained = la.explain(audit, "e")
    assert "late fee" in explained.changes["why"][-1]
    assert "late fee" in explained.summary
    assert "late fee" in la.explain(audit, "a").changes["why"][-1]
    assert audit.history.trajectory("e").select("rung", "note").row(-1) == (3, "late fee")
    assert (explained.totals["end"].item(), audit.history.standings().filter(player="e")["rank"].item()) == (3, 3)
    assert "late fee" in la.charts.trajectory(audit, "e").to_json()
    assert audit.sql("select note from ledger where cause = 'ruling'").item() == "late fee"


def test_a_ruling_long_after_the_log_runs_no_daily_check():
    rules = {"extends": "leapfrog", "inactivity": "30 days"}
    log = build(
        [game("b", "a")], ["a", "b"], events=[event(1, "c", "join")], rulings=[ruling(400, "drop 1", player="b")]
    )
    assert order_after(log, rules) == ["a", "b", "c"]


def test_batches_give_the_same_findings():
    games = [game("e", "a", 0, ladder=ladder) for ladder in "xy"] + [game("a", "e", 3, ladder="x")]
    log = build(games, ORDER, rulings=[ruling(2, "bottom", player="a", ladder="x"), ruling(5, "void", game_id="g2")])
    whole, batched = la.audit(log, RANGE), la.audit(log, RANGE, memory_limit="1GB")
    assert (whole.findings.height, batched.findings.equals(whole.findings)) == (3, True)
