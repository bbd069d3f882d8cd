"""An option is named by its keyword in Python, and by its flag on the command line."""

import doctest
import pickle

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit import messages, text
from ladder_audit.messages import option, with_flags
from tests.builders import build, game, moment, published


@pytest.mark.parametrize(
    ("given", "python", "command_line"),
    [
        (("complete", True), "complete=True", "--complete"),
        (("date_format", "day-first"), 'date_format="day-first"', "--date-format day-first"),
        (("from_table",), "from_table=", "--from"),
        (("tables", {"standings": "é.csv"}), 'tables={"standings": "é.csv"}', "--table standings=é.csv"),
    ],
)
def test_both_wordings_outlast_joining_escaping_and_a_trip_to_a_worker(given, python, command_line):
    error = pickle.loads(pickle.dumps(la.LadderError(text.printable("\x1b{x} --tz: " + option(*given) + "."))))
    assert (str(error), with_flags(error)) == (f"\\x1b{{x}} --tz: {python}.", f"\\x1b{{x}} --tz: {command_line}.")


def test_it_adds_to_an_expression_as_any_text_does():
    assert pl.select(option("tz") + pl.lit("x")).item() == "tz=x"


def test_the_example_runs():
    assert doctest.testmod(messages) == (0, 3)


def test_a_replays_errors_name_keywords_in_python_and_flags_on_the_command_line(cli):
    with pytest.raises(la.LadderError, match=r"^as_of= is before from_table=\."):
        la.replay(la.sample("dgcc"), "dgcc", as_of="2024-01-01", from_table="2024-02-01")
    outcome = cli("standings", "sample_data/dgcc", "--rules", "dgcc", "--as-of", "2024-01-01", "--from", "2024-02-01")
    assert outcome.err == "error: --as-of is before --from. Give a later --as-of, or an earlier table.\n"


@pytest.mark.filterwarnings("ignore::ladder_audit.LadderWarning")
def test_a_warning_that_becomes_a_caution_names_the_flag():
    log = build([game("a", "b", 0), game("c", "d", 1), game("b", "a", 4)], standings=published(2, "abc"))
    history = la.replay(log, "leapfrog", from_table=moment(2))
    assert "the table given by from_table= leaves out" in history.warnings[0]
    for result in (la.explain(history, "a"), la.compare(log, "leapfrog", "swap", from_table=moment(2))):
        assert "the table given by --from leaves out" in result.to_json()
        assert "from_table" not in result.to_json() + repr(result)
