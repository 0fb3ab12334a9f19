"""YOLO's labels: a line for each object, with its class and then its polygon, or its box and its keypoints.

The numbers are shares of the image's sides.
"""

from pathlib import Path

import numpy as np

from ...errors import Question
from ...specimens.frames import UPRIGHT
from ...specimens.packing import Floats
from ...specimens.parts import UNNAMED
from ..constants import IMAGE_ENDINGS
from ..images import read_geometries
from ..notes import Note
from ..options import Options, option
from ..pieces import drawn_area
from ..records import Fault, Frame, Record, Specimen, Tag, Trace, check_count, left_out
from .numbers import numbers_in
from .yolo_poses import Pose, keypoints_in, pose_of

_NO_KEYPOINTS = Note("objects with no keypoint were left out")


def outlines(text: str, path: Path, options: Options) -> list[Record]:
    """Return the polygons or the keypoints, in pixels."""
    image, size = _image_of(path), options.image_size
    if image and not size:
        size = read_geometries(image)[0].size
    if not size:
        or_else = "" if "labels" in path.absolute().parts else f", or {option('layout')} if this is a table"
        raise Question(
            "it looks like YOLO labels, but their image is not beside them or in a folder 'images'; give its"
            f" width and height with {option('image_size')}{or_else}",
            "image_size",
        )
    check_count(text.strip().count("\n") + 1)
    pose = pose_of(path, options)
    frame, records = Frame(True, None, True, image.name if image else None, size, UPRIGHT), []
    for line, row in enumerate(text.split("\n"), 1):
        if not len(numbers := numbers_in(row, line)):
            continue
        label = f"{numbers[0]:g}"
        if len(numbers) < 7:  # a box, with or without its confidence
            record: Record = left_out()
        elif pose:
            record, label = _keypoints(numbers[1:], label, pose, frame), pose.classes.get(label, label)
        else:
            record = _polygon(numbers[1:], label, frame)
        record.tag.label, record.tag.place = label, f"line {line}"
        records.append(record)
    return records


def _polygon(numbers: Floats, label: str, frame: Frame) -> Record:
    # A prediction ends in its confidence.
    points = numbers[: len(numbers) // 2 * 2].reshape(-1, 2)
    if abs(points - 0.5).max() > 0.6:
        return Fault("its numbers are not between 0 and 1, as those of a YOLO polygon are")
    shape = drawn_area([points * frame.image_size], frame)
    shape.category = label
    return shape


def _keypoints(numbers: Floats, label: str, pose: Pose, frame: Frame) -> Record:
    # A prediction may end in its confidence and the number of its track.
    if not 0 <= len(numbers) - 4 - pose.keypoints * pose.width <= 2:
        return Fault(
            f"it has {len(numbers) - 4} numbers after its box, not {pose.keypoints} keypoints of {pose.width}"
        )
    points = keypoints_in(numbers, pose.keypoints, pose.width)
    if np.isnan(points).all():
        return left_out(_NO_KEYPOINTS)
    if np.nanmax(abs(points - 0.5)) > 1:
        return Fault("its numbers are not between 0 and 1, as those of YOLO's keypoints are")
    names = pose.names.get(label) or pose.names.get("", ())
    return Specimen(Tag(), {UNNAMED: Trace(points * frame.image_size, "points", names)}, frame)


def _image_of(path: Path) -> Path | None:
    """Return the image of the same name: where the last folder `labels` is `images`, or beside the file."""
    parts = path.absolute().parts
    twins = [Path(*parts[:i], "images", *parts[i + 1 :]) for i, part in enumerate(parts) if part == "labels"]
    endings = (*IMAGE_ENDINGS, *map(str.upper, IMAGE_ENDINGS))
    images = (twin.with_suffix(ending) for twin in (*twins[-1:], path) for ending in endings)
    return next(filter(Path.is_file, images), None)
