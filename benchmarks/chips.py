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
    """Yield a model's projections of whole and of chipped outlines that it has not seen."""
    outlines, rng = real_outlines(name), np.random.default_rng(0)
    folds = rng.permutation(len(outlines)) % FOLDS
    for fold in range(FOLDS):
        model, new = ShapeModel("closed").fit(outlines[folds != fold]), list(outlines[folds == fold])
        yield model.project(new), model.project([chipped(outline, rng) for outline in new])


def shown(chips):
    """Return where the worst misfit is within two of the chip's radii of it, which is the last points."""
    worst = chips.marks[np.arange(len(chips.marks)), chips.misfits.argmax(1)] @ [1, 1j]
    outlines = [outline @ [1, 1j] for outline in chips.outlines]
    return [abs(z[[0, -29]].mean() - at) < 2 * CHIP * z.std() for z, at in zip(outlines, worst, strict=True)]


def main():
    print("set                outlines  whole flagged  chipped flagged  of those, shown at the chip")
    flags = {}
    for name in SETS:
        with collected_notices():
            folds = [(whole.outliers, chips.outliers, shown(chips)) for whole, chips in held_out(name)]
        flags[name] = np.hstack(folds)
    flags["all"] = np.hstack([*flags.values()])
    for name, (whole, chips, at_chip) in flags.items():
        rates = f"{whole.mean():14.1%} {chips.mean():16.1%} {at_chip[chips].mean():28.1%}"
        print(f"{name:<18} {len(whole):8} {rates}")
