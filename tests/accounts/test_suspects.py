"""`suspects` and the two checks as their users meet them."""

import io
import json

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.bundled import preset_names
from tests.accounts.helpers import HOME, LAPTOP, Site, at, leads

BOTH = "multi-account,win-feeding"


def story():
    return Site().feed("ada", "zed").evenings("ada", "zed", minutes_apart=(2, 8))


@pytest.fixture(scope="module")
def log():
    return story().log()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return story().write(tmp_path_factory.mktemp("log"))


def test_weights_are_the_sums_of_their_signals_and_pairs_below_the_threshold_are_ranked(log):
    found = la.suspects(log, "leapfrog")
    sums = found.evidence.group_by("main", "second", maintain_order=True).agg(pl.col("weight", "feeding_weight").sum())
    for column in ("weight", "feeding_weight"):
        assert sums[column].to_list() == pytest.approx(found.pairs[column].to_list())
    assert found.pairs["lead"].to_list()[:2] == ["multi-account, win-feeding", None]
    assert found.pairs.select(pl.max_horizontal("weight", "feeding_weight")).to_series().is_sorted(descending=True)
    assert la.suspects(log, "leapfrog", top=0).pairs.height == 1


def test_a_named_pair_and_a_finding_have_the_same_evidence_as_the_ranking(log):
    audit = la.audit(log, "leapfrog", select=BOTH)
    named = la.suspects(audit, pair=("ZED", "ada")).evidence
    assert named.equals(la.suspects(log, "leapfrog").evidence.filter(second="zed"))
    finding = json.loads(audit.findings.filter(check="multi-account")["evidence"].item())
    assert finding["signals"] == named.select("signal", "weight", "sentence").to_dicts()
    assert audit.findings.filter(check="win-feeding")["games"].item().to_list() == [f"g{n}" for n in range(400, 408)]


def test_a_message_gives_the_evidence_against_too():
    log = Site().evenings("ada", "bo", minutes_apart=(2, 8)).log()
    message = la.audit(log, "leapfrog", select="multi-account").findings["message"].item()
    assert "Against: each has a history of its own" in message


@pytest.mark.parametrize("rules", preset_names())
def test_both_checks_run_under_every_rule_set_on_a_log_with_no_times(rules):
    games = story().tables()["games"].drop("started_at", "ended_at")
    audit = la.audit(la.load(games), rules, select=BOTH)
    assert audit.findings.select("check", "players").rows() == [("win-feeding", ["ada", "zed"])]
    assert audit.coverage["status"].to_list() == ["partial", "checked"]
    assert "no logins" in audit.coverage["reason"][0]


def test_accounts_on_different_ladders_are_never_paired():
    site = Site().evenings("ada", "ada2", minutes_apart=(2, 8))
    site.play("ada2", "p1", at(3), ladder="blitz")
    assert la.suspects(site.log(), "leapfrog").pairs.filter(second="ada2").is_empty()
    with pytest.raises(la.LadderError, match="not on the same ladder"):
        la.suspects(site.log(), "leapfrog", pair=("ada", "ada2"))
    site.play("ada", "p1", at(4), ladder="blitz")
    assert la.audit(site.log(), "leapfrog", select=BOTH).findings["ladder"].to_list() == ["blitz"]
    assert la.suspects(site.log(), "leapfrog", ladder="main").pairs["lead"].count() == 0


def test_an_account_that_only_logs_in_is_on_no_ladder():
    assert leads(Site().evenings("ada", "ada2", minutes_apart=(2, 8)).log(), "multi-account") == []


def test_only_what_was_known_by_the_cut_off_is_used_and_ids_outlast_it(log):
    assert leads(log, BOTH, as_of="2024-01-03") == []
    assert la.suspects(log, "leapfrog", as_of="2023-01-01").pairs.is_empty()
    early, late = (la.audit(log, "leapfrog", select=BOTH, as_of=until).findings for until in ("2024-01-22", None))
    assert early.height == 2
    assert set(early["id"]) == set(late["id"])
    assert la.suspects(log, "leapfrog", pair=("ada", "zed"), as_of="2024-01-22").pairs["games"].item() == 6


