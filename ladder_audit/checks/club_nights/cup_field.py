"""The final table decides who plays for which cup."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import AT_START, doubt
from ladder_audit.club.cups import cup_of_place
from ladder_audit.club.season import Season, players_of
from ladder_audit.engine.history import History

_CLOSED_UP = "a player placed higher has no cup game, so others may have moved up"
_SCHEMA = {"game": pl.UInt32, **dict.fromkeys(("player", "rival", "cup", "rivals_cup"), pl.String), "gap": pl.Boolean}


@check("cup-field", Severity.BREACH, needs=["games.kind"], setting="cups", uses_rungs=True)
def cup_field(history: History) -> Findings:
    """Flag cup games between players whom the final table puts in different cups.

    Players tied across two cups may be in either. It is a lead if someone placed higher played no cup game, since
    the fields may have closed up.

    Excused if someone placed higher withdrew, and the fields closed up.

    Flagged: With 8 players and cups of 4, the players placed 1 and 5 meet in a cup game.

    Not flagged: The players placed 1 and 4 do.
    """
    seasons = (Season(history, ladder) for ladder, settings in enumerate(history.settings.each) if settings.cups)
    rows = [row for season in seasons for row in _games_across_cups(season)]
    found = history.lookup(pl.DataFrame(rows, _SCHEMA, orient="row"), *AT_START)
    played = pl.format("played cup game {game_id} against {rival}, who belongs in {rivals_cup}")
    return as_findings(
        found,
        pl.format("{player} belongs in {cup}, but {}", played),
        at="start",
        players=["player", "rival"],
        responsible="operator",
        doubts=[history.doubt(), doubt(pl.col("gap"), _CLOSED_UP)],
        cup="cup",
        opponents_cup="rivals_cup",
    )


def _games_across_cups(season: Season) -> Iterator[tuple[int, str, str, str, str, bool]]:
    """Rows of `_SCHEMA`. There is a `gap` if someone placed above one of the two has no cup game."""
    games = [game for game in season.all_games if game["kind"] == "cup"]
    if not games:
        return
    seeding = season.seeding(None)
    places = {player: place for place, player in enumerate(seeding, 1)}

    def cups_of(player: str) -> list[str]:
        tied = (place for other, place in places.items() if seeding[other] == seeding.get(player))
        return list(dict.fromkeys(f"the {cup_of_place(season, place, len(places))}" for place in tied)) or ["no cup"]

    crossing = [game for game in games if not set(cups_of(game["player1"])) & set(cups_of(game["player2"]))]
    crossings, playing = Counter(game[side] for game in crossing for side in ("player1", "player2")), players_of(games)
    for game in crossing:
        # The one in the wrong cup has all of their games there. Failing that, it is the lower.
        rival, player = sorted(players_of([game]), key=lambda one: (crossings[one], places.get(one, len(places) + 1)))
        lowest = max(places.get(one, len(places) + 1) for one in (player, rival))
        gap = any(place < lowest and other not in playing for other, place in places.items())
        yield game["game"], player, rival, " or ".join(cups_of(player)), " or ".join(cups_of(rival)), gap
