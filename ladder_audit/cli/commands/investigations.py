"""The commands that answer a question: standings, explain, challenges, reconcile, infer, compare and stats."""

from typing import TYPE_CHECKING, Any

import click

import ladder_audit as la
from ladder_audit.cli import options as shared
from ladder_audit.cli import running
from ladder_audit.cli.commands.ruling import PENALTY, penalty_options
from ladder_audit.cli.output import CLEAN, FINDINGS, emit, say
from ladder_audit.errors import warn

if TYPE_CHECKING:
    from ladder_audit.investigate.result import Result


def _show(result: "Result", options: running.Options) -> None:
    emit(result.to_json() if running.chosen_format(options) == "json" else str(result), options["output"])


@click.command()
@shared.replay_options()
@shared.output_options("text", "csv", "json")
@shared.reading_options
def standings(**options: Any) -> None:
    """Recompute the standings from a log."""
    from ladder_audit.present import terminal
    from ladder_audit.reconciling.partings import partings

    history, form = running.replayed(options), running.chosen_format(options)
    table = history.standings(ladder=options["ladder"])
    warn(partings(history, options["ladder"]))
    if form == "text":
        emit(terminal.standings(history, table), options["output"])
    else:
        running.note_assumptions(history)
        running.emit_table(table, options, incomplete=history.incomplete)


@click.command()
@shared.replay_options()
@click.option("--player", metavar="NAME", help="Explain each change of this player's rung, rating or points.")
@click.option("--game", metavar="ID", help="Explain what became of this game.")
@click.option("--finding", metavar="ID", help="Explain this finding. `audit --all` lists the ids.")
@shared.about_option
@shared.waivers_option
@shared.period_options
@shared.output_options("text", "json")
@shared.reading_options
def explain(**options: Any) -> None:
    """Say why a player moved, what became of a game, or what a finding rests on."""
    if [options["player"], options["game"], options["finding"]].count(None) != 2:
        raise click.UsageError("give either --player NAME, --game ID or --finding ID.")
    asked = {name: options[name] for name in ("player", "game", "finding", "about", "since", "until", "ladder")}
    _show(la.explain(running.audited(options), **asked), options)


@click.command()
@shared.replay_options()
@click.option("--player", metavar="NAME", required=True, help="The challenger.")
@click.option("--at", metavar="TIME", help="The instant. A date means its end.  [default: the end]")
@shared.output_options("text", "json")
@shared.reading_options
def challenges(**options: Any) -> None:
    """List whom a player could challenge, and why not the others."""
    history = running.resumed(options)
    _show(la.challenges(history, options["player"], at=options["at"], ladder=options["ladder"]), options)


@click.command()
@shared.replay_options()
@shared.output_options("text", "json")
@shared.reading_options
def reconcile(**options: Any) -> int:
    """Test published standings against the replay. It names likely causes, and exits 1, if they part."""
    result = la.reconcile(running.resumed(options), ladder=options["ladder"])
    _show(result, options)
    if running.chosen_format(options) == "json":  # which has no place for these
        running.note_assumptions(result.history)
        for caution in result.cautions:
            say("warning: " + caution)
    return CLEAN if result.matches else FINDINGS


@click.command()
@shared.log_argument()
@click.option("--among", metavar="PRESET,…", multiple=True, help="Start only from these presets.")
@click.option("--ladder", metavar="NAME", help="Fit only this ladder.")
@click.option("--as-of", metavar="TIME", help="Fit only the tables published by then.")
@click.option("--from", "from_table", metavar="TIME", help="Open from the full table published then.")
@click.option("--complete", is_flag=True, help="The log holds each ladder's whole life, and no row is missing.")
@shared.output_options("text", "json", "toml")
@shared.reading_options
def infer(**options: Any) -> int:
    """Find the rules that give the published standings. Exits 1 if none do.

    With -o rules.toml, the best fit is saved as a rule file.
    """
    among = [name.strip() for given in options["among"] for name in given.split(",")] or None
    scope = {name: options[name] for name in ("as_of", "from_table", "ladder", "complete")}
    result = la.infer(running.read_log(options), among=among, **scope)
    form, output = running.chosen_format(options), options["output"]
    if output and output.suffix.lower() == ".toml":  # the file takes the rules, and stdout the findings
        emit(result.to_json() if form == "json" else str(result))
        form = "toml"
    if form != "toml":
        _show(result, options)
    elif result.rules:
        emit(result.to_toml(), output)
    else:
        say("nothing fits, so no rule file was written.")
    return CLEAN if result.rules else FINDINGS


@click.command()
@shared.replay_options(several_rules=True)
@click.option("--try", "trials", metavar="KEY=VALUE", multiple=True, help="Also try the baseline with this setting.")
@click.option(
    "--readings", is_flag=True, default=None, help="Try each assumed reading the other way (the default alone)."
)
@click.option("--void-game", "void_games", metavar="ID", multiple=True, help="Try with this game voided.")
@click.option("--void-player", "void_players", metavar="NAME", multiple=True, help="Try with this account voided.")
@penalty_options
@shared.output_options("text", "json")
@shared.reading_options
def compare(**options: Any) -> None:
    """Try other rules or readings, void games or accounts, or preview a penalty.

    Repeat --rules for each rule set. The first is the baseline, and --set changes only that one.
    """
    first, *others = options["rules"]
    base = running.chosen_rules(options | {"rules": first})
    for trial in options["trials"]:
        name, given, value = trial.partition("=")
        if not given:
            raise click.BadParameter(f"write KEY=VALUE, not {trial!r}.", param_hint="--try")
        others.append(la.rule_set(base, **{name.strip(): value}))
    running.protect_sources(options["output"], options["rules"])
    log = running.read_log(options | {"rules": first})
    asked = {name: options[name] for name in ("readings", "void_games", "void_players", "ladder", *PENALTY)}
    _show(la.compare(log, base, *others, **asked, **running.replaying(options)), options)


@click.command()
@shared.replay_options(rules="elo")
@click.option("--player", metavar="NAME", help="Only this player.")
@click.option("--head-to-head", is_flag=True, help="One row for each player and opponent.")
@click.option("--opponent", metavar="NAME", help="The head-to-head record against this opponent.")
@shared.period_options
@shared.output_options("text", "csv", "json")
@shared.reading_options
def stats(**options: Any) -> None:
    """Give players' statistics, or head-to-head records."""
    import polars as pl

    from ladder_audit.present.results.sections import readable

    history, form = running.replayed(options), running.chosen_format(options)
    scope = {name: options[name] for name in ("since", "until", "ladder")}
    if options["head_to_head"] or options["opponent"] is not None:
        table = la.head_to_head(history, options["player"], options["opponent"], **scope)
    else:
        table = la.player_stats(history, options["player"], **scope)
    if form == "text":
        share = pl.format("{}%", (100 * pl.col("score_share")).round().cast(pl.Int64))
        table = readable(history, table.with_columns(score_share=share))
    running.note_assumptions(history)
    running.emit_table(table, options)
