"""Map a large file into memory, since copying its bytes takes as long as parsing them."""

import mmap
from pathlib import Path
from typing import Self

import numpy as np

LARGE = 2**26


class Mapped(mmap.mmap):
    """It answers as `bytes` would, as far as the readers ask."""

    path: Path

    @classmethod
    def of(cls, path: Path) -> Self | None:
        """None for a small file, a pipe, or a file system that cannot map."""
        if not path.is_file() or path.stat().st_size < LARGE:
            return None
        with path.open("rb") as file:
            try:
                mapped = cls(file.fileno(), 0, access=mmap.ACCESS_READ)
            except (OSError, ValueError):
                return None
        mapped.path = path.absolute()
        return mapped

    def __contains__(self, part: object) -> bool:
        return isinstance(part, bytes) and self.find(part, 0) >= 0

    def isascii(self) -> bool:
        return bool(np.frombuffer(self, np.uint8).max() < 128)

    def let_go(self) -> None:
        """Its pages stay in the system's cache, but no longer count as this process's memory."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self.madvise(mmap.MADV_DONTNEED)
