"""The time of K and of phylogenetic least squares, beside whitening by the covariance matrix in NumPy."""

import numpy as np

from mdlshape import correspond
from mdlshape.population import linear_model, phylogenetic_signal

from .common import print_ratio, timed

LANDMARKS = 30


def evolved_species(count):
    """Return a random tree as text, its (species, species) shared paths if few, and shapes that evolved."""
    random = np.random.default_rng(0)
    texts, members = [str(i) for i in range(count)], [np.array([i]) for i in range(count)]
    shapes, shared = np.zeros((count, LANDMARKS, 2)), np.zeros((count, count) if count <= 2000 else (0, 0))
    while len(texts) > 1:
        branches, joined = [], []
        for _ in range(2):
            chosen, length = random.integers(len(texts)), random.uniform(0.1, 1)
            branches.append(f"{texts.pop(chosen)}:{length!r}")
            joined.append(below := members.pop(chosen))
            shapes[below] += random.normal(0, length**0.5, (LANDMARKS, 2))
            if shared.size:
                shared[np.ix_(below, below)] += length
        texts.append(f"({','.join(branches)})")
        members.append(np.concatenate(joined))
    return texts[0] + ";", shared, random.normal(0, 200, (LANDMARKS, 2)) + shapes


def k_by_matrix(shared, values):
    variances, axes = np.linalg.eigh(shared)
    whitening = axes / np.sqrt(variances) @ axes.T
    weights = whitening @ whitening.sum(1)
    deviations = values - weights @ values / weights.sum()
    expected = (np.trace(shared) - len(values) / weights.sum()) / (len(values) - 1)
    return np.sum(deviations**2) / np.sum((whitening @ deviations) ** 2) / expected


def main():
    for count in 200, 2000, 10_000:
        tree, shared, shapes = evolved_species(count)
        result = correspond(shapes, "points")

        def both(result=result, tree=tree):
            linear_model(result, "log(size)", tree=tree, threads=1)
            return phylogenetic_signal(result, tree, threads=1).K

        seconds, k = timed(both, 3)
        what = f"K and PGLS of {count:,} species, 999 permutations"
        if not shared.size:
            print(f"{what}: {seconds:.2f} s; K = {k:.4f}, planted as 1")
            continue
        values = result.aligned.reshape(count, -1)
        theirs, expected = timed(lambda shared=shared, values=values: k_by_matrix(shared, values), 1)
        print_ratio(what, seconds, "K alone by the matrix", theirs, f"K = {k:.6f} and {expected:.6f}")
