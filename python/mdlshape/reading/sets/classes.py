"""Whether the classes of objects name parts, as 1 for lung and 2 for heart do, or merely count them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError, listed, notify
from ..files import stem_of
from ..options import Options, option
from ..polygons import evenly_spaced
from ..records import EMPTY_MASK, MOST_CLASSES, Record, sound
from .problems import check_points
from .scenes import (
    Scene,
    is_object,
    mostly_holed,
    objects_as_parts,
    scenes_of,
)

SCENES_JUDGED = 40


def resolve_objects(records: list[Record], options: Options) -> list[Record]:
    """Return the records with objects as parts, if the options ask for that or there are only points."""
    only_points = options.ends == "points" or not sound(records)
    if not (options.wants_parts or only_points):
        return records
    if options.objects == "specimens":
        for record in records:
            if record.ends == "points":
                record.is_outline, record.notes = True, ()
        return records
    for record in records:
        if record.label is not None and record.label in options.drop and record.scene is not None:
            record.is_outline, record.notes = False, ()
        elif record.part is None and not record.problem and (record.is_outline or is_object(record)):
            # Which object holds which is measured, so each must be sound by then.
            check_points(record, "points" in (record.ends, options.ends))
            if record.problem:
                unpicked = options.part and record.category and record.category not in options.part
                record.is_outline, record.notes = not unpicked, ()
    scenes = scenes_of(records)
    classed = [scene for scene in scenes if len({record.category for record in scene}) > 1]
    if not options.wants_parts:
        loose = [record for scene in scenes for record in scene if record.ends == "points"]
        if not loose:
            return records
        if len(scenes) == 1 and sum(len(record.points) > 2 and not record.instance for record in loose) > 1:
            raise InputError(
                f"{loose[0].file}: its sets of points may be 'specimens' or the 'parts' of one; say which"
                f" with {option('objects')}"
            )
    elif not scenes and (parts := _tables_as_parts(records, options)):
        return parts
    numbered = len(classed) > 1 and merely_numbered(classed[:SCENES_JUDGED])
    holed = mostly_holed(scenes)
    own_parts = holed or (classed and not numbered) or any(record.part for record in records)
    files = {} if own_parts or not options.wants_parts else classes_of_files([r.file for r in records])
    if files and {*options.part} <= {category for _, category in files.values()}:
        return _files_as_parts(records, files, options)
    # The value of a plain mask is no class, unless other images have several.
    for record in (record for scene in scenes for record in scene) if not classed else ():
        record.category = None if record.by_value else record.category
    lone = not any(record.category for scene in scenes for record in scene)
    if options.part == ("1",) and not classed:
        return records
    parts = objects_as_parts(scenes, options.part, apart=holed and (numbered or lone))
    return parts + [record for record in records if not is_object(record)]


def classes_of_files(files: Sequence[Path | None]) -> dict[Path | None, tuple[str, str]]:
    """Return each file's specimen and class, if the paths cross the two: `heart/7.png`, or `7_heart.png`."""
    paths = [file for file in dict.fromkeys(files) if file]
    splits = [[(path.absolute().parent.name, stem_of(path)) for path in paths]]
    for pattern in r"(.*?\d)[-_ .]+(\D.*)", r"(.+)[-_ .]([^-_ .]+)", r"([^-_ .]+)[-_ .](.+)":
        matches = [re.fullmatch(pattern, stem_of(path)) for path in paths]
        splits += [[(match[1], match[2]) for match in matches if match]] if all(matches) else []
    for pairs in splits if len(paths) > 1 else ():
        sides = [{pair[side] for pair in pairs} for side in (0, 1)]
        # Classes are words, and fewer than the specimens.
        side = min((0, 1), key=lambda k: (all(re.search(r"\d", text) for text in sides[k]), len(sides[k])))
        crossed = len(set(pairs)) == len(pairs) >= 1.5 * len(sides[1 - side])
        if crossed and 1 < len(sides[side]) <= MOST_CLASSES and len(sides[1 - side]) > 1:
            return {path: (pair[1 - side], pair[side]) for path, pair in zip(paths, pairs, strict=True)}
    return {}


