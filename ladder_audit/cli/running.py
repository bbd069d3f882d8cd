"""The steps that commands share: from their options to a log, a replay or an audit, and on to the output."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ladder_audit as la
from ladder_audit import plugins
from ladder_audit.cli import config
from ladder_audit.cli.output import emit, say
from ladder_audit.errors import LadderError, warn
from ladder_audit.files import user_path

if TYPE_CHECKING:
    import polars as pl

    from ladder_audit.engine.setup import Setup

Options = dict[str, Any]
_SUFFIXES = {"md": "markdown", "xml": "junit"}
_READING = (
    *("tz", "map", "columns", "tables", "sheet", "query", "date_format", "encoding"),
    *("order", "blank_result", "exact_names", "skip_bad_rows"),
)


def chosen_format(options: Options) -> str:
    """`--format`, or else the one that the output file's name suggests."""
    form, output = options["form"], options["output"]
    return form if isinstance(form, str) else str((output and format_by_ending(output, form)) or form[0])


def format_by_ending(path: Path, formats: Sequence[str]) -> str | None:
    suffix = path.suffix.lstrip(".").lower()
    return form if (form := _SUFFIXES.get(suffix, suffix)) in formats else None


def inputs(options: Options) -> list[str | Path | None]:
    return [*options["log"], *options["tables"].values(), options.get("rules"), *config.files()]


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
