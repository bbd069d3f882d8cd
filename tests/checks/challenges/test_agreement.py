"""`challenges` allows a game exactly when the audit would not flag it.

Each ladder of a random log is asked about one player at one instant. The audit then gets a copy of that ladder for each
opponent, with that game added.
"""

import random
from datetime import timedelta
from functools import cache

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.bundled import preset_names
from ladder_audit.checks import challenge_frames, pairs
from ladder_audit.checks.catalog import known_limits
from ladder_audit.checks.challenges import rematch_limit
from tests.builders import build, event, game, moment, numbered, vacation
from tests.checks.declaring import declare_rest_day, own_limits

# In one process, so that the tests share their verdicts.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("agreement")]
SMALL = {"extends": "itsyourturn", "challenge_range": 10, "edge_challengers": 3, "edge_targets": 20}
PAIRS = {"rechallenge_wait": "3 days", "open_per_pair": 1, "rematch_wait": "3 days", "recent_opponents": 2}
WAITS = {"no_repeat": True, "loser_waits": "5 days", "winner_protected": "3 days", "defend_first": "4 days"}
STEPS = {"challenge_range": {1: 1, 10: 12, 30: 25}, "challenge_range_down": 1, "free_challenges": 1, "open_cap": 4}
# By name: the rules, and what is unusual about the log.
CASES = {name: (name, "") for name in preset_names()} | {
    "rest day": ({"extends": "leapfrog", "rest_day": "Sunday", "tz": "Pacific/Auckland"}, ""),
    "same challenger": (SMALL | {"rechallenge_by": "same_challenger", "open_per_pair": 2}, ""),
    "published weekly": (SMALL | {"publish_every": "7 days"}, ""),
    "range by rating": ({"extends": "elo", "challenge_range": 3}, ""),
    "range by points": ({"extends": "dgcc", "challenge_range": 2, "compulsory_challenges": True}, ""),
    "top rematches": (
        {"extends": "cases", "rematch_wait": "5 days", "rematch_top": 2, "challenge_range": 1},
        "no order",
    ),
    "timeouts void": ({"extends": "leapfrog", "rematch_wait": "5 days", "on_timeout": "void"}, "timeouts"),
    "refusals": ({"extends": "netchess", **PAIRS}, "refusals"),
    "doubles": (SMALL | PAIRS, "doubles"),
    "free-for-alls": (SMALL | PAIRS, "seats"),
    "bare dates": (SMALL | PAIRS, "dates"),
    "some challengers": (SMALL | {"rechallenge_by": "same_challenger"}, "unnamed"),
    "waits": ({"extends": "leapfrog", "must_accept": True, **WAITS}, "refusals"),
    "pending": ({"extends": "ogs", "must_accept": True, "range_share": None, "challenge_cap": 1, **STEPS}, "pending"),
    "per ladder": (SMALL, "per ladder"),
}
ACTIVE = ["1", "2", "3", "12", "24", "45"]
LADDERS, SOON = 5, timedelta(seconds=1)


def random_ladder(pick, oddity):
    """Times are whole or half days, so that many fall exactly on a limit."""
    tables = {"games": [game("new", "1", 20, game_id="late")], "challenges": [], "seats": [], "ladders": []}
    for number in range(18):
        one, other, third, fourth = pick.sample(ACTIVE, 4)
        start = pick.randrange(32) / 2
        result = pick.choice(["1-0", "1-0", "0-1", "0-1", "1/2-1/2", "void", "*"])
        row = game(one, other, start, start + pick.choice([0, 0.5, 2, 6]), result, game_id=f"g{number}")
        row["challenger"] = pick.choice([one, other, None] if oddity == "unnamed" else [one, other])
        if oddity == "doubles" and number % 2:
            row |= {"partner1": third, "partner2": fourth, "challenger": pick.choice([one, other, third])}
        if oddity == "seats" and number % 3 == 0 and result == "1-0":
            places = enumerate((one, other, third), 1)
            tables["seats"] += [{"game_id": f"g{number}", "player": who, "place": place} for place, who in places]
        if oddity == "timeouts" and result == "1-0":
            row["termination"] = "timeout"
        if oddity == "refusals" and number % 2:
            tables["challenges"].append(
                {"issued_at": start, "challenger": one, "defender": other, "response": "declined"}
            )
        elif oddity == "pending" and number % 3 == 0:
            tables["challenges"].append({"issued_at": start, "challenger": one, "defender": other})
        else:
            tables["games"].append(row | ({"issued_at": start - 1} if oddity == "pending" else {}))
    tables["games"].sort(key=lambda row: row["started_at"])  # or the log may be taken as newest first
    if oddity == "per ladder":
        tables["ladders"] = [{"challenge_cap": pick.choice([1, "off"]), "rechallenge_wait": pick.choice(["2d", "9d"])}]
    order = [] if oddity == "no order" else numbered(45)
    tables["players"] = [{"player": who, "rank": rank, "rating": 1560 - 3 * rank} for rank, who in enumerate(order, 1)]
    tables["events"] = [event(pick.randrange(16) - 0.25, pick.choice(ACTIVE), "leave")]
    tables["vacations"] = [vacation(who, day := pick.randrange(16), day + 3) for who in pick.sample(ACTIVE, 3)]
    return tables


