"""Where a command's words go: data to stdout or a file, and everything else to stderr."""

import contextlib
import sys
from pathlib import Path

import click

from ladder_audit.errors import LadderError
from ladder_audit.messages import with_flags

CLEAN, FINDINGS, BAD_INPUT, INTERNAL_ERROR = range(4)


def say(message: str) -> None:
    """On stderr, with options named by their flags."""
    from ladder_audit.text import printable

    click.echo("\n".join(map(printable, with_flags(message).split("\n"))), err=True)


def emit(data: str, output: Path | None = None) -> None:
    """UTF-8 with plain newlines, whatever the host's locale."""
    encoded = (data if data.endswith("\n") else data + "\n").encode()
    if output is None:
        with contextlib.suppress(BrokenPipeError):  # as after `| head`; the exit code still tells the truth
            sys.stdout.flush()
            sys.stdout.buffer.write(encoded)
            sys.stdout.buffer.flush()
        return
    try:
        output.write_bytes(encoded)
    except OSError as error:
        raise LadderError(f"{output}: cannot be written ({error.strerror}). Give -o another place.") from error
