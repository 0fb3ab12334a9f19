"""Synthetic bones and real wings with planted variation, digitised in several ways, for the statistics."""

from functools import cache

import numpy as np

from mdlshape import correspond, synthetic

from .common import real_outlines, resampled

BONES = np.array(list(synthetic.metacarpals(5000).outlines))[:, :-1:4] @ [1, 1j]
MEAN = BONES.mean(0)


def quirks(random, units, strength=1.0):
    """Return a change of a bone's shape for each row, which is the same for the rows of one unit."""
    return strength * (BONES[random.choice(len(BONES), units.max() + 1, replace=False)] - MEAN)[units]


def widths(amounts):
    return np.multiply.outer(amounts, MEAN.real)


def traced(random, changes):
    """Return the correspondence of bones that are traced with some error, from any start and in any pose."""
    shapes = MEAN + changes + random.normal(0, 0.001, (*changes.shape, 2)) @ [1, 1j]
    shapes *= np.exp(random.normal(0, 0.2, (len(shapes), 1)) + 7j * random.random((len(shapes), 1)))
    return correspond([np.roll(z, random.integers(len(z))) for z in shapes], "closed", 32, threads=1)


@cache
def _wings():
    """Return the mean of real wings at a radius of 1, and their deviations, without the tracing's noise."""
    marks = correspond(real_outlines("momocs_mosquito"), n_marks=256, threads=1).aligned @ [16, 16j]
    harmonics = np.fft.fftfreq(256, 1 / 256)
    smooth = np.fft.ifft(np.fft.fft(marks) * np.exp(-((harmonics / 20) ** 4)))
    return smooth.mean(0), (smooth - smooth.mean(0)) / np.sqrt(len(smooth))


def wing_changes(random, count):
    """Return (count, 256) normal changes with the covariance of real wings."""
    deviations = _wings()[1]
    return random.normal(size=(count, len(deviations))) @ deviations


def wings(changes):
    return _wings()[0] + changes


def with_vertices(random, outline, count=200):
    """Return an outline with so many evenly spaced vertices, from any start."""
    rolled = np.roll(outline, random.integers(len(outline)))
    return resampled(np.column_stack([rolled.real, rolled.imag]), True, count)


def jittered(random, outline, deviation):
    return with_vertices(random, outline) + random.normal(0, deviation, (200, 2)) @ [1, 1j]


def in_pixels(random, outline, across):
    scale = across / np.ptp(outline.real) * np.exp(1j * random.normal(0, 0.1))
    chain = np.round(with_vertices(random, outline, 4000) * scale + random.random(2) @ [1, 1j])
    return chain[chain != np.roll(chain, 1)]


WAYS = {
    "jitter of 0.5% or none": (jittered, 0.005, 0),
    "100 or 400 pixels": (in_pixels, 100, 400),
    "60 or 200 vertices": (with_vertices, 60, 200),
}


def digitised(random, outlines, way, roughly):
    """Return the correspondence of outlines, of which those in a mask were digitised in the rougher way."""
    digitise, rough, fine = WAYS[way]
    settings = np.where(roughly, rough, fine)
    return correspond(
        [digitise(random, *each) for each in zip(outlines, settings, strict=True)], "closed", threads=1
    )


def balanced_tree(depth, first=0):
    """Return Newick text with no semicolon, whose tips are 0, 1 and so on, and whose branches are 1."""
    if not depth:
        return f"{first}:1"
    return f"({balanced_tree(depth - 1, first)},{balanced_tree(depth - 1, first + 2 ** (depth - 1))}):1"


def evolved(steps, depth):
    """Return the Brownian change of each tip of `balanced_tree`. `steps(count)` gives independent changes."""
    levels = [np.repeat(steps(2 ** (depth - level)), 2**level, axis=0) for level in range(depth)]
    return np.sum(levels, axis=0) / np.sqrt(depth)
