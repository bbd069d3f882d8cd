"""Elo with formulas."""

import math

import polars as pl
import pytest

import ladder_audit as la

SHEET = """Date,Winner,Loser,Length,Match Type
2024-03-01,ann,bo,9,final
2024-03-02,cy,di,25,friendly
"""


def ratings(tmp_path, sheet=SHEET, **settings):
    (tmp_path / "games.csv").write_text(sheet)
    table = la.replay(la.load(tmp_path / "games.csv"), la.rule_set("elo", **settings)).standings()
    return dict(table.select("player", pl.col("rating") - 1500).rows())


@pytest.mark.parametrize(
    ("settings", "first", "second"),
    [
        ({"k": "4 * sqrt(Length)"}, 6, 10),
        ({"k": "length // 2"}, 2, 6),
        ({"k": """case "Match Type" when 'final' then 40 else 0 end"""}, 20, 0),
        ({"k": "if(ended_at >= '2024-03-02', 10, 20)"}, 10, 5),
        ({"k": "source_line"}, 1, 1.5),
        ({"k": "if(Winner = 'ann' and player2 = 'bo', 2, 4) -- a remark"}, 1, 2),
        ({"k": "10 * row_number() over (order by ended_at desc)"}, 10, 5),
        ({"advantage": 400}, 32 / 11, 32 / 11),
        ({"advantage": "Length", "elo_scale": "Length"}, 32 / 11, 32 / 11),
        ({"outcome": "Length / 25"}, 32 * (0.36 - 0.5), 16),
    ],
)
def test_a_formula_reads_the_games_row(tmp_path, settings, first, second):
    expected = {"ann": first, "bo": -first, "cy": second, "di": -second}
    assert ratings(tmp_path, **settings) == pytest.approx(expected)


def test_advantage_and_outcome_are_player1s_whoever_wins(tmp_path):
    sheet = "home,away,home_score,away_score\nann,bo,1,3\n"
    found = ratings(tmp_path, sheet, advantage=400, outcome="home_score / (score1 + score2)")
    assert found["ann"] == pytest.approx(32 * (0.25 - 10 / 11))


@pytest.mark.parametrize(
    ("cell", "formula", "said"),
    [
        ("", "Length", "no number"),
        ("five", "Length", "no number"),
        ("-4", "sqrt(Length)", "no number"),
        ("-4", "Length", "gives -4"),
        ("0", "1 / Length", "gives inf|no number"),
        ("1", """if("Match Type" = 'x', cast("Match Type" as int), 1)""", "no number"),
    ],
)
def test_a_game_with_no_number_is_an_error_with_its_line(tmp_path, cell, formula, said):
    with pytest.raises(la.LadderError, match=f"games.csv line 4: k = .*({said})"):
        ratings(tmp_path, f"{SHEET}2024-03-03,ann,cy,{cell},x\n", k=formula)


def test_a_word_among_numbers_stays_a_word(tmp_path):
    sheet = f"{SHEET}2024-03-03,ed,flo,F,x\n"
    assert ratings(tmp_path, sheet, k="if(Length = 'F', 64, 32)")["ed"] == 32
    with pytest.raises(la.LadderError, match="line 4 has 'F' as its Length, which is no number"):
        ratings(tmp_path, sheet, k="if(Length > 10, 64, 32)")


@pytest.mark.parametrize("date", ["25/02/2024", "25 Feb 2024", '"Feb 25, 2024"', "25.2.24 19:30"])
def test_dates_are_not_compared_as_text(tmp_path, date):
    with pytest.raises(la.LadderError, match="Date is text, not a date"):
        ratings(tmp_path, f"Date,Winner,Loser\n{date},ann,bo\n", k="if(Date >= '2024-03-01', 10, 20)")


def test_a_game_that_is_not_rated_needs_no_number(tmp_path):
    (tmp_path / "games.csv").write_text(
        "date,player1,player2,result,n\n2024-03-01,a,b,1-0,8\n2024-03-02,a,b,void,\n2024-03-03,a,b,1-0,\n"
    )
    history = la.replay(la.load(tmp_path), la.rule_set("elo", k="n"), as_of="2024-03-02")
    assert history.standings()["rating"].to_list() == [1504, 1496]


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("4 * sqrt(Lenght)", "Lenght.*The games have: .*Length"),
        ("4 * ", "one SQL expression"),
        ("1; drop table games", "one SQL expression"),
        ("32,5", "one SQL expression"),
        ("sum(Length)", "cannot be worked out for each game"),
        ("-5", "greater than 0"),
        ("high", 'column "high" not found'),
        ("*", "cannot be worked out for each game"),
        ("[1, 2]", "line 2: .* no number"),
        ("ended_at - ended_at", "line 2: .* no number"),
        ("unnest([1, 2])", "more than one value"),
        ("32 * random()", "each replay differ"),
        ("current_date - ended_at::date", "each replay differ"),
    ],
)
def test_a_bad_formula_is_refused(tmp_path, formula, said):
    with pytest.raises(la.LadderError, match=said):
        ratings(tmp_path, k=formula)


def test_a_formula_cannot_read_a_file(tmp_path):
    (tmp_path / "secret.txt").write_text("n\n7\n")
    with pytest.raises(la.LadderError, match="disabled"):
        ratings(tmp_path, k=f"(select n from read_csv('{tmp_path / 'secret.txt'}'))")


def test_each_ladder_has_its_own_formula_also_in_a_store_and_in_batches(tmp_path):
    (tmp_path / "log").mkdir()
    (tmp_path / "log" / "games.csv").write_text("ladder,Winner,Loser,Outcome\nx,a,b,3-1\ny,a,b,5-0\nz,a,b,2-0\n")
    (tmp_path / "log" / "ladders.csv").write_text('ladder,k\nx,"2 * left(Outcome, 1)::int"\nz,8\n')
    (tmp_path / "log" / "standings.csv").write_text("ladder,player,rating\nx,a,1503.0\ny,a,1516.0\nz,a,1504.0\n")
    la.load(tmp_path / "log", into=tmp_path / "store.duckdb")
    assert la.load(tmp_path / "store.duckdb").games.columns == la.load(tmp_path / "log").games.columns
    for source in ("log", "store.duckdb"):
        for options in ({}, {"memory_limit": "1GB"}):
            audit = la.audit(tmp_path / source, "elo", select="standings-mismatch", complete=True, **options)
            assert (audit.coverage["status"].item(), audit.findings.height) == ("checked", 0)


def test_a_backgammon_clubs_list(real_logs):
    folder = real_logs / "backgammon"
    log = la.load(folder / "MatchList.md", tables={"standings": folder / "RatingList.md"}, skip_bad_rows=True)
    found = la.reconcile(log, la.rule_set("elo", start=1800, k="4 * sqrt(Length)", elo_scale="2000 / sqrt(Length)"))
    assert (found.matches, found.rows.height) == (True, 71)
    assert (found.rows["published"] == found.rows["replayed"].round()).all()


def test_an_apps_margin_of_victory(real_logs):
    rules = la.rule_set("elo", start=1000, k="32 * (1 + least(3, ln(1 + pointDiffAbs)))")
    found = la.reconcile(la.load(real_logs / "margin_pong.json"), rules)
    assert (found.matches, found.rows.height) == (True, 13)
    assert all(map(math.isclose, found.rows["published"], found.rows["replayed"]))
