"""The highest player present meets the next highest available."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import AT_START, local_date
from ladder_audit.club.matching import pair_in_order
from ladder_audit.club.season import Game, Night, Season
from ladder_audit.engine.history import History


@check(
    "pairing-order", Severity.LEAD, needs=[TIMES], wants=["players.rating"], setting="pair_by_standing", uses_rungs=True
)
def pairing_order(history: History) -> Findings:
    """Flag nights whose pairings differ from the rule's.

    Players who are tied may come in any order. Newcomers and their opponents are left out, and so are repeats of a
    recent opponent, which have a check of their own.

    Excused if someone came late or left early, so that others were there to be paired than the log shows.

    Flagged: ann, bo, cy and di stand in that order and have not met lately. ann is paired with cy, and bo with di.

    Not flagged: ann is paired with bo, and cy with di.
    """
    ladders = (ladder for ladder, settings in enumerate(history.settings.each) if settings.pair_by_standing)
    seasons = (Season(history, ladder) for ladder in ladders)
    rows = [row for season in seasons for night in season.nights if (row := _first_difference(season, night))]
    schema = {"game": pl.UInt32, "player": pl.String, "got": pl.String, "due": pl.String}
    found = history.lookup(pl.DataFrame(rows, schema, orient="row"), *AT_START)
    message = pl.format(
        "on {}, {player} was paired with {got}, where the rule gives {due}", local_date(history, "start")
    )
    players = ["player", "got", "due"]
    return as_findings(found, message, at="start", players=players, responsible="operator", expected_opponent="due")


def _first_difference(season: Season, night: Night) -> tuple[int, str, str, str] | None:
    """The highest board that breaks the rule: its game, the player, whom they got, and whom they were due."""
    met, first, joined = season.opponents(night.date), season.nights[0], season.joined_club

    def is_new(player: str) -> bool:
        return night is not first and (joined[player] > first.at if player in joined else not met[player])

    excluded = set(season.exclusions(night.date))
    boards: dict[str, tuple[str, Game]] = {}
    for game in night.games:
        one, other = game["player1"], game["player2"]
        if not (is_new(one) or is_new(other) or {one, other} & boards.keys() or frozenset((one, other)) in excluded):
            boards |= {one: (other, game), other: (one, game)}
    if len(boards) <= 2:  # one board can be paired in only one way
        return None
    seeding = season.seeding(night.at, boards)
    rest = [player for player in seeding if player in boards]

    def due(player: str) -> str:
        pairs = pair_in_order([player, *(other for other in rest if other != player)], excluded)
        return pairs[0][1] if pairs else boards[player][0]

    while rest:
        top = [player for player in rest if seeding[player] == seeding[rest[0]]]
        sound = next((player for player in top if seeding[boards[player][0]] == seeding[due(player)]), None)
        if sound is None:
            got, game = boards[top[0]]
            return game["game"], top[0], got, due(top[0])
        rest = [player for player in rest if player not in (sound, boards[sound][0])]
    return None
