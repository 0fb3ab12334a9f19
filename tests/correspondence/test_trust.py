"""Steady results, outliers, and what the user knows."""

import numpy as np
import pandas
import pytest

from mdlshape import InputError, Notice, Outlines, ShapeModel, correspond, load
from mdlshape.synthetic import box_bumps, femurs, metacarpals
from tests.correspondence.shapes import TURN, arches, as_complex, grains, lobed, misses, scrambled

pytestmark = pytest.mark.filterwarnings("error")
NAMES = [f"s{i}" for i in range(30)]


def gaps(result):
    flat = result.aligned.reshape(len(result.aligned), -1)
    return np.linalg.norm(flat[:, None] - flat, axis=2)


def dented(shape, vertex=55, depth=0.25):
    return shape * (1 - depth * np.exp(150 * (np.cos(TURN - TURN[vertex]) - 1)))


def named(shapes, **columns):
    return Outlines.from_arrays(
        shapes, NAMES[: len(shapes)], table=pandas.DataFrame(columns) if columns else None
    )


@pytest.mark.parametrize("shapes", [lobed(20), grains(), box_bumps(10).outlines, femurs(16).outlines])
def test_a_tremor_in_the_input_hardly_moves_the_result(shapes):
    outlines, random = [*Outlines.from_arrays(shapes)], np.random.default_rng(0)
    shaken = [points + random.normal(0, 1e-6 * points.std(), points.shape) for points in outlines]
    before, after = gaps(correspond(outlines, pose="alike")), gaps(correspond(shaken, pose="alike"))
    assert np.linalg.norm(after - before) < 0.005 * np.linalg.norm(before)


@pytest.mark.parametrize("seed", range(10))
def test_small_sets_of_box_bumps_have_no_local_minimum(seed):
    model = ShapeModel(pose="alike").fit(box_bumps(10, seed).outlines)
    assert model.explained_variance_ratio_[:2].sum() > 0.97


def test_a_dent_is_flagged_and_shown_where_it_is():
    model, new = ShapeModel().fit(lobed(30)), lobed(40, seed=1)
    new[3] = dented(new[3])
    found = model.project(new)
    assert found.outliers[3] and found.outliers.sum() <= 3
    assert found.residuals.argmax() == 3
    assert abs(found.misfits[3].argmax() - abs(as_complex(found.marks[3]) - new[3][55]).argmin()) <= 3
    assert np.array_equal(found.table["residual"], found.residuals)


def test_fitted_specimens_are_measured_as_if_held_out():
    bones = metacarpals(230).outlines
    model = ShapeModel().fit(bones[:30])
    own, new = model.correspondence_, model.project(bones[30:])
    assert np.median(own.distances) == pytest.approx(np.median(new.distances), rel=0.25)
    assert np.median(own.residuals) == pytest.approx(np.median(new.residuals), rel=0.3)
    assert new.outliers.mean() <= 0.03


def test_an_outlier_that_would_dominate_is_left_out_only_on_request(tmp_path):
    shapes = lobed(20)
    shapes[4] = dented(shapes[4], depth=-2.5)
    with pytest.warns(Notice) as notices:
        model = ShapeModel(keep_outliers=False).fit(named(shapes))
    assert any("'s4' would make up the first mode" in str(notice.message) for notice in notices)
    result, rest = model.correspondence_, np.delete(model.scores_, 4, axis=0)
    assert result.names_where(result.left_out) == ["s4"] and np.isfinite(model.scores_).all()
    np.testing.assert_allclose(rest.mean(0), 0, atol=1e-12)
    np.testing.assert_allclose(rest.var(0, ddof=1), model.explained_variance_, atol=1e-12)

    model.save(tmp_path / "model.npz")
    again = load(tmp_path / "model.npz").correspondence_
    assert np.array_equal(again.left_out, result.left_out)
    np.testing.assert_allclose(again.residuals, result.residuals)

    for options in {}, {"keep_outliers": False, "corrections": [{"name": "s4", "action": "keep"}]}:
        kept = ShapeModel(**options).fit(named(shapes))
        assert not kept.correspondence_.left_out.any() and abs(kept.scores_[:, 0]).argmax() == 4


