"""Questions about a ladder, each answered in one call."""

from ladder_audit.investigate.explanation import explain
from ladder_audit.investigate.reconciliation import reconcile

__all__ = ["explain", "reconcile"]
