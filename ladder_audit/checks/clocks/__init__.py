"""Checks on move clocks, timeouts and games that have stopped."""
