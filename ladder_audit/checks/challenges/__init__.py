"""Checks on who may challenge whom, and on answering a challenge."""
