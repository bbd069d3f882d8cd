"""Ratings that are published game by game."""

import json

import polars as pl
import pytest

import ladder_audit as la

HEADERS = ("Player 1 Elo Before", "Player 1 Elo After", "Player 2 Elo Before", "Player 2 Elo After")


def sheet(tmp_path, k_of_line=lambda line: 24, slips=(), headers=HEADERS, sides="Player 1,Player 2"):
    """A keeper's own Elo. On the lines in `slips`, the loser pays 5 too many, and that is carried on."""
    ratings, lines = dict.fromkeys("abcde", 1200.0), [f"{sides},Result,{','.join(headers)}"]
    for line in range(2, 32):
        one, other = "abcde"[line % 5], "abcde"[(line + 1 + line % 3) % 5]
        before = ratings[one], ratings[other]
        change = k_of_line(line) * (1 - 1 / (1 + 10 ** ((before[1] - before[0]) / 400)))
        ratings[one], ratings[other] = before[0] + change, before[1] - change - 5 * (line in slips)
        lines.append(f"{one},{other},1-0,{before[0]:.2f},{ratings[one]:.2f},{before[1]:.2f},{ratings[other]:.2f}")
    (tmp_path / "games.csv").write_text("\n".join(lines))
    return tmp_path / "games.csv"


@pytest.mark.parametrize(
    ("sides", "headers"),
    [
        ("player1,player2", ("rating1_before", "rating1_after", "rating2_before", "rating2_after")),
        ("team1,team2", ("elo1_pre", "elo1_post", "elo2_pre", "elo2_post")),
        ("Winner,Loser", ("Winner old rating", "Winner new rating", "Loser old rating", "Loser new rating")),
        ("white,black", ("whiteEloBefore", "whiteEloAfter", "blackEloBefore", "blackEloAfter")),
    ],
)
def test_usual_headers(tmp_path, sides, headers):
    found = la.reconcile(la.load(sheet(tmp_path, headers=headers, sides=sides)), la.rule_set("elo", k=24))
    assert (found.matches, found.games.height) == (True, 30)


def test_each_slip_is_named_and_no_later_game(tmp_path, cli):
    path = sheet(tmp_path, slips=(7, 20))
    found = la.reconcile(la.load(path), la.rule_set("elo", k=24))
    assert found.games.filter("differs")["source_line"].to_list() == [7, 20]
    done = cli("reconcile", path, "--rules", "elo", "--set", "k=24", "--format", "json")
    said = json.loads(done.out)
    assert (done.code, said["games"], said["games_matching"]) == (1, 30, 28)
    assert [cause["kind"] for cause in said["causes"]] == ["wrong_change"] * 2
    assert "games.csv line 7" in said["causes"][0]["message"]


def test_games_that_cannot_be_judged_are_counted(tmp_path):
    path = sheet(tmp_path)
    path.write_text(path.read_text().replace("1-0,1200.00", "1-0,unrated", 1))
    log = la.load(path)
    assert "line 2: rating1_before is no number" in log.warnings[0]
    found = la.reconcile(log, la.rule_set("elo", k=24))
    assert (found.games.height, found.cautions[0][:50]) == (29, "the published ratings of 1 game were not compared:")
    with pytest.raises(la.LadderError, match="the rules have none"):
        la.reconcile(log, "leapfrog")
    path.write_text(path.read_text().replace("1-0", "*"))
    with pytest.raises(la.LadderError, match="no finished game has published ratings"):
        la.reconcile(la.load(path), "elo")


def test_an_export_with_the_sides_the_other_way_round_agrees(tmp_path):
    columns = ("game_id", "player1", "player2", "result", "rating1_before", "rating2_before")
    rows = [("g", "a", "b", "1-0", 1600, 1400), ("g", "b", "a", "0-1", 1400, 1600)]
    assert la.load(pl.DataFrame(rows, columns, orient="row")).games["rating1_before"].to_list() == [1600]


def test_infer_finds_one_k_despite_a_slip(tmp_path):
    found = la.infer(la.load(sheet(tmp_path, slips=[7])), among="elo")
    assert (found.fit, found.settings) == ("close", {"k": 24, "start": 1200})
    assert found.implied_k.filter(pl.col("k").ne_missing(24))["source_line"].to_list() == [7]


def test_infer_says_where_k_changes_and_writes_it_as_a_formula(tmp_path, cli):
    path = sheet(tmp_path, lambda line: 40 if line < 12 else 20.5)
    done = cli("infer", path, "--complete", "--among", "elo", "-o", tmp_path / "rules.toml")
    assert "K of 40 in 10 games, from line 2 to 11; and of 20.5 in 20 games, from line 12 to 31" in " ".join(
        done.out.split()
    )
    assert cli("reconcile", path, "--rules", tmp_path / "rules.toml").code == 0


def test_a_keepers_two_slips(real_logs):
    log = la.load(real_logs / "king_of_the_hill" / "match_history.csv")
    k = "60 * if(source_line >= 46 and least(score1, score2) = 0, 1.33, 1)"
    games = la.reconcile(log, la.rule_set("elo", start=1000, k=k)).games
    assert (games.height, games.filter("differs")["source_line"].to_list()) == (217, [62, 78])
    assert "of 79.8 in 110 games, from line 46" in la.infer(log, among="elo").summary


def test_a_slip_does_not_pull_k_away_when_changes_are_whole(tmp_path):
    games = pl.read_csv(sheet(tmp_path, lambda line: 32, slips=(7,))).with_columns(pl.col(HEADERS).round())
    assert la.infer(la.load(games), among="elo").settings == {"k": 32, "start": 1200}
