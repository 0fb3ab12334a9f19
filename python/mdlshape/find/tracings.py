"""What users trace: marks, outlines or masks, paired with their images and brought into correspondence."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import reading
from ..correspondence import Correspondence, correspond
from ..correspondence.given import given_marks
from ..correspondence.mark_counts import MarkCounts
from ..correspondence.procrustes import Complexes, as_complex
from ..errors import InputError, listed, notify
from ..reading.constants import READERS
from ..reading.digitised import COLUMN as DIGITISED
from ..reading.files import find_files
from ..reading.images import SUFFIXES
from ..reading.images.collection import Picture
from ..reading.images.pairing import ImagesLacking, pair
from ..reading.images.tracing_files import masks_among, without_masks
from ..reading.options import option
from ..specimens.ends import choose_ends
from ..specimens.outlines import Outlines, as_outlines
from ..specimens.packing import Floats
from ..specimens.parts import EndsLike, Parts
from .shape_prior import MOST_MARKS


def read_tracings(files: Any, **options: Any) -> Outlines:
    """Read outlines to lay on images, named after their images where the files say."""
    with suppress(InputError):
        if not isinstance(files, Mapping) and all(
            file.suffix.lower() == ".tps" for file in find_files(files, [".tps"])
        ):
            options.setdefault("name_column", "IMAGE")
    outlines = reading.read_outlines(files, **options)
    # A finder must not learn from its own guesses.
    if (guessed := np.isin(outlines.facts.get(DIGITISED, []), ["found"])).any():
        notify(f"a finder's proposals that have not been checked were passed over: {guessed.sum():,} of them")
        return outlines[~guessed]
    return outlines


def read_tracings_of(images: Any, files: Any, **options: Any) -> Outlines:
    """Read the tracings of some images. If one folder holds both, its images are not read as masks."""
    given = [files] if isinstance(files, str | os.PathLike) else list(files)
    is_folder = isinstance(images, str | os.PathLike) and Path(images).is_dir()
    if is_folder and any(Path(one).resolve() == Path(images).resolve() for one in given):
        pictures = {file.resolve() for file in find_files(images, SUFFIXES)}
        shown = pictures.difference(masks_among(sorted(pictures)))
        files = [file for file in find_files(given, READERS) if file.resolve() not in shown] or files
    return read_tracings(files, **options)


def as_tracings(source: Any, ends: EndsLike = None) -> Outlines:
    """Return the outlines in files, in masks, or in arrays of points. An image may have a list of them."""
    if isinstance(source, str | os.PathLike):
        return read_tracings(source, **({} if ends is None else {"ends": ends}))
    items = list(source.values()) if isinstance(source, Mapping) else source
    if not isinstance(source, Outlines) and isinstance(items, Sequence | np.ndarray) and len(items):
        named = source if isinstance(source, Mapping) else dict(enumerate(items))
        if all(isinstance(item, str | os.PathLike) for item in items):
            return read_tracings(source)
        if all(
            isinstance(item, np.ndarray) and item.ndim >= 2 and item.shape[1] >= 8 for item in items
        ) and not _are_objects(items[0]):
            return reading.read_masks({str(name): mask for name, mask in named.items()})
        if all(map(_are_objects, items)):
            source = {f"{name}_{i}": one for name, some in named.items() for i, one in enumerate(some, 1)}
    return as_outlines(source, ends)


def owners_of(source: Any, pictures: list[Picture], outlines: Outlines, in_order: bool = False) -> list[int]:
    """Return the picture of each outline that `as_tracings` made of a source."""
    is_listed = isinstance(source, list | tuple | np.ndarray) and not outlines.sources
    # Then the outlines are named after their places in the list.
    if is_listed and len(source) == len(pictures):
        return pair([Picture(str(i), None) for i in range(len(pictures))], outlines)
    return pair(pictures, outlines, in_order)


def paired(
    source: Any, pictures: list[Picture], outlines: Outlines, in_order: bool, skip_bad: bool
) -> tuple[Outlines, list[Picture]]:
    """Return the outlines and the picture of each. `skip_bad` leaves out those whose image is absent."""
    images = without_masks(pictures, outlines)
    if not images:
        raise InputError(
            f"the images, {listed([picture.name for picture in pictures], 3)}, are the masks themselves; give"
            " the images that they were drawn on"
        )
    try:
        return outlines, [images[i] for i in owners_of(source, images, outlines, in_order)]
    except ImagesLacking as error:
        if len(error.rows) in (0, len(outlines)):
            raise
        if not skip_bad:
            raise InputError(
                f"{error}. To skip the tracings that have no image, give {option('skip_bad')}"
            ) from None
        notify(
            f"left out the tracings that have no image: {listed([outlines.names[row] for row in error.rows])}"
        )
        outlines = outlines[np.delete(np.arange(len(outlines)), error.rows)]
    return outlines, [images[i] for i in pair(images, outlines)]


def with_parts_of(outlines: Outlines, marks: Floats, parts: Parts) -> Outlines:
    """Return a set with (specimens, marks, 2) points in these parts, and with their names and links."""
    names = {part.name: parts.names_of(range(part.marks.start, part.marks.stop)) for part in parts.each}
    named = {
        part.name: names[part.name]
        for part in parts.each
        if not part.is_curve and len(names[part.name]) == part.size
    }
    links = [(parts.mark_names[one], parts.mark_names[other]) for one, other in parts.links]
    return replace(outlines.with_marks(marks, parts), point_names=named, links=links)


def in_order_of(parts: Parts, outlines: Outlines) -> Outlines:
    """Return tracings with their parts in a finder's order, if they have the same names."""
    if set(outlines.parts) != set(parts):
        return outlines
    return outlines.with_parts({name: outlines.parts[name] for name in parts})


