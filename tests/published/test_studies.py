"""The claims of Thodberg's note that hold on synthetic data. docs/methods/published.md has more."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from benchmarks.modes import by_mode
from mdlshape import ShapeModel, correspond, optimise_con, synthetic
from mdlshape.studies import STUDIES, run_study
from mdlshape.studies.quantities import QUANTITIES, Run


@pytest.mark.parametrize("solver", ["probe", "gradient"])
def test_box_bumps_need_two_modes_and_their_marks_follow_corners_and_bump(solver):
    boxes = synthetic.box_bumps(24)
    result = optimise_con(boxes.outlines, mode=2, solver=solver)
    shares = ShapeModel.from_correspondence(result).explained_variance_ratio_
    assert shares[0] < 0.9 < 0.98 < shares[:2].sum()

    def wander(marks):
        """By how many marks the one nearest to each corner, and to the top of the bump, varies."""
        features = np.array([outline[[0, 1, 4, 5, 15]] for outline in boxes.outlines])
        nearest = np.linalg.norm(marks[:, :, None] - features[:, None], axis=3).argmin(1)
        return ((nearest - nearest[0] + 32) % 64).std(0)

    assert wander(result.marks).max() < 0.7
    assert wander(result.evenly_spaced().marks)[-1] > 2


def test_mdl_moves_a_little_away_from_the_true_marks():
    outcome = run_study("box-bump-true")
    (before, after), (true_cost, cost) = outcome.values("error")["mode 1"], outcome.values("cost")["mode 1"]
    assert before < 1e-12 < 0.001 < after < 0.01
    assert cost < true_cost - 1


def test_two_starts_reach_nearly_the_same_correspondence():
    before, after = run_study("box-bump-repro").values("apart")["from truth"]
    assert after < 0.5 / 64  # half the distance between marks
    assert after < before / 3


def test_mode_1_leaves_the_master_less_typical_on_average():
    bias = by_mode("metacarpal-mode1", ["master_bias"], range(6), solver="gradient")[0].mean(1)
    assert (bias[0] > 1.1 * bias[1:]).all()


def test_free_ends_drift_most_in_mode_1_and_not_at_all_in_mode_4():
    drift = by_mode("femur-free-mode2", ["mean_miss"], range(6), solver="gradient")[0].mean(1)
    assert drift[0] > 3 * drift[1]
    assert drift[0] > drift[2]
    assert drift[3] < 1e-6


def test_mode_4_is_uniform_on_average_and_mode_2_only_nearly():
    outcome = run_study("femur-free-mode4")
    misses = outcome.values("mean_miss")
    assert misses["mode 4"][1] < 0.001 < misses["mode 2"][1] < 0.02
    assert abs(outcome.results["mode 4"].positions.mean(0) - np.linspace(0.04, 0.96, 65)).max() < 0.001


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_lowers_the_cost_and_prints_its_quantities(name):
    outcome = run_study(name, solver="gradient")
    assert all(after < before for before, after in outcome.values("cost").values())
    assert len(outcome.table().splitlines()) == 3 + len(STUDIES[name].quantities)
    assert "nan" not in outcome.table()


def test_the_command_lists_runs_and_refuses(run, tmp_path):
    assert [line.split()[0] for line in run("study", "--list").output.splitlines()] == [*STUDIES]
    assert len(STUDIES) == 10
    refused = run("study", "box-bump", "femur", "-o", tmp_path)
    assert refused.exit_code == 1
    assert "'femur-fixed'" in refused.output
    assert not any(tmp_path.iterdir())
    printed = run("study", "box-bump-repro", "-o", tmp_path, "--passes", 1).output
    assert (tmp_path / "box-bump-repro" / "quantities.txt").read_text() in printed
    assert len([*tmp_path.glob("box-bump-repro/*.png")]) == 6


@pytest.mark.parametrize(
    ("make", "shape", "closed"),
    [
        (synthetic.box_bumps, (24, 26), True),
        (synthetic.metacarpals, (24, 281), True),
        (synthetic.femurs, (32, 221), False),
    ],
)
def test_synthetic_sets_follow_from_their_seed(make, shape, closed):
    points = np.array(make().outlines)
    assert points.shape == (*shape, 2)
    assert (points[:, 0] == points[:, -1]).all() == closed == make().outlines.closed
    assert_array_equal(np.array(make().outlines), points)
    assert not np.allclose(np.array(make(seed=1).outlines), points)


def test_the_error_does_not_depend_on_where_closed_marks_start_or_which_way_they_run():
    boxes = synthetic.box_bumps(8)
    result = correspond(boxes.outlines, n_marks=16)

    def error(positions, reversed_=False):
        seen = SimpleNamespace(ends="closed", positions=positions, reversed=result.reversed ^ reversed_)
        return QUANTITIES["error"].of(Run(seen, boxes, seen))

    expected = error(result.positions)
    assert expected < 0.02
    for turn in range(16):
        rolled = np.roll(result.positions, turn, axis=1)
        assert error(rolled) == pytest.approx(expected)
        assert error(rolled[:, ::-1], True) == pytest.approx(expected)


def test_the_masters_bias_is_in_standard_deviations():
    result = SimpleNamespace(node_parameters=np.array([[0.7, 0.3], [0.4, 0.4], [0.5, 0.5], [0.6, 0.6]]))
    assert QUANTITIES["master_bias"].of(Run(result, None, None)) == pytest.approx(2)
