import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import integers
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage.measure import label, points_in_poly

from mdlshape import InputError, Notice
from mdlshape._support import limits
from mdlshape.io import images, read_masks, read_outlines
from mdlshape.reading.masks.tracing import trace

Y, X = np.mgrid[:80, :100]
DISTANCE = np.hypot(X - 45.3, Y - 38.6)
DISC = DISTANCE < 25


def off_circle(points):
    return np.hypot(*(points - (45.3, 38.6)).T) - 25


def three_labels():
    return (np.hypot(X - 20, Y - 20) < 9) * 3 + (np.hypot(X - 60, Y - 50) < 14) * 200 + (X + Y < 12) * 7


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=integers(0, 2)))
def test_loops_enclose_exactly_the_pixels_of_each_region(labels):
    loops = trace(labels, 0)
    assert np.sum(loops.areas > 0) == label(labels, connectivity=2).max()
    for value in 1, 2:
        assert loops.areas[loops.values == value].sum() == np.sum(labels == value)


def test_an_outline_is_sub_pixel_and_free_of_the_staircase():
    outlines = read_outlines(DISC)
    assert (outlines.closed, outlines.y_down, outlines.at_border.tolist()) == (True, True, [False])
    assert np.sqrt(np.mean(off_circle(outlines[0]) ** 2)) < 0.15
    perimeter = np.hypot(*(outlines[0] - np.roll(outlines[0], 1, 0)).T).sum()
    assert perimeter == pytest.approx(2 * np.pi * 25, rel=0.005)


def test_corners_and_thin_limbs_survive_smoothing():
    mask = (abs(X - 30) < 20) & (abs(Y - 40) < 20) | (Y == 40) & (X > 20) & (X < 90)
    inside = points_in_poly(np.column_stack([X.ravel(), Y.ravel()]), read_outlines(mask)[0])
    corners = {(11, 21), (49, 21), (11, 59), (49, 59), (50, 39), (50, 41)}
    assert {(x, y) for y, x in np.argwhere(inside.reshape(mask.shape) != mask).tolist()} <= corners


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.gif", "a.bmp"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_black_on_white_is_white_on_black(tmp_path, name, mode):
    for mask in DISC, ~DISC:
        Image.fromarray(mask).convert(mode).save(tmp_path / name)
        assert_array_equal(read_outlines(tmp_path / name)[0], read_outlines(DISC)[0])


def test_soft_edges_give_their_half_way_line(tmp_path):
    soft = np.clip(25.5 - DISTANCE, 0, 1)
    grey = Image.fromarray(np.uint8(255 * soft))
    grey.save(tmp_path / "a.jpg", quality=70)
    grey.convert("RGB").quantize(16).save(tmp_path / "b.gif")
    Image.merge("RGBA", [grey.point(lambda _: 9)] * 3 + [grey]).save(tmp_path / "c.png")
    Image.merge("RGB", [grey.point(lambda _: 255), grey, grey]).save(tmp_path / "d.png")
    outlines = [*read_outlines(tmp_path), *read_masks(1 / (1 + np.exp(DISTANCE - 25)))]
    assert [abs(off_circle(points)).max() < 0.15 for points in outlines] == [True] * 5


@pytest.mark.parametrize("name", ["soft.png", "soft.gif", "soft.tif"])
def test_the_order_of_a_palette_does_not_make_labels_of_a_soft_edge(tmp_path, name):
    shades = np.rint(15 * np.clip(25.5 - DISTANCE, 0, 1)).astype(int)
    commonest_first = np.array([0, 15, *range(1, 15)])
    image = Image.fromarray(np.uint8(np.argsort(commonest_first)[shades]))
    image.putpalette(np.repeat(17 * commonest_first, 3).tolist())
    image.save(tmp_path / name)
    [points] = read_outlines(tmp_path / name)
    assert abs(off_circle(points)).max() < 0.15


@pytest.mark.parametrize(("pixel", "note"), [((3, 3), "specks"), ((38, 45), "holes")])
def test_a_stray_pixel_or_a_hole_is_left_out_with_a_notice(pixel, note):
    mask = DISC.copy()
    mask[pixel] ^= True
    with pytest.warns(Notice, match=note):
        assert_array_equal(list(read_outlines(mask)), list(read_outlines(DISC)))


