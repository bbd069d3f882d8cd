import json
import pickle
from datetime import date, time, timedelta
from typing import Literal

import cloudpickle
import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.rules.settings import setting_names
from tests.builders import build, game
from tests.rules.declaring import own_settings

Day = Literal["Saturday", "Sunday"]


@pytest.fixture(autouse=True)
def rest_day():
    with own_settings():
        yield la.setting("rest_day", Day, "No challenge may be made on a {rest_day}.")


def two_ladders(**on_y):
    return build([game("a", "b", ladder=name) for name in "xy"], ladders=[{"ladder": "y", **on_y}])


def by_ladder(history, name):
    ladders = pl.Series("ladder", history.log.ladders, pl.Enum(history.log.ladders))
    return ladders.to_frame().with_columns(history.setting(name))[name]


def test_it_is_set_as_a_built_in_one_is(tmp_path, rest_day):
    assert rest_day == "rest_day" == setting_names()[-1]
    (tmp_path / "club.toml").write_text('extends = "swap"\nrest_day = "Sunday"\nassumed = ["rest_day"]')
    rules = la.rule_set(tmp_path / "club.toml")
    assert rules.settings.rest_day == "Sunday"
    assert rules.assumptions == ["No challenge may be made on a Sunday. (setting: rest_day)"]
    assert str(rules).endswith("Your own settings\n  - No challenge may be made on a Sunday. (assumed) [rest_day]")
    assert la.rule_set(rules, k=3).settings.rest_day == "Sunday"
    assert la.rule_set(rules, rest_day="off").settings.rest_day is None
    assert "rest_day" not in str(la.rule_set(rules, rest_day="off"))
    assert by_ladder(la.replay(two_ladders(**{"Rest day": "Saturday"}), rules), "rest_day").to_list() == [
        "Sunday",
        "Saturday",
    ]


def test_the_command_line_sets_it(cli):
    assert "No challenge may be made on a Sunday. [rest_day]" in cli("rules", "swap", "--set", "rest_day=Sunday").out


def test_only_a_rule_set_that_sets_it_shows_it():
    def shown(**settings):
        rules = la.rule_set("swap", **settings)
        return str(rules), json.loads(la.audit(build([game("a", "b")]), rules).to_json())["settings"]

    la.setting("games_a_day", int, "A player may start {games_a_day} games a day.", 3)
    unset = shown()
    assert la.rule_set("swap").settings.games_a_day == 3
    assert shown(rest_day="Sunday", games_a_day="off")[1] == unset[1] | {"rest_day": "Sunday", "games_a_day": None}
    with own_settings():
        assert shown() == unset


@pytest.mark.parametrize(
    ("kind", "written", "value", "dtype"),
    [
        (bool, "yes", True, pl.Boolean),
        (int, "0", 0, pl.Int64),
        (float, "1.5", 1.5, pl.Float64),
        (str, 7, "7", pl.String),
        (timedelta, "1w 2d", timedelta(days=9), pl.Duration("us")),
        (time, "19:30", time(19, 30), pl.Time),
        (date, "2024-03-01", date(2024, 3, 1), pl.Date),
        (Literal["off", "some"], "off", "off", pl.String),
    ],
)
def test_each_kind_is_read_from_text_and_is_a_typed_blank_when_off(kind, written, value, dtype):
    la.setting("own", kind, "It is {own}.")
    assert by_ladder(la.replay(two_ladders(own=written), "swap"), "own").to_list() == [None, value]
    assert by_ladder(la.replay(two_ladders(), "swap"), "own").dtype == dtype
    rules = la.rule_set("swap", own=written)
    assert la.rule_set(json.loads(la.audit(two_ladders(), rules).to_json())["settings"]).settings.own == value


@pytest.mark.parametrize(
    ("values", "remedy"),
    [
        ({"rest_dya": "Sunday"}, "unknown setting 'rest_dya'. Did you mean 'rest_day'"),
        ({"rest_day": "Sundy"}, "unknown value for rest_day: 'Sundy'. Did you mean 'Sunday'"),
        ({"notice": 3}, "notice = 3 is not valid: write a duration with its unit"),
    ],
)
def test_a_mistake_gets_its_remedy(values, remedy):
    la.setting("notice", timedelta, "A challenge needs {notice} of notice.")
    with pytest.raises(la.LadderError, match=remedy):
        la.rule_set("swap", **values)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        *(((name, int, "."), "is taken") for name in ("k", "MoveHours", "restday", "ranked_by", "extends", "ladder")),
        (("rest day", int, "."), "cannot name a setting"),
        (("own", list, "."), "is not a kind of setting"),
        (("own", int, "It is {onw}."), "Did you mean 'own'"),
        (("own", int, "It is {own."), "in its sentence"),
        (("own", int, "It is {own:d}."), "in its sentence"),
        (("own", int, ".", "many"), "the default: own = 'many' is not valid"),
    ],
)
def test_a_wrong_declaration_is_refused(arguments, remedy):
    before = setting_names()
    with pytest.raises(la.LadderError, match=remedy):
        la.setting(*arguments)
    assert setting_names() == before


def test_declaring_again_replaces_it_for_later_rule_sets():
    earlier = la.rule_set("swap", rest_day="Sunday")
    la.setting("rest_day", int, "Day {rest_day} is for rest.")
    assert "Day 7 is for rest." in str(la.rule_set("swap", rest_day=7))
    assert "on a Sunday" in str(la.rule_set(earlier, k=3))


@pytest.mark.parametrize("pickler", [pickle, cloudpickle])
def test_a_rule_set_takes_its_declarations_to_a_worker(pickler):
    rules = la.rule_set("swap")
    la.setting("notice", timedelta, "A challenge needs {notice} of notice.", "2 days")
    sent = pickler.dumps(rules)
    with own_settings():
        history = la.replay(two_ladders(rest_day="Sunday"), pickle.loads(sent))
        assert by_ladder(history, "rest_day").to_list() == [None, "Sunday"]
        assert by_ladder(history, "notice").to_list() == [timedelta(days=2)] * 2
