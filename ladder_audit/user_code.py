"""Report an exception in a user's own Python code as bad input, with its file and line."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import CodeType

from ladder_audit.errors import LadderError
from ladder_audit.messages import message_of


def blame_function(function: Callable[..., object], what: str) -> AbstractContextManager[None]:
    """As `blame_module`, for a block that calls a function. One of this package's own is never blamed.

    A lazy frame fails only after the function has returned it, and then the function's first line is given.
    """
    function = inspect.unwrap(function)
    if _package(function.__module__) == __package__:
        return nullcontext()
    if not inspect.isfunction(function):
        return blame_module(function.__module__, what, repr(function))
    code = function.__code__
    return blame_module(function.__module__, what, _place(function.__globals__, code, code.co_firstlineno))


@contextmanager
def blame_module(module: str, what: str, place: str) -> Iterator[None]:
    """Turn what the block raises into a `LadderError` that gives the last line to run in the module, or else `place`.

    `what` names the code for its author, such as "the check rest-day".
    """
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # also a Polars panic, and `sys.exit()`, which could pass for a clean audit
        for frame, line in traceback.walk_tb(error.__traceback__):
            if _package(frame.f_globals.get("__name__")) == _package(module):
                place = _place(frame.f_globals, frame.f_code, line)
        if isinstance(error, LadderError):
            raise LadderError(f"{place}: " + message_of(error)) from error
        said = str(error).partition("\n")[0]  # Polars goes on to print the whole query
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            place, said = f"{error.filename} line {error.lineno}", error.msg
        raised = f"{type(error).__name__}: {said}" if said else type(error).__name__
        raise LadderError(f"{place}: {what} failed with {raised}") from error


def _place(names: dict[str, object], code: CodeType, line: int) -> str:
    """Code that was sent to a worker has lost its file's name, but its module has not."""
    return f"{names.get('__file__', code.co_filename)} line {line}"


def _package(module: object) -> str:
    return str(module).partition(".")[0]
