"""Whether YOLO's labels are keypoints. Their lines do not say, but the YAML file of their data set does.

Without one, the first files of a folder are looked at, so that all its files are read alike.
"""

from collections import Counter
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, Question
from ...specimens.packing import Floats
from ..files import is_hidden, reading
from ..options import Options, option
from ..text import read_text
from . import format_of
from .numbers import numbers_in

_FILES_JUDGED = 8
_LINES_JUDGED = 20  # of each file
_SLACK = 0.1  # of the box's side: how far a keypoint may lie outside it
_ROUNDING = 1e-3  # of the image's side, for a keypoint on the edge of its box

Stamped = tuple[tuple[Path, int, int], ...]
"""Files or folders, each with its size and its time, so that a cache sees a change."""


class Pose(NamedTuple):
    """The keypoints of a data set.

    Attributes:
        keypoints: How many each object has.
        width: The numbers of each: 2, or 3 with its visibility.
        names: Those of the keypoints, by the number of their class or else by "".
        classes: The name of each class, by its number.
    """

    keypoints: int
    width: int
    names: dict[str, tuple[str, ...]]
    classes: dict[str, str]


def pose_of(path: Path, options: Options) -> Pose | None:
    """Return the keypoints of a file of labels, or None if it has polygons."""
    folder = path.absolute().parent
    labels = next((one for one in (folder, *folder.parents[:1]) if one.name == "labels"), None)
    # Ultralytics has root/labels/train, and Roboflow root/train/labels.
    places = [folder, *(labels.parents[:2] if labels else ())]
    settings, first_files = _neighbours(_stamped(places))
    if stated := _stated(_stamped(settings)):
        return stated
    sample = _stamped(first_files or [path])
    return _shown(sample, options.ends if isinstance(options.ends, str) else None, options.encoding)


def keypoints_in(numbers: Floats, count: int, width: int) -> Floats:
    """Return the (count, 2) keypoints after a box. A missing one has the visibility 0, or lies at 0, 0."""
    rows = numbers[4 : 4 + count * width].reshape(count, width)
    missing = (rows[:, :2] <= 0).all(1) | (rows[:, 2:] <= 0).any(1) | np.isnan(rows).any(1)
    return np.where(np.expand_dims(missing, 1), np.nan, rows[:, :2])


def _stamped(paths: Any) -> Stamped:
    stamps = []
    for path in paths:
        with suppress(OSError):
            stamps.append((path, (status := path.stat()).st_size, status.st_mtime_ns))
    return tuple(stamps)


@lru_cache(8)
def _neighbours(places: Stamped) -> tuple[list[Path], list[Path]]:
    """Return the YAML files in some folders, and the first files of labels in the first of them."""
    settings = [file for folder, *_ in places for file in sorted(folder.glob("*.y*ml"))]
    files: list[Path] = []
    for file in sorted(places[0][0].glob("*.[tT][xX][tT]")):
        with suppress(OSError, InputError):
            if not is_hidden(file.name) and format_of(read_text(file, None), file, Options()) == "yolo":
                files.append(file)
        if len(files) == _FILES_JUDGED:
            break
    return [file for file in settings if not is_hidden(file.name)], files


@lru_cache(8)
def _stated(settings: Stamped) -> Pose | None:
    for file, *_ in settings:
        with reading(file, "the YAML file of a data set"):
            if b"kpt_shape" not in file.read_bytes().replace(b"\0", b""):
                continue
            import yaml

            # As text, the names 007 and `no` stay what they are.
            said = yaml.load(read_text(file, None), yaml.BaseLoader)
            if "kpt_shape" not in said:
                continue
            count, width = map(int, said["kpt_shape"])
            given = said.get("kpt_names") or {}
            names = {
                key: tuple(own) for key, own in (given if isinstance(given, dict) else {"": given}).items()
            }
            if width not in (2, 3) or count < 1 or any(len(own) != count for own in names.values()):
                raise InputError(
                    "kpt_shape must be a count and 2 or 3, and kpt_names must have so many names"
                )
            classes = said.get("names") or {}
            classes = (
                classes if isinstance(classes, dict) else {str(i): name for i, name in enumerate(classes)}
            )
            return Pose(count, width, names, classes)
    return None


@lru_cache(8)
def _shown(files: Stamped, ends: str | None, encoding: str | None) -> Pose | None:
    """Return the keypoints that most lines show. All the lines of such a set are equally long."""
    rows = []
    for file, *_ in files:
        for line in read_text(file, encoding).split("\n", _LINES_JUDGED)[:_LINES_JUDGED]:
            with suppress(InputError):
                if len(numbers := numbers_in(line, 0)[1:]) > 5 and (abs(numbers) < 1e9).all():
                    rows.append(numbers)
    length, sharing = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if 2 * sharing <= len(rows) or length < 10:  # a box and three keypoints
        return None
    usual = np.array([row for row in rows if len(row) == length])
    if (length - 4) % 3 == 0 and np.isin(usual[:, 6::3], (0, 1, 2)).all():
        return Pose((length - 4) // 3, 3, {}, {})
    if 2 * sum(map(_is_ring, usual)) > len(usual):
        return None
    # A prediction has a confidence in the place of each visibility. Read as a place, it often lies outside.
    for width in sorted((2, 3), key=lambda width: _share_outside(usual, width)):
        count = (length - 4) // width
        share = (
            np.mean([_are_in_box(row, keypoints_in(row, count, width)) for row in usual]) if count > 2 else 0
        )
        if share >= 0.75 or (share > 0.25 and ends == "points"):
            return Pose(count, width, {}, {})
        if share > 0.25 and ends is None:
            raise Question(
                "YOLO's lines may be polygons, or boxes with keypoints. Put the data set's YAML file beside"
                " the folder 'labels', or give 'closed' for polygons or 'points' for keypoints with"
                f" {option('ends')}",
                "ends",
            )
    return None


def _share_outside(rows: Floats, width: int) -> float:
    """Return the share of the keypoints that lie outside their boxes, if each has so many numbers."""
    points = np.array([keypoints_in(row, (len(row) - 4) // width, width) for row in rows])
    outside = abs(points - rows[:, None, :2]) > 0.5 * rows[:, None, 2:4] + _ROUNDING
    return float(outside.any(2).mean())


def _is_ring(numbers: Floats) -> bool:
    """Whether a whole line is a polygon whose steps are all short. One from the centre of a box is not."""
    points = numbers[: len(numbers) // 2 * 2].reshape(-1, 2)
    steps = np.hypot(*(points - np.roll(points, 1, axis=0)).T)
    return bool(steps.max() < 0.35 * np.ptp(points, axis=0).max())


def _are_in_box(numbers: Floats, points: Floats) -> bool:
    """Whether a line begins with a box round some points, and not with two more vertices of their polygon."""
    centre, sides, points = numbers[:2], numbers[2:4], points[~np.isnan(points[:, 0])]
    if len(points) < 2 or (abs(points - centre) <= (0.5 + _SLACK) * sides).all(1).mean() < 0.9:
        return False
    # A small polygon lies in such a box too. But the steps to and from its second vertex are like the others.
    steps = np.hypot(*np.diff(np.vstack([centre, sides, points, centre]), axis=0).T)
    if steps[:2].min() > 1.5 * steps[2:].max():
        return True
    # And its first vertex is on its edge, where the centre of a box is amid the keypoints.
    low, high = points.min(0), points.max(0)
    is_amid = (abs(centre - (low + high) / 2) < 0.2 * (high - low)).all()
    return bool(is_amid and (high - low > 0.4 * sides).all())
