"""Files as digitising, labelling and drawing programs write them."""

import json

import dask
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi
from scipy.io import savemat
from scipy.spatial.transform import Rotation

from mdlshape import InputError, Notice, read_outlines
from mdlshape.cli import main
from mdlshape.distributed import read_bag
from mdlshape.io import write_marks
from mdlshape.reading.polygons import area
from mdlshape.specimens.joining import joined


def lines(rows, between=" "):
    return "".join(between.join(map(str, row)) + "\n" for row in rows)


def test_pts(write, blobs):
    text = f"version: 1\r\nn_points:  40\r\n{{\r\n{lines(blobs[0])}}}"
    assert_array_equal(read_outlines(write("a.pts", text))[0], blobs[0])
    with pytest.raises(InputError, match="n_points is 41, but 80"):
        read_outlines(write("a.pts", text.replace(":  40", ": 41")))


def test_nts(write, ells):
    rows, titles = ells.reshape(3, -1).tolist(), " ".join(f"c{i}" for i in range(12))
    for text in (
        f'" a remark\n1 3L 12 0 DIM=2\na b\nc\n{lines(np.reshape(rows, (-1, 4)))}',
        f"1 3L 12L 0\na b c\n{titles}\n{lines(rows)}",
        "1 3B 12 0\n" + lines([name, *row] for name, row in zip("abc", rows, strict=True)),
        "1 3e 12 1 -999\n" + lines([*row, name] for name, row in zip("abc", rows, strict=True)),
    ):
        outlines = read_outlines(write("a.nts", text))
        assert outlines.names == list("abc")
        assert_array_equal(list(outlines), ells)
    assert_array_equal(list(read_outlines(write("a.nts", f"1 6 2 0\n{lines(ells[0])}"))), ells[:1])
    rows[1][2:4] = -999, -999
    assert np.isnan(read_outlines(write("a.nts", f"1 3 12 1 -999\n{lines(rows)}"), ends="points")[1][1]).all()
    for header, cause in ("1 3 12 0 DIM=3", "3D"), ("1 4 12 0", "calls for 48"), ("3 3 12 0", "rectangular"):
        with pytest.raises(InputError, match=cause):
            read_outlines(write("a.nts", f"{header}\n{lines(rows)}"))


def test_stereomorph_landmarks_are_matched_by_name(write, ells, tmp_path):
    def matrix(tag, rows):
        named = "TRUE" if len(rows[0]) > 2 else "FALSE"
        body = lines(rows, "\t")
        return (
            f"<{tag} type=matrix rownames={named} colnames=FALSE nrow={len(rows)} ncol=2 >\n{body}</{tag}>\n"
        )

    for i, order in enumerate([range(6), range(5, -1, -1), [0, 1, 2, 4, 5]]):
        write(
            f"{i}.txt",
            "<shapes type=list>\n<scaling.units type=vector >cm</scaling.units>\n"
            "<scaling type=vector length=1 >0.5</scaling>\n"
            + matrix("landmarks.pixel", [(f"point {k}", *ells[i, k]) for k in order])
            + matrix("ruler.points", [("Ruler point 1", 5, 5)])
            + f"<curves.control type=list>\n{matrix('jaw', ells[i, :3])}</curves.control>\n"
            + f"<curves.pixel type=list>\n{matrix('jaw', ells[i, :5])}</curves.pixel>\n</shapes>\n",
        )
    outlines = read_outlines(tmp_path)
    assert (list(outlines.parts), outlines.unit) == (["landmarks", "jaw"], "cm")
    assert_array_equal(outlines[1]["jaw"], ells[1, :5] / 2)
    with dask.config.set(scheduler="synchronous"):
        assert_array_equal(joined(read_bag(tmp_path).compute()).points, outlines.points)
    ells[2, 3] = np.nan
    assert_array_equal([specimen["landmarks"] for specimen in outlines], ells / 2)


def test_slicer_markups_in_any_plane(write, blobs):
    def read(points, system="LPS", kind="ClosedCurve"):
        rows = [{"position": point} for point in np.array(points, float).tolist()]
        markups = [{"type": kind, "coordinateSystem": system, "controlPoints": rows}]
        return read_outlines(write("a.mrk.json", json.dumps({"markups": markups})))

    x, y, depth = *blobs[0].T, np.full(40, 7.0)
    flat = np.column_stack([x, y, depth])
    assert (read(flat).names, read(flat).closed, read(flat).unit) == (["a"], True, "mm")
    assert list(read(flat, kind="Fiducial").parts.values()) == ["points"]
    for columns, system in ((-x, -y, depth), "RAS"), ((x, depth, -y), "LPS"), ((depth, x, -y), "LPS"):
        assert_allclose(read(np.column_stack(columns), system)[0], blobs[0])
    tilted = read(Rotation.from_rotvec((0.3, 0.2, 0)).apply(flat))[0]
    assert_allclose(tilted - tilted[0], blobs[0] - blobs[0, 0], atol=1e-9)
    with pytest.raises(InputError, match="one plane"):
        read(np.column_stack([x, y, x * y / 100]))


