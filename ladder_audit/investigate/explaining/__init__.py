"""The parts of `explain`: what happened to a player or in a game, and the sentences that sum it up."""
