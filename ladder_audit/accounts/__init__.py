"""Evidence that two accounts are one person, or that one hands wins to the other."""