@pytest.mark.parametrize("leading", [0, 1, 2])
def test_napari_shapes_are_read_by_their_type(write, blobs, leading):
    box = np.array([(0, 0), (30, 40), (22, 46), (-8, 6)])
    shapes = {"polygon": blobs[0], "ellipse": box, "rectangle": box}
    rows = [
        (i, kind, k, *[i] * leading, y, x)
        for i, (kind, points) in enumerate(shapes.items())
        for k, (x, y) in enumerate(points)
    ]
    titles = ["index", "shape-type", "vertex-index", *(f"axis-{i}" for i in range(2 + leading))]
    with pytest.warns(Notice, match="boxes"):
        outlines = read_outlines(write("a.csv", lines([titles, *rows], ",")))
    assert (len(outlines), outlines.closed, outlines.y_down) == (2, True, True)
    assert_array_equal(outlines[0], blobs[0])
    assert area(outlines[1]) == pytest.approx(np.pi * 25 * 5, 1e-3)
    points = pd.DataFrame([row[2:] for row in rows[:40]], columns=["index", *titles[3:]])
    assert_array_equal(read_outlines(points)[0], blobs[0])


def test_yolo_polygons_are_put_in_pixels(write, blobs, tmp_path):
    rows = [[3, *(blobs[0] / (320, 160)).ravel()], [3, *(blobs[1, :30] / (320, 160)).ravel(), 0.9]]
    path = write("set/labels/train/a.txt", lines([*rows, [1, 0.5, 0.5, 0.1, 0.1]]))
    write("set/labels/train/bare.txt", "")
    with pytest.raises(InputError, match=r"YOLO.*--image-size"):
        read_outlines(path)
    with pytest.warns(Notice, match="boxes"):
        assert_allclose(read_outlines(path, image_size=(320, 160))[0], blobs[0])
    Image.new("L", (320, 160)).save(write("set/images/train/a.JPG", b""))
    with pytest.warns(Notice, match="boxes|images beside|empty files"):
        outlines = read_outlines(tmp_path / "set")
    assert (outlines.labels, outlines.image_heights.tolist()) == (["3", "3"], [160, 160])
    assert_allclose(outlines[1], blobs[1, :30])


@pytest.mark.parametrize("sizes", [["Centroid Size"], ["Centroid Size", "Log Centroid Size"]])
@pytest.mark.parametrize("stem", ["RawCoord", "V"])
def test_columns_of_size_are_no_point(write, blobs, sizes, stem):
    titles = ["Id", *sizes, *(f"{stem}{i + 1}" for i in range(80))]
    rows = [[f"s{i}", *[50.5 + i] * len(sizes), *blob.ravel()] for i, blob in enumerate(blobs)]
    outlines = read_outlines(write("a.txt", lines([titles, *rows], "\t")))
    assert_array_equal(list(outlines), blobs)
    assert list(outlines.facts) == sizes
    assert_array_equal(list(read_outlines(pd.DataFrame(rows, columns=titles).iloc[:, ::-1])), blobs)


@pytest.mark.parametrize(
    ("more", "facts"),
    [
        ({"id": "PathAnnotationObject"}, {"classification": {"name": "Tumor: Positive"}}),
        ({}, {"object_type": "annotation", "classification": {"name": "Tumor: Positive"}}),
        ({}, {"objectType": "detection", "classification": {"names": ["Tumor", "Positive"]}}),
    ],
)
def test_every_version_of_qupath(write, blobs, more, facts):
    geometry = {"type": "Polygon", "coordinates": blobs[:1].tolist()}
    outlines = read_outlines(
        write("a.json", json.dumps([{"geometry": geometry, "properties": facts} | more]))
    )
    assert (outlines.names, outlines.labels, outlines.y_down) == (["a"], ["Tumor: Positive"], True)
    plain = read_outlines(write("a.json", json.dumps(geometry)), y_axis="down")
    assert plain.y_down
    assert_array_equal(plain[0], outlines[0])


