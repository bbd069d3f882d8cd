"""The `club` sample's tennis players, and the match sheet that their volunteer keeps."""

from dataclasses import replace
from random import Random

import polars as pl

from ladder_audit.schemas import models
from ladder_audit.simulation.people import Outcome, Person, by_skill, population
from ladder_audit.simulation.result import Simulation

_NAMES = "Alice Bashir Carmen Dev Elena Femi Grace Hugo Ingrid Jamal Keiko Liam Marta Noor Oscar Priya Quentin Rosa"
_SETS = ((6, 0), (6, 1), (6, 2), (6, 2), (6, 3), (6, 3), (6, 4), (6, 4), (7, 5), (7, 6))


class _TennisPlayer(Person):
    def decide(self, rng: Random, opponent: Person) -> Outcome:
        """Tennis has no draws."""
        outcome = by_skill(rng, self, opponent)
        return outcome if outcome.winner else self.decide(rng, opponent)


def members(days: int) -> list[Person]:
    """They challenge in the morning and play in the afternoon, which is the order that a replay gives a bare date."""
    names = _NAMES.split()
    people = zip(names, population(Random("tennis"), len(names), days), strict=True)
    return [_TennisPlayer(**vars(replace(person, name=name, hour=9, hour_spread=0.5))) for name, person in people]


def as_sheets(made: Simulation) -> Simulation:
    """The same history with plain dates, a row for each challenge that was not declined, and a table each month."""
    tables, rng = made.tables, Random(made.seed)
    kept = tables["challenges"].filter(pl.col("response").ne_missing("declined")).with_row_index("Match", 1)
    rows = kept.join(tables["games"].drop("challenger"), on="game_id", how="left", maintain_order="left")
    result, is_played = pl.col("result"), pl.col("ended_at").is_not_null()
    winner = pl.when(result == models.FIRST_WINS).then("player1").when(result == models.SECOND_WINS).then("player2")
    scores = pl.Series([_score(rng) for _ in range(rows.height)])
    is_walkover = pl.col("termination") == "forfeit"
    matches = rows.select(
        "Match",
        _date("issued_at", "Date challenged"),
        _date("responded_at", "Accepted"),
        _date("ended_at", "Date played"),
        Challenger="challenger",
        Opponent="defender",
        Winner=winner,
        Score=pl.when(is_walkover).then(pl.lit("w/o")).when(is_played).then(scores),
        Notes=pl.when(is_walkover).then(pl.lit("did not turn up")),
    )
    at = pl.col("at")
    monthly = tables["standings"].filter(at == at.max().over(at.dt.month()))
    sheets = {
        "games": matches,
        "players": tables["players"].select(Rank="rank", Player="player"),
        "events": tables["events"].select(_date("at", "Date"), Player="player", Event="kind"),
        "standings": monthly.select(_date("at", "Date"), Rank="rank", Player="player"),
    }
    numbers = dict(rows.drop_nulls("game_id").select("game_id", pl.col("Match").cast(pl.String)).rows())
    planted = made.planted.with_columns(pl.col("games").list.eval(pl.element().replace(numbers)))
    return replace(made, tables=sheets, planted=planted)


def _date(column: str, header: str) -> pl.Expr:
    return pl.col(column).dt.date().alias(header)


def _score(rng: Random) -> str:
    """The winner's games come first."""
    sets = [rng.choice(_SETS), rng.choice(_SETS)]
    if rng.random() < 0.3:
        sets.insert(rng.randrange(2), rng.choice(_SETS)[::-1])
    return " ".join(f"{won}-{lost}" for won, lost in sets)
