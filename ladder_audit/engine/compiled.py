"""The kernel's own source, compiled by Numba. Imported only for work large enough to repay it."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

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
# Rare work stays out of line, which keeps the hot loop small and the first compilation short.
_OUT_OF_LINE = (
    daily.daily_check,
    published.meet_table,
    compulsion.judge_challenge,
    steps._open_ladder,
    steps._apply_event,
)
# The kernel allocates nothing, so it needs no reference counting, which would cost more than the replay itself.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

for _module in _MODULES:
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            register_jitable(forceinline=_function not in _OUT_OF_LINE, **_OPTIONS)(_function)


@cache
def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    # Numba's cache notices changes only to this file and to a closure's values, so the sources go in the closure.
    sources = b"".join(path.read_bytes() for path in sorted(Path(steps.__file__).parent.glob("*.py")))
    version = int(hashlib.sha256(sources).hexdigest()[:15], 16)

    def entry(*arguments: Any) -> Any:
        return function(*arguments), version

    entry.__qualname__ = function.__name__  # names its cache file
    try:
        dispatcher = numba.njit(cache=True, nogil=True, **_OPTIONS)(entry)
    except RuntimeError:  # there is no folder to keep a cache in
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(entry)
    return lambda *arguments: dispatcher(*arguments)[0]
