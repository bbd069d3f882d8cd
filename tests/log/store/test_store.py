"""Loading exports into a store."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import ladder_audit as la
from ladder_audit.log.store.appending import load_into
from tests.log.helpers import LOSS, WIN, column, games, refusal, warned, write, write_tables

JANUARY = {
    "games": "game_id,started_at,ended_at,p1,p2,result\n1,2024-01-01,2024-01-02,ada,bo,1-0\n2,2024-01-20,,bo,cy,*\n",
    "vacations": "player,started_at,ended_at\nada,2024-01-25,\n",
    "challenges": "issued_at,challenger,defender,response,responded_at\n2024-01-30,cy,ada,,\n",
}
FEBRUARY = {
    "games": "game_id,started_at,ended_at,p1,p2,result\n2,2024-01-20,2024-02-02,bo,cy,0-1\n3,2024-02-03,,cy,ada,*\n",
    "vacations": "player,started_at,ended_at\nada,2024-01-25,2024-02-01\n",
    "challenges": "issued_at,challenger,defender,response,responded_at\n2024-01-30,cy,ada,accepted,2024-02-02\n",
}

# A load that stops dead, to be killed, just before one of its statements.
PAUSED_LOAD = """
import sys
import ladder_audit as la
from ladder_audit.log.store import appending

class Pausing:
    def __init__(self, database):
        self.database, self.writes = database, 0

    def __getattr__(self, name):
        self.writes += name == "execute"
        if sys.argv[3] in (name, f"write {self.writes}"):
            print("paused", flush=True)
            sys.stdin.read()
        return getattr(self.database, name)

write_store, patch_store = appending.write_store, appending.patch_store

def pausing_write(database, *rest):
    pausing = Pausing(database)
    write_store(pausing, *rest)
    pausing.close

def pausing_patch(store, *rest):
    store.database = Pausing(store.database)
    patch_store(store, *rest)
    store.database.close

