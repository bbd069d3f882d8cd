"""Errors carry their facts as fields, and messages keep both of their wordings."""

import pickle

import pytest

import ladder_audit as la
from ladder_audit.errors import unknown, warn
from ladder_audit.messages import option, with_flags


def test_an_unknown_name_carries_its_facts():
    error = pickle.loads(pickle.dumps(unknown("player", "magaret", ["bo", "Margaret"])))
    assert (error.what, error.given, error.nearest) == ("player", "magaret", ["Margaret"])
    assert error.hint == "unknown player 'magaret'. Did you mean 'Margaret'?"
    assert str(error) == f"{error.hint} Choose from: Margaret, bo."


def test_a_name_like_no_other_gets_no_suggestion():
    error = unknown("player", "zzz", map(str, range(100)))
    assert (error.nearest, error.hint, str(error)) == ([], "unknown player 'zzz'.", "unknown player 'zzz'.")


def test_a_warning_keeps_both_wordings():
    with pytest.warns(la.LadderWarning, match="pass complete=True") as caught:
        warn(["pass " + option("complete", True)])
    assert with_flags(caught[0].message) == "pass --complete"
