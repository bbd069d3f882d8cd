import json
from datetime import date
from pathlib import Path

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.auditing.gate.gate import Gate
from tests.builders import build, event, game, vacation

ONE = [(1, "ada", "bo"), (3, "ada", "bo")]
TWO = [*ONE, (5, "cy", "di"), (6, "cy", "di")]


def ids(audit):
    return [finding["id"] for finding in json.loads(audit("--format", "json").out)["findings"]]


def waive(id, more=""):
    Path("waivers.toml").write_text(f'[[waiver]]\nid = "{id}"\nreason = "both agreed"\n{more}')


def test_a_baseline_fails_only_on_what_is_new(export, audit):
    export(*ONE)
    assert audit("-o", "export/baseline.json").code == 1
    export(*reversed(ONE), (20, "cy", "di"))
    assert audit("--baseline", "export/baseline.json")[::2] == (0, "")
    export(*reversed(TWO))
    outcome = audit("--baseline", "export/baseline.json")
    assert (outcome.code, "cy challenged di" in outcome.out, "ada" in outcome.out) == (1, True, False)
    assert outcome.out.endswith("Failed: 1 failing, 1 in the baseline\n")


def test_a_baseline_can_be_made_and_renewed_in_place_but_is_not_otherwise_overwritten(export, audit):
    export(*ONE)
    assert [audit("--baseline", "old.json", "-o", "old.json").code for _ in range(2)] == [1, 0]
    assert "never overwritten" in audit("--baseline", "old.json", "-o", "old.json", "--format", "csv").err


def survives(before, after, tmp_path, **options):
    """Whether the later log passes against the earlier one's baseline. Both must have a breach."""
    earlier, later = (la.audit(log, "itsyourturn", **options) for log in (before, after))
    assert min(earlier.at_least("breach").height, later.at_least("breach").height) > 0
    (tmp_path / "old.json").write_text(earlier.to_json())
    return Gate.read("breach", tmp_path / "old.json", None, (), ()).decide(later).passed


def test_a_new_game_under_an_old_id_is_new(tmp_path):
    january, june = ([game(*pair, day), game(*pair, day + 1)] for pair, day in (("ab", 0), ("cd", 150)))
    assert not survives(build(january), build(june), tmp_path)


def test_a_baseline_outlasts_lost_ids_a_named_ladder_and_a_rename(tmp_path):
    games = [game("a", "b", 0), game("a", "b", 1)]
    assert survives(build(games), build(games, drop=["game_id"]), tmp_path)
    assert survives(build(games), build([one | {"ladder": "chess"} for one in games]), tmp_path)
    assert survives(build(games), build(games, events=[event(5, "a", "rename", "z")]), tmp_path)


def test_games_that_start_together_may_be_listed_in_any_order_but_one_more_is_new(tmp_path):
    games = [game("a", rival, 0, 5, game_id=rival) for rival in "bcde"]
    assert survives(build(games[:3]), build(games[2::-1]), tmp_path, select="challenge-cap")
    assert not survives(build(games[:3]), build(games), tmp_path, select="challenge-cap")


def test_an_old_vacation_is_not_news_on_a_ladder_that_is_joined_later(tmp_path):
    games, away = [game("a", "b", 0, ladder="chess"), game("a", "b", 90, ladder="chess")], [vacation("a", 5, 50)]
    later = build([*games, game("a", "c", 180, ladder="go")], vacations=away)
    assert survives(build(games, vacations=away), later, tmp_path, select="vacation-quota")


def test_a_baseline_from_other_rules_is_warned_of(export, audit):
    export(*ONE)
    audit("-o", "old.json")
    assert "was made under itsyourturn, not elo" in audit("--baseline", "old.json", "--rules", "elo").err


def test_a_lead_that_becomes_a_breach_is_new(export, audit):
    export(*ONE)
    earlier = audit("--format", "json").out
    Path("old.json").write_text(earlier.replace('"breach"', '"lead"'), "utf-16")
    assert audit("--baseline", "old.json").code == 1
    Path("old.json").write_text(earlier, "utf-16")
    assert audit("--baseline", "old.json").code == 0


@pytest.mark.parametrize(
    ("content", "said"),
    [
        *((text, "not the JSON of an audit") for text in ("", "[]", "{}", '{"schema_version": 1, "findings": [1]}')),
        ('{"schema_version": 2, "findings": []}', "newer release"),
        (None, "cannot be read"),
    ],
)
def test_a_faulty_baseline_is_never_taken_for_an_empty_one(content, said, export, audit):
    export((1, "ada", "bo"))
    if content is not None:
        Path("old.json").write_text(content)
    outcome = audit("--baseline", "old.json")
    assert (outcome.code, said in outcome.err) == (2, True)


def test_a_waiver_holds_through_its_last_day(export, audit):
    export(*ONE)
    waive(*ids(audit), "expires = 2030-06-30")
    gate, result = Gate.read("breach", None, "waivers.toml", (), ()), la.audit("export", "itsyourturn")
    assert [gate.decide(result, date(2030, *day)).passed for day in ((6, 30), (7, 1))] == [True, False]


