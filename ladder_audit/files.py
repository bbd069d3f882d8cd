"""Write a file so that it is either whole or not there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ladder_audit.errors import LadderError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden name to write under. The file takes the place of `path` only if the block ends without an error."""
    if not path.parent.is_dir():
        raise LadderError(f"{path.parent}: no such folder. Create it, or give another place.")
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise LadderError(f"{path}: cannot be written ({error.strerror or error}). Give another place.") from error
    finally:
        draft.unlink(missing_ok=True)
