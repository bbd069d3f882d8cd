"""The result of `suspects`."""

import html
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History

SCHEMA_VERSION = 1
_SHOWN = 20  # rows, in a notebook
_NAMED = 5  # leads, in a summary
_TELLING_BITS = 3  # odds of eight to one; signals that add up to less, for or against, say little


@dataclass(frozen=True, eq=False, repr=False)
class Suspects:
    """Pairs of accounts, likeliest first, with the evidence for and against each. Made by `suspects`.

    Weights are in bits: 0 is even odds, and each bit doubles them. A pair's weights are the sums of its signals'.
    """

    pairs: pl.DataFrame
    """One row per pair: `ladder`, `main`, `second` (roles that mean something only in a lead); `weight` and
    `threshold`, for one person holding both; `feeding_weight` (blank with too few games) and `feeding_threshold`, for
    `second` handing wins to `main`; `lead`, the checks whose threshold it reaches, as text (blank if none); `ring`; and
    `games`, `wins` and `losses` from the main account's side."""
    evidence: pl.DataFrame
    """One row per pair and signal, in the order of `pairs`: `ladder`, `main`, `second`, `signal`, `weight`,
    `feeding_weight` (blank if it has no bearing on that) and `sentence`. The first signal is always `base rate`.
    A negative weight is evidence against."""
    games: pl.DataFrame
    """One row per finished game of each pair: `ladder`, `main`, `second`, `game_id`, `ended_at`, `winner`, `plies`,
    `termination`, `quick`, and the rungs that the main account gained, as `climb`."""
    rings: pl.DataFrame
    """Accounts that leads join together: `ring`, `ladder` and `players`, with the likely main account first."""
    coverage: pl.DataFrame
    """As in an audit: `check`, `status` and `reason`."""
    weighed: int
    """How many pairs were weighed, of which `pairs` may be the first few."""
    history: History

    @property
    def verdict(self) -> str:
        leads = text.count(self.pairs["lead"].count(), "lead")
        limited = "; some evidence is missing from the log" * (self.coverage["status"] != "checked").any()
        return f"{leads} among {text.count(self.weighed, 'pair')} weighed{limited}"

    @property
    def summary(self) -> str:
        """Sentences to paste into a reply."""
        pairs = self.pairs.to_dicts()
        names = {one[role] for one in pairs for role in ("main", "second")}
        if len(names) == 2 and self.weighed == len(pairs):  # one pair, on each ladder that they share
            sentences = [sentence for pair in pairs for sentence in self._of_pair(pair)]
        else:
            leads = [f"{one['main']} and {one['second']} ({one['lead']})" for one in pairs if one["lead"]]
            named = f": {text.some(leads, _NAMED)}" * bool(leads)
            sentences = [f"{text.count(len(leads), 'lead')} among {text.count(self.weighed, 'pair')} weighed{named}."]
        if self.pairs["lead"].count():
            sentences.append("A lead is for a person to judge, and is not proof.")
        if self.history.incomplete:
            sentences.append(f"This leaves out {text.count(self.history.log.rejected.height, 'bad row')} of the log.")
        for status, how in (("partial", "Checked only in part, for lack of data"), ("not_checked", "Not checked")):
            if len(checks := self.coverage.filter(status=status)["check"]):
                sentences.append(f"{how}: {' and '.join(checks)}.")
        return " ".join(sentences)

    def _of_pair(self, pair: dict[str, Any]) -> Iterator[str]:
        main, second = pair["main"], pair["second"]
        both = f"{main} and {second}" + f" on {pair['ladder']}" * (len(self.history.log.ladders) > 1)
        own = self.evidence.filter(ladder=pair["ladder"], main=main, second=second)
        weights = own.filter(pl.col("signal") != "base rate")["weight"]
        favor, against = float(weights.clip(lower_bound=0).sum()), abs(float(weights.clip(upper_bound=0).sum()))
        if pair["lead"]:
            yield f"{both} are a lead for {pair['lead'].replace(', ', ' and ')}; {main} is the likely main account."
        else:
            yield f"{both} are not a lead."
        if "multi-account" not in (pair["lead"] or ""):
            sums = f"({favor:.1f} bits for, {against:.1f} against)"
            if max(favor, against) < _TELLING_BITS:
                yield (
                    f"The log holds little evidence either way on whether they are one person {sums}. The total is "
                    "low because few pairs are suspect to begin with, and it does not clear them."
                )
            elif against - favor >= _TELLING_BITS:
                yield f"The evidence points to two people {sums}."
            else:
                leaning = "Some evidence links them" if favor > against else "The evidence is mixed"
                yield f"{leaning} {sums}, which does not show that they are one person."
        if pair["games"]:
            games = text.count(pair["games"], "game")
            yield f"They finished {games} against each other: {main} won {pair['wins']} and lost {pair['losses']}."
        else:
            yield "They never played each other, leaving aside any void or unfinished game."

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
            "incomplete": self.history.incomplete,
            "rules": {"name": self.history.rules.name, "assumptions": self.history.assumptions},
            "as_of": self.history.until and text.iso(self.history.until),
            "summary": self.summary,
            "weighed": self.weighed,
            "pairs": pairs,
            "rings": self.rings.to_dicts(),
            "coverage": self.coverage.to_dicts(),
        }

    def to_json(self) -> str:
        """The same bytes for the same log, rules and options."""
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def __repr__(self) -> str:
        return f"<Suspects under the rules of {self.history.rules.name}: {self.verdict}>"

    def _repr_html_(self) -> str:
        tables = [self.pairs.drop("threshold", "feeding_threshold").head(_SHOWN)]
        if self.pairs.height == 1:
            tables.append(self.evidence.drop("ladder", "main", "second"))
        gaps = self.coverage.drop_nulls("reason").select(pl.format("{}: {}", "check", "reason")).to_series()
        notes = [f"{self.pairs.height - _SHOWN:,} more pairs are in .pairs"] * (self.pairs.height > _SHOWN)
        return (
            f"<p><b>Suspects under the rules of {html.escape(self.history.rules.name)}</b></p>"
            f"<p>{html.escape(self.summary)}</p>"
            + "".join(map(_table, tables))
            + "".join(f"<p>{html.escape(note)}</p>" for note in (*notes, *gaps))
        )


def _table(frame: pl.DataFrame) -> str:
    def row(tag: str, cells: Any) -> str:
        shown = ("" if cell is None else html.escape(str(cell)) for cell in cells)
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in shown) + "</tr>"

    return f"<table>{row('th', frame.columns)}{''.join(row('td', cells) for cells in frame.rows())}</table>"