def corresponding(
    outlines: Outlines, ends: EndsLike, n_marks: MarkCounts, corresponds: bool | None, threads: int
) -> Correspondence:
    """Return marks that correspond. `corresponds=None` asks whether the points do already."""
    ends = choose_ends(outlines, ends)
    counts, usual = outlines.counts, [outlines.point_count(name) for name in ends]
    odd = np.argwhere((counts != usual) & (counts > 0))
    if corresponds and len(odd):
        row, column = odd[0]
        raise InputError(
            f"{outlines.describe(row, [*ends][column])} has {counts[row, column]} marks, but most have"
            f" {usual[column]}"
        )
    if corresponds is None and not len(odd) and sum(usual) <= MOST_MARKS:
        whole = outlines[np.flatnonzero(counts.all(1))]
        corresponds = _are_in_step(
            as_complex(whole.points).reshape(len(whole), sum(usual)), Parts(ends, usual)
        )
        if not corresponds:
            notify(
                "the outlines have equally many points, but start or run differently, so they get new marks"
            )
    return given_marks(outlines, ends) if corresponds else correspond(outlines, ends, n_marks, threads)


def _are_objects(item: Any) -> bool:
    """Whether it is a list of specimens, and not one specimen or a mask."""
    if isinstance(item, np.ndarray):
        return item.ndim == 3 and item.shape[1] > 1 and item.shape[2] == 2
    if not isinstance(item, list | tuple):
        return False
    return not item or isinstance(item[0], Mapping) or (np.shape(item[0])[1:] == (2,) and len(item[0]) > 1)


def _are_in_step(shapes: Complexes, parts: Parts) -> bool:
    """Whether next to no curve would be far more like its neighbour's from another start, or backwards."""
    shapes = np.nan_to_num(shapes - np.nanmean(shapes, 1, keepdims=True))
    turns = np.exp(1j * np.angle((shapes.conj() * np.roll(shapes, 1, axis=0)).sum(1, keepdims=True)))
    # A stray fits twice as well another way, and by more than noise, which is larger with several parts.
    strays, noise = 0.0, 1e-3 if len(parts) == 1 else 0.05
    for part in parts.curves if len(shapes) else ():
        lines = shapes[:, part.marks] - shapes[:, part.marks].mean(1, keepdims=True)
        lines /= np.linalg.norm(lines, axis=1, keepdims=True).clip(1e-300)
        others = np.fft.fft(np.roll(lines, 1, axis=0)).conj()
        likeness = np.fft.ifft(np.fft.fft([lines, lines[:, ::-1]]) * others)
        # A curve may turn by itself only if it is all there is.
        misfits = 1 - abs(likeness) ** 2 if len(parts) == 1 else 2 - 2 * (likeness * turns).real
        best = misfits[..., : None if part.closed else 1].min(axis=(0, 2))
        strays = max(strays, np.mean(misfits[0, :, 0] > 2 * best + noise))
    return bool(strays <= 0.1)  # Nearly round outlines give a few by chance.
