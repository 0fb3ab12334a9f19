import numpy as np
import pytest


@pytest.fixture(scope="session")
def blob():
    """A function from a seed to a closed outline with no symmetry. Each variant is a little different."""

    def make(seed, variant=0, count=120):
        waves = np.random.default_rng(seed).normal(0, 0.09, (2, 5))
        waves += np.random.default_rng([seed, variant]).normal(0, 0.008, (2, 5))
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
        phases = np.arange(2, 7)[:, None] * angles
        radii = np.exp(waves[0] @ np.cos(phases) + waves[1] @ np.sin(phases))
        return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])

    return make
