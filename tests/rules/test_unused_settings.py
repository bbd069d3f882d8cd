"""A setting that does nothing under the other rules is warned of."""

import pytest

import ladder_audit as la
from ladder_audit.bundled import preset_names
from ladder_audit.rules import prose
from tests.builders import build, game

LOG = build([game("a", "b")])


def warned(rules, log=LOG):
    return [warning.split()[0] for warning in la.replay(log, rules).warnings if "does nothing" in warning]


@pytest.mark.parametrize(
    ("preset", "settings", "expected"),
    [
        ("leapfrog", {"k": 32}, ["k"]),
        ("leapfrog", {"k": 24, "show_elo": True}, []),
        ("elo", {"idle_drop": 2, "idle_period": "month"}, ["idle_drop", "idle_period"]),
        ("elo", {"on_timeout": "loser_last", "on_draw": "lower_wins"}, ["on_draw", "on_timeout"]),
        ("elo", {"on_timeout": "void", "on_leave": "forfeit", "beaten_lower_drops": False}, []),
        ("elo", {"tau": 1}, ["tau"]),
        ("glicko2", {"elo_scale": 300, "tau": 1}, ["elo_scale"]),
        ("swap", {"drop_least": 2, "climb_rounding": "up"}, ["climb_rounding", "drop_least"]),
        ("leapfrog", {"on_expiry": "forfeit"}, ["on_expiry"]),
    ],
)
def test_in_a_rule_file_or_changed_afterwards(preset, settings, expected):
    assert warned({"extends": preset, **settings}) == warned(la.rule_set(preset, **settings)) == expected


def test_a_setting_may_be_there_for_one_ladder():
    log = build([game("a", "b", ladder=name) for name in "xy"], ladders=[{"ladder": "y", "movement": "elo"}])
    assert warned({"extends": "leapfrog", "k": 24}, log) == []


def test_no_preset_has_one():
    for name in preset_names():
        settings = la.rule_set(name).settings
        assert prose.unused(settings, settings.model_fields_set) == set()


def test_the_rules_command_warns(cli):
    assert "k = 24 does nothing: the movement swap does not use it" in cli("rules", "swap", "--set", "k=24").err
