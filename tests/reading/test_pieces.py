"""What counts as an object: pieces, specks, slits, rims, frames, and what the border cuts."""

import json

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from roifile import ROI_TYPE, ImagejRoi
from scipy.ndimage import gaussian_filter

from mdlshape import InputError, Notice, read_masks, read_outlines
from mdlshape.reading.polygons import area

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")


@pytest.fixture
def no_unexpected_notice():
    """Nearly every input here has one."""


def coco(*segmentations, **more):
    rows = [{"id": i, "image_id": 1, "segmentation": own, **more} for i, own in enumerate(segmentations)]
    return json.dumps({"images": [{"id": 1, "width": 1000, "height": 200}], "annotations": rows})


def runs(mask):
    flat = np.concatenate([[0], mask.T.ravel(), [2]])
    return {"size": mask.shape, "counts": np.diff(np.flatnonzero(np.diff(flat)), prepend=0).tolist()}


def one_shape(write, kind, rings):
    """Write rings as one shape of a format."""
    if kind == "svg":
        path = "".join("M" + " ".join(f"{x},{y}" for x, y in ring) + "z" for ring in rings)
        return write("a.svg", f'<svg xmlns="http://www.w3.org/2000/svg"><path d="{path}"/></svg>')
    if kind == "roi":
        steps = [[*(n for i, point in enumerate(ring) for n in (i > 0, *point)), 4] for ring in rings]
        path = np.float32(np.concatenate(steps))
        roi = ImagejRoi(roitype=ROI_TYPE.RECT, multi_coordinates=path, shape_roi_size=len(path))
        return write("a.roi", roi.tobytes())
    if kind == "coco":
        return write("a.json", coco([np.ravel(ring).tolist() for ring in rings]))
    if kind == "labelme":
        shapes = [{"label": "leaf", "group_id": 0, "points": ring.tolist()} for ring in rings]
        return write("a.json", json.dumps({"shapes": shapes}))
    geometry = {"type": "MultiPolygon", "coordinates": [[ring.tolist()] for ring in rings]}
    return write(
        "a.geojson", json.dumps({"geometry": geometry, "type": "Feature", "properties": {"isLocked": 0}})
    )


@pytest.mark.parametrize("kind", ["svg", "roi", "coco", "geojson", "labelme"])
def test_many_objects_in_one_shape_are_all_read_or_asked_about(write, blobs, kind):
    path = one_shape(write, kind, blobs[:8] + np.outer(range(8), (100, 0))[:, None])
    if kind in ("coco", "geojson"):
        with pytest.raises(InputError, match=r"8 sizeable pieces.*--pieces"):
            read_outlines(path)
    else:
        assert len(read_outlines(path)) == (1 if kind == "labelme" else 8)
    assert_allclose(sorted(map(area, read_outlines(path, pieces="each"))), sorted(map(area, blobs[:8])), 1e-5)
    assert_allclose([*map(area, read_outlines(path, pieces="largest"))], [max(map(area, blobs[:8]))], 1e-5)


@pytest.mark.parametrize("kind", ["svg", "roi", "coco", "geojson", "labelme"])
def test_a_fragment_is_no_specimen_and_a_slit_is_no_shape(write, blobs, kind):
    outer, hole = blobs[0], (blobs[1][::-1] - 50) / 3 + 50
    keyhole = np.vstack([outer[:10], hole, hole[:1], outer[9:]])
    for rings, note in ([outer, hole + 100], "largest"), ([keyhole], "holes"):
        with pytest.warns(Notice, match=note):
            assert_allclose([*map(area, read_outlines(one_shape(write, kind, rings)))], [area(outer)], 1e-5)


def test_labelme_keeps_other_groups_and_labels_apart(write, blobs):
    keys = [("leaf", 1), ("leaf", 2), ("leaf", None), ("leaf", None), ("leaf", 1)]
    shapes = [
        {"label": label, "group_id": group, "points": blob.tolist()}
        for (label, group), blob in zip(keys, blobs, strict=False)
    ]
    assert len(read_outlines(write("a.json", json.dumps({"shapes": shapes})))) == 4


