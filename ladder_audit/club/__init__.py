"""A chess club's seasons: pairing a night, and the cups that follow."""
