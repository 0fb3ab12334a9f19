"""The command line's connection to a scheduler, whose failures become one line."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from distributed import Client, KilledWorker

from .. import _core
from ..errors import InputError, notify


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Send the block's tasks to the scheduler at this address. Dask's own settings give timeouts and TLS."""
    # Dask logs tracebacks of what is reported here, some of them as late as the process's exit.
    for name in ("asyncio", "distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        with _client(address) as client:
            _check_workers(client)
            yield
    except KilledWorker:
        raise InputError("workers died again and again on one task; they may need more memory") from None
    except (CancelledError, OSError) as error:
        raise InputError(f"the work on the cluster at {address} was broken off: {error}") from None


def _client(address: str) -> Client:
    if not address.strip():
        raise InputError("the scheduler's address is empty; it looks like tcp://HOST:8786")
    try:
        return Client(address)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _check_workers(client: Client) -> None:
    try:
        versions = {client.run_on_scheduler(_version), *(workers := client.run(_version)).values()}
    except ImportError as error:
        raise InputError(f"the scheduler and every worker need mdlshape installed: {error}") from None
    if others := versions - {_version()}:
        raise InputError(f"this is mdlshape {_version()}, but the cluster has {', '.join(sorted(others))}")
    if not workers:
        notify("the cluster has no workers yet; waiting for one")


def _version() -> str:
    return _core.__version__
