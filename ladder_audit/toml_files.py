"""Read the TOML files that users write: rules, waivers and options."""

import tomllib
from pathlib import Path
from typing import Any

from ladder_audit.decoding import decode
from ladder_audit.errors import LadderError, warn


def read_toml(path: Path, holds: str, remedy: str) -> dict[str, Any]:
    """`holds` says what the file should hold, and `remedy` how to write it, for the error if it cannot be read."""
    try:
        decoded = decode(path.read_bytes(), path)
        values = tomllib.loads(decoded.text)
    except OSError as error:
        raise LadderError(f"{path}: cannot be read as {holds} ({error.strerror}). Check its path.") from error
    except (RecursionError, tomllib.TOMLDecodeError) as error:
        raise LadderError(f"{path}: cannot be read as {holds}: {error}. " + remedy) from error
    warn(decoded.warnings)
    return values
