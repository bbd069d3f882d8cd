"""Readers that turn a file into sheets of cells. They know formats, and nothing of what the cells mean."""
