"""Training the search by model trees or by edges."""

import numpy as np

from ..._core import find as core
from ..._core import trees
from ..._support.rows import spread_rows
from ...correspondence.procrustes import Complexes
from ...reading.images.grey import Grey
from ...specimens.packing import Floats
from ...specimens.parts import Parts
from ..hints import ALL_ANGLES, NOWHERE, SMALLEST
from ..pose_prior import PosePrior
from ..shape_prior import ShapePrior
from ..training_set import TrainingOptions, TrainingSet
from .search import TrainingSummary, TreeSearch, core_finder

# The cells of the first and last stage, as fractions of the shape's root mean square radius: from
# one that reaches a rough start to one that is about as fine as a tracing.
_COARSEST, _FINEST = 0.13, 0.012
_FINEST_PIXELS = 0.7  # a Haar feature of finer cells sees only the interpolation


def edge_search(prior: ShapePrior, parts: Parts) -> TreeSearch:
    """Return the search by edges for a shape that has no training images."""
    cells = _cell_sizes(learned=False)
    # Good fits to most things have such support.
    summary = TrainingSummary(SMALLEST, SMALLEST, *ALL_ANGLES, typical=-1.4, chance=-2.1)
    return TreeSearch(core_finder(prior, parts, cells), prior, cells, summary, False)


def learn_tree_search(
    traced: TrainingSet, prior: ShapePrior, count: int, options: TrainingOptions
) -> TreeSearch:
    """Train `count` trees for each mark and stage. With none, only the detector is learned."""
    cells = _cell_sizes(count > 0, float(np.median(traced.marks.std(1))))
    finder, shapes = core_finder(prior, traced.parts, cells), traced.shapes
    views = [traced.view_of(i) for i in range(len(shapes))]
    finder.train([view.grey for view in views], shapes, count, max(options.copies, len(views)), *options[1:])

    random, poses = np.random.default_rng(options.seed), PosePrior.of(prior, shapes, views)
    good = [finder.fit(views[i].pyramid, [shapes[i]])[1] for i in spread_rows(len(views), 32)]
    poor = [_support_in_clutter(finder, views[i].grey, shapes[i], random) for i in spread_rows(len(views), 8)]
    typical, chance = np.median(good), min(np.median(poor), np.median(good) - 0.1)
    summary = TrainingSummary(*np.hstack([poses.sizes, poses.angles, typical, chance]).tolist())
    return TreeSearch(finder, prior, cells, summary, True)


def _cell_sizes(learned: bool, radius: float = np.inf) -> Floats:
    """Return each stage's cell for objects of this radius in pixels. Each is about half the last."""
    coarsest = _COARSEST if learned else _COARSEST / 2  # far away, the strongest edge is seldom the right one
    finest = min(max(_FINEST, _FINEST_PIXELS / radius), coarsest / 1.5)
    return np.geomspace(coarsest, finest, 1 + int(np.ceil(np.log(coarsest / finest) / np.log(1.85))))


def _support_in_clutter(
    finder: trees.Finder, image: Grey, shape: Complexes, random: np.random.Generator
) -> float:
    """Search a patchwork of scraps of the object and its ground: the right textures, and no object."""
    radius = max(2.0, shape.std())
    side = max(2, min(int(0.6 * radius), *image.shape))
    scraps = np.lib.stride_tricks.sliding_window_view(image, (side, side))
    corners = shape.mean() + radius * random.uniform(-2, 2, (9, 9, 2)) @ (1, 1j) - side * (0.5 + 0.5j)
    rows, columns = corners.imag.clip(0, scraps.shape[0] - 1), corners.real.clip(0, scraps.shape[1] - 1)
    patchwork = scraps[rows.astype(int), columns.astype(int)].swapaxes(1, 2).reshape(9 * side, -1)
    pyramid = core.Pyramid(np.ascontiguousarray(patchwork))
    starts = finder.scan(pyramid, (radius / 1.2, radius * 1.2), ALL_ANGLES, NOWHERE, 0, 16)
    return finder.fit(pyramid, starts)[1]
