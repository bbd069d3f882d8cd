"""What `reconcile` returns and prints."""

import json

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.messages import with_flags
from tests.investigate.keeper import day, log_of, table


def test_the_real_top_ten_parts_only_at_game_60(real_logs, cli):
    code, out, _ = cli("reconcile", real_logs / "top10_ladder", "--rules", "leapfrog", "--format", "json")
    found = json.loads(out)
    assert code == 1
    assert list(found) == ["snapshots", "matching", "causes"]
    assert (found["snapshots"], found["matching"]) == (264, 261)
    (cause,) = found["causes"]
    assert list(cause) == ["kind", "games", "message"]
    assert (cause["kind"], cause["games"][0]) == ("out_of_order", "60")
    tables = la.reconcile(la.load(real_logs / "top10_ladder"), "leapfrog").tables
    assert [f"{at:%F}" for at in tables.filter(~pl.col("matches"))["at"]] == ["2021-02-23", "2021-02-24", "2021-03-01"]


def test_final_standings_of_a_log_with_no_times(tmp_path, cli):
    (tmp_path / "games.csv").write_text("game_id,winner,loser\n1,ada,bo\n2,cy,di\n3,di,ada\n")
    arguments = (
        "reconcile",
        tmp_path / "games.csv",
        "--rules",
        "leapfrog",
        "--table",
        f"standings={tmp_path}/final.csv",
    )
    (tmp_path / "final.csv").write_text("rank,player\n1,di\n2,ada\n3,bo\n4,cy\n")
    assert cli(*arguments, "--format", "json")[:2] == (0, '{\n  "snapshots": 1,\n  "matching": 1,\n  "causes": []\n}\n')
    (tmp_path / "final.csv").write_text("rank,player\n1,ada\n2,bo\n3,cy\n4,di\n")
    code, out, _ = cli(*arguments)
    assert code == 1
    assert "game 3 (di beat ada) was never applied" in " ".join(out.split())


def test_ladders_are_reconciled_apart():
    games = [{"pair": "bo ada", "ladder": "A"}, {"pair": "cy ada", "ladder": "B"}]
    tables = [row | {"ladder": name} for name in "AB" for row in table(day(3), "bo ada cy")]
    audit = la.audit(log_of(games, "ada bo cy", standings=tables), "leapfrog")
    assert la.reconcile(audit).tables.select("ladder", "matches").rows() == [("A", True), ("B", False)]
    assert la.reconcile(audit, ladder="a").matches
    assert audit.findings["ladder"].to_list() == ["B"]


def test_rows_set_published_beside_replayed():
    rows = la.reconcile(log_of(["bo ada"], "ada bo", standings=table(day(2), "ada bo zed")), "leapfrog").rows
    assert rows.select("player", "measure", "published", "replayed", "differs").rows() == [
        ("ada", "rung", 1, 2, True),
        ("bo", "rung", 2, 1, True),
        ("zed", "rung", 3, None, True),
    ]


def test_tables_with_nothing_to_compare_are_not_checked():
    log = log_of(["bo ada"], standings=[{"player": "bo", "rating": 1516}])
    assert la.audit(log, "leapfrog", select="standings-mismatch").coverage["status"].to_list() == ["not_checked"]
    with pytest.raises(la.LadderError, match="no figure that these rules give"):
        la.reconcile(log, "leapfrog")
    with pytest.raises(la.LadderError, match=r'tables=\{"standings": "FILE"}') as refused:
        la.reconcile(log_of(["bo ada"]), "leapfrog")
    assert "--table standings=FILE" in with_flags(refused.value)


def test_from_leaves_out_the_tables_before_it():
    tables = table(day(1, 1), "ed di cy bo ada") + table(day(2, 1), "cy bo ada") + table(day(3, 1), "ada cy bo")
    log = log_of(["bo ada", "cy ada", "ada cy"], standings=tables)
    with pytest.warns(la.LadderWarning, match="leaves out"):
        result = la.reconcile(la.replay(log, "leapfrog", from_table=day(2, 1)))
    assert (result.snapshots, result.matching) == (2, 2)
