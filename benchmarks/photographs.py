"""Outlining photographs: time and memory at 40 megapixels, and errors on synthetic and real photographs."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import imagecodecs
import numpy as np
import pandas as pd
from PIL import Image
from scipy.ndimage import binary_fill_holes
from scipy.spatial import ConvexHull
from skimage import filters, io, measure, transform

from mdlshape import read_outlines
from mdlshape.errors import collected_notices
from mdlshape.reading.photographs.ground import fit_ground

from .common import data_folder, print_ratio, timed
from .studio import FIELD_MM, SETTINGS, misses, photograph

FULL_WIDTH, CAMERA_WIDTH = 7304, 4000  # 40 and 12 megapixels


def with_scikit_image(path: Path) -> list[np.ndarray]:
    """The same steps, less those for shadows, rulers and labels: reduce, fit the ground, label, and trace."""
    image = io.imread(path)
    factor = int(np.ceil(np.sqrt(image[..., 0].size / 800_000)))
    small = transform.downscale_local_mean(image, (factor, factor, 1))[:-1, :-1]
    v, u = (np.linspace(-1, 1, side) for side in small.shape[:2])
    terms = fit_ground(small.astype(np.uint8)).terms.reshape(5, 5, 3)
    ground = np.polynomial.polynomial.polygrid2d(u, v, terms).T
    distances = np.linalg.norm(small - ground, axis=2)
    regions = measure.label(binary_fill_holes(distances > filters.threshold_otsu(distances)))
    outlines = []
    for region in (region for region in measure.regionprops(regions, distances) if region.area > 500):
        top, left, bottom, right = (np.array(region.bbox) + np.array([-2, -2, 2, 2])).clip(0) * factor
        window = image[top:bottom, left:right] - ground[tuple(map(int, region.centroid))].astype(np.float32)
        height = np.median(region.image_intensity[region.image])
        contours = measure.find_contours(filters.gaussian(np.linalg.norm(window, axis=2)), height / 2)
        outlines += [max(contours, key=len)[:, ::-1] + (left, top)] if contours else []
    return outlines


def errors(found, true: list[np.ndarray]) -> np.ndarray:
    """Return the pixels between each true outline and the nearest one that was found."""
    nearest = [min(found, key=lambda own: np.linalg.norm(own.mean(0) - ring.mean(0))) for ring in true]
    return np.concatenate(list(map(misses, nearest, true)))


def peak_megabytes(files: list[Path]) -> float:
    code = (
        "import sys, warnings, mdlshape; warnings.simplefilter('ignore');"
        "mdlshape.read_outlines(sys.argv[1:], ruler='10 mm');"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return int(subprocess.check_output([sys.executable, "-c", code, *files])) / 1000


def full_size(folder: Path) -> None:
    for name in "shadows", "toothed", "sixty seeds":
        true = photograph(path := folder / f"{name}.jpg", SETTINGS[name], FULL_WIDTH, seed=100)
        ours, outlines = timed(lambda path=path: read_outlines(path), 5)
        scaled, _ = timed(lambda path=path: read_outlines(path, ruler="10 mm"), 5)
        pillow, _ = timed(lambda path=path: Image.open(path).load(), 5)
        fastest, _ = timed(lambda path=path: imagecodecs.jpeg8_decode(path.read_bytes()), 5)
        theirs, contours = timed(lambda path=path: with_scikit_image(path), 1)
        own, others = (np.median(errors(list(found), true[:6])) for found in (outlines, contours))
        print_ratio(f"40 MP, {name}", ours, "scikit-image", theirs, f"{own:.2f} against {others:.2f} px")
        print(
            f"    {ours / pillow:.2f} times Pillow's decoding and {ours / fastest:.2f} times imagecodecs';"
            f" with the ruler {scaled / pillow:.2f} and {scaled / fastest:.2f}"
        )
    copies = [folder / f"copy_{number}.jpg" for number in range(20)]
    for copy in copies:
        copy.write_bytes((folder / "toothed.jpg").read_bytes())
    if sys.platform == "linux":
        print(
            f"peak memory: {peak_megabytes(copies[:1]):.0f} MB for one, {peak_megabytes(copies):.0f} for 20"
        )


def settings(folder: Path) -> None:
    print(f"{'12 MP, one photograph each':<28} specimens  median px  95% px  scale %  doubted")
    for seed, (name, setting) in enumerate(SETTINGS.items(), 1000):
        true = photograph(path := folder / "one.jpg", setting, CAMERA_WIDTH, seed)
        (found,) = read_outlines(path, ruler="10 mm").photographs
        own = errors([specimen.points for specimen in found.specimens], true[:6])
        scale = 100 * abs(found.ruler.pixel * CAMERA_WIDTH / FIELD_MM - 1) if found.ruler else np.nan
        doubted = sum(bool(specimen.doubts) for specimen in found.specimens)
        print(
            f"{name:<28} {len(found.specimens):>3} of {len(true):<3} {np.median(own):9.2f}"
            f" {np.quantile(own, 0.95):7.2f} {scale:8.2f} {doubted:8}",
            flush=True,
        )


def flints() -> None:
    folder = data_folder() / "photographs"
    truth = pd.read_csv(folder / "flints.csv", index_col="name")
    outlines = read_outlines(folder / "flints", ruler="10 mm")
    truth, turns = truth.loc[outlines.names], np.linspace(0, np.pi, 720)
    breadths = [
        np.ptp(xy[ConvexHull(xy).vertices] @ [np.cos(turns), np.sin(turns)], axis=0) for xy in outlines
    ]
    lengths = abs(np.max(breadths, axis=1) - truth["calliper_length_mm"])
    widths = abs(np.min(breadths, axis=1) - truth["calliper_width_mm"])
    scales = 100 * abs(outlines.scales[:, 0] / truth["mm_per_pixel"] - 1)
    for title, own in ("length, mm", lengths), ("width, mm", widths), ("scale, %", scales):
        print(f"{len(outlines)} flints, error of {title}: median {own.median():.2f}, worst {own.max():.2f}")


def main() -> None:
    with TemporaryDirectory() as folder, collected_notices():
        full_size(Path(folder))
        settings(Path(folder))
        flints()
