"""Modularity by the covariance ratio."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.integration import eggs, modularity_p, stretch_p
from mdlshape import InputError, ShapeModel, correspond, read_outlines
from mdlshape.population import covariation, modularity
from mdlshape.population.integration.covariance_ratio import covariance_ratios
from mdlshape.population.integration.partitions import contiguous, tour_of
from mdlshape.specimens.parts import Parts

FRONT, BACK = [0, 1, 2, 7], [3, 4, 5, 6]


def plain_ratio(blocks):
    def within(block):
        products = block.T @ block
        return np.sum(products**2) - np.sum(products.diagonal() ** 2)

    pairs = combinations(blocks, 2)
    return np.mean([np.sqrt(np.sum((a.T @ b) ** 2) / np.sqrt(within(a) * within(b))) for a, b in pairs])


def test_the_pupfish_agree_with_geomorph(real_data):
    result = correspond(read_outlines(real_data / "studies" / "pupfish.csv", ends="points"))
    found = modularity(result, range(38, 48), permutations=9999)
    assert pytest.approx(0.907505, abs=2e-5) == found.CR
    assert found.p_value == pytest.approx(0.016, abs=0.004)
    assert covariation(result, range(38, 48), align="together").r == pytest.approx(0.856812, abs=2e-6)


def test_on_landmarks_the_ratio_is_the_mean_over_all_turns(kites):
    result = kites(np.random.default_rng(0).normal(0, [0.04, 0.01], (25, 8, 2)))
    points, ratios = (result.aligned - result.aligned.mean(0)) @ [1, 1j], []
    for turn in np.exp(1j * np.linspace(0, np.pi / 2, 60, endpoint=False)):
        blocks = [points[:, marks] * turn for marks in (FRONT, BACK)]
        ratios.append(plain_ratio([np.hstack([block.real, block.imag]) for block in blocks]))
    assert pytest.approx(np.mean(ratios), rel=1e-4) == modularity(result, FRONT, permutations=9).CR


def test_each_of_three_modules_is_rid_of_its_own_similarities():
    random, modules = np.random.default_rng(0), np.arange(30) % 4 - 1
    values, similarities = random.normal(size=(12, 30)), random.normal(size=(30, 4))
    blocks = []
    for module in range(3):
        basis = np.linalg.qr(similarities[modules == module]).Q
        blocks.append(values[:, modules == module] @ (np.eye(len(basis)) - basis @ basis.T))
    assert covariance_ratios(values.T @ values, modules[None], similarities) == pytest.approx(
        [plain_ratio(blocks)]
    )


def test_the_pose_makes_no_difference():
    shapes = eggs(np.random.default_rng(0), 20)[:, :80:2]
    found = [
        modularity(ShapeModel.from_marks(shapes * turn, "fixed"), range(15), permutations=19)
        for turn in (1, 3 * np.exp(0.6j))
    ]
    assert np.allclose(found[0].null, found[1].null, rtol=1e-4)


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_a_stretch_of_a_curve_is_a_module_only_if_one_was_planted():
    assert np.mean([stretch_p(seed, "closed") for seed in range(10)]) > 0.3
    assert np.median([modularity_p(seed, modules=3) for seed in range(3)]) < 0.05


@given(st.lists(st.integers(6, 30), min_size=2, max_size=4), st.booleans())
def test_partitions_by_chance_have_as_many_cuts(lengths, is_ring):
    modules, random = np.repeat(np.arange(len(lengths)), lengths), np.random.default_rng(0)
    tour = random.permutation(len(modules))
    along = contiguous(modules[np.argsort(tour)], tour, is_ring, 20, random)[:, tour]
    assert ((along != np.roll(along, 1, axis=1)).sum(1) == len(lengths)).all()
    assert is_ring or (along[:, 0] == 0).all()


def test_the_tour_turns_a_curve_that_runs_the_other_way():
    parts = Parts({"upper": "fixed", "lower": "fixed", "eye": "points"}, [3, 3, 1])
    mean = np.array([0 + 1j, 2 + 2j, 4 + 1j, 0 - 1j, 2 - 2j, 4 - 1j, 2 + 1j])
    assert tour_of(parts, mean).tolist() == [0, 1, 6, 2, 5, 4, 3]


def test_bad_modules_are_named(kites):
    with pytest.raises(InputError, match="unlike the column 'size'"):
        modularity(kites(np.zeros(9)), FRONT, "size")
    with pytest.raises(InputError, match="four or more individuals, not 3"):
        modularity(kites(np.zeros(3)), FRONT)
    with pytest.raises(InputError, match="five marks"):
        modularity(ShapeModel.from_marks(eggs(np.random.default_rng(0), 9), "closed"), range(4))
