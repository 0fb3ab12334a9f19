"""Every kind of file of format version 2 opens whole, and gives what it gave when it was written."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import load
from tests.fixtures.write_version_2 import FOLDER, answers, held

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")

MODELS = ["curve", "parts", "landmarks", "published", "guided", "appearance"]
FINDERS = ["gradients", "learned", "edges", "from_model"]

# A search ends in another place if the arithmetic differs, as it does between processors.
SEARCHED = {"new_scores": 0.02, "started": 0.3, "searched": 0.3, "confidence": 0.05}


@pytest.fixture(scope="module")
def expected():
    with np.load(FOLDER / "expected.npz") as file:
        return dict(file)


def under(expected, prefix):
    return {name.removeprefix(prefix): array for name, array in expected.items() if name.startswith(prefix)}


@pytest.mark.parametrize("kind", MODELS + FINDERS)
def test_it_holds_and_gives_what_it_did(kind, expected):
    estimator = load(FOLDER / f"{kind}.npz")
    np.testing.assert_equal(held(estimator), under(expected, f"{kind}/held/"))
    now, then = (
        answers(kind, estimator, expected["images"], expected["marks"]),
        under(expected, f"{kind}/answers/"),
    )
    assert now.keys() == then.keys()
    for name, array in then.items():
        assert_allclose(now[name], array, rtol=1e-6, atol=SEARCHED.get(name, 1e-6), err_msg=name)


@pytest.mark.parametrize("kind", MODELS + FINDERS)
def test_nothing_is_lost_in_opening_it_and_saving_it_again(kind, expected, tmp_path):
    old = load(FOLDER / f"{kind}.npz")
    old.save(tmp_path / "again.npz")
    again, new = load(tmp_path / "again.npz"), (expected["images"], expected["marks"])
    np.testing.assert_equal(held(again), held(old))
    np.testing.assert_equal(answers(kind, again, *new), answers(kind, old, *new))


def test_the_table_of_the_specimens_is_kept():
    table = load(FOLDER / "curve.npz").correspondence_.table
    assert list(table["label"]) == list("ababab")
    assert_array_equal(table["mass"], np.arange(6.0))
