"""Two accounts on one ladder that look like one person."""

import polars as pl

from ladder_audit.accounts.missing_evidence import of_multi_account
from ladder_audit.checks.definition import Findings, Severity, check
from ladder_audit.checks.records.account_leads import leads
from ladder_audit.engine.history import History


# How common an address is must be judged on the whole site, although pairs never span ladders.
@check("multi-account", Severity.LEAD, setting="multi_account_bits", gaps=of_multi_account, scope="logins", slow=True)
def multi_account(history: History) -> Findings:
    """Flag two accounts on the same ladder that look like one person, the likely main account first.

    Shared devices and addresses, one account starting as the other stops, following or avoiding each other, names,
    comings and goings, and games between the two are each weighed against how common they are in the log. Being active
    at once, even games and separate histories count against. `suspects --pair` shows every signal.

    Excused if two people are shown to hold the accounts, as in a family or an office that shares a computer.

    Flagged: ann and ann2 share a device that nobody else uses, and day after day one logs in just after the other.

    Not flagged: ann and bo log in from a campus address that many others use, each on a device of their own.
    """
    found = leads(history, "multi-account", pl.format("{main_name} and {second_name} may be one person"))
    # Which account looks like the main one can change as the log grows, so the id rests on the key, which names both.
    return found.with_columns(key_only=True)
