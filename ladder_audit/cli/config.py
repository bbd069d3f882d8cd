"""Find the `ladder-audit.toml` beside a log, and make its options the defaults that flags override."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ladder_audit.cli.output import say
from ladder_audit.errors import LadderError, unknown
from ladder_audit.files import user_path

NAME = "ladder-audit.toml"
_CHOSEN, _FILES, _TABLES = (f"{__name__}.{key}" for key in ("chosen", "files", "tables"))


def choose(context: click.Context, _: click.Parameter, given: str | bool | None) -> None:
    """The callback of `--config` and `--no-config`."""
    if given:
        context.meta[_CHOSEN] = given


def apply(context: click.Context, _: click.Parameter, log: Sequence[str]) -> Sequence[str]:
    """The callback of LOG. It runs before the other options are read, and supplies their defaults."""
    chosen = context.meta.get(_CHOSEN)
    if not log or chosen is True or context.resilient_parsing:
        return log
    path = user_path(chosen) if chosen else _beside(user_path(log[0]))
    context.meta[_FILES] = [path] if path else []
    if path is None:
        return log
    from ladder_audit.cli.config_file import read_options

    values, defaults = read_options(path), {}
    context.meta[_TABLES] = {flag: values.pop(flag, {}) for flag in ("--set", "--map", "--table", "--query")}
    for option in context.command.params:
        for flag in values.keys() & option.opts:
            if isinstance(option.type, click.Choice) and values[flag] not in option.type.choices:
                raise LadderError(f"{path}: {unknown(f'value for {flag[2:]}:', values[flag], option.type.choices)}")
            defaults[str(option.name)] = [values[flag]] if option.multiple else values[flag]
    context.default_map = defaults
    context.meta[_FILES] += [Path(values[flag]) for flag in ("--baseline", "--waivers") if flag in values]
    say(f"using {path}")
    return log


def table_for(context: click.Context, option: click.Parameter) -> dict[str, Any]:
    """The entries that an option such as `--map` starts from."""
    found: dict[str, Any] = context.meta.get(_TABLES, {}).get(option.opts[0], {})
    return found


def files() -> list[Path]:
    """The options file that was read, if one was, and its baseline and waivers, which not every command reads."""
    found: list[Path] = click.get_current_context().meta.get(_FILES, [])
    return found


def origin_of_settings() -> str:
    meta = click.get_current_context().meta
    return f"{files()[0]}: [set], or --set" if meta.get(_TABLES, {}).get("--set") else "--set"


def _beside(log: Path) -> Path | None:
    try:
        folders = [log, log.parent if log.name not in ("", "..") else log / ".."] if log.is_dir() else [log.parent]
        return next((folder / NAME for folder in folders if (folder / NAME).is_file()), None)
    except OSError:
        return None  # reported when the log is read
