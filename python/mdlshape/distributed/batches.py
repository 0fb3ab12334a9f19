"""A Dask bag as batches: one `Outlines` for each partition, all with the same parts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress, groupby, pairwise
from typing import Any

import numpy as np
from dask.bag import Bag
from dask.delayed import Delayed
from dask.sizeof import sizeof

from ..correspondence.atlas import Atlas
from ..correspondence.profiles import Images, Pictures
from ..errors import InputError
from ..reading.images.specimen_images import specimen_pictures
from ..specimens.outlines import ARRAYS_BY_OUTLINE, Outlines
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED, EndsLike
from ..specimens.soundness import check_parts_are_shared
from ..specimens.table import stacked_facts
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


def joined(batches: list[Outlines], points: Floats | None = None) -> Outlines:
    """Return several sets as one. Their `points` may have been joined already."""
    sources = tuple(dict.fromkeys(file for batch in batches for file in batch.sources))
    batches = [batch for batch in batches if len(batch)]
    if len(batches) < 2 and points is None:
        return replace(batches[0] if batches else Outlines.from_arrays([]), sources=sources)
    agreed = _agreed(batches)
    batches = [batch.with_parts(agreed["parts"]) for batch in batches]
    labels = [label for batch in batches for label in batch.labels or [""] * len(batch)]
    return Outlines(
        np.concatenate([batch.points for batch in batches]) if points is None else points,
        np.concatenate([[0], *(np.diff(batch.offsets) for batch in batches)]).cumsum(),
        [name for batch in batches for name in batch.names],
        labels=labels if any(labels) else None,
        sources=sources,
        **{field: _stacked(batches, field) for field in ARRAYS_BY_OUTLINE},
        facts=stacked_facts([batch.facts for batch in batches], [*map(len, batches)]),
        **agreed,
    )


def _stacked(batches: list[Outlines], field: str) -> Any:
    arrays = [getattr(batch, field) for batch in batches]
    shapes = {array.shape[1:] for array in arrays if array is not None}
    if len(shapes) != 1:
        return None
    blanks = (np.full((len(batch), *min(shapes)), ARRAYS_BY_OUTLINE[field]) for batch in batches)
    return np.concatenate([blank if a is None else a for a, blank in zip(arrays, blanks, strict=True)])


def _agreed(batches: list[Outlines]) -> dict[str, Any]:
    closed, y_down = {batch.closed for batch in batches}, {batch.y_down for batch in batches}
    if len(y_down) > 1:
        raise InputError(
            "the bag's outlines differ in which way y points, or only some say, so they might be pooled as"
            " mirror images; read them together with mdlshape.distributed.read_bag"
        )
    if len(units := {batch.unit for batch in batches}) > 1:
        raise InputError("the bag's outlines differ in unit; read them with mdlshape.distributed.read_bag")
    return {
        "parts": _all_parts(batches),
        "unit": units.pop(),
        "closed": closed.pop() if len(closed) == 1 else None,
        "y_down": y_down.pop(),
    }


def _all_parts(batches: list[Outlines]) -> dict[str, str | None]:
    """Return the parts in the fullest specimen's order, with any ends on which their owners agree."""
    plain = [list(batch.parts) == [UNNAMED] for batch in batches]
    if any(plain) and any(UNNAMED not in batch.parts for batch in batches):
        raise InputError(
            f"specimen {batches[plain.index(False)].names[0]!r} is a mapping of parts, but"
            f" {batches[plain.index(True)].names[0]!r} is not"
        )
    fullest = max(batches, key=lambda batch: np.count_nonzero(batch.counts, axis=1).max())
    kinds: dict[str, set[str | None]] = {name: set() for batch in (fullest, *batches) for name in batch.parts}
    for batch in batches:
        for name in compress(batch.parts, batch.counts.sum(0)):
            kinds[name].add(batch.parts[name])
    return {name: own.pop() if len(own) == 1 else None for name, own in kinds.items()}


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
