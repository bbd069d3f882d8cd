"""Converting between Polars columns, NumPy arrays and the kernel's buffers, and calling the kernel on them."""

import sys
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt
import polars as pl

from ladder_audit.engine.kernel.machine import Rungs
from ladder_audit.schemas.models import TIME

Array = npt.NDArray[Any]
_Result = TypeVar("_Result")

# Kernel steps, roughly, above which importing Numba and loading its cache is quicker than plain Python.
COMPILE_ABOVE = 150_000
_EVERY_VALUE: dict[int, pl.Series] = {}  # by the id of an Enum, which is slow to hash


def numbers(column: pl.Series, dtype: type[np.generic] = np.int32, blank: float = -1) -> Array:
    """Enums as their codes and times as microseconds."""
    physical = column if column.dtype.is_numeric() else column.to_physical()  # which takes 0.1 ms to do nothing
    if physical.null_count():
        physical = physical.cast(pl.Float64 if dtype is np.float64 else pl.Int64).fill_null(blank)
    array = physical.to_numpy()
    # Codes and row numbers are unsigned but far below 2**31, so they need no copy.
    return array.view(np.int32) if (array.dtype, dtype) == (np.uint32, np.int32) else np.ascontiguousarray(array, dtype)


def frozen(array: Array) -> Any:
    """A buffer that the kernel only reads."""
    return np.ascontiguousarray(array).data.toreadonly()


def blank(length: int, dtype: type[np.generic] = np.int32, value: int = 0) -> Any:
    """A buffer to write to. Zeros cost no memory until they are used."""
    return (np.full(length, value, dtype) if value else np.zeros(length, dtype)).data


def offsets(owners: Array, count: int) -> Array:
    """Where each owner's rows start in a list sorted by owner, and one more for its end."""
    return np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=count))]).astype(np.int32)


def owners_of(bounds: Array) -> Array:
    """Each row's owner: the reverse of `offsets`."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def stable_order(keys: Array) -> Array:
    """The order of whole numbers, with ties as they stand, by whichever way is quickest for them."""
    if np.count_nonzero(keys[1:] < keys[:-1]) <= len(keys) // 256:  # a few long runs, which NumPy merges
        return np.argsort(keys, kind="stable")
    # Times are mostly whole seconds, and then have room for their own index: one plain sort is far quicker.
    packed, bits = keys // 10**6, len(keys).bit_length()
    least = int(packed.min())
    if (int(packed.max()) - least).bit_length() + bits > 63 or (packed * 10**6 != keys).any():
        return pl.DataFrame({"key": keys}).select(pl.arg_sort_by("key", maintain_order=True)).to_series().to_numpy()
    packed -= least
    packed <<= bits
    packed |= np.arange(len(packed), dtype=np.uint32)
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def column(buffer: Any) -> pl.Series:
    return pl.Series(np.asarray(buffer))


def enum(codes: Any, dtype: pl.Enum) -> pl.Series:
    """Gathered from a column that is kept, since naming an Enum to Polars takes time for each of its values."""
    if id(dtype) not in _EVERY_VALUE:
        _EVERY_VALUE[id(dtype)] = pl.int_range(len(dtype.categories), dtype=pl.UInt32, eager=True).cat.to(dtype)
        weakref.finalize(dtype, _EVERY_VALUE.pop, id(dtype), None)
    return _EVERY_VALUE[id(dtype)][column(codes).cast(pl.UInt32)].rename("")


def times(microseconds: Any) -> pl.Series:
    return column(microseconds).cast(TIME)


def empty_rungs(players: int) -> Rungs:
    bits = max(2, (players.bit_length() - 1) // 2)
    blocks = (players >> bits) + 1
    return Rungs(blank(blocks << bits), blank(players, value=-1), blank(blocks), blank(1), bits)


def step_cost(players: int) -> int:
    """The work of one step, in the unit of `COMPILE_ABOVE`. A move takes longer on a longer ladder."""
    return 1 + int(players**0.5) // 25


def call(function: Callable[..., _Result], work: int, *arguments: Any) -> _Result:
    """Run a kernel function: compiled if `work` is large, otherwise as it stands."""
    # Once Numba is loaded, most of its cost has been paid.
    if work <= (COMPILE_ABOVE // 30 if "ladder_audit.engine.compiled" in sys.modules else COMPILE_ABOVE):
        return function(*arguments)
    from ladder_audit.engine.compiled import call_compiled

    result: _Result = call_compiled(function, *arguments)
    return result