def _tables_as_parts(records: list[Record], options: Options) -> list[Record]:
    """Return files such as `heart.csv` and `lung.csv` as parts, if they have the same named specimens."""
    stems = {stem_of(record.file) for record in records if record.file}
    names = {record.name for record in records}
    # A TPS file without curves has only the part "landmarks", which its name tells from the next.
    plain = all(record.file and record.part in (None, "landmarks") for record in records)
    if not (plain and stems >= {*options.part} and len(stems) > 1 and len(records) >= 1.5 * len(names) > 1.5):
        return []
    return [
        replace(r, part=stem_of(r.file), specimen=r.name, classes_by_file=True) for r in records if r.file
    ]


def _files_as_parts(
    records: list[Record], files: dict[Path | None, tuple[str, str]], options: Options
) -> list[Record]:
    scenes: dict[str, Scene] = {}
    pages = Counter(file for file, _ in {(record.file, record.scene) for record in records})
    rest = []
    for record in records:
        if record.file in files and record.part is None and record.is_outline and not record.problem:
            name, category = files[record.file]
            name += f"_{(record.scene or '').rpartition('_')[2]}" * (pages[record.file] > 1)
            part = replace(record, scene=name, category=category, classes_by_file=True)
            scenes.setdefault(name, []).append(part)
        elif record.problem != EMPTY_MASK:
            rest.append(record)
    if not options.part:
        classes = dict.fromkeys(category for _, category in files.values())
        notify(f"the files of each specimen were taken for its parts {listed(list(classes))}")
    return objects_as_parts(list(scenes.values()), options.part, apart=False) + rest


def merely_numbered(specimens: Sequence[Scene]) -> bool:
    """Whether the classes are a count or colours, and say nothing about the size or shape of an object."""
    objects = [record for some in specimens for record in some if record.ends != "points"]
    classes = [record.category or "" for record in objects]
    distinct = set(classes)
    if not all(name.startswith("#") for name in distinct):
        numbers = {int(number) for name in distinct for number in re.findall(r"\d{1,9}", name)[-1:]}
        stems = {re.sub(r"\d+", "", name) for name in distinct}
        if len(stems) != 1 or not numbers or max(numbers) - min(numbers) >= 2 * len(numbers):
            return False
    if len(distinct) > MOST_CLASSES:
        return True
    return not explained_by(classes, np.array([_moments(record.points) for record in objects]), 0.02)


def _moments(points: np.ndarray) -> list[float]:
    """Return an outline's size, and its elongation and skew, both as they lie and whichever way it turns."""
    line = evenly_spaced(np.vstack([points, points[:1]]), 65)[1:]
    line -= line.mean()
    size = max(line.std(), 1e-100)
    line /= size
    long, skew, three = (line**2).mean(), (line * abs(line) ** 2).mean(), (line**3).mean()
    handed = 10 * (skew**2 * long.conj()).imag
    return [np.log(size), abs(long), abs(skew), abs(three), handed, long.imag, skew.real]


def explained_by(classes: Sequence[str], measures: np.ndarray, noise: float) -> bool:
    """Whether the class explains most of the variance of any of (objects, k) measures, beyond chance."""
    from scipy.special import fdtrc

    _, codes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    between, within = len(counts) - 1, len(codes) - len(counts)
    if not (between and within):
        return False
    means = np.column_stack([np.bincount(codes, column) / counts for column in measures.T])[codes]
    residual = ((measures - means) ** 2).sum(0) / within + noise**2
    ratios = ((means - measures.mean(0)) ** 2).sum(0) / between / residual
    return bool(
        ratios.max() > 1 + counts.mean() and fdtrc(between, within, ratios.max()) < 0.01 / len(ratios)
    )
