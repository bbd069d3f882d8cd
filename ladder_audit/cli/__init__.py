"""The `ladder-audit` command."""

from ladder_audit.cli.program import main, run

__all__ = ["main", "run"]
