"""The generated schemas and templates."""

import json
from pathlib import Path

import ladder_audit as la
from ladder_audit.schemas import models
from ladder_audit.schemas.json_schemas import schema_files

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas"


def test_the_files_are_current():
    found = {path.name: path.read_text(encoding="utf-8") for path in SCHEMAS.iterdir()}
    del found["audit.schema.json"]  # written by hand, and tested against real output
    assert found == schema_files(), "run: python -m ladder_audit.schemas.json_schemas schemas"


def test_every_column_of_every_template_is_recognized():
    log = la.load(SCHEMAS)
    assert log.tables == list(models.MODELS)
    for reading in log.origin.readings:
        assert reading.columns == {name: name for name in models.fields(reading.table)}


def test_a_schema_carries_the_models_constraints():
    schema = json.loads((SCHEMAS / "games.schema.json").read_text(encoding="utf-8"))
    assert schema["required"] == ["player1", "player2", "result"]
    assert schema["properties"]["result"]["enum"] == list(models.RESULTS)
    assert schema["properties"]["plies"]["minimum"] == 0
    assert "the game ends before it starts" in schema["x-rules"]
