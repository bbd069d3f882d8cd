"""The tables that a `History` gives, each made from what the kernel recorded."""
