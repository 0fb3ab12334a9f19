"""Pixel spacing, units of length, and degrees."""

import json

import dask
import numpy as np
import pandas as pd
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from mdlshape import InputError, Notice, ShapeModel, load, plot, read_outlines
from mdlshape.distributed import read_bag
from mdlshape.io import write_tables
from mdlshape.specimens.pixels import on_image


def extent(points):
    return np.ptp(points, axis=0)


def calibrated(path, mask, x, y, unit="um"):
    tifffile.imwrite(path, np.uint8(mask), imagej=True, resolution=(1 / x, 1 / y), metadata={"unit": unit})
    return path


def tps(shapes, scales):
    return "".join(
        f"LM={len(shape)}\n" + "".join(f"{x} {y}\n" for x, y in shape) + f"ID=s{i}\nSCALE={scale}\n"
        for i, (shape, scale) in enumerate(zip(shapes, scales, strict=True))
    )


OME = {"axes": "YX", "PhysicalSizeX": 0.5}


@pytest.mark.parametrize(
    ("settings", "unit"),
    [
        ({"imagej": True, "resolution": (2, 1), "metadata": {"unit": "micron"}}, "µm"),
        ({"imagej": True, "resolution": (2, 1), "metadata": {"unit": "\\u00B5m"}}, "µm"),
        ({"imagej": True, "resolution": (2, 1), "metadata": {"unit": "\\u03BCm"}}, "µm"),
        ({"imagej": True, "resolution": (2, 0.001), "metadata": {"unit": "um", "yunit": "nm"}}, "µm"),
        ({"ome": True, "metadata": OME | {"PhysicalSizeY": 1}}, "µm"),
        ({"ome": True, "metadata": OME | {"PhysicalSizeY": 1000, "PhysicalSizeYUnit": "nm"}}, "µm"),
        ({"resolution": (2, 1), "resolutionunit": "CENTIMETER", "compression": "lzw"}, "cm"),
    ],
)
def test_a_tiff_gives_the_true_shape_in_its_unit(tmp_path, disc, settings, unit):
    mask = disc(width=40, height=20)
    tifffile.imwrite(tmp_path / "a.tif", np.uint8(mask), **settings)
    outlines = read_outlines(tmp_path)
    assert outlines.unit == unit
    assert_allclose(extent(outlines[0]), 40, atol=0.5)
    assert_allclose(on_image(outlines, 0, len(mask)), read_outlines(mask)[0])
    assert_array_equal(read_outlines(tmp_path, scale=False)[0], read_outlines(mask)[0])


def test_a_resolution_for_the_screen_is_no_scale_and_one_for_print_gets_a_notice(tmp_path, disc):
    Image.fromarray(disc()).save(tmp_path / "a.tif", dpi=(72, 72))
    Image.fromarray(disc()).save(tmp_path / "b.png", dpi=(300, 300))
    assert read_outlines(tmp_path).scales is None
    Image.fromarray(disc()).save(tmp_path / "a.tif", dpi=(600, 600))
    with pytest.warns(Notice, match="dots per inch"):
        assert_allclose(extent(read_outlines(tmp_path / "a.tif", unit="mm")[0]), 2.54, rtol=0.01)


@pytest.mark.parametrize("name", ["a.png", "a.bmp"])
def test_oblong_pixels_without_a_unit_are_made_square(tmp_path, disc, name):
    Image.fromarray(disc(width=40, height=20)).save(tmp_path / name, dpi=(200, 100))
    outlines = read_outlines(tmp_path)
    assert (outlines.unit, outlines.unscaled) == (None, None)
    assert_allclose(extent(outlines[0]), 80, atol=1)


