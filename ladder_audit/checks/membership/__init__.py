"""Checks on who may be on which ladder."""
