"""Open a text file, gzipped or not, and give its content as UTF-8."""

import codecs
import gzip
import io
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from ladder_audit.decoding import decode, is_utf8
from ladder_audit.errors import LadderError
from ladder_audit.log.read import size_limits
from ladder_audit.log.read.memory_map import Mapped

_WRAPPING = re.compile(rb"(?:(?:```\w*|//[^\r\n]*)\r?\n)+")
_DOS_END = b"\x1a"  # the end-of-file mark of DOS
_HEAD = 256 * 1024


@dataclass
class Text:
    """A file's text as UTF-8, and the encoding that it came in."""

    content: bytes | Mapped
    encoding: str
    warnings: list[str] = field(default_factory=list)

    @property
    def data(self) -> bytes:
        return self.content[:]

    def head(self) -> str:
        return self.content[:_HEAD].decode(errors="ignore")


def read_text(path: Path, label: str, encoding: str | None) -> Text:
    if not encoding and (mapped := Mapped.of(path)) and _is_plain(mapped):
        return Text(mapped, "utf-8")
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, label)
    decoded = decode(data, label, encoding, has_option=True)
    data = _without_wrapping(decoded.utf8.removesuffix(_DOS_END))
    if (position := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, position) + 1
        raise LadderError(
            f"{label} line {line}: a NUL byte, so this is a damaged file or a format that cannot be read. "
            "Export it again as CSV, xlsx, Parquet, JSON, SQLite or PGN."
        )
    return Text(data, decoded.encoding, decoded.warnings)


def _is_plain(data: Mapped) -> bool:
    """Whether `read_text` would leave it as it is."""
    is_wrapped = data[:3] == codecs.BOM_UTF8 or data[-1:] == _DOS_END or _WRAPPING.match(data[:_HEAD])
    return not is_wrapped and b"\0" not in data and (data.isascii() or is_utf8(data))


def _without_wrapping(data: bytes) -> bytes:
    """Blank a Markdown code fence around the text, and `//` comments above it. Lines keep their numbers."""
    if top := _WRAPPING.match(data):
        data = b"\n" * top[0].count(b"\n") + data[top.end() :]
        if b"```" in top[0]:
            data = data.rstrip().removesuffix(b"```")
    return data


def _gunzip(packed: bytes, label: str) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(packed)) as file:
            while block := file.read(16 * 2**20):
                unpacked.write(block)
                size_limits.check_unpacked(label, len(packed), unpacked.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise LadderError(f"{label}: the gzip file is damaged or cut short ({error}). Export it again.") from error
    return unpacked.getvalue()
