"""History's views have the columns that their documentation lists, and its methods agree with them."""

import inspect
import re
from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import ladder_audit as la
from ladder_audit.engine.views.catalog import VIEWS
from tests.builders import build, game, moment


@cache
def replayed(name):
    log = la.load(pl.DataFrame({"winner": ["b", "c"], "loser": ["a", "a"]})) if name == "swap" else la.sample(name)
    return la.replay(log, name).replayed_with(resumes=True)


def documented(view, log):
    columns = inspect.getdoc(VIEWS[view]).partition("Columns:\n")[2]
    own = {name for names in re.findall(r"^ {4}([\w, ]+):", columns, re.MULTILINE) for name in names.split(", ")}
    if table := re.search(r"Those of the log's `(\w+)` table", columns):
        own |= set(log.scan(table[1]).collect_schema())
    other = re.search(r"Those of `(\w+)`", columns)
    return own | documented(other[1], log) if other else own


@pytest.mark.parametrize("sample", ["itsyourturn", "netchess", "dgcc", "squadleader", "swap"])
@pytest.mark.parametrize("view", VIEWS)
def test_a_view_has_the_columns_that_it_lists(view, sample):
    history = replayed(sample)
    assert set(history.view(view).collect().columns) == documented(view, history.log)


@pytest.mark.parametrize("kept_whole", [0, 10**6])
def test_the_quick_ways_to_read_a_few_games_agree_with_the_views(kept_whole, monkeypatch):
    monkeypatch.setattr("ladder_audit.engine.views.games.KEPT_WHOLE", kept_whole)
    history, numbers = replayed("netchess").replayed_with(), pl.Series("game", [40, None, 17, 3], pl.UInt32)
    games = history.view("all_games").collect()
    assert_frame_equal(
        history.lookup(numbers.to_frame(), *games.drop("game").columns),
        games.select(pl.all().gather(numbers)),
        check_column_order=False,
    )
    seats = history.view("seats").filter(pl.col("game").is_in(numbers.implode())).collect()
    assert_frame_equal(history.seats_of(numbers.drop_nulls().sort()), seats)


def test_rungs_are_read_for_any_mix_of_ladders_and_times():
    pairs = [("x", "b", "a"), ("y", "c", "a"), ("x", "c", "b"), ("y", "b", "c"), ("x", "a", "c")]
    log = build([game(one, other, day) | {"ladder": ladder} for day, (ladder, one, other) in enumerate(pairs, 1)])
    history, times = la.replay(log, "leapfrog"), pl.DataFrame({"then": [moment(day) for day in (9, 2.5, 4.5, 3.5)]})
    rows = history.view("memberships").collect().join(times, how="cross").sample(fraction=1, shuffle=True, seed=1)
    expected = [
        dict(history.standings(then, ladder=ladder).select("player", "rank").rows()).get(player)
        for ladder, player, then in rows.select("ladder", "player", "then").rows()
    ]
    assert history.rungs_at(rows, "player", pl.col("then"))["rung"].to_list() == expected
    rows = rows.with_columns(other=pl.col("player").shuffle(seed=2))
    both = history.rungs_at(rows, "other", pl.col("then"), their="player")
    assert both["their"].to_list() == expected
    assert both.drop("their").equals(history.rungs_at(rows, "other", pl.col("then")))


def test_the_ladder_is_read_at_any_tick():
    history = la.replay(build([game("b", "a", 1), game("c", "b", 3)]), "leapfrog")
    [ladder], between = history.log.ladders, pl.lit(moment(2))
    tick = pl.select(between.to_physical()).item()
    order = history.standings(moment(2))["player"].to_list()
    assert history.order_at(tick, ladder).to_list() == history.standings_at_tick(tick)["player"].to_list() == order
    rows = history.view("memberships").collect()
    expected = [order.index(player) + 1 if player in order else None for player in rows["player"]]
    assert history.rungs_at(rows, "player", between)["rung"].to_list() == expected
    ticks = history.view("steps").collect()["tick"]
    assert set(history.step_after(rows, between)) == {(ticks <= tick).sum()}


@pytest.mark.parametrize(("method", "name", "meant"), [("view", "seat", "seats"), ("of_ladder", "first", "first_at")])
def test_a_wrong_name_gets_a_suggestion(method, name, meant):
    with pytest.raises(la.LadderError, match=f"Did you mean .*'{meant}'"):
        getattr(replayed("swap"), method)(name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["itsyourturn", "netchess", "yahoo", "squadleader", "dgcc"])
def test_an_audit_is_the_same_when_columns_are_worked_out_on_demand(name, monkeypatch):
    log = la.sample(name)
    kept = la.audit(log, name).to_json()
    monkeypatch.setattr("ladder_audit.engine.views.games.KEPT_WHOLE", 0)
    assert la.audit(log, name).to_json() == kept
