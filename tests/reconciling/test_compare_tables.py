"""Which tables are compared, and what that costs."""

import pytest

import ladder_audit as la
from ladder_audit.reconciling import lookups
from tests.investigate.keeper import day, kept, log_of, published, random_games, table


@pytest.mark.parametrize("rules", ["itsyourturn", "elo", "dgcc"])
def test_tables_that_all_match_are_judged_from_the_audits_own_replay(rules, monkeypatch):
    monkeypatch.setattr(lookups, "Plan", lambda *_: pytest.fail("the replay was planned again"))
    games = random_games(1)
    audit = la.audit(kept(games, published(games, rules)), rules, select="standings-mismatch")
    assert (audit.findings.height, audit.coverage["status"].to_list()) == (0, ["checked"])


def test_tables_before_the_opening_one_are_left_out_even_if_the_replay_stops_short_of_it():
    log = log_of(["bo ada", "cy ada"], standings=table(day(1, 1), "ed di cy") + table(day(2, 1), "cy bo ada"))
    audit = la.audit(log, "leapfrog", select="standings-mismatch", from_table="2024-01-03", as_of=day(2))
    assert audit.findings.is_empty()
    assert audit.coverage["status"].to_list() == ["not_checked"]
