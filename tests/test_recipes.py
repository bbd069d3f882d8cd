"""The recipes in docs/architecture.md work, when followed to the letter in a copy of the package."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
GAMES = """game_id,started_at,ended_at,challenger,defender,winner,plies
g1,2024-03-01T10:00,2024-03-01T11:00,cy,ann,cy,1
g2,2024-03-02T10:00,2024-03-02T11:00,ann,bo,ann,2
"""


def follow(recipe, folder):
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    section = page.partition(f"### {recipe}\n")[2].partition("\n### ")[0]
    for language, file, code in re.findall(r"```(py|diff)\n ?# (\S+)\n(.*?)```", section, re.DOTALL):
        if language == "diff":
            changes, code = code.split(" …\n"), (folder / file).read_text("utf-8")
            for change in changes:
                lines = change.splitlines(keepends=True)
                before = "".join(line[1:] for line in lines if not line.startswith("+"))
                assert code.count(before) == 1, before
                code = code.replace(before, "".join(line[1:] for line in lines))
        (folder / file).write_text(code, "utf-8")


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    """Run a command of the changed package on a small log, and give its JSON."""
    folder = tmp_path_factory.mktemp("recipes")
    shutil.copytree(ROOT / "ladder_audit", folder / "ladder_audit")
    for recipe in ("Adding a check", "Adding a limit", "Adding a movement"):
        follow(recipe, folder)
    (folder / "log").mkdir()
    (folder / "log" / "games.csv").write_text(GAMES)
    (folder / "log" / "players.csv").write_text("player,rank\nann,1\nbo,2\ncy,3\n")

    def run(command, *options):
        arguments = [sys.executable, "-m", "ladder_audit", command, "log", "--rules", "swap", "--format", "json"]
        environment = os.environ | {"PYTHONPATH": str(folder)}
        done = subprocess.run([*arguments, *options], cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    return run


pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("recipes")]


def test_the_check_flags_its_case(changed):
    findings = changed("audit")["findings"]
    assert [(one["check"], one["severity"], one["games"]) for one in findings] == [("short-game", "lead", ["g1"])]


def test_the_limit_is_applied_by_the_audit_and_by_challenges(changed):
    rules = ("--set", "spares_leader=true", "--set", "movement=leapfrog")
    [found] = changed("audit", *rules, "--select", "leader-challenge")["findings"]
    said = "rung 3 may not challenge the leader"
    assert (found["severity"], found["message"]) == ("breach", f"cy challenged ann, but {said}")
    reasons = changed("challenges", *rules, "--player", "bo")["reasons"]
    assert [(one["opponent"], one["reason"]) for one in reasons] == [("cy", said)]


def test_the_movement_moves_players(changed):
    assert [row["player"] for row in changed("standings", "--set", "movement=climb_one")] == ["ann", "cy", "bo"]
