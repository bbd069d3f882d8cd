"""The result of `suspects`."""

import html
import json
from dataclasses import dataclass
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.engine import History

SCHEMA_VERSION = 1
_SHOWN = 20  # rows, in a notebook


@dataclass(frozen=True, eq=False, repr=False)
class Suspects:
    """Pairs of accounts, likeliest first, with the evidence for and against each. Made by `suspects`.

    Weights are in bits: 0 is even odds, and each bit doubles them. A pair's weights are the sums of its signals'.
    """

    pairs: pl.DataFrame
    """One row per pair: `ladder`, `main`, `second`; `weight` and `threshold`, for one person holding both;
    `feeding_weight` (blank with too few games) and `feeding_threshold`, for `second` handing wins to `main`; `lead`,
    the checks whose threshold it reaches, as text (blank if none); `ring`; and `games`, `wins` and `losses` from the
    main account's side."""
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
            "weighed": self.weighed,
            "pairs": pairs,
            "rings": self.rings.to_dicts(),
            "coverage": self.coverage.to_dicts(),
        }

    def to_json(self) -> str:
        """The same bytes for the same log, rules and options."""
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def __repr__(self) -> str:
        return f"<Suspects under {self.history.rules.name}: {self.verdict}>"

    def _repr_html_(self) -> str:
        tables = [self.pairs.drop("threshold", "feeding_threshold").head(_SHOWN)]
        if self.pairs.height == 1:
            tables.append(self.evidence.drop("ladder", "main", "second"))
        gaps = self.coverage.drop_nulls("reason").select(pl.format("{}: {}", "check", "reason")).to_series()
        notes = [f"{self.pairs.height - _SHOWN:,} more pairs are in .pairs"] * (self.pairs.height > _SHOWN)
        return (
            f"<p><b>Suspects under {html.escape(self.history.rules.name)}:</b> {html.escape(self.verdict)}</p>"
            + "".join(map(_table, tables))
            + "".join(f"<p>{html.escape(note)}</p>" for note in (*notes, *gaps))
        )


def _table(frame: pl.DataFrame) -> str:
    def row(tag: str, cells: Any) -> str:
        shown = ("" if cell is None else html.escape(str(cell)) for cell in cells)
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in shown) + "</tr>"

    return f"<table>{row('th', frame.columns)}{''.join(row('td', cells) for cells in frame.rows())}</table>"
