"""Sets of outlines with landmarks that people placed, and how well marks carry those between outlines."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from .common import data_folder, real_outlines

# The data set, its ends, and which of its landmarks are anatomical rather than evenly spaced.
_FINGERS = [5, 11, 17, 22, 27, 32, 37, 42, 47]
SETS = {
    "hands": ("dtu_hands", "fixed", _FINGERS),
    "cut hands": ("dtu_hands", "free", _FINGERS),
    "vertebrae": ("mice_t2", "closed", [0, 1, 2, 3, 4, 5]),
    "hearts": ("momocs_hearts", "closed", [1, 3]),
    "fishes": ("momocs_nsfishes", "closed", [0, 1, 2, 3, 4]),
    "lungs": ("jsrt_right_lung", "closed", [0, 21, 29]),
    "clavicles": ("jsrt_left_clavicle", "closed", [0, 9, 13, 22]),
    "leaves": ("grape_half_left", "fixed", [4, 5, 9, 10]),
}
# Further curves of the chest radiographs, by their names there.
CHEST = {"left lungs": "left lung", "heart shadows": "heart", "right clavicles": "right clavicle"}


@dataclass
class Trial:
    outlines: list[np.ndarray]  # complex
    ends: str
    truth: np.ndarray  # (outlines, landmarks) of positions
    backwards: np.ndarray  # (outlines,): which were reversed


def arc_positions(outline: np.ndarray, closed: bool) -> np.ndarray:
    """Return the position of each vertex, and on a closed outline of the first once more."""
    arc = np.append(0, abs(np.diff(outline, append=outline[:closed])).cumsum())
    return arc / arc[-1]


def annotated(name: str) -> tuple[Any, str, np.ndarray]:
    """Return a set's outlines, their ends, and the (outlines, landmarks) vertices that are landmarks."""
    if name in CHEST:
        with np.load(data_folder() / "specimens" / "chest.npz") as data:
            path = next(own for own in json.loads(str(data["paths"])) if own["name"] == CHEST[name])
            curves = data["points"][:, path["indices"]]
        return curves, "closed", np.tile(path["placed"], (len(curves), 1))
    source, ends, chosen = SETS[name]
    with np.load(data_folder() / "outlines" / f"{source}.npz") as data:
        return real_outlines(source), ends, data["landmarks"][:, chosen]


def make_trial(name: str, seed: int, count: int = 40, pixels: int | None = None) -> Trial:
    """Redraw some of a set with new vertices, starts, directions and poses, perhaps on a grid of pixels."""
    from scipy.interpolate import make_interp_spline

    originals, ends, landmarks = annotated(name)
    closed, rng = ends == "closed", np.random.default_rng(seed)
    picks = rng.choice(len(originals), min(count, len(originals)), replace=False)
    backwards = rng.random(len(picks)) < 0.5
    outlines, truth = [], []
    for i, reverse in zip(picks, backwards, strict=True):
        points = np.vstack([originals[i], originals[i][:closed]])
        # A spline through the vertices leaves no corner at a landmark to give it away.
        knots = np.append(0, np.sqrt(np.linalg.norm(np.diff(points, axis=0), axis=1)).cumsum())
        distinct, first = np.unique(knots / knots[-1], return_index=True)
        spline = make_interp_spline(distinct, points[first], bc_type="periodic" if closed else "natural")
        dense = np.linspace(0, 1, 5000)
        arc = arc_positions(spline(dense) @ [1, 1j], False)
        low, high = rng.uniform(0, 0.06, 2) * (ends == "free") * [1, -1] + [0, 1] + closed * rng.random()
        along = np.linspace(low, high, 4000 if pixels else rng.integers(300, 500))
        outline = spline(np.interp(along % 1 if closed else along, arc, dense)) @ [1, 1j]
        outline *= (
            np.exp(2j * np.pi * rng.random()) * (pixels or 1) / (2 * abs(outline - outline.mean()).max())
        )
        outline = outline.round() if pixels else outline
        marks = np.interp(knots[landmarks[i]] / knots[-1], dense, arc)
        marks = np.interp(low + (marks - low) % 1 if closed else marks, along, arc_positions(outline, False))
        outlines.append(outline[::-1] if reverse else outline)
        truth.append(1 - marks if reverse else marks)
    return Trial(outlines, ends, np.array(truth), backwards)


def transfer_errors(positions: np.ndarray, truth: np.ndarray, closed: bool) -> np.ndarray:
    """Return how far, in % of its length, the others' landmarks land from each outline's own on average."""
    paths = np.unwrap(np.hstack([positions, positions[:, :closed]]), period=1) if closed else positions
    numbers = np.arange(paths.shape[1])
    places = []
    for path, own in zip(paths, truth, strict=True):
        way = np.sign(path[-1] - path[0])
        along = (own - path[0]) * way
        places.append(np.interp(along % 1 if closed else along, (path - path[0]) * way, numbers))
    errors = []
    for i, (path, own) in enumerate(zip(paths, truth, strict=True)):
        miss = np.interp(np.delete(places, i, axis=0), numbers, path) - own
        errors.append(abs(miss - miss.round() * closed).mean())
    return 100 * np.array(errors)
