"""Remembering work on the log or history that it was done for, so that both are freed together."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar


class _Owner(Protocol):
    @property
    def _memo(self) -> dict[object, Any]: ...


_O = TypeVar("_O", bound=_Owner)
_T = TypeVar("_T")


def once(function: Callable[[_O], _T]) -> Callable[[_O], _T]:
    @wraps(function)
    def remembered(owner: _O) -> _T:
        if function not in owner._memo:
            owner._memo[function] = function(owner)
        result: _T = owner._memo[function]
        return result

    return remembered
