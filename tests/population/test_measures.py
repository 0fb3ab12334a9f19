import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from mdlshape import Outlines, correspond, synthetic
from mdlshape.specimens.measures import measure_columns

L = np.array([(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)], float)
BOX = np.array([(0, 0), (2, 0), (4, 0), (4, 1), (4, 1), (0, 1), (0, 0)], float)


def measures(curves, ends="closed"):
    return pd.DataFrame(
        measure_columns(Outlines.from_arrays(curves), {"outline": ends}, np.ones(len(curves), bool))
    )


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.floats(0, 7), st.floats(-1e4, 1e4), st.integers(0, 5), st.sampled_from([1, -1]))
def test_known_polygons_in_any_pose(turn, shift, start, way):
    table = measures([np.roll(p @ [1, 1j], start)[::way] * np.exp(1j * turn) + shift for p in (BOX, L)])
    assert table.iloc[0].tolist() == pytest.approx([4, 10, 4, 1, 4 * np.pi * 4 / 100, 1])
    assert table.loc[1, ["area", "perimeter", "solidity"]].tolist() == pytest.approx([6, 14, 6 / 9])


def test_hulls_are_those_of_qhull():
    random = np.random.default_rng(0)
    turns = [np.sort(random.uniform(0, 2 * np.pi, count)) for count in random.integers(5, 900, 120)]
    stars = [np.c_[3 * np.cos(t), np.sin(t)] * random.uniform(0.9, 1, (len(t), 1)) for t in turns]
    for star, row in zip(stars, measures(stars).itertuples(), strict=True):
        hull = ConvexHull(star)
        assert row.area / row.solidity == pytest.approx(hull.volume)
        assert row.width == pytest.approx(np.ptp(star @ hull.equations[:, :2].T, axis=0).min())


def test_an_open_curve_has_no_area():
    assert measures([[(0, 0), (3, 4)]], "fixed").iloc[0].to_dict() == {
        "perimeter": 5,
        "length": 5,
        "width": 0,
    }


def test_a_users_column_keeps_its_title_and_parts_have_their_own():
    bones = synthetic.metacarpals(6).outlines
    table = correspond(bones.with_table(pd.DataFrame({"length": np.arange(6)}))).table
    assert table["length"].tolist() == list(range(6))
    assert (table["measured_length"] > table["width"]).all()
    pairs = [{"bone": bone, "box": None if i == 0 else BOX * (1 + i / 50)} for i, bone in enumerate(bones)]
    with pytest.warns(UserWarning):
        both = correspond(pairs, "closed").table
    assert np.allclose(both["bone_area"], table["area"])
    assert both["box_width"].tolist()[:2] == pytest.approx([np.nan, 1.02], nan_ok=True)