def test_oblong_pixels_are_no_mode_of_shape_and_survive_every_way_out(tmp_path, disc):
    for i, aspect in enumerate([1, 2, 1.25, 1.5, 1.75]):
        unit, side = ("um", 500) if i % 2 else ("mm", 0.5)
        calibrated(tmp_path / f"{i}.tif", disc(width=60, height=40 / aspect), side, side * aspect, unit)
    ShapeModel(n_marks=16).fit(read_outlines(tmp_path)).save(tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    result = model.correspondence_
    assert model.explained_variance_.sum() < 2e-4
    assert np.ptp(result.sizes) < 0.01 * result.sizes[0]
    assert plot.allometry(model).get_xlabel() == "Centroid size (mm)"
    with pytest.warns(Notice, match="oblong"):
        write_tables(model, tmp_path / "out", ["csv", "tps", "imagej"])
    assert set(pd.read_csv(tmp_path / "out/scores.csv")["size_unit"]) == {"mm"}
    table, rois, landmarks = (
        read_outlines(tmp_path / "out" / name) for name in ("marks.csv", "marks_RoiSet.zip", "marks.tps")
    )
    assert_allclose(table.points, result.marks.reshape(-1, 2))
    assert table.unit == "mm"
    assert_allclose(extent(landmarks[1]), extent(result.marks[1]))
    for written in table, rois:
        assert_allclose(np.hypot(*((on_image(written, 1, 120) - (90.3, 55.6)) / (60, 20)).T), 1, atol=0.02)


def test_a_specimen_with_no_scale_has_no_size_and_leaves_the_others_theirs(write, blobs, tmp_path):
    with pytest.warns(Notice, match="no size: 's1'"):
        outlines = read_outlines(write("a.tps", tps(blobs[:4], [0.5, "", 0.5, 2])), unit="mm")
    model = ShapeModel.from_marks(outlines, "closed")
    plain = ShapeModel.from_marks(blobs[:4], "closed")
    assert_allclose(model.correspondence_.sizes, plain.correspondence_.sizes * [0.5, np.nan, 0.5, 2])
    assert_allclose(abs(model.scores_), abs(plain.scores_), atol=1e-9)
    write_tables(model, tmp_path / "out", ["csv", "tps"])
    assert pd.read_csv(tmp_path / "out/scores.csv", keep_default_na=False)["size"][1] == ""
    for name in "marks.csv", "marks.tps":
        with pytest.warns(Notice, match="no size: 's1'"):
            assert_allclose(read_outlines(tmp_path / "out" / name).points, outlines.points)


def test_workers_settle_on_one_unit(tmp_path, disc):
    calibrated(tmp_path / "a.tif", disc(), 2, 2, "mm")
    calibrated(tmp_path / "b.tif", disc(), 2000, 2000)
    Image.fromarray(disc()).save(tmp_path / "c.png")
    with dask.config.set(scheduler="synchronous"), pytest.warns(Notice, match="no size"):
        pieces = read_bag(tmp_path).compute()
    assert [(piece.unit, *piece.frames.unscaled) for piece in pieces] == [("mm", False)] * 2 + [("mm", True)]
    assert_allclose(pieces[0][0], pieces[1][0], rtol=1e-6)  # A resolution is written as a fraction.


def test_an_unnamed_unit_is_not_mixed_with_a_named_one(write, blobs):
    rows = "".join(f"{x},{y}\n" for x, y in blobs[0])
    files = [write("a.tps", tps(blobs[:1], [10])), write("b.csv", f"X (cm),Y (cm)\n{rows}")]
    with pytest.raises(InputError, match=r"unnamed unit in .*a\.tps, cm in .*--unit"):
        read_outlines(files, y_axis="up")
    assert_allclose(list(read_outlines(files, y_axis="up", unit="millimetres")), [10 * blobs[0]] * 2)


def test_spacing_from_the_user_or_the_table(disc):
    masks, pixels = {"a": disc(), "b": disc()}, read_outlines(disc())[0]
    assert_allclose(read_outlines(masks, spacing=(2, 3), unit="um")[1], pixels * (2, 3))
    table = pd.DataFrame({"dx": [0.5, None], "dy": [2, None]}, index=["b", "a"])
    with pytest.warns(Notice, match="no size: 'a'"):
        assert_allclose(
            list(read_outlines(masks, groups=table, spacing=["dx", "dy"])), [pixels, pixels * (0.5, 2)]
        )
    for options, cause in (
        ({"spacing": "dz", "groups": table}, "neither a number nor a column"),
        ({"spacing": -1}, "positive"),
        ({"spacing": "dx", "groups": -table}, "'b'.*not a positive number"),
        ({"unit": "mm"}, "needs spacing"),
    ):
        with pytest.raises(InputError, match=cause):
            read_outlines(masks, **options)


def test_one_shape_at_five_latitudes(write, blobs):
    shape = blobs[0] - blobs[0].mean(0)
    rings = [
        (shape / 11_119.5 / (np.cos(np.radians(north)), 1) + (east + 180, north)) % (360, 1e3) - (180, 0)
        for east, north in [(3, 1), (-70, 20), (180, 45), (100, 60), (10, 80)]
    ]
    data = {"features": [{"type": "Polygon", "coordinates": [ring.tolist()]} for ring in rings]}
    table = pd.DataFrame(
        {"id": np.repeat(range(5), 40)} | dict(zip(["lon", "lat"], np.vstack(rings).T, strict=True))
    )
    for source in write("a.geojson", json.dumps(data)), table:
        with pytest.warns(Notice, match="kilometres"):
            outlines = read_outlines(source)
        assert outlines.unit == "km"
        assert_allclose(list(outlines), [shape / 100] * 5, atol=1e-3)
        assert_array_equal(list(read_outlines(source, scale=False)), rings)
    data["crs"] = {"properties": {"name": "urn:ogc:def:crs:EPSG::27700"}}
    assert_array_equal(list(read_outlines(write("a.geojson", json.dumps(data)))), rings)


def test_tiff_files_that_differ_in_dots_per_inch_need_a_choice(tmp_path, disc):
    for dpi in 180, 300:
        Image.fromarray(disc()).save(tmp_path / f"{dpi}.tif", dpi=(dpi, dpi))
    with pytest.warns(Notice, match="dots per inch"):
        with pytest.raises(InputError, match="differ in their dots per inch"):
            read_outlines(tmp_path)
        first, second = map(extent, read_outlines(tmp_path, unit="mm"))
    assert_allclose(first / second, 300 / 180)
    assert_array_equal(*read_outlines(tmp_path, scale=False))
