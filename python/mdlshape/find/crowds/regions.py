"""The regions of a map that might be objects: basins of its depth, and ever larger unions of them."""

import heapq
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...correspondence.procrustes import Complexes
from ...specimens.packing import Floats
from .planes import WORKING_RADIUS

EVIDENCE = 14
"""How many terms `Regions.evidence` has."""

_SMOOTHING = 0.7  # pixels: enough that single pixels of noise make no basins


class Regions:
    """A forest whose leaves are basins. Neighbours are joined in turn, across the shallowest dip first.

    Attributes:
        basins: (height, width): each pixel's basin, from 1, or 0 for the ground. Basin b is region b - 1.
        children: The two regions that each later region joins.
        radii: (regions,): those of discs of their areas.
        evidence: (regions, EVIDENCE): signs that each is one whole object.
    """

    def __init__(self, outputs: NDArray[np.float32]) -> None:
        """`outputs` is the pixel network's (height, width, 4)."""
        from scipy import ndimage
        from skimage.segmentation import watershed

        self.inside, depth = outputs[..., 0], ndimage.gaussian_filter(outputs[..., 1], _SMOOTHING)
        is_object = self.inside > 0.5
        masked = np.where(is_object, depth, -1)
        tops, self.count = ndimage.label(
            is_object & (masked == ndimage.maximum_filter(masked, 3)), np.ones((3, 3))
        )
        self.basins = watershed(-depth, tops, connectivity=2, mask=is_object)
        peaks = np.zeros(self.count)
        peaks[tops[tops > 0] - 1] = depth[tops > 0]
        self.children, peaks, inner_dips, outer_dips = _joined(peaks.tolist(), _saddles(self.basins, depth))
        self._boxes = ndimage.find_objects(self.basins)
        sums = self.members() @ _basin_sums(self.basins, self.count, outputs)
        self.radii = np.sqrt(sums[:, 0].real / np.pi)
        self.evidence = np.column_stack([_evidence(sums), peaks, inner_dips, outer_dips])

    def members(self) -> Any:
        """Return a sparse (regions, basins) matrix, which has a 1 where a region holds a basin."""
        from scipy import sparse

        members = [[basin] for basin in range(self.count)]
        for one, other in self.children:
            members.append(members[one] + members[other])
        basins, ends = np.fromiter(chain.from_iterable(members), int), np.cumsum([0, *map(len, members)])
        return sparse.csr_array((np.ones(len(basins)), basins, ends), (len(members), self.count))

    def best(self, worths: Floats) -> list[int]:
        """Return the regions, of which no two overlap, whose worths have the greatest sum."""
        totals = worths.clip(0).tolist()
        chosen = [[region] if worth > 0 else [] for region, worth in enumerate(totals)]
        for region, (one, other) in enumerate(self.children, self.count):
            if totals[one] + totals[other] >= totals[region]:
                totals[region], chosen[region] = totals[one] + totals[other], chosen[one] + chosen[other]
            chosen[one] = chosen[other] = []
        return [region for some in chosen for region in some]

    def basins_of(self, region: int) -> list[int]:
        """Return the numbers of a region's basins."""
        basins, waiting = [], [region]
        while waiting:
            if (next_one := waiting.pop()) < self.count:
                basins.append(next_one + 1)
            else:
                waiting += self.children[next_one - self.count]
        return basins

    def outline(self, region: int) -> Complexes:
        """Return a region's outer edge, where a pixel is as likely in as out. Its last point is its first."""
        from skimage.measure import find_contours

        basins = self.basins_of(region)
        boxes = [self._boxes[basin - 1] for basin in basins]
        top, left = (max(0, min(box[axis].start for box in boxes) - 1) for axis in (0, 1))
        bottom, right = (max(box[axis].stop for box in boxes) + 1 for axis in (0, 1))
        near = self.basins[top:bottom, left:right]
        own = np.where(np.isin(near, [0, *basins]), self.inside[top:bottom, left:right], 0)
        edge = max(find_contours(np.pad(own, 1), 0.5, fully_connected="high"), key=len)
        return edge[:, 1] + left - 1 + 1j * (edge[:, 0] + top - 1)


