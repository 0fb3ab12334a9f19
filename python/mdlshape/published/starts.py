"""Where the search for a new outline's marks may start, from the spread of a run's knots alone."""

import numpy as np

from ..correspondence.spectrum import scaled_modes
from ..specimens.packing import Floats

# In standard deviations along the first two modes of the knots. The published cost has many local minima, so
# the starts must lie closer together than a feature is wide.
_STEPS = (np.linspace(-2, 2, 17), np.linspace(-1.5, 1.5, 5))


def typical_starts(knots: Floats, ends: str) -> Floats:
    """Return (knots, starts) that cover the spread of (knots, outlines), and tell of no single outline."""
    mean = knots.mean(1)
    _, modes = scaled_modes((knots.T - mean) / np.sqrt(knots.shape[1]))
    scores = np.stack(np.meshgrid(*_STEPS[: len(modes)]), axis=-1).reshape(-1, min(len(modes), 2))
    starts = mean + scores @ modes[:2]
    if ends != "closed":
        starts = starts.clip(0, 1)
    gaps = np.diff(starts, append=starts[:, :1] + 1) if ends == "closed" else np.diff(starts)
    return np.vstack([mean, starts[(gaps > 0).all(1)]]).T
