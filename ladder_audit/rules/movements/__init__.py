"""What a result does to a ladder: the movements and rating systems, each a small function. `table.py` lists them."""
