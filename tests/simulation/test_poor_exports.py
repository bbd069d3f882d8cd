"""No kind of poor export of a legal history has a breach. LADDER_SEEDS=20 tries that many histories of each ladder."""

import os
from random import Random

import pytest

import ladder_audit as la
from tests.simulation import damage
from tests.simulation.verdicts import audited, breaches

pytestmark = pytest.mark.slow

DAYS = {"yahoo": 28, "itsyourturn": 70, "netchess": 120, "squadleader": 120, "dgcc": None}
SEEDS = range(1, int(os.environ.get("LADDER_SEEDS", 1)) + 1)


def leaves_no_trace(rules, how, published):
    """A missing club night, or leavers whom neither an event nor a table shows. docs/audits.md names these."""
    if rules == "dgcc":
        return how.startswith("week missing")
    return how in ("no events", "events cut short") and not published


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("published", [True, False], ids=["published", "unpublished"])
@pytest.mark.parametrize("rules", DAYS)
def test_no_breach(rules, published, seed):
    tables = la.simulate(rules, seed=seed, days=DAYS[rules], standings=True).tables
    exports = damage.every_export(tables if published else damage.without_table(tables, "standings"), Random(seed))
    found = {
        how: breaches(audited(la.load(export), rules).findings)
        for how, export in exports.items()
        if not leaves_no_trace(rules, how, published)
    }
    assert {how: first for how, first in found.items() if first} == {}


def test_a_league_game_may_replace_a_result_from_just_before_the_cut():
    """This history is cut in the middle of a club night, and a player of that night has a league game that week."""
    test_no_breach("dgcc", published=True, seed=12)


def test_a_missing_game_may_outlast_every_game_in_the_log():
    """This history's longest game begins in the missing week, and a table is published just before it ends."""
    test_no_breach("squadleader", published=True, seed=4)
