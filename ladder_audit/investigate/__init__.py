"""Questions about a ladder, each answered in one call. The answers are data, which `present` shows."""
