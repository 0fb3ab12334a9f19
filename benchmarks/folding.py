"""The folding experiment of Nielsen et al.: random landmarks on a 50 x 50 image, moved by Gaussian noise."""

import numpy as np

from mdlshape import warp

SIZE, LANDMARKS, TRIALS = 50, 8, 200
STRENGTHS = (1, 2, 4, 8, 16)


def main():
    pixels = np.indices((2 * SIZE + 1, 2 * SIZE + 1)).reshape(2, -1).T / 2
    print("noise  warp        folded  worst landmark miss  worst and median a -> b -> a, in pixels")
    for strength in STRENGTHS:
        random = np.random.default_rng(strength)
        sources = random.uniform(0.1 * SIZE, 0.9 * SIZE, (TRIALS, LANDMARKS, 2))
        targets = sources + random.normal(0, strength, sources.shape)
        for fit in (warp.thin_plate, warp.brownian):
            folds, misses, returns = np.transpose(
                [trial(fit, *pair, pixels) for pair in zip(sources, targets, strict=True)]
            )
            row = f"{folds.sum():3.0f}/{TRIALS} {misses.max():20.1e}"
            row += f" {returns.max():10.1e} {np.median(returns):10.1e}"
            print(f"{strength:5}  {fit.__name__:10} {row}", flush=True)


def trial(fit, a, b, pixels):
    """The way back is a fit of its own, from b to a."""
    there, back = fit(a, b), fit(b, a)
    folded = (np.linalg.det(there.jacobian(pixels, threads=1)) <= 0).any()
    returned = back(there(pixels, threads=1), threads=1)
    return folded, np.hypot(*(there(a) - b).T).max(), np.hypot(*(returned - pixels).T).max()
