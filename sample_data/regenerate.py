"""Make the samples afresh: `python sample_data/regenerate.py`."""

from pathlib import Path

from ladder_audit.simulation.samples import RECIPES, write_sample

if __name__ == "__main__":
    for name in RECIPES:
        write_sample(name, Path(__file__).parent / name)
