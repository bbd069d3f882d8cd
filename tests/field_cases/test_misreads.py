"""Files that are easy to read wrongly without a word."""

from datetime import UTC, datetime, time
from pathlib import Path

import pytest

import ladder_audit as la
from tests.builders import flagged, order_after

CASES = Path(__file__).parent / "misreads"


def load(case, **options):
    return la.load(CASES / case, **options)


def test_final_totals_are_published_ones(real_logs):
    with pytest.warns(la.LadderWarning, match="taken as published"):
        log = la.load(real_logs / "margin_pong.json")
    assert la.replay(log, "elo").standings()["wins"].sum() == log.games.height == log.table("standings")["wins"].sum()


def test_a_result_beside_a_winner_is_read():
    assert load("result-ignored").games["result"].to_list() == ["1-0", "1/2-1/2", "1-0"]


def test_a_lone_start_is_a_start():
    assert flagged("late-start", load("start-only"), "dgcc") == ["breach g1"]


def test_an_offset_is_not_judged_in_utc():
    with pytest.raises(la.LadderError, match="Give the ladder's zone"):
        la.audit(load("offset-late-start"), "dgcc")
    assert flagged("late-start", load("offset-late-start", tz="America/Chicago"), "dgcc") == ["breach 1"]


def test_an_unknown_kind_is_refused_by_rules_that_act_on_it():
    with pytest.raises(la.LadderError, match="line 4: 'CICL away'"):
        la.audit(load("unknown-kind"), "dgcc")
    assert order_after(load("unknown-kind"), "elo")


def test_a_league_game_counts_for_the_member_on_either_side():
    table = la.replay(load("league-sides"), "dgcc").standings()
    assert dict(table.select("player", "points").rows()) == {"ann": 1, "bob": 1, "cy": 1, "dee": 0}


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("games.csv", "line 4, column 'winner', value '#N/A': this is a spreadsheet's error"),
        ("error_result.xlsx", "line 3, column 'result', value '#REF!': this is a spreadsheet's error"),
        ("formula_uncached.xlsx", "line 3, column 'result'.*never computed"),
    ],
)
def test_an_error_cell_is_a_bad_row(file, message):
    with pytest.raises(la.LadderError, match=message):
        load(f"error-cells/{file}")


def test_time_cells_keep_their_hour():
    assert set(load("time-cells/timecol.ods").games["ended_at"].dt.time()) == {time(19, 30)}


def test_pgn_clocks_are_seconds():
    log = load("pgn/timecontrol.pgn")
    assert flagged("time-control", log, "dgcc") == [f"breach {log.games.filter(time_control='90')['game_id'].item()}"]


def test_pgn_terminations_are_understood():
    assert load("pgn/chesscom_terms.pgn").games["termination"].to_list() == ["timeout", "resign", "forfeit"]


def test_a_pgn_end_time_needs_no_end_date():
    ends = load("pgn/chesscom_web.pgn").games["ended_at"].to_list()
    assert ends == [datetime(2024, 3, 1, 17, 5, tzinfo=UTC), datetime(2024, 3, 2, 3, 20, tzinfo=UTC)]


def test_a_pgn_utc_time_is_the_start():
    log = load("pgn/lichess_start.pgn")
    assert log.games["started_at"][0] == datetime(2024, 3, 1, 10, tzinfo=UTC)
    assert not log.has("games.ended_at")


def test_the_last_move_is_not_when_a_timeout_fell():
    audit = la.audit(load("lichess/correspondence.ndjson"), la.rule_set("itsyourturn", move_hours=72))
    assert audit.findings.filter(severity="breach").is_empty()


def test_an_analysed_game_is_one_game():
    assert load("lichess/one_analysed.ndjson").games["game_id"].to_list() == ["game0003"]


def test_imported_games_keep_their_players_names():
    with pytest.warns(la.LadderWarning, match="imported into Lichess"):
        games = load("lichess/imported.ndjson").games
    assert games.select("player1", "player2").rows() == [("Cy, A", "bob"), ("Cy, A", "Dee, B")]


@pytest.mark.parametrize(
    ("case", "overlap", "games"),
    [("", "replace", 2), ("", "keep", 3), ("seconds", "replace", 3), ("seconds", "keep", 5)],
)
def test_a_corrected_export_stops_the_load_until_the_user_chooses(cli, tmp_path, case, overlap, games):
    exports, store = CASES / "corrected-export" / case, tmp_path / "club.duckdb"
    assert cli("load", exports / "0", "--into", store).code == 0
    code, _, err = cli("load", exports / "1", "--into", store)
    assert code == 2
    assert all(part in err for part in ("Cy 1-0 Ann |", "--overlap replace", "--overlap keep"))
    assert la.load(store).games.height == 2
    assert cli("load", exports / "1", "--into", store, "--overlap", overlap).code == 0
    assert la.load(store).games.height == games


def test_a_correction_that_is_made_again_is_the_last_word(cli, tmp_path):
    store, leaders = tmp_path / "club.duckdb", []
    for export in "0123":
        assert cli("load", CASES / "correction-back" / export, "--into", store).code == 0
        leaders.append(order_after(la.load(store), "elo")[0])
    assert leaders == ["Ann", "Bob", "Ann", "Bob"]


@pytest.mark.parametrize("command", [["validate"], ["audit", "--rules", "yahoo", "--format", "github"]])
def test_a_bad_row_shows_no_address_or_device(cli, command):
    code, out, err = cli(*command, CASES / "address-in-errors")
    assert code == 2
    assert "logins.csv line 3" in out
    assert not any(secret in out + err for secret in ("203.0.113", "Mozilla", "Gecko"))
