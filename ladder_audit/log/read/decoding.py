"""From the bytes of a text file, compressed or not, to UTF-8."""

import codecs
import gzip
import io
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from ladder_audit.errors import LadderError
from ladder_audit.log import limits
from ladder_audit.log.read.memory_map import Mapped

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WRAPPING = re.compile(rb"(?:(?:```\w*|//[^\r\n]*)\r?\n)+")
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
    encoding = encoding or _wide_encoding(data)
    text = Text(_transcode(data, encoding, label), encoding) if encoding else _from_narrow(data, label)
    while text.data.startswith(codecs.BOM_UTF8):
        text.content = text.data[len(codecs.BOM_UTF8) :]
    if text.data.endswith(b"\x1a"):  # the end-of-file mark of DOS
        text.content = text.data[:-1]
    text.content = _without_wrapping(text.data)
    if (position := text.data.find(b"\0")) >= 0:
        line = text.data.count(b"\n", 0, position) + 1
        raise LadderError(
            f"{label} line {line}: a NUL byte, so this is a damaged file or a format that cannot be read. "
            "Export it again as CSV, xlsx, Parquet, JSON, SQLite or PGN."
        )
    return text


def _is_plain(data: Mapped) -> bool:
    """Whether `read_text` would leave it as it is."""
    is_wrapped = data[:3] == codecs.BOM_UTF8 or data[-1:] == b"\x1a" or _WRAPPING.match(data[:_HEAD])
    return not is_wrapped and b"\0" not in data and (data.isascii() or _is_utf8(data))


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
                limits.check_unpacked(label, len(packed), unpacked.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise LadderError(f"{label}: the gzip file is damaged or cut short ({error}). Export it again.") from error
    return unpacked.getvalue()


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, by its mark or by the zero bytes that it puts beside ASCII."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:2000]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _transcode(data: bytes, encoding: str, label: str) -> bytes:
    try:
        return data.decode(encoding).encode()
    except UnicodeError as error:
        raise LadderError(
            f"{label}: not valid {encoding} ({error}). Name its encoding with --encoding, or save it as UTF-8."
        ) from error


def _from_narrow(data: bytes, label: str) -> Text:
    if data.isascii() or _is_utf8(data):
        return Text(data, "utf-8")
    # Line by line, so that a name typed in two editors is still one name.
    lines = data.splitlines(keepends=True)
    foreign = [number for number, line in enumerate(lines) if not _is_utf8(line)]
    mixed = sum(not line.isascii() for line in lines) > len(foreign)
    for number in foreign:
        lines[number] = _transcode(lines[number], "cp1252", f"{label} line {number + 1}")
    how = "mixes UTF-8 with other text, which was read" if mixed else "is not UTF-8 and was read"
    warning = (
        f"{label} {how} as Windows-1252 (first at line {foreign[0] + 1}). "
        "If names look wrong, name its encoding with --encoding"
    )
    return Text(b"".join(lines), "utf-8 and windows-1252" if mixed else "windows-1252", [warning])


def _is_utf8(data: bytes | Mapped) -> bool:
    decoder, view, block = codecs.getincrementaldecoder("utf-8")(), memoryview(data), 2**24
    try:
        for start in range(0, len(view), block):
            decoder.decode(view[start : start + block], final=start + block >= len(view))
    except UnicodeDecodeError:
        return False
    return True
