import numpy as np
import pytest

from mdlshape.find import Finder, fish_scenes


@pytest.fixture(scope="session")
def traced():
    return fish_scenes(20, seed=1)


@pytest.fixture(scope="session")
def unseen():
    return fish_scenes(10, seed=2)


@pytest.fixture(scope="session")
def finder(traced):
    return Finder(n_copies=600).fit(*traced, ends="closed")


@pytest.fixture(scope="session")
def errors():
    """A function that gives each image's mean distance between two sets of marks."""
    return lambda found, true: np.linalg.norm(found - true, axis=-1).mean(-1)
