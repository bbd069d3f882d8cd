import json

import polars as pl
import pytest

import ladder_audit as la
from tests.investigate.keeper import NAMES, day, kept, log_of, published, random_games, slipped, table

GAMES = random_games(2, draws=0.15)


@pytest.mark.slow
def test_the_real_top_ten_is_a_leapfrog(real_logs, cli, tmp_path):
    code, out, _ = cli("infer", real_logs / "top10_ladder", "-o", tmp_path / "rules.toml")
    assert code == 0
    assert "The best fit is leapfrog, which gives 261 of 264" in out
    assert la.rule_set(tmp_path / "rules.toml").settings == la.rule_set("leapfrog").settings


def test_the_real_office_ratings_are_elo_32_from_1500(real_logs, cli):
    reading = (
        "--columns",
        "ended_at,player1,player2,result",
        "--table",
        f"standings={real_logs}/office_chess.expected.csv",
    )
    code, out, _ = cli("infer", real_logs / "office_chess.csv", *reading, "--format", "json")
    found = json.loads(out)
    assert (code, found["fit"], found["preset"], found["tied"]) == (0, "exact", "elo", [])
    assert found["settings"] == {"k": 32, "start": 1500}


@pytest.mark.parametrize(
    ("preset", "changes", "digits"),
    [
        ("elo", {"k": 21.5, "start": 1234}, 2),
        ("elo", {"k": 24, "start": 1000, "round_elo": True}, 0),
        ("elo", {"k": 24, "start": 1200, "truncate_elo": True}, 0),
        ("squadleader", {"start": 1200, "newcomer_winner_only": True}, 0),
    ],
)
def test_rating_settings_are_recovered(preset, changes, digits):
    games = pl.DataFrame(GAMES)
    final = la.replay(la.load(games), la.rule_set(preset, **changes)).standings()
    found = la.infer(la.load({"games": games, "standings": final.select("player", pl.col("rating").round(digits))}))
    assert (found.fit, found.preset, found.settings) == ("exact", preset, changes)


@pytest.mark.parametrize(
    "rules",
    [
        {"extends": "swap", "on_draw": "lower_wins"},
        {"extends": "leapfrog", "movement": "halfway_and_drop", "climb_rounding": "up"},
        {"extends": "dgcc", "win_points": 3, "draw_points": 1},
    ],
)
def test_the_saved_rules_are_those_that_were_used(rules, tmp_path):
    found = la.infer(kept(GAMES, published(GAMES, rules)), among=rules["extends"])
    found.save(tmp_path / "ours.toml")
    assert la.rule_set(tmp_path / "ours.toml").settings == la.rule_set(rules).settings


@pytest.mark.slow
def test_one_slip_does_not_hide_the_rules():
    rules = la.rule_set("elo", k=20)
    found = la.infer(kept(GAMES, published(slipped(GAMES, "not_applied", 9), rules).drop("rank")))
    assert (found.fit, found.settings) == ("close", {"k": 20, "start": 1500})


def final_table(games, rules):
    table = la.replay(la.load(pl.DataFrame(games)), rules).standings()
    return table.select("player", "rank", pl.col("rating").round())


@pytest.mark.slow
@pytest.mark.parametrize(("place", "rounding"), [(20, "round_elo"), (35, "truncate_elo")])
def test_one_slip_does_not_hide_the_rules_of_a_single_table(place, rounding):
    changes = {"k": 24, "start": 1200, rounding: True}
    final = final_table(slipped(GAMES, "not_applied", place), la.rule_set("elo", **changes))
    found = la.infer(la.load({"games": pl.DataFrame(GAMES), "standings": final}), among=["elo", "dgcc", "swap"])
    assert (found.fit, found.settings, found.tied) == ("close", changes, [])
    assert found.candidates.select("rank", "preset").row(0) == (1, "elo")
    assert "A slip in one game would explain the rest" in found.summary


@pytest.mark.slow
def test_ratings_are_nearest_to_rules_that_give_ratings():
    ratings = [{"player": name, "rank": rank, "rating": 2000 - rank**5} for rank, name in enumerate(NAMES[:4], 1)]
    log = log_of(["ada bo", "di cy", "bo cy"], None, standings=ratings)
    found = la.infer(log, among=["leapfrog", "elo", "dgcc"])
    assert found.summary.startswith("Nothing fits. The nearest is elo")
    assert "judged on ranks alone, not on the rating column" in la.infer(log, among="leapfrog").cautions[0]


def test_truncated_changes_are_cut_towards_zero():
    def after(result, first, **more):
        players = [{"player": "ada", "rating": first}, {"player": "bo", "rating": 1500}]
        log = log_of([{"pair": "ada bo", "result": result}], None, players=players)
        return la.replay(log, la.rule_set("elo", truncate_elo=True, **more)).standings().sort("player")["rating"]

    assert after("1-0", 1600).to_list() == [1611, 1489]  # 11.52
    assert after("1/2-1/2", 1600).to_list() == [1596, 1504]  # -4.48
    assert [after("1-0", 1900, k=k)[0] for k in (11, 22, 33)] == [1901, 1902, 1903]  # exactly an eleventh of K
    with pytest.raises(la.LadderError, match="cannot both be on"):
        after("1-0", 1600, round_elo=True)


def test_it_says_when_several_fit_equally():
    found = la.infer(log_of(["bo ada"], standings=table(day(2), "bo ada cy di ed")), among=["swap", "leapfrog"])
    assert found.preset == "leapfrog"
    assert "swap" in found.tied
    assert "Several fit equally" in found.summary


def test_it_says_when_nothing_fits_and_writes_no_file(cli, tmp_path):
    pl.DataFrame(GAMES[:10]).write_csv(tmp_path / "games.csv")
    pl.DataFrame(table(day(9), " ".join(NAMES))).write_csv(tmp_path / "standings.csv")
    code, out, err = cli("infer", tmp_path, "--among", "leapfrog,swap", "-o", tmp_path / "rules.toml")
    assert code == 1
    assert "Nothing fits" in out
    assert "no rule file was written" in err
    assert not (tmp_path / "rules.toml").exists()


def test_an_opening_table_alone_is_no_evidence():
    with pytest.raises(la.LadderError, match="no published table to fit"):
        la.infer(log_of(["bo ada"], None, standings=table(day(0), "ada bo")), among="swap")
