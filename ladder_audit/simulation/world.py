"""The state of a simulation, and the rows that it has logged."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from ladder_audit.rules.settings import Settings
from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.clock import MINUTE, Clock
from ladder_audit.simulation.ladder import Challenge, Game, Ladder
from ladder_audit.simulation.people import Person

Row = dict[str, object]
Names = Sequence[str]


class World:
    """Everything that a running simulation knows. Times are whole seconds, as in `Clock`."""

    def __init__(self, settings: Settings, people: Sequence[Person], rng: Random, days: int, games: int | None) -> None:
        self.settings, self.rng, self.days, self.most_games = settings, rng, days, games
        self.pace = ladder_kind.pace(settings)
        self.joins_by_challenge = ladder_kind.joins_by_challenge(settings)
        self.people = {person.name: person for person in people}
        self.clock = Clock(settings.tz or "UTC")
        self.ladders: list[Ladder] = []
        self.games: list[Game] = []
        self.vacations: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self.members: list[str] = []
        self.gone: set[str] = set()  # they come no more
        self.resting: set[str] = set()  # they start no game until they have dropped for it
        self.not_defending: set[str] = set()  # they play nobody below them
        self.held: set[str] = set()  # a fault needs them to stay, and to take no vacation of their own
        self.sessions: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self.rows: defaultdict[str, list[Row]] = defaultdict(list)
        self.publishes = False
        self.wanted: Counter[str] = Counter()  # faults whose time has come, and that are not under way
        self.done: Counter[str] = Counter()
        self.planted: list[Row] = []

    @property
    def now(self) -> int:
        return self.clock.now

    @property
    def main(self) -> Ladder:
        return self.ladders[0]

    @property
    def is_full(self) -> bool:
        return self.most_games is not None and len(self.rows["games"]) >= self.most_games

    def log(self, table: str, **row: object) -> Row:
        self.rows[table].append(row)
        return row

    def event(self, ladder: Ladder | None, player: str, kind: str) -> None:
        self.log("events", ladder=ladder.name if ladder else None, at=self.now, player=player, kind=kind)

    def plant(
        self, check: str, ladder: Ladder | None, players: Names, games: Names, note: str, *, asked: bool = True
    ) -> None:
        """List a fault that has just happened. One that was not `asked` for follows from another, or from the rules."""
        self.done[check] += asked
        name = ladder.name if ladder else self.main.name if len(self.ladders) == 1 else None
        row: Row = {"check": check, "ladder": name, "players": list(players), "games": list(games)}
        self.planted.append(row | {"at": self.now, "note": note if asked else f"side effect: {note}"})

    def takes(self, check: str) -> bool:
        """Whether a fault is wanted. The caller must then plant it."""
        if self.wanted[check] <= 0:
            return False
        self.wanted[check] -= 1
        return True

    def is_away(self, player: str) -> bool:
        return any(start <= self.now < end for start, end in self.vacations[player][-1:])

    def is_here(self, player: str) -> bool:
        return player not in self.gone and not self.is_away(player)

    def can_start(self, player: str) -> bool:
        """Whether they are around, willing, and not in a live game."""
        is_playing = any(game.ends for game in self.open_games(player))
        return self.is_here(player) and player not in self.resting and not is_playing

    def open_games(self, player: str) -> list[Game]:
        return [game for ladder in self.ladders for game in ladder.open_games[player]]

    def challenges(self, player: str) -> list[Challenge]:
        return [challenge for ladder in self.ladders for challenge in ladder.challenges[player]]

    def is_tied_up(self, player: str) -> bool:
        """Whether they must put off leaving or a vacation."""
        waiting = [one for one in self.challenges(player) if not one.expired]
        return (
            player in self.held
            or player in self.resting
            or any(game.held or game.ends for game in self.open_games(player))
            or any(one.fault or not (one.accepted or self.settings.vacation_pauses) for one in waiting)
        )

    def due(self, players: Names, since: int, length: int) -> int:
        """When so much time will have passed. The rules may stop it while any of the players is on vacation."""
        pauses = [pause for player in players for pause in self.vacations[player] if self.settings.vacation_pauses]
        for start, end in sorted(pauses):
            if start < since + length:
                since, length = max(since, end), length - max(start - since, 0)
        return since + length

    def note_session(self, player: str, until: int | None = None) -> None:
        """The player is at the site now, and stays for some minutes or `until`."""
        sessions, until = self.sessions[player], until or self.now + self.rng.randint(2, 12) * MINUTE
        if sessions and sessions[-1][1] >= self.now:
            sessions[-1] = (sessions[-1][0], max(sessions[-1][1], until))
        else:
            sessions.append((self.now, until))

    def shuffled(self, players: Names) -> list[str]:
        return self.rng.sample(players, len(players))
