"""Write each table's JSON Schema and CSV template: `python -m ladder_audit.schemas.json_schemas schemas`."""

import json
import sys
from pathlib import Path
from typing import Any

from ladder_audit.schemas import models

_TYPES = {"int": "integer", "float": "number", "bool": "boolean"}
_README = """\
# Schemas

For people who write exporters. Each table of a log has two files:

- `<table>.schema.json` is a JSON Schema (draft 2020-12) for one row.
- `<table>.csv` is a blank template. Delete the optional columns that you do not need.

Only `games` is required. The schemas give the clean form. The loader accepts many other headers and spellings, which
[docs/logs.md](../docs/logs.md) lists. `x-rules` names the faults between columns or rows that JSON Schema cannot
state, and `x-unique` the columns that no two rows may share.

| Table | What it holds | Required columns | Pandera model |
|---|---|---|---|
{rows}

## Testing an exporter

Each model validates a Polars frame, with or without the optional columns, and checks all of those rules. It returns
the frame with the model's types: text for names, and times in UTC. A time must be a date or a datetime, and is in
UTC if it has no zone. Pandera checks no values in a `LazyFrame`, so collect it first.

```python
from datetime import date

import polars as pl

import ladder_audit as la


def export_games():  # yours
    games = [("g1", date(2024, 3, 9), "ann", "bo", "1-0"), ("g2", date(2024, 3, 10), "bo", "cy", "*")]
    return pl.DataFrame(games, schema=["game_id", "started_at", "player1", "player2", "result"], orient="row")


def test_the_export_is_valid():
    la.schemas.Games.validate(export_games(), lazy=True)  # raises SchemaErrors, which lists every failure
```

A model sees one table. `ladder-audit validate LOG` also checks the references between tables.

## Other files

`audit.schema.json` describes the output of `ladder-audit audit --format json`.

The other files are generated from `ladder_audit/schemas/models.py`. After changing a model, run
`python -m ladder_audit.schemas.json_schemas schemas`.
"""


def schema_files() -> dict[str, str]:
    """The text of each file, by name."""
    files, rows = {}, []
    for table in models.MODELS:
        schema = json_schema(table)
        files[f"{table}.schema.json"] = json.dumps(schema, indent=2) + "\n"
        files[f"{table}.csv"] = ",".join(schema["properties"]) + "\n"
        required = ", ".join(f"`{name}`" for name in schema["required"])
        rows.append(f"| `{table}` | {schema['description']} | {required} | `la.schemas.{table.title()}` |")
    return files | {"README.md": _README.format(rows="\n".join(rows))}


def json_schema(table: str) -> dict[str, Any]:
    columns = models.schema(table).columns
    required = models.required(table)
    names = sorted(columns, key=lambda name: (name not in required, name in ("ladder", "seq")))
    rules = [check.error for column in columns.values() for check in column.checks if not check.statistics]
    rules += [check.error for check in models.schema(table).checks if check.name != "no_repeats"]
    key = {} if table in models.REPEATABLE else {"x-unique": ["ladder", *models.KEYS[table]]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": table,
        "description": models.MODELS[table].__doc__,
        "type": "object",
        "properties": {name: _property(table, name, name in required) for name in names},
        "required": required,
        "x-rules": list(dict.fromkeys(rules)),
        **key,
    }


def _property(table: str, name: str, required: bool) -> dict[str, Any]:
    column, holds = models.schema(table).columns[name], models.fields(table)[name]
    types = ["string", "integer"] if holds == "id" else [_TYPES.get(holds, "string")]
    may_be_blank = column.nullable or not required
    if may_be_blank:
        types.append("null")
    found: dict[str, Any] = {"description": column.description, "type": types if len(types) > 1 else types[0]}
    if holds == "time":
        found["anyOf"] = [{"format": "date-time"}, {"format": "date"}]
    for limits in (check.statistics or {} for check in column.checks):
        if "allowed_values" in limits:
            found["enum"] = [*limits["allowed_values"], None] if may_be_blank else limits["allowed_values"]
        if "min_value" in limits:
            found["minimum"] = limits["min_value"]
    return found


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for file_name, content in schema_files().items():
        (folder / file_name).write_text(content, encoding="utf-8", newline="\n")