def test_voided_games_are_no_evidence():
    site = Site().feed("ada", "zed")
    site.more["corrections"] = [{"game_id": f"g{number}", "result": "void"} for number in range(400, 408)]
    assert leads(site.log(), "win-feeding") == []


def test_thresholds_are_settings_and_can_differ_by_ladder(log):
    assert leads(log, BOTH, la.rule_set("leapfrog", multi_account_bits=50, win_feeding_bits=50)) == []
    found = la.suspects(log, la.rule_set("leapfrog", multi_account_bits="off"))
    assert (found.pairs["lead"][0], found.coverage["status"][0]) == ("win-feeding", "not_checked")
    site = story()
    site.games += [game | {"ladder": "blitz"} for game in site.games]
    site.more["ladders"] = [{"ladder": "blitz", "win_feeding_bits": 50, "follow_within": "30 seconds"}]
    found = la.suspects(site.log(), "leapfrog", pair=("ada", "zed"))
    assert found.pairs.filter(pl.col("lead").str.contains("win-feeding"))["ladder"].to_list() == ["main"]
    assert dict(found.evidence.filter(signal="following").select("ladder", pl.col("weight") > 0).rows()) == {
        "main": True,
        "blitz": False,
    }


def test_the_order_of_rows_does_not_matter(log):
    tables = {name: rows.sample(fraction=1, shuffle=True, seed=1) for name, rows in story().tables().items()}
    assert la.suspects(la.load(tables), "leapfrog").to_json() == la.suspects(log, "leapfrog").to_json()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda logins: logins.clear(), "no logins"),
        (lambda logins: logins.drop("device"), "no logins.device"),
        (lambda logins: logins.drop("device", "ip"), "no logins.ip"),
        (lambda logins: logins.with_columns(pl.col("at").dt.date()), "bare dates"),
    ],
)
def test_thin_logins_are_used_as_far_as_they_go_and_reported(change, reason):
    tables = story().tables()
    found = la.suspects(la.load(tables | {"logins": change(tables["logins"])}), "leapfrog", reveal=True)
    assert reason in found.coverage["reason"][0]
    assert ("multi-account" in found.pairs["lead"][0]) == (reason != "no logins")


@pytest.mark.parametrize("result", ["1-0", "*"])
def test_a_log_of_one_game(result):
    log = la.load(pl.DataFrame({"player1": ["a"], "player2": ["b"], "result": [result], "started_at": [at(0)]}))
    assert la.suspects(log, "elo").pairs.is_empty()
    assert la.suspects(log, "elo", pair=("a", "b")).pairs["lead"].to_list() == [None]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pair": ("ada", "zedd")}, "Did you mean 'zed'"),
        ({"pair": ("ada", "ADA")}, "are one account"),
        ({"pair": "ab"}, "a pair is two players"),
        ({"top": -1}, "from 0 up"),
        ({"ladder": "mian"}, "Did you mean 'main'"),
        ({"rules": None}, "give a rule set"),
    ],
)
def test_bad_arguments(log, options, message):
    with pytest.raises(la.LadderError, match=message):
        la.suspects(log, **{"rules": "leapfrog"} | options)


@pytest.mark.slow
def test_addresses_and_devices_are_masked_in_every_output(cli, folder, log, tmp_path):
    commands = [("audit", "--format", form) for form in ("text", "json")]
    commands += [("suspects", "--format", form, "--pair", "ada", "zed") for form in ("text", "csv", "json")]
    outputs = ["".join(cli(*command, folder, "--rules", "leapfrog")[1:]) for command in commands]
    named = la.suspects(log, "leapfrog", pair=("ada", "zed"))
    outputs += [named._repr_html_(), la.suspects(log, "leapfrog").to_json()]
    audit = la.audit(log, "leapfrog")
    outputs += [audit.findings[column].str.join().item() for column in ("message", "evidence")]
    outputs += [la.report(audit, tmp_path / "report.html").read_text("utf-8")]
    outputs += [la.charts.evidence(source).to_json() for source in (audit, named)]
    assert all("device #" in " ".join(output.split()) for output in outputs)
    outputs += [cli("suspects", folder, "--rules", "leapfrog", "--format", form).out for form in ("text", "csv")]
    for output in outputs:
        assert "zed" in output
        assert HOME not in output
        assert LAPTOP not in output
        assert "cheat" not in output
    shown = cli("suspects", folder, "--rules", "leapfrog", "--pair", "ada", "zed", "--reveal").out
    assert HOME in shown
    assert LAPTOP in shown


