"""Checks on vacations and notice of absence."""
