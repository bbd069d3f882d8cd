from datetime import timedelta

import pytest

import ladder_audit as la
from ladder_audit.bundled import preset_names
from ladder_audit.rules import prose
from ladder_audit.rules.movements.table import MOVEMENTS
from ladder_audit.rules.settings.model import SECTIONS, Settings
from tests.builders import build, game


def written(folder, text, name="club.toml"):
    (folder / name).write_text(text)
    return folder / name


def test_a_file_extends_a_preset_or_another_file(tmp_path):
    written(tmp_path, 'extends = "itsyourturn"\nmovement = "swap"\nchallenge_cap = "off"', "base.toml")
    settings = la.rule_set(written(tmp_path, 'extends = "base.toml"\nrechallenge_wait = "1w 2d"')).settings
    assert (settings.movement, settings.challenge_cap, settings.accept_cap) == ("swap", None, 2)
    assert settings.rechallenge_wait == timedelta(days=9)


def test_a_file_can_start_from_nothing(tmp_path):
    rules = la.rule_set(written(tmp_path, 'movement = "leapfrog_and_drop"\n[drop_table]\n1 = 1\n10 = 4'))
    assert (rules.name, rules.settings.drop_table, rules.assumptions) == ("club", ((1, 1), (10, 4)), [])


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (
            'extends = "elo"\nrechalenge_wait = "2d"',
            "club.toml: unknown setting 'rechalenge_wait'. Did you mean 'rechallenge_wait'",
        ),
        ('movement = "leapfog"', "Did you mean 'leapfrog'"),
        ('extends = "yaho"', "Did you mean 'yahoo'"),
        ('extend = "yahoo"', "Did you mean 'extends'"),
        ("k = 3", "give a movement"),
        ('extends = "elo"\nk = -3', "k = -3 is not valid"),
        ('extends = "elo"\nchallenge_cap = true', "challenge_cap = True is not valid"),
        ('extends = "elo"\nchallenge_range = "piramid"', "Did you mean 'pyramid'"),
        ('extends = "elo"\ninactivity = 30', "with its unit"),
        ('extends = "elo"\ntz = "Europe/Pari"', "Europe/Paris"),
        ('extends = "elo"\ndrop_table = [[1, 1], [1, 2]]', "each threshold once"),
        ('extends = "club.toml"', "in a circle"),
        ("movement = swap", "line 1"),
        ('extends = "elo"\nplugin = "mine.py"', "never runs Python"),
    ],
)
def test_a_wrong_key_or_value_gets_the_nearest_right_one(tmp_path, text, remedy):
    with pytest.raises(la.LadderError, match=remedy):
        la.rule_set(written(tmp_path, text))


def test_a_wrong_change_is_placed_at_the_function_in_python_and_at_the_flag_on_the_command_line(cli):
    with pytest.raises(la.LadderError, match=r"^rule_set: k = -3 is not valid"):
        la.rule_set("elo", k=-3)
    assert "--set: k = '-3' is not valid" in cli("rules", "elo", "--set", "k=-3").err
    assert "--set: unknown setting 'kk'" in cli("rules", "elo", "--set", "kk=3").err


def test_the_ladders_table_overrides_the_rule_set_and_set_overrides_both():
    log = build([game("a", "b", ladder=name) for name in "xy"], ladders=[{"ladder": "y", "K": 10, "game": "chess"}])
    with pytest.warns(la.LadderWarning, match="'game' is not a rule setting"):
        assert la.replay(log, "elo").standings()["rating"].to_list() == [1516, 1484, 1505, 1495]
    assert la.replay(log, la.rule_set("elo", k=2)).standings()["rating"].to_list() == [1501, 1499] * 2
    for column, remedy in (({"move_hour": 2}, "Did you mean 'move_hours'"), ({"k": "20 or"}, "line 1: k = '20 or'")):
        with pytest.raises(la.LadderError, match=remedy):
            la.replay(build([game("a", "b")], ladders=[{"ladder": "main"} | column]), "elo")


@pytest.mark.parametrize(("name", "table"), [("netchess", "drop_table"), ("squadleader", "base_table")])
def test_the_lost_tables_are_assumptions_until_they_are_supplied(name, table):
    def mentioned(rules):
        return any(table in assumption for assumption in la.replay(build([game("a", "b")]), rules).assumptions)

    assert mentioned(name)
    assert not mentioned(la.rule_set(name, **{table: [[1, 1]]}))
    assert not mentioned(la.rule_set(name, movement="swap"))


def test_a_new_entry_in_the_table_of_movements_needs_no_other_edit(monkeypatch):
    with pytest.raises(la.LadderError, match="unknown value for movement: 'glicko'"):
        la.rule_set({"movement": "glicko"})
    monkeypatch.setitem(MOVEMENTS, "glicko", MOVEMENTS["elo"]._replace(sentence="Glicko, from {start}."))
    rules = la.rule_set({"movement": "glicko"})
    assert rules.settings.ranked_by == "rating"
    assert "Glicko, from 1500. [movement, start]" in str(rules)
    assert "Elo" not in str(rules)
    with pytest.raises(la.LadderError, match="Did you mean 'glicko'"):
        la.rule_set({"movement": "gliko"})


def test_prose_marks_what_is_assumed():
    lines = " ".join(str(la.rule_set("itsyourturn")).split())
    assert "the pair must wait 14 days to start another. [rechallenge_wait]" in lines
    assert "whoever challenged. (assumed)" in lines


def test_every_setting_has_words_and_every_assumption_is_in_force():
    sentences = {name: one for section in SECTIONS.values() for name, one in section.items()}
    named = {name for one in sentences.values() for text in one.templates.values() for name in prose.named_in(text)}
    assert set(Settings.model_fields) == named | sentences.keys()
    for rules in map(la.rule_set, preset_names()):
        assert len(rules.assumptions) == len(rules.assumed) + len(rules.also_assumed)
