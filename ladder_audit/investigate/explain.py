"""`explain`: say why a player's standing changed over a period, or what became of one game."""

from typing import overload

from ladder_audit.auditing.result import Audit
from ladder_audit.errors import LadderError
from ladder_audit.investigate.explaining.game import GameExplanation, explain_game
from ladder_audit.investigate.explaining.player import PlayerExplanation, explain_player
from ladder_audit.investigate.sources import Period, Source, history_of
from ladder_audit.log.recognize.times import Moment
from ladder_audit.messages import option


@overload
def explain(
    source: Source, player: str, *, since: Moment | None = None, until: Moment | None = None, ladder: str | None = None
) -> PlayerExplanation: ...
@overload
def explain(source: Source, *, game: str | int, ladder: str | None = None) -> GameExplanation: ...
def explain(
    source: Source,
    player: str | None = None,
    *,
    game: str | int | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    ladder: str | None = None,
) -> PlayerExplanation | GameExplanation:
    """Say why a player's rung, rating or points changed, or what became of one game.

    Args:
        source: What `audit` returned; or what `replay` did, which gives no findings.
        player: Whom to explain, on each of their ladders.
        game: Or else the id of a game to explain.
        since: The start of the player's period. A bare date is the start of that day.
        until: Its end. A bare date is the end of that day.
        ladder: Only this ladder.

    Returns:
        A `PlayerExplanation` or a `GameExplanation`.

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
        if ladder is not None and history.log.ladders[history.log.names.ladder_numbers(ladder)[0]] != source.ladder:
            raise LadderError(f"this audit is only of {source.ladder}. Audit the log again for {ladder}.")
        ladder = source.ladder
    if (player is None) == (game is None):
        either = option("player", "NAME") + " or " + option("game", "ID")
        raise LadderError("give either a player or a game to explain (" + either + ").")
    if player is not None:
        return explain_player(history, findings, player, Period(history, since, until), ladder)
    if since is not None or until is not None:
        both = option("since") + " and " + option("until")
        raise LadderError("a period applies to a player, not to a game. Leave out " + both + ".")
    return explain_game(history, findings, game, ladder)
