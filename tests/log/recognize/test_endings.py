"""Words that say who won, and how, are understood or refused."""

import pytest

import ladder_audit as la
from tests.log.helpers import DRAW, LOSS, WIN, column, refusal, warned, write


def one_game(tmp_path, **cells):
    cells = {"white": "ann", "black": "bob"} | cells
    return write(tmp_path, ",".join(cells) + "\n" + ",".join(f'"{cell}"' for cell in cells.values()) + "\n")


@pytest.mark.parametrize(
    ("cells", "result", "termination"),
    [
        ({"result": "W+Time"}, WIN, "timeout"),
        ({"result": "B+R"}, LOSS, "resign"),
        ({"result": "bob won on time"}, LOSS, "timeout"),
        ({"result": "ann resigned"}, LOSS, "resign"),
        ({"result": "1-0 (forfeit)"}, WIN, "forfeit"),
        ({"result": "+/-"}, WIN, "forfeit"),
        ({"result": "Drawn by repetition"}, DRAW, "normal"),
        ({"result": "0-1", "termination": "bob won by resignation"}, LOSS, "resign"),
        ({"result": "1-0", "termination": "Time forfeit"}, WIN, "timeout"),
        ({"result": "1-0", "status": "outoftime"}, WIN, "timeout"),
        ({"winner": "bob", "result": "walkover"}, LOSS, "forfeit"),
        ({"result": "1-0", "termination": "cancelled"}, "void", "cancelled"),
    ],
)
def test_understood(tmp_path, cells, result, termination):
    log = la.load(one_game(tmp_path, **cells))
    assert (column(log, "result"), column(log, "termination")) == ([result], [termination])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"winner": "ann", "result": "see the minutes"}, "not a result"),
        ({"result": "walkover"}, "does not say who won"),
        ({"result": "1-0", "status": "disputed"}, "not a known status"),
        ({"result": "1-0", "termination": "bob won on time"}, "this and the result disagree"),
        ({"result": "W+R", "termination": "timeout"}, "ended in another way"),
    ],
)
def test_refused(tmp_path, cells, message):
    assert message in refusal(one_game(tmp_path, **cells))


def test_an_unknown_termination_is_refused_only_by_rules_that_act_on_it(tmp_path):
    path = one_game(tmp_path, result="1-0", termination="no time to finish")
    log = la.load(path)
    assert warned(log, "termination not understood")
    assert la.replay(log, "elo").standings()["player"][0] == "ann"
    with pytest.raises(la.LadderError, match="line 2: 'no time to finish'"):
        la.replay(log, "itsyourturn")
    assert la.replay(la.load(path, map={"termination": "_"}), "itsyourturn").standings().height == 2
