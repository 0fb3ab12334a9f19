"""The formats of landmarks and trees, and laying real tracings on images that are stored turned."""

import warnings
from collections import Counter
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from mdlshape import InputError, Notice, read_outlines
from mdlshape.io import write_marks
from mdlshape.population.tree_files import read_tree
from mdlshape.reading.images import read_image
from mdlshape.reading.images.collection import Picture
from mdlshape.reading.images.laying import laid_on
from mdlshape.reading.images.orientation import ORIENTATION, turning, upright
from mdlshape.specimens.pixels import on_image
from mdlshape.writing.poses import MarkedImage, write_deeplabcut, write_dlib

from .common import data_folder, print_ratio, timed

KINDS = ("DeepLabCut csv", "SLEAP csv", "ImageJ csv", "dlib xml", "YOLO txt")
LANDMARKS = [f"{side} {organ}" for side in ("left", "right") for organ in "abcdefghij"]
IMAGES_TRIED = 8


def write_as(kind: str, shapes: np.ndarray, folder: Path) -> Path:
    """Write (specimens, 20, 2) landmarks, within 1,000 pixels, in one of `KINDS`."""
    path, rows = folder / f"a.{kind.split()[-1]}", shapes.reshape(len(shapes), -1)
    if kind in ("DeepLabCut csv", "dlib xml"):
        images = [MarkedImage(f"{i}.png", {1: own}, {1: np.ones(20)}) for i, own in enumerate(shapes)]
        (write_dlib if kind == "dlib xml" else write_deeplabcut)(path, images, LANDMARKS)
    elif kind == "SLEAP csv":
        titles = [f"{name}.{axis}" for name in LANDMARKS for axis in "xy"]
        pd.DataFrame(rows, columns=titles).to_csv(path, index_label="frame_idx")
    elif kind == "ImageJ csv":
        labels = np.repeat([f"{i}.png" for i in range(len(shapes))], 20)
        table = pd.DataFrame({"Label": labels, "Area": 0, "X": rows[:, ::2].flat, "Y": rows[:, 1::2].flat})
        table.to_csv(path, index_label=" ")
    else:
        np.savetxt(path, rows / 1000, "0 0.5 0.5 1.0 1.0" + " %.6f %.6f 2" * 20)
        Image.new("1", (1000, 1000)).save(path.with_suffix(".png"))
    return path


def dlib_points(path: Path) -> list:
    import dlib

    images = dlib.image_dataset_metadata.load_image_dataset_metadata(str(path)).images
    boxes = (box for image in images for box in image.boxes)
    return [np.array([(point.x, point.y) for _, point in box.parts.items()]) for box in boxes]


def landmarks(folder: Path) -> None:
    rng = np.random.default_rng(0)
    body = rng.uniform(100, 900, (20, 2))
    for kind in KINDS:
        seconds = []
        for count in 1000, 10_000:
            shapes = (body + rng.normal(0, 9, (count, 20, 2))).round()
            path = write_as(kind, shapes, folder)
            own, outlines = timed(partial(read_outlines, path))
            seconds.append(own)
        error = abs(outlines.points - shapes.reshape(-1, 2)).max()
        said = f"{seconds[1] / seconds[0]:.1f}x the time of 1,000; largest error {error:.0e}"
        if kind == "dlib xml":
            peer, job = "dlib", partial(dlib_points, path)
        elif kind == "SLEAP csv":
            peer, job = "sleap-io", partial(import_module("sleap_io").load_csv, str(path))
        else:
            header = {"DeepLabCut csv": [0, 1, 2], "YOLO txt": None}.get(kind, 0)
            peer = "bare pandas.read_csv"
            job = partial(pd.read_csv, path, sep=" " if kind == "YOLO txt" else ",", header=header)
        print_ratio(f"{kind}, 10,000 × 20 landmarks", seconds[1], peer, timed(job, 1)[0], said)


def trees() -> None:
    import dendropy

    def nexus(count: int, newick: str) -> str:
        names = ",".join(f"{i} species_{i}" for i in range(count))
        return f"#NEXUS\nbegin trees; translate {names}; tree a = {newick}; end;"

    def balanced(tips: range) -> str:
        half = len(tips) // 2
        return f"({balanced(tips[:half])}:1,{balanced(tips[half:])}:1)" if half else str(tips[0])

    def ladder(count: int) -> str:
        return "(" * (count - 1) + "0" + "".join(f":1,{i}:{i})" for i in range(1, count))

    small, large = (timed(partial(read_tree, nexus(count, ladder(count))))[0] for count in (1000, 10_000))
    print(f"NEXUS ladder of 10,000 tips: {large * 1e3:.0f} ms, {large / small:.1f}x the time of 1,000")
    text = nexus(10_000, balanced(range(10_000)))
    ours, nodes = timed(partial(read_tree, text))
    theirs, tree = timed(partial(dendropy.Tree.get, data=text, schema="nexus"), 1)
    print_ratio(
        "balanced NEXUS tree, 10,000 tips",
        ours,
        "DendroPy",
        theirs,
        f"{len(nodes.names):,} of {len(tree.nodes()):,} nodes",
    )


def outcome(
    images: list[np.ndarray], marks: np.ndarray, orientation: int, as_stored: bool, folder: Path
) -> str:
    """Store images turned, trace them upright or as stored, and say how the tracings came to lie."""
    tags, pictures, traced = Image.Exif(), [], []
    tags[ORIENTATION] = orientation
    for number, (image, own) in enumerate(zip(images, marks, strict=True)):
        pictures.append(Picture(str(number), folder / f"{orientation}_{number}.jpg"))
        # Each of these codes undoes itself, but for the quarter turns, which undo each other.
        stored = upright(image, {6: 8, 8: 6}.get(orientation, orientation))
        Image.fromarray(stored).save(pictures[-1].source, exif=tags)
        back = np.linalg.inv(turning(orientation, image.shape[1::-1]))
        traced.append(own @ back[:2, :2].T + back[:2, 2] if as_stored else own)
    write_marks(folder / "marks.csv", traced, ends="points")
    try:
        laid = laid_on(read_outlines(folder / "marks.csv"), pictures)
    except InputError:
        return "asked"
    found = [on_image(laid, row, len(image)) for row, image in enumerate(images)]
    return "right" if np.allclose(found, marks, atol=0.01) else "wrong"


def laying(folder: Path) -> None:
    total: Counter[str] = Counter()
    for file in sorted((data_folder() / "images").glob("*/landmarks.npz")):
        with np.load(file) as data:
            rows = np.linspace(0, len(data["files"]) - 1, IMAGES_TRIED).astype(int)
            files, marks = data["files"][rows], data["points"][rows]
        images = [read_image(file.parent / name) for name in files]
        own = Counter(
            outcome(images, marks, orientation, as_stored, folder)
            for orientation in range(2, 9)
            for as_stored in (False, True)
        )
        total += own
        print(f"{file.parent.name}: {dict(own)}", flush=True)
    print(f"in all: {dict(total)}")


def main() -> None:
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)
        landmarks(Path(folder))
        trees()
        laying(Path(folder))
