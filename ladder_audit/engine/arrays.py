"""Between Polars columns, NumPy arrays and the kernel's buffers."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt
import polars as pl

from ladder_audit.engine.kernel.machine import Rungs
from ladder_audit.log.models import TIME

Array = npt.NDArray[Any]
_Result = TypeVar("_Result")

# Kernel steps, roughly, above which importing Numba and loading its cache is quicker than plain Python.
COMPILE_ABOVE = 150_000


def numbers(column: pl.Series, dtype: type[np.generic] = np.int32, blank: float = -1) -> Array:
    """Enums as their codes and times as microseconds."""
    physical = column.to_physical()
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


def column(buffer: Any) -> pl.Series:
    return pl.Series(np.asarray(buffer))


def enum(codes: Any, dtype: pl.Enum) -> pl.Series:
    return column(codes).cast(pl.UInt32).cat.to(dtype)


def times(microseconds: Any) -> pl.Series:
    return column(microseconds).cast(TIME)


def empty_rungs(players: int) -> Rungs:
    bits = max(2, (players.bit_length() - 1) // 2)
    blocks = (players >> bits) + 1
    return Rungs(blank(blocks << bits), blank(players, value=-1), blank(blocks), blank(1), bits)


def call(function: Callable[..., _Result], work: int, *arguments: Any) -> _Result:
    """Run a kernel function: compiled if `work` is large, otherwise as it stands."""
    if work <= COMPILE_ABOVE:
        return function(*arguments)
    from ladder_audit.engine.compiled import call_compiled

    result: _Result = call_compiled(function, *arguments)
    return result
