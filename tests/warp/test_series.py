import numpy as np
import pytest

from mdlshape import InputError, warp

ANGLES = np.linspace(0, 2 * np.pi, 300, endpoint=False)


def radius(angles, lobes):
    return 1 + lobes * np.cos(3 * angles) + 0.15 * np.sin(2 * angles)


def stage(lobes):
    return radius(ANGLES, lobes) * np.exp(1j * ANGLES)


def test_a_copy_is_found_in_any_pose_start_and_direction():
    pose = 3 * np.exp(2j)
    fitted = warp.diffusion(stage(0.2), np.roll(stage(0.2), 77)[::-1] * pose + 5, "closed")
    assert abs(fitted.target @ [1, 1j] - (fitted.source @ [1, 1j] * pose + 5)).max() < 0.02
    assert fitted.energy < 1e-3


def test_a_shift_is_recovered_where_closest_points_miss_it():
    x = np.linspace(0, 10, 200)
    a, b = (x + 1j * np.exp(-2 * (x - peak) ** 2) for peak in (4.7, 5.3))
    fitted = warp.diffusion(a, b[::-1], "fixed")
    assert fitted([4.7, 1]) == pytest.approx([5.3, 1], abs=0.12)
    assert fitted.target[[0, -1]] == pytest.approx(np.array([[0, 0], [10, 0]]), abs=1e-9)


def test_free_ends_stay_on_the_outline_and_in_order():
    x = np.linspace(0, 10, 200)
    wave = x + 1j * np.sin(x)
    target = warp.diffusion(wave[10:-10], wave, "free").target
    assert (np.diff(target[:, 0]) > 0).all()
    assert target[0, 0] > 0.2 and target[-1, 0] < 9.8


def test_marks_keep_their_places_through_a_growth_series():
    lobes = [0.1, 0.15, 0.2, 0.25]
    series = [np.roll(stage(size), 40 * i)[:: (-1) ** i] * (1 + i) for i, size in enumerate(lobes)]
    grown = warp.growth(series, "closed", n_marks=32)
    marks = grown.marks @ [1, 1j]
    for i, size in enumerate(lobes):
        assert abs(marks[i]) == pytest.approx((1 + i) * radius(np.angle(marks[i]), size), rel=1e-3)
    assert abs(np.angle(marks[-1] / marks[0])).max() < 0.12
    assert grown.warp(1, 3)(grown.marks[1]) == pytest.approx(grown.marks[3])


def test_bad_series_are_refused():
    with pytest.raises(InputError, match="at least 2"):
        warp.growth([stage(0.1)])
    with pytest.raises(InputError, match="'b' has no length"):
        warp.diffusion(stage(0.1), np.ones((5, 2)))
