"""Every nucleus in real micrographs, beside a threshold and a watershed. It trains on every other image."""

import numpy as np
from scipy import ndimage
from skimage import feature, filters, segmentation

from mdlshape import Finder, read_masks
from mdlshape.reading.images import read_image

from .common import Unavailable, data_folder, timed


def main() -> None:
    if not (folder := data_folder() / "crowds").is_dir():
        raise Unavailable(f"there is no {folder}")
    for kind in sorted(folder.iterdir()):
        images, labels = (
            [*map(read_image, sorted((kind / name).iterdir()))] for name in ("images", "labels")
        )
        names = [f"image{i:03}" for i in range(0, len(images), 2)]
        masks = read_masks(dict(zip(names, labels[::2], strict=True)), objects="specimens", skip_bad=True)
        known, new, true = dict(zip(names, images[::2], strict=True)), images[1::2], labels[1::2]
        training, finder = timed(lambda known=known, masks=masks: Finder(threads=1).fit(known, masks), 1)
        finding, findings = timed(lambda finder=finder, new=new: finder.locate(new, every=True), 1)
        their_time, theirs = timed(lambda new=new: [*map(watershed, new)], 1)
        recall, precision = rates(true, [findings.label_image(i) for i in range(len(new))])
        held_out = finder.validation_
        print(
            f"{kind.name}: F1 {f1(recall, precision):.3f}, the watershed's {f1(*rates(true, theirs)):.3f};"
            f" recall {recall:.2f} and precision {precision:.2f}, where training said {held_out.recall:.2f}"
            f" and {held_out.precision:.2f}; {held_out.odd_share:.0%} odd; training {training:.0f} s,"
            f" an image {1e3 * finding / len(new):.0f} ms, the watershed's {1e3 * their_time / len(new):.0f}"
        )


def watershed(image: np.ndarray) -> np.ndarray:
    """The usual recipe: Otsu's threshold, and a split between the peaks of the distance from the ground."""
    brightness = -image.mean(2) if image.ndim == 3 else image.astype(float)
    smooth = ndimage.gaussian_filter(brightness, 1)
    pieces = ndimage.label(ndimage.binary_fill_holes(smooth > filters.threshold_otsu(smooth)))[0]
    pieces[np.bincount(pieces.ravel())[pieces] < 15] = 0
    distances = ndimage.gaussian_filter(ndimage.distance_transform_edt(pieces), 1)
    markers = np.zeros_like(pieces)
    for number, peak in enumerate(
        feature.peak_local_max(distances, 7, labels=pieces, exclude_border=False), 1
    ):
        markers[tuple(peak)] = number
    return segmentation.watershed(-distances, markers, mask=pieces > 0)


def rates(true: list[np.ndarray], found: list[np.ndarray]) -> tuple[float, float]:
    """Return recall and precision. An object is right if it shares over half of its union with a true one."""
    right = traced = given = 0
    for one, other in zip(true, found, strict=True):
        (ours, theirs), shared = np.unique([one.ravel(), other.ravel()], axis=1, return_counts=True)
        areas, their_areas = np.bincount(one.ravel()), np.bincount(other.ravel())
        right += np.sum((ours > 0) & (theirs > 0) & (3 * shared > areas[ours] + their_areas[theirs]))
        traced, given = traced + np.count_nonzero(areas[1:]), given + np.count_nonzero(their_areas[1:])
    return right / traced, right / given


def f1(recall: float, precision: float) -> float:
    return 2 * recall * precision / (recall + precision)
