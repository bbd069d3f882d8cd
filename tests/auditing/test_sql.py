"""A log, its replay and its audit as SQL tables, and as saved files."""

import json
import zipfile

import duckdb
import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.schemas.models import MODELS
from tests.log.helpers import write, write_book, write_tables

REPLAYED = {"ranking", "ledger", "replayed_games", "rating_changes"}
TYPES = "select table_name, column_name, data_type from information_schema.columns order by all"


@pytest.fixture(scope="module")
def audit():
    return la.audit(la.sample("netchess"), "netchess")


def tables(connection):
    return {name for (name,) in connection.sql("show tables").fetchall()}


def test_files_and_a_store_give_the_same_tables_of_plain_types(audit, tmp_path):
    log = audit.history.log
    la.load(log.folder, into=tmp_path / "s.duckdb")
    stored = la.load(tmp_path / "s.duckdb")
    assert log.sql(TYPES).equals(stored.sql(TYPES))
    assert set(log.sql(TYPES)["data_type"]) <= {"VARCHAR", "BIGINT", "DOUBLE", "BOOLEAN", "TIMESTAMP WITH TIME ZONE"}
    assert all(log.sql(f"from {name}").equals(stored.sql(f"from {name}")) for name in log.tables)


def test_each_result_adds_its_tables_for_cursors_too(audit):
    own = {*MODELS, "rejected"}
    assert tables(audit.history.log.connection.cursor()) == own
    assert tables(audit.history.connection.cursor()) == own | REPLAYED
    assert tables(audit.connection.cursor()) == own | REPLAYED | {"findings", "coverage"}
    assert audit.sql("select id from findings")["id"].equals(audit.findings["id"])
    assert audit.sql("select player from ranking").rows() == audit.history.standings().select("player").rows()


def test_the_length_of_a_game_is_a_duration(audit):
    lengths = audit.history.log.games.select("game_id", took=pl.col("ended_at") - pl.col("started_at"))
    assert audit.sql("select game_id, ended_at - started_at as took from games").equals(lengths)
    with pytest.raises(la.LadderError, match="Cast that column"):
        audit.sql("select [interval 1 day]")


def test_a_failed_query_is_a_ladder_error(audit):
    with pytest.raises(la.LadderError, match=r"the query failed.*nowhere"):
        audit.sql("from nowhere")
    for kind in ("date", "timestamptz"):
        with pytest.raises(la.LadderError, match="infinite time"):
            audit.sql(f"select '-infinity'::{kind}")


def test_the_command_takes_several_logs_and_needs_rules_only_for_a_replay(cli, tmp_path):
    logs = [write(tmp_path, f"date,winner,loser\n2024-03-0{n},=Ann,Bo\n", f"{n}.csv") for n in (1, 2)]
    assert cli("sql", *logs, "select count(*) as n from games", "--format", "csv").out == "n\n2\n"
    done = cli("sql", *logs, "from ranking")
    assert (done.code, "give --rules" in done.err) == (2, True)
    write(tmp_path, 'rules = "elo"', "ladder-audit.toml")
    query = "select player, [1, 2] as list, interval 1 day as span, 1.5 as exact from ranking"
    assert cli("sql", *logs, query, "--format", "csv").out.splitlines()[1].startswith("'=Ann,")
    assert "=Ann" in json.dumps(json.loads(cli("sql", *logs, query, "--format", "json").out))
    assert "=Ann" in cli("sql", *logs, query).out


def test_a_saved_database_holds_the_results_and_audits_the_same(audit, tmp_path):
    for _ in range(2):
        path = audit.save(tmp_path / "audit.duckdb")
    with duckdb.connect(path, read_only=True) as database:
        assert tables(database) >= {*audit.history.log.tables, *REPLAYED, "findings", "coverage"}
        assert database.sql("select count(*) from findings").fetchall() == [(audit.findings.height,)]
    assert la.audit(path, "netchess").findings["id"].equals(audit.findings["id"])


def test_only_a_saved_audit_is_saved_over(audit, tmp_path):
    book = write_book(tmp_path / "club.xlsx", Games="winner,loser\na,b")
    la.load(book, into=tmp_path / "s.duckdb")
    for path in (book, tmp_path / "s.duckdb"):
        with pytest.raises(la.LadderError, match="left alone"):
            audit.save(path)
    assert audit.save(audit.save(tmp_path / "audit.xlsx")).exists()


def test_a_workbook_keeps_names_as_text_and_leaves_out_private_columns(tmp_path):
    write_tables(
        tmp_path,
        games="date,winner,loser\n2024-03-01,=1+1,007\n",
        players="player,phone\n007,555-0100\n",
        logins="player,at,ip\n007,2024-03-01,192.0.2.1\n",
    )
    path = la.audit(tmp_path, "leapfrog").save(tmp_path / "committee.xlsx")
    assert set(pl.read_excel(path, sheet_name="ranking")["player"]) == {"=1+1", "007"}
    with zipfile.ZipFile(path) as book:
        content = b"".join(map(book.read, book.namelist()))
    assert [part for part in (b"<f>", b"555-0100", b"192.0.2.1") if part in content] == []
