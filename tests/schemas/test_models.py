"""The public Pandera models, on anyone's frames and on our own."""

import re
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from pandera.errors import SchemaErrors

import ladder_audit as la
from ladder_audit.schemas import models

DAY, NEXT = date(2024, 3, 9), date(2024, 3, 10)
LEAST = {
    "games": {"player1": ["a", "a"], "player2": ["b", "b"], "result": ["1-0", "1-0"]},
    "seats": {"game_id": [1, 1], "player": ["a", "b"], "place": [1, 2]},
    "players": {"player": ["a", "b"]},
    "events": {"at": [DAY, DAY], "player": ["a", "a"], "kind": ["join", "join"]},
    "vacations": {"player": ["a", "b"], "started_at": [DAY, DAY]},
    "challenges": {"issued_at": [DAY, DAY], "challenger": ["a", "b"], "defender": ["b", "a"]},
    "moves": {"game_id": ["g", "g"], "player": ["a", "b"], "at": [DAY, DAY]},
    "logins": {"player": ["a", "a"], "at": [DAY, DAY]},
    "standings": {"player": ["a", "b"]},
    "corrections": {"game_id": ["g", "g"], "result": ["void", "1-0"]},
    "rulings": {"at": [DAY, DAY], "decision": ["upheld", "dismissed"]},
    "aliases": {"alias": ["a", "b"], "player": ["b", "c"]},
    "ladders": {"ladder": ["x", "y"]},
}


def validate(table, **columns):
    return getattr(la.schemas, table.title()).validate(pl.DataFrame(LEAST[table] | columns), lazy=True)


@pytest.mark.parametrize("table", models.MODELS)
def test_the_required_columns_are_enough(table):
    assert set(validate(table).columns) == set(models.required(table))


@pytest.mark.parametrize("sample", ["itsyourturn", "netchess", "dgcc", "club"])
def test_our_own_tables_are_valid(sample):
    log = la.sample(sample)
    for name, model in models.MODELS.items():
        assert model.validate(log.table(name), lazy=True).height == log.table(name).height


@pytest.mark.parametrize(
    ("table", "columns", "fault"),
    [
        ("games", {"game_id": ["g", "g"]}, "two rows are about the same thing"),
        ("games", {"player2": ["b", "a"]}, "faces or partners themselves"),
        ("games", {"result": ["1-0", "won"]}, "isin"),
        ("games", {"player1": ["a", None]}, "null"),
        ("games", {"white": ["a", "c"]}, "not in the game"),
        ("games", {"plies": [1.5, 2.0]}, "plies"),
        ("games", {"started_at": [NEXT, DAY], "ended_at": [DAY, DAY]}, "ends before it starts"),
        ("games", {"ended_at": [DAY, None]}, "no time, while others do"),
        ("games", {"ladder": ["x", None]}, "the ladder is blank"),
        ("seats", {"player": ["a", "a"]}, "two rows"),
        ("players", {"player": ["a", "a"]}, "two rows"),
        ("standings", {"player": ["a", "a"], "at": [DAY, DAY]}, "two rows"),
        ("ladders", {"ladder": ["x", "x"]}, "two rows"),
        ("aliases", {"alias": ["a", "a"]}, "two rows"),
        ("aliases", {"player": ["b", "a"]}, "circle"),
        ("events", {"kind": ["join", "rename"]}, "need a value"),
        ("logins", {"at": [1741000000, 1741000001]}, "'at'"),
        ("vacations", {"started_at": ["soon", "later"]}, "started_at"),
    ],
)
def test_a_fault_is_named(table, columns, fault):
    with pytest.raises(SchemaErrors, match=fault):
        validate(table, **columns)


def test_an_id_is_unique_only_within_its_ladder_and_may_be_blank():
    assert validate("games", game_id=["g", "g"], ladder=["x", "y"]).height == 2
    assert validate("games", game_id=[None, None]).height == 2


def test_a_time_keeps_its_instant():
    noon = datetime(2024, 3, 9, 12, tzinfo=ZoneInfo("Asia/Tokyo"))
    assert validate("logins", at=[noon, noon])["at"].to_list() == [noon, noon]


def test_the_exporters_test_in_the_readme_passes_and_can_fail():
    readme = (Path(__file__).parents[2] / "schemas" / "README.md").read_text("utf-8")
    example = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1] + "test_the_export_is_valid()"
    exec(example, {})
    with pytest.raises(SchemaErrors):
        exec(example.replace('"g2"', '"g1"'), {})
