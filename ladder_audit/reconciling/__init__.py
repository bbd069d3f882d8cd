"""Comparing published tables with a replay, and searching for the cause of each difference."""