appending.write_store, appending.patch_store = pausing_write, pausing_patch
la.load(sys.argv[1], into=sys.argv[2])
"""


@pytest.fixture
def store(tmp_path):
    la.load(write_tables(tmp_path / "jan", **JANUARY), into=tmp_path / "ladder.duckdb")
    return tmp_path / "ladder.duckdb"


@pytest.fixture
def february(tmp_path):
    return write_tables(tmp_path / "feb", **FEBRUARY)


def content(store: Path) -> dict[str, list]:
    log = la.load(store)
    return {name: log.table(name).to_dicts() for name in log.tables}


def changes(store: Path, *sources, **options) -> dict[str, tuple[int, int]]:
    _, changed = load_into(store, sources, {}, options)
    return {table: (added, completed) for table, added, completed, *_ in changed.rows()}


def test_a_store_gives_the_same_log_as_its_source(tmp_path, store):
    assert content(store) == content(tmp_path / "jan")


def test_an_overlapping_export_adds_and_completes(store, february):
    assert changes(store, february) == {"games": (1, 1), "vacations": (0, 1), "challenges": (0, 1)}
    log = la.load(store)
    assert games(log) == [("ada", "bo", WIN), ("bo", "cy", LOSS), ("cy", "ada", "*")]
    assert column(log, "ended_at", "vacations") == ["2024-02-01"]
    assert column(log, "response", "challenges") == ["accepted"]


def test_loading_again_or_an_older_export_changes_nothing(tmp_path, store, february):
    la.load(february, into=store)
    before = content(store)
    for source in (february, tmp_path / "jan"):
        assert set(changes(store, source).values()) == {(0, 0)}
        assert content(store) == before


def test_exports_without_ids_overlap_and_keep_the_order_of_ties(tmp_path):
    store = tmp_path / "ladder.duckdb"
    rows = [f"2024-01-13,{pair}" for pair in ("a,b", "c,d", "a,b", "b,a", "d,c")]
    for part in (rows[1:3], rows):
        la.load(write(tmp_path, "\n".join(["date,winner,loser", *part])), into=store)
    assert sorted(games(la.load(store))) == sorted(games(la.load(tmp_path / "games.csv")))
    la.load(write(tmp_path, "date,winner,loser\n2024-01-14,e,f\n2024-01-14,g,h"), into=store)
    la.load(write(tmp_path, "date,winner,loser\n2024-01-14,e,f\n2024-01-14,x,y\n2024-01-14,g,h"), into=store)
    assert column(la.load(store), "player1")[-3:] == ["e", "x", "g"]


def test_a_conflict_is_reported_and_never_overwrites(tmp_path, store):
    before = content(store)
    other = write(tmp_path, JANUARY["games"].replace("bo,1-0", "bo,0-1") + "9,2024-01-21,,a,b,*", "other.csv")
    message = refusal(other, into=store)
    assert "other.csv line 2, column 'result', value '0-1': conflicts with games.csv line 2" in message
    assert content(store) == before
    log = la.load(other, into=store, skip_bad_rows=True)
    assert (column(log, "result"), la.load(store).incomplete) == ([WIN, "*", "*"], True)


def test_a_free_for_all_game_is_completed_by_its_seats(tmp_path):
    store, game = tmp_path / "ladder.duckdb", "game_id,started_at,ended_at\ng1,2024-01-13,"
    la.load(write_tables(tmp_path / "1", games=game, seats="game_id,player,place\ng1,a,\ng1,b,\ng1,c,"), into=store)
    later = write_tables(
        tmp_path / "2", games=f"{game}2024-01-14", seats="game_id,player,place\ng1,a,3\ng1,b,2\ng1,c,1"
    )
    for _ in range(2):
        assert games(la.load(later, into=store)) == [("c", "b", WIN)]


def test_a_completion_that_ends_before_the_stored_start_is_refused(tmp_path, store):
    early = write(tmp_path, "game_id,date,p1,p2,result\n2,2024-01-05,bo,cy,1-0")
    assert "value '2024-01-05T00:00:00Z': with games.csv line 3" in refusal(early, into=store)
    assert column(la.load(early, into=store, skip_bad_rows=True), "result") == [WIN, "*"]


def test_final_standings_are_dated_once_later_games_arrive(tmp_path):
    store = tmp_path / "ladder.duckdb"
    for day, winner, loser in (("13", "a", "b"), ("13", "a", "b"), ("20", "b", "a")):
        games_csv, final = f"date,winner,loser\n2024-01-{day},{winner},{loser}", f"player,rank\n{winner},1"
        la.load(write_tables(tmp_path / day, games=games_csv, standings=final), into=store)
    assert column(la.load(store), "at", "standings") == ["2024-01-13", None]


def test_games_that_cannot_be_matched_for_sure_get_a_warning(tmp_path):
    plain = write(tmp_path, "date,winner,loser\n2024-01-13,a,b", "plain.csv")
    numbered = write(tmp_path, "id,date,winner,loser\n7,2024-01-13,a,b", "numbered.csv")
    assert warned(la.load([plain, numbered]), "numbered.csv line 2", "both count")
    untimed = [write(tmp_path, "winner,loser\na,b", name) for name in ("one.csv", "two.csv")]
    assert warned(la.load(untimed), "two.csv line 2", "no id and no time")


def test_a_file_named_after_a_table_adds_to_that_table(tmp_path, store):
    assert changes(store, write(tmp_path, "game_id,result\n1,0-1", "corrections.csv"))["corrections"] == (1, 0)


def test_a_later_rename_reaches_stored_games(tmp_path, store):
    later = write_tables(
        tmp_path / "later",
        games=JANUARY["games"].replace("ada", "Lovelace"),
        events="at,player,kind,value\n2024-02-01,ada,rename,Lovelace",
    )
    assert changes(store, later)["games"] == (0, 0)
    assert games(la.load(store))[0] == ("Lovelace", "bo", WIN)


def test_a_mended_row_completes_the_store_and_ids_hold(tmp_path):
    store, rows = tmp_path / "ladder.duckdb", "date,p1,p2,winner\n2024-01-13,a,b,{}\n2024-01-13,a,b,b"
    first = la.load(write(tmp_path, rows.format("oops")), into=store, skip_bad_rows=True)
    assert column(la.load(store), "game_id") == column(first, "game_id")
    assert la.load(write(tmp_path, "date,winner,loser\n2024-02-13,a,b"), into=store).incomplete
    log = la.load(write(tmp_path, rows.format("a")), into=store)
    assert (column(log, "result"), log.incomplete) == ([WIN, LOSS, WIN], False)


def test_a_store_remembers_its_zone(tmp_path):
    store = tmp_path / "ladder.duckdb"
    la.load(write(tmp_path, "date,winner,loser\n2024-01-13 18:00,a,b"), into=store, tz="Asia/Tokyo")
    log = la.load(write(tmp_path, "date,winner,loser\n2024-01-14 18:00,a,b"), into=store)
    assert (log.tz, column(log, "ended_at")) == ("Asia/Tokyo", ["2024-01-13 09:00", "2024-01-14 09:00"])
    assert 'was loaded with tz="Asia/Tokyo"' in refusal(store, tz="UTC")


def test_any_client_can_query_it_and_keep_its_own_tables(store, february):
    with duckdb.connect(store) as database:
        database.execute("create table notes as select 'mine' as note")
        database.execute("create view wins as select player1, year(ended_at) from games where result = '1-0'")
    la.load(february, into=store)
    with duckdb.connect(store, read_only=True) as database:
        assert "v1.0.0" in str(database.execute("select tags from duckdb_databases()").fetchall())
        assert database.execute("from wins, notes").fetchall() == [("ada", 2024, "mine")]
        assert database.execute("select count(*) from games where player1 = 'nobody'").fetchall() == [(0,)]


def test_a_newer_format_is_refused(store, february):
    with duckdb.connect(store) as database:
        database.execute("update ladder_audit set value = '3' where key = 'format_version'")
    assert "store format version 3, newer than the 2" in refusal(store)
    assert "Upgrade ladder-audit" in refusal(february, into=store)


def test_a_store_of_format_1_still_opens(tmp_path):
    with duckdb.connect(tmp_path / "old.duckdb") as database:
        database.execute((Path(__file__).parent / "store_format_1.sql").read_text(encoding="utf-8"))
        stored_ids = [game_id for (game_id,) in database.execute("select game_id from games").fetchall()]
    log = la.load(tmp_path / "old.duckdb")
    assert games(log) == [("Lovelace", "bo", WIN), ("bo", "cy", "*")]
    assert (column(log, "game_id"), log.tz, log.incomplete) == (stored_ids, "Europe/Paris", True)
    assert column(log, "ended_at") == ["2024-01-12 23:00", None]
    finished = write(tmp_path, "started_at,ended_at,p1,p2,result\n2024-01-20 18:30,2024-01-21,bo,cy,0-1", "new.csv")
    assert changes(tmp_path / "old.duckdb", finished)["games"] == (0, 1)


@pytest.mark.parametrize("name", ["response", "responded_at", "rating1_after"])
def test_a_column_that_format_1_left_unread_stays_the_users_own(tmp_path, name):
    with duckdb.connect(tmp_path / "old.duckdb") as database:
        database.execute((Path(__file__).parent / "store_format_1.sql").read_text(encoding="utf-8"))
        database.execute(f"alter table games rename venue to {name}")
    assert column(la.load(tmp_path / "old.duckdb"), f"{name} (kept)") == ["Pub", None]
    assert la.audit(tmp_path / "old.duckdb", "club", memory_limit="1GB").findings.is_empty()


def test_sources_and_other_files_are_never_changed(tmp_path, store, february):
    with duckdb.connect(tmp_path / "theirs.duckdb") as database:
        database.execute("create table games as select 'a' as winner, 'b' as loser")
    before = {path: path.read_bytes() for path in [*february.iterdir(), tmp_path / "theirs.duckdb"]}
    la.load(february, into=store)
    assert "both a source and the store" in refusal(february / "games.csv", into=february / "games.csv")
    assert "not a ladder-audit store" in refusal(february, into=february / "games.csv")
    assert "not a ladder-audit store" in refusal(february, into=tmp_path / "theirs.duckdb")
    assert "question mark" in refusal(february, into=tmp_path / "what?.duckdb")
    assert {path: path.read_bytes() for path in before} == before


def paused_load(source: Path, store: Path, moment: str) -> subprocess.Popen:
    command = [sys.executable, "-c", PAUSED_LOAD, source, store, moment]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def kill(process: subprocess.Popen) -> None:
    process.kill()
    assert process.wait() != 0


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["write 2", "commit"])
def test_a_load_killed_in_its_transaction_leaves_the_store_as_it_was(store, february, moment):
    before = content(store)
    with paused_load(february, store, moment) as process:
        assert process.stdout.readline() == "paused\n"
        assert "is locked: another process" in refusal(store)
        assert "is locked: another process" in refusal(february, into=store)
        kill(process)
    assert content(store) == before
    assert changes(store, february)["games"] == (1, 1)


def test_a_load_killed_after_its_commit_is_there_in_full(tmp_path, store, february):
    with paused_load(february, store, "close") as process:
        assert process.stdout.readline() == "paused\n"
        kill(process)
    log = la.load(store)
    assert column(log, "result") == [WIN, LOSS, "*"]
    assert column(log, "response", "challenges") == ["accepted"]


def test_a_killed_first_load_leaves_no_store(tmp_path, february):
    store = tmp_path / "new.duckdb"
    with paused_load(february, store, "commit") as process:
        assert process.stdout.readline() == "paused\n"
        kill(process)
    assert not store.exists()
    assert changes(store, february)["games"] == (2, 0)


@pytest.mark.parametrize(
    "change",
    [
        "insert into ladder_audit values ('plugin', 'mine.py')",
        """update ladder_audit set value = replace(value, '{', '{"plugins": ["mine.py"], ') where key = 'options'""",
    ],
)
def test_a_store_cannot_name_a_plugin(store, change):
    with duckdb.connect(store) as database:
        database.execute(change)
    assert "a plugin cannot be named here" in refusal(store)
