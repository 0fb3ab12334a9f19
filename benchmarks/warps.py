"""Warping an image, against SciPy's RBFInterpolator with map_coordinates."""

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.ndimage import map_coordinates

from mdlshape import warp

from .common import print_ratio, timed


def main():
    for size, side in ((128, 4), (512, 8), (1024, 12)):
        compare(size, side)


def compare(size, side):
    random = np.random.default_rng(size)
    cell = size / (side + 1)
    source = cell * (1 + np.indices((side, side)).reshape(2, -1).T + random.uniform(-0.2, 0.2, (side**2, 2)))
    target = source + random.normal(0, 0.1 * cell, source.shape)
    image = random.random((size, size))
    # Warping this image gives, at each pixel, the place that it came from.
    places = np.indices((size, size), dtype=float)[::-1].transpose(1, 2, 0)
    job, repeats = f"{size} x {size}, {side**2} landmarks", 1 if size > 512 else 5

    def with_scipy():
        origins = RBFInterpolator(target, source)(places.reshape(-1, 2))
        return origins, map_coordinates(image, origins.T[::-1], order=1)

    def miss(fitted, expected, step=1, then=lambda points: points):
        origins = fitted.image(places, fill=np.nan).reshape(-1, 2)[::step]
        inside = ((origins > 0.5) & (origins < size - 1.5)).all(1)
        return np.hypot(*(then(origins[inside]) - expected[::step][inside]).T).max()

    theirs, (origins, _) = timed(with_scipy, repeats)
    pixels = places.reshape(-1, 2)

    ours, _ = timed(lambda: warp.thin_plate(source, target).image(image, threads=1))
    error = miss(warp.thin_plate(source, target), pixels, 7, RBFInterpolator(source, target))
    print_ratio(
        f"thin plate, {job}", ours, "SciPy", theirs, f"{error:.4f} px from SciPy's spline of the source"
    )

    ours, _ = timed(lambda: warp.thin_plate(target, source).inverse().image(image, threads=1))
    error = miss(warp.thin_plate(target, source).inverse(), origins)
    print_ratio(
        "  the same, fitted from the target", ours, "SciPy", theirs, f"{error:.4f} px from SciPy's image"
    )

    ours, _ = timed(lambda: warp.brownian(source, target).image(image, threads=1))
    error = abs(warp.brownian(source, target)(source) - target).max()
    print_ratio(f"Brownian, {job}", ours, "SciPy", theirs, f"meets its landmarks within {error:.0e} px")

    tangled = source + random.normal(0, 0.7 * cell, source.shape)
    ours, _ = timed(lambda: warp.brownian(source, tangled).image(image, threads=1), 1)
    error = abs(warp.brownian(source, tangled)(source) - tangled).max()
    print_ratio("  the same, with landmarks that cross", ours, "SciPy", theirs, f"within {error:.0e} px")
