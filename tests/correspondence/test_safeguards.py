"""Each rule of the search that guards against one kind of set, on a set of that kind."""

import numpy as np
import pytest

from benchmarks.landmarks import make_trial, transfer_errors
from mdlshape import correspond, optimise_con
from mdlshape.synthetic import femurs, metacarpals
from tests.correspondence.shapes import TURN, arches, grains, lobed, misses, scrambled

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")


def gaps(result):
    flat = result.aligned.reshape(len(result.aligned), -1)
    return np.linalg.norm(flat[:, None] - flat, axis=2)


def change_under_a_tremor(outlines, seed):
    """The relative change in the distances between specimens, when points move by 0.01% of the size."""
    random = np.random.default_rng(seed)
    shaken = [points + random.normal(0, 1e-4 * points.std(0).mean(), points.shape) for points in outlines]
    before = gaps(correspond(outlines))
    return np.linalg.norm(gaps(correspond(shaken)) - before) / np.linalg.norm(before)


# Hands need the shorter steps after an overshoot, vertebrae the whole Hessian, fishes the curvature's
# reliability, and bottles the mean of all likely paths. Without its rule, each changes twice as much or more.
@pytest.mark.parametrize(
    ("name", "most"),
    [("dtu_hands", 4e-4), ("mice_t2", 1e-3), ("momocs_nsfishes", 1.5e-3), ("momocs_bot", 2e-3)],
)
def test_real_sets_are_steady(real_outlines, name, most):
    outlines, changes = real_outlines(name), []
    for seed in range(3):
        drawn = [outlines[row] for row in np.random.default_rng(seed).permutation(len(outlines))[:40]]
        changes += [change_under_a_tremor(drawn, tremor) for tremor in range(2)]
    assert np.exp(np.log(changes).mean()) < most


@pytest.mark.usefixtures("real_data")
def test_the_search_brings_the_far_corners_of_leaves_together():
    # Without the rough pass, the momentum or the lesser stiffness of members, this is 0.335 or more.
    trials = [make_trial("leaves", seed) for seed in range(10)]
    errors = [
        transfer_errors(correspond(one.outlines, one.ends).positions, one.truth, False) for one in trials
    ]
    assert np.mean(errors) < 0.332


def test_the_curvature_of_pixel_steps_is_hardly_charged_for():
    steps = np.arange(8 * len(TURN)) / 8
    smooth = [np.interp(steps, np.arange(len(TURN)), shape, period=len(TURN)) for shape in lobed(20)]
    pixelated = [(40 * shape / abs(shape).max()).round() for shape in smooth]
    assert correspond(pixelated).cost < 1.3 * correspond(smooth).cost


def test_smooth_bones_that_differ_little_end_more_compact_than_even_marks():
    result = correspond(metacarpals(24).outlines)
    assert result.description_length < result.evenly_spaced().description_length


def test_free_ends_that_press_on_their_bounds_do_not_stall_the_search():
    outlines = femurs(16).outlines
    gradient, probe = (
        optimise_con(outlines, ends="free", solver=solver, skip=(0, 0)) for solver in ("gradient", "probe")
    )
    assert gradient.cost < probe.cost + 0.5


def test_stand_ins_for_missing_curves_do_not_steer_the_whole_specimens():
    whole = [{"rim": rim, "arch": 0.4 * arch} for rim, arch in zip(lobed(12), arches(12), strict=True)]
    partial = [{"rim": rim} for rim in lobed(10, seed=1)]
    alone, among = correspond(whole), correspond(whole + partial)
    assert among.cost == pytest.approx(alone.cost, rel=0.025)


@pytest.mark.parametrize("seed", range(4))
def test_landmarks_settle_shapes_that_match_either_way_round(seed):
    outlines, vertices = scrambled(grains(10, skew=0), seed=seed)
    known = {row: vertices[row, [0, 20, 50, 90]] for row in range(10)}
    result = correspond(outlines, landmarks=known, pose="any")
    assert misses(result, vertices[:, [10, 70, 105]]).max() < 2


def test_the_layout_of_the_parts_tells_a_mirror_image_of_a_symmetric_curve():
    random, specimens = np.random.default_rng(0), []
    for row, arch in enumerate(arches(12)):
        points = np.array([0.6 + 0.1j, 1.2 + 0.8j, 0.9 - 0.5j]) + random.normal(0, 0.02, 3)
        turn = np.exp(1j * random.uniform(0, 7))
        parts = {"arch": turn * arch[:: random.choice([1, -1])], "points": turn * points}
        specimens.append({name: part.conj() if row % 4 == 0 else part for name, part in parts.items()})
    result = correspond(specimens, {"arch": "fixed", "points": "points"}, reflect=True)
    assert result.flipped.tolist() == [True, False, False, False] * 3


def test_a_start_that_only_repeats_the_pose_is_no_further_evidence():
    random = np.random.default_rng(0)

    def wave(order):
        return random.normal(0, 0.03) * np.cos(order * TURN + random.uniform(0, 7))

    cells = [np.exp(1j * TURN) * (1 + sum(wave(order) for order in (2, 3, 4, 5))) for _ in range(30)]
    np.testing.assert_allclose(gaps(correspond(cells)), gaps(correspond(cells, pose="any")), atol=1e-3)
