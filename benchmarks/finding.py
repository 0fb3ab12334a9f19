"""The finder beside dlib's shape predictor, from a start and with none. MDLSHAPE_FOLDS=0123 runs all."""

import os

import numpy as np

from mdlshape.find import Finder

from .common import print_ratio, timed
from .pictures import Split, real_split, run_dlib


def main() -> None:
    for fold in map(int, os.environ.get("MDLSHAPE_FOLDS", "0")):
        ratios = [compare(name, real_split(name, fold)) for name in ("dtu_hands", "corpus_callosum")]
        print(f"fold {fold}: error over dlib's, geometric mean of the two: {np.sqrt(np.prod(ratios)):.2f}")
    compare("grape_half", real_split("grape_half", 0))


def compare(name: str, split: Split) -> float:
    """Print the times and errors on one split, and return our error from the start over dlib's."""
    their_training, their_fit, their_error = run_dlib(split)
    test, starts, count = split.test, split.starts(), len(split.test.images)
    training, finder = timed(
        lambda: Finder(threads=1).fit(split.train.images, split.train.marks, split.ends), 1
    )
    fitting, fitted = timed(lambda: finder.locate(test.images, starts))
    searching, searched = timed(lambda: finder.locate(test.images))

    error, errors = test.errors(fitted.marks).mean(), test.errors(searched.marks)
    close = np.mean(errors <= max(1.5 * error, error + 1))
    print_ratio(f"{name}: train on {len(split.train.images)}", training, "dlib", their_training, "one thread")
    print_ratio(
        "  fit from a start", fitting / count, "dlib", their_fit, f"{error:.2f} px against {their_error:.2f}"
    )
    outcome = f"{errors.mean():.2f} px, {close:.0%} about as near as from a start; {searched.summary()}"
    speed = f"{searching / count * 1e3:10.2f} ms {searching / fitting:8.1f} fits"
    print(f"{'  search with no start':<44} {speed}; {outcome}")
    return float(error / their_error)
