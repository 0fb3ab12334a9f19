"""Cross-validated accuracy on labelled sets, beside elliptic Fourier descriptors with the same classifier."""

import numpy as np

from mdlshape import correspond
from mdlshape.errors import collected_notices
from mdlshape.population import classify
from mdlshape.population.grouping.classification import FOLDS
from mdlshape.population.grouping.validation import held_out_answers, stratified_folds
from mdlshape.population.permutations import Permuter

from .common import data_folder, real_outlines, resampled

REPEATS = 5
HARMONICS = 8, 16, 32


def standardised(points, closed, count=256):
    """Return evenly spaced complex points, centred and of unit size. Closed curves run anticlockwise."""
    z = resampled(points, closed, count)
    z -= z.mean()
    return z[:: -1 if closed and np.vdot(z, np.roll(z, -1)).imag < 0 else 1] / np.linalg.norm(z)


def carefully_aligned(outlines):
    """Fit each curve's start, direction and turn to the mean. The first ellipse leaves half-turns open."""
    curves = np.array([standardised(points, outlines.closed) for points in outlines])
    mean = curves[0]
    for _ in range(10):
        if outlines.closed:
            starts = abs(np.fft.ifft(np.fft.fft(curves) * np.fft.fft(mean).conj())).argmax(1)
            curves = np.array([np.roll(z, -start) for z, start in zip(curves, starts, strict=True)])
        else:
            backwards = abs(curves[:, ::-1] @ mean.conj()) > abs(curves @ mean.conj())
            curves[backwards] = curves[backwards, ::-1]
        curves *= np.exp(-1j * np.angle(curves @ mean.conj()))[:, None]
        mean = curves.mean(0)
    return np.hstack(
        [curves, curves[:, :1] if outlines.closed else curves[:, -2::-1]]
    )  # open: there and back


def individuals(name, outlines):
    """Return each specimen's individual, where a table beside the set has them."""
    import pandas

    table = data_folder() / "outlines" / f"{name}.csv"
    column = pandas.read_csv(table, index_col="name").get("ind") if table.exists() else None
    return np.arange(len(outlines)) if column is None else pandas.factorize(column[outlines.names])[0]


def errors(name):
    """Return the number of specimens, our share of errors, and theirs with each number of harmonics."""
    from pyefd import elliptic_fourier_descriptors

    outlines = real_outlines(name)
    result, who = correspond(outlines, threads=1), individuals(name, outlines)
    groups = np.unique(outlines.labels, return_inverse=True)[1]
    curves = carefully_aligned(outlines)
    waves = np.array([elliptic_fourier_descriptors(np.c_[z.real, z.imag], max(HARMONICS)) for z in curves])
    found = []
    for seed in range(REPEATS):
        ours = classify(result, individual=who, random_state=seed)
        folds = stratified_folds(groups, who, FOLDS, Permuter.of(1, seed, None).seed)
        tables = (waves[:, :count].reshape(len(waves), -1) for count in HARMONICS)
        theirs = [np.mean(held_out_answers(folds, table, groups) != groups) for table in tables]
        found.append([1 - ours.accuracy, *theirs])
    return len(outlines), groups.max() + 1, *np.mean(found, axis=0)


def main():
    files = sorted((data_folder() / "outlines").glob("*.npz"))
    print(f"{'errors':<18} specimens groups     ours  Fourier with {HARMONICS} harmonics")
    rows = []
    for name in (path.stem for path in files if "labels" in np.load(path)):
        with collected_notices():
            rows.append(row := errors(name))
        print(f"{name:<18} {row[0]:9,} {row[1]:6}", *(f"{share:8.1%}" for share in row[2:]), flush=True)
    counts, shares = np.array(rows)[:, 0], np.array(rows)[:, 2:]
    print(f"{'mean of the sets':<35}", *(f"{share:8.1%}" for share in shares.mean(0)))
    print(f"{'of all specimens':<35}", *(f"{share:8.1%}" for share in counts @ shares / counts.sum()))
