"""Outlines go back onto their images, whatever was done to them on reading."""

import json

import dask.bag
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import Notice, ShapeModel, load, read_outlines
from mdlshape.io import read_masks, write_marks, write_tables
from mdlshape.specimens.pixels import on_image

HEIGHTS = [90, 140, 200]
SCALES = [0.5, 0.02, 3]


@pytest.fixture
def masks():
    grids = (np.mgrid[:height, :100] for height in HEIGHTS)
    return read_masks({f"m{len(y)}": np.hypot(x - 50, (y - 30) * len(y) / 60) < 25 for y, x in grids})


@pytest.fixture
def scaled(write, blobs):
    """The first three blobs as tpsDig has them, on images 100 pixels high."""
    records = (
        "LM=40\n" + "".join(f"{x} {99 - y}\n" for x, y in blob) + f"ID=s{scale}\nSCALE={scale}\n"
        for blob, scale in zip(blobs, SCALES, strict=False)
    )
    return read_outlines(write("scaled.tps", "".join(records)))


def laid(outlines, heights=(100, 100, 100)):
    return [on_image(outlines, i, height) for i, height in enumerate(heights)]


def test_a_tps_file_of_masks_lies_on_them_after_slicing_and_saving(masks, tmp_path):
    ShapeModel(n_marks=8, pose="alike").fit(masks[::-1]).save(tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    written = read_outlines(write_tables(model, tmp_path, "tps")[0])
    assert_allclose(laid(written, HEIGHTS[::-1]), model.correspondence_.marks)


def test_a_scale_is_undone_after_slicing_saving_and_writing(scaled, blobs, tmp_path):
    ShapeModel.from_marks(scaled[[2, 0, 1]], "closed").save(tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    write_tables(model, tmp_path, ["csv", "tps"])
    kept = model.correspondence_.outlines
    for outlines in kept, read_outlines(tmp_path / "marks.csv"), read_outlines(tmp_path / "marks.tps"):
        assert_allclose(outlines.points, kept.points)
        assert_allclose(laid(outlines), blobs[[2, 0, 1]])


def test_outlines_whose_y_was_negated_go_back_too(scaled, blobs, tmp_path):
    write_marks(tmp_path / "down.csv", blobs[:3], y_down=True)
    for files in [*scaled.sources, tmp_path / "down.csv"], [tmp_path / "down.csv", *scaled.sources]:
        with pytest.warns(Notice, match="negated"):
            pooled = read_outlines(files, scale=False)
        assert_allclose(laid(pooled, [100] * 6), [*blobs[:3]] * 2)


def test_a_bag_keeps_heights_and_scales(masks, scaled, tmp_path):
    with dask.config.set(scheduler="synchronous"):
        of_masks, of_tps = (
            ShapeModel("closed", 8, pose="alike").fit(
                dask.bag.from_sequence([some[:1], some[1:]], npartitions=2)
            )
            for some in (masks, scaled)
        )
        with pytest.warns(Notice, match="sliders were not read"):
            written = read_outlines(of_masks.partitions_.write(tmp_path / "masks", "tps"))
        assert_allclose(laid(written, HEIGHTS), of_masks.partitions_.marks.compute())
        with pytest.warns(Notice, match="unknown height"):
            of_tps.partitions_.write(tmp_path / "rois", "imagej")
    assert_array_equal(of_masks.correspondence_.outlines.image_heights, HEIGHTS)
    assert_array_equal(of_tps.correspondence_.outlines.scales[:, 0], SCALES)


@pytest.mark.parametrize(("claimed", "height"), [(70, [70]), ("tall", None), (0, None)])
def test_annotations_give_their_images_heights(write, claimed, height):
    labelme = {"imageHeight": claimed, "shapes": [{"points": [[0, 0], [4, 0], [0, 3]]}]}
    coco = {
        "images": [{"id": 1, "height": claimed}],
        "annotations": [{"image_id": 1, "segmentation": [[0, 0, 4, 0, 0, 3]]}],
    }
    for data in labelme, coco:
        assert_array_equal(read_outlines(write("a.json", json.dumps(data))).image_heights, height)
