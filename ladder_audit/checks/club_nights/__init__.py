"""Checks on a club's nights, seasons and cups."""
