"""What users trace: marks, outlines or masks, paired with their images and brought into correspondence."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from .. import reading
from ..correspondence import Correspondence, correspond
from ..correspondence.given import given_marks
from ..correspondence.mark_counts import MarkCounts
from ..correspondence.procrustes import Complexes, as_complex
from ..errors import InputError, notify
from ..reading.digitised import COLUMN as DIGITISED
from ..reading.files import find_files
from ..reading.images.collection import Picture
from ..reading.images.pairing import pair
from ..specimens.ends import choose_ends
from ..specimens.outlines import Outlines, as_outlines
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
    for row, column in odd[:1] if corresponds else ():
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
    return isinstance(item, list | tuple) and all(
        isinstance(one, Mapping) or (np.shape(one)[1:] == (2,) and len(one) > 1) for one in item[:1]
    )


def _are_in_step(shapes: Complexes, parts: Parts) -> bool:
    """Whether next to no curve would be far more like its neighbour's from another start, or backwards."""
    shapes = np.nan_to_num(shapes - np.nanmean(shapes, 1, keepdims=True))
    turns = np.exp(1j * np.angle((shapes.conj() * np.roll(shapes, 1, axis=0)).sum(1, keepdims=True)))
    strays = 0.0
    for part in parts.curves if len(shapes) else ():
        lines = shapes[:, part.marks] - shapes[:, part.marks].mean(1, keepdims=True)
        lines /= np.linalg.norm(lines, axis=1, keepdims=True).clip(1e-300)
        others = np.fft.fft(np.roll(lines, 1, axis=0)).conj()
        likeness = np.fft.ifft(np.fft.fft([lines, lines[:, ::-1]]) * others)
        # A curve may turn by itself only if it is all there is.
        misfits = 1 - abs(likeness) ** 2 if len(parts) == 1 else 2 - 2 * (likeness * turns).real
        best = misfits[..., : None if part.closed else 1].min(axis=(0, 2))
        strays = max(strays, np.mean(misfits[0, :, 0] > 2 * best + (1e-3 if len(parts) == 1 else 0.05)))
    return bool(strays <= 0.1)
