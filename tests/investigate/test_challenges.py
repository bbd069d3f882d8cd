import polars as pl
import pytest

import ladder_audit as la
from tests.investigate.keeper import NAMES, day, log_of


def game(pair, start, end=None):
    times = {"started_at": day(start), "ended_at": None if end is None else day(end)}
    return {"pair": pair, "challenger": pair.split()[0], "result": "*" if end is None else "0-1"} | times


BUSY = [game("cy ada", 0, 1), game("cy bo", 1, 6), game("ed di", 1), game("flo di", 2, 5)]
AWAY = [{"player": "ed", "started_at": day(2), "ended_at": day(8)}]
RULES = {"extends": "itsyourturn", "movement": "leapfrog", "challenge_range": 4, "edge_challengers": "off"}
ORDER = " ".join(NAMES[:8])


def test_each_reason_is_given_with_when_it_lifts():
    found = la.challenges(la.replay(log_of(BUSY, ORDER, vacations=AWAY), RULES), "cy", at=day(3))
    assert found.reasons.select("opponent", "check", "lifts_at").rows() == [
        ("ada", "rechallenge", day(15)),
        ("bo", "concurrent-pair", day(20)),
        ("di", "accept-cap", day(5)),
        ("ed", "challenged-on-vacation", day(8)),
        ("hal", "challenge-range", None),
    ]
    assert found.opponents.filter("allowed")["opponent"].to_list() == ["flo", "gus"]
    assert found.cautions == []


@pytest.mark.parametrize("at", [3, 15])
def test_the_audit_flags_exactly_the_challenges_that_are_refused(at):
    found = la.challenges(la.replay(log_of(BUSY, ORDER, vacations=AWAY), RULES), "cy", at=day(at))
    checks = "rechallenge,concurrent-pair,accept-cap,challenge-cap,challenged-on-vacation,challenge-range"
    for opponent in ("ada", "bo", "di"):
        audit = la.audit(log_of([*BUSY, game(f"cy {opponent}", at)], ORDER, vacations=AWAY), RULES, select=checks)
        flagged = audit.findings.filter(pl.col("games").list.first() == "g5")["check"]
        assert set(flagged) == set(found.reasons.filter(pl.col("opponent") == opponent)["check"])


def test_a_challenger_at_the_cap_may_challenge_nobody():
    found = la.challenges(la.replay(log_of([game("cy ada", 0), game("cy bo", 1, 4)]), RULES), "cy", at=day(2))
    assert not found.opponents["allowed"].any()
    assert found.opponents.select("opponent", "lifts_at").rows()[:3] == [("ada", None), ("bo", day(18)), ("di", day(4))]


def test_as_of_keeps_hindsight_out():
    history = la.replay(log_of(BUSY, ORDER, vacations=AWAY), RULES, as_of=day(3))
    assert la.challenges(history, "cy").reasons["lifts_at"].drop_nulls().to_list() == [day(15)]


def test_missing_data_is_said_and_not_passed_over():
    history = la.replay(la.load(pl.DataFrame({"winner": ["ada"], "loser": ["bo"]})), "itsyourturn")
    cautions = " ".join(la.challenges(history, "bo").cautions)
    assert all(f"{rule} were not checked" in cautions for rule in ("waits", "open games", "caps", "vacations"))


@pytest.mark.parametrize(
    ("rules", "check"),
    [
        ("yahoo", "rematch-limit"),
        ("dgcc", "recent-opponent"),
        ({"extends": "elo", "rechallenge_wait": "2d"}, "rechallenge"),
    ],
)
def test_other_kinds_of_ladder(rules, check):
    found = la.challenges(la.replay(log_of(["cy di", "ada bo"]), rules), "ada")
    assert found.reasons.select("opponent", "check").rows() == [("bo", check)]


def test_a_pyramid_reaches_left_and_above():
    found = la.challenges(la.replay(log_of(["ada bo"], ORDER), "pyramid"), "hal")
    assert found.opponents.filter("allowed")["rank"].to_list() == [5, 6, 7]