def test_a_users_column_called_distance_stays():
    table = correspond(named(lobed(9), distance=np.arange(9))).table
    assert table["distance"].tolist() == list(range(9)) and "measured_distance" in table


@pytest.mark.parametrize("mirror", [False, True])
def test_the_side_column_settles_mirror_images(mirror):
    sides = ["Left", "r", "right"] * 6
    shapes = [
        shape.conj() if mirror and side == "Left" else shape
        for shape, side in zip(lobed(18), sides, strict=True)
    ]
    model = ShapeModel().fit(named(shapes, Side=sides))
    assert model.correspondence_.flipped.tolist() == [mirror, False, False] * 6
    assert misses(model.correspondence_, [0, 30, 80]).max() < 0.5
    assert model.project(named(shapes[:2], side=["l", "r"])).flipped.tolist() == [mirror, False]


def test_one_landmark_turns_one_specimen_round():
    result = correspond(grains(), landmarks={0: [0], 1: [0], 2: [0], 5: [60]}, pose="alike")
    tips = as_complex(result.landmarks[:, 0]).real
    assert np.flatnonzero(tips < 0).tolist() == [5]


def test_a_turn_is_obeyed_whatever_the_files_dialect(tmp_path):
    shapes = named(grains())
    (tmp_path / "corrections.csv").write_text(
        "\ufeffMy list\n\nName;Action\n s7 ;Turn;;\n\n   \n;\ns2;leave out\n", "utf-8"
    )
    before = correspond(shapes, pose="alike")
    after = correspond(shapes, pose="alike", corrections=tmp_path / "corrections.csv")
    turned = before.marks[:, 0, 0] * after.marks[:, 0, 0] < 0
    assert after.names_where(turned != (turned.mean() > 0.5)) == ["s7"]
    assert after.names_where(after.left_out) == ["s2"]
    assert np.array_equal(after.resume(1).left_out, after.left_out)


def test_a_placed_mark_lies_where_it_was_put():
    shapes = named(scrambled(lobed(12))[0])
    x, y = correspond(shapes).marks[3, 21]
    placed = [{"name": "s3", "action": "place", "mark": 20, "x": x, "y": y}]
    np.testing.assert_allclose(correspond(shapes, corrections=placed).marks[3, 20], (x, y), atol=2e-3)


def test_mirroring_by_correction_needs_no_option():
    shapes = lobed(12)
    shapes[6] = shapes[6].conj()
    result = correspond(named(shapes), corrections=[{"name": "s6", "action": "mirror"}])
    assert result.names_where(result.flipped) == ["s6"] and misses(result, [0, 30, 80]).max() < 0.5


def test_a_turn_that_cannot_be_obeyed_is_refused():
    with pytest.raises(InputError, match="cannot be turned"):
        correspond(named(grains()), start="given", corrections=[{"name": "s7", "action": "turn"}])


def test_an_open_curve_is_reversed_only_on_request():
    shapes = named(arches())
    x, y = correspond(shapes).marks[3, 44]
    placed = {"name": "s3", "action": "place", "mark": 24, "x": x, "y": y}
    assert not correspond(shapes, corrections=[placed]).reversed.any()
    result = correspond(shapes, corrections=[{"name": "s3", "action": "reverse"}])
    assert result.names_where(result.reversed) == ["s3"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"name": "nobody", "action": "turn"}], "correction 1: no specimen is called 'nobody'"),
        ([{"name": "s1", "action": "shake"}], "the action is 'shake'"),
        ([{"name": "s1"}], "columns 'name' and 'action'"),
        ([{"name": "s1", "action": "place", "mark": 3}], "it needs x"),
        ([{"name": "s1", "action": "place", "mark": 3, "x": "far", "y": 0}], "not a number"),
        ([{"name": "s1", "action": "place", "mark": 3, "x": 99, "y": 0}], "not on"),
        ([{"name": "s1", "action": "reverse"}], "is closed"),
        ([{"name": name, "action": "leave out"} for name in NAMES[:5]], "fewer than 2"),
        ("no such file.csv", "no such file.csv: no such file"),
    ],
)
def test_corrections_that_do_not_suit_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        correspond(named(lobed(6)), corrections=rows)
