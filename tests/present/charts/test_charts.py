"""The charts other than trajectories, each against what the replay or the audit says."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta
from itertools import accumulate

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.investigate.explaining.midnights import _defended, midnights
from tests.present.helpers import case, frame, layers, moment, picked, rows, small_audit, small_log, subtitle


def test_each_column_of_a_bump_chart_is_the_standings_then():
    history = case("itsyourturn").history
    dots = pl.DataFrame(rows(la.charts.bump(history, top=4), "circle")).sort("x", "place")
    assert dots["x"].n_unique() == 12
    for (x,), column in dots.group_by("x"):
        assert column["player"].to_list() == history.standings(at=moment(x))["player"][:4].to_list()


def test_a_bump_line_breaks_while_its_player_is_outside_the_top():
    line = rows(la.charts.bump(small_audit(), top=1), "line")
    assert sorted(set(picked(line, "player", "spell"))) == [("ada", 0), ("ada", 1), ("cy", 0)]


def test_a_clubs_bump_chart_has_a_column_for_each_night():
    history = case("dgcc").history
    dots = rows(la.charts.bump(history, top=3), "circle")
    nights = history.games.filter(kind="ladder")["started_at"].dt.date().unique()
    assert {moment(row["x"]).date() for row in dots} == set(nights)
    assert picked(dots[-3:], "player", "rank") == history.standings()["player", "rank"][:3].rows()


def test_a_club_log_that_starts_in_the_evening_keeps_its_first_night():
    dots = rows(la.charts.bump(la.replay(la.sample("dgcc"), "dgcc"), top=1), "circle")
    assert (len(dots), f"{moment(dots[0]['x']):%F}") == (10, "2024-01-02")


def test_of_many_tables_those_nearest_in_time_to_the_first_difference_are_drawn():
    days = [*range(0, 700, 10), *range(700, 720)]
    at = [datetime(2024, 1, 2, 12, tzinfo=UTC) + timedelta(days=day) for day in days]
    tables = frame("at player rank", *((one, "ada", 1 + (day == 700)) for one, day in zip(at, days, strict=True)))
    log = la.load({"games": frame("ended_at winner loser", ("2024-01-01", "ada", "bo")), "standings": tables})
    chart = la.charts.published(la.replay(log, "leapfrog"))
    assert [moment(row["x"]) for row in rows(chart, "line")] == at[69:81]
    assert "89 of 90 tables match" in subtitle(chart)


def test_findings_are_counted_by_check_and_severity():
    audit, counted = case("itsyourturn"), Counter()
    chart = la.charts.findings(audit)
    for check, severity, findings in picked(rows(chart, "circle"), "check", "severity", "findings"):
        counted[check, severity] += findings
    assert counted == Counter(audit.findings["check", "severity"].rows())
    assert "did not run in full" in subtitle(chart)


def test_a_player_with_no_findings_gets_words_and_no_axes():
    assert rows(la.charts.findings(small_audit(), "bo"), "text") == [{"message": "The checks that ran found nothing."}]


def test_vacation_days_rise_while_away_and_fall_as_they_leave_the_window():
    rules = la.rule_set("itsyourturn", vacation_window="20 days", vacation_quota="3 days")
    chart = la.charts.vacation_days(la.replay(la.load(small_log()), rules))
    assert [(when[5:10], days) for when, days in picked(rows(chart, "line"), "when", "days")] == [
        *(("01-01", 0), ("01-02", 0), ("01-06", 4), ("01-22", 4), ("01-26", 0), ("03-01", 0))
    ]
    assert rows(chart, "rule") == [{"days": 3, "label": "quota: 3 days"}]


def test_vacation_lines_cross_the_quota_for_just_the_players_whom_the_audit_flags():
    audit = case("itsyourturn")
    flagged = set(audit.findings.filter(check="vacation-quota")["players"].list.first())
    everyone, over = audit.history.log.table("vacations")["player"].cast(pl.String).unique().sort().to_list(), set()
    for first in range(0, len(everyone), 20):
        line = rows(la.charts.vacation_days(audit, everyone[first : first + 20]), "line")
        over |= {row["player"] for row in line if row["days"] > 30}
    assert over == flagged != set()


def test_no_vacations_table_is_not_drawn_as_no_vacations():
    with pytest.raises(la.LadderError, match="no vacations table"):
        la.charts.vacation_days(case("yahoo"))


def test_defense_bars_are_short_on_the_nights_that_the_audit_counts():
    audit = case("yahoo")
    chart = la.charts.defenses(audit)
    player = chart.title.text.partition("'s")[0]
    runs = audit.findings.filter(pl.col("check") == "delinquent-defense", pl.col("players").list.first() == player)
    days = runs["evidence"].str.json_path_match("$.days").cast(pl.Int64).sum()
    states = Counter(row["state"] for row in rows(chart, "rect"))
    assert (states["too few"], states["not required"]) == (days, 7)
    assert layers(chart, "rule")[0][1]["y"]["field"] == "quota"


@pytest.mark.parametrize(
    "settings",
    [{}, {"defenses": 6, "defense_counts": "games", "defense_top": 9, "inactivity": "2 days", "tz": "Asia/Tokyo"}],
)
def test_the_figures_for_nights_in_good_standing_agree_with_the_replay(settings):
    history = la.replay(case("yahoo").history.log, la.rule_set("yahoo", **settings))
    scored, seen = history.view("seats").drop_nulls("score"), Counter()
    short = history.view("delinquencies").collect().with_columns(tick=pl.col("at").to_physical())
    for player in history.moves["player"].cast(pl.String).unique().sort():
        nights = midnights(history, 0, player)
        seen.update(nights.drop_nulls("quota")["short"])
        assert nights.filter(pl.col("defenses") < pl.col("quota"))["tick"].equals(short.filter(player=player)["tick"])
        defended = _defended(history, 0, scored.filter(player=player), nights["tick"])
        recounted = short.filter(player=player).join(defended, on="tick", how="left")
        assert (recounted["defenses"] == recounted["defenses_right"].fill_null(0)).all()
    assert seen[True] == short.height
    assert seen[False] > 0


def test_years_of_defenses_are_drawn_as_the_worst_night_of_each_few():
    games = frame("date winner loser", ("2020-01-01", "ada", "bo"), ("2024-01-01", "ada", "bo"))
    chart = la.charts.defenses(la.replay(la.load(games), la.rule_set("yahoo", inactivity=None, demotion=0)), "ada")
    assert len(rows(chart, "rect")) == 487
    assert "Each bar is the worst night of 3" in subtitle(chart)


@pytest.mark.parametrize(("check", "weight"), [("multi-account", "weight"), ("win-feeding", "feeding_weight")])
def test_evidence_steps_from_the_base_rate_to_the_pairs_total(check, weight):
    found = la.suspects(case("yahoo"), top=1)
    chart = la.charts.evidence(found, check=check)
    *steps, total = rows(chart, "bar")
    pair = found.pairs.row(0, named=True)
    signals = found.evidence.filter(main=pair["main"], second=pair["second"]).drop_nulls(weight)
    assert picked(steps, "signal", "weight") == signals["signal", weight].rows()
    assert [step["end"] for step in steps] == pytest.approx(list(accumulate(signals[weight])))
    assert steps[-1]["end"] == pytest.approx(total["end"], abs=0.01)
    assert (total["start"], total["end"]) == (0, pair[weight])
    assert rows(chart, "rule")[0]["start"] == pair[weight.replace("weight", "threshold")]


def test_an_innocent_pair_is_called_no_lead():
    chart = la.charts.evidence(small_audit(), ["ada", "bo"])
    assert rows(chart, "bar")[-1]["sentence"] == "not a lead"
    assert "no logins" in subtitle(chart)


def with_tables(*tables):
    listed = [(at, rank, player) for at, order in tables for rank, player in enumerate(order.split(), 1)]
    return la.replay(la.load(small_log(standings=frame("at rank player", *listed))), "leapfrog")


def test_published_marks_leave_the_replayed_line_where_a_table_differs():
    chart = la.charts.published(with_tables(("2024-01-04", "cy ada bo"), ("2024-04-01", "ada bo cy")))
    assert picked(rows(chart, "point"), "player", "published", "replayed", "differs") == [
        *(("bo", 3, 3, False), ("cy", 1, 1, False), ("bo", 2, 3, True), ("cy", 3, 2, True))
    ]
    assert picked(rows(chart, "line"), "player", "value") == [("bo", 3), ("bo", 3), ("cy", 1), ("cy", 2)]
    assert "1 of 2 tables match" in subtitle(chart)


def test_a_differing_table_shows_even_if_the_chosen_player_agrees():
    chart = la.charts.published(with_tables(("2024-01-04", "cy ada bo"), ("2024-04-01", "ada bo cy")), "ada")
    assert not any(row["differs"] for row in rows(chart, "point"))
    assert picked(rows(chart, "rule", 1), "state", "differing") == [("table matches", 0), ("table differs", 2)]


def test_among_many_tables_the_chart_closes_in_on_the_first_difference():
    days = [date(2024, 2, 1) + timedelta(day) for day in range(70)]
    history = with_tables(*((str(day), "ada bo cy" if day >= days[40] else "ada cy bo") for day in days))
    strip = rows(la.charts.published(history), "rule", 1)
    assert sorted(moment(row["x"]).date() for row in strip) == days[34:46]
    assert len(rows(la.charts.published(history, since="2024-01-01"), "rule", 1)) == 70
