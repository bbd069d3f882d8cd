"""Run work on another thread while the caller goes on."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

_T = TypeVar("_T")
IMPORTED_IN = os.getpid()  # another process that has this value was forked
WORTH_A_THREAD = 200_000  # rows


def in_background_if_large(work: Callable[[], _T], rows: int) -> "Future[_T]":
    """In the background if it has enough rows to repay a thread, and otherwise at once."""
    if rows > WORTH_A_THREAD:
        return in_background(work)
    future: Future[_T] = Future()
    future.set_result(work())
    return future


def in_background(work: Callable[[], _T]) -> "Future[_T]":
    """Unlike a pool's thread, this one does not hold up the exit after Ctrl-C."""
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # a Polars panic is no Exception
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
