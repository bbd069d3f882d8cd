"""Passing the kernel's named tuples to compiled code as one pointer.

Numba passes a tuple by value, seven words for each array, so every call in the kernel would copy some 700 words and
the whole would take a minute to compile. Here the arguments are packed once into a table of words, and an attribute
becomes a read from that table.
"""

import hashlib
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin, lower_getattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import intrinsic, models, register_model

from ladder_audit.engine.kernel.machine import prefetch

# A tuple's layout is its (name, layout) pairs. A buffer's is its item type in brackets, and a number's is its type.
Layout = str | tuple[tuple[str, "Layout"], ...]
_WORD = ir.IntType(64)


def pack(value: Any, words: list[int]) -> Layout:
    """Append a value's words: a number's bits, or a buffer's address and length. The caller keeps buffers alive."""
    if isinstance(value, tuple):
        return tuple((name, pack(item, words)) for name, item in zip(value._fields, value, strict=True))  # type: ignore[attr-defined]
    if isinstance(value, memoryview):
        array = np.asarray(value)
        words += [array.ctypes.data, len(array)]
        return _buffer_layout(array.dtype)
    if isinstance(value, range):
        words += [0, len(value)]
        return f"[int64*{value.step}]"
    words.append(int(np.float64(value).view(np.int64)) if isinstance(value, float) else int(value))
    return "float64" if isinstance(value, float) else "boolean" if isinstance(value, bool) else "int64"


@cache
def _buffer_layout(dtype: np.dtype[Any]) -> str:
    return f"[{dtype.name}]"


def _words(layout: Layout) -> int:
    return (2 if layout.startswith("[") else 1) if isinstance(layout, str) else sum(_words(part) for _, part in layout)


class Packed(types.Type):
    """A pointer to the words of a tuple."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(f"Packed{hashlib.sha256(repr(layout).encode()).hexdigest()[:12]}")

    def member(self, name: str) -> tuple[int, Any]:
        """Its offset in words, and its Numba type."""
        assert isinstance(self.layout, tuple)
        place = [one for one, _ in self.layout].index(name)
        offset, layout = _words(self.layout[:place]), self.layout[place][1]
        if isinstance(layout, tuple):
            return offset, Packed(layout)
        item, _, step = layout.strip("[]").partition("*")
        return offset, Buffer(getattr(types, item), int(step or 0)) if layout.startswith("[") else getattr(types, item)


class Buffer(types.Type):
    """A pointer to a buffer's two words. Like a memoryview, it gives whole numbers at full width.

    Unlike a NumPy array it takes no index from the end, which saves a branch at each use. With a `step`, it
    stands for a range from 0, whose items are worked out: loops between two of them then have a known length.
    """

    def __init__(self, item: Any, step: int) -> None:
        self.item, self.value, self.step = item, types.float64 if item == types.float64 else types.int64, step
        super().__init__(f"Buffer({item}, {step})")


@register_model(Buffer)
@register_model(Packed)
class _PackedModel(models.PrimitiveModel):
    def __init__(self, manager: Any, packed: Packed) -> None:
        super().__init__(manager, packed, _WORD.as_pointer())


@infer_getattr
class _PackedAttributes(AttributeTemplate):
    key = Packed

    def generic_resolve(self, packed: Packed, name: str) -> Any:
        return packed.member(name)[1]


def _read_word(builder: Any, words: Any, offset: int) -> Any:
    word = builder.load(builder.gep(words, [_WORD(offset)]))
    word.set_metadata("invariant.load", builder.module.add_metadata([]))  # no store in the kernel reaches the table
    return word


@lower_getattr_generic(Packed)
def _read_member(context: Any, builder: Any, packed: Packed, words: Any, name: str) -> Any:
    offset, member = packed.member(name)
    if isinstance(member, Packed | Buffer):
        return builder.gep(words, [_WORD(offset)])
    word = _read_word(builder, words, offset)
    return (
        builder.bitcast(word, ir.DoubleType())
        if member == types.float64
        else context.cast(builder, word, types.int64, member)
    )


def _item_pointer(context: Any, builder: Any, buffer: Buffer, words: Any, index: Any) -> Any:
    return builder.gep(
        builder.inttoptr(_read_word(builder, words, 0), context.get_data_type(buffer.item).as_pointer()), [index]
    )


def _typed(operation: Any, describe: Callable[[Buffer], Any]) -> None:
    def generic(_: Any, arguments: Any, __: Any) -> Any:
        return describe(arguments[0]) if isinstance(arguments[0], Buffer) else None

    infer_global(operation)(type("BufferOperation", (AbstractTemplate,), {"generic": generic}))


_typed(operator.getitem, lambda buffer: buffer.value(buffer, types.int64))
_typed(operator.setitem, lambda buffer: types.none(buffer, types.int64, buffer.value))
_typed(prefetch, lambda buffer: types.none(buffer, types.int64))
_typed(len, lambda buffer: types.int64(buffer))


@lower_builtin(operator.getitem, Buffer, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    buffer = signature.args[0]
    if buffer.step:
        return builder.mul(given[1], _WORD(buffer.step), flags=["nsw"])
    return context.cast(
        builder, builder.load(_item_pointer(context, builder, buffer, *given)), buffer.item, buffer.value
    )


@lower_builtin(operator.setitem, Buffer, types.Integer, types.Number)
def _set_item(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    buffer = signature.args[0]
    builder.store(
        context.cast(builder, given[2], buffer.value, buffer.item), _item_pointer(context, builder, buffer, *given[:2])
    )
    return context.get_dummy_value()


@lower_builtin(prefetch, Buffer, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    address = builder.bitcast(_item_pointer(context, builder, signature.args[0], *given), cgutils.voidptr_t)
    small = cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, small, small, small])
    for_reading, keep_near, of_data = small(0), small(3), small(1)
    builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
        [address, for_reading, keep_near, of_data],
    )
    return context.get_dummy_value()


@lower_builtin(len, Buffer)
def _length(_: Any, builder: Any, __: Any, given: Any) -> Any:
    return _read_word(builder, given[0], 1)


def unpacker(layout: Layout) -> Any:
    """A compiled function from the address of packed words to the tuple of arguments that they hold."""
    packed = Packed(layout)
    assert isinstance(layout, tuple)
    arguments = types.Tuple([packed.member(name)[1] for name, _ in layout])

    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        words = builder.inttoptr(given[0], _WORD.as_pointer())
        return context.make_tuple(
            builder, arguments, [_read_member(context, builder, packed, words, n) for n, _ in layout]
        )

    return intrinsic(lambda _, address: (arguments(types.int64), generate))
