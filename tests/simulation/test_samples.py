"""The samples are current, and their stories are true."""

import gzip
import re
import shlex
import shutil
import warnings

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit import bundled
from ladder_audit.simulation import samples
from tests.simulation.verdicts import unplanted

pytestmark = pytest.mark.slow

every_sample = pytest.mark.parametrize("name", samples.RECIPES)


def contents(folder):
    """Compressed bytes differ between versions of zlib, so what they hold is compared."""
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != "README.md"]
    unpack = {".gz": gzip.decompress, ".csv": bytes}
    return {path.relative_to(folder): unpack[path.suffix](path.read_bytes()).splitlines() for path in paths}


@every_sample
def test_a_sample_is_what_its_recipe_gives(name, tmp_path):
    samples.write_sample(name, tmp_path)
    assert contents(tmp_path) == contents(samples.sample_folder(name)), "run sample_data/regenerate.py"
    assert sum(path.stat().st_size for path in samples.sample_folder(name).rglob("*.*")) < 300_000


@every_sample
def test_a_sample_audits_to_its_answers_without_warnings(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        findings = la.audit(la.sample(name), name).findings.filter(pl.col("severity") != "notice")
    answers = pl.read_csv(samples.sample_folder(name) / "answers" / "planted.csv", infer_schema=False)
    answers = answers.with_columns(
        pl.col("players", "games").str.split("; "), pl.col("at").str.to_datetime(time_zone="UTC")
    )
    assert sorted(findings["check"]) == sorted(answers["check"])
    assert unplanted(answers, findings) == []


@every_sample
def test_a_story_names_real_players_and_commands_that_run(name, cli, monkeypatch):
    folder = samples.sample_folder(name)
    story = (folder / "README.md").read_text(encoding="utf-8")
    assert "Every player and game here is simulated." in story
    assert set(re.findall(r"(?<!`)`(\w+)`", story)) <= set(la.sample(name).games["player1"])
    monkeypatch.chdir(folder.parents[1])
    commands = re.findall(r"^ladder-audit (.*)", story.replace("\\\n", ""), re.MULTILINE)
    assert len(commands) > 1
    for command in map(shlex.split, commands):
        assert cli(*command).code == (command[0] in ("audit", "reconcile")), command


def test_the_demos_player_won_and_still_moved_down():
    log = la.sample("itsyourturn")
    history, player = la.replay(log, "itsyourturn"), "mellow_sparrow77"
    before, after = (history.standings(at=f"2024-03-{day}T18:00").filter(player=player) for day in (24, 31))
    assert (before["rank"].item(), after["rank"].item()) == (9, 12)
    assert [after[count].item() - before[count].item() for count in ("wins", "losses", "draws")] == [1, 0, 0]


def test_a_sample_is_found_inside_an_installed_package(tmp_path, monkeypatch):
    package = tmp_path / "ladder_audit"
    shutil.copytree(samples.sample_folder("dgcc"), package / "sample_data" / "dgcc")
    monkeypatch.setattr(bundled, "_PACKAGE", package)
    assert la.sample("dgcc").folder == package / "sample_data" / "dgcc"
    shutil.rmtree(package / "sample_data")
    with pytest.raises(la.LadderError, match="is missing"):
        la.sample("yahoo")


def test_an_unknown_sample_gets_the_nearest_name():
    with pytest.raises(la.LadderError, match="Did you mean 'netchess'"):
        la.sample("net.chess")
