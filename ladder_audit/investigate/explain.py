"""`explain`: say why a player's standing changed, what became of a game, or what a finding rests on."""

from typing import overload

from ladder_audit.auditing.result import Audit
from ladder_audit.errors import LadderError, unknown
from ladder_audit.investigate.explaining import defenses, vacations
from ladder_audit.investigate.explaining.finding import FindingExplanation, explain_finding
from ladder_audit.investigate.explaining.game import GameExplanation, explain_game
from ladder_audit.investigate.explaining.player import PlayerExplanation, explain_player
from ladder_audit.investigate.explaining.topic import Topic, TopicExplanation, explain_topic
from ladder_audit.investigate.sources import Period, Source, history_of, ladder_named
from ladder_audit.log.moments import Moment
from ladder_audit.messages import option

TOPICS = {
    "vacations": Topic(vacations.account, ("vacation-quota", "vacation-too-short", "move-on-vacation")),
    "defenses": Topic(defenses.account, ("delinquent-defense",)),
}


@overload
def explain(
    source: Source, player: str, *, since: Moment | None = None, until: Moment | None = None, ladder: str | None = None
) -> PlayerExplanation: ...
@overload
def explain(
    source: Source,
    player: str,
    *,
    about: str,
    since: Moment | None = None,
    until: Moment | None = None,
    ladder: str | None = None,
) -> TopicExplanation: ...
@overload
def explain(source: Source, *, game: str | int, ladder: str | None = None) -> GameExplanation: ...
@overload
def explain(source: Source, *, finding: str) -> FindingExplanation: ...
def explain(
    source: Source,
    player: str | None = None,
    *,
    game: str | int | None = None,
    finding: str | None = None,
    about: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    ladder: str | None = None,
) -> PlayerExplanation | TopicExplanation | GameExplanation | FindingExplanation:
    """Say why a player's rung, rating or points changed, what became of one game, or what a finding rests on.

    Args:
        source: What `audit` returned; or what `replay` did, which gives no findings.
        player: Whom to explain, on each of their ladders.
        game: Or else the id of a game to explain.
        finding: Or else the id of a finding, or its first six or more characters.
        about: The player's `vacations` or `defenses`, and not their standing.
        since: The start of the player's period. A bare date is the start of that day.
        until: Its end. A bare date is the end of that day.
        ladder: Only this ladder.

    Returns:
        A `PlayerExplanation`, `TopicExplanation`, `GameExplanation` or `FindingExplanation`.

    Example:
        >>> history = la.replay(la.sample("itsyourturn"), "itsyourturn")
        >>> week = la.explain(history, "mellow_sparrow77", since="2024-03-24 18:00", until="2024-03-31 18:00")
        >>> week.totals.select("start", "end").row(0)
        (9.0, 12.0)
        >>> la.explain(history, game="g191").game["counted"]
        True
    """
    history, findings = history_of(source), source.findings if isinstance(source, Audit) else None
    if isinstance(source, Audit) and source.ladder:
        if ladder is not None and ladder_named(history.log, ladder) != source.ladder:
            raise LadderError(f"this audit is only of {source.ladder}. Audit the log again for {ladder}.")
        ladder = source.ladder
    if [player, game, finding].count(None) != 2:
        either = option("player", "NAME") + ", " + option("game", "ID") + " or " + option("finding", "ID")
        raise LadderError("give one player, game or finding to explain (" + either + ").")
    if player is not None:
        period = Period(history, since, until)
        if about is None:
            return explain_player(history, findings, player, period, ladder)
        if about not in TOPICS:
            raise unknown("topic", about, TOPICS)
        return explain_topic(history, findings, player, about, TOPICS[about], period, ladder)
    if (since, until, about) != (None, None, None):
        all_three = option("since") + ", " + option("until") + " and " + option("about")
        raise LadderError("a period or a topic applies only to a player. Leave out " + all_three + ".")
    if finding is None:
        return explain_game(history, findings, game, ladder)
    return explain_finding(source, finding)
