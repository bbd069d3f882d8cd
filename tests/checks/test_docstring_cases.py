"""Try the Flagged and Not flagged cases from the docstrings of these checks."""

import pytest

from tests.builders import HOUR, audit_one, build, event, game, numbered, vacation
from tests.club.helpers import evening, nights

MARCH = 59  # add a day of the month
CLOCK = {"move_hours": 48}
AWAY = {"vacations": [vacation("bo", MARCH + 100, MARCH + 103)]}
LATER = game("cy", "di", MARCH + 36)


def moves(*made):
    return [{"game_id": "g1", "player": player, "at": at} for player, at in made]


def defenses(count):
    players = numbered(20)
    games = [game("1", other, 7.1 + number / 100) for number, other in enumerate(players[1 : count + 1])]
    return build([game("19", "20", 0), *games, game("19", "20", 8)], players)


def dice(losses):
    record = {"player": "ann", "wins": 4, "losses": losses, "draws": 0}
    return build([game("ann", "bo", dice_server=False)], players=[record])


def colors(*choosers):
    games = [game("bo", "ann", day, result="1/2-1/2", color_chooser=one) for day, one in enumerate(choosers)]
    return build(games, ["ann", "bo"])


def rated(players, games):
    return build(games, players=[{"player": one, "rating": 2000 - place} for place, one in enumerate(players)])


def cup(board):
    season = nights("ae bf cg dh")
    return rated("abcdefgh", [*season, game(*board, evening(1), kind="cup")])


# Each check's rules and settings, a log made from one value, and the value that is flagged and the one that is not.
CASES = {
    "delinquent-defense": ("yahoo", {"defense_top": 1}, defenses, 13, 14),
    "inactive-player": (
        "yahoo",
        {"defenses": None},
        lambda day: build([game("ann", "bo", MARCH + 1), game("ann", "bo", MARCH + day), LATER]),
        1,
        25,
    ),
    "absent-forfeit": (
        "netchess",
        {},
        lambda day: build(
            [game("ann", "bo", MARCH + day, termination="forfeit")], vacations=[vacation("bo", MARCH + 1, MARCH + 20)]
        ),
        10,
        25,
    ),
    "move-on-vacation": (
        "itsyourturn",
        {},
        lambda day: build([game("ann", "bo", 0, 30)], vacations=[vacation("ann", 1, 10)], moves=moves(("ann", day))),
        5,
        11,
    ),
    "vacation-quota": (
        "itsyourturn",
        {},
        lambda days: build(
            [game("ann", "bo", 0, 200)], vacations=[vacation("ann", 60, 80), vacation("ann", 152, 152 + days)]
        ),
        11,
        10,
    ),
    "vacation-too-short": (
        "itsyourturn",
        {},
        lambda back: build([game("ann", "bo", 0, 30)], vacations=[vacation("ann", 1, back)]),
        2,
        3,
    ),
    "abandoned-game": (
        "netchess",
        {},
        lambda day: build([game("ann", "bo", MARCH, result="*"), LATER], moves=moves(("ann", MARCH + day))),
        1,
        20,
    ),
    "stalled-game": (
        "squadleader",
        {},
        lambda day: build([game("ann", "bo", 0, result="*", last_contact_at=day), game("cy", "di", 20)]),
        1,
        10,
    ),
    "missed-timeout": (
        "itsyourturn",
        CLOCK,
        lambda day: build([game("ann", "bo", 0, day)], moves=moves(("ann", 0), ("bo", day)), **AWAY),
        3,
        2,
    ),
    "wrongful-timeout": (
        "itsyourturn",
        CLOCK,
        lambda day: build([game("ann", "bo", 0, day, termination="timeout")], moves=moves(("ann", 0)), **AWAY),
        1,
        2,
    ),
    "color-choice": ("netchess", {}, lambda choosers: colors(*choosers), ["bo"], ["ann", "bo"]),
    "dice-server-required": ("squadleader", {}, dice, 2, 3),
    "no-prior-agreement": ("squadleader", {}, lambda at: build([game("ann", "bo", 0, 1, agreed_at=at)]), HOUR, 0),
    "training-not-competitive": (
        "squadleader",
        {},
        lambda competitive: build([game("ann", "bo", training=True, competitive=competitive)]),
        False,
        True,
    ),
    "unreported-game": (
        "netchess",
        {},
        lambda other: build(
            [game("bo", other, 2)],
            challenges=[{"challenger": "bo", "defender": "ann", "issued_at": 1, "response": "accepted"}],
        ),
        "cy",
        "ann",
    ),
    "duplicate-game": ("elo", {}, lambda at: build([game("ann", "bo", 0), game("ann", "bo", at)]), 0, HOUR / 2),
    "restored-game": (
        "itsyourturn",
        {},
        lambda change: build(
            [game("ann", "bo", 0, 5, termination="timeout")], corrections=[{"game_id": "g1", "at": 5} | change]
        ),
        {"result": "0-1", "kind": "restored"},
        {"result": "0-1", "kind": "clerical"},
    ),
    "color-alternation": ("dgcc", {}, lambda board: build(nights("ab", board)), "ab", "ba"),
    "cup-field": ("dgcc", {}, cup, "ae", "ad"),
    "late-start": (
        "dgcc",
        {},
        lambda minute: build(
            [game("a", "b", evening(0, 30))], events=[event(evening(0, minute), who, "sign_in") for who in "ab"]
        ),
        20,
        15,
    ),
    "pairing-order": ("dgcc", {}, lambda boards: rated("abcd", nights(boards)), "ac bd", "ab cd"),
    "season-length": ("dgcc", {}, lambda count: build(nights(*["ab"] * count)), 11, 10),
    "time-control": ("dgcc", {}, lambda given: build(nights("ab", time_control=given)), "G/60", "G/85 d5"),
}


@pytest.mark.slow
@pytest.mark.parametrize("check", CASES)
def test_the_first_case_is_flagged_and_the_second_is_not(check):
    rules, settings, make, *values = CASES[check]
    first, second = (audit_one(check, make(value), rules, settings) for value in values)
    assert second.coverage["status"].item() != "not_checked"
    assert (first.findings.height > 0, second.findings["message"].to_list()) == (True, [])
