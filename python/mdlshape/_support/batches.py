"""A set in batches, and the few ways in which the pipeline works on those."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from .arguments import Progress, part_of, thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batches(Generic[Item]):
    """Batches in this process, worked on by a plain map. `distributed.DaskBatches` has them on a cluster.

    Each method calls a function on every batch, with its item of each sequence in `by_batch` as well.

    Attributes:
        items: The batches, or whatever stands for them.
        counts: The number of specimens in each.
    """

    def __init__(self, items: Sequence[Any], counts: Sequence[int]) -> None:
        self.items, self.counts = list(items), list(counts)

    @classmethod
    def whole(cls, batch: Item, count: int) -> "Batches[Item]":
        """Return a set of so many specimens as one batch."""
        return cls([batch], [count])

    def map(self, function: Callable[..., Result], *by_batch: Sequence[Any]) -> "Batches[Result]":
        """Return the results as batches, which stay where they were made."""
        return Batches(self.fetch(function, *by_batch), self.counts)

    def map_with_progress(
        self, function: Callable[..., Result], *by_batch: Sequence[Any], progress: Progress | None
    ) -> "Batches[Result]":
        """Do as `map` does, for long work. The function's last argument is its own progress, or None."""
        count = len(self.items)
        shares = [part_of(progress, done / count, (done + 1) / count) for done in range(count)]
        return self.map(function, *by_batch, shares)

    def fetch(self, function: Callable[..., Result], *by_batch: Sequence[Any]) -> list[Result]:
        """Return the results here."""
        return [function(*arguments) for arguments in zip(self.items, *by_batch, strict=True)]

    def merge(
        self,
        function: Callable[..., Result],
        combine: Callable[[list[Result]], Result],
        *by_batch: Sequence[Any],
    ) -> Result:
        """Return the results as one. `combine` may be given them a few at a time, in their order."""
        results = self.fetch(function, *by_batch)
        return results[0] if len(results) == 1 else combine(results)

    def sum(self, function: Callable[..., Any]) -> Any:
        """Return the sum, item by item, of results that are tuples of numbers and arrays."""
        return self.merge(function, _added)

    def threads_each(self, threads: int | None) -> int:
        """Return how many threads the work on one batch is to use."""
        return thread_count(threads)

    @property
    def total(self) -> int:
        """The number of specimens."""
        return sum(self.counts)


def _added(results: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    return tuple(map(sum, zip(*results, strict=True)))
