"""Questions about a ladder, each answered in one call."""

from ladder_audit.investigate.explanation import explain
from ladder_audit.investigate.inference import infer
from ladder_audit.investigate.reach import challenges
from ladder_audit.investigate.reconciliation import reconcile
from ladder_audit.investigate.statistics import head_to_head, player_stats
from ladder_audit.investigate.what_if import compare

__all__ = ["challenges", "compare", "explain", "head_to_head", "infer", "player_stats", "reconcile"]
