"""Users' files. One that is written is either whole or as it was, and a failure names its cause."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ladder_audit.errors import LadderError

_FULL = "the disk is full. Free some space"
_DISK_FAULTS = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EFBIG: "the disk allows no file so large. Raise its limit",
    errno.EROFS: "the disk is read-only. Make it writable",
    errno.EACCES: "it or its folder is read-only, or another program has it open. Allow writing",
}


def user_path(given: str | os.PathLike[str]) -> Path:
    """With `~` expanded. `Path.expanduser` would raise an error for a name such as ~$club.xlsx."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def absolute(path: Path) -> Path:
    """Without `..`, but with links left as they are, so that a file keeps the name that it was given by."""
    return Path(os.path.normpath(path.absolute()))


def disk_fault(error: BaseException) -> str | None:
    """The cause and its remedy, if the disk is at fault. DuckDB and Polars give only the system's words for it."""
    said = f"{error} {os.strerror(getattr(error, 'errno', None) or 0)}"
    return next((fault for code, fault in _DISK_FAULTS.items() if os.strerror(code) in said), None)


def cannot_write(place: object, error: BaseException) -> LadderError:
    fault = disk_fault(error) or f"{getattr(error, 'strerror', None) or error}. Check the path"
    return LadderError(f"{place} cannot be written: {fault}, or give another place.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden file to write. It takes the place of `path` only if the block ends without an error."""
    target = path.resolve()  # a link stays a link
    # A whole folder, since DuckDB keeps more files beside the one that it writes.
    drafts = target.parent / f".{uuid.uuid4().hex}.partial"
    try:
        if target.exists():
            target.open("ab").close()  # a rename would pass over a read-only file
        drafts.mkdir(parents=True)
        yield (draft := drafts / target.name)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def write_file(path: Path, data: bytes) -> None:
    """Its folder is created if need be. A pipe or a device, such as /dev/null, is written to and not replaced."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
    except OSError as error:
        raise cannot_write(path, error) from error
    with replacing(path) as draft:
        draft.write_bytes(data)
