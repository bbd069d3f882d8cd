"""What a report says, read from its HTML."""

import html
import re

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.present.html import evidence
from tests.builders import build, game
from tests.present.helpers import CASES, case, frame, small_audit, small_log


@pytest.fixture
def sections(tmp_path):
    """A report's words, by section."""

    def read(audit, **options):
        page = la.report(audit, tmp_path / "report.html", **options).read_text(encoding="utf-8")
        return {
            name: " ".join(html.unescape(re.sub(r"<script.*?</script>|<[^>]*>", " ", body)).split())
            for name, body in re.findall(r'<section id="(\w+)">(.*?)</section>', page, re.DOTALL)
        }

    return read


def test_a_report_has_the_verdict_the_evidence_the_gaps_and_the_assumptions(sections):
    audit = small_audit()
    said = sections(audit)
    assert "1 breach " in said["verdict"]
    assert audit.findings["message"].item() in said["findings"]
    assert "gap 2 days" in said["findings"]
    assert "g2 2024-01-05 12:00 2024-01-10 12:00 ada (2) v cy (1) 1-0" in said["findings"]
    assert "1 ada 1 1 1 2 cy 1 1 1 3 bo 0 0 0" in said["standings"]
    assert all(reason in said["coverage"] for reason in audit.coverage["reason"].drop_nulls())
    assert all(assumption in said["assumptions"] for assumption in audit.history.assumptions)


def test_a_case_file_does_not_lay_an_opponents_breach_to_its_player(sections):
    said = sections(small_audit(), player="CY", note="Dear Cy,\nall is well.")
    assert "no breach by cy. The log has 1 breach involving cy that it does not show to be" in said["summary"]
    assert " ".join(la.explain(small_audit(), "cy").summary.split()) in said["summary"]
    assert (said["note"], "g2" in said["tables"]) == ("Dear Cy, all is well.", True)
    assert "1 breach by ada." in sections(small_audit(), player="ada")["summary"]
    assert "findings" not in sections(small_audit(), player="bo")
    assert "findings" not in sections(small_audit(), player="ada", until="2024-01-04")


def test_a_case_file_on_a_pair_or_a_finding(sections):
    audit = small_audit()
    assert "1 breach between them" in sections(audit, pair=["cy", "ADA"])["summary"]
    assert "no breach between them" in sections(audit, pair=["bo", "ada"])["summary"]
    assert "The rule: After a game ends" in sections(audit, finding=audit.findings["id"][0])["summary"]


@pytest.mark.slow
def test_a_case_file_has_no_advice_and_no_evidence_on_accounts_unless_asked(tmp_path):
    log = la.simulate("elo", players=20, days=60, cast={"careless": 1}, seed=1).log
    audit = la.audit(log, {"extends": "elo", "challenge_range": 2}, partial=True)
    unasked = la.audit(log, audit.rules, partial=True, ignore=["multi-account", "win-feeding"])
    main, second = audit.findings.filter(check="multi-account")["players"][0]
    assert audit.findings.filter(pl.col("players").list.contains(main))["message"].str.contains("--").any()
    for subject in ({"player": main}, {"pair": [main, second]}):
        page = la.report(audit, tmp_path / "a.html", **subject).read_text("utf-8")
        assert re.findall(r"--[a-z]+", page.partition("</style>")[2]) == []
        assert page == la.report(unasked, tmp_path / "a.html", **subject).read_text("utf-8")
        assert "one person" in la.report(audit, tmp_path / "a.html", accounts=True, **subject).read_text("utf-8")


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"player": "ada", "pair": ["ada", "bo"]}, "one subject"),
        ({"pair": ["ada", "ADA"]}, "two different players"),
        ({"about": "vacations"}, "goes with player="),
        ({"note": "Hello"}, "is for a case file"),
        ({"finding": "abcdef", "since": "2024-01-01"}, "its own time"),
    ],
)
def test_a_case_file_that_makes_no_sense_is_refused(sections, asked, said):
    with pytest.raises(la.LadderError, match=said):
        sections(small_audit(), **asked)


def test_rulings_show_in_the_report_and_the_case_file(sections):
    games, rules = [game("b", "a"), game("a", "b", 2)], {"extends": "leapfrog", "rechallenge_wait": "7 days"}
    [id] = la.audit(build(games), rules).findings["id"]
    rulings = [
        {"at": 3, "decision": "dismissed", "finding": id, "note": "both agreed; pass it on"},
        {"at": 4, "decision": "upheld", "player": "a", "penalty": "bottom", "note": "rude"},
    ]
    audit = la.audit(build(games, rulings=rulings), rules)
    whole, own = sections(audit), sections(audit, player="a")
    assert "1 dismissed" in whole["verdict"]
    assert all("both agreed; pass it on" in said["findings"] and "rude" in said["rulings"] for said in (whole, own))
    assert "no breach by a. That leaves out 1 breach that an admin set aside" in own["summary"]


def test_checks_that_did_not_run_never_read_as_clean(sections):
    said = sections(la.audit(la.load(small_log()), "itsyourturn", select="missed-timeout"))
    assert "not known to be clean" in said["verdict"]
    assert "Nothing was checked" in said["findings"]
    assert "rechallenge left out" in said["coverage"]


def test_skipped_rows_are_announced_first(sections):
    log = la.load(frame("winner loser", ("ada", "bo"), ("bo", "bo")), skip_bad_rows=True)
    assert sections(la.audit(log, "elo"))["verdict"].startswith("Verdict Incomplete.")


def test_an_audit_of_one_ladder_shows_no_other(sections):
    log = la.load(frame("ladder winner loser", ("go", "ada", "bo"), ("chess", "cy", "di")))
    standings = sections(la.audit(log, "leapfrog", ladder="go"))["standings"]
    assert "ada" in standings
    assert "cy" not in standings


def test_when_findings_are_too_many_each_kind_is_kept_and_the_page_says_so(sections, monkeypatch):
    audit = case("itsyourturn")
    kinds = audit.findings["check", "severity"].n_unique()
    monkeypatch.setattr(evidence, "MOST_FINDINGS", kinds)
    listed = evidence.listing(audit).findings
    assert len({(one["check"], one["severity"]) for one in listed}) == kinds
    assert f"holds {kinds} of the {audit.findings.height} findings" in sections(audit)["findings"]


def test_the_command_writes_the_same_bytes_as_the_function(cli, tmp_path):
    outcome = cli("report", CASES / "dgcc" / "log", "--rules", "dgcc", "--player", "gutepe", "-o", tmp_path / "a.html")
    assert (outcome.code, outcome.out) == (0, "")
    assert (tmp_path / "a.html").read_bytes() == la.report(
        case("dgcc"), tmp_path / "b.html", player="gutepe"
    ).read_bytes()


@pytest.mark.parametrize(
    ("name", "more", "message"),
    [("a.csv", [], "the ending .html"), ("a.html", ["--player", "gutepa"], "Did you mean 'gutepe'")],
)
def test_the_command_refuses_bad_usage_and_writes_nothing(cli, tmp_path, name, more, message):
    outcome = cli("report", CASES / "dgcc" / "log", "--rules", "dgcc", *more, "-o", tmp_path / name)
    assert outcome.code == 2
    assert message in outcome.err
    assert not (tmp_path / name).exists()
