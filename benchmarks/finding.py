"""The finder beside dlib's shape predictor on one thread, over four folds; and clicks on look-alike teeth."""

import numpy as np

from mdlshape.find.geometry import between_outlines

from .common import timed
from .pictures import SETS, Split, real_split, run_dlib

COLUMNS = (
    "error",
    "dlib's",
    "loose box",
    "search",
    "outlines",
    "seen",
    "train s",
    "dlib's",
    "fit ms",
    "dlib's",
    "search ms",
)


def main() -> None:
    print(f"{'':<18}" + "".join(f"{title:>10}" for title in COLUMNS))
    ratios = []
    for name in (*SETS, "grape_half"):
        splits = [real_split(name, fold) for fold in range(4 if name in SETS else 1)]
        row = np.average([*map(compare, splits)], 0, [len(split.test.marks) for split in splits])
        print(f"{name:<18}" + "".join(f"{value:10.2f}" for value in row), flush=True)
        ratios += [row[[0, 2]] / row[1]] * (name in SETS)
    tight, loose = np.exp(np.log(ratios).mean(0))
    print(
        f"error over dlib's, geometric mean of {len(SETS)}: {tight:.2f}, and {loose:.2f} from our loose boxes"
    )
    clicks()


def compare(split: Split) -> list[float]:
    their_training, their_fit, their_marks = run_dlib(split)
    test, starts, count = split.test, split.starts(), len(split.test.images)
    training, finder = timed(lambda: split.trained(threads=1), 1)
    fitting, fitted = timed(lambda: finder.locate(test.images, starts), 9)
    searching, searched = timed(lambda: finder.locate(test.images))
    slack = np.random.default_rng(0).normal(0, 0.05, (count, 4)) * test.radii()[:, None]
    loose = finder.locate(test.images, boxes=np.hstack([test.marks.min(1), test.marks.max(1)]) + slack)
    ours, *others = (test.errors(findings.marks).mean() for findings in (fitted, loose, searched))
    return [
        ours,
        test.errors(their_marks).mean(),
        *others,
        np.mean(
            [
                between_outlines(*pair, finder.model_.parts_)
                for pair in zip(fitted.marks @ [1, 1j], test.marks @ [1, 1j], strict=True)
            ]
        ),
        finder.validation_.seen_error,
        training,
        their_training,
        1e3 * fitting / count,
        1e3 * their_fit,
        1e3 * searching / count,
    ]


def clicks() -> None:
    """Train on each lower incisor in turn, and count the fits that are nearer it than any other tooth."""
    right = np.zeros(2, int)
    for fold in range(4):
        teeth = real_split("incisors", fold).test.marks.reshape(-1, 8, 40, 2)
        for tooth in range(4, 8):
            split = real_split(f"incisors/tooth {tooth + 1}", fold)
            finder = split.trained()
            for i, near in enumerate((split.test.marks.mean(1), None)):
                findings = finder.locate(split.test.images, near=near)
                nearest = np.linalg.norm(findings.marks[:, None] - teeth, axis=-1).mean(-1).argmin(1)
                right[i] += np.sum((nearest == tooth) & findings.found)
    print(
        f"lower incisors, of 56: the right tooth in {right[0]} with a click, and in {right[1]} with no hint"
    )
