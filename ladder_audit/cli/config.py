"""`ladder-audit.toml`, which gives a log's options once for every command. Flags override it."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import click

from ladder_audit.bundled import preset_names
from ladder_audit.cli.output import say
from ladder_audit.errors import LadderError, unknown
from ladder_audit.toml_files import read_toml

NAME = "ladder-audit.toml"
_TEXT, _FLAG, _LIST, _TABLE = "text in quotes", "true or false", "a list of names in quotes", "a table"
# Each key is named after its flag.
_KEYS = {
    **dict.fromkeys(("rules", "ladder", "as-of", "from", "tz", "sheet", "date-format", "encoding", "order"), _TEXT),
    **dict.fromkeys(("blank-result", "fail-on", "baseline", "waivers", "memory-limit"), _TEXT),
    **dict.fromkeys(("complete", "restated", "exact-names", "skip-bad-rows"), _FLAG),
    **dict.fromkeys(("columns", "select", "ignore", "require"), _LIST),
    **dict.fromkeys(("set", "map", "table"), _TABLE),
}
_CHOSEN, _PATH, _TABLES = (f"{__name__}.{key}" for key in ("chosen", "path", "tables"))


def choose(context: click.Context, _: click.Parameter, given: str | bool | None) -> None:
    """The callback of `--config` and `--no-config`."""
    if given:
        context.meta[_CHOSEN] = given


def apply(context: click.Context, _: click.Parameter, log: str | Sequence[str] | None) -> str | Sequence[str] | None:
    """The callback of LOG. It runs before the other options are read, and supplies their defaults."""
    chosen = context.meta.get(_CHOSEN)
    if not log or chosen is True or context.resilient_parsing:
        return log
    path = Path(chosen) if chosen else _beside(Path(log if isinstance(log, str) else log[0]).expanduser())
    if path is None:
        return log
    values, defaults = _read(path), {}
    context.meta[_TABLES] = {f"--{key}": value for key, value in values.items() if _KEYS[key] == _TABLE}
    for option in context.command.params:
        key = next((flag[2:] for flag in option.opts if flag[2:] in values), None)
        if key is None or _KEYS[key] == _TABLE:
            continue
        if isinstance(option.type, click.Choice) and values[key] not in option.type.choices:
            raise LadderError(f"{path}: {unknown(f'value for {key}:', values[key], option.type.choices)}")
        defaults[str(option.name)] = [values[key]] if option.multiple else values[key]
    context.default_map, context.meta[_PATH] = defaults, path
    say(f"using {path}")
    return log


def table_for(context: click.Context, option: click.Parameter) -> dict[str, Any]:
    """The entries that an option such as `--map` starts from."""
    found: dict[str, Any] = context.meta.get(_TABLES, {}).get(option.opts[0], {})
    return found


def origin_of_settings() -> str:
    meta = click.get_current_context().meta
    return f"{meta[_PATH]}: [set], or --set" if meta.get(_TABLES, {}).get("--set") else "--set"


def _beside(log: Path) -> Path | None:
    try:
        folders = [log, log.parent if log.name not in ("", "..") else log / ".."] if log.is_dir() else [log.parent]
        return next((folder / NAME for folder in folders if (folder / NAME).is_file()), None)
    except OSError:
        return None  # reported when the log is read


def _read(path: Path) -> dict[str, Any]:
    values = {}
    for written, value in read_toml(path, "options", 'Write TOML, with text in quotes: tz = "Europe/Paris".').items():
        key = written.replace("_", "-")
        if key not in _KEYS:
            nearest = unknown("option", written, (known.replace("-", "_") for known in _KEYS))
            raise LadderError(f"{path}: {nearest} Rule settings go under [set], and output options are flags only.")
        values[key] = _checked(value, _KEYS[key], f"{path}: {written}")

    def from_here(file: str) -> str:
        return str(path.parent / Path(file).expanduser())

    for key in values.keys() & {"baseline", "waivers", "rules"}:
        if key != "rules" or _names_a_file(path.parent, values[key]):
            values[key] = from_here(values[key])
    for key in values.keys() & {"map", "table"}:
        entries = _flattened(values[key], f"{path}: {key}")
        values[key] = {name: from_here(file) for name, file in entries.items()} if key == "table" else entries
    return values


def _names_a_file(folder: Path, rules: str) -> bool:
    """Otherwise it is a preset, or a misspelt one."""
    return rules.lower() not in preset_names() and (bool(Path(rules).suffix) or (folder / rules).is_file())


def _checked(value: object, kind: str, place: str) -> Any:
    if kind == _LIST and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ",".join(value)
    if kind == _TEXT and isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, {_FLAG: bool, _TABLE: dict}.get(kind, str)):
        raise LadderError(f"{place} must be {kind}, not {value!r}.")
    return value


def _flattened(table: dict[str, Any], place: str) -> dict[str, str]:
    """TOML reads `vacations.player = "Who"` as a table within a table."""
    entries: dict[str, str] = {}
    for key, value in table.items():
        inner = {f"{key}.{name}": one for name, one in value.items()} if isinstance(value, dict) else {key: value}
        entries |= {name: _checked(one, _TEXT, f"{place}.{name}") for name, one in inner.items()}
    return entries
