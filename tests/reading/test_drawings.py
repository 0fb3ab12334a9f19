"""ImageJ ROIs, JSON polygons and SVG."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from roifile import ROI_TYPE, ImagejRoi, roiwrite

from mdlshape import InputError, Notice
from mdlshape._support import limits
from mdlshape.io import read_outlines


def roi(points, kind, name):
    made = ImagejRoi.frompoints(points, name=name)
    made.roitype = kind
    return made


def test_the_type_of_a_roi_says_whether_it_is_closed(tmp_path, ells):
    for kind, closed in (ROI_TYPE.POLYGON, True), (ROI_TYPE.FREELINE, False):
        roi(ells[0], kind, "0001-0002").tofile(tmp_path / "leaf.roi")
        outlines = read_outlines(tmp_path)
        assert (outlines.names, outlines.closed, outlines.y_down) == (["leaf"], closed, True)
        assert_allclose(outlines[0], ells[0], atol=1e-3)


def test_a_roi_set(tmp_path, ells, monkeypatch):
    oval = ImagejRoi(roitype=ROI_TYPE.OVAL, name="b", left=10, top=20, right=50, bottom=40)
    roiwrite(
        tmp_path / "RoiSet.zip", [roi(ells[0], ROI_TYPE.TRACED, "a"), oval, roi(ells[1], ROI_TYPE.POINT, "c")]
    )
    with pytest.warns(Notice, match="left out: 'c'"):
        outlines = read_outlines(tmp_path)
    assert outlines.names == ["a", "b"]
    assert_allclose(np.hypot(*((outlines[1] - (30, 30)) / (20, 10)).T), 1)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="when unpacked; the limit is 100"):
        read_outlines(tmp_path)


def test_labelme(write, ells):
    shapes = [
        {"label": "leaf", "points": ells[0].tolist(), "shape_type": "polygon"},
        {"label": "seed", "points": [[5, 5], [8, 9]], "shape_type": "circle"},
        {"label": "ruler", "points": [[0, 0], [1, 1]], "shape_type": "rectangle"},
        {"label": "__ignore__", "points": ells[1].tolist()},
    ]
    with pytest.warns(Notice, match="boxes"), pytest.warns(Notice, match="__ignore__"):
        outlines = read_outlines(write("scan.json", json.dumps({"shapes": shapes})))
    assert (outlines.names, outlines.labels, outlines.closed) == (
        ["scan_1", "scan_2"],
        ["leaf", "seed"],
        True,
    )
    assert_array_equal(outlines[0], ells[0])
    assert_allclose(np.hypot(*(outlines[1] - 5).T), 5)


def coco(*segmentations):
    return json.dumps(
        {
            "images": [{"id": 4, "file_name": "scans/a.jpg"}],
            "categories": [{"id": 1, "name": "leaf"}],
            "annotations": [
                {"id": 10 + i, "image_id": 4, "category_id": 1, "segmentation": segmentation}
                for i, segmentation in enumerate(segmentations)
            ],
        }
    )


def test_coco_keeps_the_largest_polygon(write, ells):
    text = coco([[900, 900, 901, 900, 901, 901], ells[0].ravel().tolist()], [ells[1].ravel().tolist()])
    with pytest.warns(Notice, match="largest of several pieces was kept: 'a_10'$"):
        outlines = read_outlines(write("a.json", text))
    assert (outlines.names, outlines.labels) == (["a_10", "a_11"], ["leaf", "leaf"])
    assert_array_equal(list(outlines), ells[:2])
    with pytest.raises(InputError, match=r"a\.json: annotation 2"):
        read_outlines(write("a.json", coco([[0, 0, 1, 0, 1, 1]], [[1, 2, 3]])))


@pytest.mark.parametrize("counts", [[45, 20, 20, 20, 20, 7, 68], "]1d0d000C`1"])
def test_coco_runs_are_traced_like_a_mask(write, counts):
    mask = np.zeros((40, 5), bool)
    mask[5:25, 1:3] = mask[5:12, 3] = True
    outlines = read_outlines(write("a.json", coco({"size": [40, 5], "counts": counts})))
    assert_array_equal(outlines[0], read_outlines(mask)[0])


def test_geojson(write, ells):
    ring, islet = ells[0].tolist(), [[0, 0], [1, 0], [1, 1], [0, 0]]
    geometry = {
        "type": "MultiPolygon",
        "coordinates": [[np.add(islet, 900).tolist()], [[[*point, 9] for point in ring], islet]],
    }
    feature = {"type": "Feature", "properties": {"NAME": "Isle", "sea": "North"}, "geometry": geometry}
    with pytest.warns(Notice, match="largest"), pytest.warns(Notice, match="holes"):
        outlines = read_outlines(write("a.geojson", json.dumps({"features": [feature]})), label="sea")
    assert (outlines.names, outlines.labels, outlines.y_down) == (["Isle"], ["North"], False)
    assert outlines[0].tolist() == ring
    assert (
        read_outlines(write("a.json", json.dumps({"type": "LineString", "coordinates": ring}))).closed
        is False
    )


def test_qupath_features_are_in_image_coordinates(write, ells):
    facts = {"objectType": "annotation", "classification": {"name": "Tumor"}}
    feature = {"properties": facts, "geometry": {"type": "Polygon", "coordinates": [ells[0].tolist()]}}
    outlines = read_outlines(write("a.geojson", json.dumps([feature])))
    assert (outlines.labels, outlines.y_down) == (["Tumor"], True)


def test_plain_json_lists(write, ells):
    for data in ells.tolist(), dict(zip("abc", ells.tolist(), strict=True)):
        assert_array_equal(list(read_outlines(write("a.json", json.dumps(data)))), ells)


def drawing(body):
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="10cm" height="10cm" viewBox="0 0 99 99">{body}</svg>'
    )


def test_svg_curves_are_flattened_and_transformed(write):
    body = """<g transform="translate(10 20) scale(2 -2)">
        <path id="arcs" d="M5 0 A5 5 0 0 1 -5 0 A5 5 0 0 1 5 0z"/><circle id="circle" r="5"/>
        <polygon id="corners" points="3,4 -4,3 0,-5"/></g>"""
    outlines = read_outlines(write("a.svg", drawing(body)))
    assert (outlines.names, outlines.closed) == (["arcs", "circle", "corners"], True)
    assert_allclose(np.hypot(*(outlines.points - (10, 20)).T), 10)
    assert_allclose(np.hypot(*((outlines[0][1:] + outlines[0][:-1]) / 2 - (10, 20)).T), 10, atol=0.01)
    assert_allclose(outlines[2], [(16, 12), (2, 14), (10, 30)])


def test_an_open_svg_path(write):
    outlines = read_outlines(write("a.svg", drawing('<path d="M0 0 Q5 0 10 100"/>')))
    assert (outlines.names, outlines.closed) == (["a"], False)
    assert_allclose(outlines[0][:, 1], outlines[0][:, 0] ** 2, atol=1e-9)


def test_svg_copies_of_copies_are_refused_at_once(write):
    copies = "".join(f'<g id="g{i + 1}">' + f'<use href="#g{i}"/>' * 10 + "</g>" for i in range(9))
    with pytest.raises(InputError, match="the limit is"):
        read_outlines(write("a.svg", drawing(f'<circle id="g0" r="1"/>{copies}')))


def test_a_geometry_collection_gives_its_polygon(write, ells):
    members = [
        {"type": "Point", "coordinates": [0, 0]},
        {"type": "Polygon", "coordinates": [ells[0].tolist()]},
    ]
    path = write("a.geojson", json.dumps({"type": "GeometryCollection", "geometries": members}))
    assert_array_equal(list(read_outlines(path)), ells[:1])


def test_a_specimen_that_has_a_part_twice_is_refused(write, ells):
    features = [
        {"properties": {"name": "a", "part": part}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
        for part, ring in zip(["lung", "heart", "lung"], ells.tolist(), strict=True)
    ]
    with pytest.raises(InputError, match=r"feature 3.*'lung' twice"):
        read_outlines(write("a.geojson", json.dumps({"features": features})))
