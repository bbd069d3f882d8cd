import pytest

from tests.builders import HOUR, SECOND, build, flagged, game, status

SL = "squadleader"


@pytest.mark.parametrize(
    ("agreed", "counted", "expected"), [(0, True, []), (1, True, []), (1 + SECOND, True, ["breach g1"]), (2, False, [])]
)
def test_no_prior_agreement(agreed, counted, expected):
    assert (
        flagged("no-prior-agreement", build([game("a", "b", 1, 3, agreed_at=agreed, counted=counted)]), SL) == expected
    )


@pytest.mark.parametrize(
    ("record", "server", "expected"),
    [
        ((4, 2, 0), False, ["breach g1"]),
        ((2, 2, 2), False, ["breach g1"]),
        ((5, 0, 0), False, []),
        ((5, 3, 0), False, []),
        ((9, 0, 0), True, []),
    ],
)
def test_dice_server_required(record, server, expected):
    players = [{"player": "b"} | dict(zip(("wins", "losses", "draws"), record, strict=True))]
    assert (
        flagged("dice-server-required", build([game("a", "b", 0, 1, dice_server=server)], players=players), SL)
        == expected
    )


def test_the_record_is_that_at_the_start_and_must_be_known():
    wins = [game("a", "b", day, day + HOUR, dice_server=True) for day in range(6)]
    log = build(
        [
            *wins,
            game("a", "c", 5, 9, dice_server=False),
            game("a", "d", 5 + HOUR, 9, dice_server=False),
            game("a", "e", 7, 9),
        ]
    )
    assert flagged("dice-server-required", log, SL, complete=True) == ["breach g8"]
    assert flagged("dice-server-required", log, SL) == ["lead g8"]
    assert status("dice-server-required", log, SL, complete=True) == "partial"


@pytest.mark.parametrize(
    ("training", "competitive", "counted", "expected"),
    [
        (True, False, None, ["breach g1"]),
        (True, True, None, []),
        (True, None, None, []),
        (True, False, False, []),
        (False, False, None, []),
    ],
)
def test_training_not_competitive(training, competitive, counted, expected):
    log = build([game("a", "b", training=training, competitive=competitive, counted=counted)])
    assert flagged("training-not-competitive", log, SL) == expected


@pytest.mark.parametrize(("contact", "expected"), [(10, []), (6, []), (6 - SECOND, ["lead g1"])])
def test_stalled_game(contact, expected):
    assert (
        flagged("stalled-game", build([game("a", "b", 0, result="*", last_contact_at=contact), game("c", "d", 20)]), SL)
        == expected
    )
