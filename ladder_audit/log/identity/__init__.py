"""Deciding which names are one player or ladder, and which rows are one game."""
