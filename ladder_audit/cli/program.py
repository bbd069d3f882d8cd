"""The entry point of `ladder-audit`: it lists the commands, runs one, and turns errors into exit codes."""

import gc
import os
import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import suppress

import click

from ladder_audit.cli import completion
from ladder_audit.cli.commands import (
    audit,
    catalogs,
    charts,
    club,
    investigations,
    logs,
    ruling,
    simulate,
    sql,
    suspects,
)
from ladder_audit.cli.output import BAD_INPUT, INTERNAL_ERROR, say
from ladder_audit.errors import LadderError, LadderWarning
from ladder_audit.files import cannot_write, disk_fault
from ladder_audit.messages import with_flags
from ladder_audit.version import __version__


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="ladder-audit")
def commands() -> None:
    """Replay and audit game-ladder histories.

    Exit codes: 0 clean, 1 findings, 2 bad input or usage, 3 internal error.
    """


for _module in (audit, catalogs, charts, club, completion, investigations, logs, ruling, simulate, sql, suspects):
    for _command in _module.__dict__.values():
        if isinstance(_command, click.Command):
            commands.add_command(_command)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command and give its exit code."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", LadderWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {with_flags(message)}")
        try:
            return int(commands.main(arguments, "ladder-audit", standalone_mode=False) or 0)
        except click.ClickException as error:
            with suppress(OSError):
                error.show()
            return BAD_INPUT
        except LadderError as error:
            say(f"error: {with_flags(error)}")
            return BAD_INPUT
        except click.Abort:
            return 130
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a Polars panic is no Exception, and must not exit with the code for findings
            if disk_fault(error):  # as in a library's temporary files
                say(f"error: {cannot_write(getattr(error, 'filename', None) or 'a temporary file', error)}")
                return BAD_INPUT
            traceback.print_exc()
            say("internal error: the fault is in ladder-audit, not your log. Please report it with the lines above.")
            return INTERNAL_ERROR


def main() -> None:
    gc.set_threshold(1_000_000)  # at the default, a fifth of a short run goes on searching imported modules for garbage
    code = run()
    gc.freeze()  # and more at exit
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # a closed pipe or a full disk, for which Python would change the exit code
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)