def test_several_objects_in_a_mask():
    with pytest.warns(Notice, match="several objects"):
        assert read_masks(np.hstack([DISC, DISC])).names == ["mask_1", "mask_2"]


@pytest.mark.parametrize("kind", ["16-bit", "palette", "colour", "lzw", "float"])
def test_a_label_image_gives_an_outline_for_each_label(tmp_path, kind):
    labels, path = (
        np.uint8(three_labels()),
        tmp_path / ("cells.tif" if kind in ("lzw", "float") else "cells.png"),
    )
    image = Image.fromarray(labels.astype({"16-bit": np.uint16, "float": np.float32}.get(kind, np.uint8)))
    if kind in ("palette", "colour"):
        image.putpalette([channel for i in range(256) for channel in (0, 0, i)])
    (image.convert("RGB") if kind == "colour" else image).save(
        path, compression="tiff_lzw" if kind == "lzw" else None
    )
    with pytest.warns(Notice, match="border"):
        outlines = read_outlines(path, skip_border=False)
    assert outlines.labels == (["#000003", "#000007", "#0000c8"] if kind == "colour" else ["3", "7", "200"])
    assert outlines.at_border.tolist() == [False, True, False]
    assert_allclose(outlines[2].mean(0), (60, 50), atol=0.01)


def test_labels_can_be_kept_or_dropped():
    assert read_outlines(three_labels(), drop=7).names == ["mask_3", "mask_200"]
    assert read_outlines(three_labels(), keep=[200]).labels == ["200"]
    with pytest.warns(Notice, match="border cuts were left out: 'mask_7'"):
        assert len(read_outlines(three_labels(), skip_border=True)) == 2
    with pytest.raises(InputError, match="labels are '3', '7', '200'"):
        read_outlines(three_labels(), keep=4)


def test_cells_that_fill_the_image():
    with pytest.warns(Notice, match="border"):
        assert len(read_outlines(1 + X // 20 + 5 * (Y // 20), skip_border=False)) == 20


def test_stacks(tmp_path):
    stack = np.uint8([DISC, np.zeros_like(DISC), np.roll(DISC, 5, 1)])
    tifffile.imwrite(tmp_path / "mask.tif", stack, photometric="minisblack")
    for source in stack, tmp_path / "mask.tif":
        with pytest.warns(Notice, match="empty pages"):
            outlines = read_outlines(source)
        assert outlines.names == ["mask_1", "mask_3"]
        assert_allclose(outlines[1] - (5, 0), outlines[0])
    assert read_masks({"a": stack[0], "b": stack[2]}).names == ["a", "b"]
    with pytest.raises(InputError, match="stack"):
        images.read_image(tmp_path / "mask.tif")


@pytest.mark.parametrize(
    ("image", "cause"), [(X * 0, "empty"), (np.random.default_rng(0).normal(99, 20, X.shape), "photograph")]
)
def test_what_is_no_mask_is_refused(tmp_path, image, cause):
    images.write_image(tmp_path / "a.png", np.uint8(image))
    with pytest.raises(InputError, match=f"a.png.*{cause}"):
        read_outlines(tmp_path)


@pytest.mark.parametrize(
    ("name", "dtype", "channels"),
    [
        ("a.png", "u1", ()),
        ("a.png", "u2", ()),
        ("a.png", "u1", (4,)),
        ("a.tif", "u2", (3,)),
        ("a.tif", "f8", ()),
    ],
)
def test_images_round_trip_within_the_limit(tmp_path, monkeypatch, name, dtype, channels):
    image = np.random.default_rng(0).uniform(0, 60_000, (7, 9, *channels)).astype("i4").astype(dtype)
    images.write_image(tmp_path / name, image)
    assert_array_equal(images.read_image(tmp_path / name), image, strict=True)
    monkeypatch.setattr(limits, "PIXELS", 62)
    with pytest.raises(InputError, match="63 pixels; the limit is 62"):
        images.read_image(tmp_path / name)
