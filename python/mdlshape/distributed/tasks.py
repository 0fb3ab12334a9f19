"""Running tasks on whichever scheduler Dask has been given.

Nothing is scattered: all that a worker holds can be made again from the input if the worker is lost.
No graph is optimised: there is nothing to cull, and looking takes the square of the number of partitions.
"""

from collections.abc import Callable, Sequence
from operator import getitem
from typing import Any
from uuid import uuid4

import dask
from dask.delayed import Delayed, delayed
from distributed import as_completed, futures_of

from .._support.arguments import Progress
from ..errors import collected_notices, notify

_FAN_IN = 16
_MOST_NOTICES = 100


def applied(function: Callable[..., Any], task: Delayed, *arguments: Any) -> Delayed:
    """Return the task that calls a function with another task's result and further arguments.

    These travel inside it. As dependencies they would draw the task, and its partition, to other workers.
    """
    name = getattr(function, "func", function).__name__  # A partial has none of its own.
    key = f"{name.strip('_<>')}-{uuid4().hex}"
    return delayed(lambda result: function(result, *arguments))(task, dask_key_name=key)


def each(function: Callable[..., Any], tasks: Sequence[Delayed], *arguments: Any) -> list[Delayed]:
    """Return the function `applied` to each task."""
    return [applied(function, task, *arguments) for task in tasks]


def together(*tasks: Delayed) -> Delayed:
    """Return the task that lists these results. Given a list of tasks, Dask lets go of the kept ones."""
    return delayed(lambda *results: list(results))(*tasks)


def kept(tasks: Sequence[Delayed], progress: Progress | None = None) -> list[Delayed]:
    """Run the tasks and leave their results on the workers. The first error is raised at once."""
    results = list(dask.persist(*tasks, optimize_graph=False))
    futures = futures_of(results)
    for done, future in enumerate(as_completed(futures) if futures else (), 1):
        if future.status in ("error", "cancelled"):
            future.result()
        if progress:
            progress(done / len(futures))
    return results


def fetched(tasks: Sequence[Delayed]) -> list[Any]:
    """Run the tasks and bring their results here."""
    return list(dask.compute(*tasks, optimize_graph=False))


def merged(merge: Callable[[list[Any]], Any], tasks: Sequence[Delayed]) -> Any:
    """Return the results merged on the workers, in a tree whose shape depends on their number alone."""
    while len(tasks) > 1:
        tasks = [delayed(merge)(together(*tasks[i : i + _FAN_IN])) for i in range(0, len(tasks), _FAN_IN)]
    return fetched(tasks)[0]


def with_notices(function: Callable[..., Any], *arguments: Any) -> tuple[Any, list[str]]:
    """Return a function's result and its notices, which would otherwise end in a worker's log."""
    with collected_notices() as notices:
        return function(*arguments), notices


def noticed(tasks: Sequence[Delayed]) -> list[Delayed]:
    """Run tasks of `with_notices`, give their notices here, and keep their results on the workers."""
    both = kept(tasks)
    notices, more = merged(_first_notices, each(lambda pair: _first_notices([(pair[1], 0)]), both))
    for notice in notices:
        notify(notice)
    if more:
        notify(f"{more:,} more notices were left out")
    return kept(each(getitem, both, 0))


def _first_notices(lists: list[tuple[list[str], int]]) -> tuple[list[str], int]:
    notices = list(dict.fromkeys(notice for some, _ in lists for notice in some))
    return notices[:_MOST_NOTICES], len(notices[_MOST_NOTICES:]) + sum(more for _, more in lists)
