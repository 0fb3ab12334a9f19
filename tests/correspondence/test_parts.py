"""Specimens of several curves and loose points."""

import numpy as np
import pytest

from mdlshape import InputError, Notice, ShapeModel, correspond
from tests.correspondence.shapes import TURN, as_complex, lobed

pytestmark = pytest.mark.filterwarnings("error")
ENDS = {"body": "closed", "eye": "closed", "ridge": "fixed", "spots": "points"}


def creatures(count=16, seed=0):
    """A lobed body, a round eye that only the body can orient, a ridge from the first spot, and two spots."""
    random, along, specimens = np.random.default_rng(seed), np.linspace(0, 1, 40), []
    for body in lobed(count, seed):
        spots = np.array([-0.5 - 0.4j, 0.3j]) + random.normal(0, 0.02, (2, 2)) @ [1, 1j]
        eye = 0.6 + random.normal(0, 0.02) + random.uniform(0.15, 0.2) * np.exp(1j * TURN)
        ridge = spots[0] + 0.8 * along + 1j * random.uniform(0.05, 0.15) * np.sin(np.pi * along)
        specimens.append({"body": body, "eye": eye, "ridge": ridge, "spots": spots})
    return specimens


def retraced(specimens, seed=0):
    """Return the specimens in random poses, with random starts and directions, and those poses."""
    random = np.random.default_rng(seed)
    poses = random.uniform(0.5, 2, len(specimens)) * np.exp(2j * np.pi * random.random(len(specimens)))

    def curve(name, points):
        points = np.roll(points, random.integers(len(points))) if ENDS[name] == "closed" else points
        return points if name == "spots" else points[:: random.choice([1, -1])]

    return [
        {name: pose * curve(name, z) for name, z in own.items()}
        for own, pose in zip(specimens, poses, strict=True)
    ], poses


@pytest.mark.parametrize("seed", range(3))
def test_every_part_is_matched_in_the_pose_of_the_whole(seed):
    specimens, poses = retraced(creatures(seed=seed), seed)
    result = correspond(specimens, ENDS)
    marks = as_complex(result.marks) / poses[:, None]
    eye = marks[:, result.parts["eye"]]
    bearings = np.angle((eye[:, 0] - eye.mean(1)) / (eye[0, 0] - eye[0].mean()))
    assert bearings.std() < 0.2  # at random it would be 1.8
    ridge = marks[:, result.parts["ridge"]]
    assert np.ptp(ridge[:, 0].real) < 0.2
    assert np.allclose(marks[:, result.parts["spots"]], [own["spots"] for own in creatures(seed=seed)])


def test_the_order_of_specimens_and_the_threads_change_nothing():
    specimens = creatures()
    expected = correspond(specimens, ENDS, threads=1).marks
    assert np.array_equal(correspond(specimens, ENDS, threads=2).marks, expected)
    np.testing.assert_allclose(correspond(specimens[::-1], ENDS).marks[::-1], expected, atol=1e-6)


def test_curves_share_the_marks_by_length_unless_told():
    def counts(n_marks):
        return {
            name: marks.stop - marks.start
            for name, marks in correspond(creatures(6), ENDS, n_marks).parts.items()
        }

    shared = counts(128)
    assert shared["body"] > 4 * shared["eye"] and shared["spots"] == 2
    assert counts({"body": 40, "eye": 10, "ridge": 7}) == {"body": 40, "eye": 10, "ridge": 8, "spots": 2}


def test_what_is_missing_is_estimated_and_named():
    whole, broken = creatures(24), creatures(24)
    del broken[2]["eye"]
    broken[5]["spots"] = np.array([broken[5]["spots"][0], complex(np.nan, np.nan)])
    with pytest.warns(Notice, match="estimated from the model for '2', '5'"):
        result = correspond(broken, ENDS)
    assert np.flatnonzero(result.estimated).tolist() == [2, 5]
    marks = as_complex(result.marks)
    assert abs(marks[2, result.parts["eye"]].mean() - whole[2]["eye"].mean()) < 0.08
    assert abs(marks[5, result.parts["spots"]][1] - whole[5]["spots"][1]) < 0.08


def test_points_alone_get_a_procrustes_analysis_and_do_not_slide():
    random = np.random.default_rng(0)
    shapes = random.normal(size=(9, 2)) + random.normal(0, 0.05, (20, 9, 2))
    result = correspond(as_complex(shapes) * np.exp(1j * random.uniform(0, 7, (20, 1))) * 3, "points")
    assert np.allclose(result.sizes, 3 * np.linalg.norm(shapes - shapes.mean(1, keepdims=True), axis=(1, 2)))
    aligned = as_complex(result.aligned)
    assert np.allclose(np.angle(aligned @ aligned.mean(0).conj()), 0, atol=1e-8)


def test_a_new_specimen_in_any_pose_gets_its_own_scores_back():
    model = ShapeModel(ENDS, n_modes=3).fit(creatures())
    scores = model.transform(retraced(creatures()[:5])[0])
    assert abs(scores - model.scores_[:5]).max() < 0.1 * np.sqrt(model.explained_variance_[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ends": ENDS | {"tail": "closed"}}, "'tail'"),
        ({"ends": ENDS | {"eye": "round"}}, "round"),
        ({"ends": ENDS, "n_marks": {"fin": 8}}, "'fin'"),
    ],
)
def test_options_that_do_not_suit_the_parts_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        correspond(creatures(4), **options)


def test_loose_points_must_be_as_many_on_every_specimen():
    specimens = creatures(4)
    specimens[2]["spots"] = np.append(specimens[2]["spots"], 0.1)
    with pytest.raises(InputError, match="'2'"):
        correspond(specimens, ENDS)
