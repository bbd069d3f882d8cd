"""Seeded ladder histories with planted faults, and the samples made from them."""

from ladder_audit.simulation.people import Outcome, Person, population
from ladder_audit.simulation.result import Simulation
from ladder_audit.simulation.running import simulate
from ladder_audit.simulation.samples import sample

__all__ = ["Outcome", "Person", "Simulation", "population", "sample", "simulate"]
