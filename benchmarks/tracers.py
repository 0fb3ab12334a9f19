"""How often the classifier tells apart two halves of one population that were only digitised differently."""

import numpy as np

from mdlshape import correspond
from mdlshape.errors import collected_notices
from mdlshape.population import classify

from .common import real_outlines, resampled

SETS = "momocs_mosquito", "mice_t2", "jsrt_right_lung", "momocs_molars", "momocs_hearts"
REPEATS = 10
HALF = 30


def jittered(curve, random):
    return curve + 0.01 * random.normal(size=(len(curve), 2)) @ [1, 1j]


def in_pixels(curve, random):
    dense = resampled(np.c_[curve.real, curve.imag], True, 2000)
    chain = np.round(dense * 80 / abs(dense - dense[:, None][::50]).max() + random.random(2) @ [1, 1j])
    return chain[chain != np.roll(chain, 1)]


def with_few_vertices(curve, random):
    shifted = np.roll(curve, random.integers(len(curve)))
    return resampled(np.c_[shifted.real, shifted.imag], True, 30)


def smoothed(curve, random, deviation=0.01):
    harmonics = np.fft.fftfreq(len(curve), 1 / len(curve))
    return np.fft.ifft(np.fft.fft(curve) * np.exp(-2 * (np.pi * deviation * harmonics) ** 2))


HANDS = {
    "jitter of 1% of the radius": jittered,
    "80 pixels across": in_pixels,
    "30 vertices": with_few_vertices,
    "smoothed over 1% of the length": smoothed,
    "smoothed over 2% of the length": lambda curve, random: smoothed(curve, random, 0.02),
}


def accuracy_on_halves(pool, hand, seed, **options):
    """Return the accuracy on specimens drawn from (count, vertices) curves, half of them by another hand."""
    random = np.random.default_rng(seed)
    curves = random.permutation(pool)[: 2 * HALF]
    result = correspond([*curves[:HALF], *(hand(curve, random) for curve in curves[HALF:])], "closed")
    return classify(result, np.repeat([0, 1], HALF), random_state=seed, **options).accuracy


def main():
    pools = [np.array([resampled(points, True, 300) for points in real_outlines(name)]) for name in SETS]
    pools = [pool / pool.std(1, keepdims=True) for pool in pools]
    print(f"{'accuracy; chance is 50%':<32}", *(f"{name:>16}" for name in SETS))
    for what, hand in HANDS.items():
        with collected_notices():
            found = [[accuracy_on_halves(pool, hand, seed) for seed in range(REPEATS)] for pool in pools]
        print(f"{what:<32}", *(f"{share:16.0%}" for share in np.mean(found, axis=1)), flush=True)
