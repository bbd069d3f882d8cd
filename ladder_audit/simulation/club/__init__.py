"""Simulating a chess club's nights and cups."""
