"""With `--ladder`, a store gives the answers that its files do, from that ladder's rows alone."""

import json
import re

import pytest

import ladder_audit as la
from ladder_audit.log.store.by_ladder import read_ladder
from tests.auditing.batches import sites

pytestmark = pytest.mark.slow

OF_OTHER_LADDERS = r"Caution\n  - no table was published for other .*\n\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name, rows in sites.site("itsyourturn").items():
        rows.write_csv(folder / f"{name}.csv")
    path = tmp_path_factory.mktemp("store") / "site.duckdb"
    la.load(folder, into=path)
    return la.load(folder), path


def test_only_that_ladders_games_are_read(site):
    log, path = site
    assert len(log.ladders) > 1
    own = log.games.filter(ladder=log.ladders[-1])
    assert read_ladder(path, log.ladders[-1]).games["game_id"].equals(own["game_id"])


@pytest.mark.parametrize("command", ["standings", "reconcile", "stats", "challenges", "explain"])
def test_commands_print_the_same(command, site, cli):
    log, path = site
    player = log.games.filter(ladder=log.ladders[-1])["player1"][-1]
    options = ["--rules", "itsyourturn", "--ladder", log.ladders[-1]]
    options += ["--player", player] if command in ("challenges", "explain") else []
    from_files, from_store = (cli(command, source, *options) for source in (log.folder, path))
    assert from_files.code in (0, 1)
    assert (from_store.code, from_store.out) == (from_files.code, re.sub(OF_OTHER_LADDERS, "", from_files.out))


def test_an_audit_finds_the_same(site, cli):
    log, path = site
    options = ["--rules", "itsyourturn", "--ladder", log.ladders[0], "--format", "json"]
    from_files, from_store = (json.loads(cli("audit", one, *options).out)["findings"] for one in (log.folder, path))
    assert from_store == from_files != []
