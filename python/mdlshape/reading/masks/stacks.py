"""The reader of image files: each of their pages, slices and channels is a mask."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..._support import limits
from ...errors import Question
from ..files import stem_of
from ..images import read_pages
from ..images.page import Page, Raster
from ..notes import Note
from ..options import Options, chosen_numbers, option
from ..records import Drawn, Fault, Record, left_out
from .kinds import is_flat, mask_outlines
from .objects import EMPTY_MASK, labelled_objects
from .tracing import trace

_EMPTY_PAGES = Note("empty pages were left out")
_OTHER_CHANNELS = Note("files of other channels were left out")


def read(path: Path, options: Options) -> list[Record]:
    """Read a mask, a label image, or a stack of them."""
    lossy = path.suffix.lower() in (".jpg", ".jpeg")
    return page_outlines(read_pages(path, keep_indices=is_flat), stem_of(path), options, lossy)


def page_outlines(pages: Iterable[Page], stem: str, options: Options, lossy: bool = False) -> list[Record]:
    """Trace the pages, and name the outlines by page and, where a page has several, by label or number."""
    traced: dict[tuple[int, int], list[Drawn] | Fault] = {}
    volumes: dict[int, tuple[int, int]] = {}
    count, of_other_channels = 0, False
    for count, page in enumerate(pages, 1):
        if page.depth > 1 and not options.slices:
            raise Question(
                f"it is a volume of {page.depth} slices; pick some, such as 12, 10-14 or 'all', with"
                f" {option('slices')}",
                "slices",
            )
        if options.slices and not any(count in some for some in options.slices):
            continue
        if page.volume:
            volumes[count] = page.volume
        if page.segments:
            traced[count, 1] = _with_frame(_segments(page), page)
            continue
        channels = _channels(page, options)
        of_other_channels |= not channels
        for channel, image in channels.items():
            traced[count, channel] = _with_frame(mask_outlines(image, options, lossy), page)
    chosen_numbers(options.slices, count, "slice")
    if of_other_channels and not traced:
        return [left_out(_OTHER_CHANNELS, stem)]
    several_channels = len({channel for _, channel in traced}) > 1
    if any(len({shape.category for shape in own}) > 1 for own in traced.values() if isinstance(own, list)):
        volumes = {}  # Volumes that hold several classes are times, and no classes themselves.
    records: list[Record] = []
    for (number, channel), objects in traced.items():
        scene = f"{stem}_{number}" if count > 1 else stem
        base = f"{scene}_{channel}" if several_channels else scene
        if isinstance(objects, Fault):
            objects.tag.name = base
            is_spare = len(traced) > 1 and objects.problem == EMPTY_MASK
            records.append(left_out(_EMPTY_PAGES, base) if is_spare else objects)
            continue
        for i, shape in enumerate(objects, 1):
            shape.tag.name = base if len(objects) == 1 else f"{base}_{shape.tag.label or i}"
            shape.scene = scene
            # Channels or volumes may show a cell and its nucleus, which are not to be pooled unasked.
            if several_channels:
                shape.category = f"channel {channel}"
            elif number in volumes:
                volume, place = volumes[number]
                shape.category, shape.scene = f"volume {volume}", f"{stem}_{place}"
        records += objects
    return records


def _segments(page: Page) -> list[Drawn] | Fault:
    """Return an object for each named segment that a slice has."""
    objects = []
    for name, mask in zip(page.segments, np.moveaxis(page.pixels, 2, 0), strict=True):
        if mask.any():
            (shape,) = labelled_objects(mask, False)
            shape.category = shape.tag.label = shape.tag.pixel_value = name
            shape.is_part = len(page.segments) > 1
            objects.append(shape)
    return objects or Fault(EMPTY_MASK)


def _with_frame(objects: list[Drawn] | Fault, page: Page) -> list[Drawn] | Fault:
    if not isinstance(objects, Fault) and (page.scale or page.orientation != 1 or page.to_patient):
        frame = objects[0].frame._replace(
            scale=page.scale, orientation=page.orientation, to_patient=page.to_patient
        )
        for shape in objects:
            shape.frame = frame
            shape.tag.notes += page.notes
    return objects


def array_pages(array: Raster) -> list[Page]:
    """Return the pages of an array: one image, or a stack of them along its first axis or its last."""
    colours = array.shape[-1] if array.ndim > 2 and array.shape[-1] <= 4 else 1
    limits.at_most(limits.PIXELS, array.size // colours, "pixels", "the image")
    if array.ndim == 4:
        return [Page(image, colour=image.shape[2] in (3, 4)) for image in array]
    if array.ndim != 3:
        return [Page(array)]
    if array.shape[2] in (3, 4) and not _are_masks(array):
        return [Page(array)]
    stack = np.moveaxis(array, 2, 0) if _stacked_last(array) else array
    if len(stack) > 1 and are_shares(np.moveaxis(stack, 0, 2)):
        return [Page(np.moveaxis(stack, 0, 2), colour=False)]
    return [Page(image) for image in stack]


def _are_masks(planes: Raster) -> bool:
    """Whether three or four planes are masks, and no colours: all 0 and 1, or overlapping each other."""
    inside = planes != 0
    if (inside == inside[..., :1]).all() or (planes[inside] != planes.max()).any():
        return False
    # Matplotlib reads colours as 32-bit numbers from 0 to 1.
    if planes.max() == 1 and planes.dtype != np.float32:
        return True
    # Read as colours, masks that overlap fall into more pieces than they are.
    apart = sum(len(trace(plane, False).areas) for plane in np.moveaxis(inside, 2, 0))
    return apart < int(np.sum(trace(inside @ 2 ** np.arange(planes.shape[2]), 0).areas > 0))


def _stacked_last(array: Raster) -> bool:
    """Whether the masks lie along the last axis. An image's edges are bare, and a stack's ends are not."""
    first, middle, last = array.shape
    bare = [(ends == array.flat[0]).all() for ends in (array[[0, -1]], array[..., [0, -1]])]
    if bare[0] != bare[1] and last > 4:
        return bool(bare[0])
    return first == middle != last or 2 * last < min(first, middle)


def are_shares(channels: Raster) -> bool:
    """Whether (h, w, channels) add up to the same everywhere, as the probabilities of classes do."""
    total = channels.sum(2, dtype=np.float32)
    return bool(np.ptp(total) < 0.02 * total.max() and (channels != channels[0, 0]).any())


def _channels(page: Page, options: Options) -> dict[int, Raster]:
    """Return the images to trace, by their channels' numbers. Ask, unless all show the same objects."""
    if page.channel:
        number, count = page.channel
        if not options.channel:
            raise Question(
                f"it is one of {count} channels, in a set of files; pick one from 1 with {option('channel')}",
                "channel",
            )
        return {number: page.pixels} if number in chosen_numbers(options.channel, count, "channel") else {}
    if page.pixels.ndim != 3:
        return {1: page.pixels}
    if (
        page.colour
        and not options.channel
        and not (page.pixels.dtype.kind == "f" and are_shares(page.pixels))
    ):
        return {1: page.pixels}
    planes = dict(enumerate(np.moveaxis(page.pixels, 2, 0), 1))
    if options.channel:
        if chosen := {n: plane for n, plane in planes.items() if any(n in some for some in options.channel)}:
            return chosen
    else:
        first, *rest = [plane for plane in planes.values() if plane.min() < plane.max()] or [planes[1]]
        if all(np.array_equal(first, plane) for plane in rest):
            return {1: first}
        if len(planes) == 2 and are_shares(page.pixels):
            return {1: min(first, *rest, key=lambda plane: plane[[0, -1]].mean())}
    raise Question(
        f"it has {len(planes)} channels; pick one from 1, or 'all', with {option('channel')}", "channel"
    )
