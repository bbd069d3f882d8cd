"""Compiling the kernel and the movements with Numba, and caching the result. Imported only for large work.

The kernel is compiled once for all movements: each of those is compiled on its own, and passed to it as an argument.
Its data is passed as a C struct of numbers and pointers. Given arrays, Numba would count references to each of the
hundred at every call within the kernel, which makes a replay about a hundred times slower.
"""

import ctypes
import hashlib
import inspect
import struct
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload, register_jitable
from tqdm import tqdm

from ladder_audit.engine import kernel, ticks
from ladder_audit.engine.kernel.machine import Movers
from ladder_audit.rules import movements
from ladder_audit.rules.movements.game import RatedGame, RungGame

_Function = Callable[..., Any]
_KERNELS: dict[tuple[object, ...], tuple[_Function, tuple[Movers, ...]]] = {}
# All else is inlined. These are rare or large, and calling them keeps the main loop small and compiling short.
_NOT_INLINED = {
    *("run", "_open_ladder", "_apply_event", "_read_ahead", "daily_check", "note_defenses", "apply_table"),
    *("judge_challenge", "is_just_below", "_next_best", "move", "_admit", "_share_among_sides", "_award_points"),
    *("note_pairing", "is_away", "standing_on_entry", "make_challenge", "end_unplayed", "drop_idle", "paused_for"),
    *("_start_afresh", "_note_result", "_timeout_rule", "_pending_from", "challenger_of", "defender_of"),
}


def call_compiled(function: _Function, *arguments: Any) -> Any:
    """Call a kernel function as machine code, unless NUMBA_DISABLE_JIT is set.

    Its arguments are numbers, memoryviews and named tuples of those. The last may be `Movers`, if the first is the
    `Machine`.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function(*arguments)
    data, movers = (arguments[:-1], arguments[-1:]) if isinstance(arguments[-1], Movers) else (arguments, ())
    formats, values = zip(*_fields(data), strict=True)
    key = function, tuple((one.move, one.rate) for one in movers), formats
    if key not in _KERNELS:
        functions = tuple(_compiled_movers(one, _type_of(data[0].rules.movement_settings)) for one in movers)
        pointer_to = _PointerTo(_type_of(data))
        compiled = _compiled_kernel(function, (numba.typeof(pointer_to), numba.typeof(functions), numba.intp))
        _KERNELS[key] = partial(compiled, pointer_to), functions
    run, functions = _KERNELS[key]
    callbacks = [_Callback(one.ask) for one in movers]
    packed = np.frombuffer(struct.pack("".join(one[0] for one in formats), *values), np.int64)
    result = run(
        tuple(one._replace(ask=ask) for one, ask in zip(functions, callbacks, strict=True)), packed.ctypes.data
    )
    for error in (error for callback in callbacks for error in callback.errors):
        raise error
    return result


def _fields(value: Any) -> Iterator[tuple[str, float]]:
    """Each field of the struct for a tuple: its format (for a pointer, followed by its items') and its value."""
    for item in value:
        if isinstance(item, tuple):
            yield from _fields(item)
        elif isinstance(item, memoryview):
            yield "P" + item.format, np.asarray(item).ctypes.data
        else:
            yield "d" if isinstance(item, float) else "q", item


def _type_of(value: Any) -> Any:
    """The type as which compiled code reads that struct."""
    if isinstance(value, tuple):
        members = [_type_of(item) for item in value]
        return types.Tuple(members) if type(value) is tuple else types.NamedTuple(members, type(value))
    if isinstance(value, memoryview):
        return types.CPointer(numba.from_dtype(np.asarray(value).dtype))
    return numba.float64 if isinstance(value, float) else numba.int64


class _PointerTo(types.WrapperAddressProtocol):
    """A C function from an address to a pointer of some type, since Numba takes no pointer from Python."""

    def __init__(self, kind: Any) -> None:
        self._signature = types.CPointer(kind)(numba.intp)
        self._address = _compiled_identity().address

    def __wrapper_address__(self) -> Any:
        return self._address

    def signature(self) -> Any:
        return self._signature


class _Callback(types.WrapperAddressProtocol):
    """`Movers.ask` as a C function. An exception cannot pass through machine code, so it is kept for afterwards."""

    def __init__(self, function: Callable[[int, int, int], None]) -> None:
        self._function, self.errors = function, list[BaseException]()
        self._in_c = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 3)(self)

    def __call__(self, game: int, winner: int, loser: int) -> None:
        try:
            if not self.errors:
                self._function(game, winner, loser)
        except BaseException as error:
            self.errors.append(error)

    def __wrapper_address__(self) -> Any:
        return ctypes.cast(self._in_c, ctypes.c_void_p).value

    def signature(self) -> Any:
        return numba.void(numba.int64, numba.int64, numba.int64)


