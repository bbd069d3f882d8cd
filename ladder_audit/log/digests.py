"""SHA-256 digests of a log's files, by which an audit says exactly what it read."""

import hashlib
from concurrent.futures import Future
from pathlib import Path

from ladder_audit.background import in_background
from ladder_audit.errors import LadderError
from ladder_audit.log.log import Log

_ROWS = 2**17


def digest_file(path: Path) -> "Future[str]":
    """Worked out while the file is being read, so that it is of the same bytes and takes no longer."""

    def digest() -> str:
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise LadderError(f"{path}: cannot be read ({error.strerror}). Check its path and rights.") from error

    return in_background(digest)


def digests(log: Log) -> dict[str, str]:
    """By file. If any part of the log was no file, by table instead: of its rows as they were loaded, in CSV."""
    if log.origin.digests is not None:
        return dict(sorted(log.origin.digests.items()))
    found = {}
    for name in sorted(log.tables):
        digest = hashlib.sha256()
        for rows in log.table(name).iter_slices(_ROWS):
            digest.update(rows.write_csv(include_header=False).encode())
        found[f"<{name}>"] = digest.hexdigest()
    return found
