"""The command line's way to the text of `suspects`, which is laid out in `results/suspects.py`."""

from ladder_audit.present.results.suspects import in_full, ranking

__all__ = ["in_full", "ranking"]
