"""Running checks over a replay, and collecting their findings and coverage."""
