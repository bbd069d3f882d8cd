"""Options that several commands share."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from ladder_audit import plugins
from ladder_audit.cli import completion, config
from ladder_audit.errors import warn
from ladder_audit.files import user_path

_Command = Callable[..., Any]
_Decorator = Callable[[_Command], _Command]


class UserPath(click.Path):
    """A shell leaves the `~` in `--output=~/a.json` as it is, and that would create a folder named `~`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return Path(os.fsdecode(super().convert(user_path(value), param, ctx)))


FILE, FOLDER = UserPath(dir_okay=False), UserPath(file_okay=False)
_BEFORE_LOG: dict[str, Any] = {"is_eager": True, "expose_value": False, "callback": config.choose}


def _pairs(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, Any]:
    for item in given:
        if "=" not in item:
            raise click.BadParameter(f"write {option.metavar}, not {item!r}.")
    pairs = (item.partition("=") for item in given)
    return config.table_for(context, option) | {key.strip(): value for key, _, value in pairs}


def _queries(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    """By table. No query can begin with a word and `=`."""
    named = (re.fullmatch(r"(?s)(?:\s*(\w+)\s*=)?(.*)", query) for query in given)
    return config.table_for(context, option) | {one[1] or "games": one[2] for one in named if one}


def _load_plugins(context: click.Context, _: click.Parameter, files: Sequence[Path]) -> None:
    """While the arguments are read, and so before any rules are. Completing a command line runs nothing."""
    if files and not context.resilient_parsing:
        from ladder_audit.auditing.choosing import available_checks
        from ladder_audit.checks.catalog import CHECKS
        from ladder_audit.rules.movements.table import MOVEMENTS

        context.find_root().with_resource(plugins.using_files(files))
        if len(available_checks()) == len(CHECKS) and not any(one.is_users for one in MOVEMENTS.values()):
            warn(["no plugin adds anything. Put @la.check, @la.limit, @la.movement or @la.rating above each function"])


def together(*decorators: _Decorator) -> _Decorator:
    def apply(command: _Command) -> _Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


_pairs_option = partial(click.option, multiple=True, callback=_pairs)
reading_options = together(
    click.option("--tz", metavar="ZONE", help="Zone of times with no offset, and of midnights.  [default: UTC]"),
    _pairs_option("--map", metavar="COLUMN=HEADER", help="Name a column: player1=red_1, or vacations.player=Who."),
    click.option("--columns", metavar="A,B,C", help="The columns of a file with no header; _ skips one."),
    _pairs_option("--table", "tables", metavar="TABLE=FILE", help="Attach a further table."),
    click.option("--sheet", metavar="NAME", help="The sheet that holds the games."),
    click.option(
        "--query",
        metavar="SQL",
        multiple=True,
        callback=_queries,
        help="Reshape the source first: a lone file is the table `source`. TABLE=SQL gives another table than games.",
    ),
    click.option(
        "--date-format", metavar="FORMAT", help="day-first, month-first, year-first, or a pattern such as %d/%m/%Y."
    ),
    click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option(
        "--order", type=click.Choice(["time", "file"]), help="With `file`, keep file order where a date steps back."
    ),
    click.option("--blank-result", type=click.Choice(["unplayed", "draw"]), help="What a blank result means."),
    click.option(
        "--exact-names/--no-exact-names", default=None, help="Keep apart names that differ only in case or spacing."
    ),
    click.option(
        "--skip-bad-rows/--no-skip-bad-rows", help="Go on without bad rows, and mark the result as incomplete."
    ),
    click.option("--config", metavar="FILE", help=f"Take options from this file, not {config.NAME}.", **_BEFORE_LOG),
    click.option("--no-config", is_flag=True, help=f"Do not read {config.NAME}.", **_BEFORE_LOG),
)
set_option = _pairs_option("--set", "settings", metavar="KEY=VALUE", help="Change a rule setting.")
waivers_option = click.option("--waivers", type=FILE, help="A TOML file of accepted findings.")
period_options = together(
    click.option("--since", metavar="TIME", help="The start of the period. A date means its start."),
    click.option("--until", metavar="TIME", help="The end of the period. A date means its end."),
)
about_option = click.option(
    "--about", type=click.Choice(["vacations", "defenses"]), help="Keep to these, of the player."
)
plugin_option = click.option(
    "--plugin",
    type=FILE,
    multiple=True,
    expose_value=False,
    callback=_load_plugins,
    help="Run this Python file, and add its checks, settings, limits, movements and ratings.",
)


def output_options(*formats: str) -> _Decorator:
    """`--format` and `-o`. The first format is the default."""
    return together(
        click.option(
            "--format",
            "form",
            type=click.Choice(formats),
            help=f"[default: by the name of -o, else {formats[0]}]",
            callback=lambda context, _, given: given or formats,
        ),
        click.option("-o", "--output", type=FILE, help="Write to this file, not to stdout."),
    )


def log_argument(*, required: bool = True) -> _Decorator:
    """One or more. It is read first, since the options file is found beside the first."""
    how: dict[str, Any] = {"is_eager": True, "callback": config.apply, "shell_complete": completion.files}
    return click.argument("log", metavar="LOG...", nargs=-1, required=required, **how)


def replay_options(rules: str | None = None, *, several_rules: bool = False, required: bool = True) -> _Decorator:
    default: dict[str, Any] = {"default": rules, "show_default": True} if rules else {"required": required}
    return together(
        log_argument(),
        click.option(
            "--rules",
            metavar="NAME_OR_FILE",
            help="A preset (see `rules`) or a TOML file.",
            shell_complete=completion.rule_sets,
            multiple=several_rules,
            **default,
        ),
        set_option,
        plugin_option,
        click.option("--ladder", metavar="NAME", help="Only this ladder."),
        click.option("--as-of", metavar="TIME", help="Use only what was known by then. A date means its end."),
        click.option("--restated/--no-restated", help="Also apply corrections made after --as-of."),
        click.option("--from", "from_table", metavar="TIME", help="Open from the full table published then."),
        click.option("--complete/--no-complete", help="The log is the ladder's whole history."),
        click.option("--partial/--no-partial", help="The export is filtered: an absent row proves nothing."),
    )
