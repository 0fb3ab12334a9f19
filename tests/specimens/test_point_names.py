"""Landmarks keep their names through all that is done to a set, and are found by name or by number."""

import numpy as np
import pytest

from mdlshape import InputError, Notice, Outlines

NAMES = ["base", "apex", "notch", "lobe"]
POINTS = np.random.default_rng(0).normal(size=(3, 4, 2))
WINGS = Outlines.from_arrays(POINTS, point_names=NAMES, links=[("base", "apex"), (3, 4)])


def parts_of(outlines):
    return outlines.laid_out(outlines.parts, map(outlines.point_count, outlines.parts))


def test_names_and_links_survive():
    specimens = [{"rim": shape * 2, "veins": shape} for shape in POINTS]
    both = Outlines.from_arrays(
        specimens, ends={"rim": "closed"}, point_names={"veins": NAMES}, links=[(1, 2), (3, 4)]
    )
    for outlines in (
        WINGS[[2, 0]],
        WINGS.with_marks(POINTS),
        both.part("veins"),
        both.with_parts({"veins": "points"}),
    ):
        assert parts_of(outlines).mark_names == NAMES
        assert parts_of(outlines).links.tolist() == [[0, 1], [2, 3]]
    assert not len(parts_of(both.part("rim")).links)


def test_dropped_landmarks_take_their_links_and_leave_the_others_their_numbers():
    fewer = WINGS.without_landmarks("apex")
    np.testing.assert_array_equal(list(fewer), POINTS[:, [0, 2, 3]])
    assert fewer.links == [("notch", "lobe")] and "apex" in fewer.decisions[0]
    bare = Outlines.from_arrays(POINTS).without_landmarks([2]).without_landmarks([3])
    assert parts_of(bare).mark_names == ["landmark_1", "landmark_4"]
    np.testing.assert_array_equal(list(bare), POINTS[:, [0, 3]])


def test_landmarks_beside_a_curve_are_dropped_too():
    fewer = Outlines.from_arrays(POINTS, closed=True, landmarks=POINTS[:, :3]).without_landmarks(1)
    np.testing.assert_array_equal(fewer.landmarks, POINTS[:, 1:3])
    assert fewer.landmark_names == ["landmark_2", "landmark_3"]


@pytest.mark.parametrize("seed", range(4))
def test_new_specimens_take_the_order_of_the_model(seed):
    *order, absent = np.random.default_rng(seed).permutation(4)
    new = Outlines.from_arrays(POINTS[:, order], point_names=[NAMES[i] for i in order])
    expected = POINTS.copy()
    expected[:, absent] = np.nan
    np.testing.assert_array_equal(list(new.in_order_of(parts_of(WINGS))), expected)


def test_a_model_without_names_says_that_it_goes_by_order():
    with pytest.warns(Notice, match="no names"):
        assert WINGS.in_order_of(parts_of(Outlines.from_arrays(POINTS, ends="points"))) is WINGS


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: WINGS.in_order_of(parts_of(WINGS.without_landmarks(4))), "model has no landmark 'lobe'"),
        (lambda: WINGS.without_landmarks("apx"), "Is 'apex' meant"),
        (lambda: WINGS.without_landmarks(0), "has the landmark '0'"),
        (lambda: WINGS.without_landmarks(NAMES), "leaves no landmark"),
        (lambda: WINGS.with_links([(1, 2, 3)]), "joins two"),
        (lambda: Outlines.from_arrays(POINTS, point_names=[*"aabc"]), "4 different names"),
        (lambda: Outlines.from_arrays(POINTS, closed=True, links=[(1, 2)]), "only curves"),
    ],
)
def test_errors_name_the_landmark(call, message):
    with pytest.raises(InputError, match=message):
        call()
