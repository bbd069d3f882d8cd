"""Rulings in the order that a club makes them, and what the replies then say."""

import pytest

import ladder_audit as la
from tests.log.helpers import write_tables

HEADER = "Id,Date challenged,Date played,Challenger,Defender,Winner,Score\n"
PLAYERS = "player,rank\n" + "".join(f"{name},{rank}\n" for rank, name in enumerate("abcdefgh", 1))
TOO_FAR = "1,2025-03-01,2025-03-05,h,a,h,6-4 6-4\n"


def club(folder, games, ruling=None, rules="club", **tables):
    if ruling:
        tables["rulings"] = f"Date,Decision,Player,Game,Punishment,Note\n{ruling}\n"
    return la.audit(write_tables(folder, games=HEADER + games, players=PLAYERS, **tables), rules)


def order(audit):
    return "".join(audit.standings()["player"])


@pytest.mark.parametrize(
    "row",
    [
        "1,2025-03-01,2025-03-09,d,a,d,6-1 6-1\n",
        "1,2025-03-01,,d,a,,\n2,2025-03-28,2025-03-30,h,g,g,0-6 0-6\n",  # or it would win by forfeit
    ],
)
def test_a_challenge_does_not_bring_a_removed_player_back(tmp_path, row):
    audit = club(tmp_path, row, "2025-03-02,upheld,d,,remove,banned")
    assert order(audit) == "abcefgh"
    assert 'removed by a ruling ("banned")' in la.explain(audit, "d").summary


def test_a_ruling_on_a_pending_challenge_holds_for_its_game(tmp_path):
    earlier = "0,2025-02-01,2025-02-02,d,b,d,6-0 6-0\n"
    pending = club(tmp_path, earlier + "1,2025-03-01,,h,a,,\n")
    la.add_ruling(pending, "dismissed", finding=pending.findings["id"].item(), note="agreed", at="2025-03-02")
    played = club(tmp_path, earlier + TOO_FAR)
    assert (played.findings.select("decision", "note").rows(), played.warnings) == ([("dismissed", "agreed")], [])
    assert "The decision on it: Dismissed on 2025-03-02: agreed." in la.explain(played, game=1).summary
    assert la.explain(played, finding=played.findings["id"].item()).summary.startswith("An admin has dismissed")


@pytest.mark.parametrize("stored", [False, True])
def test_mending_a_note_does_not_punish_twice(tmp_path, stored):
    club(tmp_path, TOO_FAR)
    home = tmp_path / "club.duckdb" if stored else tmp_path
    audit = la.audit(la.load(tmp_path, into=home) if stored else home, "club")
    for note in ("Too fra", "Too far"):
        la.add_ruling(audit, "upheld", player="h", penalty="drop 2", note=note, at="2025-03-06")
        la.add_ruling(audit, "dismissed", player="a", note=note, at="2025-03-06")
    assert order(la.audit(home, "club")) == "abhcdefg"


def test_a_dismissal_carries_no_penalty(tmp_path):
    audit = club(tmp_path, TOO_FAR, "2025-03-06,dismissed,h,,bottom,")
    assert "rulings.csv line 2: this ruling is a dismissal, yet its penalty was applied" in " ".join(audit.warnings)
    with pytest.raises(la.LadderError, match="a dismissal carries no penalty"):
        la.add_ruling(audit, "dismissed", player="a", penalty="bottom")
    with pytest.raises(la.LadderError, match="unknown penalty '2'"):
        la.add_ruling(audit, "upheld", player="a", penalty=2)


@pytest.mark.parametrize(
    ("penalty", "opening"),
    [("reverse", "a won by an admin's decision against d on 2025-03-05."), ("void", "d and a played on 2025-03-05.")],
)
def test_a_changed_result_is_not_blamed_on_the_winners_retirement(tmp_path, penalty, opening):
    audit = club(tmp_path, "1,2025-03-01,2025-03-05,d,a,d,6-4 3-1 ret.\n", f"2025-03-06,upheld,,1,{penalty},")
    summary = la.explain(audit, game=1).summary
    assert summary.startswith(opening)
    assert "Its row has it as a win for d; a ruling on 2025-03-06 made it" in summary


def test_a_late_game_says_so_and_shows_a_ruling_that_names_only_the_game(tmp_path):
    audit = club(tmp_path, "1,2025-03-01,2025-03-25,d,a,d,6-4 6-4\n", "2025-03-26,dismissed,,1,,Line call stands")
    summary = la.explain(audit, game=1).summary
    assert "The audit has a breach on it: d's game against a ended 24 days after the challenge" in summary
    cases = [la.report(audit, tmp_path / "case.html", player=name).read_text("utf-8") for name in "db"]
    assert ["Line call stands" in one for one in (summary, *cases)] == [True, True, False]


def test_a_game_says_when_its_rungs_were_worked_out_again(tmp_path):
    games = "1,2025-03-01,2025-03-02,h,e,h,6-0 6-0\n2,2025-03-05,2025-03-08,h,b,h,6-0 6-0\n"
    audit = club(tmp_path, games + "3,2025-03-21,2025-03-22,g,f,g,6-0 6-0\n", "2025-03-20,upheld,,1,void,")
    assert ["was changed later" in la.explain(audit, game=id).summary for id in (1, 2, 3)] == [False, True, False]


def test_a_case_file_cites_a_ruled_game_with_no_id_by_its_date(tmp_path):
    write_tables(tmp_path, games=HEADER.removeprefix("Id,") + TOO_FAR.removeprefix("1,"), players=PLAYERS)
    audit = la.audit(tmp_path, "club")
    la.add_ruling(audit, "upheld", game=audit.history.games["game_id"].item(), penalty="void", at="2025-03-06")
    page = la.report(la.audit(tmp_path, "club"), tmp_path / "case.html", player="h").read_text("utf-8")
    assert "and the game of 2025-03-05 is void" in page


@pytest.mark.parametrize("penalty", ["remove", "void"])
def test_a_ruling_long_after_the_log_ends_makes_nobody_late_in_an_open_game(tmp_path, penalty):
    log = la.sample("itsyourturn")
    before, (game, player) = (
        la.audit(log, "itsyourturn"),
        log.games.filter(result="*").select("game_id", "player1").row(0),
    )
    file = tmp_path / "rulings.csv"
    la.add_ruling(before, "upheld", player=player, game=game, penalty=penalty, at="2025-06-01", to=file)
    after = la.audit(la.load([log.folder, file]), "itsyourturn")
    assert after.findings["message"].to_list() == before.findings["message"].to_list()


@pytest.mark.slow
def test_rulings_on_games_with_no_ids_read_the_same_in_batches(tmp_path):
    rows = "".join(f"{ladder},2025-03-01,2025-03-05,h,a,h,6-4 6-4\n" for ladder in "xy")
    audit = la.audit(write_tables(tmp_path, games=HEADER.replace("Id", "Ladder") + rows, players=PLAYERS), "club")
    for id in audit.findings["id"]:
        la.add_ruling(audit, "upheld", finding=id, penalty="void", at="2025-03-06")
    whole, batched = (la.audit(tmp_path, "club", memory_limit=limit).findings for limit in (None, "1KB"))
    assert whole["message"].str.contains("and the flagged game is void").to_list() == [True, True]
    assert batched.rows() == whole.rows()
