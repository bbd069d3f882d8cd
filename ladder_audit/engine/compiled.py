"""The kernel's own source, compiled by Numba. Imported only for work large enough to repay it."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from ladder_audit.engine import by_reference
from ladder_audit.engine.kernel import (
    compulsion,
    daily,
    games,
    movement,
    players,
    published,
    queries,
    ratings,
    rungs,
    steps,
)

_MODULES = (compulsion, daily, games, movement, players, published, queries, ratings, rungs, steps)
# Rare or large work stays out of line, which keeps the hot loop small and the first compilation short.
_OUT_OF_LINE = (
    *(steps.run, steps._open_ladder, steps._apply_event, daily.daily_check, daily.note_defenses, published.meet_table),
    *(compulsion.judge_challenge, compulsion.is_just_below, games._is_rematch, movement._next_best, movement.look_up),
    *(players.record_move, players._admit, players._rated_above, ratings._rate_every_seat),
)
# The kernel allocates nothing, so it needs no reference counting, which would cost more than the replay itself.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

for _module in _MODULES:
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            register_jitable(forceinline=_function not in _OUT_OF_LINE, **_OPTIONS)(_function)


def call_compiled(function: Callable[..., Any], *arguments: Any) -> Any:
    words: list[int] = []
    layout = tuple((str(place), by_reference.pack(argument, words)) for place, argument in enumerate(arguments))
    table = np.array(words, np.int64)
    return _compiled(function, layout)(table.ctypes.data)


def _entry(address: int) -> Any:
    return kernel(*unpack(address))  # type: ignore[name-defined]  # noqa: F821 (both are bound in `_compiled`)


@cache
def _compiled(function: Callable[..., Any], layout: by_reference.Layout) -> Any:
    entry = FunctionType(
        _entry.__code__, {"kernel": function, "unpack": by_reference.unpacker(layout), "__name__": __name__}
    )
    # Numba notices changes only to this file, so the rest of the source goes into the name of the cache.
    sources = [*sorted(Path(steps.__file__).parent.glob("*.py")), Path(by_reference.__file__)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources) + repr(layout).encode()).hexdigest()
    entry.__qualname__ = f"{function.__name__}_{digest[:16]}"
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(entry)
    except RuntimeError:  # there is no folder to keep a cache in
        return numba.njit(nogil=True, **_OPTIONS)(entry)
