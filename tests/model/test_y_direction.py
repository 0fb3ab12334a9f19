import numpy as np
import pytest
from numpy.testing import assert_allclose

from mdlshape import InputError, Notice, Outlines, ShapeModel, read_outlines
from mdlshape.io import write_marks

L = np.array([(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)])


def ells(count, seed):
    return L + np.random.default_rng(seed).normal(0, 0.05, (count, 6, 2))


def from_table(folder, arrays, **options):
    write_marks(folder / "table.csv", arrays, closed=True)
    return read_outlines(folder / "table.csv", **options)


@pytest.fixture(scope="module")
def of_images():
    return ShapeModel().fit(Outlines.from_arrays(ells(20, 0), closed=True, y_down=True))


@pytest.mark.parametrize("count", [1, 8])
@pytest.mark.parametrize(("sign", "way"), [(1, "down"), (-1, "up")])
def test_handed_shapes_settle_which_way_y_points(of_images, tmp_path, count, sign, way):
    table = from_table(tmp_path, ells(count, 1) * [1, sign])
    with pytest.warns(Notice, match=f"y was taken to point {way}"):
        projection = of_images.project(table)
    assert projection.outlines.y_down == (way == "down")
    assert_allclose(projection.scores, of_images.transform(ells(count, 1)), atol=1e-9)


def test_shapes_whose_mirror_images_are_plausible_get_a_question(bumps, unseen, tmp_path):
    model = ShapeModel().fit(bumps.with_y_down(True))
    upright = np.array(list(unseen)) * [1, -1]
    with pytest.raises(InputError, match=r"table\.csv.*--y-axis"):
        model.project(from_table(tmp_path, upright))
    told = from_table(tmp_path, upright, y_axis="up")
    assert_allclose(model.transform(told), model.transform(list(unseen)), atol=1e-9)


def test_a_model_that_does_not_know_either_asks_nothing(bumps, unseen, tmp_path):
    model = ShapeModel().fit(list(bumps))
    assert_allclose(model.transform(from_table(tmp_path, list(unseen))), model.transform(list(unseen)))
