"""Landmarks as DeepLabCut, SLEAP, YOLO, dlib, ImageJ and StereoMorph write them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from mdlshape import InputError, Notice, read_outlines
from mdlshape.errors import collected_notices
from mdlshape.reading.images.collection import Picture, as_pictures
from mdlshape.reading.images.pairing import pair
from mdlshape.writing.poses import MarkedImage, write_deeplabcut, write_dlib

PARTS = ["snout", "left ear", "x", "tail.base", "size"]
BODY = np.array([(100, 300), (180, 240), (420, 330), (500, 290), (200, 380)], float)
WHOLE = (BODY + np.random.default_rng(0).normal(0, 9, (4, 5, 2))).round(1)
MARKS = np.where(np.arange(20).reshape(4, 5, 1) == 5, np.nan, WHOLE)  # The second lacks its first.
FILES = [f"labeled-data/day 1/img{i}.png" for i in range(4)]
NAMES = [f"img{i}" for i in range(4)]


def check(outlines, marks=MARKS, names=NAMES, parts=PARTS):
    assert (outlines.names, outlines.y_down, outlines.parts) == (names, True, {"outline": "points"})
    assert_allclose(list(outlines), marks, atol=1e-3)
    assert parts is None or outlines.all_landmark_names() == parts


def deeplabcut(marks=MARKS, index=FILES, animals=(), coords="xy"):
    levels = {"scorer": ["me"], "individuals": animals, "bodyparts": PARTS, "coords": list(coords)}
    levels = {name: own for name, own in levels.items() if own}
    columns = pd.MultiIndex.from_product(levels.values(), names=list(levels))
    return pd.DataFrame(marks.reshape(len(index), -1), index, columns)


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("form", ["csv", "semicolons", "xlsx", "frame"])
def test_deeplabcut_labels_bring_names_images_and_gaps(form, split, tmp_path):
    table = deeplabcut(index=pd.MultiIndex.from_tuples(f.split("/") for f in FILES) if split else FILES)
    source = tmp_path / ("a.xlsx" if form == "xlsx" else "a.csv")
    if form == "xlsx":
        table.to_excel(source)
    else:
        table.to_csv(source, **({"sep": ";", "decimal": ","} if form == "semicolons" else {}))
    outlines = read_outlines(table if form == "frame" else source)
    check(outlines)
    assert outlines.table["image"].tolist() == FILES


def test_a_layout_does_not_turn_deeplabcut_into_nonsense(tmp_path):
    deeplabcut().to_csv(tmp_path / "a.csv")
    check(read_outlines(tmp_path / "a.csv", layout="column-pairs"))


def test_each_animal_is_a_specimen_where_it_is_present(tmp_path):
    marks = np.concatenate([MARKS, np.full((2, 5, 2), np.nan)])
    deeplabcut(marks, FILES[:3], ["a", "b"]).to_csv(tmp_path / "a.csv")
    with pytest.warns(Notice, match="no landmark were left out: 'img2'"):
        outlines = read_outlines(tmp_path)
    check(outlines, names=["img0_a", "img0_b", "img1_a", "img1_b"])
    assert outlines.table["animal"].tolist() == list("abab")


def test_predictions_are_frames_and_unlikely_points_are_named(tmp_path):
    rows = np.dstack([np.nan_to_num(MARKS, nan=-1), np.where(np.isnan(MARKS[..., 0]), -1, 0.9)])
    rows[3, 2, 2] = 0.1
    deeplabcut(rows, range(4), coords=["x", "y", "likelihood"]).to_csv(tmp_path / "a.csv")
    with pytest.warns(Notice, match="likelihood under 0.6 were kept.*: 'frame_3'$"):
        check(read_outlines(tmp_path), names=[f"frame_{i}" for i in range(4)])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda text: text.replace(str(MARKS[2, 1, 1]), "2o0"),
            r"line 6, outline 'img2': y of 'left ear' is '2o0'",
        ),
        (lambda text: text.replace("coords,x,y", "coords,x,z"), "outlines are 2D"),
        (lambda text: text.replace("size", "snout"), "'snout' twice"),
        (lambda text: text[: text.index("labeled")], "no rows"),
    ],
)
def test_a_spoilt_deeplabcut_file_is_refused_with_the_cause(change, message, write):
    with pytest.raises(InputError, match=message):
        read_outlines(write("a.csv", change(deeplabcut().to_csv())))


def test_frames_of_one_name_go_with_the_images_of_their_own_films(write, tmp_path):
    for film, rows in ("b", slice(2)), ("a", slice(2, 4)):
        files = [f"labeled-data\\{film}\\img{i}.png" for i in (1, 2)]
        write(f"{film}/CollectedData_me.csv", deeplabcut(MARKS[rows], files).to_csv())
    images = [tmp_path / film / f"img{i}.png" for film in "ab" for i in range(3)]
    outlines = read_outlines(tmp_path)
    assert outlines.names == ["a/img1", "a/img2", "b/img1", "b/img2"]
    assert pair(as_pictures(images), outlines) == [1, 2, 4, 5]


def sleap(frames, tracks):
    columns = {"track": tracks, "frame_idx": frames, "instance.score": 0.9}
    for part, (x, y) in zip(PARTS, MARKS.transpose(1, 2, 0), strict=True):
        columns |= {f"{part}.x": x, f"{part}.y": y, f"{part}.score": 0.3}
    return pd.DataFrame(columns)


@pytest.mark.parametrize(
    ("frames", "tracks", "names"),
    [
        ([0, 2, 5, 7], None, ["frame_0", "frame_2", "frame_5", "frame_7"]),
        ([0, 0, 5, 5], list("abba"), ["frame_0_a", "frame_0_b", "frame_5_b", "frame_5_a"]),
        ([0, 0, 5, 5], None, ["frame_0_1", "frame_0_2", "frame_5_1", "frame_5_2"]),
    ],
)
def test_sleap_instances_are_specimens_on_the_frames_of_their_film(frames, tracks, names, write):
    outlines = read_outlines(write("a.csv", sleap(frames, tracks).to_csv(index=False)))
    check(outlines, names=names)
    with pytest.warns(Notice, match="frames of the film"):
        assert pair([Picture(f"still{i:02}", None) for i in range(9)], outlines) == frames


def test_the_long_table_of_sleap(write):
    rows = [
        (i // 2, part, *xy, "ab"[i % 2])
        for i, own in enumerate(MARKS)
        for part, xy in zip(PARTS, own, strict=True)
    ]
    text = pd.DataFrame(rows, columns=["frame_idx", "node", "x", "y", "track"]).to_csv(index=False)
    check(read_outlines(write("a.csv", text)), names=["0_a", "0_b", "1_a", "1_b"])


def test_names_above_x_and_y_are_landmarks_of_rows_or_else_outlines(write, blobs):
    rows = "".join(f"{name},{','.join(map(str, own.flat))}\n" for name, own in zip(NAMES, WHOLE, strict=True))
    outlines = read_outlines(write("a.csv", ",a,,b,,c,,d,,e,\nname" + ",x,y" * 5 + "\n" + rows))
    assert (outlines.names, outlines.all_landmark_names()) == (NAMES, list("abcde"))
    assert_array_equal(list(outlines), WHOLE)
    rows = "".join(f"{','.join(map(str, own.flat))}\n" for own in blobs[:3].swapaxes(0, 1))
    outlines = read_outlines(write("b.csv", "oak,,elm,,ash,\nx,y,x,y,x,y\n" + rows))
    assert outlines.names == ["oak", "elm", "ash"]
    assert_array_equal(list(outlines), blobs[:3])


def results(label, extra="", cells=lambda specimen, point: ""):
    rows = [
        f"{5 * i + j + 1},{label(i, j)},0,9,9,9,{x},{y}{cells(i, j)}\n"
        for i, own in enumerate(MARKS)
        for j, (x, y) in enumerate(own)
    ]
    return f" ,Label,Area,Mean,Min,Max,X,Y{extra}\n" + "".join(rows).replace("nan", "NaN")


@pytest.mark.parametrize("roi", ["", ":wing", ":000{j}-0042"])
@pytest.mark.parametrize("separator", ",\t")
def test_imagej_results_are_the_points_of_each_image(roi, separator, write):
    header, *rows = results(lambda i, j: f"img{i}.tif" + roi.format(j=j)).splitlines(keepends=True)
    summary = [f"{21 + i},{name},0,9,9,9,1,1\n" for i, name in enumerate(["Mean", "SD", "Min", "Max"])]
    outlines = read_outlines(write("a.csv", "".join([header, *rows[::-1], *summary]).replace(",", separator)))
    check(outlines, parts=None)
    assert outlines.table["image"].tolist() == [f"{name}.tif" for name in NAMES]


def test_rois_of_one_point_name_their_landmarks(write):
    names = ["snout", "ear", "hip", "tail", "foot"]
    check(read_outlines(write("a.csv", results(lambda i, j: f"img{i}.jpg:{names[j]}"))), parts=names)


def test_the_slices_of_a_stack_are_specimens_whichever_one_the_label_names(write):
    text = results(lambda i, j: "film.tif:b", ",Slice,Counter,Count", lambda i, j: f",{i + 1},{j},4")
    outlines = read_outlines(write("a.csv", text))
    check(outlines, names=[f"film_{i}" for i in (1, 2, 3, 4)], parts=[f"landmark_{j}" for j in range(5)])
    assert "image" not in outlines.table


def test_several_sets_of_points_on_an_image_are_asked_about(write):
    path = write("a.csv", results(lambda i, j: f"img{i // 2}.tif:{('left', 'right')[i % 2]}"))
    with pytest.raises(InputError, match=r"'left', 'right'.*--objects"):
        read_outlines(path)
    check(
        read_outlines(path, objects="specimens"),
        names=["img0_left", "img0_right", "img1_left", "img1_right"],
        parts=None,
    )
    assert read_outlines(path, objects="parts").parts == {"left": "points", "right": "points"}


def test_the_centres_of_measured_areas_are_no_outline(write):
    with pytest.raises(InputError, match="only their centres"):
        read_outlines(write("a.csv", " ,Area,Mean,X,Y\n1,50,9,1,2\n2,61,9,7,3\n3,44,9,4,8\n"))


def dlib_box(marks, missing, said=""):
    points = {str(j): missing if np.isnan(x) else (int(x), int(y)) for j, (x, y) in enumerate(marks)}
    parts = "".join(f"<part name='{j}' x='{p[0]}' y='{p[1]}'/>" for j, p in sorted(points.items()) if p)
    return f"<box top='1' left='1' width='9' height='9'{said}><label>é</label>{parts}</box>"


@pytest.mark.parametrize("missing", [None, (2**31 - 1,) * 2, (-1, 601), (-1, -1)])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_dlib_parts_are_ordered_by_their_numbers(missing, encoding, write, tmp_path):
    marks = np.concatenate([MARKS, WHOLE + 3, WHOLE - 5], axis=1) // 1
    images = [
        f"<image file='R&D\\img{i}.jpg' width='700' height='600'>{dlib_box(m, missing)}</image>"
        for i, m in enumerate(marks)
    ]
    text = (
        f"<?xml version='1.0' encoding='ISO-8859-1'?>\n<dataset><images>{''.join(images)}</images></dataset>"
    )
    write("train.xml", text, encoding), write("camera.xml", "<settings/>")
    with pytest.warns(Notice, match=r"other kinds.*camera\.xml"):
        outlines = read_outlines(tmp_path)
    check(outlines, marks, parts=[f"landmark_{j}" for j in range(15)])
    assert (outlines.labels, outlines.image_heights.tolist()) == (["é"] * 4, [600] * 4)


def test_each_box_is_a_specimen_unless_it_is_to_be_ignored(write):
    boxes = dlib_box(WHOLE[0], None) + dlib_box(WHOLE[1], None, " ignore='1'") + dlib_box(WHOLE[2], None)
    with pytest.warns(Notice, match="'ignore' were left out: 'a_2'"):
        outlines = read_outlines(
            write("a.xml", f"<dataset><images><image file='a.png'>{boxes}</image></images></dataset>")
        )
    check(outlines, WHOLE[[0, 2]] // 1, ["a_1", "a_3"], None)


@pytest.mark.parametrize("several", [False, True])
def test_what_is_written_for_deeplabcut_and_dlib_is_read_back(several, tmp_path):
    owners = [{1: 0, 2: 1}, {1: 2, 2: 3}] if several else [{1: i} for i in range(4)]
    images = [
        MarkedImage(file, {n: MARKS[i] for n, i in own.items()}, dict.fromkeys(own, np.ones(5)))
        for file, own in zip(FILES, owners, strict=False)
    ]
    write_deeplabcut(tmp_path / "a.csv", images, PARTS)
    write_dlib(tmp_path / "a.xml", images, PARTS)
    table = pd.read_csv(tmp_path / "a.csv", header=list(range(3 + several)), index_col=0)
    assert_array_equal(table.xs("x", axis=1, level="coords").to_numpy().ravel(), MARKS[..., 0].ravel())
    for name, marks in ("a.csv", MARKS), ("a.xml", MARKS.round()):
        outlines = read_outlines(tmp_path / name)
        check(outlines, marks, outlines.names)


def yolo(folder, lines):
    (folder / "labels/train").mkdir(parents=True), (folder / "images/train").mkdir(parents=True)
    for name, numbers in zip(NAMES, lines, strict=True):
        (folder / f"labels/train/{name}.txt").write_text("1 " + " ".join(f"{n:.7f}" for n in numbers) + "\n")
        Image.new("1", (700, 600)).save(folder / f"images/train/{name}.png")
    return folder / "labels"


def pose_line(marks, flag=None, margin=0.03, after=()):
    shares = marks / (700, 600)
    low, high = np.nanmin(shares, 0) - margin, np.nanmax(shares, 0) + margin
    rows = shares if flag is None else np.column_stack([shares, np.where(np.isnan(marks[:, 0]), 0, flag)])
    return [*(low + high) / 2, *high - low, *np.nan_to_num(rows).flat, *after]


@pytest.mark.parametrize(("flag", "after"), [(None, ()), (2, ()), (1, ()), (None, [0.9]), (0.97, [0.9, 14])])
def test_yolo_keypoints_follow_their_box(flag, after, tmp_path):
    outlines = read_outlines(yolo(tmp_path, [pose_line(own, flag, after=after) for own in MARKS]))
    check(outlines, parts=None)
    assert (outlines.labels, outlines.table["image"].iloc[0]) == (["1"] * 4, "img0.png")


def test_the_file_of_a_data_set_names_its_keypoints_and_classes(tmp_path):
    labels = yolo(tmp_path, [[0.1, 0.1, 0.01, 0.01, *pose_line(own)[4:]] for own in MARKS])
    (tmp_path / "data.yaml").write_text(f"kpt_shape: [5, 2]\nnames: [rat, no]\nkpt_names:\n  1: {PARTS}\n")
    outlines = read_outlines(labels)
    check(outlines)
    assert outlines.labels == ["no"] * 4
    (tmp_path / "data.yaml").write_text("kpt_shape: [7, 3]\n")
    with pytest.raises(InputError, match="10 numbers after its box, not 7 keypoints of 3"):
        read_outlines(labels)


@settings(max_examples=25)
@given(seed=st.integers(0, 2**32), count=st.integers(5, 40), size=st.floats(0.01, 0.25))
def test_equally_long_polygons_are_not_taken_for_keypoints(tmp_path_factory, seed, count, size):
    rng = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False) + rng.uniform(0, 7)
    rings = np.column_stack([np.cos(angles), np.sin(angles)]) * size * rng.uniform(0.7, 1, (4, count, 1))
    rings += rng.uniform(0.3, 0.7, 2)
    outlines = read_outlines(yolo(tmp_path_factory.mktemp("yolo"), rings.reshape(4, -1)))
    assert outlines.closed
    assert_allclose(list(outlines), rings * (700, 600), atol=1e-3)


def test_stereomorph_files_of_rulers_are_passed_over_and_old_ones_are_read(write, tmp_path):
    rows = "".join(f"\t\t{name}\t{x}\t{y}\n" for name, (x, y) in zip(PARTS, WHOLE[0], strict=True))
    scale = "<shapes>\n<scaling asnumeric=TRUE >0.5</scaling>\n<scaling.units>cm</scaling.units>\n"
    write("a.txt", f"{scale}<landmarks.pixel type=matrix rownames=TRUE>\n{rows}</landmarks.pixel>\n</shapes>")
    write("ruler.txt", f"{scale}<ruler.points type=matrix ncol=2 >\n1\t2\n</ruler.points>\n</shapes>")
    with collected_notices() as notices:
        outlines = read_outlines(tmp_path)
    check(outlines, WHOLE[:1] / 2, ["a"])
    assert outlines.unit == "cm" and len(notices) == 1 and notices[0].endswith("left out: 'ruler'")
    solid = write("b.txt", f"{scale}<landmarks type=matrix ncol=3 >\n1\t2\t3\n</landmarks>\n</shapes>")
    with pytest.raises(InputError, match="3D"):
        read_outlines(solid)


def test_a_whole_project_of_deeplabcut_gives_only_its_labels(tmp_path, disc):
    for file in (*FILES, "labeled-data/day 1_labeled/img0_bodypart.png", "labeled-data/day 2/img9.png"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(disc()).save(tmp_path / file)
    for name in ("CollectedData_me.csv", "machinelabels.csv"):
        deeplabcut().to_csv(tmp_path / "labeled-data/day 1" / name)
    with collected_notices():
        check(read_outlines(tmp_path))


def test_low_confidences_of_yolo_are_not_taken_for_places(tmp_path):
    rng = np.random.default_rng(0)
    points = rng.uniform(0.2, 0.8, (6, 2)) + rng.normal(0, 0.01, (4, 6, 2))
    low, high = points.min(1), points.max(1)
    keypoints = np.dstack([points, rng.uniform(0.3, 0.85, (4, 6))]).reshape(4, -1)
    rows = np.column_stack([(low + high) / 2, high - low, keypoints])
    np.savetxt(tmp_path / "a.txt", rows, "0" + " %.6f" * rows.shape[1])
    assert_allclose(list(read_outlines(tmp_path / "a.txt", image_size=(100, 100))), 100 * points, atol=1e-3)
