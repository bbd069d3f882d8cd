"""Altair charts, one file for each, and what they share."""
