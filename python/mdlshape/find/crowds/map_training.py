"""Training the search by a map of pixels. A network that saw half of the images maps the other half."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._support.rows import Rows, spread_rows
from ...specimens.packing import Floats
from ..geometry import pairs_of
from ..gradients.fitter import Fitter
from ..regressions import log_mean, quantile
from ..training_set import TrainingOptions, TrainingSet
from ..validation import LEVEL, Tally
from .judge import Candidates, Judge
from .mapping import MapSearch, Outlined
from .pixel_network import TracedPixels, new_network, taught
from .planes import WORKING_RADIUS, Resized
from .regions import Regions

_MOST_ENLARGED = 1.5  # more would add pixels to map, and nothing to see
_MOST_PIXELS = 4e6  # of all maps. They take 100 bytes each, and the network draws about a million
_STEPS_PER_COPY = 2, 4  # for the networks of the halves, and for the last. Thrice as many find no more nuclei
_SIZE_MARGIN = 1.2  # beyond the smallest and the largest traced radius
_CONTRAST_MARGIN = 0.5  # of the least contrast over noise in training, so that no such image is dimmed
_MOSTLY_GROUND = 0.8  # of a region, which may then be an object that was not traced
_MISTAKES_WEIGHT = 0.5  # of ground that a held-out network took for an object; a usual object's pixels have 1
_MOST_POLISHED = 100  # objects: enough to tell a gain of a tenth
_POLISH_GAIN = 0.9  # the cascade must cut the error to this share, since it takes longer than the map


class _HeldOut(NamedTuple):
    """An image, and the regions that networks saw in it where they had not learned from it."""

    rows: Rows
    resized: Resized
    pixels: TracedPixels
    regions: Regions


def learn_map_search(
    traced: TrainingSet, fitters: list[Fitter], folds: Rows, options: TrainingOptions
) -> tuple[MapSearch, Tally]:
    """Return the search, and how it did on held-out objects. `fitters` have not seen their folds."""
    random = np.random.default_rng(options.seed)
    zooms = np.array([view.zoom for view in traced.views])
    factor = min(
        _MOST_ENLARGED, WORKING_RADIUS / float(np.median(traced.shapes.std(1) / zooms[traced.owners]))
    )
    area = np.mean([view.grey.size * (factor / view.zoom) ** 2 for view in traced.views])
    used = spread_rows(len(traced.views), max(2, int(_MOST_PIXELS / area)))
    in_colour = all(view.hues is not None for view in traced.views)
    resized = [Resized.of(traced.views[i], factor / zooms[i], in_colour) for i in used]
    least_contrast = _CONTRAST_MARGIN * min(each.contrast / (each.noise or np.inf) for each in resized)
    rows = [np.flatnonzero(traced.owners == i) for i in used]
    images = [
        TracedPixels.of(each.rings(least_contrast), each.shape, each.from_view(traced.shapes[own]))
        for each, own in zip(resized, rows, strict=True)
    ]

    # The half of each pixel. A single image is divided by its objects.
    if len(used) > 1:
        halves = [np.full(len(image.weights), 2 * i // len(used)) for i, image in enumerate(images)]
    else:
        halves = [2 * images[0].nearest.ravel() // len(rows[0])]
    maps = [np.zeros_like(image.targets) for image in images]
    for half in (0, 1):
        seen = [
            image._replace(weights=np.where(own == half, 0, image.weights))
            for image, own in zip(images, halves, strict=True)
        ]
        report = options.between(0.25 * half, 0.25 * (half + 1)).progress
        network = taught(new_network(random), seen, _STEPS_PER_COPY[0] * options.copies, random, report)
        for image, own, outputs in zip(images, halves, maps, strict=True):
            if (own == half).any():
                outputs[own == half] = image.rings.map(network, options.threads)[own == half]
    held_out = [
        _HeldOut(own, each, image, Regions(outputs.reshape(*each.shape, -1)))
        for own, each, image, outputs in zip(rows, resized, images, maps, strict=True)
    ]

    trials = [_candidates(each.regions, each.pixels) for each in held_out]
    judge, traced_share = Judge.of(trials)
    lessons = [
        _reweighted(each, trial, judge, traced_share) for each, trial in zip(held_out, trials, strict=True)
    ]
    steps = _STEPS_PER_COPY[1] * options.copies
    network = taught(network, lessons, steps, random, options.between(0.5, 1).progress)
    areas = np.concatenate([np.bincount(image.labels.ravel())[1:] for image in images])
    radii = np.sqrt(np.array([areas[areas > 0].min(), areas.max()]) / np.pi) * (
        1 / _SIZE_MARGIN,
        _SIZE_MARGIN,
    )
    search = MapSearch(
        network.layers, factor, least_contrast, in_colour, radii, judge.weights, np.zeros((2, 3)), False
    )

    found_count, right = 0, []
    for each in held_out:
        found = search.chosen(each.regions, each.resized, fitters[-1].prior.mean)
        pairs = pairs_of([one.shape for one in found], traced.shapes[each.rows], traced.parts)
        found_count += len(found)
        right += [(found[i], each.rows[j]) for i, j in pairs]
    tally = Tally(sum(map(len, rows)), found_count, len(right), traced_share)
    return (_with_errors(search, right, traced, fitters, folds) if right else search), tally


def _candidates(regions: Regions, pixels: TracedPixels) -> Candidates:
    """A region is right if it shares over half of its union with a traced object."""
    from scipy import sparse

    inside = regions.basins > 0
    shape = regions.count, int(pixels.labels.max()) + 1
    places = regions.basins[inside] - 1, pixels.labels[inside]
    of_basins = sparse.csr_array((np.ones(len(places[0])), places), shape)
    shared = (regions.members() @ of_basins).tocoo()
    own, theirs = shared.sum(1)[shared.row], np.bincount(pixels.labels.ravel())[shared.col]
    right, on_ground = np.zeros((2, len(regions.radii)), bool)
    right[shared.row[(shared.col > 0) & (2 * shared.data > own + theirs - shared.data)]] = True
    on_ground[shared.row[(shared.col == 0) & (shared.data > _MOSTLY_GROUND * own)]] = True
    return Candidates(regions.evidence, right, on_ground)


def _reweighted(image: _HeldOut, trial: Candidates, judge: Judge, traced_share: float) -> TracedPixels:
    """Return the pixels, with more weight on ground that looked like objects; or none, if it may well be."""
    regions, pixels = image.regions, image.pixels
    on_ground = np.append(False, trial.on_ground[: regions.count])[regions.basins].ravel()
    if traced_share == 1:
        return pixels._replace(
            weights=np.where(on_ground, pixels.weights.clip(_MISTAKES_WEIGHT), pixels.weights)
        )
    best = regions.best(judge.log_odds(regions.evidence))
    untraced = [basin for region in best if trial.on_ground[region] for basin in regions.basins_of(region)]
    return pixels._replace(weights=np.where(np.isin(regions.basins, untraced).ravel(), 0, pixels.weights))


def _with_errors(
    search: MapSearch,
    right: list[tuple[Outlined, int]],
    traced: TrainingSet,
    fitters: list[Fitter],
    folds: Rows,
) -> MapSearch:
    """Return the search with its model of errors, and with the cascade if that helps."""

    def misses(shape: np.ndarray, row: int) -> Floats:
        return fitters[-1].distances(shape, traced.shapes[row]) / shape.std()

    errors = np.array([misses(found.shape, row) for found, row in right])
    some = spread_rows(len(right), _MOST_POLISHED)
    polished = [
        misses(fitters[folds[row]].fit(traced.view_of(row), found.shape).shape, row)
        for found, row in (right[i] for i in some)
    ]
    terms = np.array([search.error_terms(found, traced.view_of(row).zoom) for found, row in right])
    of_marks, logs = np.repeat(terms, errors.shape[1], 0), np.log(errors.ravel() + 1e-4)
    deviations = 10, 1, 0.1  # next to no say on the constant, and the sizes that the slopes have on nuclei
    mean = log_mean(terms, errors.mean(1), 1, (np.log(errors.mean() + 1e-4), 0, 0), deviations)
    bound = quantile(of_marks, logs, LEVEL, 1, (np.quantile(logs, LEVEL), 0, 0), deviations)
    polishes = bool(np.mean(polished) < _POLISH_GAIN * errors[some].mean())
    return replace(search, errors=np.array([mean, bound]), polishes=polishes)
