"""One ladder's club nights as plain Python values: who came, who met whom, and how the table stood."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from itertools import permutations
from math import inf
from typing import Any

import polars as pl

from ladder_audit.club.matching import Pair
from ladder_audit.engine.history import History
from ladder_audit.engine.ticks import FOREVER, microseconds
from ladder_audit.errors import LadderError
from ladder_audit.messages import Message
from ladder_audit.schemas import models

_COLUMNS = ("game", "game_id", "start_step", "player1", "player2", "white", "result", "kind", "on_ladder")
Game = dict[str, Any]  # those columns of the view `all_games`, and its `night`
Seeding = tuple[float, float]  # rank, then rating negated: lower is better, and equals may go in any order


@dataclass
class Night:
    date: date
    at: datetime
    games: list[Game]
    signed_in: dict[str, datetime]  # by local time
    in_league: set[str]


class Season:
    """The ladder with this number. `all_games` has its league and cup games too, and `games` does not."""

    def __init__(self, history: History, ladder: int) -> None:
        self.history, self.ladder, self.settings = history, ladder, history.settings.each[ladder]
        self.name, self.zone = history.log.ladders[ladder], self.settings.tz or history.log.tz

        def own(view: str) -> pl.LazyFrame:
            return history.view(view).filter(pl.col("ladder").to_physical() == ladder)

        games = own("all_games").filter("started", pl.col("result") != models.VOID).sort("start_step")
        self.all_games = games.select(*_COLUMNS, night=history.local(pl.col("start")).dt.date()).collect().to_dicts()
        self.games = [game for game in self.all_games if game["on_ladder"]]
        dates = own("nights").select("night", "at").collect().rows()
        nights = {day: Night(day, at, [], {}, set()) for day, at in dates}
        members = dict(own("league_games").select("game", "player").collect().rows())
        for game in (game for game in self.all_games if game["night"] in nights):
            if game["on_ladder"]:
                nights[game["night"]].games.append(game)
            else:
                nights[game["night"]].in_league.add(members.get(game["game"], game["player1"]))
        for day, player, at in own("sign_ins").select("night", "player", history.local(pl.col("at"))).collect().rows():
            if day in nights:
                nights[day].signed_in[player] = at
        self.nights = list(nights.values())
        opening = own("opening").select("player", "rating", "joined_club").collect().rows()
        self.ratings = {player: rating for player, rating, _ in opening if rating is not None}
        self.joined_club = {player: joined for player, _, joined in opening if joined}

    @classmethod
    def named(cls, history: History, ladder: str | None) -> "Season":
        """The name may be left out if the log has only one ladder."""
        ladders = history.log.names.ladder_numbers(ladder)
        if len(ladders) > 1:
            how, names = Message('ladder="…"', "--ladder"), ", ".join(history.log.ladders[:20])
            raise LadderError("the log has several ladders. Choose one with " + how + f": {names}.")
        return cls(history, ladders[0])

    def seeding(self, before: datetime | None, also: Iterable[str] = ()) -> dict[str, Seeding]:
        """Everyone in the table before a time, and `also` others, best first."""
        table = self.history.standings_at_tick(microseconds(before) - 1 if before else FOREVER, self.name)
        ranks: dict[str, float] = dict(table.select("player", "rank").rows())
        # Someone who has not played ties with those who have entered and not played.
        idle = table.filter(pl.col("games") == 0)["rank"].first() if "games" in table.columns else None
        ranks |= {player: idle if isinstance(idle, int) else table.height + 1 for player in also if player not in ranks}
        keys = {player: (rank, -self.ratings.get(player, -inf)) for player, rank in ranks.items()}
        return dict(sorted(keys.items(), key=lambda item: (item[1], item[0])))

    def opponents(self, night: date) -> dict[str, list[tuple[int, str]]]:
        """Each player's earlier opponents, oldest first, with the step of each game."""
        earlier = {player: sorted(met[: bisect_left(nights, night)]) for player, (nights, met) in self._met.items()}
        return defaultdict(list, earlier)

    @cached_property
    def _met(self) -> dict[str, tuple[list[date], list[tuple[int, str]]]]:
        """By player, the night of each of their games, and its step and opponent."""
        found: dict[str, tuple[list[date], list[tuple[int, str]]]] = defaultdict(lambda: ([], []))
        for game in sorted(self.games, key=lambda game: game["night"]):
            for player, other in permutations((game["player1"], game["player2"])):
                found[player][0].append(game["night"])
                found[player][1].append((game["start_step"], other))
        return found

    def exclusions(self, night: date) -> list[Pair]:
        """Pairs who met too recently to play on `night`, oldest first."""
        last_met: dict[Pair, int] = {}
        if recent := self.settings.recent_opponents:
            for player, met in self.opponents(night).items():
                last_met |= {frozenset((player, other)): step for step, other in met[-recent:]}
        return sorted(last_met, key=last_met.__getitem__)

    def on_time(self, night: Night) -> list[str]:
        """Those who signed in on time, and were not there for a league game."""
        limit = self.settings.sign_in_by or time.max
        return [name for name, at in night.signed_in.items() if name not in night.in_league and at.time() <= limit]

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


def between(games: Iterable[Game], one: str, other: str) -> list[Game]:
    return [game for game in games if {game["player1"], game["player2"]} == {one, other}]
