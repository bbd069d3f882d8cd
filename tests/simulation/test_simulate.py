"""`simulate` and its command."""

import json
import os
import subprocess
import sys
import warnings
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import ladder_audit as la
from ladder_audit.rules.movements.table import MOVEMENTS
from ladder_audit.simulation import Outcome, Person
from tests.simulation.verdicts import audited, breaches


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_seed_gives_the_same_files_in_another_process(cli, tmp_path):
    arguments = ["simulate", "--rules", "dgcc", "--plant", "recent-opponent", "--seed"]
    assert cli(*arguments, 5, "-o", tmp_path / "here").code == 0
    assert cli(*arguments, -5, "-o", tmp_path / "other").code == 0
    command = [sys.executable, "-m", "ladder_audit", *arguments, "5", "-o", tmp_path / "there"]
    subprocess.run(
        command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    )
    assert files(tmp_path / "here") == files(tmp_path / "there")
    assert (tmp_path / "here" / "games.csv").read_bytes() != (tmp_path / "other" / "games.csv").read_bytes()


def test_the_name_of_a_rule_set_plays_no_part():
    renamed = replace(la.rule_set("netchess"), name="yahoo")
    assert_frame_equal(*(la.simulate(rules, days=30).tables["games"] for rules in (renamed, "netchess")))


def test_a_movement_that_the_simulator_does_not_know_is_refused(monkeypatch):
    monkeypatch.setitem(MOVEMENTS, "take_half", MOVEMENTS["halfway"])
    with pytest.raises(la.LadderError, match="take_half cannot be simulated"):
        la.simulate({"movement": "take_half"})


@pytest.mark.parametrize(
    "change",
    [{"k": "sqrt(plies)"}, {"elo_scale": "9 * plies"}, {"advantage": 30}, {"outcome": "plies % 2"}],
    ids=lambda change: next(iter(change)),
)
def test_a_formula_is_refused(change):
    with pytest.raises(la.LadderError, match=f"{next(iter(change))} cannot be simulated"):
        la.simulate(la.rule_set("elo", **change))


def test_glicko2_is_refused_with_longer_rating_periods():
    with pytest.raises(la.LadderError, match="rating_period of more than one game cannot be simulated"):
        la.simulate(la.rule_set("glicko2", rating_period="7 days"))


@pytest.mark.parametrize(("rules", "games"), [("elo", 1), ("yahoo", 500), ("netchess", 90), ("dgcc", 150)])
def test_a_history_can_be_sized_by_its_games(rules, games):
    made = la.simulate(rules, games=games)
    assert made.log.games.height == games
    assert breaches(audited(made.log, rules).findings) == []


def test_people_differ_in_skill_and_come_and_go():
    made = la.simulate("itsyourturn", players=24, days=90, side_ladders=False)
    games, events = made.tables["games"], made.tables["events"]
    assert games["started_at"].max() - games["started_at"].min() < timedelta(days=90)
    assert made.tables["players"].height == 24 - events.filter(kind="join").height == 21
    assert events.filter(kind="leave").height == 2
    assert made.tables["vacations"].height > 5
    assert {"normal", "resign"} <= set(games["termination"])
    moves = made.tables["moves"].group_by("game_id").len()
    assert games.drop_nulls("plies").join(moves, on="game_id").select((pl.col("plies") == pl.col("len")).all()).item()


class Feeder(Person):
    def decide(self, rng, opponent):
        return Outcome("main", 4, "resign") if opponent.name == "main" else None


@pytest.mark.parametrize("rules", ["leapfrog", "ogs"])
def test_people_can_be_supplied(rules):
    feeder = Feeder("feeder", rivals=["main"], loyalty=1, only_rivals=True, visits_a_day=0, follows="main")
    others = [Person(f"p{number}", skill=1000) for number in range(6)]
    made = la.simulate(rules, players=[Person("main", skill=2000, hour=6, hour_spread=0.5), feeder, *others], days=90)
    fed = made.tables["games"].filter(pl.any_horizontal(pl.col("player1", "player2") == "feeder"), pl.col("plies") > 0)
    assert fed.height > 2
    assert set(fed.select("player1", "player2", "result", "termination").rows()) == {
        ("feeder", "main", "0-1", "resign")
    }
    assert fed["plies"].max() <= 5
    assert made.sessions.filter(player="feeder")["at"].dt.hour().is_between(4, 8).all()
    assert la.replay(made.log, rules).standings()["player"][0] == "main"


