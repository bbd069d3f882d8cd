"""Remembering work on the log or history that it was done for, so that both are freed together."""

from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import Any, Protocol, TypeVar


class _Owner(Protocol):
    @property
    def _memo(self) -> dict[object, Any]: ...


_O = TypeVar("_O", bound=_Owner)
_T = TypeVar("_T")


def once(function: Callable[[_O], _T]) -> Callable[[_O], _T]:
    @wraps(function)
    def remembered(owner: _O) -> _T:
        if remembered not in owner._memo:
            with owner._memo.setdefault((remembered, RLock), RLock()):  # checks may run side by side
                if remembered not in owner._memo:
                    owner._memo[remembered] = function(owner)
        result: _T = owner._memo[remembered]
        return result

    return remembered


def remember(function: Callable[[_O], _T], owner: _O, result: _T) -> None:
    """Give a function marked `once` the answer that was worked out elsewhere."""
    owner._memo[function] = result
