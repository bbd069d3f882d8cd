"""Simulated second accounts, feeders and innocent look-alikes, with the logins that they leave."""

from dataclasses import replace
from random import Random

import polars as pl

from ladder_audit.simulation.accounts.answers import answers
from ladder_audit.simulation.accounts.casting import PLAIN, Cast, Mix, cast
from ladder_audit.simulation.accounts.traces import logins
from ladder_audit.simulation.result import Simulation

__all__ = ["PLAIN", "Cast", "Mix", "cast", "with_traces"]


def with_traces(simulation: Simulation, people: Cast) -> Simulation:
    """Add a logins table to a simulation of `people.people`, and list their second accounts and feeding as planted."""
    found = pl.DataFrame(list(answers(people, simulation.tables)), simulation.planted.schema)
    signed_in = logins(Random(f"logins {simulation.seed}"), people, simulation.sessions)
    return replace(
        simulation, tables=simulation.tables | {"logins": signed_in}, planted=pl.concat([simulation.planted, found])
    )
