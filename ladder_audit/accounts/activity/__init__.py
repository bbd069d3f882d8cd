"""Measures of when and where two accounts are used."""
