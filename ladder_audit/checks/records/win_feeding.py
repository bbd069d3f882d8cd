"""One account handing wins to another."""

import polars as pl

from ladder_audit.accounts.missing_evidence import of_win_feeding
from ladder_audit.checks.definition import Findings, Severity, check
from ladder_audit.checks.records.account_leads import leads
from ladder_audit.engine.history import History


@check("win-feeding", Severity.LEAD, setting="win_feeding_bits", gaps=of_win_feeding, slow=True)
def win_feeding(history: History) -> Findings:
    """Flag an account that seems to hand wins to another, the one that gains first.

    It weighs results that strength does not explain, quick losses, short games that the two win in turn, playing
    little but one opponent, other feeders of the same account, and rungs gained. It allows for the number of pairs
    tested, and does not say who holds the accounts. `suspects --pair` shows every signal.

    Excused if the games were played in earnest, as their records or a witness may show.

    Flagged: bo plays nobody but ann, and loses all twelve games within a few moves, where other games last dozens.

    Not flagged: bo loses five games of ordinary length to ann, who beats most players, and plays others as often.
    """
    trading = pl.format("{main_name} and {second_name} may be trading wins")
    feeding = pl.format("{main_name} may be getting wins from {second_name}")
    return leads(history, "win-feeding", pl.when("traded").then(trading).otherwise(feeding))
