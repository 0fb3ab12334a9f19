"""Images guide a bag's marks as they do a list's."""

import dask.bag as db
import numpy as np
import pytest

from benchmarks.guidance import veined
from mdlshape import InputError, Outlines, ShapeModel
from mdlshape.io.images import write_image

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")

EGGS = veined(50, length=1.4)


def test_arrays_go_in_the_order_of_the_bag(assert_same_model):
    bag = db.from_sequence(EGGS.outlines, npartitions=4)
    spread, local = (ShapeModel("closed").fit(given, images=EGGS.images) for given in (bag, EGGS.outlines))
    assert_same_model(spread, local)
    np.testing.assert_array_equal(
        spread.project(bag, images=EGGS.images).marks, local.project(EGGS.outlines, images=EGGS.images).marks
    )


def test_files_go_by_name_and_a_bad_one_names_its_specimen(tmp_path, assert_same_model):
    outlines = Outlines.from_arrays(EGGS.outlines, [f"egg_{99 - i}" for i in range(50)])
    for name, image in zip(outlines.names, EGGS.images, strict=True):
        write_image(tmp_path / f"{name}.png", image)
    bag = db.from_sequence([outlines[:10], outlines[10:35], outlines[35:]], npartitions=3)
    spread, local = (ShapeModel("closed").fit(given, images=tmp_path) for given in (bag, outlines))
    assert_same_model(spread, local)
    assert EGGS.error(local.correspondence_.positions) < 0.5
    (tmp_path / "egg_60.png").write_bytes(b"no image")
    with pytest.raises(InputError, match="the image of outline 'egg_60' cannot be used"):
        spread.project(bag, images=tmp_path)
