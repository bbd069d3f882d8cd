"""A progress bar for long work, in a terminal or a notebook. It is silent anywhere else, and for short work."""

import html
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

DELAY = 0.7  # seconds of work before a bar appears
MANY_GAMES, MANY_BYTES = 2_000_000, 10**8  # work on this much is known to be long
_WIDTH = 24
_taken: ContextVar[bool] = ContextVar("ladder_audit_progress", default=False)


class _Terminal:
    def draw(self, share: float, words: str) -> None:
        import shutil

        filled = round(share * _WIDTH)
        line = f"[{'#' * filled}{'-' * (_WIDTH - filled)}] {share:4.0%} {words}"
        self._write(line[: shutil.get_terminal_size().columns - 1])

    def close(self) -> None:
        self._write("")

    @staticmethod
    def _write(line: str) -> None:
        sys.stderr.write(f"\r\x1b[K{line}")
        sys.stderr.flush()


class _Notebook:
    """Plain HTML, which needs no widget extension."""

    def __init__(self) -> None:
        self._display: Any = sys.modules["IPython"].display
        self._handle = self._display.display(self._display.HTML(""), display_id=True)

    def draw(self, share: float, words: str) -> None:
        self._handle.update(self._display.HTML(f'<progress value="{share:.3f}"></progress> {html.escape(words)}'))

    def close(self) -> None:
        self._handle.update(self._display.HTML(""))


def _screen() -> _Terminal | _Notebook | None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return _Notebook()
    return _Terminal() if sys.stderr is not None and sys.stderr.isatty() else None


class Bar:
    def __init__(self, total: float, shows_from: float) -> None:
        self._total, self._shows_from = max(total, 1), shows_from
        self._screen: _Terminal | _Notebook | None = None

    def show(self, done: float, words: str) -> None:
        """Say how much is done, and what comes next. The words must not be users' text."""
        if time.monotonic() < self._shows_from:
            return
        self._screen = self._screen or _screen()
        if self._screen:
            self._screen.draw(min(done / self._total, 1), words)
            self._shows_from = time.monotonic() + DELAY / 10

    def close(self) -> None:
        if self._screen:
            self._screen.close()


@contextmanager
def bar(total: float, *, long: bool = False) -> Iterator[Bar]:
    """Work that is known to be `long` shows its bar at once. Within another bar's work, nothing is shown."""
    shown = Bar(total, float("inf") if _taken.get() else time.monotonic() + (0 if long else DELAY))
    try:
        with hidden():
            yield shown
    finally:
        shown.close()


@contextmanager
def hidden() -> Iterator[None]:
    token = _taken.set(True)
    try:
        yield
    finally:
        _taken.reset(token)
