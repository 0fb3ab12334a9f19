"""Asking before objects are pooled as specimens, where they look like the parts of specimens."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...errors import Question, listed, notify
from ..notes import AS_PARTS, EACH_PIECE, Note
from ..options import Options, option
from ..records import Drawn, Specimen
from .classes import MOST_CLASSES, SCENES_JUDGED, classes_of_files, merely_numbered
from .scenes import categories_in, enclosing_class, scenes_of, split_scene, with_pieces

_OBJECTS_JUDGED = 200  # of one scene
_FEWEST_FILES = 3  # of each class. Fewer may lie apart by chance.
_POOLED = Note("", "The numbered objects of each image were taken for specimens.", ("objects", "specimens"))


def judged_objects(specimens: Sequence[Specimen]) -> list[Drawn]:
    """Return the objects by which `judge_objects` goes: the first scenes that have a few classes."""
    few = [scene for scene in scenes_of(specimens) if 1 < len(categories_in(scene)) <= MOST_CLASSES]
    return [shape for scene in few[:SCENES_JUDGED] for shape in scene[:_OBJECTS_JUDGED]]


def judge_objects(specimens: Sequence[Specimen], options: Options) -> list[Note]:
    """Ask about a set in which the same few classes come together, each once, in image after image."""
    if options.objects or options.wants_parts:
        return []
    judged = [shape for shape in judged_objects(specimens) if _is_measurable(shape)]
    scenes = [with_pieces(scene)[:_OBJECTS_JUDGED] for scene in scenes_of(judged)]
    host = enclosing_class(scenes)
    groups = [group for scene in scenes for group in split_scene(scene, host)[0]]
    if len(groups) <= len(scenes):
        # The pieces of a class in a mask, such as two lungs, do not make it less of a class.
        groups = scenes_of(shape for shape in judged if EACH_PIECE not in shape.tag.notes)
    once = [group for group in groups if 1 < len(categories_in(group)) == len(group)]
    counts = Counter(shape.category for group in once for shape in group)
    classes = [name for name, count in counts.items() if name and count > max(1, len(groups) / 2)]
    if len(classes) > 1 and (host or not merely_numbered(once)):
        raise _question(once[0][0].tag.file or once[0][0].scene, classes)
    if classes := _classes_lying_apart(specimens):
        raise _question(specimens[0].tag.file, classes)
    if len(once) < 2 or None in counts or any(len(group) < len(counts) for group in once):
        return []
    notify(
        f"each image has the same {len(counts)} objects, which were taken for specimens; if they are parts,"
        f" give {AS_PARTS}"
    )
    return [_POOLED]


def _question(where: object, classes: list[str]) -> Question:
    return Question(
        f"{where}: {listed(classes)} come together time after time, so they may be the parts of one specimen."
        f" Give 'parts' to model them together, or 'specimens' to pool them, with {option('objects')};"
        f" or pick some with {option('part')}",
        "objects",
    )


def _is_measurable(shape: Drawn) -> bool:
    return len(shape.trace.points) > 0 and bool((abs(shape.trace.points) < 1e100).all())


def _classes_lying_apart(specimens: Sequence[Specimen]) -> list[str]:
    """Return the classes that paths give to masks or ROIs, if two of them keep to their own sides."""
    if specimens[0].tag.file == specimens[-1].tag.file:
        return []
    objects = [one for one in specimens if isinstance(one, Drawn) and EACH_PIECE not in one.tag.notes]
    counts = Counter(shape.tag.file for shape in objects)
    lone = [shape for shape in objects if shape.frame.y_down and counts[shape.tag.file] == 1]
    files = classes_of_files([shape.tag.file for shape in lone]) if 2 * len(lone) > len(counts) else {}
    judged = set([*dict.fromkeys(name for name, _ in files.values())][:SCENES_JUDGED])
    lone = [
        one
        for one in lone
        if one.tag.file in files and files[one.tag.file][0] in judged and _is_measurable(one)
    ]
    # Specimens that were cropped each to its own image have places that merely follow their sizes.
    if not lone or len({str(shape.frame.image_size) for shape in lone}) > len(judged):
        return []
    centres: dict[str, list[np.ndarray]] = {}
    for shape in lone:
        centres.setdefault(files[shape.tag.file][1], []).append(shape.trace.points.mean(0))
    spans = [np.quantile(own, (0.1, 0.9), axis=0) for own in centres.values() if len(own) >= _FEWEST_FILES]
    if len(spans) < 2:
        return []
    gap = (np.max([low for low, _ in spans], axis=0) - np.min([high for _, high in spans], axis=0)).max()
    width = np.median([np.ptp(shape.trace.points, axis=0).min() for shape in lone])
    return list(centres) if gap > width / 4 else []
