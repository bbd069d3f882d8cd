"""Turn a file's bytes into text, in whichever of the usual encodings it was saved."""

import codecs
import re
from dataclasses import dataclass
from mmap import mmap

from ladder_audit.errors import LadderError
from ladder_audit.messages import option

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_EARLY_ZERO = re.compile(rb"[^\n]{0,4096}\n?\0")
_BLOCK = 2**24


@dataclass(frozen=True)
class Decoded:
    """A file's text as UTF-8 with no byte-order mark, the encoding that it came in, and what to warn of."""

    utf8: bytes
    encoding: str
    warnings: list[str]

    @property
    def text(self) -> str:
        return self.utf8.decode()


def decode(data: bytes, file: object, encoding: str | None = None, *, has_option: bool = False) -> Decoded:
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252, or else the `encoding` that is given.

    `file` is what messages call the file. `has_option` says that the user can name an encoding for it.

    >>> decode("José".encode("utf-16"), "names.txt").text
    'José'
    """
    name_it = " its encoding with " + option("encoding")
    remedy = "Name" + name_it + ", or save it as UTF-8." if has_option else "Save it as UTF-8."
    if encoding:
        try:
            return Decoded(_without_marks(data.decode(encoding).encode()), encoding, [])
        except UnicodeError as error:
            raise LadderError(f"{file}: not valid {encoding} ({error}). " + remedy) from error
    unmarked = _unmarked_encodings(data)
    # The library would copy a large file, and takes a few short ones in UTF-8 for Windows-1252.
    if not unmarked and (data.isascii() or is_utf8(data)):
        return Decoded(_without_marks(data), "utf-8", [])

    from charset_normalizer import from_bytes

    # Its default threshold is meant for prose, and turns away some tables of names and results such as ½-½.
    best = from_bytes(data, cp_isolation=_ENCODINGS + unmarked, threshold=100).best()
    if best is None:
        raise LadderError(f"{file}: not text in UTF-8, UTF-16, UTF-32 or Windows-1252 throughout. " + remedy)
    utf8 = _without_marks(str(best).encode())
    if best.encoding != "cp1252":
        return Decoded(utf8, best.encoding.replace("_", "-"), [])
    warning = f"{file} is not UTF-8 and was read as Windows-1252 (first at line {_first_windows_line(data, file)}). "
    advice = "name" + name_it if has_option else "save it as UTF-8"
    return Decoded(utf8, "windows-1252", [warning + "If names look wrong, " + advice])


def _unmarked_encodings(data: bytes) -> list[str]:
    """UTF-16 and UTF-32 with no byte-order mark, if the first line has a zero byte, in the order that the zeros show.

    Plain letters in these pass for UTF-8, and almost any bytes pass for these in either order.
    """
    if not _EARLY_ZERO.match(data):
        return []
    order = "be" if data[:4096:2].count(0) > data[1:4096:2].count(0) else "le"
    return [f"utf_16_{order}", f"utf_32_{order}"]


def is_utf8(data: bytes | mmap) -> bool:
    """Checked a block at a time, so that a large file is never copied."""
    decoder, view = codecs.getincrementaldecoder("utf-8")(), memoryview(data)
    try:
        for start in range(0, len(view), _BLOCK):
            decoder.decode(view[start : start + _BLOCK], final=start + _BLOCK >= len(view))
    except UnicodeDecodeError:
        return False
    return True


def _first_windows_line(data: bytes, file: object) -> int:
    """The first line that is not UTF-8. A file with lines of both kinds is refused: a name in both would be two."""
    first: dict[bool, int] = {}
    for number, line in enumerate(data.splitlines(), 1):
        if not line.isascii():
            first.setdefault(is_utf8(line), number)
    if len(first) == 2:
        raise LadderError(
            f"{file} mixes encodings: line {first[True]} is UTF-8 and line {first[False]} is not, so one name could "
            "be read as two. Open it in an editor, retype the letters that look wrong, and save it as UTF-8."
        )
    return first.get(False, 1)


def _without_marks(utf8: bytes) -> bytes:
    while utf8.startswith(codecs.BOM_UTF8):
        utf8 = utf8.removeprefix(codecs.BOM_UTF8)
    return utf8
