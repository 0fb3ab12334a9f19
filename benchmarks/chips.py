"""How many new outlines `project` flags as outliers: whole ones, and the same with a chip out of them."""

import numpy as np

from mdlshape import ShapeModel
from mdlshape.errors import collected_notices

from .common import real_outlines

SETS = (
    *("momocs_bot", "momocs_molars", "momocs_mosquito", "momocs_hearts", "jsrt_right_lung"),
    *("momocs_grains", "mice_t2", "otoliths", "corpus_callosum", "momocs_nsfishes"),
)
CHIP = 0.15  # of the root mean square radius
FOLDS = 4


def chipped(outline, rng):
    """Return a closed outline less a disc whose centre lies on it."""
    z = outline @ [1, 1j]
    arc = np.append(0, abs(np.diff(z, append=z[0])).cumsum())
    z = np.interp((rng.random() + np.arange(1000) / 1000) % 1 * arc[-1], arc, np.append(z, z[0]))
    radius, inward = CHIP * z.std(), np.sign((z.conj() * np.roll(z, -1)).imag.sum())
    outside = np.flatnonzero(abs(z - z[0]) > radius)
    leaving, returning = np.angle(z[outside[[-1, 0]]] - z[0])
    sweep = -inward * (inward * (leaving - returning) % (2 * np.pi))
    bite = z[0] + radius * np.exp(1j * (leaving + sweep * np.linspace(0, 1, 30)))
    return np.append(z[outside[0] : outside[-1] + 1], bite[1:-1])


def held_out(name):
    """Yield a model, and its projections of whole and of chipped outlines that it has not seen."""
    outlines, rng = real_outlines(name), np.random.default_rng(0)
    folds = rng.permutation(len(outlines)) % FOLDS
    for fold in range(FOLDS):
        model, new = ShapeModel("closed").fit(outlines[folds != fold]), list(outlines[folds == fold])
        yield model, model.project(new), model.project([chipped(outline, rng) for outline in new])


def main():
    print("set                outlines  whole flagged  chipped flagged")
    totals = []
    for name in SETS:
        with collected_notices():
            flags = np.hstack([(whole.outliers, chips.outliers) for _, whole, chips in held_out(name)])
        totals.append(flags)
        print(f"{name:<18} {flags.shape[1]:8} {flags[0].mean():14.1%} {flags[1].mean():16.1%}")
    flags = np.hstack(totals)
    print(f"{'all':<18} {flags.shape[1]:8} {flags[0].mean():14.1%} {flags[1].mean():16.1%}")