def test_stale_waivers_are_reported(export, audit):
    export(*ONE)
    waive(*ids(audit), 'expires = "2020-01-01"')
    outcome = audit("--waivers", "waivers.toml")
    assert (outcome.code, "is stale: it expired on 2020-01-01" in outcome.err) == (1, True)
    export(ONE[0])
    outcome = audit("--waivers", "waivers.toml", "--format", "json")
    assert (outcome.code, json.loads(outcome.out)["gate"]["stale_waivers"][0]["why"]) == (
        0,
        "it matches no finding of the checks that ran",
    )


def test_a_waived_finding_does_not_outlive_its_waiver_through_a_baseline(export, audit):
    export(*ONE)
    waive(*ids(audit))
    assert audit("--waivers", "waivers.toml", "-o", "old.json").code == 0
    assert audit("--baseline", "old.json").code == 1


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('[[waiver]]\nid = "a"', "waiver 1: it needs its reason"),
        ('[[waiver]]\nid = 12\nreason = "r"', "it needs its id"),
        ('[[waiver]]\nid = "a"\nreason = "r"\nexpiry = 2030-01-01', "Did you mean 'expires'"),
        ('[[waiver]]\nid = "a"\nreason = "r"\nexpires = "soon"', "not a date"),
        ('[[waiver]]\nid = "a"\nreason = "r"\n' * 2, "waiver 2: a already has a waiver"),
        ('[[waivers]]\nid = "a"', "Write [[waiver]]"),
        ("id = a", "line 1"),
    ],
)
def test_a_faulty_waiver_is_refused(content, said, export, audit):
    export(*ONE)
    Path("waivers.toml").write_text(content)
    outcome = audit("--waivers", "waivers.toml")
    assert (outcome.code, said in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "code", "said"),
    [
        (["--require", "rechallenge"], 1, ""),
        (["--require", "rechallenge", "--fail-on", "never"], 0, ""),
        (["--require", "rechallenge,vacation-quota"], 2, "vacation-quota: the log has no vacations table"),
        (["--require", "challenge-range", "--fail-on", "never"], 2, "challenge-range: the standings are not known"),
        (["--require", "rechallenge", "--ignore", "rechallenge"], 2, "rechallenge: it was left out"),
        (["--require", "rematch-limit"], 2, "no such rule"),
        (["--require", "rechalenge"], 2, "Did you mean 'rechallenge'"),
    ],
)
def test_a_required_check_must_run_in_full(options, code, said, export, audit):
    export(*ONE)
    outcome = audit(*options)
    assert (outcome.code, said in outcome.err) == (code, True)


def test_assert_clean_fails_readably_wherever_the_command_would(export, audit):
    export(*ONE)
    result = la.audit("export", "itsyourturn")
    with pytest.raises(AssertionError, match=r"1 finding at or above breach:\n  games.csv:3: breach rechallenge: ada "):
        result.assert_clean()
    with pytest.raises(AssertionError, match="vacation-quota: the log has no vacations table"):
        result.assert_clean("never", require="vacation-quota")
    with pytest.raises(AssertionError, match="no check could run"):
        la.audit("export", "itsyourturn", select="vacation-quota").assert_clean()
    waive(*ids(audit))
    assert result.assert_clean(waivers="waivers.toml", require=["rechallenge"]) is None


def cut_at(tables, moment):
    """The export as it would have been made at that time."""
    earlier = {}
    for name, frame in tables.items():
        if begun := next((time for time in ("started_at", "issued_at", "at") if time in frame.columns), None):
            frame = frame.filter(pl.col(begun) <= moment)
        for end, unknown in (("ended_at", "termination"), ("responded_at", "response")):
            if end in frame.columns:
                over = pl.col(end) <= moment
                frame = frame.with_columns(pl.when(over).then(pl.col(f"^({end}|{unknown}|plies)$")).name.keep())
        if name == "games":
            frame = frame.with_columns(
                result=pl.when(pl.col("ended_at").is_null()).then(pl.lit("*")).otherwise("result")
            )
        earlier[name] = frame
    return earlier


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["itsyourturn", "yahoo", "netchess", "squadleader", "dgcc"])
def test_the_ids_of_breaches_survive_a_longer_and_shuffled_export(rules):
    log = la.sample(rules)
    tables = {name: log.table(name).drop("source_file", "source_line", "^.*_precision$") for name in log.tables}
    times = log.games["started_at"].sort()
    before = la.audit(la.load(cut_at(tables, times[len(times) * 4 // 5])), rules).at_least("breach")
    shuffled = {name: frame.sample(fraction=1, shuffle=True, seed=0) for name, frame in tables.items()}
    after = la.audit(la.load(shuffled), rules).at_least("breach")
    assert before.height > 0
    assert set(before["id"]) <= set(after["id"])


def test_other_players_under_an_old_id_are_new_even_at_the_same_time(tmp_path):
    before, after = (build([game(*pair, 0), game(*pair, 1)]) for pair in ("ab", "cd"))
    assert not survives(before, after, tmp_path)
