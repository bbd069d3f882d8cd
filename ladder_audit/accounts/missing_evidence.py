"""What the log lacks for `multi-account` and `win-feeding`, as reasons why each is only partly checked."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.accounts.activity.logins import KINDS, logins
from ladder_audit.accounts.numbering import accounts
from ladder_audit.engine.history import History
from ladder_audit.reasons import Counted, Reason
from ladder_audit.schemas import models


def of_multi_account(history: History) -> Iterator[Reason]:
    log = history.log
    if not log.has("logins.at"):
        rests_on = "games, moves and names" if log.has("moves.at") else "games and names"
        yield f"the log has no logins, so only {rests_on} were weighed; a site that has them can add a logins table"
        return
    for column in KINDS.values():
        if not log.has(f"logins.{column}"):
            yield f"the log has no logins.{column}"
    if log.has("logins.at_precision"):
        yield "logins has bare dates, which cannot show one account following another; add times of day"
    players = pl.Series(accounts(history).player)
    if unseen := (~players.is_in(logins(history)["player"].cast(players.dtype).unique().implode())).sum():
        yield Counted("there are no logins for {}", int(unseen), "account")


def of_win_feeding(history: History) -> Iterator[Reason]:
    log = history.log
    timed = all(log.has(f"games.{at}") and not log.has(f"games.{at}_precision") for at in ("started_at", "ended_at"))
    if not (log.has("games.plies") or timed):
        yield "the log does not say how long games were; add exact start and end times, or numbers of moves"
    elif not timed and (blank := (log.games["plies"].is_null() & (log.games["result"] != models.OPEN)).sum()):
        yield Counted("games.plies is blank in {}", int(blank), "game")
    if not log.has("games.termination"):
        yield "the log has no games.termination"
