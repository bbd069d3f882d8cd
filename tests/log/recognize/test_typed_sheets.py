"""Slips in sheets that people type, each of which would otherwise change the standings in silence."""

import pytest
import xlsxwriter

import ladder_audit as la
from tests.builders import build, flagged, game
from tests.log.helpers import warned, write

ORDER = ["Margaret", "Anne Lee", "Bob Jones", "Carla", "Dimitri", "Esther"]
NEAR = {"challenge_range": 1}
DRAW = "1/2-1/2"


def draws(*pairs):
    return [game(*pair, day, result=DRAW) for day, pair in enumerate(pairs)]


@pytest.mark.parametrize(
    ("order", "challengers", "slip"),
    [
        ([name.replace("Anne", "Ann") for name in ORDER], ["Anne Lee"], "'Ann Lee' for 'Anne Lee'"),
        (ORDER, ["Anne Lee", "Anne Lee", "Ane Lee"], "'Ane Lee' for 'Anne Lee'"),
    ],
    ids=["in the opening order", "in a game"],
)
def test_a_misspelt_name_is_warned_of_and_accuses_nobody(order, challengers, slip, tmp_path):
    games, store = draws(*((name, "Margaret") for name in challengers)), tmp_path / "store.duckdb"
    log, last = build(games, order, options={"into": store}), f"g{len(games)}"
    assert warned(log, "perhaps misspelt", slip)
    for source, options in ((log, {}), (store, {"memory_limit": "2GB"})):
        assert flagged("challenge-range", source, "leapfrog", NEAR, **options) == [f"lead {last}"]
    insisted = build(games, order, options={"exact_names": True})
    assert flagged("challenge-range", insisted, "leapfrog", NEAR) == [f"breach {last}"]


def test_a_regular_with_a_near_name_is_someone_else():
    games = draws(*[("Anne Lee", "Margaret")] * 12, *[("Anna Lee", "Esther")] * 3, ("Anna Lee", "Margaret"))
    assert flagged("challenge-range", build(games, ORDER), "leapfrog", NEAR) == ["breach g16"]


def test_a_game_that_a_late_alias_doubles_is_warned_of(tmp_path):
    store = tmp_path / "store.duckdb"
    for name, content in (("a", "2024-01-14,Carl,Ana"), ("b", "2024-01-14,Carl,Anna")):
        (tmp_path / f"{name}.csv").write_text(f"date,winner,loser\n{content}\n")
        assert not warned(la.load(tmp_path / f"{name}.csv", into=store), "both count")
    (tmp_path / "same.csv").write_text("alias,player\nAna,Anna\n")
    assert warned(la.load([], tables={"aliases": tmp_path / "same.csv"}, into=store), "b.csv line 2", "both count")


@pytest.mark.parametrize(("fifth", "is_warned"), [("2025-01-05", True), ("2025-05-01", False), ("2025-01-20", False)])
def test_a_date_that_would_fit_with_day_and_month_swapped(fifth, is_warned, tmp_path):
    days = [*(f"2025-04-{day}" for day in range(10, 30)), fifth, "2025-05-02"]
    log = la.load(write(tmp_path, "date,winner,loser\n" + "".join(f"{day},a,b\n" for day in days)))
    assert warned(log, "line 22", "day and month swapped") == is_warned


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("#,Name\n1,a\n2,b\n", 'map={"players.rank": "#"}'),
        ("Name\na\nb\n", "Add a rank column"),
        ("Start position,Name\n1,a\n", None),
    ],
)
def test_a_list_of_players_that_gives_no_order(content, advice, tmp_path):
    members = write(tmp_path, content, "members.csv")
    log = la.load(write(tmp_path, "winner,loser\na,b\n"), tables={"players": members})
    assert warned(log, "gives no order", advice) if advice else log.has("players.rank")


def test_a_sheet_is_attached_by_the_name_that_the_warning_gives(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "club.xlsx") as book:
        for name, rows in (("Results", [("winner", "loser"), "ab"]), ("Spring", [("name", "rank"), ("b", 1)])):
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, list(row))
    assert warned(la.load(path), "not read", 'tables={"TABLE": "club.xlsx[Spring]"}')
    log = la.load(path, tables={"players": f"{path}[Spring]"})
    assert (log.has("players.rank"), warned(log, "not read")) == (True, False)


def test_a_lone_time_that_is_mapped_as_the_start_says_how_to_make_it_both(tmp_path):
    path = write(tmp_path, "When,winner,loser\n2024-01-01,a,b\n")
    assert warned(la.load(path, map={"started_at": "When"}), 'also pass map={"ended_at": "When"}')
    assert la.load(path, map={"started_at": "When", "ended_at": "When"}).has("games.started_at")


def test_standings_without_an_opening_order_say_so(cli, tmp_path):
    command = ("standings", write(tmp_path, "winner,loser\na,b\n"), "--rules", "leapfrog")
    assert ["no full opening order" in cli(*command, *more).out for more in ((), ("--complete",))] == [True, False]
