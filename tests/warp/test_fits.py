from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import RBFInterpolator

from mdlshape import InputError, Notice, warp

BENDING = [warp.membrane, warp.thin_plate, warp.brownian]
ALL = [warp.translation, warp.rigid, warp.similarity, warp.affine, *BENDING]
SOURCE = 25.0 * np.indices((4, 4)).reshape(2, -1).T + np.random.default_rng(0).normal(0, 2, (16, 2))
TARGET = SOURCE @ [[1.1, 0.4], [-0.3, 1.2]] + np.random.default_rng(1).normal(5, 1.5, (16, 2))
POINTS = np.random.default_rng(2).uniform(-20, 100, (50, 2))


def turn(angle):
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


@pytest.mark.parametrize(
    ("fit", "matrix"),
    [
        (warp.translation, np.eye(2)),
        (warp.rigid, turn(2.5)),
        (warp.similarity, 3 * turn(-2)),
        (warp.membrane, 3 * turn(-2)),
        (warp.brownian, 3 * turn(-2)),
        (warp.affine, [[1, 2], [0.5, -1]]),
        (warp.thin_plate, [[1, 2], [0.5, -1]]),
    ],
)
def test_each_warp_recovers_the_motions_that_cost_it_nothing(fit, matrix):
    fitted = fit(SOURCE, SOURCE @ matrix + [7, -3])
    assert fitted(POINTS) == pytest.approx(POINTS @ matrix + [7, -3], abs=1e-8)
    assert fitted.energy == pytest.approx(0, abs=1e-12)
    assert not fitted.folds()


def test_the_affine_fit_is_least_squares():
    solution = np.linalg.lstsq(np.c_[SOURCE, np.ones(16)], TARGET)[0]
    assert warp.affine(SOURCE, TARGET)(POINTS) == pytest.approx(POINTS @ solution[:2] + solution[2])


@pytest.mark.parametrize("fit", ALL)
def test_the_inverse_undoes_the_warp(fit):
    fitted = fit(SOURCE, TARGET)
    assert fitted.inverse()(fitted(POINTS)) == pytest.approx(POINTS, abs=1e-6)
    assert fitted.inverse().inverse() is fitted
    assert (deepcopy(fitted.inverse())(POINTS) == fitted.inverse()(POINTS)).all()


@pytest.mark.parametrize("fit", ALL)
def test_jacobians_agree_with_differences(fit):
    for fitted in fit(SOURCE, TARGET), fit(SOURCE, TARGET).inverse():
        columns = [(fitted(POINTS + step) - fitted(POINTS - step)) / 2e-4 for step in 1e-4 * np.eye(2)]
        assert fitted.jacobian(POINTS) == pytest.approx(np.stack(columns, axis=-1), abs=2e-3)


@pytest.mark.parametrize("fit", BENDING)
@given(power=st.integers(-8, 8), shift=st.floats(-1e4, 1e4), angle=st.floats(-3, 3))
def test_a_warp_meets_its_landmarks_whatever_the_units_and_pose(fit, power, shift, angle):
    def posed(points):
        return (points @ turn(angle) + shift) * 10.0**power

    fitted = fit(posed(SOURCE), posed(TARGET))
    assert abs(fitted(posed(SOURCE)) - posed(TARGET)).max() < 1e-6 * 10.0**power
    assert abs(fitted(posed(POINTS)) - posed(fit(SOURCE, TARGET)(POINTS))).max() < 1e-3 * 10.0**power


@pytest.mark.parametrize("smoothing", [0, 0.01])
def test_the_thin_plate_is_scipys(smoothing):
    theirs = RBFInterpolator(SOURCE, TARGET, smoothing=8 * np.pi * smoothing * SOURCE.var(0).sum())
    assert warp.thin_plate(SOURCE, TARGET, smoothing)(POINTS) == pytest.approx(theirs(POINTS), abs=1e-8)


def test_the_thin_plates_energy_is_the_integral_of_its_second_derivatives():
    fitted = warp.thin_plate(SOURCE, TARGET)
    stretched = np.linspace(-4, 4, 400)
    line, widths = 37 + 30 * np.sinh(stretched), 30 * np.cosh(stretched) * (stretched[1] - stretched[0])
    nodes = np.stack(np.meshgrid(line, line), axis=-1)
    bends = [(fitted.jacobian(nodes + h) - fitted.jacobian(nodes - h)) / 2e-3 for h in 1e-3 * np.eye(2)]
    assert widths @ np.square(bends).sum((0, 3, 4)) @ widths == pytest.approx(fitted.energy, rel=0.02)