def test_written_tables_load_as_they_were_and_without_warnings(tmp_path):
    made = la.simulate("itsyourturn", players=20, days=40, faults="restored-game", standings=True)
    made.write(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        log = la.load(tmp_path)
    assert log.tables == made.log.tables
    for name in log.tables:
        read, given = (one.table(name).drop("source_file", "source_line") for one in (log, made.log))
        # A ladder's settings stay as the file gave them, which in a CSV file is text.
        assert_frame_equal(read, given.cast(read.schema) if name == "ladders" else given)
    assert "simulated" in (tmp_path / "README.md").read_text()
    assert pl.read_csv(tmp_path / "answers" / "planted.csv")["games"].to_list() == made.planted["games"][0].to_list()


def test_only_a_simulation_is_overwritten_and_none_of_it_is_left(tmp_path):
    la.simulate("netchess", days=10).write(tmp_path)
    later = la.simulate("elo", days=10)
    later.write(tmp_path)
    assert la.load(tmp_path).tables == later.log.tables
    (tmp_path / "README.md").write_text("Our club's games")
    before = files(tmp_path)
    with pytest.raises(la.LadderError, match="not a simulated log"):
        later.write(tmp_path)
    assert files(tmp_path) == before


def test_the_command_plants_what_the_audit_then_finds(cli, tmp_path):
    rules = ["--rules", "leapfrog", "--set", "rechallenge_wait=5 days"]
    made = cli("simulate", *rules, "--days", 30, "--plant", "rechallenge=2", "--plant", "rechallenge", "-o", tmp_path)
    assert (made.code, made.out) == (0, "")
    assert "3 faults planted" in made.err
    found = cli("audit", tmp_path, *rules, "--select", "rechallenge", "--format", "json")
    assert (found.code, [one["severity"] for one in json.loads(found.out)["findings"]]) == (1, ["breach"] * 3)


def test_the_command_lists_second_accounts_and_feeders_but_not_look_alikes(cli, tmp_path):
    parts = ("careful", "households=2", "campus=8", "rivals", "quitters")
    options = [word for part in parts for word in ("--cast", part)]
    assert cli("simulate", "--rules", "elo", "--days", 60, "--plant", "win-feeding", *options, "-o", tmp_path).code == 0
    planted = pl.read_csv(tmp_path / "answers" / "planted.csv").select("check", "note").rows()
    assert sorted(planted) == [("multi-account", "careful"), ("win-feeding", "careful"), ("win-feeding", "feeder")]
    assert la.load(tmp_path).table("logins").group_by("ip").agg(pl.col("player").n_unique())["player"].max() >= 8


def test_casting_leaves_the_people_given_as_they_were():
    people = [Person(f"p{number}") for number in range(6)]
    assert la.simulate("elo", players=people, games=40, cast={"rivals": 2}).tables["players"].height > 6
    assert [person.rivals for person in people] == [()] * 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--days", 5, "--games", 5], "not both"),
        (["--players", 1], "players must be a whole number from 2"),
        (["--days", 0], "days must be a whole number from 1"),
        (["--plant", "duplicate-game=x"], "with a whole number"),
        (["--plant", "duplicate-games"], "Did you mean 'duplicate-game'"),
    ],
)
def test_bad_arguments_write_nothing(cli, tmp_path, arguments, message):
    outcome = cli("simulate", "--rules", "elo", *arguments, "-o", tmp_path / "log")
    assert outcome.code == 2
    assert message in outcome.err
    assert not (tmp_path / "log").exists()


@pytest.mark.parametrize(
    ("people", "message"),
    [
        ([Person("ada"), Person("Ada")], "2 people are named"),
        ([Person("ada"), Person("bo", rivals=["adda"])], "Did you mean 'ada'"),
        (["ada", "bo"], "a list of ladder_audit.simulation.Person"),
        ([Person("ada", visits_a_day=0), Person("bo", visits_a_day=0)], "had 0 games"),
    ],
)
def test_unusable_people_are_refused(people, message):
    with pytest.raises(la.LadderError, match=message):
        la.simulate("elo", players=people, days=5)
