"""The traced images as training takes them: each read once, and cut down to what training looks at."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._support.arguments import Progress
from .._support.rows import Rows, spread_rows
from ..correspondence import Correspondence
from ..correspondence.procrustes import Complexes, as_complex
from ..errors import InputError, notify
from ..reading.images.collection import Picture
from ..reading.images.grey import EVEN_MIX
from ..reading.images.specimen_images import decoding_once, page_of, points_on
from ..reading.records import Scale
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.pixels import on_image
from .images import View, halved, in_halved, search_image, side_of

_SAMPLED_IMAGES = 8  # for the colours and the spacing, which a set shares; each is read twice
_LEAST_INSIDE = 0.4  # of a tracing's marks. The border may cut an object in half, but no further
_SURROUNDINGS = 6  # radii that are kept round the objects: the widest template at a look-alike beside them
_ACROSS = 0.04  # radii from an outline to each side of it: beyond the error of a tracing
_ENOUGH_PIXELS = 250  # in a radius: the finest stage reads no more than a third of those


class TrainingOptions(NamedTuple):
    """How many altered copies to learn from, their seed, the threads, and who hears of the progress."""

    copies: int
    seed: int
    threads: int
    progress: Progress

    def between(self, first: float, last: float) -> "TrainingOptions":
        """Return the same, whose progress from 0 to 1 is reported as `first` to `last`."""
        return self._replace(progress=lambda done: self.progress(first + done * (last - first)))


class TrainingSet(NamedTuple):
    """The traced objects whose images could be read.

    Attributes:
        rows: (objects,): their rows among the tracings.
        marks: (objects, marks), in their images once the pixels are square.
        shapes: (objects, marks), in their views.
        observed: (objects, marks): false of the marks that were estimated.
        owners: (objects,): the view of each.
        mix: The weights of the channels under which the outlines show best.
        side: Of the usual pixel in metres, or NaN.
        slides: Whether `correspond` placed the marks.
    """

    rows: Rows
    marks: Complexes
    shapes: Complexes
    observed: NDArray[np.bool_]
    owners: Rows
    views: list[View]
    mix: Floats
    side: float
    parts: Parts
    slides: bool

    @property
    def is_crowded(self) -> bool:
        """Whether most images have several tracings."""
        return _is_crowded(len(self.rows), len(self.views))

    def view_of(self, which: int) -> View:
        """Return the view that shows an object."""
        return self.views[self.owners[which]]

    def beside(self, which: int) -> Complexes:
        """Return the shapes in that view."""
        return self.shapes[self.owners == self.owners[which]]


@decoding_once()
def read_training_set(pictures: Sequence[Picture], result: Correspondence) -> TrainingSet:
    """Read the picture of each specimen. Files that cannot be read are named and left out."""
    marks, observed = result.outlines.with_marks(result.marks, result.parts), ~result.missing
    sharing: dict[int, list[int]] = {}
    for row, picture in enumerate(pictures):
        sharing.setdefault(id(picture), []).append(row)
    steps, sides = [], []
    for row in spread_rows(len(pictures), _SAMPLED_IMAGES):
        with suppress(InputError):
            page = page_of(pictures[row])
            sides.append(side_of(_scale(marks, row) or page.scale))
            if page.pixels.ndim == 3:
                steps.append(_colour_steps(page.pixels, as_complex(on_image(marks, row, len(page.pixels)))))
    mix, side = _best_mix(steps), float(np.median([side for side in sides if side > 0] or np.nan))

    kept, squared, shapes, owners = [], [], [], []
    views: list[View] = []
    for rows in sharing.values():
        picture = pictures[rows[0]]
        try:
            page = page_of(picture)
        except InputError as error:
            if not picture.path:
                raise
            notify(f"left out {error}")
            continue
        image = search_image(picture, page.pixels, _scale(marks, rows[0]) or page.scale, mix, side)
        own = image.from_pixels(np.array([_on_image(marks, row, page.pixels.shape, picture) for row in rows]))
        centres, radii = own.mean(1), own.std(1)
        reach = abs(centres - centres.mean()).max() + _SURROUNDINGS * radii.max()
        view = image.view(centres.mean(), reach, hues=_is_crowded(len(pictures), len(sharing)))
        squared.append(own)
        own = own + view.origin
        while own.std(1).min() >= _ENOUGH_PIXELS and min(view.grey.shape) >= 16:
            view, own = halved(view), in_halved(own)
        kept += rows
        owners += [len(views)] * len(rows)
        shapes.append(own)
        views.append(view)
    if len(kept) < 2:
        raise InputError(f"training needs at least 2 traced images, but has {len(kept)}")
    objects = np.array(kept), np.vstack(squared), np.vstack(shapes), observed[kept], np.array(owners)
    slides = result.placer.slides and bool(result.parts.curves)
    return TrainingSet(*objects, views, mix, side, result.parts, slides)


def _is_crowded(objects: int, images: int) -> bool:
    # Half way between one in each and two, so that a stray second tracing does not count.
    return objects > 1.5 * images


def _scale(marks: Outlines, row: int) -> Scale | None:
    """Return the spacing that the tracing was read with, which may be the user's word against the image's."""
    x, y = marks.frames.spacings[row].tolist()
    if x == y == 1:
        return None
    return Scale(x, y, None if marks.frames.unscaled[row] else marks.unit)


def _on_image(marks: Outlines, row: int, size: tuple[int, ...], picture: Picture) -> Complexes:
    shape = as_complex(points_on(marks, row, size, picture, _LEAST_INSIDE))
    if not 2 <= shape.std() <= 2 * max(size[:2]):
        raise InputError(
            f"{marks.describe(row)} is far too small or large for {picture} to be x, y in pixels"
        )
    return shape


def _colour_steps(image: NDArray[Any], shape: Complexes) -> Floats:
    """Return (marks, channels): how an image changes across an outline at each mark."""
    across = 1j * _ACROSS * shape.std() * np.exp(1j * np.angle(np.gradient(shape)))
    sides = np.rint([shape + across, shape - across])
    rows, columns = sides.imag.clip(0, image.shape[0] - 1), sides.real.clip(0, image.shape[1] - 1)
    colours = np.nan_to_num(image[rows.astype(int), columns.astype(int)].astype(float), posinf=0, neginf=0)
    steps = colours[0] - colours[1]
    return steps / (abs(steps).max() or 1)


def _best_mix(steps: list[Floats]) -> Floats:
    """Return the weights of the channels that make the most of some images' `_colour_steps`."""
    steps = [step for step in steps if step.shape == steps[0].shape]
    if not any(step.any() for step in steps):
        return EVEN_MIX
    mix = np.linalg.svd(np.concatenate(steps), full_matrices=False).Vh[0]
    return mix / np.copysign(abs(mix).sum(), mix.sum())