def as_log(ladders, oddity):
    tables = {}
    for ladder, own in ladders.items():
        for name, rows in own.items():
            for row in rows:
                ids = {"game_id": f"{ladder} {row['game_id']}"} if "game_id" in row else {}
                tables.setdefault(name, []).append(row | ids | {"ladder": ladder})
    return build(tables.pop("games"), dates=oddity == "dates", **tables)


@own_limits()
def verdicts(case, seed=0):
    """For each challenge and each rule in force: the rule, the challenge, what `challenges` said, and the audit."""
    declare_rest_day()
    (rules, oddity), pick = CASES[case], random.Random(f"{case} {seed}")
    ladders = {f"ladder{number}": random_ladder(pick, oddity) for number in range(LADDERS)}
    history = la.replay(as_log(ladders, oddity), rules)
    said, copies = {}, {}
    for number, (ladder, tables) in enumerate(ladders.items()):
        player = pick.choice(ACTIVE) if number else "new"
        at = moment(pick.randrange(10, 36) / 2 if number else 12.5)  # a Sunday in Auckland
        answer = la.challenges(history, player, at=at, ladder=ladder)
        for opponent, allowed, must_accept in answer.opponents.select("opponent", "allowed", "must_accept").rows():
            if opponent in ACTIVE:
                copy = f"{ladder}: {player} challenges {opponent} at {at}"
                said[copy] = set(answer.reasons.filter(opponent=opponent)["check"])
                assert allowed == (not said[copy])
                said[copy] |= {"must accept"} if must_accept else set()
                # With no challenge of its own, the game would be taken for that of a pending one.
                asked_at = (at + SOON if oddity == "pending" else at).isoformat()
                its_challenge = {"issued_at": asked_at} if oddity == "pending" else {}
                copies[copy] = tables | {
                    "games": [
                        *tables["games"],
                        game(player, opponent, asked_at, result="*", game_id="the one asked", **its_challenge),
                    ]
                }
                # A challenge comes before any game at the same instant, so it is made just after, on a copy of its own.
                issue = {"issued_at": (at + SOON).isoformat(), "challenger": player, "defender": opponent}
                issue["responded_at"] = issue["issued_at"]  # or an absence still to come would excuse it
                if must_accept is not None:
                    copies[f"{copy}?"] = tables | {"challenges": [*tables["challenges"], issue]}

    in_force = [one.name for one in known_limits() if history.settings.any(one.is_on)]
    audit = la.audit(as_log(copies, oddity), rules, select=[one.name for one in known_limits()])
    asked = audit.findings.filter(pl.col("games").list.first().str.ends_with("asked"))
    flagged = set(asked.select("ladder", "check").rows())
    if history.rules.settings.has_compulsory:
        in_force.append("must accept")
        issued = audit.history.view("challenges").filter("compulsory", pl.col("issued_at").dt.second() == 1)
        issued = issued.filter(pl.col("ladder").cast(pl.String).str.ends_with("?")).collect()
        flagged |= {(copy.removesuffix("?"), "must accept") for copy in issued["ladder"]}
    assert {rule for _, rule in flagged}.union(*said.values()) <= set(in_force)
    return [(rule, copy, rule in said[copy], (copy, rule) in flagged) for copy in said for rule in in_force]


known_verdicts = cache(verdicts)


def disagreements(rows):
    return [(rule, challenge, barred) for rule, challenge, barred, flagged in rows if barred != flagged]


@pytest.mark.parametrize("case", CASES)
def test_challenges_allows_exactly_what_the_audit_does_not_flag(case):
    assert disagreements(known_verdicts(case)) == []


def test_every_limit_is_seen_kept_and_broken():
    rules = [*(one.name for one in known_limits()), "rest-day", "must accept"]
    rows = [row for case in (*preset_names(), "rest day", "refusals", "waits") for row in known_verdicts(case)]
    rows += verdicts("waits", seed=1)
    assert disagreements(rows) == []
    seen = {(rule, flagged) for rule, _, _, flagged in rows}
    assert seen == {(rule, flagged) for rule in rules for flagged in (True, False)}


def a_step_late(*arguments, possible=challenge_frames.possible):
    return possible(*arguments).with_columns(pl.col("step") + 3)


@pytest.mark.parametrize(
    ("case", "module", "name", "sabotaged"),
    [
        ("itsyourturn", pairs, "microseconds", lambda _: 0),  # the audit narrows too far
        ("itsyourturn", challenge_frames, "possible", a_step_late),
        (
            "timeouts void",
            rematch_limit,
            "_would_not_count",
            lambda _, challenges: challenges.clear(),
        ),  # apart from the replay's rule
    ],
)
def test_a_sabotaged_limit_is_noticed(case, module, name, sabotaged, monkeypatch):
    monkeypatch.setattr(module, name, sabotaged)
    assert disagreements(verdicts(case))
