"""Whether the objects of images are specimens or parts: as the user says, or else where there is no doubt."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError, listed, notify
from .objects import (
    Scene,
    enclosing_class,
    is_object,
    mostly_holed,
    objects_as_parts,
    scenes_of,
    split_scene,
    with_pieces,
)
from .options import Options, option
from .polygons import evenly_spaced
from .records import EMPTY_MASK, Record

MOST_CLASSES = 64
"""An image with more values than this numbers its objects."""

_SCENES_JUDGED = 40
_OBJECTS_JUDGED = 200  # of one scene


def resolve_objects(records: list[Record], options: Options) -> list[Record]:
    """Return the records with objects as parts, if the options ask for that or there are only points."""
    if options.objects == "specimens":
        for record in records if options.ends == "points" else ():
            if record.ends == "points":
                record.is_outline, record.notes = True, ()
        return records
    only_points = not any(record.is_outline and not record.problem for record in records)
    if not (options.wants_parts or only_points or options.ends == "points"):
        return records
    for record in records:
        if record.label is not None and record.label in options.drop and record.scene is not None:
            record.is_outline, record.notes = False, ()
    scenes = scenes_of(records)
    classed = [scene for scene in scenes if len({record.category for record in scene}) > 1]
    if not options.wants_parts and not any(record.ends == "points" for scene in scenes for record in scene):
        return records
    numbered = len(classed) > 1 and _merely_numbered(classed[:_SCENES_JUDGED])
    holed = mostly_holed(scenes)
    files = {} if holed or (classed and not numbered) else classes_of_files([r.file for r in records])
    if files and {*options.part} <= {category for _, category in files.values()}:
        return _files_as_parts(records, files, options)
    # The value of a plain mask is no class, unless other images have several.
    for record in (record for scene in scenes for record in scene) if not classed else ():
        record.category = None if record.at_border is not None else record.category
    lone = not any(record.category for scene in scenes for record in scene)
    if options.part == ("1",) and not classed:
        return records
    parts = objects_as_parts(scenes, options.part, apart=holed and (numbered or lone))
    return parts + [record for record in records if not is_object(record)]


def classes_of_files(files: Sequence[Path | None]) -> dict[Path | None, tuple[str, str]]:
    """Return each file's specimen and class, if the paths cross the two: `heart/7.png`, or `7_heart.png`."""
    paths = [file for file in dict.fromkeys(files) if file]
    splits = [[(path.absolute().parent.name, path.stem) for path in paths]]
    for pattern in r"(.*?\d)[-_ .]+(\D.*)", r"(.+)[-_ .]([^-_ .]+)", r"([^-_ .]+)[-_ .](.+)":
        matches = [re.fullmatch(pattern, path.stem) for path in paths]
        splits += [[(match[1], match[2]) for match in matches if match]] if all(matches) else []
    for pairs in splits if len(paths) > 1 else ():
        sides = [{pair[side] for pair in pairs} for side in (0, 1)]
        # Classes are words, and fewer than the specimens.
        side = min((0, 1), key=lambda k: (all(re.search(r"\d", text) for text in sides[k]), len(sides[k])))
        crossed = len(set(pairs)) == len(pairs) >= 1.5 * len(sides[1 - side])
        if crossed and 1 < len(sides[side]) <= MOST_CLASSES and len(sides[1 - side]) > 1:
            return {path: (pair[1 - side], pair[side]) for path, pair in zip(paths, pairs, strict=True)}
    return {}


def judged_objects(records: Sequence[Record]) -> list[Record]:
    """Return the objects by which `refuse_doubt` judges a set: its first scenes of a few classes."""
    if len({record.category for record in records}) < 2:
        return []
    scenes = scenes_of(record for record in records if record.is_outline)
    few = [scene for scene in scenes if 1 < len({record.category for record in scene}) <= MOST_CLASSES]
    return [record for scene in few[:_SCENES_JUDGED] for record in scene[:_OBJECTS_JUDGED]]


def refuse_doubt(records: Sequence[Record], options: Options) -> None:
    """Ask, where the objects that would be pooled as specimens look like the parts of specimens."""
    if options.objects or options.wants_parts:
        return
    judged = [record for record in judged_objects(records) if len(record.points)]
    scenes = [with_pieces(scene)[:_OBJECTS_JUDGED] for scene in scenes_of(judged)]
    host = enclosing_class(scenes)
    specimens = [specimen for scene in scenes for specimen in split_scene(scene, host)]
    # The pieces of a class in a mask, such as two lungs, do not make it less of a class.
    specimens = specimens if len(specimens) > len(scenes) else scenes_of(judged)
    once = [some for some in specimens if 1 < len({record.category for record in some}) == len(some)]
    counts = Counter(record.category for some in once for record in some)
    classes = [name for name, count in counts.items() if name and count > max(1, len(specimens) / 2)]
    if len(classes) > 1 and (host or not _merely_numbered(once)):
        where = once[0][0].file or once[0][0].scene
    elif classes := _classes_lying_apart(records):
        where = next(record.file for record in records if record.file)
    else:
        return
    raise InputError(
        f"{where}: {listed(classes)} come together time after time, so they may be the parts of one specimen."
        f" Give 'parts' to model them together, or 'specimens' to pool them, with {option('objects')};"
        f" or pick some with {option('part')}"
    )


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


def _classes_lying_apart(records: Sequence[Record]) -> list[str]:
    """Return the classes that paths give to masks or ROIs, if each has its own place on the images."""
    counts = Counter(record.file for record in records if record.y_down)
    if len(counts) < 2:
        return []
    lone = [r for r in records if r.y_down and r.is_outline and len(r.points) and counts[r.file] == 1]
    files = classes_of_files([record.file for record in lone]) if 2 * len(lone) > len(counts) else {}
    judged = set([*dict.fromkeys(name for name, _ in files.values())][:_SCENES_JUDGED])
    lone = [record for record in lone if record.file in files and files[record.file][0] in judged]
    if not lone:
        return []
    classes = [files[record.file][1] for record in lone]
    centres = np.array([(record.points.min(0) + record.points.max(0)) / 2 for record in lone])
    size = float(np.median([np.ptp(record.points, axis=0).min() for record in lone]))
    # Specimens that were cropped each to its own image have centres that merely follow their sizes.
    same_images = len({str(record.image_height) for record in lone}) <= len(judged)
    apart = same_images and _explained_by(classes, centres, size / 4)
    return list(dict.fromkeys(classes)) if apart else []


def _merely_numbered(specimens: Sequence[Scene]) -> bool:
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
    return not _explained_by(classes, np.array([_moments(record.points) for record in objects]), 0.02)


def _moments(points: np.ndarray) -> list[float]:
    """Return an outline's size, and its elongation and skew, both as they lie and whichever way it turns."""
    line = evenly_spaced(np.vstack([points, points[:1]]), 65)[1:]
    line -= line.mean()
    size = max(line.std(), 1e-100)
    line /= size
    long, skew, three = (line**2).mean(), (line * abs(line) ** 2).mean(), (line**3).mean()
    handed = 10 * (skew**2 * long.conj()).imag
    return [np.log(size), abs(long), abs(skew), abs(three), handed, long.imag, skew.real]


def _explained_by(classes: Sequence[str], measures: np.ndarray, noise: float) -> bool:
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
