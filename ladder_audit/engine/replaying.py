"""`replay`: check what a user asked for, and make the `History`."""

from ladder_audit import errors
from ladder_audit.engine.history import History, cut_off
from ladder_audit.engine.options import ReplayOptions
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.unsettled import refuse_unsettled
from ladder_audit.errors import LadderError
from ladder_audit.log.log import Log
from ladder_audit.log.moments import Moment
from ladder_audit.messages import option
from ladder_audit.rules.reading import Rules, rule_set

__all__ = ["History", "replay"]


def replay(
    log: Log,
    rules: Rules,
    *,
    as_of: Moment | None = None,
    restated: bool = False,
    complete: bool = False,
    partial: bool = False,
    from_table: Moment | None = None,
) -> History:
    """Recompute every ladder in a log under a rule set.

    Args:
        log: What `load` returned.
        rules: A preset's name, a TOML file, or what `rule_set` returned.
        as_of: Use only what was known by then. A bare date is the end of that day.
        restated: Also apply corrections that were made after `as_of`.
        complete: The log holds each ladder's whole life, so its rungs and records are known from the start.
        partial: The export is filtered, so nothing is concluded from a row's being absent.
        from_table: Open from the full table that was published at this time or on this date.

    Returns:
        The `History`, which gives standings at any instant and the views that checks are written against.

    Example:
        >>> games = pl.DataFrame({"player1": ["ann", "ann"], "player2": ["bo", "cy"], "winner": ["ann", "cy"]})
        >>> la.replay(la.load(games), "leapfrog").standings()["player"].to_list()
        ['cy', 'ann', 'bo']
    """
    history = History(make_plan(log, rules, as_of, restated, complete, from_table, partial=partial))
    errors.warn(history.warnings)
    return history


def make_plan(
    log: Log,
    rules: Rules,
    as_of: Moment | None,
    restated: bool,
    complete: bool,
    from_table: Moment | None,
    *,
    partial: bool = False,
    resumes: bool = False,
) -> Plan:
    """The arguments are those of `replay`. An audit's replay `resumes` from each full published table."""
    if not isinstance(log, Log):
        raise LadderError(f"expected a log, not a {type(log).__name__}. Read it first with ladder_audit.load(…).")
    if not log.has("games.game_id"):
        raise LadderError("the log has no games. Check the file, and what `validate` says of it.")
    if complete and partial:
        raise LadderError(option("complete", True) + " and " + option("partial", True) + " disagree. Give only one.")
    chosen = rule_set(rules)
    until = None if as_of is None else cut_off(log, chosen, as_of)
    opens = None
    if from_table is not None:
        opens = (cut_off(log, chosen, from_table, end_of_day=False), cut_off(log, chosen, from_table))
        if until and until < opens[0]:
            late, early = option("from_table"), option("as_of")
            raise LadderError(early + " is before " + late + ". Give a later " + early + ", or an earlier table.")
    plan = Plan(log, chosen, ReplayOptions(until, restated, complete, opens, resumes, partial=partial))
    refuse_unsettled(plan)
    return plan
