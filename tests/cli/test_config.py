import json
from pathlib import Path

import pytest

BREACH = [(1, "ada", "bo"), (3, "ada", "bo")]


def configure(text, folder="export"):
    Path(folder, "ladder-audit.toml").write_text(text)


def recorded(cli, *options):
    return json.loads(cli("audit", "export", "--format", "json", *options).out)


@pytest.mark.parametrize(("folder", "log"), [("export", "export/"), (".", "export"), ("export", "export/games.csv")])
def test_a_bare_audit_takes_its_options_from_beside_the_log(folder, log, export, cli):
    export(*BREACH)
    assert "Missing option '--rules'" in cli("audit", log).err
    configure('rules = "itsyourturn"', folder)
    outcome = cli("audit", log)
    assert (outcome.code, outcome.err) == (1, f"using {Path(folder, 'ladder-audit.toml')}\n")


def test_flags_override_it_key_by_key(export, cli):
    export(*BREACH)
    configure(
        'rules = "itsyourturn"\ntz = "Asia/Tokyo"\ncomplete = true\nselect = ["rechallenge", "accept-cap"]\n'
        'as_of = 2024-02-01\n[set]\nrechallenge_wait = "1 day"\nk = 20\n'
    )
    given, flags = recorded(cli), ("--tz", "UTC", "--no-complete", "--select", "rechallenge", "--set", "k=10")
    overridden = recorded(cli, *flags)
    for record, expected in ((given, ("Asia/Tokyo", True, 2, 20)), (overridden, ("UTC", False, 1, 10))):
        options, settings = record["options"], record["settings"]
        assert (options["tz"], options["complete"], len(record["coverage"]), settings["k"]) == expected
        assert (settings["rechallenge_wait"], options["as_of"][:10]) == ("24 hours", "2024-02-01")
    assert recorded(cli, "--no-config", "--rules", "elo")["options"]["tz"] == "UTC"


def test_its_paths_are_from_its_own_folder_and_it_serves_every_command(export, cli):
    games = export(*BREACH) / "games.csv"
    games.write_text(games.read_text().replace("player1,player2", "x1,x2"))
    Path("ci").mkdir()
    Path("ci/club.toml").write_text('extends = "itsyourturn"')
    Path("ci/away.csv").write_text("Person concerned,started_at,ended_at\nbo,2024-02-01,2024-02-09\n")
    configure(
        'rules = "club.toml"\nbaseline = "old.json"\nrequire = ["rechallenge"]\nfail-on = "lead"\n'
        '[map]\nplayer1 = "x1"\nplayer2 = "x2"\nvacations.player = "Person concerned"\n[table]\nvacations = "away.csv"',
        "ci",
    )
    chosen = ("export", "--config", "ci/ladder-audit.toml")
    assert [cli("audit", *chosen, *more).code for more in ((), ("-o", "ci/old.json"), ())] == [2, 1, 0]
    others = (["standings"], ["validate"], ["load", "--into", "s.duckdb"], ["compare", "--void-game", "g3"], ["stats"])
    assert [cli(*command, *chosen).code for command in others] == [0] * len(others)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('rule = "elo"', "Did you mean 'rules'"),
        ('rules = "elo"\nk = 20', "Rule settings go under [set]"),
        ('rules = "elo"\nfail_on = "breaches"', "Did you mean 'breach'"),
        ('complete = "yes"', "complete must be true or false"),
        ("select = [1]", "a list of names"),
        ("[map]\nplayer1 = 3", "map.player1 must be text"),
        ('rules = "elo"\n[set]\nk = "20 +"', "[set], or --set: k = '20 +' is not valid"),
        ("as-of = 3", "as-of must be text in quotes, not 3"),
        ('table = "away.csv"', "table must be a table, not 'away.csv'"),
        ("[table]\nvacations.x = true", "table.vacations.x must be text in quotes, not True"),
        ("from_table = 2024-01-01", "unknown option 'from_table'"),
        ("rules = elo", "line 1"),
    ],
)
def test_a_fault_in_it_names_the_file(content, said, export, cli):
    export(*BREACH)
    configure(content)
    outcome = cli("audit", "export")
    assert (outcome.code, said in outcome.err, "ladder-audit.toml: " in outcome.err) == (2, True, True)
