import pytest

import ladder_audit as la
from tests.builders import HOUR, SECOND, build, flagged, game, moment, numbered, order_after, published, vacation

NET, DRAW = "netchess", "1/2-1/2"
BUSY = [game("2", "6", 0, result="*"), game("5", "6", 20, 21, DRAW)]


def challenge(challenger, defender="2", at=1, response="declined", answered=2, **more):
    return {
        "issued_at": at,
        "challenger": challenger,
        "defender": defender,
        "response": response,
        "responded_at": answered,
    } | more


def ladder(*challenges, games=BUSY, away=(), **tables):
    return build(games, numbered(6), challenges=list(challenges), vacations=list(away), **tables)


@pytest.mark.parametrize(
    ("issued", "away", "expected"),
    [
        (challenge("3"), [], ["breach 2"]),
        (challenge("4"), [], []),
        (challenge("1"), [], []),
        (challenge("3", response="accepted"), [], []),
        (challenge("4", "1"), [], ["breach 1"]),
        (challenge("4"), [vacation("3", 1, 5)], ["breach 2"]),
        (challenge("4"), [vacation("3", 0, 1)], []),
        (challenge("3"), [vacation("2", 1, 5)], []),
        (challenge("3"), [vacation("2", 2, 5)], []),
        (challenge("3"), [vacation("2", 2 + SECOND, 5)], ["breach 2"]),
    ],
)
def test_refused_challenge(issued, away, expected):
    assert flagged("refused-challenge", ladder(issued, away=away), NET) == expected


@pytest.mark.parametrize(
    ("logged", "link"),
    [
        ([], {}),
        ([game("3", "2", 2.9, termination="forfeit")], {}),
        ([game("3", "2", 1.5, termination="forfeit")], {}),
        ([game("2", "3", 9, result="0-1")], {"game_id": "g3"}),
    ],
)
def test_a_refusal_is_one_loss_by_the_time_of_the_answer(logged, link):
    history = la.replay(ladder(challenge("3", **link), games=[*BUSY, *logged]), NET)
    for at in (moment(2), None):
        assert history.standings(at).select("player", "wins", "losses").rows()[1:3] == [("3", 1, 0), ("2", 0, 1)]


def test_a_refusal_that_was_allowed_moves_nobody():
    assert order_after(ladder(challenge("4")), NET) == numbered(6)
    assert order_after(ladder(challenge("3")), {"extends": NET, "decline_forfeits": False}) == numbered(6)


@pytest.mark.parametrize(
    ("issued", "expected"),
    [
        (challenge("3", at=7, response=None, answered=None), []),
        (challenge("3", at=7 - SECOND, response=None, answered=None), ["lead 2"]),
        (challenge("4", response=None, answered=None), []),
        (challenge("3", response="accepted", answered=15), []),
        (challenge("3", response="accepted", answered=16), ["lead 2"]),
    ],
)
def test_unanswered_challenge(issued, expected):
    assert flagged("unanswered-challenge", ladder(issued), NET) == expected


@pytest.mark.parametrize(
    ("loser", "end", "expected"), [("2", 2 - SECOND, []), ("2", 2, ["breach g1"]), ("2", 5, []), ("3", 3, [])]
)
def test_absent_forfeit(loser, end, expected):
    log = build([game("1", loser, 0, end, termination="forfeit")], vacations=[vacation("2", 2, 5)])
    assert flagged("absent-forfeit", log, NET) == expected


@pytest.mark.parametrize(
    ("challenger", "choosers", "expected"),
    [
        ("3", "2323", []),
        ("3", "3", ["breach g1"]),
        ("3", "22", ["breach g2"]),
        ("3", "233", ["breach g3"]),
        ("4", "22", []),
        ("4", "24", ["breach g2"]),
    ],
)
def test_color_choice_through_a_run_of_draws(challenger, choosers, expected):
    games = [game(challenger, "2", 2 * n, 2 * n + 1, DRAW, color_chooser=chooser) for n, chooser in enumerate(choosers)]
    assert flagged("color-choice", build(games, numbered(5), vacations=[]), NET) == expected


def test_the_exception_ends_when_the_challenger_is_no_longer_just_below():
    games = [
        game("3", "2", 0, 1, DRAW, color_chooser="2"),
        game("4", "3", 1.5),
        game("3", "2", 2, 3, color_chooser="3"),
    ]
    assert flagged("color-choice", build(games, numbered(5)), NET) == ["breach g3"]


@pytest.mark.parametrize(("contact", "expected"), [(10, []), (10 - SECOND, ["lead g1"]), (None, ["lead g1"])])
def test_abandoned_game(contact, expected):
    assert (
        flagged(
            "abandoned-game", build([game("a", "b", 0, result="*", last_contact_at=contact), game("c", "d", 40)]), NET
        )
        == expected
    )


def test_a_voided_game_was_abandoned():
    log = build(
        [game("a", "b", 0, result="*"), game("c", "d", 5)], corrections=[{"game_id": "g1", "result": "void", "at": 3}]
    )
    assert flagged("abandoned-game", log, NET) == ["lead g1"]


def test_unreported_game():
    accepted = challenge("3", response="accepted")
    assert flagged("unreported-game", ladder(accepted, games=[game("3", "2", 1, 3)]), NET) == []
    assert flagged("unreported-game", ladder(accepted, games=[game("3", "2", 1 - HOUR, 3)]), NET) == [
        "lead g1",
        "lead 3",
    ]
    assert flagged("unreported-game", ladder(accepted, games=[game("3", "2", 2, 3), game("3", "2", 4, 5)]), NET) == [
        "lead g2"
    ]


def test_a_forfeit_that_bare_dates_cannot_prove_puts_later_rungs_in_doubt():
    games = [game("1", "3", 0, result="*"), game("2", "6", -1, result="*")]
    log = ladder(challenge("4", "1", 0.1, answered=1), challenge("3", at=5, answered=5), games=games, dates=True)
    assert flagged("refused-challenge", log, NET) == ["lead 1", "lead 2"]


@pytest.mark.parametrize(("day", "expected"), [(9, "lead"), (11, "breach")])
def test_soon_after_a_cut_a_defender_may_have_had_a_game_open_that_the_log_lacks(day, expected):
    games, refusal = [game("5", "6", 0, 5, DRAW), game("5", "6", 20, 21, DRAW)], challenge("4", at=day, answered=12)
    log = build(games, challenges=[refusal], vacations=[], standings=published(1, "123456"))
    assert [found.split()[0] for found in flagged("refused-challenge", log, NET)] == [expected]
