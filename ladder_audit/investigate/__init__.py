"""Questions about a ladder, each answered in one call."""

from ladder_audit.investigate.explanation import explain

__all__ = ["explain"]
