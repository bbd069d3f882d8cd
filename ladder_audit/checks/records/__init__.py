"""Checks on whether the records can be believed: results, published standings and accounts."""
