"""Replay, audit and chart game-ladder histories.

    import ladder_audit as la

    log = la.load("export/")
    history = la.replay(log, "itsyourturn")
    audit = la.audit(log, "itsyourturn")

Only the names in `__all__` are public. They are imported on first use, so that `ladder-audit --help` is instant.
"""

import importlib
import os
from typing import TYPE_CHECKING

from ladder_audit.errors import LadderError, LadderWarning
from ladder_audit.version import __version__

if TYPE_CHECKING:
    from ladder_audit.checks import Audit, Severity, audit, check
    from ladder_audit.checks.accounts import suspects
    from ladder_audit.engine import History, replay
    from ladder_audit.engine.cup_play import cups
    from ladder_audit.engine.pairing import pair
    from ladder_audit.investigate import challenges, compare, explain, head_to_head, infer, player_stats, reconcile
    from ladder_audit.log import Log, load
    from ladder_audit.log.problems import BadRowsError
    from ladder_audit.present import charts
    from ladder_audit.present.reporting import report
    from ladder_audit.rules import RuleSet, rule_set
    from ladder_audit.simulation import sample, simulate

_IMPORTED_IN = os.getpid()  # another process that has this value was forked
_HOMES = {
    "explain": "investigate",
    "challenges": "investigate",
    "reconcile": "investigate",
    "infer": "investigate",
    "compare": "investigate",
    "player_stats": "investigate",
    "head_to_head": "investigate",
    "suspects": "checks.accounts",
    "report": "present.reporting",
    "Audit": "checks",
    "BadRowsError": "log.problems",
    "History": "engine",
    "Log": "log",
    "RuleSet": "rules",
    "Severity": "checks",
    "audit": "checks",
    "check": "checks",
    "cups": "engine.cup_play",
    "load": "log",
    "pair": "engine.pairing",
    "replay": "engine",
    "rule_set": "rules",
    "sample": "simulation",
    "simulate": "simulation",
}
__all__ = [
    "Audit",
    "BadRowsError",
    "History",
    "LadderError",
    "LadderWarning",
    "Log",
    "RuleSet",
    "Severity",
    "__version__",
    "audit",
    "challenges",
    "charts",
    "check",
    "compare",
    "cups",
    "explain",
    "head_to_head",
    "infer",
    "load",
    "pair",
    "player_stats",
    "reconcile",
    "replay",
    "report",
    "rule_set",
    "sample",
    "simulate",
    "suspects",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "charts":
            return importlib.import_module("ladder_audit.present.charts")
        if name not in _HOMES:
            raise AttributeError(f"module 'ladder_audit' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ladder_audit.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
