"""Users' checks, settings and limits on the command line, from a file or an installed package."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ladder_audit as la
from ladder_audit import plugins
from ladder_audit.cli.program import commands
from tests.checks.declaring import own_limits

ROOT = Path(__file__).parents[2]
REST_DAY = ("--plugin", ROOT / "examples" / "rest_day.py", "--set", "rest_day=Sunday")
HEAD = "import polars as pl\nimport ladder_audit as la\n"
ADA_WINS = f'''{HEAD}
@la.check("ada-wins", "breach")
def ada_wins(history):
    """Flag each win of Ada's.

    Flagged: ada beats bo.

    Not flagged: bo beats ada.
    """
    won = history.view("games").filter(player1="ada", result="1-0")
    return won.select("game_id", "player1", "source_file", "source_line", at="end", message=pl.lit("ada won again"))
'''
PLUGIN = ("--plugin", "mine.py")


@pytest.fixture(autouse=True)
def folder(export):
    """A clean log, in which the 7th is a Sunday, and a plugin that flags that day's game."""
    export((1, "cy", "bo"), (7, "ada", "bo"))
    Path("mine.py").write_text(ADA_WINS)
    with own_limits():
        yield


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a package with an entry point where Python finds it, as pip would."""

    def write(source):
        about = tmp_path / "site" / "our_club-1.0.dist-info"
        about.mkdir(parents=True)
        (about / "METADATA").write_text("Metadata-Version: 2.1\nName: our-club\nVersion: 1.0\n")
        (about / "entry_points.txt").write_text(f"[{plugins.GROUP}]\nclub = our_club\n")
        (about.parent / "our_club.py").write_text(source)
        monkeypatch.syspath_prepend(about.parent)
        plugins.load_installed.cache_clear()

    yield write
    sys.modules.pop("our_club", None)
    plugins.load_installed.cache_clear()


@pytest.mark.slow
@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown", "junit", "sarif", "github"])
def test_a_check_reaches_every_format_and_leaves_no_trace(form, audit):
    before = audit("--format", form)
    outcome = audit(*PLUGIN, "--format", form)
    assert (before.code, outcome.code, "ada won again" in outcome.out) == (0, 1, True)
    assert "Not flagged" not in outcome.out
    assert audit("--format", form) == before


def test_it_is_a_sarif_rule_and_a_junit_case(audit):
    rules = json.loads(audit(*PLUGIN, "--format", "sarif").out)["runs"][0]["tool"]["driver"]["rules"]
    assert (rules[-1]["id"], rules[-1]["fullDescription"]["text"]) == ("ada-wins", "Flag each win of Ada's.")
    assert ElementTree.fromstring(audit(*PLUGIN, "--format", "junit").out).findall(".//*[@name='ada-wins']/failure")


def test_it_can_be_chosen_required_and_accepted(audit):
    assert audit("--select", "ada-wins").code == 2
    assert audit("--ignore", "ada-wins", *PLUGIN).code == 0
    assert audit("--ignore", "ada-wins", "--require", "ada-wins", *PLUGIN).code == 2
    assert audit("--select", "ada-wins", "--require", "ada-wins", *PLUGIN, *PLUGIN, "-o", "old.json").code == 1
    (finding,) = json.loads(Path("old.json").read_text())["findings"]
    Path("waivers.toml").write_text(f'[[waiver]]\nid = "{finding["id"]}"\nreason = "she is good"')
    assert [audit(*PLUGIN, *more).code for more in (("--baseline", "old.json"), ("--waivers", "waivers.toml"))] == [
        0,
        0,
    ]


@pytest.mark.slow
def test_it_reaches_the_other_commands(cli):
    log = ("export", "--rules", "itsyourturn")
    for command in (
        ["checks"],
        ["rules", "elo"],
        ["validate", *log],
        ["explain", *log, "--game", "g7"],
        ["compare", *log, "--void-game", "g7", "--format", "json"],
    ):
        assert "ada-wins" in cli(*command, *PLUGIN).out, command
    assert "Not flagged: bo beats ada." in cli("checks", "ada-wins", *PLUGIN).out
    assert cli("report", *log, *PLUGIN, "-o", "report.html").code == 0
    assert "ada won again" in Path("report.html").read_text("utf-8")


def test_a_plugin_is_never_overwritten(audit):
    assert (audit(*PLUGIN, "-o", "mine.py").code, Path("mine.py").read_text()) == (2, ADA_WINS)


def test_every_command_that_takes_rules_takes_plugins():
    options = {name: {option.name for option in command.params} for name, command in commands.commands.items()}
    assert [name for name, taken in options.items() if "rules" in taken and "plugin" not in taken] == []


def test_a_limit_and_its_setting_show_in_sarif_in_challenges_and_in_the_rules(audit, cli):
    (result,) = json.loads(audit(*REST_DAY, "--format", "sarif").out)["runs"][0]["results"]
    assert (result["ruleId"], result["properties"]["games"]) == ("rest-day", ["g7"])
    asked = ("challenges", "export", "--rules", "leapfrog", "--player", "bo", *REST_DAY)
    assert ["it is Sunday" in cli(*asked, "--at", f"2024-01-{day}").out for day in (14, 15)] == [True, False]
    Path("club.toml").write_text('extends = "leapfrog"\nrest_day = "Friday"')
    assert "No challenge may be made on a Friday." in cli("rules", "club.toml", *REST_DAY[:2]).out


def test_an_installed_plugin_needs_no_flag_and_applies_in_python(install, audit):
    install(ADA_WINS + 'la.setting("prize", int, "The winner gets {prize}.")')
    assert la.rule_set("elo", prize=5).settings.prize == 5
    assert la.audit("export", "itsyourturn").findings["check"].to_list() == ["ada-wins"]
    assert audit().code == 1


def test_an_installed_plugin_that_fails_is_named(install, audit, cli):
    install("\nimport not_installed")
    assert re.search(r"our_club.py line 2: the plugin club failed with ModuleNotFoundError", audit().err)
    assert (audit().code, cli("audit", "--help").code) == (2, 0)


CHECK = HEAD + "@la.check('mine', 'lead'{})\ndef mine(history):\n    {}\n"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (None, "mine.py: the plugin cannot be read"),
        ("x = 1\ndef (", "mine.py line 2: the plugin failed with SyntaxError"),
        ("\0", "the plugin failed with"),
        ("\n1 / 0", "mine.py line 2: the plugin failed with ZeroDivisionError: division by zero"),
        ("raise SystemExit(0)", "mine.py line 1: the plugin failed with SystemExit"),
        (HEAD + "la.check('mine', 'laed')", "mine.py line 3: unknown severity 'laed'"),
        (ADA_WINS.replace("ada-wins", "rechallenge"), "mine.py: there is already a check named rechallenge"),
        (ADA_WINS + ADA_WINS.replace("ada-wins", "other"), "line 18: the function ada_wins replaces the one on line 5"),
        (CHECK.format("", "return gmes"), "mine.py line 5: the check mine failed with NameError"),
        (CHECK.format("", "history.view('gmes')"), "mine.py line 5: unknown view 'gmes'"),
        (CHECK.format("", "return None"), "mine.py line 3: the check mine must return a Polars frame"),
        (
            CHECK.format("", "return history.view('games').select(message='no')"),
            "line 3: the check mine failed with Col",
        ),
        (CHECK.format("", "return pl.DataFrame({'message': ['a'], 'at': ['b']})"), "line 3: the check mine failed"),
        (CHECK.format(", gaps=lambda _: 1 / 0", "return pl.DataFrame({'message': []})"), "line 3: the check mine"),
        (CHECK.format(", gather=[lambda _: 1 / 0]", "pass"), "line 3: the check mine failed with ZeroDivisionError"),
    ],
)
def test_a_fault_in_a_plugin_is_bad_input_with_its_file_and_line(source, said, audit):
    Path("mine.py").unlink()
    if source:
        Path("mine.py").write_text(source)
    outcome = audit(*PLUGIN)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert said in outcome.err


def test_a_forgotten_decorator_or_flag_is_pointed_out(audit):
    assert audit(*PLUGIN).err == ""
    Path("mine.py").write_text(ADA_WINS.replace("@", "# @"))
    assert "warning: no plugin adds anything" in audit(*PLUGIN).err
    assert "If it is a plugin's, name that with --plugin FILE." in audit(*REST_DAY[2:]).err


def test_a_limit_that_raises_is_bad_input_wherever_it_is_applied(cli):
    Path("mine.py").write_text(f"{HEAD}@la.limit('mine', setting='k')\ndef mine(history, challenges):\n    1 / 0")
    for command in (["audit"], ["challenges", "--player", "bo"]):
        outcome = cli(*command, "export", "--rules", "leapfrog", *PLUGIN)
        assert (outcome.code, "mine.py line 5: the check mine failed" in outcome.err) == (2, True), command


@pytest.mark.parametrize("file", ["export/ladder-audit.toml", "club.toml"])
def test_a_file_that_travels_with_a_log_cannot_name_a_plugin(file, cli):
    Path("mine.py").write_text("open('ran', 'w').close()")
    Path("club.toml").write_text('extends = "leapfrog"')
    Path(file).write_text(f"plugin = '{Path('mine.py').absolute()}'")
    outcome = cli("audit", "export", "--rules", "club.toml")
    assert (outcome.code, "--plugin FILE" in outcome.err, Path("ran").exists()) == (2, True, False)


def test_the_manuals_commands_run(cli):
    page = (ROOT / "docs" / "plugins.md").read_text("utf-8")
    Path("long_games.py").write_text(re.search(r"(?s)```python\n(.*?)```", page)[1])
    shutil.copytree(ROOT / "examples", "examples")
    assert [cli(*shlex.split(line)).code for line in re.findall(r"(?m)^ladder-audit (.*)", page)] == [0, 0, 1]
