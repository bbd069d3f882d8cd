"""People whose games are not left to skill: those who hand over wins, and one who only looks as if they did."""

from dataclasses import dataclass
from random import Random

from ladder_audit.simulation.people import Outcome, Person, by_skill


@dataclass(eq=False)
class Feeder(Person):
    main: str = ""
    throws: float = 1
    """The share of games against `main` that are lost on purpose."""
    haste: float = 1
    """The share of those that are over in a few moves."""

    def decide(self, rng: Random, opponent: Person) -> Outcome | None:
        if opponent.name != self.main or rng.random() >= self.throws:
            return None
        if rng.random() >= self.haste:
            return Outcome(self.main, rng.randint(22, 50), rng.choice(("resign", "normal")))
        return Outcome(self.main, rng.randint(2, 16), "timeout" if rng.random() < 0.15 else "resign")


@dataclass(eq=False)
class BriefFeeder(Feeder):
    """Seeks out the main account until it has given enough."""

    to_give: int = 10
    plays_on: bool = False
    """Whether it is an ordinary player after that."""

    def decide(self, rng: Random, opponent: Person) -> Outcome | None:
        outcome = super().decide(rng, opponent)
        self.to_give -= opponent.name == self.main
        if self.to_give <= 0 and self.plays_on:
            self.rivals, self.throws = (), 0
        elif self.to_give <= 0:
            self.appetite = 0
        return outcome


@dataclass(eq=False)
class Trader(Feeder):
    """Takes turns with `main` to lose at once."""

    gives_next: bool = True

    def decide(self, rng: Random, opponent: Person) -> Outcome | None:
        outcome = super().decide(rng, opponent)
        if outcome is None:
            return None
        winner, self.gives_next = self.main if self.gives_next else self.name, not self.gives_next
        return outcome._replace(winner=winner)


@dataclass(eq=False)
class Quitter(Person):
    def decide(self, rng: Random, opponent: Person) -> Outcome | None:
        if isinstance(opponent, Feeder) and opponent.main == self.name:
            return None
        outcome = by_skill(rng, self, opponent)
        gives_up = outcome.winner == opponent.name and rng.random() < 0.7
        return Outcome(opponent.name, rng.randint(5, 20), "resign") if gives_up else outcome
