import json
import subprocess
import sys
from random import Random

import duckdb
import polars as pl
import pytest

import ladder_audit as la
from ladder_audit import background
from ladder_audit.auditing.batches import sizing
from ladder_audit.auditing.batches.coordinator import stored
from ladder_audit.log.store.by_ladder import ByLadder
from tests.auditing.batches.sites import FAULTS, site
from tests.builders import build, event, game, moment, published
from tests.simulation import damage

pytestmark = pytest.mark.slow

ONE_AT_A_TIME = "1KB"


def same_in_batches(log, rules, source=None, **options):
    whole, batched = (
        la.audit(log, rules, **options),
        la.audit(source or log, rules, memory_limit=ONE_AT_A_TIME, **options),
    )
    assert batched.findings.rows() == whole.findings.rows()
    assert batched.to_json() == whole.to_json()
    return whole


@pytest.mark.parametrize("rules", FAULTS)
def test_a_store_in_batches_gives_the_same_bytes_as_in_one_pass(rules, tmp_path):
    la.load(site(rules), into=tmp_path / "site.duckdb")
    log = la.load(tmp_path / "site.duckdb")
    assert len(log.ladders) > 1
    found = same_in_batches(log, rules, tmp_path / "site.duckdb", complete=True).findings
    assert set(found["check"]) >= set(FAULTS[rules])


@pytest.mark.parametrize("rules", ["itsyourturn", "netchess"])
def test_so_does_a_log_in_which_only_some_ladders_lack_data(rules):
    tables = site(rules)
    other = pl.col("ladder").str.starts_with("other")
    games = tables["games"].with_columns(started_at=pl.when(~other | pl.col("ended_at").is_null()).then("started_at"))
    log = damage.with_bad_row(tables | {"games": games}, "games", Random(0))
    assert "partial" in same_in_batches(log, rules, as_of="2024-03-01").coverage["status"]


def two_ladders(**tables):
    games = [game("a", "b", 0, ladder="x"), game("c", "b", 1, ladder="y"), game("a", "b", 2, ladder="x")]
    return build([*games, game("c", "b", 3, ladder="y")], **tables)


@pytest.mark.parametrize("how", ["end cut", "one player", "week missing from games", "events cut short", "dates"])
def test_so_does_a_poor_export(how):
    same_in_batches(la.load(damage.every_export(site("itsyourturn"), Random(0))[how]), "itsyourturn")


def test_wins_on_one_ladder_count_towards_an_elite_one():
    rules, elite = "itsyourturn", [{"ladder": "elite", "elite_wins": 2}]
    joins = [event(1, "c", "join", ladder="elite"), event(5, "a", "join", ladder="elite")]
    found = same_in_batches(two_ladders(ladders=elite, events=joins), rules, select="ineligible-player").findings
    assert found["players"].to_list() == [["c"]]


def test_a_correction_with_no_ladder_reaches_only_its_own_game():
    log = two_ladders(corrections=[{"game_id": "g2", "result": "void", "at": 9}])
    assert same_in_batches(log, "itsyourturn").findings.height > 0


def test_a_table_to_open_from_need_only_be_in_one_batch():
    log = two_ladders(standings=[row | {"ladder": "y"} for row in published(2, "bc")])
    same_in_batches(log, "itsyourturn", from_table=moment(2))
    with pytest.raises(la.LadderError, match="no full table"):
        la.audit(log, "itsyourturn", from_table=moment(1), memory_limit=ONE_AT_A_TIME)


def test_names_in_a_store_keep_their_spelling_and_ids_through_renames_and_aliases(tmp_path):
    pairs = [("Ada", "bo", "x"), ("ADA", "Bo", "y"), ("ada", "bobby", "x"), ("Eve", "bo", "y"), ("Ada", "bo", "y")]
    games = [game(one, other, day, ladder=ladder) for day, (one, other, ladder) in enumerate(pairs)]
    events = [event(2.5, "Ada", "rename", "Eve"), event(3.5, "Ada", "join", ladder="y")]
    away = [{"player": "eve", "started_at": 5, "ended_at": 90}, {"player": "BO", "started_at": 5, "ended_at": 90}]
    aliases, store = [{"alias": "bobby", "player": "bo"}], tmp_path / "site.duckdb"
    build(games, events=events, aliases=aliases, vacations=away, options={"into": store})
    found = same_in_batches(la.load(store), "itsyourturn", store).findings
    assert {name for names in found["players"] for name in names} == {"Eve", "bo"}


def test_a_batch_holds_only_its_own_games_and_a_store_is_never_read_whole(tmp_path, monkeypatch):
    two_ladders(options={"into": tmp_path / "site.duckdb"})
    held, batch = [], ByLadder.batch
    monkeypatch.setattr(ByLadder, "batch", lambda *given: held.append(log := batch(*given)) or log)
    with monkeypatch.context() as patched:
        patched.delattr("ladder_audit.log.parts.Parts.add_store")
        audit = la.audit(tmp_path / "site.duckdb", "itsyourturn", memory_limit=ONE_AT_A_TIME, scratch=tmp_path)
        assert "rechallenge" in audit.to_json() + repr(audit)
    assert [log.games["game_id"].to_list() for log in held] == [["g1", "g3"], ["g2", "g4"]]
    assert [path.name for path in tmp_path.iterdir()] == ["site.duckdb"]
    assert audit.history.standings()["player"].to_list() == ["a", "b", "c", "b"]


