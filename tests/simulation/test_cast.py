"""The cast's stories are told as the docs say, in logins as untidy as real ones."""

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.simulation import Person

pytestmark = pytest.mark.xdist_group("cast")
GUILTY = {"alternates": 3, "shadows": 3, "returners": 3, "traders": 1, "favors": 1}
INNOCENT = {"families": 3, "couples": 3, "heirs": 3, "offices": 1}


@pytest.fixture(scope="module")
def made():
    return la.simulate("elo", players=40, days=60, cast=GUILTY | INNOCENT)


def pairs(made, *notes):
    return made.planted.filter(pl.col("note").is_in(notes))["players"].to_list()


def test_only_the_guilty_are_listed(made):
    notes = dict(made.planted.group_by("note").agg(pl.col("check").first()).rows())
    assert notes == dict.fromkeys(("other days", "an hour later", "returned"), "multi-account") | dict.fromkeys(
        ("trader", "ring of regulars"), "win-feeding"
    )


def test_quiet_second_accounts_never_play_their_owner(made):
    met = set(map(frozenset, made.tables["games"].select("player1", "player2").rows()))
    quiet = pairs(made, "other days", "an hour later", "returned")
    assert len(quiet) == 9
    assert not met & set(map(frozenset, quiet))


def test_they_come_on_other_days_or_after_the_owner_has_gone(made):
    days = {name: set(own["at"].dt.date()) for (name,), own in made.sessions.group_by("player")}
    assert all(len(days[main] & days[second]) < len(days[second]) / 4 for main, second in pairs(made, "other days"))
    assert all(max(days[main]) <= min(days[second]) for main, second in pairs(made, "returned"))


def test_addresses_rotate_and_ids_reset_or_are_missing(made):
    logins = made.tables["logins"]
    each = logins.group_by("player").agg(pl.col("ip", "device").drop_nulls().n_unique())
    assert each["ip"].median() > 5
    assert each["device"].median() > 2
    assert 0 < logins["device"].null_count() < logins.height / 20


def test_most_of_the_guilty_are_leads_and_none_of_the_innocent(made):
    leads = la.audit(made.log, "elo", select="multi-account,win-feeding").findings.select("check", "players")
    found, planted = (
        {(check, frozenset(two)) for check, two in rows.rows()} for rows in (leads, made.planted[leads.columns])
    )
    assert found <= planted
    assert len(found) > 2 / 3 * len(planted)


def test_someone_to_avoid_must_exist():
    with pytest.raises(la.LadderError, match="Did you mean 'bo'"):
        la.simulate("elo", players=[Person("ada", avoids=["boo"]), Person("bo")])
