"""The commands that describe the product itself: `rules`, `checks` and `notebooks`."""

from pathlib import Path

import click

import ladder_audit as la
from ladder_audit import bundled
from ladder_audit.cli.completion import check_names, rule_sets
from ladder_audit.cli.options import FOLDER, plugin_option, set_option
from ladder_audit.cli.output import emit, say
from ladder_audit.errors import warn
from ladder_audit.files import write_file


@click.command()
@click.argument("name", required=False, shell_complete=rule_sets)
@set_option
@plugin_option
def rules(name: str | None, settings: dict[str, str]) -> None:
    """List the presets, or print a rule set as prose."""
    from ladder_audit.present import catalogs
    from ladder_audit.rules import prose

    if not name:
        emit(catalogs.presets_text())
        return
    chosen = la.rule_set(name, **settings)
    warn(prose.does_nothing(chosen.settings, one) for one in sorted(prose.unused(chosen.settings, chosen.written)))
    emit(catalogs.rule_set_text(chosen))


@click.command()
@click.argument("name", required=False, shell_complete=check_names)
@plugin_option
def checks(name: str | None) -> None:
    """List the checks, or explain one."""
    from ladder_audit.present import catalogs

    emit(catalogs.check_text(name) if name else catalogs.checks_text())


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def notebooks(folder: Path) -> None:
    """Copy the example notebooks into a folder. One that is already there is never overwritten."""
    for source in sorted(bundled.folder("notebooks").glob("*.ipynb")):
        target = folder / source.name
        if target.exists():
            say(f"kept {target}, which was already there")
        else:
            write_file(target, source.read_bytes())
            emit(str(target))
    say(f"Open them with `jupyter lab {folder}`, after `pip install jupyterlab ipywidgets` if need be.")