def test_the_command_ranks_and_shows_one_pair(cli, folder):
    ranking = cli("suspects", folder, "--rules", "leapfrog", "--top", 3, "--format", "csv")
    assert (ranking.code, pl.read_csv(io.StringIO(ranking.out))["lead"].is_null().to_list()) == (0, [False, True, True])
    assert "no logins for 1 account" in ranking.err
    pair = cli("suspects", folder, "--rules", "leapfrog", "--pair", "zed", "ada").out
    assert "ada (likely main account) and zed" in pair
    assert "multi-account: a lead" in pair
    assert "g407" in pair
    assert "multi-account: not a lead" in cli("suspects", folder, "--rules", "leapfrog", "--pair", "p1", "p2").out


def test_names_stay_text(cli, tmp_path):
    site = Site().feed("ada", "<b>{}\x1b[2J")
    assert "<b>{}" not in la.suspects(site.log(), "leapfrog")._repr_html_()
    site.write(tmp_path)
    for more in ((), ("--pair", "ada", "<b>{}\x1b[2J")):
        out = cli("suspects", tmp_path, "--rules", "leapfrog", *more).out
        assert "<b>{}\\x1b[2J" in out
        assert "\x1b" not in out


def test_a_pair_with_little_evidence_is_neither_cleared_nor_given_roles(cli, tmp_path):
    games = pl.DataFrame({"winner": ["Dave Smith", "D. Smith", "cy"], "loser": ["bo", "cy", "bo"]})
    games.write_csv(tmp_path / "games.csv")
    found = la.suspects(la.load(games), "leapfrog", pair=("Dave Smith", "D. Smith"))
    for words in (
        "does not flag them",
        "little evidence either way",
        "does not clear them",
        "never played",
        "only in part",
    ):
        assert words in found.summary
    assert found.to_dict()["summary"] == found.summary
    out = cli("suspects", tmp_path, "--rules", "leapfrog", "--pair", "Dave Smith", "D. Smith").out
    assert " ".join(found.summary.split()) in " ".join(out.split())
    assert "main account" not in out


def test_each_ladder_that_a_pair_shares_starts_a_paragraph_of_the_summary():
    site = story()
    site.games += [game | {"ladder": "blitz"} for game in site.games]
    paragraphs = la.suspects(site.log(), "leapfrog", pair=("ada", "zed")).summary.split("\n\n")
    openings = [paragraph.partition(" may be")[0] for paragraph in paragraphs if " may be one person" in paragraph]
    assert sorted(openings) == ["ada and zed on blitz", "ada and zed on main"]


def test_the_summary_names_leads_and_says_that_they_are_not_proof(log):
    ranking, pair = (la.suspects(log, "leapfrog", pair=pair).summary for pair in (None, ("zed", "ada")))
    assert ranking.startswith("1 lead among")
    assert "ada and zed (multi-account, win-feeding)" in ranking
    assert "ada is the likely main account." in pair and "They finished 8 games against each other: ada won 8" in pair
    assert all("is not proof" in summary and "little evidence" not in summary for summary in (ranking, pair))
    strict = la.rule_set("leapfrog", multi_account_bits=50, win_feeding_bits="off")
    summary = la.suspects(log, strict, pair=("ada", "zed")).summary
    assert "Some evidence links ada and zed" in summary
    assert summary.endswith("Not checked: win-feeding.")
