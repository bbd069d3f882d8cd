import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ladder_audit as la
from ladder_audit.investigate.explaining import player_period, seats
from tests import builders
from tests.investigate.keeper import NAMES, day, log_of, random_games, table

MEASURES = {"elo": "rating", "squadleader": "rating", "dgcc": "points"}


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    seed=st.integers(0, 10_000),
    rules=st.sampled_from(["itsyourturn", "yahoo", "netchess", "swap", "cases", *MEASURES]),
    player=st.sampled_from(NAMES[:6]),
    period=st.tuples(st.integers(1, 240), st.integers(1, 240)).map(sorted),
    events=st.lists(
        st.tuples(st.integers(0, 240), st.sampled_from(NAMES[:6]), st.sampled_from(["leave", "move_to"])), max_size=4
    ),
)
def test_the_changes_add_up_to_the_net_change(seed, rules, player, period, events):
    tables = {"games": random_games(seed, 36, players=6, draws=0.2)}
    if events:
        tables["events"] = [{"at": day(0, at), "player": who, "kind": kind, "value": "2"} for at, who, kind in events]
    history = la.replay(la.load({name: pl.DataFrame(rows) for name, rows in tables.items()}), rules)
    before, since, until = day(0, period[0] - 0.001), day(0, period[0]), day(0, period[1])
    found = la.explain(history, player, since=since, until=until)
    start, end = (
        history.standings(at).filter(pl.col("player") == player)[MEASURES.get(rules, "rank")].first()
        for at in (before, until)
    )
    changes = found.changes
    assert changes["change"].sum() == pytest.approx(found.totals["net"].item())
    assert changes["before"][1:].to_list() == changes["after"][:-1].to_list()
    assert changes["why"].null_count() == 0
    if start is not None and end is not None:
        assert changes["change"].sum() == pytest.approx(end - start)
        assert found.totals.select("start", "end").row(0) == pytest.approx((start, end))


def test_i_won_so_why_did_i_move_down():
    history = la.replay(log_of(["cy di", "ed bo", "di ada"]), "leapfrog")
    found = la.explain(history, "CY", since="2024-01-02")
    assert found.changes.drop_nulls("before").select("before", "after", "own", "by", "game_id").rows() == [
        (3, 4, False, "ed", "g2"),
        (4, 5, False, "di", "g3"),
    ]
    for words in (
        "moved down despite winning",
        "pushed down 2 rungs",
        "ed beat bo on 2024-01-03",
        "already ahead when it ended",
    ):
        assert words in found.summary
    assert found.findings is None


def test_i_lost_first_place_without_losing():
    found = la.explain(la.replay(log_of(["bo ed"]), "itsyourturn"), "ada")
    assert "ada lost first place without losing: bo beat ed on 2024-01-02" in found.summary
    assert "without losing" not in la.explain(la.replay(log_of(["bo ada"]), "itsyourturn"), "ada").summary


def test_a_rated_player_is_told_who_passed_them():
    history = la.replay(log_of(["ada bo", "cy di", "cy ed"], None), "squadleader")
    found = la.explain(history, "ada", since=day(2))
    assert "went from place 1 to place 2" in found.summary
    assert "passed by cy" in found.summary
    assert "base 25, bonus 10, newcomer points 2" in la.explain(history, "ada").changes["why"][0]


def test_a_published_table_that_moved_the_player_is_a_cause():
    audit = la.audit(log_of(["ada bo"], "ada bo cy", standings=table(day(2), "cy ada bo")), "leapfrog")
    found = la.explain(audit, "cy")
    assert found.changes.select("after", "cause").row(-1) == (1, "published")
    assert found.findings["check"].to_list() == ["standings-mismatch"]
    assert found.cautions


def test_each_of_a_players_ladders_is_explained():
    games = [{"pair": "bo ada", "ladder": "A"}, {"pair": "ada bo", "ladder": "B"}, {"pair": "cy di", "ladder": "C"}]
    history = la.replay(log_of(games, None), "elo")
    assert la.explain(history, "ada").totals.select("ladder", "net").rows() == [("A", -16), ("B", 16)]
    assert la.explain(history, "ada", ladder="B").changes["game_id"].to_list() == ["g2"]


def test_a_log_with_no_times():
    history = la.replay(la.load(pl.DataFrame({"winner": ["ada", "bo"], "loser": ["bo", "ada"]})), "leapfrog")
    assert la.explain(history, "bo").changes.select("at", "after").rows() == [(None, 2), (None, 1)]
    assert la.explain(history, game=history.games["game_id"][1]).moved.height == 2
    with pytest.raises(la.LadderError, match="no times"):
        la.explain(history, "bo", since="2024-01-01")


