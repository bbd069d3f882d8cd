import numpy as np
import pytest

from ladder_audit.engine.arrays import stable_order

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    "keys",
    [
        np.zeros(0, np.int64),
        np.tile(np.arange(2_000), 2),
        RANDOM.integers(-50, 50, 2_000) * 10**6,
        RANDOM.integers(-50, 50, 2_000),
        RANDOM.integers(-4, 4, 2**21) * 10**18,
    ],
    ids=["none", "long runs", "whole seconds", "fractions", "too far apart to pack"],
)
def test_every_way_of_sorting_keeps_ties_in_order(keys):
    assert np.array_equal(stable_order(keys), np.argsort(keys, kind="stable"))
