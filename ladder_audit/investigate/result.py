"""What the results of all investigations share: their JSON, and the way to their text and HTML."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import polars as pl

from ladder_audit import text
from ladder_audit.display import presenter
from ladder_audit.engine.history import History
from ladder_audit.frames import records

UNPROVED = "The log does not prove these standings, so they may differ from those that players saw."


class Result(ABC):
    _presenter: ClassVar[str]  # the file in `present/results/` that lays it out

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `to_json` writes."""

    def to_json(self) -> str:
        """The same bytes for the same log, rules and options."""
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def __repr__(self) -> str:
        return str(presenter("sections").as_text(presenter(self._presenter).sections(self)))

    def _repr_html_(self) -> str:
        return str(presenter("sections").page(presenter(self._presenter).sections(self)))


def basis(history: History) -> dict[str, Any]:
    """The first keys of a result's JSON: the rules, the cut-off, and whether rows were skipped."""
    return {
        "incomplete": history.incomplete,
        "rules": {"name": history.rules.name, "assumptions": history.assumptions},
        "as_of": history.until and text.iso(history.until),
    }


def findings_json(findings: pl.DataFrame | None) -> list[dict[str, Any]] | None:
    return None if findings is None else records(findings.drop("evidence"))


def caveat(history: History, doubts: Sequence[str]) -> list[str]:
    """A summary's last sentence, if it may be wrong. It is pasted into replies without the result's `cautions`."""
    if history.incomplete:
        skipped = text.count(history.log.rejected.height, "bad row")
        return [f"This leaves out {skipped} of the log, so it may be wrong."]
    if doubts:
        return [UNPROVED]
    return []
