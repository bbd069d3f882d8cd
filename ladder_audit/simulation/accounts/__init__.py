"""Simulated second accounts, feeders and innocent look-alikes, with the logins that they leave."""

from ladder_audit.simulation.accounts.casting import Cast
from ladder_audit.simulation.accounts.mix import Mix, cast
from ladder_audit.simulation.accounts.traces import with_traces

__all__ = ["Cast", "Mix", "cast", "with_traces"]