@cache
def _compiled_kernel(function: _Function, signature: Any) -> Any:
    def entry(pointer_to: Any, functions: Any, address: int) -> Any:
        _say_if_compiling()
        return function(*(pointer_to(address)[0] + functions))

    return _compile(partial(numba.njit, nogil=True), signature, entry, function)


def _compiled_movers(movers: Movers, settings: Any) -> Movers:
    new_rungs, changes = types.UniTuple(numba.optional(numba.int64), 2), types.UniTuple(numba.float64, 3)
    return Movers(
        _compiled_movement(movers.move, new_rungs(numba.typeof(RungGame(1, 2, True)), settings)),
        _compiled_movement(movers.rate, changes(numba.typeof(RatedGame(0.0, 0.0, 1.0, 0.0, 0.0)), settings)),
        _Callback(lambda *_: None),  # for its type
    )


@cache
def _compiled_movement(function: _Function, signature: Any) -> Any:
    def entry(game: Any, settings: Any) -> Any:
        return function(game, settings)

    return _compile(numba.cfunc, signature, entry, function)


@cache
def _compiled_identity() -> Any:
    def entry(address: int) -> int:
        return address

    return _compile(numba.cfunc, numba.intp(numba.intp), entry, entry)


def _compile(decorator: _Function, signature: Any, entry: _Function, function: _Function) -> Any:
    """Compile `entry`, which calls `function`, or load it from the cache."""
    called = _called_by(function, set())
    for one in called:
        _allow_in_compiled_code(one)
    # Numba notices changes only to this file, so all other source goes into the name under which it caches.
    sources = {path for package in (kernel, movements) for path in Path(package.__path__[0]).glob("*.py")}
    sources |= {Path(ticks.__file__), *(Path(inspect.getfile(one)) for one in called)}
    digest = hashlib.sha256(b"".join([*map(Path.read_bytes, sorted(sources)), str(signature).encode()]))
    entry.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    try:
        return decorator(signature, cache=True)(entry)
    except Exception:  # a damaged cache file can raise anything; an error of any other kind comes again below
        try:
            numba.njit(cache=True)(entry).recompile()  # which empties the cache
            return decorator(signature, cache=True)(entry)
        except (RuntimeError, OSError):  # there is nowhere to keep a cache
            return decorator(signature)(entry)


def _called_by(function: _Function, found: set[_Function]) -> set[_Function]:
    """Add a function to `found`, with every plain function that it calls by name, directly or not."""
    found.add(function)
    for value in map(function.__globals__.get, function.__code__.co_names):
        if inspect.isfunction(value) and value not in found:
            _called_by(value, found)
    return found


@cache
def _allow_in_compiled_code(function: _Function) -> None:
    inline = function.__name__ not in _NOT_INLINED
    register_jitable(forceinline=inline, error_model="numpy")(function)


def _say_if_compiling() -> None:
    """Does nothing. Numba looks up its compiled form, below, only if it has not found the caller in the cache."""


@overload(_say_if_compiling, strict=False)
@cache
def _say_compiling() -> Any:
    tqdm.write("Compiling the replay for large logs. This takes up to a minute, and is kept for next time.", sys.stderr)
    return lambda: None
