"""The image of each specimen: paired with it, read once, and checked to fit its outline."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._support.arguments import Progress
from ...errors import InputError
from ...specimens.outlines import Outlines
from ...specimens.packing import Floats
from ...specimens.pixels import check_image_size, on_image
from ...specimens.table import has_names
from .collection import ImagesLike, Picture, as_pictures
from .page import Page
from .pairing import pair
from .tracing_files import without_masks

_LEAST_INSIDE = 0.75  # of a specimen's points. The border of its image may cut it
_FEWEST_PIXELS_ACROSS = 4


class OnImage(NamedTuple):
    """A specimen's row in its set, its image, and its (n, 2) points as columns and rows of that."""

    row: int
    pixels: NDArray[Any]
    points: Floats


def specimen_pictures(images: ImagesLike | Sequence[Picture], outlines: Outlines) -> list[Picture]:
    """Return the picture of each specimen, unread. Several specimens may share one.

    It is the one that `pair` gives. A plain list of as many arrays has no names, and goes in order. So does
    a list that this has returned, such as a result's `pictures`.
    """
    given: Any = images
    if isinstance(given, list) and len(given) == len(outlines) and all(type(one) is Picture for one in given):
        return given
    pictures = as_pictures(given)
    pictures = without_masks(pictures, outlines) or pictures
    names = [picture.name for picture in pictures]
    if len(pictures) == len(outlines) and not (has_names(names) or any(each.path for each in pictures)):
        return pictures
    return [pictures[i] for i in pair(pictures, outlines)]


def on_images(
    pictures: Sequence[Picture],
    outlines: Outlines,
    channels: int | None = None,
    progress: Progress | None = None,
) -> Iterator[OnImage]:
    """Yield each specimen on its picture. Those that share one come together, and it is read once.

    All must have 1 channel or all 3: as many as a model's `channels`, if that is given.
    """
    sharing: dict[object, list[int]] = {}
    for row, picture in enumerate(pictures):
        sharing.setdefault(picture.path or id(picture.source), []).append(row)
    others = "the model's images are"
    for done, rows in enumerate(sharing.values(), 1):
        picture, specimen = pictures[rows[0]], outlines.describe(rows[0])
        try:
            pixels = pixels_of(picture)
        except InputError as error:
            raise InputError(f"the image of {specimen} cannot be used: {error}") from None
        own = pixels[0, 0].size
        if channels is None:
            channels, others = own, f"that of {specimen} is"
        if own != channels:
            raise InputError(
                f"the image of {specimen}, {picture}, is {_kind(own)}, but {others} {_kind(channels)};"
                " make them all grey or all colour"
            )
        for row in rows:
            yield OnImage(row, pixels, points_on(outlines, row, pixels.shape, picture))
        if progress:
            progress(done / len(sharing))


def _kind(channels: int) -> str:
    return "grey" if channels == 1 else "in colour"


def points_on(
    outlines: Outlines, row: int, shape: tuple[int, ...], picture: object, least_inside: float = _LEAST_INSIDE
) -> Floats:
    """Return a specimen's (n, 2) columns and rows on an image of this shape. Refuse one that does not fit."""
    check_image_size(outlines, row, shape, picture)
    points, size = on_image(outlines, row, shape[0]), np.array(shape[1::-1])
    known = points[np.isfinite(points[:, 0])]
    # A tracing along the border may stray a little over it.
    inside = (abs(known - size / 2) <= 0.51 * size + 1).all(1)
    too_small = len(known) > 1 and np.ptp(known, axis=0).max() < _FEWEST_PIXELS_ACROSS
    if too_small or inside.sum() < least_inside * len(known):
        (left, top), (right, bottom) = known.min(0), known.max(0)
        raise InputError(
            f"{outlines.describe(row)} does not fit {picture}, which is {size[0]} x {size[1]} pixels: its x"
            f" runs from {left:.4g} to {right:.4g}, and its y from {top:.4g} to {bottom:.4g}. Its points must"
            " be in the pixels of that image"
        )
    return points


@dataclass
class _Store:
    room: int
    pages: dict[Picture, Page] = field(default_factory=dict)


_store: ContextVar[_Store | None] = ContextVar("store", default=None)


@contextmanager
def decoding_once(most_bytes: int = 2**28) -> Iterator[None]:
    """Keep the first files that `page_of` reads. Each pass starts over, so the latest would never serve."""
    token = _store.set(_Store(most_bytes))
    try:
        yield
    finally:
        _store.reset(token)


def page_of(picture: Picture) -> Page:
    """Return `picture.read()`, which must not be changed."""
    if (store := _store.get()) is None or picture.path is None:
        return picture.read()
    if (page := store.pages.get(picture)) is None:
        page = picture.read()
        if page.pixels.nbytes <= store.room:
            store.pages[picture], store.room = page, store.room - page.pixels.nbytes
    return page


def pixels_of(picture: Picture) -> NDArray[Any]:
    """Return the pixels of `page_of`."""
    return page_of(picture).pixels
