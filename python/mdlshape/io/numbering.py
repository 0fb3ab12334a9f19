"""Whether the classes of objects say what they are, as 1 for lung and 2 for heart do, or count them."""

import re
from collections.abc import Sequence

import numpy as np

from .objects import Scene
from .polygons import evenly_spaced
from .records import MOST_CLASSES

SCENES_JUDGED = 40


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