def test_a_users_site_wide_check_sees_every_ladder():
    @la.check("game-count", "notice", scope="site")
    def game_count(history):
        return pl.DataFrame({"message": [f"{history.games.height} games"]})

    audit = la.audit(two_ladders(), "leapfrog", checks=[game_count], select="game-count", memory_limit=ONE_AT_A_TIME)
    assert audit.findings["message"].to_list() == ["4 games"]
    assert any("game-count needs the whole site" in warning for warning in audit.warnings)


def test_a_check_that_gathers_frames_sees_every_ladder_without_a_replay_of_the_whole_log():
    def seats(history):
        return history.view("seats").select("player")

    @la.check("busy", "notice", gather=[seats], gaps=lambda setup: [f"it saw {len(setup.log.ladders)} ladders"])
    def busy(setup, seats):
        return seats.group_by("player").len().filter(len=4).select("player", message=pl.lit(setup.rules.name))

    audit = same_in_batches(two_ladders(), "leapfrog", checks=[busy], select="busy")
    assert audit.findings.select("players", "message").rows() == [(["b"], "leapfrog")]
    assert audit.coverage.rows() == [("busy", "partial", "it saw 2 ladders")]
    batched = la.audit(two_ladders(), "leapfrog", checks=[busy], memory_limit=ONE_AT_A_TIME)
    assert not any("whole site" in warning for warning in batched.warnings)


def test_membership_events_in_one_batch_count_for_the_whole_site():
    events = [event(0.5, "b", "member_end", ladder="x"), event(30, "c", "join", ladder="y")]
    log = two_ladders(ladders=[{"ladder": "y", "members_only": True}], events=events)
    audit = same_in_batches(log, "itsyourturn", select="ineligible-player", complete=True)
    assert (audit.coverage["status"].item(), ["b"] in audit.findings["players"].to_list()) == ("checked", True)


def test_an_error_names_the_keyword_in_python_and_the_flag_on_the_command_line(cli, tmp_path):
    with pytest.raises(la.LadderError, match="Give scratch= another folder"):
        la.audit(two_ladders(), "elo", memory_limit="2GB", scratch=tmp_path / "absent")
    options = ("--rules", "elo", "--memory-limit", "2GB", "--scratch", tmp_path / "absent")
    assert "Give --scratch another folder" in cli("audit", "sample_data/netchess", *options).err
    with pytest.raises(AssertionError, match="See select= and ignore="):
        la.audit(two_ladders(), "elo", select=[]).assert_clean()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("update games set player2 = player1", "bad rows"),
        ("update games set player1 = 'A' where game_id = 'g3'", "altered"),
        ("update games set result = 'won'", "altered"),
        ("insert into games select * from games", "in it twice"),
        ("update ladder_audit set value = '99' where key = 'format_version'", "Upgrade"),
    ],
)
def test_a_store_that_was_altered_is_refused(change, said, tmp_path):
    two_ladders(options={"into": tmp_path / "site.duckdb"})
    with duckdb.connect(tmp_path / "site.duckdb") as database:
        database.execute(change)
    with pytest.raises(la.LadderError, match=said):
        la.audit(tmp_path / "site.duckdb", "itsyourturn", memory_limit="2GB")


def test_batches_fill_up_to_the_limit_and_an_oversized_ladder_is_warned_of():
    rows = {"games": {"a": 100_000, "b": 100_000, "c": 100_000, "d": 10**7}}
    limit = sizing.PROGRAM + 200_000 * sizing.PER_GAME
    batches, warnings = sizing.divide("abcd", rows, 0, limit, spread=False)
    assert batches == [["a", "b"], ["c"], ["d"]]
    assert "'d', with 10,000,000 games" in warnings[0]
    assert sizing.divide("abc", rows, 0, limit, spread=False)[1] == []


def test_the_command_line(cli, tmp_path):
    two_ladders(options={"into": tmp_path / "site.duckdb"})
    command = ("audit", tmp_path / "site.duckdb", "--rules", "itsyourturn")
    for form in ("text", "json"):
        whole, batched = cli(*command, "--format", form), cli(*command, "--format", form, "--memory-limit", "1 MB")
        assert (batched.code, batched.out) == (1, whole.out)
    assert json.loads(batched.out)["findings"]
    assert "may not be kept" in batched.err
    for limit in ("plenty", "2", "-1GB"):
        refused = cli(*command, f"--memory-limit={limit}")
        assert (refused.code, "Write it as 500MB" in refused.err) == (2, True)


def test_checks_that_run_side_by_side_give_the_same_bytes(monkeypatch):
    tables = site("yahoo")
    expected = la.audit(la.load(tables), "yahoo", ignore="standings-mismatch").to_json()
    monkeypatch.setattr(background, "WORTH_A_THREAD", 0)
    assert la.audit(la.load(tables), "yahoo", ignore="standings-mismatch").to_json() == expected
    assert "may be getting wins" in expected


def test_no_load_can_change_a_store_between_two_batches(tmp_path):
    store = tmp_path / "site.duckdb"
    la.load(pl.DataFrame({"winner": ["ann"], "loser": ["bo"]}), into=store)
    with stored(store, "1GB", None, for_workers=False) as log:
        log.reader.outline()
        writing = [sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])", store]
        assert "IOException" in subprocess.run(writing, capture_output=True, text=True).stderr
