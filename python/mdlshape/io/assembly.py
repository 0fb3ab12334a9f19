"""Making one set of the outlines from many files, which may disagree on names, scale and the way y points."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..errors import InputError, listed, notify
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from .choosing import report_bad, sound
from .options import Options, option
from .records import Record


def name_after_file(records: list[Record], stem: str) -> None:
    """Name the outlines that have no name after their file, numbered from 1 if it holds several."""
    several = sum(outline.is_outline for outline in records) > 1
    for number, outline in enumerate(records, 1):
        if not outline.name:
            if outline.name == "" and outline.place.startswith(("line", "row")) and len(records) > 1:
                outline.notes += ("outlines with no name were numbered",)
            outline.name = f"{stem}_{number}" if several or not outline.is_outline else stem


def _report_notes(records: list[Record]) -> None:
    """Give one notice for each kind of note, however many outlines have it."""
    names = defaultdict(list)
    for outline in records:
        for note in outline.notes:
            names[note].append(outline.name)
    for note, those in names.items():
        notify(f"{note}: {listed(those)}")


def assemble(
    records: list[Record], whole: list[Record], options: Options, sources: tuple[Path, ...]
) -> Outlines:
    """Pack the sound outlines into one set, and report the rest.

    What all must agree on is settled by `whole`: `records` itself, or the `witnesses` of a set it is part of.
    """
    report_bad(records, options.skip_bad)
    _report_notes(records)
    records, whole = sound(records), sound(whole)
    if not records:
        return Outlines.from_arrays([], sources=sources)
    y_down, turned = _one_direction(records, whole, options.y_axis)
    factors = np.ones((len(records), 2))
    factors[turned, 1] = -1
    if options.scale:
        factors *= _scales(records, whole)
    counts = [len(outline.points) for outline in records]
    points, landmarks = np.concatenate([outline.points for outline in records]), _landmarks(records, whole)
    if (factors != 1).any():
        with np.errstate(over="ignore"):
            points *= np.repeat(factors, counts, axis=0)
            landmarks = None if landmarks is None else landmarks * factors[:, None]
    flags = [outline.at_border for outline in records]
    scales = factors * np.array([outline.applied_scale for outline in records])[:, None]
    heights = np.array([outline.image_height for outline in records], float)
    return Outlines(
        points,
        np.cumsum([0, *counts], dtype=np.int64),
        _distinct_names(records, whole),
        labels=_labels(records, whole, options),
        closed=_closed(records, whole),
        landmarks=landmarks,
        y_down=y_down,
        at_border=None if all(outline.at_border is None for outline in whole) else np.array(flags, bool),
        scales=None if (scales == 1).all() else scales,
        image_heights=None if np.isnan(heights).all() else heights,
        sources=sources,
    )


def _one_direction(
    records: list[Record], whole: list[Record], y_axis: str | None
) -> tuple[bool | None, list[int]]:
    """Return whether y points down in the set, and the outlines that have to be turned over for that."""
    told = y_axis and y_axis == "down"
    directions = [told if outline.y_down is None else outline.y_down for outline in whole]
    if None in directions and len(set(directions)) > 1:
        silent, known = whole[directions.index(None)], next(o for o in whole if o.y_down is not None)
        raise InputError(
            f"y points {'down' if known.y_down else 'up'} in {known.file or known.name}, but"
            f" {silent.file or silent.name} does not say, so they might be pooled as mirror images;"
            f" give 'up' or 'down' for it with {option('y_axis')}"
        )
    turned = [i for i, o in enumerate(records) if (told if o.y_down is None else o.y_down) != directions[0]]
    if turned:
        way = "down" if directions[0] else "up"
        notify(
            f"y was negated, to point {way} as in the first input: {listed([records[i].name for i in turned])}"
        )
    return None if directions[0] is None else bool(directions[0]), turned


def _scales(records: list[Record], whole: list[Record]) -> Floats | float:
    kinds = {outline.scale is None for outline in whole}
    if kinds == {False}:
        return np.array([[outline.scale] for outline in records])
    if len(kinds) > 1 and (bare := [outline.name for outline in records if outline.scale is None]):
        notify(f"all sizes are left unscaled, since some outlines have no scale: {listed(bare)}")
    return 1.0


def _landmarks(records: list[Record], whole: list[Record]) -> Floats | None:
    counts = {len(outline.landmarks) for outline in whole if outline.landmarks is not None}
    if len(counts) > 1:
        notify(f"landmarks were left out, since their number varies from {min(counts)} to {max(counts)}")
    if len(counts) != 1:
        return None
    missing = np.full((counts.pop(), 2), np.nan)
    return np.stack([missing if outline.landmarks is None else outline.landmarks for outline in records])


def _closed(records: list[Record], whole: list[Record]) -> bool | None:
    counts = Counter(outline.closed for outline in whole)
    rarer = counts[True] < counts[False]
    if counts[True] and counts[False] and (names := [o.name for o in records if o.closed is rarer]):
        kind = "closed" if rarer else "open"
        notify(f"the set mixes closed and open outlines; the {kind} ones are {listed(names)}")
    return next(iter(counts)) if len(counts) == 1 else None


def _labels(records: list[Record], whole: list[Record], options: Options) -> list[str] | None:
    """Return the files' own labels or, where there are none, the names of the folders if they differ.

    Folders also go before the pixel values of label images, which seldom do more than number the objects.
    """
    own = [outline for outline in whole if outline.label]
    only_pixels = options.groups is None and all(outline.at_border is not None for outline in own)
    if only_pixels and len(set(folder_names(whole).values())) > 1:
        folders = folder_names(records)
        return [folders.get(outline.file, "") for outline in records]
    return [outline.label or "" for outline in records] if own else None


def folder_names(records: list[Record]) -> dict[Path | None, str]:
    """Return the name of the folder of each file that the outlines are from."""
    return {file: file.absolute().parent.name for file in {outline.file for outline in records} if file}


def _prefix(whole: list[Record]) -> Callable[[Path], str]:
    """Return the shortest way to begin names that tells equal ones of different files apart."""
    names = {outline.name for outline in whole}
    pairs = {(o.file or Path(), o.name) for o in whole} if len(names) < len(whole) else set()
    prefixes: tuple[Callable[[Path], str], ...] = (
        lambda file: f"{file.stem}/",
        lambda file: f"{file.parent.name}/",
        lambda file: f"{file.parent.name}/{file.name}/",
    )
    for prefix in prefixes:
        if len({(prefix(file), name) for file, name in pairs}) == len(pairs) > len(names):
            return prefix
    return lambda file: ""


def _distinct_names(records: list[Record], whole: list[Record]) -> list[str]:
    """Tell equal names apart by their files or folders and, failing that, by a number."""
    prefix, nowhere = _prefix(whole), Path()
    names = [prefix(outline.file or nowhere) + (outline.name or "") for outline in records]
    if len(set(names)) == len(names):
        return names
    taken, counts = set(names), Counter[str]()
    for i, name in enumerate(list(names)):
        counts[name] += 1
        while counts[name] > 1 and names[i] in taken:
            names[i] = f"{name} ({counts[name]})"
            counts[name] += names[i] in taken
        taken.add(names[i])
    if repeated := [name for name, count in counts.items() if count > 1]:
        notify(f"outlines that share a name were kept apart, and numbered: {listed(repeated)}")
    return names
