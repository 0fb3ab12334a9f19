"""How much images lower the error of the marks, what they cost in time, and that noise does no harm."""

import json
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from mdlshape import correspond
from mdlshape.errors import collected_notices
from mdlshape.reading.images import read_image

from .common import data_folder, timed
from .landmarks import arc_positions, transfer_errors

VEINS = np.array([0.1, 0.25, 0.33, 0.7])
DRAWS = 10

# The set, its path, the vertices that are compared, and whether each image is turned at random.
REAL = {
    "turned ventricles": ("ventricle", "outer wall", [0], True),
    "turned inner walls": ("ventricle", "inner wall", [0], True),
    "upright ventricles": ("ventricle", "outer wall", [0], False),
    "incisors": ("incisors", "tooth 4", [0, 10, 20, 30], False),
    "hands": ("dtu_hands", "hand", [5, 11, 17, 22, 27, 32, 37, 42, 47], False),
    "leaves": ("grape_half", "half_blade", [8, 12, 24, 28, 40], False),
}


@dataclass
class Pictured:
    outlines: list[np.ndarray]  # complex
    images: list[np.ndarray]
    ends: str
    truth: np.ndarray  # (outlines, landmarks) of positions

    def error(self, positions: np.ndarray) -> float:
        return float(transfer_errors(positions, self.truth, self.ends == "closed").mean())


def retraced(shapes, images, ends, vertices, rng) -> Pictured:
    """Return shapes with new vertices, starts and directions, and where these vertices of each went."""
    closed, outlines, truth = ends == "closed", [], []
    for shape, own in zip(
        shapes, np.broadcast_to(vertices, (len(shapes), np.shape(vertices)[-1])), strict=True
    ):
        arc, start, backwards = arc_positions(shape, closed), closed * rng.random(), rng.random() < 0.5
        along = np.linspace(0, 1, 400)
        new = np.interp((along + start) % 1 if closed else along, arc, np.append(shape, shape[:closed]))
        places = np.interp((arc[own] - start) % 1, along, arc_positions(new, False))
        outlines.append((new[::-1] if backwards else new)[: len(new) - closed])
        truth.append(1 - places if backwards else places)
    return Pictured(outlines, images, ends, np.array(truth))


def veined(count=16, seed=0, length=1.0, ends="closed", spread=0.012, side=96) -> Pictured:
    """Return synthetic ellipses, or their halves, turned at random. Their veins leave no trace on them."""
    rng, whole = np.random.default_rng(seed), 2 * np.pi if ends == "closed" else np.pi
    angles, (y, x) = np.linspace(0, whole, 1000, endpoint=ends != "closed"), np.indices((side, side))
    shapes, images, vertices = [], [], []
    for _ in range(count):
        veins, middle = whole * (VEINS + spread * rng.normal(size=4).clip(-2, 2)), side * (0.5 + 0.5j)
        pose, long = 0.25 * side * np.exp(2j * np.pi * rng.random()), length ** rng.uniform(0.8, 1.2)
        seen = (x + 1j * y - middle) / pose
        seen = seen.real / long + 1j * seen.imag
        dark = sum(np.exp(-((np.angle(seen * np.exp(-1j * vein)) / 0.1) ** 2)) for vein in veins)
        images.append(0.9 - (0.2 + 0.4 * dark) * (abs(seen) < 1) + 0.02 * rng.normal(size=seen.shape))
        shapes.append(middle + pose * (long * np.cos(angles) + 1j * np.sin(angles)))
        vertices.append(np.searchsorted(angles, veins))
    return retraced(shapes, images, ends, vertices, rng)


def real(name: str, seed: int) -> Pictured:
    """Return up to 40 specimens of a public set. The truth on a wing is where the long veins end."""
    source, part, vertices, turn = REAL.get(name, ("fly_wings", None, [], False))
    folder, rng = data_folder() / "images" / source, np.random.default_rng(seed)
    with np.load(folder / "landmarks.npz") as data:
        picks = rng.permutation(len(data["files"]))[:40]
        if part is None:
            picks = picks[picks != 16]  # That margin was traced round a speck of dirt.
            shapes, veins = data["margins"][picks] @ [1, 1j], data["points"][picks, :4] @ [1, 1j]
            ends, vertices = "fixed", abs(shapes[:, None] - veins[..., None]).argmin(2)
        else:
            (path,) = (path for path in json.loads(str(data["paths"])) if path["name"] == part)
            shapes = data["points"][picks][:, path["indices"]] @ [1, 1j]
            ends = "closed" if path["closed"] else "fixed"
        images = [read_image(folder / file) for file in data["files"][picks]]
    for i in range(len(picks) * turn):
        pose, middle, (y, x) = (
            np.exp(2j * np.pi * rng.random()),
            shapes[i].mean(),
            np.indices(images[i].shape),
        )
        seen = (x + 1j * y - middle) / pose + middle
        images[i] = ndimage.map_coordinates(images[i], [seen.imag, seen.real], order=1)
        shapes[i] = (shapes[i] - middle) * pose + middle
    return retraced(shapes, images, ends, vertices, rng)


def measure(trial: Pictured, seed: int) -> list[float]:
    """Return the errors with no images, the real ones and noise; whether they guided; and the times."""
    rng = np.random.default_rng(seed)
    noise = [rng.integers(0, 256, image.shape, np.uint8) for image in trial.images]
    colour = [np.dstack([image, image // 2, 1 - image]) for image in trial.images]
    with collected_notices():
        seconds, results = zip(
            *(
                timed(lambda images=images: correspond(trial.outlines, trial.ends, threads=1, images=images))
                for images in (None, trial.images, noise, colour)
            ),
            strict=True,
        )
    errors = [trial.error(result.positions) for result in results[:3]]
    return [*errors, bool(results[1].guided), seconds[1] / seconds[0], seconds[3] / seconds[0]]


def main():
    synthetic = {
        "synthetic discs": {},
        "synthetic ellipses": {"length": 1.5},
        "synthetic arcs": {"ends": "fixed"},
    }
    print(f"{'set':<20} outlines alone  with images  with noise  guided  time, grey  time, colour")
    for name in (*synthetic, "wing margins", *REAL):
        trials = (
            veined(24, seed, **synthetic[name]) if name in synthetic else real(name, seed)
            for seed in range(DRAWS)
        )
        alone, guided, noise, share, grey, colour = np.mean([*map(measure, trials, range(DRAWS))], axis=0)
        errors = f"{alone:14.2f} {guided:12.2f} {noise:11.2f}"
        print(f"{name:<20} {errors} {share:7.0%} {grey:10.1f}x {colour:12.1f}x", flush=True)
