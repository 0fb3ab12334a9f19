"""Every kind of file of format version 2 or later opens whole, and gives what it gave when it was written."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import load
from mdlshape._support.archive import FORMAT_VERSION
from tests.fixtures.write import FOLDER, answers, held

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")

FILES = [
    path
    for version in range(2, FORMAT_VERSION + 1)
    for path in sorted(FOLDER.with_name(f"version_{version}").glob("*.npz"))
    if path.with_suffix(".specimens.npz").exists()
]
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")

# A search ends in another place if the arithmetic differs, as it does between processors.
SEARCHED = {"new_scores": 0.02, "started": 0.3, "searched": 0.3, "confidence": 0.05}


@cache
def expected_in(folder):
    with np.load(folder / "expected.npz") as file:
        return dict(file)


def under(expected, prefix):
    return {name.removeprefix(prefix): array for name, array in expected.items() if name.startswith(prefix)}


def test_every_version_has_its_files():
    assert {path.parent.name for path in FILES} == {f"version_{n}" for n in range(2, FORMAT_VERSION + 1)}


@each_file
def test_it_holds_and_gives_what_it_did(path):
    estimator, kind, expected = load(path), path.stem, expected_in(path.parent)
    np.testing.assert_equal(held(estimator), under(expected, f"{kind}/held/"))
    now, then = (
        answers(kind, estimator, expected["images"], expected["marks"]),
        under(expected, f"{kind}/answers/"),
    )
    assert now.keys() == then.keys()
    for name, array in then.items():
        assert_allclose(now[name], array, rtol=1e-6, atol=SEARCHED.get(name, 1e-6), err_msg=name)


@each_file
def test_nothing_is_lost_in_opening_it_and_saving_it_again(path, tmp_path):
    old, kind, expected = load(path), path.stem, expected_in(path.parent)
    old.save(tmp_path / "again.npz")
    again, new = load(tmp_path / "again.npz"), (expected["images"], expected["marks"])
    np.testing.assert_equal(held(again), held(old))
    np.testing.assert_equal(answers(kind, again, *new), answers(kind, old, *new))


@pytest.mark.parametrize("path", [path for path in FILES if path.stem == "curve"])
def test_the_table_of_the_specimens_is_kept(path):
    table = load(path).correspondence_.table
    assert list(table["label"]) == list("ababab")
    assert_array_equal(table["mass"], np.arange(6.0))
