"""Measures of the games that two accounts play."""
