from datetime import UTC, datetime

import altair as alt
import numpy as np
import polars as pl
import pytest

import ladder_audit as la
from tests.present.helpers import case, frame, layers, moment, picked, rows, small_audit, small_log, subtitle


def test_rungs_are_steps_with_rung_one_on_top():
    chart = la.charts.trajectory(small_audit().history, ["ADA", "bo"])
    assert type(chart) is alt.LayerChart
    ((line, encoding),) = layers(chart, "line")
    assert [row["value"] for row in line if row["player"] == "ada"] == [1, 2, 1, 1]
    assert picked([row for row in line if row["player"] == "bo"], "when", "value", "why") == [
        ("2024-01-01 12:00", 2, "opening order"),
        ("2024-01-03 12:00", 3, "shifted by cy (win), game g1"),
        ("2024-03-01 12:00", 3, ""),
    ]
    assert encoding["y"]["scale"]["reverse"]
    assert encoding["y"]["scale"]["domain"] == [1, 3]
    assert encoding["color"]["scale"]["domain"] == ["ada", "bo"]
    spec = chart.to_dict()
    assert [layer["mark"].get("interpolate") for layer in spec["layer"]].count("step-after") == 1
    assert [param["bind"] for param in spec["params"]] == ["scales"]


def test_results_are_marked_where_they_left_the_player():
    assert picked(rows(la.charts.trajectory(small_audit(), "cy"), "point"), "mark", "value", "what") == [
        ("win", 1, "win against ada, game g1"),
        ("loss", 2, "loss against ada, game g2"),
        ("draw", 2, "draw against ada, game g3"),
    ]


def test_a_vacation_is_shaded_around_its_own_players_line():
    bands = rows(la.charts.trajectory(small_audit(), ["ada", "bo"]), "rect")
    assert picked(bands, "player", "when", "until", "value", "bottom") == [
        ("bo", "2024-01-02 12:00", "2024-01-06 12:00", 2, 3)
    ]


def test_a_finding_is_flagged_on_its_subject_and_not_on_the_opponent():
    flags = rows(la.charts.trajectory(small_audit(), ["ada", "cy"]), "point", 1)
    assert picked(flags, "player", "mark", "when", "value") == [("ada", "breach", "2024-01-05 12:00", 2)]
    assert flags[0]["what"].startswith("rechallenge (breach): ada challenged cy")
    assert len(layers(la.charts.trajectory(small_audit(), "cy"), "point")) == 1
    assert len(layers(la.charts.trajectory(small_audit().history, "ada"), "point")) == 1


def test_a_period_opens_with_the_rung_then_held():
    chart = la.charts.trajectory(small_audit(), "ada", since="2024-01-04", until="2024-01-09")
    assert picked(rows(chart, "line"), "when", "value") == [("2024-01-04 00:00", 2), ("2024-01-09 23:59", 2)]


def test_a_line_breaks_while_its_player_is_off_the_ladder():
    events = frame("at player kind", ("2024-01-20 12:00", "bo", "leave"), ("2024-02-20 12:00", "bo", "join"))
    line = rows(la.charts.trajectory(la.replay(la.load(small_log(events=events)), "leapfrog"), "bo"), "line")
    assert picked(line, "when", "value")[2:5] == [
        ("2024-01-20 12:00", 3),
        ("2024-01-20 12:00", None),
        ("2024-02-20 12:00", 3),
    ]


def test_times_are_the_ladders_wall_clock_in_any_viewers_zone():
    history = la.replay(la.load(small_log(), tz="Asia/Tokyo"), "leapfrog")
    ((line, encoding),) = layers(la.charts.trajectory(history, "cy"), "line")
    assert moment(line[0]["x"]) == datetime(2024, 1, 1, 12, tzinfo=UTC)
    assert encoding["x"]["scale"]["type"] == "utc"


@pytest.mark.parametrize(
    ("name", "draw", "column"),
    [
        ("yahoo", "trajectory", "rank"),
        ("dgcc", "trajectory", "rank"),
        ("squadleader", "trajectory", "rating"),
        ("netchess", "ratings", "rating"),
    ],
)
def test_by_default_the_top_five_end_where_the_standings_have_them(name, draw, column):
    line = rows(getattr(la.charts, draw)(case(name)), "line")
    assert dict(picked(line, "player", "value")) == dict(case(name).history.standings()["player", column][:5].rows())


def test_a_clubs_results_sit_on_the_line():
    chart = la.charts.trajectory(case("dgcc").history)
    assert set(picked(rows(chart, "point"), "player", "x", "value")) <= set(
        picked(rows(chart, "line"), "player", "x", "value")
    )


def test_a_log_with_no_times_is_drawn_in_file_order():
    history = la.replay(la.load(frame("winner loser", ("ada", "bo"), ("bo", "ada"))), "leapfrog")
    ((line, encoding),) = layers(la.charts.trajectory(history, "bo"), "line")
    assert encoding["x"]["type"] == "quantitative"
    assert picked(line, "x", "value") == [(1, 2), (2, 1), (2, 1)]


