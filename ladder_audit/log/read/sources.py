"""What `load` accepts as a source: paths and data frames."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.files import absolute, user_path


class PandasFrame(Protocol):
    def reset_index(self) -> Any: ...


TableSource: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame
LogSource: TypeAlias = TableSource | Mapping[str, TableSource]
STDIN = Path("-")


def as_path(source: object) -> Path | None:
    return user_path(source) if isinstance(source, str | os.PathLike) else None


def common_folder(sources: Sequence[object]) -> Path | None:
    """What file names are given relative to: they then stay the same wherever the log is moved."""
    paths = [absolute(path) for path in map(as_path, sources) if path and path != STDIN]
    try:
        return Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    except ValueError:  # there are none, or they are on two drives
        return None


def as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if not hasattr(frame, "reset_index"):
        raise LadderError(f"cannot load a {type(frame).__name__}. Give each table as a path or a data frame.")
    frame = frame.reset_index(drop=not any(frame.index.names))
    # A pandas column of objects can mix numbers and text, which Arrow refuses.
    mixed = {name: "string" for name, dtype in frame.dtypes.items() if str(dtype) in ("object", "category")}
    frame = frame.astype(mixed).rename(columns=str)
    if frame.columns.has_duplicates:
        raise LadderError("the data frame has two columns with one name. Rename or drop one.")
    return pl.DataFrame(pl.from_pandas(frame))