@pytest.mark.parametrize(("fit", "limit"), [(warp.thin_plate, warp.affine), (warp.membrane, warp.similarity)])
def test_smoothing_lowers_the_energy_and_ends_at_the_free_motion(fit, limit):
    warps = [fit(SOURCE, TARGET, smoothing) for smoothing in (0, 0.01, 1, 1e9)]
    assert (np.diff([fitted.energy for fitted in warps]) < 0).all()
    assert warps[-1](POINTS) == pytest.approx(limit(SOURCE, TARGET)(POINTS), abs=1e-5)


def test_fields_of_a_planted_map():
    fields = warp.affine(SOURCE, SOURCE * [4, 1] @ turn(0.5)).fields([3, 4])
    assert fields == pytest.approx((np.log(4), (4 + 1 / 4) / 2, 0.5))


def test_points_keep_their_shape():
    fitted = warp.thin_plate(SOURCE, TARGET)
    assert fitted(POINTS[:, None]).shape == (50, 1, 2)
    assert fitted(POINTS[:0]).shape == (0, 2)
    assert fitted(tuple(SOURCE[3])) == pytest.approx(TARGET[3])
    assert (fitted(POINTS @ [1, 1j]) == fitted(POINTS.tolist())).all()


def test_the_grid_is_of_squares_and_moves_with_the_warp():
    lines = warp.translation([[0, 0]], [[10, 0]]).grid(4, bounds=(0, 4, 0, 2))
    assert len(lines) == 3 + 5
    assert lines[1][[0, -1]].tolist() == [[10, 1], [14, 1]]


def test_a_folded_spline_says_so_and_still_gives_preimages():
    fitted = warp.thin_plate(SOURCE, SOURCE[[*range(5), 6, 5, *range(7, 16)]])
    with pytest.warns(Notice, match="folds"):
        inverse = fitted.inverse()
    assert fitted(inverse(POINTS)) == pytest.approx(POINTS, abs=1e-4)
    assert inverse(fitted.target) == pytest.approx(SOURCE, abs=1e-4)


@pytest.mark.parametrize("fit", BENDING)
def test_a_repeated_pair_is_harmless_and_a_split_landmark_is_refused(fit):
    source, target = np.r_[SOURCE, SOURCE[:1]], np.r_[TARGET, TARGET[:1]]
    assert fit(source, target)(POINTS) == pytest.approx(fit(SOURCE, TARGET)(POINTS))
    with pytest.raises(InputError, match="source landmarks 0 and 16 are repeated"):
        fit(source, np.r_[TARGET, [[1, 2]]])


@pytest.mark.parametrize(
    ("fit", "source", "target", "message"),
    [
        (warp.thin_plate, [[0, 0], [1, 1], [2, 2]], TARGET[:3], "one line"),
        (warp.affine, SOURCE[:2], TARGET[:2], "one line"),
        (warp.similarity, [[1, 1], [1, 1]], TARGET[:2], "one point"),
        (warp.brownian, SOURCE[:3], TARGET[[0, 1, 1]], "target landmarks 1 and 2"),
        (warp.rigid, SOURCE, TARGET[:5], "16 source landmarks but 5"),
        (warp.membrane, SOURCE[:2], [[0, 0], [np.nan, 1]], "point 1 of the target"),
        (warp.translation, np.zeros((3, 3)), TARGET[:3], "two columns"),
        (warp.translation, SOURCE[:0], TARGET[:0], "no landmarks"),
        (warp.thin_plate, np.zeros((5001, 2)), np.zeros((5001, 2)), "limit"),
    ],
)
def test_landmarks_that_define_no_warp_are_refused(fit, source, target, message):
    with pytest.raises(InputError, match=message):
        fit(source, target)


@pytest.mark.parametrize("fit", [warp.affine, warp.thin_plate])
def test_a_collapse_has_no_inverse(fit):
    with pytest.raises(InputError, match="no inverse"):
        fit(SOURCE, SOURCE * [1, 0]).inverse()


@pytest.mark.parametrize("fit", [warp.membrane, warp.brownian])
def test_landmarks_can_be_put_in_line_without_a_collapse(fit):
    bent, straight = np.array([[0, 0], [5, 0.5], [10, 0]]), np.array([[0, 0], [5, 0], [10, 0]])
    assert fit(bent, straight).inverse()(straight) == pytest.approx(bent, abs=1e-6)
