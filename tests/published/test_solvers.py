import _thread
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.numpy_loop import Loop
from mdlshape import Notice, ShapeModel, load, optimise_con, synthetic

MODES = pytest.mark.parametrize("mode", [1, 2, 3, 4])
SOLVERS = pytest.mark.parametrize("solver", ["probe", "gradient"])


def loop_beside(result):
    options = {name: result.settings[name] for name in ("mode", "n_marks", "sigma_cut")}
    return Loop(result.outlines, result.ends, result.nodes, result.method.wanted, **options)


def miss(result):
    held = result.node_parameters[0] if result.settings["mode"] == 3 else result.node_parameters.mean(0)
    return abs(held - result.method.wanted).max()


def assert_identical(a, b):
    assert_array_equal(a.history.costs, b.history.costs)
    assert_array_equal(a.history.node_parameters, b.history.node_parameters)
    assert_array_equal(a.marks, b.marks)
    assert (a.stop_reason, a.settings, a.title) == (b.stop_reason, b.settings, b.title)


@MODES
def test_the_probe_solver_decides_as_the_numpy_loop_does(solve, small_set, mode):
    result = solve(*small_set, mode, passes=2)
    loop = loop_beside(result).run(2)
    assert_allclose(result.node_parameters, loop.parameters, atol=1e-12)
    assert_allclose(result.history.costs, loop.costs, atol=1e-7)
    assert_allclose(result.marks @ [1, 1j], loop.marks, atol=1e-10)


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (5, {"n_marks": 16, "nodes": [3, 4, 2, 17, 8, 16], "skip": (0, 0.1), "sigma_cut": 0.01}),
        (60, {"n_marks": 16, "nodes": [8, 16, 17]}),  # more outlines than coordinates
    ],
)
def test_it_decides_alike_with_other_nodes_and_counts(count, options):
    result = optimise_con(synthetic.femurs(count).outlines, "free", 4, passes=1, **options)
    loop = loop_beside(result).run(1)
    assert_allclose(result.node_parameters, loop.parameters, atol=1e-12)
    assert_allclose(result.history.costs, loop.costs, atol=1e-7)


@pytest.mark.parametrize("mode", [1, 2])
def test_the_gradient_solver_stops_by_itself_at_a_true_cost_no_higher(solve, small_set, mode):
    result = solve(*small_set, mode, "gradient")
    assert result.stop_reason.startswith("converged")
    assert result.cost == pytest.approx(loop_beside(result).cost_of(result.node_parameters), abs=1e-7)
    assert result.cost <= 1.001 * solve(*small_set, mode).cost
    assert (np.diff(result.history.costs) <= 1e-9).all()


@SOLVERS
def test_mode_1_freezes_the_first_outline_alone(solve, small_set, solver):
    visited = solve(*small_set, 1, solver, passes=3).history.node_parameters
    assert (visited[:, 0] == visited[0, 0]).all()
    assert (visited[-1, 1:] != visited[0, 1:]).any(1).all()


@pytest.mark.parametrize("mode", [3, 4])
@pytest.mark.parametrize(("solver", "bar"), [("probe", 1e-3), ("gradient", 1e-6)])
def test_modes_3_and_4_end_on_target(small_set, mode, solver, bar):
    assert miss(optimise_con(*small_set, mode, solver)) < bar
    assert miss(optimise_con(*small_set, mode, solver, skip=(0.002, 0), passes=20)) < bar


@pytest.mark.parametrize("mode", [3, 4])
def test_they_end_on_target_and_resume_on_shapes_that_have_little_in_common(mode):
    rng = np.random.default_rng(1)
    blobs = np.exp(2j * np.pi * np.arange(14) / 14) * rng.uniform(0.5, 1.5, (10, 14))
    whole = optimise_con(blobs, "closed", mode, passes=26)
    assert miss(whole) < 1e-3
    assert miss(optimise_con(blobs, "closed", mode, "gradient")) < 1e-6
    assert_identical(optimise_con(blobs, "closed", mode, passes=21).resume(5), whole)


@MODES
@SOLVERS
def test_resuming_is_the_same_as_asking_for_more(solve, small_set, mode, solver, tmp_path):
    whole = solve(*small_set, mode, solver, title="Bones")
    for first in (1, 10):
        part = solve(*small_set, mode, solver, passes=first, title="Bones")
        assert_identical(part.resume(40 - first), whole)
    ShapeModel.from_correspondence(solve(*small_set, mode, solver, passes=1, title="Bones")).save(
        tmp_path / "m"
    )
    assert_identical(load(tmp_path / "m").correspondence_.resume(0).resume(39), whole)


def test_evenly_spaced_marks_can_be_searched_from(boxes):
    even = optimise_con(boxes.outlines, passes=2).evenly_spaced()
    assert_allclose(even.resume(1).history.node_parameters[0], even.node_parameters)


@MODES
def test_a_model_gives_its_own_outlines_their_scores_to_within_the_noise(solve, small_set, mode):
    outlines, ends = small_set
    model = ShapeModel.from_correspondence(solve(outlines, ends, mode, "gradient"))
    moved = slice(mode == 1, None)  # the frozen outline was never fitted
    assert (model.transform(outlines) - model.scores_)[moved].std() < model.sigma_cut


def test_a_model_puts_a_new_outline_s_nodes_near_its_true_marks():
    old, new = synthetic.box_bumps(24), synthetic.box_bumps(6, seed=1)
    result = optimise_con(old.outlines, master=old.true_vertices, initial="master", passes=2)
    marks = ShapeModel.from_correspondence(result).project(new.outlines).marks
    assert np.linalg.norm(marks[:, ::8] - new.true_marks, axis=2).mean() < 0.02


def test_threads_change_nothing():
    outlines = synthetic.box_bumps(400).outlines
    assert_identical(*(optimise_con(outlines, solver="gradient", passes=2, threads=n) for n in (1, 3)))


@MODES
@SOLVERS
def test_identical_outlines_cost_nothing(solve, boxes, mode, solver):
    assert solve([boxes.outlines[0]] * 5, "closed", mode, solver, passes=3).cost == pytest.approx(0, abs=1e-6)


def test_ctrl_c_stops_a_long_search(ctrl_c):
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt), pytest.warns(Notice, match="very slow"):
        optimise_con(synthetic.box_bumps(400).outlines)


def test_the_first_cost_is_true_on_many_sets():
    for seed in range(60):
        result = optimise_con(synthetic.femurs(12 + seed % 20, seed).outlines, "free", passes=0)
        assert result.cost == pytest.approx(loop_beside(result).costs[0], abs=1e-7)