def _saddles(basins: NDArray[Any], depth: NDArray[Any]) -> dict[tuple[int, int], float]:
    """Return the greatest depth on the border between each two basins that touch, which count from 0."""
    saddles: dict[tuple[int, int], float] = {}
    for here, there in (np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:]):
        meet = (basins[here] != basins[there]) & (basins[here] > 0) & (basins[there] > 0)
        pairs = np.sort([basins[here][meet], basins[there][meet]], 0).T - 1
        for (one, other), level in zip(
            pairs.tolist(), np.minimum(depth[here], depth[there])[meet].tolist(), strict=True
        ):
            saddles[one, other] = max(level, saddles.get((one, other), 0))
    return saddles


def _joined(
    peaks: list[float], saddles: dict[tuple[int, int], float]
) -> tuple[list[tuple[int, int]], Any, Any, Any]:
    """Return the joins; and each region's peak, the dip that was crossed to make it, and the next dip."""
    children: list[tuple[int, int]] = []
    parents, inner, outer = list(range(len(peaks))), [0.0] * len(peaks), list(peaks)

    def root(region: int) -> int:
        while parents[region] != region:
            parents[region] = parents[parents[region]]
            region = parents[region]
        return region

    waiting = [(min(peaks[a], peaks[b]) - level, level, a, b) for (a, b), level in saddles.items()]
    heapq.heapify(waiting)
    while waiting:
        dip, level, one, other = heapq.heappop(waiting)
        one, other = root(one), root(other)
        if one == other:
            continue
        # A region that has grown may have a higher peak, and so a deeper dip.
        if (now := min(peaks[one], peaks[other]) - level) > dip:
            heapq.heappush(waiting, (now, level, one, other))
            continue
        parents[one] = parents[other] = len(parents)
        outer[one] = outer[other] = dip
        children.append((one, other))
        parents.append(len(parents))
        peaks.append(max(peaks[one], peaks[other]))
        inner.append(dip)
        outer.append(peaks[-1])
    # Small dips differ most in what they mean.
    return children, peaks, np.sqrt(np.maximum(inner, 0)), np.sqrt(np.maximum(outer, 0))


def _basin_sums(basins: NDArray[Any], count: int, outputs: NDArray[np.float32]) -> Complexes:
    """Return (basins, 11): the sums over each basin's pixels that `_evidence` needs."""
    rows, columns = np.nonzero(basins)
    inside, depth, right, down = outputs[rows, columns].T.astype(float)
    place, way = columns + 1j * rows, right + 1j * down
    at_border = np.isin(rows, (0, len(basins) - 1)) | np.isin(columns, (0, basins.shape[1] - 1))
    terms = [np.ones(len(rows)), inside, depth, at_border, place, abs(place) ** 2, place**2]
    terms += [way, abs(way) ** 2, way * place.conj(), way * place]
    sums = np.zeros((count, len(terms)), complex)
    np.add.at(sums, basins[rows, columns] - 1, np.column_stack(terms))
    return sums


def _evidence(sums: Complexes) -> Floats:
    area = sums[:, 0].real
    inside, depth, border, middle, square, skew, way, strength, inward, across = sums[:, 1:].T / area
    # A pixel has a variance of its own, which keeps those of the smallest regions above 0.
    variance, skew = (square - abs(middle) ** 2).real + 1 / 6, skew - middle**2
    inward, across = way * middle.conj() - inward, across - way * middle
    strength, determinant = strength.real + 1e-6, (variance**2 - abs(skew) ** 2) / 4
    size = np.log(area / (np.pi * WORKING_RADIUS**2)) / 2
    # The share of the ways' power that one linear field explains: all of it, for one object of any shape.
    linear = variance * (abs(inward) ** 2 + abs(across) ** 2) + 2 * (inward * across.conj() * skew).real
    return np.column_stack(
        [
            np.log(1.001 - inside.real),
            depth.real,
            size,
            size**2,
            np.sqrt(border.real),
            np.log(1.02 - inward.real / np.sqrt(variance * strength)),  # whether all ways lead to its middle
            np.log(1.02 - (linear / (4 * determinant * strength)).clip(0, 1)),
            abs(way) / np.sqrt(strength),  # part of an object points away to the rest
            np.sqrt(strength),
            np.sqrt(
                abs(1 - area / (4 * np.pi * np.sqrt(determinant)))
            ),  # how far it is from filling an ellipse
            abs(skew) / variance,
        ]
    )
