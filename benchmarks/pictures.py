"""Sets of marked images, split so that no subject is in both halves, and dlib's shape predictor on them."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from mdlshape import Finder
from mdlshape.reading.images import read_image
from mdlshape.specimens.packing import Floats
from mdlshape.specimens.parts import Parts

from .common import Unavailable, data_folder, timed

SETS = (
    "dtu_hands",
    "corpus_callosum",
    "fly_wings",
    "ventricle",
    "incisors",
    "incisors/tooth 2",
    "incisors/tooth 6",
)


@dataclass(frozen=True)
class Half:
    images: list[np.ndarray] | np.ndarray
    marks: Floats

    def errors(self, found: Floats) -> Floats:
        """Return each image's mean distance in pixels from the true marks."""
        return np.linalg.norm(found - self.marks, axis=2).mean(1)

    def radii(self) -> Floats:
        return np.sqrt(self.marks.var(1).sum(1))

    def boxes(self) -> tuple[Floats, Floats]:
        """Return the corner and the size of each shape's bounding box, both (images, 1, 2)."""
        return self.marks.min(1, keepdims=True), np.ptp(self.marks, axis=1, keepdims=True)


@dataclass(frozen=True)
class Split:
    train: Half
    test: Half
    ends: dict[str, str]
    rows: dict[str, Any]  # of each part among the marks

    def trained(self, objective: str = "gradients", **options: Any) -> Finder:
        specimens = [{name: marks[rows] for name, rows in self.rows.items()} for marks in self.train.marks]
        return Finder(objective, **options).fit(self.train.images, specimens, self.ends)

    def starts(self) -> Floats:
        """Return dlib's starts: the mean training shape, stretched into each test image's true box."""
        (corner, size), (test_corner, test_size) = self.train.boxes(), self.test.boxes()
        return test_corner + test_size * np.mean((self.train.marks - corner) / size, axis=0)


def real_split(name: str, fold: int) -> Split:
    """Return a real set with every fourth subject, counted from `fold`, kept for the test.

    "SET/PART" gives one part of a set.
    """
    name, _, part = name.partition("/")
    folder = data_folder() / "images" / name
    if not folder.is_dir():
        raise Unavailable(f"there is no {folder}")
    with np.load(folder / "landmarks.npz") as data:
        files, marks = data["files"], data["points"]
        tested = data.get("subject", np.arange(len(files))) % 4 == fold
        paths = [path for path in json.loads(str(data["paths"])) if part in ("", path["name"])]
    ends = {p["name"]: "points" if p.get("loose") else "closed" if p["closed"] else "fixed" for p in paths}
    marks = marks[:, np.concatenate([path["indices"] for path in paths])]
    train, test = (
        Half([read_image(folder / f) for f in files[some]], marks[some]) for some in (~tested, tested)
    )
    return Split(train, test, ends, dict(Parts(ends, [len(path["indices"]) for path in paths])))


def run_dlib(split: Split) -> tuple[float, float, Floats]:
    """Return dlib's seconds to train, its seconds for one test image, and its (images, marks, 2) marks."""
    import dlib

    options = dlib.shape_predictor_training_options()
    options.tree_depth, options.nu, options.feature_pool_size = 3, 0.1, 800
    options.cascade_depth, options.num_trees_per_cascade_level = 15, 300
    options.oversampling_amount, options.num_threads = min(100, 6000 // len(split.train.images)), 1

    def box(marks: Floats) -> "dlib.rectangle":
        return dlib.rectangle(*np.rint([marks.min(0), marks.max(0)]).astype(int).ravel().tolist())

    objects = [
        [
            dlib.full_object_detection(
                box(marks), [dlib.point(*xy) for xy in np.rint(marks).astype(int).tolist()]
            )
        ]
        for marks in split.train.marks
    ]
    training, predictor = timed(lambda: dlib.train_shape_predictor(split.train.images, objects, options), 1)
    boxes = [box(marks) for marks in split.test.marks]
    fitting, shapes = timed(lambda: list(map(predictor, split.test.images, boxes)), 9)
    found = np.array([[(point.x, point.y) for point in shape.parts()] for shape in shapes])
    return training, fitting / len(boxes), found
