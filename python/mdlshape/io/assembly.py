"""Making one set of the outlines from many files, which may disagree on names, scale and the way y points."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from ..errors import InputError, listed, notify
from ..outlines import Floats, Outlines
from .found import Found
from .options import option


def name_after_file(found: list[Found], stem: str) -> None:
    """Name the outlines that have no name after their file, numbered from 1 if it holds several."""
    several = sum(outline.is_outline for outline in found) > 1
    for number, outline in enumerate(found, 1):
        if not outline.name:
            if outline.name == "" and outline.place.startswith(("line", "row")) and len(found) > 1:
                outline.notes += ("outlines with no name were numbered",)
            outline.name = f"{stem}_{number}" if several or not outline.is_outline else stem


def report_notes(found: list[Found]) -> None:
    """Give one notice for each kind of note, however many outlines have it."""
    names = defaultdict(list)
    for outline in found:
        for note in outline.notes:
            names[note].append(outline.name)
    for note, those in names.items():
        notify(f"{note}: {listed(those)}")


def assemble(found: list[Found], y_axis: str | None, scale: bool, sources: tuple[Path, ...]) -> Outlines:
    """Pack sound outlines into one set."""
    y_down, turned = _one_direction(found, y_axis)
    factors = np.ones((len(found), 2))
    factors[turned, 1] = -1
    if scale:
        factors *= _scales(found)
    counts = [len(outline.points) for outline in found]
    points, landmarks = np.concatenate([outline.points for outline in found]), _landmarks(found)
    if (factors != 1).any():
        with np.errstate(over="ignore"):
            points *= np.repeat(factors, counts, axis=0)
            landmarks = None if landmarks is None else landmarks * factors[:, None]
    flags = [outline.at_border for outline in found]
    return Outlines(
        points,
        np.cumsum([0, *counts], dtype=np.int64),
        _distinct_names(found),
        labels=_labels(found),
        closed=_closed(found),
        landmarks=landmarks,
        y_down=y_down,
        at_border=None if set(flags) == {None} else np.array(flags, bool),
        sources=sources,
    )


def _one_direction(found: list[Found], y_axis: str | None) -> tuple[bool | None, list[int]]:
    """Return whether y points down in the set, and the outlines that have to be turned over for that."""
    told = y_axis and y_axis == "down"
    directions = [told if outline.y_down is None else outline.y_down for outline in found]
    if None in directions and len(set(directions)) > 1:
        silent, known = found[directions.index(None)], next(o for o in found if o.y_down is not None)
        raise InputError(
            f"y points {'down' if known.y_down else 'up'} in {known.file or known.name}, but"
            f" {silent.file or silent.name} does not say, so they might be pooled as mirror images;"
            f" give 'up' or 'down' for it with {option('y_axis')}"
        )
    turned = [i for i, direction in enumerate(directions) if direction != directions[0]]
    if turned:
        way = "down" if directions[0] else "up"
        notify(
            f"y was negated, to point {way} as in the first input: {listed([found[i].name for i in turned])}"
        )
    return None if directions[0] is None else bool(directions[0]), turned


def _scales(found: list[Found]) -> Floats | float:
    bare = [outline.name for outline in found if outline.scale is None]
    if not bare:
        return np.array([[outline.scale] for outline in found])
    if len(bare) < len(found):
        notify(f"all sizes are left unscaled, since some outlines have no scale: {listed(bare)}")
    return 1.0


def _landmarks(found: list[Found]) -> Floats | None:
    counts = {len(outline.landmarks) for outline in found if outline.landmarks is not None}
    if len(counts) > 1:
        notify(f"landmarks were left out, since their number varies from {min(counts)} to {max(counts)}")
    if len(counts) != 1:
        return None
    missing = np.full((counts.pop(), 2), np.nan)
    return np.stack([missing if outline.landmarks is None else outline.landmarks for outline in found])


def _closed(found: list[Found]) -> bool | None:
    counts = Counter(outline.closed for outline in found)
    if counts[True] and counts[False]:
        rarer = counts[True] < counts[False]
        names = listed([outline.name for outline in found if outline.closed is rarer])
        notify(
            f"the set mixes closed and open outlines; the {'closed' if rarer else 'open'} ones are {names}"
        )
    return next(iter(counts)) if len(counts) == 1 else None


def _labels(found: list[Found]) -> list[str] | None:
    """Return the files' own labels or, where there are none, the names of the folders if they differ."""
    if any(outline.label for outline in found):
        return [outline.label or "" for outline in found]
    folders = {file: file.absolute().parent.name for file in {outline.file for outline in found} if file}
    if len(set(folders.values())) > 1:
        return [folders[outline.file] if outline.file else "" for outline in found]
    return None


def _distinct_names(found: list[Found]) -> list[str]:
    """Tell equal names apart by their files or folders and, failing that, by a number."""
    names = [outline.name or "" for outline in found]
    if len(set(names)) == len(names):
        return names
    files = [outline.file or Path() for outline in found]
    for prefix in (
        lambda file: file.stem,
        lambda file: file.parent.name,
        lambda file: f"{file.parent.name}/{file.name}",
    ):
        longer = [f"{prefix(file)}/{name}" for file, name in zip(files, names, strict=True)]
        if len(set(longer)) == len(set(zip(files, names, strict=True))) > len(set(names)):
            names = longer
            break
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
