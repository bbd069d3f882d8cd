"""Cache a function's result on the log or history that it was computed from, so that both are freed together."""

from collections.abc import Callable, Hashable
from functools import wraps
from threading import RLock
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


def once(function: _Function) -> _Function:
    """Like `functools.cached_property`, for a function of an object and any further hashable arguments."""

    @wraps(function)
    def cached(owner: object, *arguments: Hashable) -> Any:
        results, key = vars(owner).setdefault("_cached", {}), (cached, *arguments)
        if key not in results:
            with results.setdefault((RLock, key), RLock()):  # checks may run side by side
                if key not in results:
                    results[key] = function(owner, *arguments)
        return results[key]

    return cast(_Function, cached)
