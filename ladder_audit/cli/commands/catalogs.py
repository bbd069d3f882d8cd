"""The commands that describe the product itself: `rules` and `checks`."""

import click

from ladder_audit.cli.completion import check_names, rule_sets
from ladder_audit.cli.options import plugin_option, set_option
from ladder_audit.cli.output import emit


@click.command()
@click.argument("name", required=False, shell_complete=rule_sets)
@set_option
@plugin_option
def rules(name: str | None, settings: dict[str, str]) -> None:
    """List the presets, or print a rule set as prose."""
    from ladder_audit.present import catalogs
    from ladder_audit.rules.reading import rule_set

    emit(catalogs.rule_set_text(rule_set(name, **settings)) if name else catalogs.presets_text())


@click.command()
@click.argument("name", required=False, shell_complete=check_names)
@plugin_option
def checks(name: str | None) -> None:
    """List the checks, or explain one."""
    from ladder_audit.present import catalogs

    emit(catalogs.check_text(name) if name else catalogs.checks_text())
