"""Checks on the conditions under which a game was agreed, played and reported."""