def test_imagej_draws_curves(write):
    roi = ImagejRoi.frompoints(np.float32([(150, 50), (250, 150), (150, 250), (50, 150)]))
    roi.roitype, roi.options = ROI_TYPE.POLYGON, roi.options | ROI_OPTIONS.SPLINE_FIT
    # The periodic cubic through the corners of a square of half-diagonal r encloses 3.05 r².
    assert area(read_outlines(write("a.roi", roi.tobytes()))[0]) == pytest.approx(30_500, 1e-3)
    roi.roitype = ROI_TYPE.POLYLINE
    assert_allclose(read_outlines(write("a.roi", roi.tobytes()))[0][[0, -1]], [(150, 50), (50, 150)])
    # A parabola's segment has two thirds of its triangle's area, and this cubic's 0.6 of its square's.
    path = np.float32([0, 0, 0, 2, 30, -60, 60, 0, 3, 60, 60, 0, 60, 0, 0, 4])
    shape = ImagejRoi(roitype=ROI_TYPE.RECT, multi_coordinates=path, shape_roi_size=len(path))
    assert area(read_outlines(write("a.roi", shape.tobytes()))[0]) == pytest.approx(1200 + 2160, 2e-3)


def test_written_rois_count_from_the_corner_of_a_pixel(tmp_path, blobs):
    write_marks(tmp_path / "a.zip", blobs, closed=True, y_down=True)
    assert_allclose(ImagejRoi.fromfile(tmp_path / "a.zip")[0].coordinates(), blobs[0] + 0.5, atol=1e-4)


SHAPE = '<polygon points="10,10 90,10 50,70"/>'
GHOST = '<polygon points="0,0 9,0 5,7"/>'


def drawing(write, body):
    return write("a.svg", f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 200">{body}</svg>')


@pytest.mark.parametrize(
    ("body", "scale", "shift"),
    [
        *(
            (f"<{tag} id='a'>{GHOST}</{tag}>{SHAPE}", 1, 0)
            for tag in ("marker", "symbol", "mask", "pattern", "clipPath")
        ),
        (f"<switch><g requiredExtensions='x'>{GHOST}</g><g>{SHAPE}</g>{GHOST}</switch>", 1, 0),
        (f"<symbol id='a'>{SHAPE}</symbol><use href='#a' x='5' y='5'/>", 1, 5),
        (f"<symbol id='a' viewBox='0 0 100 100'>{SHAPE}</symbol><use href='#a'/>", 2, 0),
        (
            f"<use href='#a' x='3' y='3' width='50' height='25%'/>"
            f"<symbol id='a' viewBox='0 0 100 100'>{SHAPE}</symbol>",
            0.5,
            3,
        ),
        ("<path d='M10,10 90,10 50,70' style='fill:red'/>", 1, 0),
        ("<polyline points='10,10 90,10 50,70'/>", 1, 0),
    ],
)
def test_svg_gives_what_a_browser_draws(write, body, scale, shift):
    outlines = read_outlines(drawing(write, body))
    assert outlines.closed
    assert_allclose(list(outlines), [np.array([(10, 10), (90, 10), (50, 70)]) * scale + shift])


@pytest.mark.parametrize("style", ["display:none", "visibility:hidden", "opacity:0"])
def test_hidden_svg_shapes_get_a_notice_and_unfilled_paths_stay_open(write, style):
    body = f"<g style='{style}'>{GHOST}</g><path d='M10,10 90,10 50,70' fill='none' stroke='red'/>"
    with pytest.warns(Notice, match="not drawn"):
        outlines = read_outlines(drawing(write, body))
    assert (len(outlines), outlines.closed) == (1, False)


def test_matlab_has_only_doubles_and_pads_its_text(tmp_path, ells):
    variables = {"points": ells.reshape(-1, 2), "offsets": [0.0, 6, 12, 18], "names": ["a", "bbb", "cc"]}
    savemat(tmp_path / "a.mat", variables)
    assert read_outlines(tmp_path).names == ["a", "bbb", "cc"]
    assert_array_equal(list(read_outlines(tmp_path)), ells)


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("a.json", '{"a.jpg1": {"regions": [{"shape_attributes": {}}]}}', "VIA.*COCO"),
        ("a.json", '[{"annotations": [{"result": [{"from_name": "label"}]}]}]', "Label Studio.*COCO"),
        ("a.shp", "", "QGIS.*GeoJSON"),
        ("a.seg.nrrd", "", "Slicer.*NIfTI"),
        ("a.fcsv", "", "mrk.json"),
        ("a.XLS", "", "xlsx"),
    ],
)
def test_a_format_that_is_not_read_gets_its_export(write, tmp_path, name, text, advice):
    for source in write(name, text), tmp_path:
        with pytest.raises(InputError, match=advice):
            read_outlines(source)


