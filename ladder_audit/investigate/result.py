"""What the results of all investigations share: their JSON, and the way to their text and HTML."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from ladder_audit import text
from ladder_audit.display import presenter
from ladder_audit.engine.history import History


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
        return str(presenter("sections").as_html(presenter(self._presenter).sections(self)))


def basis(history: History) -> dict[str, Any]:
    """The opening of a result's JSON."""
    return {
        "incomplete": history.incomplete,
        "rules": {"name": history.rules.name, "assumptions": history.assumptions},
        "as_of": history.until and text.iso(history.until),
    }


def caveat(history: History, doubts: Sequence[str]) -> list[str]:
    """A summary is pasted without its cautions, so it ends with their gist."""
    if history.incomplete:
        skipped = text.count(history.log.rejected.height, "bad row")
        return [f"This leaves out {skipped} of the log, so it may be wrong."]
    return ["The log does not prove these standings, so they may differ from those that players saw."] * bool(doubts)
