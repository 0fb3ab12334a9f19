"""Projecting new specimens on a fitted shape model, which gives them its marks and their scores."""

from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Self

import numpy as np

from .._support.arguments import Progress
from .._support.batches import Batches
from ..correspondence.atlas import Atlas
from ..correspondence.batch import Batch, prepared
from ..correspondence.configurations import Configurations
from ..correspondence.landmarks import Landmarks
from ..correspondence.notices import give_notices
from ..correspondence.outliers import flagged
from ..correspondence.profiles import Images
from ..correspondence.sampling import sample_rows, sampling_keys
from ..errors import InputError, listed, notify
from ..specimens.joining import joined
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from .modes import Modes

_WITNESSES_OF_Y = 32
"""How many outlines are tried both ways up, where files do not say which way y points."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Projection(Configurations):
    """New specimens with the model's marks on them, and their scores. See `Configurations` for the marks.

    Attributes:
        modes: The model's.
        upside_down: Whether y points the other way than in the model's outlines.
    """

    modes: Modes
    upside_down: bool = False

    @classmethod
    def of(cls, specimens: Configurations, modes: Modes) -> Self:
        """Return a new projection of specimens that have a model's marks already."""
        own = {field.name: getattr(specimens, field.name) for field in fields(Configurations)}
        return cls(
            **own, modes=modes, upside_down=isinstance(specimens, Projection) and specimens.upside_down
        )

    @cached_property
    def scores(self) -> Floats:
        """(specimens, modes)."""
        return self.modes.scores(self.aligned)

    def modelled_marks(self) -> Floats:
        """Return (specimens, marks, 2): the marks as they are modelled, with y pointing as in the model."""
        return super().modelled_marks() * [1, -1] if self.upside_down else super().modelled_marks()


def project(
    sets: Batches[Outlines],
    atlas: Atlas,
    modes: Modes,
    landmarks: Landmarks,
    images: Images,
    threads: int | None,
    progress: Progress | None,
) -> Batches[Projection]:
    """Give marks and flags to each specimen that the atlas has admitted, by itself."""
    threads = sets.threads_each(threads)
    if sets.merge(partial(_y_is_in_doubt, atlas), any):
        y_down = _settle_y(sets, atlas, modes, threads)
        sets = sets.map(lambda outlines: outlines.with_y_down(y_down))
    batches = prepared(sets, atlas.parts.ends, landmarks, images, threads, atlas.placer.landmark_curves)
    projections = batches.map_with_progress(partial(_projected, atlas, modes, threads), progress=progress)
    give_notices(projections)
    return projections


def _projected(
    atlas: Atlas, modes: Modes, threads: int, batch: Batch, progress: Progress | None
) -> Projection:
    positions, marks, flags = atlas.mark(batch, threads, progress)
    projection = Projection(
        outlines=batch.outlines,
        parts=atlas.parts,
        positions=positions,
        marks=marks,
        flags=flags,
        landmark_marks=atlas.landmark_marks,
        pinned_marks=atlas.pinned_marks,
        reference=atlas.procrustes_mean,
        modes=modes,
        upside_down=atlas.is_upside_down(batch.outlines),
    )
    return flagged(projection, atlas.envelope)


def _y_is_in_doubt(atlas: Atlas, outlines: Outlines) -> bool:
    """Return whether files do not say which way y points, and it matters. Arrays are taken as they come."""
    silent = bool(outlines.sources) and outlines.y_down is None
    return silent and atlas.y_down is not None and not atlas.placer.settings.get("reflect")


def _settle_y(sets: Batches[Outlines], atlas: Atlas, modes: Modes, threads: int) -> bool:
    """Return whether y points down, if the shapes lie clearly nearer to the model one way than the other."""
    counts = {part.name: part.size for part in atlas.parts.each}
    rows, _ = sample_rows(
        sets, lambda own: sampling_keys(own, atlas.parts.ends, counts, threads), _WITNESSES_OF_Y
    )
    few = joined(sets.fetch(Outlines.__getitem__, rows))

    def squared_distances(y_down: bool) -> Floats:
        batch = Batch.bare(few.with_y_down(y_down), atlas.placer.landmark_curves)
        return ((_projected(atlas, modes, threads, batch, None).aligned - modes.mean) ** 2).sum((1, 2))

    up, down = squared_distances(False), squared_distances(True)
    # Of a symmetric kind of shape, the mirror image is as near as the original, give or take the variance.
    gain = np.median(up - down)
    if abs(gain) <= max(modes.total * (0.25 + 2 / np.sqrt(len(few))), 0.25 * np.median(up + down)):
        raise InputError(
            f"y points {'down' if atlas.y_down else 'up'} in the model, but"
            f" {listed(few.sources, 1)} does not say, and the shapes could be read either way;"
            " give 'up' or 'down' with y_axis= (--y-axis)"
        )
    notify(f"y was taken to point {'down' if gain > 0 else 'up'}, since the shapes fit the model only so")
    return bool(gain > 0)
