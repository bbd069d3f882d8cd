"""Writing small logs, and reading back what was understood."""

from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import ladder_audit as la

REAL_LOGS = Path(__file__).resolve().parents[3] / "shared" / "real_logs"
WIN, LOSS, DRAW = "1-0", "0-1", "1/2-1/2"


def write(folder: Path, content: str | bytes, name: str = "games.csv") -> Path:
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_tables(folder: Path, **tables: str) -> Path:
    for name, content in tables.items():
        write(folder, content, f"{name}.csv")
    return folder


def column(log: la.Log, name: str, table: str = "games") -> list:
    """A column as plain values, with times as UTC text."""
    values = log.scan(table).collect()[name]
    if values.dtype == pl.Datetime:
        values = values.dt.strftime("%Y-%m-%d %H:%M:%S").str.strip_suffix(":00").str.strip_suffix(" 00:00")
    return values.to_list()


def games(log: la.Log) -> list[tuple]:
    return log.games.select("player1", "player2", "result").rows()


def refusal(source, **options) -> str:
    with pytest.raises(la.LadderError) as caught:
        la.load(source, **options)
    return str(caught.value)


def warned(log: la.Log, *parts: str) -> bool:
    return any(all(part in warning for part in parts) for warning in log.warnings)


def recipe(title: str) -> str:
    """A query from the manual."""
    page = (Path(__file__).parents[2] / "docs" / "reshaping.md").read_text("utf-8")
    return page.partition(f"**{title}")[2].partition("```sql\n")[2].partition("```")[0]


def write_book(path: Path, **sheets: str) -> Path:
    """A workbook whose sheets are given as comma-separated lines."""
    with xlsxwriter.Workbook(path) as book:
        for name, content in sheets.items():
            sheet = book.add_worksheet(name.replace("_", " "))
            for number, line in enumerate(content.splitlines()):
                sheet.write_row(number, 0, line.split(","))
    return path