def test_a_log_of_one_day_still_has_an_axis():
    history = la.replay(la.load(frame("date winner loser", ("2024-01-01", "ada", "bo"))), "leapfrog")
    ((line, encoding),) = layers(la.charts.trajectory(history), "line")
    first, last = encoding["x"]["scale"]["domain"]
    assert first < line[0]["x"] < last


def test_a_large_ladder_gets_a_log_scale_so_that_the_top_can_be_read():
    players = frame("player rank", *((f"p{rank}", rank) for rank in range(1, 901)))
    history = la.replay(la.load({"games": frame("winner loser", ("p900", "p1")), "players": players}), "leapfrog")
    assert layers(la.charts.trajectory(history, "p900"), "line")[0][1]["y"]["scale"]["type"] == "log"
    assert layers(la.charts.trajectory(history, "p800"), "line")[0][1]["y"]["scale"]["domain"] == [800, 801]


def test_a_long_history_is_reduced_and_keeps_its_extremes():
    random, count = np.random.default_rng(1), 9_000
    winner = random.integers(4, size=count)
    games = pl.DataFrame({"winner": winner, "loser": (winner + random.integers(1, 4, size=count)) % 4})
    history = la.replay(la.load(games.select(pl.all().cast(pl.String))), "elo")
    chart, whole = la.charts.ratings(history), history.trajectory(list("0123"))
    line = pl.DataFrame(rows(chart, "line"))
    assert line.height < 5_000 < whole.height

    def outline(path, value):
        column = pl.col(value)
        return path.group_by("player").agg(a=column.min(), b=column.max(), c=column.last()).sort("player").rows()

    assert outline(line, "value") == outline(whole, "rating")
    assert "18,000 results are too many to mark" in subtitle(chart)


def test_more_players_than_colors_get_dashes():
    history = case("itsyourturn").history
    ((_, encoding),) = layers(la.charts.trajectory(history, history.standings()["player"][:12]), "line")
    colors, dashes = encoding["color"]["scale"]["range"], encoding["strokeDash"]["scale"]["range"]
    assert len({(colors[place % len(colors)], *dashes[place]) for place in range(12)}) == 12


def test_skipped_rows_are_owned_up_to_in_the_picture():
    games = frame("winner loser", ("ada", "bo"), ("bo", "bo"))
    assert "INCOMPLETE" in subtitle(la.charts.trajectory(la.replay(la.load(games, skip_bad_rows=True), "elo")))


def test_ladders_are_never_mixed():
    log = la.load(frame("ladder winner loser", ("go", "ada", "bo"), ("chess", "cy", "ada")))
    history = la.replay(log, "leapfrog")
    assert la.charts.trajectory(history, "cy").title.text == "cy's rung over time on chess"
    with pytest.raises(la.LadderError, match=r"several ladders \(chess, go\)"):
        la.charts.trajectory(history, "ada")
    assert "Not on the ladder then: cy" in subtitle(la.charts.trajectory(history, ["ada", "cy"], ladder="go"))
    with pytest.raises(la.LadderError, match="covers only go"):
        la.charts.trajectory(la.audit(log, "leapfrog", ladder="go"), ladder="chess")


@pytest.mark.parametrize(
    ("draw", "arguments", "message"),
    [
        ("trajectory", {"players": "adda"}, "Did you mean 'ada'"),
        ("trajectory", {"players": []}, "nobody to draw"),
        ("trajectory", {"since": "2030-01-01"}, "nothing in that period"),
        ("ratings", {}, "has no ratings"),
        ("defenses", {}, "asks for none"),
        ("bump", {"top": 0}, "1 to 30 places"),
        ("evidence", {"check": "multi"}, "unknown check"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_a_remedy(draw, arguments, message):
    with pytest.raises(la.LadderError, match=message):
        getattr(la.charts, draw)(small_audit(), **arguments)


def test_a_log_is_not_a_history():
    with pytest.raises(la.LadderError, match="expected an audit or a history, not a Log"):
        la.charts.trajectory(small_audit().history.log)


@pytest.mark.parametrize("draw", ["trajectory", "bump"])
def test_rungs_that_the_log_does_not_prove_are_owned_up_to(draw):
    tables, chart = small_log(), getattr(la.charts, draw)
    assert "Not proved" not in subtitle(chart(la.replay(la.load(tables), "leapfrog")))
    unopened = la.replay(la.load(tables["games"]), "leapfrog")
    assert "Not proved: the log may start in the middle of the ladder's life." in subtitle(chart(unopened))


def test_a_drop_caused_by_another_is_marked_and_a_players_own_loss_is_not():
    marks = rows(la.charts.trajectory(small_audit(), ["ada", "bo"]), "point")
    passes = [mark for mark in marks if mark["mark"] == "passed by another"]
    assert picked(passes, "player", "when", "value", "what") == [
        ("bo", "2024-01-03 12:00", 3, "passed by cy (win), game g1")
    ]


def test_tooltips_leave_out_generated_ids():
    tables = small_log()
    history = la.replay(la.load(tables | {"games": tables["games"].drop("game_id")}), "leapfrog")
    chart = la.charts.trajectory(history, ["bo", "cy"])
    assert picked(rows(chart, "point"), "what")[:2] == [("passed by cy (win)",), ("win against ada",)]
    assert not any(game_id in chart.to_json() for game_id in history.games["game_id"])
