"""`Suspects`: the pairs that `suspects` found, with their evidence, a summary in words, and JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.accounts.signals.signal import BASE_RATE, TELLING
from ladder_audit.display import presenter
from ladder_audit.engine.history import History
from ladder_audit.investigate.result import Result, basis

SCHEMA_VERSION = 1
_NAMED = 5  # leads, or pieces of evidence, in a summary
_TELLING_BITS = 3  # odds of eight to one; signals that add up to less, for or against, say little
# The columns of `pairs` with each check's weight and threshold.
CHECK_COLUMNS = {"multi-account": ("weight", "threshold"), "win-feeding": ("feeding_weight", "feeding_threshold")}


def is_lead(pair: dict[str, Any], check: str) -> bool:
    """Whether a row of `pairs` reaches a check's threshold."""
    weight, threshold = (pair[name] for name in CHECK_COLUMNS[check])
    return weight is not None and threshold is not None and weight >= threshold


@dataclass(frozen=True, eq=False, repr=False)
class Suspects(Result):
    """Pairs of accounts, likeliest first, with the evidence for and against each. Made by `suspects`.

    Weights are in bits: 0 is even odds, and each bit doubles them. A pair's weights are the sums of its signals'.
    """

    pairs: pl.DataFrame
    """One row for each pair.

    Columns:
        ladder, main, second: The two accounts. Their roles mean something only in a lead.
        weight, threshold: For one person holding both.
        feeding_weight, feeding_threshold: For `second` handing wins to `main`. The weight is blank with too few games.
        lead: The checks whose threshold it reaches, as text. Blank if none.
        ring: The one in `rings` that has both.
        games, wins, losses: Between the two, from the main account's side.
    """
    evidence: pl.DataFrame
    """One row for each pair and signal, in the order of `pairs`. The first signal is always `base rate`.

    Columns:
        ladder, main, second: The pair.
        signal, sentence: The kind of evidence, and what was seen.
        weight, feeding_weight: Negative is evidence against. `feeding_weight` is blank if it has no bearing on that.
    """
    games: pl.DataFrame
    """One row for each finished game of each pair.

    Columns:
        ladder, main, second: The pair.
        game_id, ended_at, winner, plies, termination: The game. `winner` is blank in a draw.
        quick: Whether it was a quick loss.
        climb: The rungs that the main account gained by it.
    """
    rings: pl.DataFrame
    """One row for each group of accounts that leads join together.

    Columns:
        ring, ladder: Its number, and where it is.
        players: The likely main account is first.
    """
    coverage: pl.DataFrame
    """One row for each of the two checks.

    Columns:
        check, status, reason: As in an audit.
    """
    weighed: int
    """How many pairs were weighed, of which `pairs` may be the first few."""
    history: History

    @property
    def verdict(self) -> str:
        """The outcome in one line."""
        leads = text.count(self.pairs["lead"].count(), "lead")
        limited = "" if (self.coverage["status"] == "checked").all() else "; some evidence is missing from the log"
        return f"{leads} among {text.count(self.weighed, 'pair')} weighed{limited}"

    @property
    def summary(self) -> str:
        """Short paragraphs to paste into a reply. Of one pair, they give the evidence in words."""
        pairs = self.pairs.to_dicts()
        names = {one[role] for one in pairs for role in ("main", "second")}
        if len(names) == 2 and self.weighed == len(pairs):  # one pair, on each ladder that they share
            said = [paragraph for pair in pairs for paragraph in self._of_pair(pair)]
        else:
            leads = [f"{one['main']} and {one['second']} ({one['lead']})" for one in pairs if one["lead"]]
            named = f": {text.some(leads, _NAMED)}" if leads else ""
            said = [[f"{text.count(len(leads), 'lead')} among {text.count(self.weighed, 'pair')} weighed{named}."]]
        return text.paragraphs(*said[:-1], [*said[-1], *self._caveats()])

    def _caveats(self) -> Iterator[str]:
        if self.pairs["lead"].count():
            yield "A lead is for a person to judge, and is not proof."
        if self.history.incomplete:
            yield f"This leaves out {text.count(self.history.log.rejected.height, 'bad row')} of the log."
        for status, how in (("partial", "Checked only in part, for lack of data"), ("not_checked", "Not checked")):
            if len(checks := self.coverage.filter(status=status)["check"]):
                yield f"{how}: {' and '.join(checks)}."

    def _of_pair(self, pair: dict[str, Any]) -> Iterator[list[str]]:
        """Paragraphs: the answer, the evidence on each side, and the pair's games."""
        main, second = pair["main"], pair["second"]
        own = self.evidence.filter(pl.col("signal") != BASE_RATE, ladder=pair["ladder"], main=main, second=second)
        yield list(self._answer(pair, own))
        for side, sign in (("What points to one person", 1), ("What points to two people", -1)):
            telling = own.filter(sign * pl.col("weight") >= TELLING).sort(-sign * pl.col("weight"), "signal")
            if telling.height:
                yield [f"{side}: {'; '.join(telling['sentence'].head(_NAMED))}."]
        if pair["games"]:
            games = text.count(pair["games"], "game")
            yield [f"They finished {games} against each other: {main} won {pair['wins']} and lost {pair['losses']}."]
        else:
            yield ["They never played each other, leaving aside any void or unfinished game."]

    def _answer(self, pair: dict[str, Any], own: pl.DataFrame) -> Iterator[str]:
        main, second = pair["main"], pair["second"]
        both = f"{main} and {second}" + (f" on {pair['ladder']}" if len(self.history.log.ladders) > 1 else "")
        weights = own["weight"]
        favor, against = float(weights.clip(lower_bound=0).sum()), abs(float(weights.clip(upper_bound=0).sum()))
        if is_lead(pair, "multi-account"):
            yield f"{both} may be one person; {main} is the likely main account."
        elif max(favor, against) < _TELLING_BITS:
            yield f"The log holds little evidence either way on whether {both} are one person."
            yield "That does not clear them."
        elif against - favor >= _TELLING_BITS:
            yield f"The evidence points to {both} being two people."
        else:
            leaning = f"Some evidence links {both}" if favor > against else f"The evidence on {both} is mixed"
            yield f"{leaning}, but it does not show that they are one person."
        if is_lead(pair, "win-feeding"):
            in_return = ", and to get some back" if "short games" in own["signal"] else ""
            yield f"{second} seems to hand wins to {main}{in_return}."
        elif not pair["lead"]:
            yield "The audit does not flag them."

    def to_dict(self) -> dict[str, Any]:
        key = ("ladder", "main", "second")
        games = self.games.with_columns(pl.col("ended_at").dt.strftime(text.ISO_FORMAT))
        evidence, played = (rows.partition_by(key, as_dict=True, include_key=False) for rows in (self.evidence, games))
        pairs = self.pairs.to_dicts()
        for pair in pairs:
            own = tuple(pair[name] for name in key)
            pair["evidence"] = evidence[own].to_dicts()
            pair["played"] = played[own].to_dicts() if own in played else []
        return {
            "schema_version": SCHEMA_VERSION,
            **basis(self.history),
            "summary": self.summary,
            "weighed": self.weighed,
            "pairs": pairs,
            "rings": self.rings.to_dicts(),
            "coverage": self.coverage.to_dicts(),
        }

    def __repr__(self) -> str:
        return str(presenter("suspects").one_line(self))

    def _repr_html_(self) -> str:
        return str(presenter("suspects").as_html(self))
