import pytest

from mdlshape import ShapeModel, synthetic


@pytest.fixture(scope="module")
def bumps():
    return synthetic.box_bumps(24).outlines


@pytest.fixture(scope="module")
def unseen():
    return synthetic.box_bumps(6, seed=1).outlines


@pytest.fixture(scope="module")
def model(bumps):
    return ShapeModel().fit(bumps)
