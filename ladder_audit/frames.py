"""Turn a result's frame into rows for JSON, and mark it if the log is incomplete."""

from typing import Any

import polars as pl

from ladder_audit import text


def records(frame: pl.DataFrame) -> list[dict[str, Any]]:
    """The rows, as JSON can hold them."""
    return frame.with_columns(pl.col(pl.Datetime).dt.strftime(text.ISO_FORMAT)).to_dicts()


def marked(frame: pl.DataFrame, incomplete: bool) -> pl.DataFrame:
    """A result made without some rows says so in the data itself, since stderr is easily lost."""
    return frame.with_columns(incomplete=True) if incomplete else frame
