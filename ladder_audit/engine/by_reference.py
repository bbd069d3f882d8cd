"""Passing the kernel's named tuples to compiled code as one pointer.

Numba passes a tuple by value, seven words for each array, so every call in the kernel would copy some 700 words and
the whole would take a minute to compile. Here the arguments are packed once into a table of words, and an attribute
becomes a read from that table.
"""

import hashlib
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, models, register_model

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
        return f"[{array.dtype.name}]"
    words.append(int(np.float64(value).view(np.int64)) if isinstance(value, float) else int(value))
    return "float64" if isinstance(value, float) else "boolean" if isinstance(value, bool) else "int64"


def _words(layout: Layout) -> int:
    return (2 if layout.startswith("[") else 1) if isinstance(layout, str) else sum(_words(part) for _, part in layout)


class Packed(types.Type):
    """A pointer to the words of a tuple."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(f"Packed{hashlib.sha256(repr(layout).encode()).hexdigest()[:12]}")  # type: ignore[no-untyped-call]

    def member(self, name: str) -> tuple[int, Any]:
        """Its offset in words, and its Numba type."""
        assert isinstance(self.layout, tuple)
        place = [one for one, _ in self.layout].index(name)
        offset, layout = _words(self.layout[:place]), self.layout[place][1]
        if isinstance(layout, tuple):
            return offset, Packed(layout)
        item = getattr(types, layout.strip("[]"))
        return offset, item[::1] if layout.startswith("[") else item


@register_model(Packed)
class _PackedModel(models.PrimitiveModel):
    def __init__(self, manager: Any, packed: Packed) -> None:
        super().__init__(manager, packed, _WORD.as_pointer())


@infer_getattr
class _PackedAttributes(AttributeTemplate):
    key = Packed

    def generic_resolve(self, packed: Packed, name: str) -> Any:
        return packed.member(name)[1]


@lower_getattr_generic(Packed)
def _read_member(context: Any, builder: Any, packed: Packed, words: Any, name: str) -> Any:
    offset, member = packed.member(name)
    if isinstance(member, Packed):
        return builder.gep(words, [_WORD(offset)])

    def read(word: int) -> Any:
        value = builder.load(builder.gep(words, [_WORD(offset + word)]))
        value.set_metadata(
            "invariant.load", builder.module.add_metadata([])
        )  # no store in the kernel reaches the table
        return value

    if member == types.float64:
        return builder.bitcast(read(0), ir.DoubleType())
    if not isinstance(member, types.Array):
        return context.cast(builder, read(0), types.int64, member)
    array, size = context.make_array(member)(context, builder), _WORD(member.dtype.bitwidth // 8)
    data = builder.inttoptr(read(0), array.data.type)
    context.populate_array(array, data=data, shape=[read(1)], strides=[size], itemsize=size, meminfo=None)
    return array._getvalue()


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
