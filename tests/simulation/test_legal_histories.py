"""A legal history has no breach, however much of it the export loses."""

from functools import cache
from random import Random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import ladder_audit as la
from ladder_audit.bundled import preset_names
from tests.simulation import damage
from tests.simulation.verdicts import MISMATCH, audited, breaches

pytestmark = pytest.mark.slow

# The presets that have a rule to break, with the tables that their logs hold.
TABLES = {
    "yahoo": ["games", "players", "events", "standings"],
    "itsyourturn": ["games", "players", "events", "vacations", "moves", "standings", "ladders"],
    "netchess": ["games", "players", "events", "vacations", "challenges", "standings"],
    "squadleader": ["games", "players", "events", "standings"],
    "dgcc": ["games", "players", "events", "standings"],
    "pyramid": ["games", "players", "events", "standings"],
    "cases": ["games", "players", "events", "standings"],
    "ogs": ["games", "players", "events", "vacations", "standings"],
}
DAMAGE = {
    "cut": lambda tables: damage.cut(tables, 0.4, keep_open=False),
    "cut with open games": lambda tables: damage.cut(tables, 0.4, keep_open=True),
    "dates": damage.dates_only,
    "no starts": damage.without_starts,
}
MIXED_RULES = [
    {"extends": "itsyourturn", "weekend": "pause", "tz": "America/Chicago", "publish_every": "15 minutes"},
    {"extends": "netchess", "drop_table": {1: 1, 3: 2, 8: 5}, "on_draw": "lower_moves_below"},
    {"extends": "dgcc", "win_points": 3, "cumulative": "nights_played", "tz": "Pacific/Auckland", "season_months": 2},
    {"movement": "elo", "challenge_range": 5, "rechallenge_wait": "3 days", "inactivity": "10 days"},
    {"extends": "elo", "truncate_elo": True, "k": 24},
    {"movement": "swap", "move_hours": 28, "on_timeout": "void", "vacation_quota": "6 days", "accept_cap": 1},
]


@cache
def history(rules):
    days = {"yahoo": 21, "dgcc": None, "netchess": 120, "squadleader": 120, "ogs": 120}.get(rules, 70)
    return la.simulate(rules, seed=1, days=days, standings=True)


def unpublished(rules):
    """A published table puts the replay right again, which could hide a false breach."""
    return {name: frame for name, frame in history(rules).tables.items() if name != "standings"}


@pytest.mark.parametrize("rules", preset_names())
def test_a_legal_history_has_nothing_worse_than_a_notice(rules):
    audit = audited(history(rules).log, rules)
    assert history(rules).planted.is_empty()
    assert audit.findings.filter(pl.col("severity") != "notice")["message"].to_list() == []
    assert audit.coverage.filter(status="not_checked").rows() == []


@pytest.mark.parametrize("rules", preset_names())
def test_the_engine_gives_the_tables_that_the_list_model_published(rules):
    replayed = la.replay(la.load(unpublished(rules)), rules)
    published = history(rules).tables["standings"]
    if "ladder" not in published.columns:
        published = published.with_columns(ladder=pl.lit("main"))
    for at in published["at"].unique().sort().gather([0, -3, -2, -1]):
        table = published.filter(at=at).drop("at")
        own = replayed.standings(at=at).filter(ladder=table["ladder"][0]).select(table.columns)
        own = own.with_columns(pl.col("ladder", "player").cast(pl.String))
        assert_frame_equal(own.sort("player"), table.sort("player"), check_dtypes=False, abs_tol=0.006)


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize("rules", ["pyramid", "cases", "ogs"])  # test_poor_exports.py does this and more to the others
def test_no_breach_in_a_poorer_export(rules, how):
    for tables in (history(rules).tables, unpublished(rules)):
        assert breaches(audited(la.load(DAMAGE[how](tables)), rules).findings) == []


@cache
def small_history(rules):
    """On a short ladder, most games move someone whom the next one concerns."""
    return la.simulate(rules, seed=1, players=8, days={"yahoo": 8, "dgcc": 45}.get(rules, 29), standings=True)


@pytest.mark.parametrize("how", [*DAMAGE, "skipped game"])
@pytest.mark.parametrize("rules", TABLES)
def test_no_mismatch_is_a_breach_in_a_poorer_export(rules, how):
    tables = small_history(rules).tables
    log = la.load(DAMAGE[how](tables)) if how in DAMAGE else damage.with_bad_row(tables, "games", Random(rules))
    assert breaches(la.audit(log, rules, select=MISMATCH).findings) == []


@pytest.mark.parametrize("rules", TABLES)
def test_no_mismatch_is_a_breach_where_the_tables_go_further_back_than_the_games(rules):
    tables = small_history(rules).tables
    log = la.load(DAMAGE["cut"](tables) | {"standings": tables["standings"]})
    assert breaches(la.audit(log, rules, select=MISMATCH).findings) == []


@pytest.mark.parametrize(("rules", "table"), [(rules, table) for rules in TABLES for table in TABLES[rules]])
def test_no_breach_after_a_row_is_skipped(rules, table):
    log = damage.with_bad_row(history(rules).tables, table, Random(rules + table))
    assert breaches(audited(log, rules).findings) == []


@pytest.mark.parametrize("rules", TABLES)
def test_every_table_with_rows_is_among_those_spoiled(rules):
    assert [name for name, frame in history(rules).tables.items() if frame.height] == TABLES[rules]


@pytest.mark.parametrize("rules", MIXED_RULES, ids=lambda rules: rules.get("extends") or rules["movement"])
def test_a_clubs_own_rules_are_kept(rules):
    made = la.simulate(rules, days=125 if rules.get("extends") == "dgcc" else 80, standings=True)
    assert made.planted.is_empty()
    assert breaches(audited(made.log, rules).findings) == []
