"""A Dask bag as batches: one `Outlines` for each partition, all with the same parts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from dask.bag import Bag
from dask.delayed import Delayed
from dask.sizeof import sizeof

from ..correspondence.atlas import Atlas
from ..correspondence.profiles import Images, Pictures
from ..errors import InputError
from ..reading.images.specimen_images import specimen_pictures
from ..specimens.joining import joined
from ..specimens.outlines import Outlines
from ..specimens.parts import UNNAMED, EndsLike
from ..specimens.soundness import check_parts_are_shared
from .tasks import applied, each, fetched, kept

_ENOUGH_ALIKE = 5  # specimens with the same parts, to show that these are no slip


@dataclass(frozen=True, eq=False)
class Batches:
    """Outlines that the workers hold.

    Attributes:
        tasks: Each gives an `Outlines` that is not empty.
        counts: The number of outlines in each.
        known: An empty set, with what is known of the whole, such as its `parts`, `y_down` and `sources`.
    """

    tasks: list[Delayed]
    counts: list[int]
    known: Outlines

    @classmethod
    def of(cls, bag: Bag, ends: EndsLike, fewest: int) -> "Batches":
        """Pack the partitions. Bare arrays are named by their place in the whole bag."""
        items = kept(each(list, bag.to_delayed()))
        counts = fetched(each(_count, items))
        if sum(counts) < fewest:
            raise InputError(f"the bag has {sum(counts)} outlines, and needs at least {fewest}")
        firsts = np.cumsum([0, *counts]).tolist()
        tasks = kept([applied(_packed, own, first, ends) for own, first in zip(items, firsts, strict=False)])
        examples = fetched(each(_examples, tasks))
        known, filled = joined(examples)[:0], np.flatnonzero(counts)
        tasks = [tasks[i] for i in filled]
        if any([*examples[i].parts.items()] != [*known.parts.items()] for i in filled):
            tasks = kept(each(Outlines.with_parts, tasks, known.parts))
        return cls(tasks, [counts[i] for i in filled], known)

    def check_parts(self) -> None:
        """Refuse parts that differ between specimens, as one process does."""
        if len(self.known.parts) > 1:
            try:
                check_parts_are_shared(joined(fetched(each(_skeleton, self.tasks, _ENOUGH_ALIKE))))
            except InputError:
                # The message counts the specimens, so it takes them all.
                check_parts_are_shared(joined(fetched(each(_skeleton, self.tasks, max(self.counts)))))

    def admitted(self, atlas: Atlas) -> "Batches":
        """Return the batches with the parts of an atlas. A bad specimen anywhere is refused."""
        known = replace(self.known, parts={**atlas.parts.ends})
        return replace(self, tasks=kept(each(lambda batch: atlas.admit(batch, 1), self.tasks)), known=known)

    def pictures(self, images: Images) -> list[Pictures | None]:
        """Return the pictures of each batch, unread. They are paired with the whole set, by its names."""
        if images is None:
            return [None] * len(self.tasks)
        whole = replace(joined(fetched(each(_names_alone, self.tasks))), sources=self.known.sources)
        # The workers may stand in other folders.
        pictures = [
            replace(one, source=one.path.absolute()) if one.path else one
            for one in specimen_pictures(images, whole)
        ]
        return [pictures[first:end] for first, end in pairwise(np.cumsum([0, *self.counts]))]


def _count(items: list[Any]) -> int:
    return sum(len(item) if isinstance(item, Outlines) else 1 for item in items)


def _packed(items: Iterable[Any], first: int, ends: EndsLike) -> Outlines:
    batches: list[Outlines] = []
    for whole, group in groupby(items, lambda item: isinstance(item, Outlines)):
        run = list(group)
        batches += run if whole else [Outlines.from_arrays(run, range(first, first + len(run)), ends=ends)]
        first += _count(run)
    return joined(batches)


def _examples(batch: Outlines) -> Outlines:
    """Return the first specimen, the fullest, and one with each part."""
    has = batch.counts > 0
    return batch[np.unique([0, has.sum(1).argmax(), *has.argmax(0)])] if len(batch) else batch


def _skeleton(batch: Outlines, most: int) -> Outlines:
    """Return the first specimens with each choice of parts, with one point for each part that they have."""
    has, seen, rows = batch.counts > 0, Counter[bytes](), []
    for row, choice in enumerate(map(bytes, has)):
        seen[choice] += 1
        rows += [row] * (seen[choice] <= most)
    offsets, parts = np.append(0, has[rows].cumsum()), dict.fromkeys(batch.parts, "points")
    return Outlines(np.zeros((offsets[-1], 2)), offsets, [batch.names[i] for i in rows], parts={**parts})


def _names_alone(batch: Outlines) -> Outlines:
    points, offsets = np.zeros((len(batch), 2)), np.arange(len(batch) + 1)
    facts = {title: column for title, column in batch.facts.items() if title == "image"}
    return Outlines(points, offsets, batch.names, parts={UNNAMED: "points"}, facts=facts)


# A worker spills to disk by these sizes.
@sizeof.register(Outlines)
def _bytes_of_outlines(batch: Outlines) -> int:
    return batch.points.nbytes + 100 * len(batch)
