"""What `ladder-audit.toml` may hold. It is imported only when there is such a file, since Pydantic is slow to load."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from ladder_audit.bundled import preset_names
from ladder_audit.errors import LadderError, unknown
from ladder_audit.files import user_path
from ladder_audit.plugins import refuse_plugin_key
from ladder_audit.toml_files import read_toml


def _flattened(table: object) -> object:
    """TOML reads `vacations.player = "Who"` as a table within a table."""
    if not isinstance(table, dict):
        return table
    entries: dict[str, object] = {}
    for key, value in table.items():
        entries |= {f"{key}.{name}": one for name, one in value.items()} if isinstance(value, dict) else {key: value}
    return entries


# A description completes "… must be".
_TEXT = "text in quotes"
_Text = Annotated[
    str | None,
    BeforeValidator(lambda value: value.isoformat() if isinstance(value, date) else value),
    Field(description=_TEXT),
]
_Flag = Annotated[bool | None, Field(description="true or false")]
_Names = Annotated[
    list[str] | str | None,
    AfterValidator(lambda names: names if isinstance(names, str) else ",".join(names)),
    Field(description="a list of names in quotes"),
]
_Entries = Annotated[dict[str, _Text], BeforeValidator(_flattened), Field(description="a table")]


# Each key is named after its flag.
_KEYS: dict[str, Any] = {
    **dict.fromkeys(("rules", "ladder", "as_of", "from", "tz", "sheet", "date_format", "encoding", "order"), _Text),
    **dict.fromkeys(("blank_result", "fail_on", "baseline", "waivers", "memory_limit"), _Text),
    **dict.fromkeys(("complete", "partial", "restated", "exact_names", "skip_bad_rows"), _Flag),
    **dict.fromkeys(("columns", "select", "ignore", "require"), _Names),
    "set": Annotated[dict[str, Any], Field(description="a table")],
    **dict.fromkeys(("map", "table"), _Entries),
    "query": Annotated[
        dict[str, _Text],
        BeforeValidator(lambda query: {"games": query} if isinstance(query, str) else query),
        Field(description="SQL in quotes, or a table of it"),
    ],
}
_FIELDS: dict[str, Any] = {key: (kind, None) for key, kind in _KEYS.items()}
_OptionsFile = create_model("OptionsFile", __config__=ConfigDict(strict=True, extra="forbid"), **_FIELDS)


def read_options(path: Path) -> dict[str, Any]:
    """The values by flag, such as `--as-of`. Paths are taken from the file's own folder."""
    written = read_toml(path, "options", 'Write TOML, with text in quotes: tz = "Europe/Paris".')
    refuse_plugin_key(written, path)
    spellings = {key.replace("-", "_"): key for key in written}
    try:
        options = _OptionsFile.model_validate({key: written[spelling] for key, spelling in spellings.items()})
    except ValidationError as error:
        raise LadderError(f"{path}: {_problem(error, written, spellings)}") from None
    values = options.model_dump(exclude_unset=True)

    def from_here(file: str) -> str:
        return str(path.parent / user_path(file))

    for key in values.keys() & {"baseline", "waivers", "rules"}:
        if key != "rules" or _names_a_file(path.parent, values[key]):
            values[key] = from_here(values[key])
    values["table"] = {name: from_here(file) for name, file in values.get("table", {}).items()}
    return {"--" + key.replace("_", "-"): value for key, value in values.items()}


def _problem(error: ValidationError, written: dict[str, Any], spellings: dict[str, str]) -> str:
    first = error.errors()[0]
    key, *within = map(str, first["loc"])
    kinds = {name: field.description for name, field in _OptionsFile.model_fields.items()}
    if key not in kinds:
        nearest = unknown("option", spellings[key], kinds)
        return f"{nearest} Rule settings go under [set], and output options are flags only."
    if key in ("map", "table", "query") and within:
        return f"{key}.{within[0]} must be {_TEXT}, not {first['input']!r}."
    return f"{spellings[key]} must be {kinds[key]}, not {written[spellings[key]]!r}."


def _names_a_file(folder: Path, rules: str) -> bool:
    """Otherwise it is a preset, or a misspelt one."""
    return rules.lower() not in preset_names() and (bool(Path(rules).suffix) or (folder / rules).is_file())
