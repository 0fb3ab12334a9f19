"""Reading the rough marks, boxes and clicks that users give as hints, and pairing them with their images."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from .._support.arguments import one_of
from ..correspondence.procrustes import Complexes, as_complex, as_xy
from ..errors import InputError
from ..reading.images.collection import Picture
from ..reading.images.laying import as_seen
from ..reading.images.pairing import pair
from ..reading.tables import hint_rows
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.pixels import check_image_size, on_image
from .geometry import box_round
from .hints import DETECTORS, Hint
from .tracings import as_tracings, in_order_of, owners_of

_FARTHEST = 1e7  # pixels, beyond which single precision no longer tells one from the next


class GivenHints:
    """The hints for each picture. `runs` are the pictures that are tracked; the rest is as in `locate`.

    Attributes:
        own: For each picture that has hints, their (n, 2) points or their rows among some outlines.
        detector: The name of a detector whose places serve as hints, or None.
    """

    def __init__(self, pictures: list[Picture], runs: list[range], parts: Parts, **hints: Any) -> None:
        given = {kind: source for kind, source in hints.items() if source is not None}
        if len(given) > 1:
            raise InputError(f"give {' or '.join([*given][:2])}, not both")
        self.kind, source = next(iter(given.items()), ("", ()))
        source = read_hints(self.kind, source, parts)
        self.pictures, self.detector = pictures, source if isinstance(source, str) else None
        self.outlines: Outlines | None = None
        self.own: dict[int, list[Any]] = {}
        if not given or self.detector:
            return
        is_listed = isinstance(source, list | tuple | np.ndarray)
        is_by_run = is_listed and len(source) == len(runs)
        places = [run.start for run in runs] if is_by_run else [*range(len(pictures))]
        targets = [pictures[i] for i in places]
        if not is_listed:  # A hint that is named after a stack is for its first page.
            firsts = [run.start for run in runs if pictures[run.start].page is not None and len(run) > 1]
            targets += [Picture(pictures[i].name.rpartition("_")[0], pictures[i].source) for i in firsts]
            places += firsts

        items: Iterable[Any]
        if self.kind == "start" and _is_plain(source, (len(targets), parts.mark_count, 2)):
            items = source
        elif self.kind == "start" or isinstance(source, Outlines):
            self.outlines = _checked_starts(as_tracings(source), parts) if self.kind == "start" else source
            places = [places[i] for i in owners_of(source, targets, self.outlines)]
            self.outlines = as_seen(self.outlines, [pictures[i] for i in places])
            items = range(len(places))
        else:
            if isinstance(source, Mapping):
                named = Outlines.from_arrays(np.zeros((len(source), 1, 2)), source, ends="points")
                places, source = [places[i] for i in pair(targets, named)], list(source.values())
            elif not is_listed or len(source) != len(places):
                what = "name a detector, or give points" if self.kind == "near" else "give a box"
                raise InputError(f"{self.kind} must {what} for each of the {len(pictures)} images")
            each = [self._points(item, pictures[place]) for place, item in zip(places, source, strict=True)]
            places, items = np.repeat(places, [*map(len, each)]).tolist(), chain(*each)
        for place, item in zip(places, items, strict=True):
            self.own.setdefault(place, []).append(item)

    def take_boxes(self, outlines: Outlines, places: list[int]) -> None:
        """Take the bounding box of each outline as a hint for the picture in that place."""
        self.kind, self.outlines = "boxes", outlines
        for row, place in enumerate(places):
            self.own.setdefault(place, []).append(row)

    def on(self, which: int, size: tuple[int, ...], squared: Callable[[Complexes], Complexes]) -> list[Hint]:
        """Return those of a picture of this size, once its pixels are square. All its clicks make one."""
        picture, each = self.pictures[which], []
        for item in self.own.get(which, ()):
            if self.outlines is not None:
                check_image_size(self.outlines, item, size, picture)
                item = on_image(self.outlines, item, size[0])
                if self.kind == "boxes":  # A missing landmark bounds nothing.
                    item = item[np.isfinite(item[:, 0])]
            each.append(squared(as_complex(item)))
        if self.kind == "near" and each:
            hints = [Hint(places=np.hstack(each))]
        else:
            hints = [Hint(points) if self.kind == "start" else Hint(box=box_round(points)) for points in each]
        for hint in hints:
            is_large_enough = hint.radius >= 0.5 or len(hint.places)
            if not (is_large_enough and abs(hint.anchors).max() + hint.radius < _FARTHEST):
                raise InputError(
                    f"what {self.kind} gives for {picture} is NaN, too small or too far out to be x, y in"
                    " pixels"
                )
        return hints

    def _points(self, item: Any, picture: Picture) -> Floats:
        """Return (hints, 1, 2) clicks, or (hints, 2, 2) corners of boxes."""
        corners = 1 if self.kind == "near" else 2
        with suppress(TypeError, ValueError):
            values = np.array([] if item is None else item, ndmin=1)
            values = as_xy(values) if values.dtype == complex else values.astype(float)
            if not values.size or values.shape[-1] in (2, 2 * corners):
                return values.reshape(-1, corners, 2)
        what = "x, y points" if self.kind == "near" else "left, top, right, bottom"
        raise InputError(f"{self.kind} for {picture} must be {what}, not {item!r:.60}")


def read_hints(kind: str, source: Any, parts: Parts) -> Any:
    """Return the hints in a file, folder or pattern, and any others as they are."""
    if not isinstance(source, str | os.PathLike) or (kind == "near" and source in DETECTORS):
        return source
    if kind == "near" and str(source).isalpha() and not Path(source).exists():
        one_of("near", source, DETECTORS)
    if kind != "start" and Path(source).suffix.lower() in hint_rows.SUFFIXES and Path(source).is_file():
        return hint_rows.hint_rows(Path(source), kind == "boxes")
    return as_tracings(source, "points" if kind != "start" else parts.ends if len(parts) > 1 else None)


def _checked_starts(starts: Outlines, parts: Parts) -> Outlines:
    starts = in_order_of(parts, starts)
    counts = starts.counts.sum(1)
    if (counts != parts.mark_count).any():
        i = int(np.argmax(counts != parts.mark_count))
        raise InputError(
            f"the start {starts.names[i]!r} has {counts[i]} marks, but the finder has {parts.mark_count}"
        )
    return starts


def _is_plain(starts: Any, shape: tuple[int, ...]) -> bool:
    """Whether they are one array of all marks, which needs no reading."""
    return isinstance(starts, np.ndarray) and starts.dtype.kind in "iuf" and starts.shape == shape