def test_who_must_accept():
    log = log_of([game("ada cy", 0)], vacations=[{"player": "di", "started_at": day(0)}])
    found = la.challenges(la.replay(log, "netchess"), "ed")
    assert dict(found.opponents.select("opponent", "must_accept").rows()) == {
        "ada": False,
        "bo": True,
        "cy": True,
        "di": False,
    }


def test_a_reason_against_everyone_is_shown_once_and_those_out_of_range_in_one_line():
    history = la.replay(log_of([game("bo ada", 0), game("bo cy", 1, 4)], " ".join(NAMES)), RULES)
    found = la.challenges(history, "bo", at=day(2))
    assert "bo is at the cap of 2 open as challenger (game g2, game g1), which lifts" in found.summary
    assert found.summary.endswith("(2024-01-05 12:00 UTC).")
    shown = str(found)
    assert shown.count("open as challenger") == 2  # in the summary, and in one row
    assert shown.partition("Out of range")[2].splitlines()[2].split() == ["7", "12", "6"]


def barred(log, rules, player, at):
    return la.challenges(la.replay(log, rules), player, at=at).reasons.select("opponent", "check").rows()


def test_a_wait_for_the_same_challenger_runs_only_from_the_pairs_last_game():
    rules = {"extends": "leapfrog", "rechallenge_wait": "14d", "rechallenge_by": "same_challenger"}
    log = log_of([game("ada bo", 0, 1), game("bo ada", 2, 3)])
    assert (barred(log, rules, "ada", day(4)), barred(log, rules, "bo", day(4))) == ([], [("ada", "rechallenge")])


def test_after_a_bare_date_the_wait_runs_from_the_end_of_that_day():
    history = la.replay(
        log_of([{"pair": "ada bo", "ended_at": "2024-01-01"}]), {"extends": "swap", "rechallenge_wait": "2d"}
    )
    found = la.challenges(history, "ada", at="2024-01-03 12:00")
    assert f"{found.reasons['lifts_at'].item():%d %H:%M}" == "03 23:59"
    assert found.cautions == [
        "the log has bare dates, so the wait to rechallenge may end up to a day sooner than shown"
    ]


def test_a_refused_challenge_starts_no_wait_and_makes_no_recent_opponent():
    refusal = {"issued_at": day(1), "challenger": "bo", "defender": "ada", "response": "declined"}
    rules = {"extends": "netchess", "rechallenge_wait": "14d", "recent_opponents": 2}
    assert barred(log_of(["cy di"], challenges=[refusal]), rules, "bo", day(2)) == []


def test_a_game_that_a_timeout_will_void_makes_a_rematch_only_while_it_is_open():
    log = log_of([game("ada bo", 0, 2) | {"termination": "timeout"}])
    rules = {"extends": "leapfrog", "rematch_wait": "5d", "on_timeout": "void"}
    assert (barred(log, rules, "ada", day(1)), barred(log, rules, "ada", day(3))) == ([("bo", "rematch-limit")], [])


def test_a_newcomer_to_a_ladder_of_ratings_enters_by_their_rating():
    players = [
        {"player": name, "rating": rating} for name, rating in zip(NAMES, (1600, 1400, 1300, 1200), strict=False)
    ]
    log = log_of([game("cy di", 0), game("ed ada", 5, 6)], None, players=players)
    found = barred(log, {"extends": "elo", "challenge_range": 1}, "ed", day(1))
    assert found == [("cy", "challenge-range"), ("di", "challenge-range")]


def test_a_player_who_was_never_on_a_ladder_is_told_which_keyword_to_give():
    games = [{"pair": "ada bo", "ladder": "x"}, {"pair": "ada bo", "ladder": "y"}]
    log = log_of(games, None, vacations=[{"player": "cy", "started_at": day(0)}])
    with pytest.raises(la.LadderError, match="Name one with ladder="):
        la.challenges(la.replay(log, "leapfrog"), "cy")
