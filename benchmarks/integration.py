"""Covariation, modularity and clustering on synthetic curves with planted answers, and their speed."""

import numpy as np

from mdlshape import correspond, read_outlines
from mdlshape.errors import collected_notices
from mdlshape.population import cluster, covariation, modularity

from .common import data_folder, timed

SETS = 200
SPECIMENS = 40
LEVEL = 0.05

ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)
EGG = (1 + 0.2 * np.cos(2 * ANGLES) + 0.12 * np.sin(3 * ANGLES + 0.5)) * np.exp(1j * ANGLES)
IS_UPPER = np.pi > ANGLES


def ripples(random, count):
    """Return (count, angles) smooth noise that is alike all the way round, and so has no modules."""
    harmonics = np.arange(1, 11)
    weights = random.normal(size=(count, 10, 2)) @ [1, 1j] / harmonics
    return (weights @ np.exp(1j * np.outer(harmonics, ANGLES))).real


def eggs(random, count=SPECIMENS, modules=0):
    """Return (count, angles) outlines. With `modules`, each half also has a wave of its own."""
    upper, lower = modules * random.normal(size=(2, count, 1))
    waves = np.where(IS_UPPER, upper * np.sin(3 * ANGLES), lower * np.sin(2 * ANGLES))
    return EGG * (1 + 0.02 * (ripples(random, count) + waves))


def lenses(random, link, count=SPECIMENS):
    """Return (count, 120) outlines, whose two edges have bends with the correlation `link`."""
    along, orders = np.arange(60) / 60, np.arange(1, 7)
    upper, other = random.normal(size=(2, count, 6))
    bends = np.array([upper, link * upper + np.sqrt(1 - link**2) * other])
    heights = 0.6 * np.sin(np.pi * along) + 0.04 * bends / orders @ np.sin(np.pi * np.outer(orders, along))
    return np.hstack([2 * along - 1 + 1j * heights[0], 1 - 2 * along - 1j * heights[1]])


def fitted(outlines, ends="closed"):
    return correspond(list(outlines), ends, threads=1)


def heights_of(result):
    return result.marks[..., 1].mean(0)


def covariation_p(seed, link=0, align="apart"):
    result = fitted(lenses(np.random.default_rng(seed), link))
    edges = heights_of(result) > 0.1, heights_of(result) < -0.1
    return covariation(result, *edges, align=align, permutations=199, random_state=seed).p_value


def modularity_p(seed, modules=0):
    result = fitted(eggs(np.random.default_rng(seed), modules=modules))
    return modularity(result, heights_of(result) > 0, permutations=199, random_state=seed).p_value


def scattered_modularity_p(seed):
    result = fitted(eggs(np.random.default_rng(seed)))
    as_landmarks = correspond(result.marks, "points", threads=1)
    return modularity(as_landmarks, heights_of(result) > 0, permutations=199, random_state=seed).p_value


def stretch_p(seed, ends):
    """Return p for a stretch of a curve with no modules, of any length and in any place."""
    random = np.random.default_rng(seed)
    result = fitted(eggs(random)[:, : None if ends == "closed" else 80], ends)
    start = random.integers(64) if ends == "closed" else 0
    stretch = np.arange(start, start + random.integers(14, 50)) % 64
    return modularity(result, stretch, permutations=199, random_state=seed).p_value


def supports(seed, sizes=None):
    """Return the support of every cluster in one population, or of groups of it that have these sizes."""
    groups = None if sizes is None else np.repeat(np.arange(len(sizes)), sizes)
    result = fitted(eggs(np.random.default_rng(seed), SPECIMENS if sizes is None else sum(sizes)))
    return cluster(result, groups, resamples=100, random_state=seed).support[:-1]


def print_rate(what, p_of):
    print(f"{what:<70} {np.mean([p_of(seed) <= LEVEL for seed in range(SETS)]):6.1%}", flush=True)


def main():
    print(f"Significant at 5%, in {SETS} sets of {SPECIMENS} outlines")
    with collected_notices():
        print_rate("covariation of independent edges", covariation_p)
        print_rate('  with align="together"', lambda seed: covariation_p(seed, align="together"))
        print_rate("covariation of edges whose bends correlate by 0.5", lambda seed: covariation_p(seed, 0.5))
        print_rate("modularity of the halves of an outline with no modules", modularity_p)
        print_rate("  with the marks taken for landmarks", scattered_modularity_p)
        print_rate("modularity of any stretch of it", lambda seed: stretch_p(seed, "closed"))
        print_rate("modularity of any stretch of an open curve", lambda seed: stretch_p(seed, "fixed"))
        print_rate("modularity of halves that each have a wave", lambda seed: modularity_p(seed, 2))
        print("Clusters within one population that have a support of 95%")
        for what, sizes in {"of specimens": None, "of groups of 30, 30, 5 and 3": [30, 30, 5, 3]}.items():
            support = np.concatenate([supports(seed, sizes) for seed in range(SETS // 4)])
            print(f"{what:<70} {np.mean(support >= 0.95):6.1%}")

    pupfish = correspond(read_outlines(data_folder() / "studies" / "pupfish.csv", ends="points"))
    seconds, found = timed(lambda: modularity(pupfish, range(38, 48), threads=1), 5)
    print(f"modularity of the pupfish: {seconds * 1e3:.1f} ms; CR {found.CR:.4f}, and geomorph's is 0.9075")