def test_a_game_gives_its_rungs_whom_it_moved_and_its_source():
    games = [{"pair": "ed cy", "started_at": day(0), "ended_at": day(3)}, {"pair": "cy bo", "started_at": day(1)}]
    found = la.explain(la.audit(log_of(games), "leapfrog"), game="g1")
    assert found.players.select("player", "rung_start", "rung_end").rows() == [("ed", 5, 5), ("cy", 3, 2)]
    assert found.moved.rows() == [("cy", 2, 3, True), ("bo", 3, 4, False), ("di", 4, 5, False), ("ed", 5, 2, True)]
    assert found.game["counted"]
    assert f"line {found.game['source_line']}" in found.summary


@pytest.mark.parametrize(
    ("second", "tables", "words"),
    [
        ({"ended_at": day(1, 2)}, {}, "rematch too soon after game g1"),
        ({"counted": False}, {}, "marks it as not counted"),
        ({}, {"corrections": [{"game_id": "g2", "result": "void"}]}, "a correction made it void"),
    ],
)
def test_a_game_that_does_not_count_says_why(second, tables, words):
    audit = la.audit(log_of(["ed ada", {"pair": "ed ada"} | second], **tables), "cases")
    found = la.explain(audit, game="g2")
    assert not found.game["counted"]
    assert words in found.summary
    assert "against ada (game g2) does not count" in la.explain(audit, "ed").summary


def test_a_games_clock_shows_a_timeout_given_early():
    games = [{"pair": "bo ada", "started_at": day(0), "ended_at": day(1), "termination": "timeout"}]
    log = log_of(games, moves=[{"game_id": "g1", "player": "bo", "at": day(0, 1)}])
    found = la.explain(la.audit(log, la.rule_set("itsyourturn", move_hours=48), complete=True), game="g1")
    assert found.clock.select("player", "deadline", "late").row(-1) == ("ada", day(2, 1), False)
    assert "due 2024-01-03 13:00 UTC" in found.summary
    assert "wrongful-timeout" in found.findings["check"]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"player": "adda"}, "Did you mean 'ada'"),
        ({"game": "g11"}, "Did you mean 'g1'"),
        ({}, 'one player, game or finding to explain .player="NAME", game="ID"'),
        ({"game": "g1", "since": "2024-01-01"}, "only to a player. Leave out since=, until="),
        ({"player": "ada", "about": "holidays"}, "unknown topic"),
        ({"finding": "abcdef"}, "needs an audit"),
        ({"player": "ada", "since": "2024-02-01", "until": "2024-01-01"}, "before it starts"),
    ],
)
def test_a_bad_question_is_refused_with_the_remedy(asked, words):
    with pytest.raises(la.LadderError, match=words):
        la.explain(la.replay(log_of(["bo ada"]), "leapfrog"), **asked)


def test_names_stay_text_in_every_result():
    name = "<script>\x1b[31m{0}"
    log = log_of([f"{name} ada", "bo ada"], "ada bo", standings=table(day(3), f"ada bo {name}"))
    audit = la.audit(log, "leapfrog")
    for result in (
        *(la.explain(audit, name), la.explain(audit, game="g1"), la.challenges(audit, name)),
        *(la.reconcile(audit), la.compare(log, "leapfrog", "swap", void_players=name)),
    ):
        assert "&lt;script&gt;" in result._repr_html_()
        assert "<script>" not in result._repr_html_()
        assert "\x1b" not in str(result)
        assert json.loads(result.to_json()) == result.to_dict()


def test_the_record_leaves_out_games_that_did_not_count():
    games = ["ada bo", {"pair": "ada cy", "counted": False}, {"pair": "di ada", "counted": False}]
    summary = la.explain(la.replay(log_of(games), "leapfrog"), "ada").summary
    assert "ada won 1 game, lost 0 and drew 0, leaving out 2 games that did not count." in summary
    assert "against cy (game g2) and the game of 2024-01-04 against di (game g3) do not count" in summary


def test_rewording_the_notes_and_citations_changes_no_count(monkeypatch):
    uncounted = [{"pair": pair, "counted": False} for pair in ("ada cy", "di ada")]
    history = la.replay(log_of([*["ada bo"] * 5, *uncounted]), "leapfrog")
    monkeypatch.setattr(player_period, "NOTES", dict.fromkeys(player_period.NOTES, pl.lit("reworded")))
    monkeypatch.setattr(seats, "citation", lambda *_: pl.format("match {}", "game_id"))
    found = la.explain(history, "ada")
    assert set(found.games["note"]) == {"reworded"}
    assert "ada won 5 games, lost 0 and drew 0, leaving out 2 games that did not count." in found.summary
    assert "(game g5) moved them nowhere, because reworded." in found.summary
    assert "already ahead in 4 earlier wins" in found.summary
    assert "(game g6) and the game of 2024-01-08 against di (game g7) do not count" in found.summary


