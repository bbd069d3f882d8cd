"""Options that several commands share, and what they become."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import ladder_audit as la
from ladder_audit import plugins
from ladder_audit.cli import completion, config
from ladder_audit.cli.output import emit, say
from ladder_audit.errors import LadderError, warn
from ladder_audit.files import user_path

if TYPE_CHECKING:
    import polars as pl

    from ladder_audit.engine.setup import Setup

_Command = Callable[..., Any]
_Decorator = Callable[[_Command], _Command]
Options = dict[str, Any]

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
_BEFORE_LOG: Options = {"is_eager": True, "expose_value": False, "callback": config.choose}
_SUFFIXES = {"md": "markdown", "xml": "junit"}
_READING = (
    *("tz", "map", "columns", "tables", "sheet", "query", "date_format", "encoding"),
    *("order", "blank_result", "exact_names", "skip_bad_rows"),
)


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
    how: Options = {"is_eager": True, "callback": config.apply, "shell_complete": completion.files}
    return click.argument("log", metavar="LOG...", nargs=-1, required=required, **how)


def replay_options(rules: str | None = None, *, several_rules: bool = False, required: bool = True) -> _Decorator:
    default: Options = {"default": rules, "show_default": True} if rules else {"required": required}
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


def chosen_format(options: Options) -> str:
    """`--format`, or else the one that the output file's name suggests."""
    form, output = options["form"], options["output"]
    return form if isinstance(form, str) else str((output and format_by_ending(output, form)) or form[0])


def format_by_ending(path: Path, formats: Sequence[str]) -> str | None:
    suffix = path.suffix.lstrip(".").lower()
    return form if (form := _SUFFIXES.get(suffix, suffix)) in formats else None


def inputs(options: Options) -> list[str | Path | None]:
    return [*options["log"], *options["tables"].values(), options.get("rules"), config.path()]


def reading(options: Options) -> Options:
    """The arguments for `load`."""
    return {name: options[name] for name in _READING}


def read_log(options: Options) -> "la.Log":
    """With `--ladder`, only that ladder is read of a store."""
    from ladder_audit.log.store.by_ladder import read_ladder

    protect_sources(options.get("output"), inputs(options))
    one_ladder = options.get("ladder") and not options.get("from_table")
    if one_ladder and (log := read_ladder(store_as_it_is(options), options["ladder"])):
        warn(log.warnings)
        return log
    log = la.load(options["log"], **reading(options))
    protect_sources(options.get("output"), [*log.origin.paths.values()])  # only now known in full
    return log


def store_as_it_is(options: Options) -> Path | None:
    """LOG, if it is one store and no option changes how that is read."""
    from ladder_audit.log.store.file_format import open_store

    [first, *others] = (user_path(log) for log in options["log"])
    with open_store(None if others or options["tables"] or options["query"] else first) as store:
        return first if store and all(options[name] in (None, value) for name, value in store.options.items()) else None


def protect_sources(output: Path | None, sources: Sequence[str | Path | None]) -> None:
    """Refuse to write over one of these, a table in one of these folders, or a plugin."""
    from ladder_audit.schemas.models import MODELS

    if output is None or not output.exists():
        return
    sources = [*sources, *(module.__file__ for module in plugins.modules())]
    named_as_table = output.name.partition(".")[0].lower() in MODELS
    for source in (Path(source) for source in sources if source and Path(source).exists()):
        if output.samefile(source) or (named_as_table and output.parent.samefile(source)):
            raise LadderError(f"{output} is part of the input, and is never overwritten. Give -o another file.")


def chosen_rules(options: Options) -> "la.RuleSet":
    from ladder_audit.rules.ruleset import with_overrides

    return with_overrides(la.rule_set(options["rules"]), options["settings"], config.origin_of_settings())


def replaying(options: Options) -> Options:
    """The arguments that `replay` and `audit` share."""
    return {name: options[name] for name in ("as_of", "restated", "complete", "partial", "from_table")}


def replayed(options: Options) -> "la.History":
    rules = chosen_rules(options)
    return la.replay(read_log(options), rules, **replaying(options))


def resumed(options: Options) -> "la.History":
    """The replay as an audit has it: resuming from each full published table, which is what the players saw."""
    from ladder_audit.engine.replaying import make_plan

    rules = chosen_rules(options)
    history = la.History(make_plan(read_log(options), rules, **replaying(options), resumes=True))
    warn(history.warnings)
    return history


def audited(options: Options, **choice: Any) -> "la.Audit":
    rules = chosen_rules(options)
    protect_sources(options.get("output"), [options.get("waivers")])
    audit = la.audit(read_log(options), rules, **replaying(options), ladder=options["ladder"], **choice)
    return audit.with_waivers(options["waivers"]) if options.get("waivers") else audit


def note_assumptions(setup: "Setup") -> None:
    """For formats that have no place for them."""
    for assumption in setup.assumptions:
        say(f"assumed: {assumption}")


def emit_table(table: "pl.DataFrame", options: Options, *, incomplete: bool = False) -> None:
    from ladder_audit.present import tables

    emit(tables.render(table, chosen_format(options), incomplete=incomplete), options["output"])