def test_no_file_is_passed_over_in_silence(write, tmp_path, disc, blobs):
    for name in "license-plate-1.png", "readme_leaf.png", "README.png":
        Image.fromarray(disc()).save(tmp_path / name)
    write("sheet.csv", lines([("file", "x", "y"), *(("a", *point) for point in blobs[0])], ","))
    write("scan.czi", "")
    with pytest.warns(Notice, match="beside masks.*sheet.csv"), pytest.warns(Notice, match="scan.czi"):
        assert len(read_outlines(tmp_path)) == 3
    photo = np.random.default_rng(0).normal(99, 20, (50, 50))
    Image.fromarray(np.uint8(photo)).save(tmp_path / "a.jpg")
    with pytest.warns(Notice, match="images beside|scan.czi"):
        assert read_outlines(tmp_path).names == ["a"]


@pytest.mark.parametrize(("points", "apart"), [(40, 0), (40, 200), (25, 0)])
def test_two_adjacent_outlines_with_one_name(blobs, points, apart):
    blobs[3] += apart
    x, y = blobs[:, :points].reshape(-1, 2).T
    table = pd.DataFrame({"name": np.repeat(list("abccdefghi"), points), "x": x, "y": y})
    with pytest.raises(InputError, match=rf"row {3 * points}, outline 'c': a second outline"):
        read_outlines(table)
    with pytest.warns(Notice, match="share a name"):
        assert len(read_outlines(table.assign(point=np.tile(range(points), 10)))) == 10


def test_groups_by_file_and_from_two_columns(write, ells, blobs, tmp_path):
    for name in "12":
        rows = [(k + 1, *point) for k in range(2) for point in ells[k]]
        write(f"set/{name}.csv", lines([("name", "x", "y"), *rows], ","))
    groups = write("groups.csv", "file,group,sex\n1.csv,elm,f\n2,oak,m\n")
    assert read_outlines(tmp_path / "set", groups=groups).labels == ["elm", "elm", "oak", "oak"]
    assert read_outlines(tmp_path / "set", groups=groups, label=["group", "sex"]).labels[1:3] == [
        "elm_f",
        "oak_m",
    ]
    rows = [(i, "ab"[i % 2], "uv"[i // 5], *point) for i, blob in enumerate(blobs) for point in blob]
    path = write("long.csv", lines([("name", "site", "sex", "x", "y"), *rows], ","))
    options = ["--label", "site", "--label", "sex", "--spacing", "2", "--unit", "mm", "--keep-border"]
    assert CliRunner().invoke(main, ["fit", str(path), "-o", str(tmp_path / "out"), *options]).exit_code == 0
    scores = pd.read_csv(tmp_path / "out/scores.csv")
    assert (set(scores["label"]), set(scores["size_unit"])) == ({"a_u", "a_v", "b_u", "b_v"}, {"mm"})


def test_a_slicer_curve_of_few_points_is_its_spline(write):
    turns = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    rows = [{"position": [10 * np.cos(turn), 10 * np.sin(turn), 0]} for turn in turns]
    path = write("a.mrk.json", json.dumps({"markups": [{"type": "ClosedCurve", "controlPoints": rows}]}))
    with pytest.warns(Notice, match="spline"):
        curve = read_outlines(path)[0]
    assert len(curve) == 80
    assert_allclose(np.hypot(*curve.T), 10, rtol=2e-3)
    assert_allclose(read_outlines(path, ends="points")[0], curve[::10], atol=1e-12)


@pytest.mark.parametrize(
    ("clip", "cuts"),
    [
        ("<rect width='95' height='75'/>", False),
        ("<rect width='60' height='75'/>", True),
        ("<rect width='30' height='75' transform='scale(3.1 1)'/>", False),
        ("<rect width='60' height='75'/><rect x='55' width='40' height='75'/>", False),
        ("<path d='M10,10 90,10 50,70z'/>", False),
        ("<path d='M0,0H40V20H60V0H99V99H0z'/>", True),
    ],
)
@pytest.mark.parametrize("how", ["clip-path='url(#c)'", "class='cut'"])
def test_an_svg_shape_that_a_clip_cuts_is_refused(write, clip, cuts, how):
    path = drawing(
        write,
        f"<style>.cut{{clip-path:url(#c)}}</style><g transform='translate(100 5)' {how}>"
        "<path d='M10,10 90,10 50,70z'/></g>"
        f"<g transform='scale(0.1)'><clipPath id='c'>{clip}</clipPath></g>",
    )
    if cuts:
        with pytest.raises(InputError, match="clipping path"):
            read_outlines(path)
    else:
        assert_allclose(read_outlines(path)[0][:3], [(110, 15), (190, 15), (150, 75)])
