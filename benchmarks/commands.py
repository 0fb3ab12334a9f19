"""Each command from start to exit, in processor time, beside the time of its core. The data are synthetic."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from mdlshape import synthetic
from mdlshape.io import write_marks

from .common import children_time, data_folder, print_ratio, timed

BYTECODE = TemporaryDirectory()

# Each reads what `write_inputs` or an earlier one wrote.
COMMANDS = {
    "fit, a CSV file": "fit bones.csv -o bones",
    "project, a CSV file": "project bones/model.npz bones.csv -o projected",
    "test, two terms": "test bones log(size)+site --table sites.csv",
    "classify": "classify bones site --table sites.csv",
    "fit, three parts": "fit parts.csv -o parts --ends tips=points --ends bone=closed --ends marrow=closed",
    "fit, masks": "fit masks -o traced",
    "fit, masks and images": "fit masks --images photos -o guided",
    "appearance": "appearance traced photos",
    "warp, one image": "warp photos/0.png traced/model.npz -o warped.png",
    "match, one against all": "match bones.csv --name 0 -o nearest.csv",
    "train": "train photos masks -o finder.npz",
    "find": "find finder.npz photos -o found",
}


def python(*arguments, folder=None, repeats=1):
    """Return the median processor time of a new interpreter, and the lines that it printed."""
    # An installed package has its bytecode, which the first run writes.
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": BYTECODE.name}

    def run():
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=folder, env=settings, text=True, check=True, capture_output=True)

    seconds, done = timed(run, repeats, children_time)
    return seconds, done.stdout.splitlines()


def write_inputs(folder, count, images, side=256):
    """Write `count` bones as outlines, a tenth as many with three parts, and some as masks and images."""
    random = np.random.default_rng(count)
    bones = np.array(list(synthetic.metacarpals(count, count).outlines))[:, ::3]
    bones -= bones.mean((0, 1))
    bones = (side * (0.5 + 0.4 * bones / abs(bones).max())).round(3)
    names = [str(row) for row in range(count)]
    write_marks(folder / "bones.csv", bones, names)
    pd.DataFrame({"name": names, "site": random.choice([*"abc"], count)}).to_csv(
        folder / "sites.csv", index=False
    )
    rows = [
        (name, part, x, y)
        for name, bone in zip(names[: max(count // 10, 30)], bones, strict=False)
        for part, points in {"bone": bone, "marrow": (bone + side / 2) / 2, "tips": bone[::20]}.items()
        for x, y in points.tolist()
    ]
    pd.DataFrame(rows, columns=["name", "part", "x", "y"]).to_csv(folder / "parts.csv", index=False)
    for kind in "masks", "photos":
        (folder / kind).mkdir()
    for name, bone in zip(names[:images], bones, strict=False):
        mask = Image.new("L", (side, side))
        ImageDraw.Draw(mask).polygon(bone.ravel().tolist(), 255)
        mask.save(folder / "masks" / f"{name}.png")
        photo = np.asarray(mask) // 2 + random.integers(0, 60, (side, side), np.uint8)
        Image.fromarray(photo).save(folder / "photos" / f"{name}.png")


def starting():
    python("-m", "mdlshape", "--help"), python("-c", "from mdlshape import ShapeModel")
    numpy, _ = python("-c", "import numpy", repeats=9)
    for job in "import mdlshape", "from mdlshape import ShapeModel":
        seconds, (count,) = python("-c", f"{job}; import sys; print(len(sys.modules))", repeats=9)
        print_ratio(job, seconds, "import numpy", numpy, f"{count} modules")
    seconds, lines = python("-m", "mdlshape", "--help", repeats=9)
    print_ratio("mdlshape --help", seconds, "import numpy", numpy, f"{len(lines)} lines")


def trilobites():
    """Time a real study by the clock, on all cores, beside the fit inside it."""
    path = str(data_folder() / "specimens" / "trilobites.tps")
    inside = (
        "import sys, time, mdlshape; specimens = mdlshape.read_outlines(sys.argv[1]);"
        "model = mdlshape.ShapeModel();"
        "start = time.perf_counter(); model.fit(specimens); print(time.perf_counter() - start)"
    )
    fit = np.median([float(python("-c", inside, path)[1][0]) for _ in range(7)])
    with TemporaryDirectory() as folder:
        command = "-m", "mdlshape", "fit", path, "-o", folder
        whole, _ = timed(lambda: python(*command), 7, time.perf_counter)
    print(f"fit, 300 trilobites: {whole:.2f} s, which is {whole / fit:.1f} times its fit of {fit:.2f} s")


def main():
    starting()
    stopwatch = Path(__file__).with_name("stopwatch.py")
    for count, images, side, repeats in (30, 30, 256, 3), (20_000, 300, 512, 1):
        print(f"{count:,} outlines, {max(count // 10, 30):,} of three parts, {images} images of {side}²")
        with TemporaryDirectory() as folder:
            write_inputs(Path(folder), count, images, side)
            for job, command in COMMANDS.items():
                seconds, lines = python("-P", stopwatch, *command.split(), folder=folder, repeats=repeats)
                core = float(lines[-1])
                print(
                    f"  {job:<24} {seconds:6.2f} s; core {core:6.2f} s; the rest {seconds - core:5.2f} s",
                    flush=True,
                )
    trilobites()
