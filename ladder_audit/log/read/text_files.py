"""Open a text file, compressed or not, and give its content as UTF-8."""

import bz2
import codecs
import gzip
import io
import mmap
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ladder_audit.decoding import decode, is_utf8
from ladder_audit.errors import LadderError
from ladder_audit.log.read import size_limits

_WRAPPING = re.compile(rb"(?:(?:```\w*|//[^\r\n]*)\r?\n)+")
_DOS_END = b"\x1a"  # the end-of-file mark of DOS
HEAD = 256 * 1024  # bytes by which a format is told
LARGE = 2**26  # bytes, from which a file is mapped into memory


class Mapped(mmap.mmap):
    """A large file, mapped since copying its bytes takes as long as parsing them. It answers `in` as `bytes` would."""

    path: Path

    def __contains__(self, part: object) -> bool:
        return isinstance(part, bytes) and self.find(part, 0) >= 0

    def let_go(self) -> None:
        """Its pages stay in the system's cache, but no longer count as this process's memory."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self.madvise(mmap.MADV_DONTNEED)


def read_text(path: Path, label: str, encoding: str | None) -> tuple[bytes | Mapped, str, list[str]]:
    """A file's content as UTF-8, the encoding that it came in, and what to warn of."""
    if not encoding and (mapped := _map_if_plain(path)):
        return mapped, "utf-8", []
    decoded = decode(_unpacked(path.read_bytes(), label), label, encoding, has_option=True)
    data = _without_wrapping(decoded.utf8.removesuffix(_DOS_END))
    if (position := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, position) + 1
        raise LadderError(
            f"{label} line {line}: a NUL byte, so this is a damaged file or a format that cannot be read. "
            "Export it again as CSV, xlsx, Parquet, JSON, SQLite or PGN."
        )
    return data, decoded.encoding, decoded.warnings


def _map_if_plain(path: Path) -> Mapped | None:
    """Only for a large file that `read_text` would leave as it is."""
    if not path.is_file() or path.stat().st_size < LARGE:
        return None
    with path.open("rb") as file:
        try:
            data = Mapped(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (OSError, ValueError):  # not every file system can map
            return None
    data.path = path.absolute()
    if data[:3] == codecs.BOM_UTF8 or data[-1:] == _DOS_END or _WRAPPING.match(data[:HEAD]) or b"\0" in data:
        return None
    return data if np.frombuffer(data, np.uint8).max() < 128 or is_utf8(data) else None


def _without_wrapping(data: bytes) -> bytes:
    """Blank a Markdown code fence around the text, and `//` comments above it. Lines keep their numbers."""
    if top := _WRAPPING.match(data):
        data = b"\n" * top[0].count(b"\n") + data[top.end() :]
        if b"```" in top[0]:
            data = data.rstrip().removesuffix(b"```")
    return data


def _open_zstd(packed: io.BytesIO) -> Any:
    import pyarrow  # type: ignore[import-untyped, unused-ignore]

    return pyarrow.CompressedInputStream(packed, "zstd")


# By the bytes that each starts with.
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _open_zstd,
}


def _unpacked(data: bytes, label: str) -> bytes:
    opener = next((opener for start, opener in _COMPRESSIONS.items() if re.match(start, data)), None)
    if opener is None:
        return data
    unpacked = io.BytesIO()
    try:
        with opener(io.BytesIO(data)) as file:
            while block := file.read(16 * 2**20):
                unpacked.write(block)
                size_limits.check_unpacked(label, len(data), unpacked.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise LadderError(
            f"{label}: the compressed file is damaged or cut short ({error}). Export it again."
        ) from error
    return unpacked.getvalue()
