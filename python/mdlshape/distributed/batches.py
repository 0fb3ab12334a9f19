"""`Batches` that the workers of a Dask cluster hold."""

from collections.abc import Callable, Sequence
from typing import Any

from dask.delayed import Delayed
from dask.sizeof import sizeof

from .._support.arguments import Progress
from .._support.batches import Batches, Item, Result
from ..correspondence.batch import Batch
from .tasks import applied, fetched, kept, merged


class DaskBatches(Batches[Item]):
    """Batches whose `items` are tasks. The workers hold their results while this object lives."""

    def map(self, function: Callable[..., Result], *by_batch: Sequence[Any]) -> "DaskBatches[Result]":
        """Return the results as batches, which stay on the workers."""
        return DaskBatches(kept(self.tasks(function, *by_batch)), self.counts)

    def map_with_progress(
        self, function: Callable[..., Result], *by_batch: Sequence[Any], progress: Progress | None
    ) -> "DaskBatches[Result]":
        """Do as `map` does. The progress is the share of the batches that are done."""
        unheard = [None] * len(self.items)
        return DaskBatches(kept(self.tasks(function, *by_batch, unheard), progress), self.counts)

    def fetch(self, function: Callable[..., Result], *by_batch: Sequence[Any]) -> list[Result]:
        """Return the results here."""
        return fetched(self.tasks(function, *by_batch))

    def merge(
        self,
        function: Callable[..., Result],
        combine: Callable[[list[Result]], Result],
        *by_batch: Sequence[Any],
    ) -> Result:
        """Return the results as one, which are combined on the workers."""
        return merged(combine, self.tasks(function, *by_batch))

    def threads_each(self, threads: int | None) -> int:
        """Return one unless the user says otherwise, since a worker runs a task on each of its cores."""
        return threads or 1

    def tasks(self, function: Callable[..., Any], *by_batch: Sequence[Any]) -> list[Delayed]:
        """Return the tasks that call the function, without running them."""
        return [applied(function, *arguments) for arguments in zip(self.items, *by_batch, strict=True)]


# A worker spills to disk by these sizes.
@sizeof.register(Batch)
def _bytes_of_batch(batch: Batch) -> int:
    return sizeof(batch.outlines) + batch.known.positions.nbytes
