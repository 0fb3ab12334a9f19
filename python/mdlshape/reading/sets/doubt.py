"""Refusing to pool objects as specimens where they look like the parts of specimens."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...errors import InputError, listed, notify
from ..options import Options, option
from ..records import AS_PARTS, CUT, MOST_CLASSES, Record
from .classes import SCENES_JUDGED, classes_of_files, explained_by, merely_numbered
from .scenes import enclosing_class, scenes_of, split_scene, with_pieces

_OBJECTS_JUDGED = 200  # of one scene


def judged_objects(records: Sequence[Record]) -> list[Record]:
    """Return the objects by which `refuse_doubt` judges a set: its first scenes of a few classes."""
    if len({record.category for record in records}) < 2:
        return []
    scenes = scenes_of(record for record in records if record.is_outline or CUT in record.notes)
    few = [scene for scene in scenes if 1 < len({record.category for record in scene}) <= MOST_CLASSES]
    return [record for scene in few[:SCENES_JUDGED] for record in scene[:_OBJECTS_JUDGED]]


def refuse_doubt(records: Sequence[Record], options: Options) -> None:
    """Refuse a set in which the same few classes come together, each once, in specimen after specimen."""
    if options.objects or options.wants_parts:
        return
    judged = [record for record in judged_objects(records) if np.isfinite(record.points).any()]
    scenes = [with_pieces(scene)[:_OBJECTS_JUDGED] for scene in scenes_of(judged)]
    host = enclosing_class(scenes)
    specimens = [specimen for scene in scenes for specimen in split_scene(scene, host)]
    # The pieces of a class in a mask, such as two lungs, do not make it less of a class.
    specimens = specimens if len(specimens) > len(scenes) else scenes_of(r for r in judged if not r.is_extra)
    once = [some for some in specimens if 1 < len({record.category for record in some}) == len(some)]
    counts = Counter(record.category for some in once for record in some)
    classes = [name for name, count in counts.items() if name and count > max(1, len(specimens) / 2)]
    if len(classes) > 1 and (host or not merely_numbered(once)):
        where = once[0][0].file or once[0][0].scene
    elif classes := _classes_lying_apart(records):
        where = next(record.file for record in records if record.file)
    else:
        if len(once) > 1 and all(len(some) == len(counts) for some in once) and None not in counts:
            notify(
                f"each image has the same {len(counts)} objects, which look alike and were taken for"
                f" specimens; if they are parts, give {AS_PARTS}"
            )
        return
    raise InputError(
        f"{where}: {listed(classes)} come together time after time, so they may be the parts of one specimen."
        f" Give 'parts' to model them together, or 'specimens' to pool them, with {option('objects')};"
        f" or pick some with {option('part')}"
    )


def _classes_lying_apart(records: Sequence[Record]) -> list[str]:
    """Return the classes that paths give to masks or ROIs, if each has its own place on the images."""
    if not records or records[0].file == records[-1].file:
        return []
    records = [record for record in records if not record.is_extra]
    counts = Counter(record.file for record in records if record.y_down)
    lone = [r for r in records if r.y_down and r.is_outline and len(r.points) and counts[r.file] == 1]
    files = classes_of_files([record.file for record in lone]) if 2 * len(lone) > len(counts) else {}
    judged = set([*dict.fromkeys(name for name, _ in files.values())][:SCENES_JUDGED])
    lone = [record for record in lone if record.file in files and files[record.file][0] in judged]
    if not lone:
        return []
    classes = [files[record.file][1] for record in lone]
    centres = np.array([(record.points.min(0) + record.points.max(0)) / 2 for record in lone])
    size = float(np.median([np.ptp(record.points, axis=0).min() for record in lone]))
    # Specimens that were cropped each to its own image have centres that merely follow their sizes.
    same_images = len({str(record.image_size[1]) for record in lone}) <= len(judged)
    apart = same_images and explained_by(classes, centres, size / 4)
    return list(dict.fromkeys(classes)) if apart else []
