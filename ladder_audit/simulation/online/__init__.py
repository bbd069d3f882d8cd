"""Simulating an online ladder, day by day."""
