"""Reading the TOML files that users write."""

import tomllib
from pathlib import Path
from typing import Any

from ladder_audit.errors import LadderError


def read_toml(path: Path, holds: str, remedy: str) -> dict[str, Any]:
    """Also as Windows editors save it, with a byte-order mark or in UTF-16."""
    try:
        data = path.read_bytes()
        return tomllib.loads(data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"))
    except OSError as error:
        raise LadderError(f"{path}: cannot be read as {holds} ({error.strerror}). Check its path.") from error
    except (UnicodeError, RecursionError, tomllib.TOMLDecodeError) as error:
        raise LadderError(f"{path}: cannot be read as {holds}: {error}. {remedy}") from error
