"""With landmarks on 20 outlines, how far those of the rest are missed, in % of outline length.

"Marks" is the same fit with its regressions taken out. The regression's constants were chosen on the first
four sets, in other draws than these. The other sets were not tuned on.
"""

from dataclasses import replace

import numpy as np

from mdlshape import correspond
from mdlshape.correspondence.batch import Batch
from mdlshape.errors import collected_notices

from .common import timed
from .landmarks import CHEST, SETS, arc_positions, make_trial

TUNED_ON = ["hands", "vertebrae", "lungs", "fishes"]
LANDMARKED, OUTLINES = 20, 100
SEEDS = range(200, 210)


def errors_of(trial, landmarked=LANDMARKED):
    """Return the error of the marks alone, that with the regressions, and that which the fit expected."""
    closed = trial.ends == "closed"
    known = {
        row: np.interp(trial.truth[row], arc_positions(outline, closed), np.append(outline, outline[:closed]))
        for row, outline in enumerate(trial.outlines[:landmarked])
    }
    with collected_notices():
        result = correspond(trial.outlines, trial.ends, threads=1, landmarks=known)
    rest = Batch.bare(result.outlines[landmarked:], result.placer.landmark_curves)
    plain, _ = replace(result.placer, regressions=[]).place(rest, result.parts, 1, None)
    misses = (
        np.array([plain, result.positions[landmarked:]])[..., result.landmark_marks]
        - trial.truth[landmarked:]
    )
    errors = abs(misses - misses.round() if closed else misses).mean(axis=(1, 2))
    return 100 * np.append(errors, np.mean(list(result.landmark_errors.values())))


def print_errors(pixels):
    print(f"{'on 150 pixels' if pixels else 'smooth':<16}  marks regressed ratio expected worse draws")
    ratios = {}
    for name in dict.fromkeys([*TUNED_ON, *SETS, *CHEST]):
        draws = np.array([errors_of(make_trial(name, seed, OUTLINES, pixels)) for seed in SEEDS])
        (plain, regressed, expected), worse = draws.mean(0), np.sum(draws[:, 1] > draws[:, 0])
        ratios[name] = regressed / plain
        print(
            f"{name:<16} {plain:6.3f} {regressed:9.3f} {ratios[name]:5.2f} {expected:8.3f} {worse:6}",
            flush=True,
        )
    untuned = [ratio for name, ratio in ratios.items() if name not in TUNED_ON]
    overall, apart = (np.exp(np.log(own).mean()) for own in (list(ratios.values()), untuned))
    print(f"Geometric mean of the ratios: {overall:.2f}, and {apart:.2f} on the sets not tuned on")


def print_time():
    trial = make_trial("fishes", SEEDS[0], OUTLINES)
    vertices = [
        np.searchsorted(arc_positions(z, False), own) % len(z)
        for z, own in zip(trial.outlines, trial.truth, strict=True)
    ]
    with collected_notices():
        few, enough = (
            timed(lambda known=known: correspond(trial.outlines, threads=1, landmarks=known), 5)[0]
            for known in (dict(enumerate(vertices[:count])) for count in (7, LANDMARKED))
        )
    print(f"100 fishes: {enough * 1e3:.0f} ms, and {few * 1e3:.0f} ms with too few landmarked to regress")


def main():
    print_errors(None)
    print_errors(150)
    print_time()
