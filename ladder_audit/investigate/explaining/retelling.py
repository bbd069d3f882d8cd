"""Retell a finding's message for someone who has neither the log nor the program."""

import re
from typing import Any

import polars as pl

from ladder_audit.accounts import weighing
from ladder_audit.checks.citing import has_own_id
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import day_of
from ladder_audit.investigate.explaining.seats import seats_in
from ladder_audit.investigate.sources import games_by_id

OF_ACCOUNTS = tuple(weighing.CHECKS)
# A doubt is a fact and then, after a semicolon, what the admin can do about it.
_ADVICE = re.compile(r"; (?:add|audit|give|mend|pass|set|write) .*?(?=\. [A-Z]|$)|[;.] `reconcile` [a-z ]+")
_DECISION = re.compile(r"(?=\. (?:Upheld on|Dismissed on|Waived)\b)")


def seats_of_finding(history: History, finding: dict[str, Any]) -> pl.DataFrame:
    """`seats_in` the games that a finding names; or else the forfeit of the challenge that it cites."""
    if finding["games"]:
        games = games_by_id(history).with_row_index("game").filter(pl.col("game_id").is_in(finding["games"]))
    else:
        forfeits = history.view("all_games").select("game", "ladder", "source_file", "source_line")
        place = {"source_file": finding["source_file"] or "", "source_line": finding["source_line"] or 0}
        games = forfeits.slice(history.log.games.height).filter(**place).collect()
    return seats_in(history, games.filter(ladder=finding["ladder"])["game"] if finding["ladder"] else games["game"])


def without_advice(words: str) -> str:
    return _ADVICE.sub("", words)


def decisions(message: str) -> list[str]:
    """The rulings and waivers with which a finding's message ends, if any."""
    return [decided.removeprefix(". ") for decided in _DECISION.split(message, maxsplit=1)[1:]]


def retold(history: History, finding: dict[str, Any]) -> str:
    """With no advice, and with each game's date: beside its id, or in place of an id that nobody's file has."""
    message, *decided = _DECISION.split(finding["message"], maxsplit=1)  # an admin's note stays as it was written
    games = seats_of_finding(history, finding).unique("game_id").drop_nulls("at")
    for game_id, is_own, at in games.select("game_id", has_own_id(history).alias("is_own"), "at").rows():
        day = day_of(history, at)
        if is_own:
            message = re.sub(rf"\b(game {re.escape(game_id)})(?![\w-])", rf"\1 of {day}", message, count=1)
        else:
            message = message.replace(f"their game {game_id}", f"their game of {day}")
            message = message.replace(f"game {game_id}", f"the game of {day}")
    return "".join([without_advice(message), *decided])
