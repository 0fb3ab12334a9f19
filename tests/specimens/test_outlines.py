"""A set of specimens keeps each one's facts with it, and refuses what cannot be a specimen."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import InputError, Outlines
from mdlshape.specimens.outlines import as_outlines
from mdlshape.specimens.pixels import in_pixels, on_image
from tests.leaves import leaves

TRIANGLES = np.array([[0, 0], [4, 0], [0, 3.0]]) + np.arange(3)[:, None, None]
NAMED = Outlines.from_arrays(TRIANGLES, "abc")


@given(st.lists(st.integers(0, 5), min_size=1, max_size=8))
def test_picked_specimens_keep_their_parts_and_their_rows_of_the_table(rows):
    whole = leaves(6)
    picked = whole[rows]
    np.testing.assert_equal(list(picked), [whole[row] for row in rows])
    assert picked.names == [whole.names[row] for row in rows]
    assert_array_equal(picked.facts["mass"], whole.facts["mass"][rows])


def test_a_table_is_joined_by_name_in_any_order():
    joined = NAMED.with_table(pd.DataFrame({"name": [*"cab"], "mass": [3, 1, 2], "sex": [*"fmm"]}), "sex")
    assert (joined.facts["mass"].tolist(), joined.labels) == ([1, 2, 3], [*"mmf"])


@pytest.mark.parametrize("y_down", [None, False, True])
@pytest.mark.parametrize("scale", [(1, 1), (0.5, 2), (0.5, -2)])
def test_one_outline_lies_on_its_image_as_it_does_within_the_set(y_down, scale):
    known = {"scales": np.tile(scale, (3, 1)), "pixel_centres": np.array([0, 0.5, 0])}
    outlines = Outlines.from_arrays(TRIANGLES, y_down=y_down, image_heights=np.full(3, 20.0), **known)
    assert_allclose(on_image(outlines, 1, 20), in_pixels(outlines, True)[1])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: NAMED.with_table(pd.DataFrame({"name": [*"abca"], "x": 1})), "more than one row for 'a'"),
        (lambda: NAMED.with_table(pd.DataFrame({"name": [*"abd"], "x": 1})), "no row for the specimen 'c'"),
        (lambda: NAMED.with_table(pd.DataFrame({"x": [1, 2]})), "3 specimens, but the table has 2 rows"),
        (lambda: NAMED.with_table(pd.DataFrame({"x": [1, 2, 3]}), "sex"), "no column 'sex'"),
        (lambda: NAMED.with_table({"x": [1, 2, 3]}), "must be a DataFrame"),
        (lambda: Outlines.from_arrays(TRIANGLES, "ab"), "3 outlines but 2 names"),
        (lambda: Outlines.from_arrays(TRIANGLES, scales=np.zeros((3, 2))), "none of them zero"),
        (lambda: Outlines.from_arrays([TRIANGLES[0], np.empty((0, 2))]), "outline '1' has no points"),
        (lambda: Outlines.from_arrays([{1: TRIANGLES[0], "1": TRIANGLES[1]}]), "differ as text"),
        (lambda: as_outlines("leaves.csv"), "read_outlines"),
        (lambda: as_outlines(7), "not int"),
        (lambda: as_outlines(TRIANGLES[0]), "put it in a list"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