def test_an_id_on_two_ladders_needs_the_ladder():
    history = la.replay(log_of([{"pair": "bo ada", "game_id": "g", "ladder": name} for name in "AB"], None), "elo")
    with pytest.raises(la.LadderError, match=r"is on A, B\. Name one of these with ladder="):
        la.explain(history, game="g")
    assert la.explain(history, game="g", ladder="b").game["ladder"] == "B"


def test_a_demotion_gives_the_defenses_and_the_quota():
    rules = la.rule_set("yahoo", defense_grace=0)
    games = [{"pair": pair, "ended_at": day(1, hour)} for hour, pair in enumerate(["ada bo", "bo cy"])]
    found = la.explain(la.replay(log_of(games, "ada bo cy"), rules, as_of=day(2)), "ada")
    assert "without losing: ada was demoted for too few defenses (1 of 2) on 2024-01-03" in found.summary


def test_a_declined_challenge_is_told_as_one():
    refusal = {"issued_at": day(2), "challenger": "di", "defender": "cy", "response": "declined"}
    history = la.replay(log_of(["ada ed"], challenges=[refusal]), "netchess")
    found = la.explain(history, "cy")
    assert "di won by forfeit when cy declined a compulsory challenge" in found.changes["why"][-1]
    assert "counts as a loss, and they declined 1." in found.summary


def test_a_long_clock_is_shown_by_its_late_and_its_last_turns():
    hours = [1, 60, *range(61, 81)]
    moves = [{"game_id": "g1", "player": ["bo", "ada"][turn % 2], "at": day(0, at)} for turn, at in enumerate(hours)]
    log = log_of([{"pair": "bo ada", "started_at": day(0), "ended_at": day(0, 81)}], moves=moves)
    shown = str(la.explain(la.replay(log, la.rule_set("itsyourturn", move_hours=48)), game="g1"))
    assert "the last 6 of 23 turns" in shown
    assert (shown.count("they moved"), shown.count("yes   they moved")) == (6, 1)


def test_a_summary_owns_up_to_skipped_rows_and_to_unproved_rungs():
    def summaries(log):
        history = la.replay(log, "leapfrog")
        results = la.explain(history, "bo"), la.explain(history, game="g1"), la.challenges(history, "bo")
        return [result.summary for result in results]

    games = pl.DataFrame({"game_id": ["g1", "g2"], "winner": ["bo", "cy"], "loser": ["ada", "cy"]})
    assert all("leaves out 1 bad row" in one for one in summaries(la.load(games, skip_bad_rows=True)))
    assert all("does not prove" in one for one in summaries(log_of(["bo ada"], None)))
    assert not any("does not prove" in one or "bad row" in one for one in summaries(log_of(["bo ada"])))


def test_a_generated_id_is_never_cited():
    games = [{"pair": pair, "game_id": None} for pair in ("cy di", "ed bo", "cy di")]
    log = log_of([*games, {"pair": "di ada", "game_id": "mine"}])
    history = la.replay(log, la.rule_set("leapfrog", rematch_wait="3 days", rechallenge_wait="3 days"))
    found = la.explain(history, "cy")
    for words in (
        "ed beat bo on 2024-01-03; di beat ada on 2024-01-05",
        "Winning the game of 2024-01-02 against di moved them nowhere",
        "The game of 2024-01-04 against di does not count: it was a rematch too soon after the game of 2024-01-02",
    ):
        assert words in found.summary
    reasons = la.challenges(history, "cy", at=day(2)).reasons["reason"]
    assert "their game of 2024-01-02 ended less than 3 days before" in reasons
    said = " ".join([found.summary, *found.changes["why"], *reasons])
    assert not any(game_id in said for game_id in log.games["game_id"][:3])
    assert str(found).startswith("cy under the rules of leapfrog")


def test_a_game_with_no_id_or_date_is_cited_by_its_line(tmp_path):
    (tmp_path / "club.csv").write_text("winner,loser\nada,bo\nbo,ada\n")
    why = la.explain(la.replay(la.load(tmp_path / "club.csv"), "elo"), "bo").changes["why"][-1]
    assert why.startswith("bo beat ada in the game in ")
    assert why.endswith("club.csv line 3")


def test_every_win_that_moved_nobody_is_accounted_for():
    summary = la.explain(la.replay(log_of(["ada bo"] * 5), "leapfrog"), "ada").summary
    assert summary.count("because the winner was already first") == 1
    assert "already ahead in 4 earlier wins" in summary
    halfway = la.replay(log_of(["bo ada"]), la.rule_set("leapfrog", movement="halfway"))
    assert "winning the game of 2024-01-02 against ada (game g1) earned no rung" in la.explain(halfway, "bo").summary


def test_each_mover_in_a_game_with_no_id_is_named_with_their_own_opponent():
    log = builders.build([builders.game("cy", "ann")], ["ann", "bo", "cy"], drop=["game_id"])
    summary = la.explain(la.replay(log, "swap"), "bo").summary
    assert "cy beat ann on 2024-01-01" in summary
    assert "ann lost to cy on 2024-01-01" in summary
