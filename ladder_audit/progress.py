"""A progress bar for long work, in a terminal or a notebook. It is silent anywhere else, and for short work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

DELAY = 0.7  # seconds of work before a bar appears
MANY_GAMES, MANY_BYTES = 2_000_000, 10**8  # work on this much is known to be long
_hidden: ContextVar[bool] = ContextVar("ladder_audit_progress", default=False)


class Bar(NamedTuple):
    show: Callable[[float, str], None]
    """Say how much is done, and what comes next. The words must not be users' text."""


@contextmanager
def bar(total: float, *, long: bool = False) -> Iterator[Bar]:
    """Work that is known to be `long` shows its bar at once. Within another bar's work, nothing is shown."""
    in_notebook = type(sys.stdout).__module__.startswith("ipykernel.")
    if _hidden.get() or not (in_notebook or (sys.stderr and sys.stderr.isatty())):
        yield Bar(lambda done, words: None)
        return
    from tqdm import tqdm

    look = "{bar:24}|{percentage:4.0f}% {desc}"
    screen = sys.stdout if in_notebook else sys.stderr  # Jupyter shows stderr as a warning
    delay, every = 0 if long else DELAY, DELAY / 10
    drawn = tqdm(total=100, file=screen, leave=False, bar_format=look, delay=delay, mininterval=every, miniters=0)
    with hidden(), drawn:

        def show(done: float, words: str) -> None:
            drawn.set_description_str(words, refresh=False)
            drawn.update(min(int(100 * done / max(total, 1)), 100) - drawn.n)

        yield Bar(show)


@contextmanager
def hidden() -> Iterator[None]:
    """Show no bar for the work inside."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)
