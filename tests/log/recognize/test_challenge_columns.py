"""The challenge in a sheet with one row for each match."""

import pytest

import ladder_audit as la

HEADER = "Date challenged,Accepted,Date played,Challenger,Opponent,Winner,Status\n"
PLAYED = "2024-02-01,2024-02-02,2024-02-03,ed,flo,flo,\n"


def load(tmp_path, *rows, header=HEADER):
    (tmp_path / "games.csv").write_text(header + "".join(rows))
    return la.load(tmp_path)


def answers(log):
    return la.replay(log, "club").view("challenges").collect()["response"].to_list()


@pytest.mark.parametrize("others", [[], [PLAYED]])
@pytest.mark.parametrize(
    ("cell", "expected"),
    [("yes", "accepted"), ("Y", "accepted"), ("TRUE", "accepted"), ("Declined", "declined"), ("FALSE", None)],
)
def test_an_answer_in_words_alone_or_among_dates(tmp_path, others, cell, expected):
    log = load(tmp_path, *others, f"2024-03-01,{cell},,ann,bo,,\n")
    assert answers(log) == [*("accepted" for _ in others), expected]


def test_an_answer_in_a_column_of_its_own(tmp_path):
    log = load(tmp_path, PLAYED, "2024-03-01,2024-03-02,,ann,bo,,refused\n", header=HEADER.replace("Status", "Reply"))
    assert answers(log) == ["accepted", "declined"]


def test_any_other_answer_is_a_bad_row(tmp_path):
    with pytest.raises(la.LadderError, match=r"line 2, column 'Accepted'"):
        load(tmp_path, "2024-03-01,maybe,,ann,bo,,\n")


def test_without_a_date_challenged_the_column_is_the_keepers_own(tmp_path):
    log = load(tmp_path, "ann,bo,yes\n", header="Winner,Loser,Accepted\n")
    assert log.games["Accepted"].to_list() == ["yes"]


@pytest.mark.parametrize(("ending", "warned"), [(",cancelled", False), ("bo,", True)])
def test_a_row_with_no_date_played_does_not_borrow_one(tmp_path, ending, warned):
    log = load(tmp_path, PLAYED, f"2024-03-01,2024-03-02,,ann,bo,{ending}\n")
    assert str(log.games["started_at"][1].date()) == "2024-03-02"
    assert log.games["ended_at"][1] is None
    assert any("no date played" in warning for warning in log.warnings) == warned


def test_a_match_in_progress_with_no_date_played_is_a_pending_challenge(tmp_path):
    log = load(tmp_path, PLAYED, "2024-03-01,2024-03-02,,ann,bo,,in progress\n")
    assert la.replay(log, "club").view("challenges").collect()["scheduled"].to_list() == [False, True]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ("2024-03-10,2024-03-01,2024-03-15", ["'Accepted'"]),
        ("2024-03-10,2024-03-10,2024-03-05", ["'Date played'"]),
        ("2024-03-10 18:00,2024-03-10,2024-03-10", []),
    ],
)
def test_a_date_before_the_challenge_is_warned_of(tmp_path, dates, expected):
    warnings = load(tmp_path, f"{dates},ann,bo,ann,\n").warnings
    assert [warning.split(": ")[1].partition(" is earlier")[0] for warning in warnings] == expected
