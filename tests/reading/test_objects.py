"""Objects in masks and drawings, as specimens or as parts. All are synthetic."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from roifile import ROI_TYPE, ImagejRoi, roiwrite

from mdlshape import InputError, Notice, read_outlines
from mdlshape.io.images import write_image
from mdlshape.reading.polygons import ellipse

Y, X = np.mgrid[:120, :160]
ORGANS = {"right lung": (35, 55, 16, 36), "left lung": (125, 55, 14, 32), "heart": (80, 80, 22, 18)}
ASKS = r"objects= \(--objects\)"


def oval(x, y, a, b):
    return np.hypot((X - x) / a, (Y - y) / b) < 1


def organs(seed):
    rng = np.random.default_rng(seed)
    return {name: place + rng.normal(0, 0.7, 4) for name, place in ORGANS.items()}


def chest(seed, values=(1, 2, 3)):
    return np.uint8(sum(v * oval(*place) for v, place in zip(values, organs(seed).values(), strict=True)))


def polygons(seed):
    return {name: ellipse(place[:2], place[2:]).round(2) for name, place in organs(seed).items()}


def centres(specimen):
    return [(points.min(0) + points.max(0)) / 2 for points in specimen.values()]


@pytest.mark.parametrize("values", [(1, 2, 3), (85, 170, 255)])
@pytest.mark.parametrize("count", [2, 6])
def test_the_classes_of_label_images_are_never_pooled_in_silence(values, count):
    masks = {f"p{i}": chest(i, values) for i in range(count)}
    with pytest.raises(InputError, match=ASKS):
        read_outlines(masks)
    outlines = read_outlines(masks, objects="parts")
    assert (outlines.names, outlines.labels) == (list(masks), None)
    assert outlines.parts == dict.fromkeys(map(str, values), "closed")
    assert_allclose(centres(outlines[1]), [place[:2] for place in organs(1).values()], atol=0.6)
    assert len(read_outlines(masks, objects="specimens")) == 3 * count
    assert_array_equal(read_outlines(masks, part=values[2])[0], outlines[0][str(values[2])])
    assert len(read_outlines(masks, keep=values[2])) == count
    assert len(read_outlines(masks, objects="parts", drop=values[0]).parts) == 2


@pytest.mark.parametrize("seed", range(8))
def test_numbered_objects_need_no_option(seed):
    rng = np.random.default_rng(seed)
    places = [(x, y) for y in (30, 90) for x in (30, 80, 130)]
    plates = [sum(k * oval(*xy, *rng.uniform(9, 20, 2)) for k, xy in enumerate(places, 1)) for _ in range(4)]
    with pytest.warns(Notice, match="same 6 objects"):
        assert len(read_outlines(plates)) == 24
    assert len(read_outlines([plate * (plate <= 3 + i) for i, plate in enumerate(plates)])) == 18


def test_a_class_may_be_missing_or_in_two_pieces():
    masks = [*(chest(i) for i in range(3)), chest(3, (0, 0, 3))]
    assert list(read_outlines(masks, objects="parts")[3]) == ["3"]
    masks[0][55, :80] = 0
    with pytest.warns(Notice, match="largest of several pieces was kept: 'mask_1'$"):
        assert list(read_outlines(masks, objects="parts").parts) == ["1", "2", "3"]
    with pytest.warns(Notice, match="left to right"):
        outlines = read_outlines([chest(i, (1, 1, 2)) for i in range(3)], objects="parts")
    assert list(outlines.parts) == ["1 (1)", "1 (2)", "2"]
    assert_allclose(centres(outlines[0]), [place[:2] for place in organs(0).values()], atol=0.6)


@pytest.mark.parametrize("pattern", ["{part}/p{i}.png", "p{i}/{part}.png", "p{i}_{part}.png"])
def test_a_file_for_each_class(pattern, tmp_path):
    for i in range(5):
        for part, place in organs(i).items():
            write_image(tmp_path / pattern.format(part=part, i=i), oval(*place) * (i < 4 or part != "heart"))
    with pytest.raises(InputError, match=ASKS):
        read_outlines(tmp_path)
    with pytest.warns(Notice, match="taken for its parts"):
        outlines = read_outlines(tmp_path, objects="parts")
    assert (outlines.names, outlines.labels) == ([f"p{i}" for i in range(5)], None)
    assert (outlines.counts > 0).sum(0).tolist() == [4, 5, 5]
    picked = read_outlines(tmp_path, part=list(ORGANS))
    assert_allclose(centres(picked[2]), [place[:2] for place in organs(2).values()], atol=0.6)


def test_folders_of_groups_with_equal_file_names_stay_groups(tmp_path):
    for i in range(5):
        for kind, width in ("elm", 20), ("oak", 40):
            write_image(tmp_path / kind / f"{i}.png", oval(80 + i, 60, width, 30 + i))
    assert read_outlines(tmp_path).labels == ["elm"] * 5 + ["oak"] * 5


def test_holes_become_parts_on_request():
    rings = [oval(80, 60, 50, 40) & ~oval(70 + i, 60, 15, 10) for i in range(3)]
    with pytest.warns(Notice, match="holes.*--objects parts"):
        assert read_outlines(rings)[0].ndim == 2
    outlines = read_outlines(rings, objects="parts")
    assert outlines.parts == {"outline": "closed", "hole": "closed"}
    assert_allclose(centres(outlines[2]), [(80, 60), (72, 60)], atol=0.1)
    assert_array_equal(read_outlines(rings, part="hole")[2], outlines[2]["hole"])
    pair = (oval(40, 60, 30, 30) & ~oval(45, 60, 9, 9)) | (oval(120, 60, 30, 30) & ~oval(110, 60, 9, 9))
    assert_allclose([centres(s)[1][0] for s in read_outlines(pair, objects="parts")], [45, 110], atol=0.1)


CELLS = [(30, 30), (85, 32), (130, 85), (50, 88)]


def labelme(shapes):
    rows = [
        {"label": label, "points": np.asarray(points).tolist(), "group_id": group[0] if group else None}
        | {"shape_type": "point" if len(points) == 1 else "polygon"}
        for label, points, *group in shapes
    ]
    return json.dumps({"shapes": rows, "imagePath": "photo.jpg"})


@pytest.mark.parametrize("form", ["classes", "drawn", "two label images"])
def test_each_cell_has_its_nucleus(form, write, tmp_path):
    cells, nuclei = ([oval(x + shift, y, r, r) for x, y in CELLS] for shift, r in ((0, 22), (5, 7)))
    if form == "classes":
        source = sum(cells) + sum(nuclei)
    elif form == "drawn":
        shapes = [("cell", ellipse(np.array(xy), 22)) for xy in CELLS]
        shapes += [("nucleus", ellipse(np.add(xy, (5, 0)), 7)) for xy in CELLS[::-1]]
        source = write("a.json", labelme(shapes))
    else:
        for name, masks in ("cell", cells), ("nucleus", nuclei[::-1]):
            for image in "ab":
                write_image(tmp_path / name / f"{image}.png", sum(k * m for k, m in enumerate(masks, 1)))
        source = tmp_path
    if form != "two label images":
        with pytest.raises(InputError, match=ASKS):
            read_outlines(source)
    outlines = read_outlines(source, part=[1, 2] if form == "classes" else ["cell", "nucleus"])
    assert len(outlines) == len(set(outlines.names)) == (8 if form == "two label images" else 4)
    assert_allclose([np.subtract(*centres(cell)) for cell in outlines], [(-5, 0)] * len(outlines), atol=0.1)


def test_labelme_groups_tell_specimens_apart(write):
    shapes = [(name, points + 200 * i, i) for i in range(3) for name, points in polygons(i).items()]
    path = write("a.json", labelme(shapes))
    with pytest.raises(InputError, match=ASKS):
        read_outlines(path)
    outlines = read_outlines(path, objects="parts")
    assert (outlines.names, outlines.facts["image"][0]) == (["a_0", "a_1", "a_2"], "photo.jpg")
    assert_array_equal(outlines[2]["heart"], polygons(2)["heart"] + 400)


def test_classes_with_many_objects_each_are_groups(write):
    shapes = [
        (kind, ellipse(np.array([60 * i, len(kind) * 60]), 9)) for kind in ("oak", "beech") for i in range(3)
    ]
    assert len(read_outlines([write(f"{i}.json", labelme(shapes)) for i in range(3)])) == 18


def drawn(form, folder, i):
    """Write the organs of one specimen, and its apex in the formats that have points."""
    shapes, apex = polygons(i), [[80.0 + i, 9.0]]
    if form == "imagej":
        rois = [ImagejRoi.frompoints(points, name=name) for name, points in (shapes | {"apex": apex}).items()]
        rois[-1].roitype = ROI_TYPE.POINT
        return roiwrite(folder / f"p{i}.zip", rois)
    if form == "labelme":
        text = labelme([*shapes.items(), ("apex", apex)])
    elif form == "geojson":
        kinds = {name: ("Polygon", [ring.tolist()]) for name, ring in shapes.items()} | {
            "apex": ("Point", apex[0])
        }
        features = [
            {"properties": {"classification": {"name": name}}, "geometry": {"type": kind, "coordinates": xy}}
            for name, (kind, xy) in kinds.items()
        ]
        text = json.dumps({"features": features})
    else:
        body = "".join(
            f'<polygon id="{n}" points="{" ".join(map(str, p.flat))}"/>' for n, p in shapes.items()
        )
        text = f'<svg xmlns="http://www.w3.org/2000/svg">{body}</svg>'
    return (folder / f"p{i}.{'svg' if form == 'svg' else 'json'}").write_text(text)


@pytest.mark.parametrize("form", ["imagej", "labelme", "geojson", "svg"])
def test_named_shapes(form, tmp_path):
    for i in range(3):
        drawn(form, tmp_path, i)
    with pytest.raises(InputError, match=f"'right lung', 'left lung', 'heart'.*{ASKS}"):
        read_outlines(tmp_path)
    outlines = read_outlines(tmp_path, objects="parts")
    assert outlines.parts == dict.fromkeys(ORGANS, "closed") | ({} if form == "svg" else {"apex": "points"})
    assert (outlines.names, outlines.labels) == (["p0", "p1", "p2"], None)
    assert_allclose(outlines[1]["heart"], polygons(1)["heart"], atol=1e-3)
    assert form == "svg" or outlines[1]["apex"].tolist() == [[81, 9]]
    assert read_outlines(tmp_path, part="heart").closed
    with pytest.raises(InputError, match="Is 'heart' meant"):
        read_outlines(tmp_path, part="hart")


def test_a_set_of_point_rois(tmp_path, ells):
    rois = [ImagejRoi.frompoints(points, name=name) for name, points in zip("abc", ells, strict=True)]
    for roi in rois:
        roi.roitype = ROI_TYPE.POINT
        roi.tofile(tmp_path / f"{roi.name}.roi")
    assert_allclose(list(read_outlines(tmp_path)), ells, atol=1e-3)
    roiwrite(tmp_path / "all.zip", rois)
    with pytest.raises(InputError, match=ASKS):
        read_outlines(tmp_path / "all.zip")
    assert read_outlines(tmp_path / "all.zip", objects="specimens").names == ["a", "b", "c"]


def coco(annotations):
    images = [{"id": i, "file_name": f"p{i}.png"} for i in range(3)]
    categories = [{"id": name, "name": name} for name in ORGANS]
    rows = [{"id": number} | row for number, row in enumerate(annotations)]
    return json.dumps({"images": images, "categories": categories, "annotations": rows})


def test_coco_categories(write):
    rows = [
        {"image_id": i, "category_id": name, "segmentation": [points.ravel().tolist()]}
        for i in range(3)
        for name, points in polygons(i).items()
    ]
    with pytest.raises(InputError, match=ASKS):
        read_outlines(write("a.json", coco(rows)))
    outlines = read_outlines(write("a.json", coco(rows)), objects="parts")
    assert (outlines.names, outlines.facts["image"][2]) == (["p0", "p1", "p2"], "p2.png")
    assert_array_equal(outlines[2]["heart"], polygons(2)["heart"])


def test_coco_keypoints_go_with_their_annotation(write):
    rows = [
        {"image_id": i // 2, "category_id": "heart", "keypoints": [i, 1, 2, 5, 5, 2, 0, 0, 0, 7, 2, 1]}
        for i in range(3)
    ]
    expected = [[2, 1], [5, 5], [np.nan] * 2, [7, 2]]
    assert_array_equal(read_outlines(write("a.json", coco(rows)))[2], expected)
    for i, row in enumerate(rows):
        row["segmentation"] = [polygons(i)["heart"].ravel().tolist()]
    with pytest.warns(Notice, match="points.*--objects parts"):
        assert len(read_outlines(write("a.json", coco(rows)))) == 3
    outlines = read_outlines(write("a.json", coco(rows)), objects="parts")
    assert (outlines.names, list(outlines.parts)) == (["p0_0", "p0_1", "p1"], ["heart", "keypoints"])
    assert_array_equal(outlines[2]["keypoints"], expected)
    assert_array_equal(outlines[1]["heart"], polygons(1)["heart"])
