"""Specimens with all else that placing their marks takes: their known landmarks and their images."""

from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Self

import numpy as np

from .._support.batches import Batches
from .._support.rows import Rows
from ..reading.images.pairing import PAIRING_COLUMNS
from ..reading.images.specimen_images import specimen_pictures
from ..specimens.joining import joined
from ..specimens.outlines import Outlines
from ..specimens.parts import UNNAMED
from .landmarks import KnownLandmarks, Landmarks, locate_landmarks
from .profiles import Images, Pictures, picked


@dataclass(frozen=True, eq=False)
class Batch:
    """Some specimens, where their known landmarks lie, and their pictures if they have any."""

    outlines: Outlines
    known: KnownLandmarks
    pictures: Pictures | None = None

    @classmethod
    def bare(cls, outlines: Outlines, landmark_curves: list[str]) -> Self:
        """Return specimens with no images, on which the landmarks of these curves are not known."""
        return cls(outlines, KnownLandmarks.unknown(len(outlines), landmark_curves))

    @classmethod
    def joined(cls, batches: list[Self]) -> Self:
        """Return several batches as one."""
        if len(batches) == 1:
            return batches[0]
        positions = np.vstack([batch.known.positions for batch in batches])
        pictures = list(chain.from_iterable(batch.pictures or () for batch in batches))
        outlines = joined([batch.outlines for batch in batches])
        return cls(outlines, batches[0].known._replace(positions=positions), pictures or None)

    def only(self, rows: Rows) -> Self:
        """Return some of the specimens, in the order of `rows`."""
        if np.array_equal(rows, np.arange(len(self.outlines))):
            return self
        known = self.known._replace(positions=self.known.positions[rows])
        return type(self)(self.outlines[rows], known, picked(self.pictures, rows))


def prepared(
    sets: Batches[Outlines],
    ends: dict[str, str],
    landmarks: Landmarks,
    images: Images,
    threads: int | None,
    landmark_curves: list[str] | None = None,
) -> Batches[Batch]:
    """Return sound specimens with the `landmarks` and `images` that `correspond` takes.

    Each landmark belongs to the curve that it lies nearest to, unless a model has `landmark_curves` already.
    """
    located = locate_landmarks(sets, ends, landmarks, threads, landmark_curves)
    return located.map(
        lambda both, pictures: Batch(both[0], both[1], pictures), _pictures_by_batch(sets, images)
    )


def _pictures_by_batch(sets: Batches[Outlines], images: Images) -> list[Pictures | None]:
    """Pair the images with the whole set, by its names. None of them is read."""
    if images is None:
        return [None] * len(sets.counts)
    # Whoever reads them may stand in another folder.
    pictures = [
        replace(picture, source=picture.path.absolute()) if picture.path else picture
        for picture in specimen_pictures(images, joined(sets.fetch(_names_alone)))
    ]
    return [pictures[first:end] for first, end in pairwise(np.cumsum([0, *sets.counts]))]


def _names_alone(outlines: Outlines) -> Outlines:
    points, offsets = np.zeros((len(outlines), 2)), np.arange(len(outlines) + 1)
    facts = {title: column for title, column in outlines.facts.items() if title in PAIRING_COLUMNS}
    parts: dict[str, str | None] = {UNNAMED: "points"}
    return Outlines(points, offsets, outlines.names, parts=parts, facts=facts, sources=outlines.sources)
