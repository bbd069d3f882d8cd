import pytest

from tests.builders import HOUR, SECOND, audit_one, build, flagged, game, numbered, order_after, published


@pytest.mark.parametrize(
    ("start", "counted", "expected"),
    [(1, True, []), (1 - SECOND, True, ["breach g2"]), (0.5, False, ["notice g2"]), (0.5, None, ["lead g2"])],
)
def test_rematch_limit(start, counted, expected):
    log = build([game("1", "2", 0, HOUR), game("2", "1", start, 1.2, counted=counted)], numbered(3))
    assert flagged("rematch-limit", log, "yahoo") == expected
    assert order_after(log, "yahoo")[0] == ("1" if expected else "2")


@pytest.mark.parametrize(("higher", "expected"), [("100", ["lead g2"]), ("101", [])])
def test_the_limit_is_for_the_top_100(higher, expected):
    assert (
        flagged("rematch-limit", build([game(higher, "120", 0), game(higher, "120", HOUR)], numbered(120)), "yahoo")
        == expected
    )


def test_an_uncounted_rematch_does_not_restart_the_wait():
    log = build([game("1", "2", at) for at in (0, 0.6, 1.2, 1.3)], numbered(2))
    assert audit_one("rematch-limit", log, "yahoo").findings["games"].to_list() == [["g2", "g1"], ["g4", "g3"]]


@pytest.mark.parametrize(("table", "expected"), [("213", ["breach g2"]), ("123", ["lead g2"]), ("321", ["lead g2"])])
def test_published_standings_can_show_that_a_rematch_counted(table, expected):
    log = build([game("1", "2", 0), game("2", "1", HOUR)], numbered(3), standings=published(2 * HOUR, table))
    assert flagged("rematch-limit", log, "yahoo") == expected