def test_values_that_repeat_give_every_object(write, disc):
    labels = sum((1 + i % 3) * disc(25 + 48 * (i % 4), 30 + 60 * (i // 4), 12 + i) for i in range(8))
    assert read_outlines(labels).labels == list("11122233")
    assert read_outlines(labels, pieces="largest").labels == list("123")
    assert len(read_outlines(labels > 0, pieces="largest")) == 1
    assert len(read_outlines(write("a.json", coco(runs(labels > 0))), pieces="each")) == 8
    assert read_outlines(disc(40) + 2 * (disc(120) | disc(170, width=12))).labels == ["1", "2"]


def test_cell_numbers_that_wrapped_round():
    y, x = np.mgrid[:200, :200]
    labels = (1 + (x // 10 + y // 10 * 20) % 255) * (np.hypot(x % 10 - 4.5, y % 10 - 4.5) < 4)
    assert len(read_outlines(labels)) == 400


def test_a_clump_does_not_make_specks_of_the_cells_beside_it(disc):
    cells = sum(disc(100 + 25 * (i % 4), 30 + 50 * (i // 4), 10) for i in range(8))
    mask = (cells + disc(42, 60, 35)) > 0
    mask[2, ::3] = mask[110:113, 100:103] = True
    assert len(read_outlines(mask)) == len(read_outlines(mask + 2 * disc(20, 108, 4), keep=1)) == 9


@pytest.mark.parametrize("choice", [{"keep": 1}, {"drop": 2}])
def test_a_class_is_picked_also_from_masks_that_hold_only_one(disc, choice):
    one, small, two = disc(40), disc(100, width=12), 2 * disc(160, width=20)
    masks = {"both": one + two, "ones": 1 * one, "twos": two, "many": one + two + disc(100, width=20)}
    outlines = read_masks(masks, **choice)
    assert (outlines.labels, outlines.names[:2]) == (["1"] * 4, ["both_1", "ones"])
    assert len(read_masks(one + small + two, **choice)) == 2
    assert read_masks(masks, objects="specimens", pieces="largest").labels == list("121212")


@pytest.mark.parametrize("method", [Image.BILINEAR, Image.BICUBIC, Image.LANCZOS])
@pytest.mark.parametrize("factor", [0.7, 1.5, 2, 4])
@pytest.mark.parametrize("values", [(2, 6, 10), (60, 120, 255), (1, 2, 3)])
def test_resized_labels_are_read_whole_or_refused(disc, method, factor, values):
    labels = Image.fromarray(np.uint8(sum(v * disc(35 + 65 * i, width=25) for i, v in enumerate(values))))
    size = (int(200 * factor), int(120 * factor))
    assert len(read_masks(np.array(labels.resize(size, Image.NEAREST)))) == 3
    with pytest.raises(InputError, match="resizing"):
        read_masks(np.array(labels.resize(size, method)))


def test_a_true_wall_between_two_classes_is_no_rim(disc):
    assert read_masks(1 * disc(width=30) + disc(width=27)).labels == ["1", "2"]


@pytest.mark.parametrize("colours", ["gray", "viridis"])
@pytest.mark.parametrize(("axes", "margin"), [("off", "tight"), ("off", None), ("on", None)])
def test_the_frame_of_a_saved_figure_is_never_modelled(tmp_path, disc, colours, axes, margin):
    ax = Figure().add_subplot()
    ax.imshow(disc(), colours)
    ax.axis(axes)
    ax.figure.savefig(tmp_path / "a.png", bbox_inches=margin)
    with pytest.raises(InputError, match="frame"):
        read_outlines(tmp_path)


def test_a_rectangle_is_still_an_object(disc):
    plate = np.pad(np.ones((100, 180), bool), 10)
    assert len(read_outlines(plate)) == len(read_outlines(plate & ~disc(), layout="mask")) == 1


@pytest.mark.parametrize("blur", [0, 1])
def test_a_solid_silhouette_that_is_nearly_a_rectangle_is_no_frame(blur, tmp_path):
    y, x = np.mgrid[-60:60, -100:100]
    plate = (abs(x) < 90) & (abs(y) < 50)
    for mask in (x / 90) ** 6 + (y / 50) ** 6 < 1, plate & (np.hypot(x, y - 50) > 20), plate & (x + y < 115):
        Image.fromarray(gaussian_filter(mask * 255.0, blur).astype(np.uint8)).save(tmp_path / "a.png")
        assert [*map(area, read_outlines(tmp_path))] == pytest.approx([mask.sum()], rel=0.01)


def test_cut_objects_are_left_out_only_on_request(write, disc, blobs):
    whole, cut = blobs[0], (blobs[1] + (930, 0)).clip(0, 1000)
    polygons = write("a.json", coco([whole.ravel().tolist()], [cut.ravel().tolist()]))
    masks = write("b.json", coco(runs(disc()), runs(disc(190))))
    for source in disc() | disc(190), disc() + 2 * disc(190), polygons, masks:
        with pytest.warns(Notice, match="border cuts were left out"):
            assert len(read_outlines(source, skip_border=True)) == 1
        with pytest.warns(Notice, match="touch the border"):
            assert sorted(read_outlines(source).at_border) == [False, True]
    assert read_outlines(disc(190)).at_border.tolist() == [True]
    chests = {i: disc(50, width=20 + i) + 2 * disc(190, height=20 + i) for i in range(3)}
    assert len(read_outlines(chests, objects="parts")) == 3


@pytest.mark.parametrize("kind", [ROI_TYPE.TRACED, ROI_TYPE.FREEHAND])
def test_a_wand_roi_is_its_mask(write, disc, kind):
    mask = disc(height=20)
    rows = np.flatnonzero(mask.any(1))
    left = [(mask[y].argmax(), y + k) for y in rows for k in (0, 1)]
    right = [(200 - mask[y, ::-1].argmax(), y + k) for y in rows for k in (0, 1)]
    roi = ImagejRoi.frompoints(np.int32(left + right[::-1]))
    roi.roitype = kind
    assert_allclose(read_outlines(write("a.roi", roi.tobytes()))[0], read_outlines(mask)[0])


def test_a_coco_polygon_and_its_mask_lie_in_one_place(write, disc):
    circle = np.exp(2j * np.pi * np.arange(90) / 90) * 30 + (90.8 + 56.1j)
    outlines = read_outlines(write("a.json", coco([circle.view(float).tolist()], runs(disc()))))
    for points in outlines:
        assert_allclose(np.hypot(*(points - (90.3, 55.6)).T), 30, atol=0.35)
    alone = read_outlines(write("a.json", coco([circle.view(float).tolist()])))
    assert_array_equal(alone[0] - alone.pixel_centres[0], outlines[0])


def test_coco_as_other_tools_write_it(write, disc, blobs):
    for polygon in blobs[0].ravel(), blobs[0], blobs[:1]:
        assert_array_equal(read_outlines(write("a.json", coco(polygon.tolist())))[0], blobs[0])
    masks = json.loads(coco(runs(disc()), runs(disc(40)), iscrowd=1))
    assert len(read_outlines(write("a.json", json.dumps(masks)))) == 2
    masks["annotations"][0]["iscrowd"] = 0
    with pytest.warns(Notice, match="crowds"):
        assert len(read_outlines(write("a.json", json.dumps(masks)))) == 1
    masks["annotations"][1]["attributes"] = {"occluded": False}
    assert len(read_outlines(write("a.json", json.dumps(masks)))) == 2


def test_a_part_at_the_border_is_asked_about_and_can_be_picked(disc):
    chests = {f"p{i}": 1 * disc(50, 60, 25 + i, 64) + 2 * disc(140, 60, 20 + i) for i in range(6)}
    with pytest.raises(InputError, match="may be the parts of one specimen"):
        read_outlines(chests)
    for picking in {"keep": 1}, {"drop": 2}:
        with pytest.warns(Notice, match="touch the border"):
            assert read_outlines(chests, **picking).at_border.tolist() == [True] * 6
