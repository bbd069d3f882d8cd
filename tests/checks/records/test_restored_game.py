import pytest

from tests.builders import build, flagged, game


@pytest.mark.parametrize(
    ("termination", "result", "kind", "expected"),
    [
        ("timeout", "0-1", "restored", ["breach g1"]),
        ("normal", "void", "cancelled", ["breach g1"]),
        ("timeout", "0-1", "clerical", []),
        ("timeout", "0-1", None, ["lead g1"]),
        ("normal", "0-1", None, []),
    ],
)
def test_restored_game(termination, result, kind, expected):
    corrections = [{"game_id": "g1", "result": result, "kind": kind, "at": 3}]
    log = build([game("a", "b", 0, 2, termination=termination)], corrections=corrections)
    assert flagged("restored-game", log, "itsyourturn") == expected
