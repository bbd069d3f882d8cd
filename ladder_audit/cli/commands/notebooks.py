"""The `notebooks` command."""

from pathlib import Path

import click

from ladder_audit import bundled
from ladder_audit.cli.output import emit, say
from ladder_audit.errors import LadderError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def notebooks(folder: Path) -> None:
    """Copy the example notebooks into a folder. One that is already there is never overwritten."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in sorted(bundled.folder("notebooks").glob("*.ipynb")):
            target = folder / source.name
            if target.exists():
                say(f"kept {target}, which was already there")
            else:
                target.write_bytes(source.read_bytes())
                emit(str(target))
    except OSError as error:
        raise LadderError(f"{folder}: cannot be written to ({error.strerror}). Give another folder.") from error
    say(f"Open them with `jupyter lab {folder}`, after `pip install jupyterlab` if you lack it.")
