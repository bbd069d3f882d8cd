import pytest

import ladder_audit as la
from ladder_audit.engine.ticks import microseconds
from ladder_audit.investigate.sources import doubts_in
from tests.investigate.keeper import day, log_of


def test_a_doubt_is_given_only_for_the_ticks_that_it_covers():
    log = log_of(["bo ada", "cy di", "ed di", "di cy"], corrections=[{"game_id": "g2", "result": "0-1", "at": day(3)}])
    history = la.replay(log, "leapfrog")

    def kinds(first, last):
        return doubts_in(history, 0, microseconds(first), microseconds(last))["kind"].to_list()

    assert kinds(day(0), day(1)) == kinds(day(4), day(5)) == []
    assert kinds(day(1), day(4)) == ["corrected"]


def test_missing_standings_are_asked_for_by_the_keyword():
    with pytest.raises(la.LadderError, match=r'tables=\{"standings": "FILE"\}'):
        la.infer(log_of(["bo ada"]))
