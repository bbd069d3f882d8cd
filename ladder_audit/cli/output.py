"""Where a command's words go: data to stdout or a file, and everything else to stderr."""

import errno
import sys
from contextlib import suppress
from pathlib import Path

import click

from ladder_audit.files import cannot_write, write_file
from ladder_audit.messages import with_flags

CLEAN, FINDINGS, BAD_INPUT, INTERNAL_ERROR = range(4)
STDOUT = Path("-")


def say(message: str) -> None:
    """On stderr, with options named by their flags."""
    from ladder_audit.text import printable

    with suppress(OSError):  # a full disk must not turn the exit code into that for findings
        click.echo("\n".join(map(printable, with_flags(message).split("\n"))), err=True)


def emit(data: str, output: Path | None = None) -> None:
    """UTF-8 with plain newlines, whatever the host's locale."""
    encoded = (data if data.endswith("\n") else data + "\n").encode()
    if output and output != STDOUT:
        write_file(output, encoded)
        return
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(encoded)
        sys.stdout.buffer.flush()
    except OSError as error:
        # A pipe is closed after `| head`, and the exit code still tells the truth. Windows calls that EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise cannot_write("the output", error) from error
