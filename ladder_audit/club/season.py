"""One ladder's club nights as a director sees them before pairing."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import numpy as np
import polars as pl

from ladder_audit.club.matching import Pair
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import FOREVER
from ladder_audit.engine.plan import microseconds
from ladder_audit.engine.views.standings import standings
from ladder_audit.errors import LadderError
from ladder_audit.schemas import models

Game = dict[str, Any]
Seeding = tuple[float, float]  # rank, then rating negated: lower is better, and equals may go in any order


@dataclass
class Night:
    date: date
    at: datetime
    games: list[Game]
    signed_in: dict[str, datetime]  # by local time
    in_league: set[str]


class Season:
    def __init__(self, history: History, ladder: int) -> None:
        self.history, self.ladder, self.settings = history, ladder, history.settings.each[ladder]
        own = pl.col("ladder").to_physical() == ladder
        games = history.view("all_games").filter(own, "started", pl.col("result") != models.VOID).sort("start_step")
        columns = (
            "game",
            "game_id",
            "start",
            "start_step",
            "player1",
            "player2",
            "white",
            "result",
            "kind",
            "on_ladder",
        )
        self.all_games = games.select(*columns, night=history.local(pl.col("start")).dt.date()).collect().to_dicts()
        self.games = [game for game in self.all_games if game["on_ladder"]]
        nights = {
            night: Night(night, at, [], {}, set())
            for night, at in history.view("nights").collect().filter(own).select("night", "at").rows()
        }
        for game in (game for game in self.all_games if game["night"] in nights):
            if game["on_ladder"]:
                nights[game["night"]].games.append(game)
            else:
                nights[game["night"]].in_league.add(game["player1"])
        for night, player, at in (
            history.view("sign_ins").collect().filter(own).select("night", "player", history.local(pl.col("at"))).rows()
        ):
            if night in nights:
                nights[night].signed_in[player] = at
        self.nights = list(nights.values())
        self.ratings: dict[str, float] = dict(
            history.view("opening").collect().filter(own).drop_nulls("rating").select("player", "rating").rows()
        )

    @classmethod
    def named(cls, history: History, ladder: str | None) -> "Season":
        ladders = history.log.names.ladder_numbers(ladder)
        if len(ladders) > 1:
            raise LadderError(
                f"the log has several ladders. Choose one with --ladder: {', '.join(history.log.ladders[:20])}."
            )
        return cls(history, int(ladders[0]))

    def seeding(self, before: datetime | None, also: Iterable[str] = ()) -> dict[str, Seeding]:
        """Everyone in the table before a time, and `also` others, best first."""
        table = standings(
            self.history._replay, np.array([self.ladder]), microseconds(before) - 1 if before else FOREVER
        )
        ranks: dict[str, float] = dict(table.select("player", "rank").rows())
        # Someone who has not played ties with those who have entered and not played.
        idle = table.filter(pl.col("games") == 0)["rank"].first() if "games" in table.columns else None
        ranks |= {player: idle if isinstance(idle, int) else table.height + 1 for player in also if player not in ranks}
        keys = {player: (rank, -self.ratings.get(player, -np.inf)) for player, rank in ranks.items()}
        return dict(sorted(keys.items(), key=lambda item: (item[1], item[0])))

    def opponents(self, night: date) -> dict[str, list[tuple[int, str]]]:
        """Each player's earlier opponents, oldest first, with the step of each game."""
        met = defaultdict(list)
        for game in self.games:
            if game["night"] < night:
                met[game["player1"]].append((game["start_step"], game["player2"]))
                met[game["player2"]].append((game["start_step"], game["player1"]))
        return met

    def exclusions(self, night: date) -> list[Pair]:
        """Pairs who met too recently to play on `night`, oldest first."""
        recent = self.settings.recent_opponents
        last_met: dict[Pair, int] = {}
        for player, met in self.opponents(night).items() if recent else ():
            last_met |= {frozenset((player, other)): step for step, other in met[-(recent or 0) :]}
        return sorted(last_met, key=last_met.__getitem__)

    def on_time(self, night: Night) -> list[str]:
        limit = self.settings.sign_in_by
        return [
            p for p, at in night.signed_in.items() if p not in night.in_league and (limit is None or at.time() <= limit)
        ]

    def sat_out(self, night: date) -> Counter[str]:
        """How often each player has come on time and had no game."""
        return Counter(
            player
            for earlier in self.nights
            if earlier.date < night and earlier.games
            for player in set(self.on_time(earlier)) - set(players_of(earlier.games))
        )


def players_of(games: Iterable[Game]) -> list[str]:
    return list(dict.fromkeys(player for game in games for player in (game["player1"], game["player2"])))
