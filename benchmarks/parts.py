"""How the time and memory of a fit grow with the specimens, and with their parts."""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from mdlshape import Outlines, ShapeModel, read_outlines
from mdlshape.errors import collected_notices

from .common import data_folder, timed

TURN = np.linspace(0, 2 * np.pi, 96, endpoint=False)
SIZES = [*((count, 5) for count in (100, 400, 1600, 6400)), *((100, parts) for parts in (2, 10, 25, 50))]


def spines(count, parts, seed=0):
    """Return synthetic rows of lobed parts in random poses, and how far on each part's tracing starts."""
    rng = np.random.default_rng(seed)
    poses, shifts = np.exp(2j * np.pi * rng.random(count)), rng.integers(len(TURN), size=(count, parts))
    forms, specimens = rng.normal([0.25, 0.15, 0.1], 0.03, (parts, 3)), []
    waves = np.array([np.cos(2 * TURN), np.sin(3 * TURN + 1), np.cos(4 * TURN)])
    for pose, own in zip(poses, shifts, strict=True):
        radii = 1 + (forms + rng.normal(0, 0.02, 3) + rng.normal(0, 0.005, forms.shape)) @ waves
        centres = 3.0 * np.arange(parts) * np.exp(1j * rng.normal(0.3, 0.03) * np.arange(parts) / parts)
        curves = pose * (centres[:, None] + radii * np.exp(1j * TURN))
        specimens.append({str(k): np.roll(curves[k], -own[k]) for k in range(parts)})
    return Outlines.from_arrays(specimens, closed=True), shifts


def measure(count, parts):
    """Return the seconds, the megabytes over the input's, and the share of curves whose start is astray."""
    outlines, shifts = spines(count, parts)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with collected_notices():
        seconds, model = timed(lambda: ShapeModel(n_marks=16 * parts, threads=1).fit(outlines), 1)
    megabytes = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    firsts = [marks.start for marks in model.parts_.values()]
    starts = np.exp(2j * np.pi * (model.correspondence_.positions[:, firsts] + shifts / len(TURN)))
    return seconds, megabytes, (abs(np.angle(starts / starts.mean(0))) > np.pi / 4).mean()


def main():
    print("specimens  parts  seconds  ms a curve     MB  kB a curve  astray")
    for count, parts in SIZES:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            seconds, megabytes, astray = fresh.submit(measure, count, parts).result()
        each = 1000 / (count * parts)
        costs = f"{seconds:8.2f} {seconds * each:11.2f} {megabytes:6.0f} {megabytes * each:11.0f}"
        print(f"{count:9,} {parts:6} {costs} {astray:7.1%}", flush=True)
    with collected_notices():
        trilobites = read_outlines(data_folder() / "specimens" / "trilobites.tps")
        seconds, model = timed(lambda: ShapeModel(threads=1).fit(trilobites))
    lengths = (
        model.correspondence_.description_length,
        model.correspondence_.evenly_spaced().description_length,
    )
    print(
        "300 trilobites of five parts: {:.2f} s; description length {:.0f}, evenly spaced {:.0f}".format(
            seconds, *lengths
        )
    )
