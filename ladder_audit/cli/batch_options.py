"""Options for auditing a site that is too large for one pass, or one machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

import ladder_audit as la
from ladder_audit.cli import options as shared
from ladder_audit.cli import running
from ladder_audit.cli.output import say
from ladder_audit.errors import LadderError

_CONNECT_WITHIN = 10  # seconds

scale_options = shared.together(
    click.option("--memory-limit", metavar="SIZE", help="Audit a store in batches of ladders that fit in, say, 2GB."),
    click.option("--scheduler", metavar="ADDRESS", help="Audit the batches on the Dask cluster at this address."),
    click.option("--scratch", type=shared.FOLDER, help="A folder that every worker sees, to put the log in."),
)


def log_to_audit(options: running.Options) -> "la.Log | Path":
    """A store is left unread if it is to be audited in batches, and no option changes how it is read."""
    if (options["memory_limit"] or options["scheduler"]) and (path := running.store_as_it_is(options)):
        return path
    return running.read_log(options)


@contextmanager
def scaling(options: running.Options) -> Iterator[running.Options]:
    """The arguments for `audit`, with a connection to the cluster for as long as they are in use."""
    given = {name: options[name] for name in ("memory_limit", "scratch")}
    if not (address := options["scheduler"]):
        yield given
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise LadderError("--scheduler needs Dask. Install it with: pip install distributed") from error
    try:
        client = Client(address, timeout=_CONNECT_WITHIN, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LadderError(f"no Dask scheduler answers at {address} ({error}). Check that it is running.") from error
    with client:
        if not client.nthreads():
            say(f"waiting for a worker to join {address}")
        try:
            client.wait_for_workers(1, timeout=3 * _CONNECT_WITHIN)
        except TimeoutError as error:
            raise LadderError(f"the Dask cluster at {address} has no workers. Start one with `dask worker`.") from error
        yield given | {"executor": client.get_executor(pure=False)}
