"""TIFF's many forms, deep colour, stacks and channels, DICOM and NIfTI."""

import sys

import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from matplotlib.image import imread, imsave
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps
from scipy.io import savemat

from mdlshape import InputError, Notice, read_masks, read_outlines
from mdlshape.io.images import read_image, write_image
from mdlshape.reading.images import read_geometries
from mdlshape.reading.images.collection import as_pictures
from tests.scans import dicom, nifti


@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
def test_all_twelve_bits_of_a_photograph_are_kept(tmp_path, channels):
    photo = np.random.default_rng(0).integers(0, 4096, (9, 7, *channels), np.uint16)
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(photo))
    kind = {"photometric": "rgb"} if channels > (2,) else {"extrasamples": [2] * len(channels)}
    tifffile.imwrite(tmp_path / "a.tif", photo, compression="lzw", **{"photometric": "minisblack"} | kind)
    for name in "a.png", "a.tif":
        assert_array_equal(
            read_image(tmp_path / name), photo[..., [0, 0, 0, 1]] if channels == (2,) else photo
        )


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", [None, "lzw"])
def test_a_tiff_is_turned_as_its_tag_says(tmp_path, orientation, compression):
    pixels = np.arange(12, dtype=np.uint8).reshape(3, 4)
    tags = [(274, "H", 1, orientation)]
    tifffile.imwrite(tmp_path / "a.tif", pixels, compression=compression, extratags=tags)
    image = Image.fromarray(pixels)
    image.getexif()[274] = orientation
    assert_array_equal(read_image(tmp_path / "a.tif"), ImageOps.exif_transpose(image))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("name", "mode"), [("a.jpg", "L"), ("a.png", "L"), ("a.tif", "CMYK")])
def test_other_images_are_turned_once(tmp_path, orientation, name, mode):
    image, tags = (
        Image.fromarray(np.arange(12, dtype=np.uint8).reshape(3, 4) * 20).convert(mode),
        Image.Exif(),
    )
    tags[274] = orientation
    image.save(tmp_path / name, exif=tags)
    with (tmp_path / name).open("rb") as file, Image.open(file) as saved:
        seen = ImageOps.exif_transpose(saved)
    assert_array_equal(read_image(tmp_path / name), seen if mode == "L" else seen.convert("RGB"))
    assert read_geometries(tmp_path / name)[0].size == seen.size


def test_alpha_and_pyramid_levels_are_no_specimens(tmp_path, disc):
    mask, colours = np.uint8(disc()), np.uint16([np.arange(256) * 257] * 3)
    grey = np.dstack([mask * 255, np.full_like(mask, 255)])
    tifffile.imwrite(tmp_path / "alpha.tif", grey, photometric="minisblack", extrasamples=[2])
    for name, settings in ("palette", {"colormap": colours}), ("white", {"photometric": "miniswhite"}):
        with tifffile.TiffWriter(tmp_path / f"{name}.tif") as tiff:
            tiff.write(mask, metadata=None, **settings)
            tiff.write(mask[::2, ::2], subfiletype=1, metadata=None, **settings)
    Image.fromarray(disc()).save(tmp_path / "fax.tif", compression="group4")
    assert_array_equal(list(read_outlines(tmp_path)), [read_outlines(disc())[0]] * 4)
    assert_array_equal(read_image(tmp_path / "white.tif"), 255 - mask)


@pytest.mark.parametrize("count", [2, 3, 4, 10, 130])
@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_masks_may_lie_along_the_first_axis_or_the_last(tmp_path, disc, count, dtype):
    masks = np.array([disc(60 + i / 2, width=20 + i % 7) for i in range(count)], dtype)
    expected = read_masks(list(masks)).points
    savemat(tmp_path / "a.mat", {"BW": np.moveaxis(masks, 0, 2)})
    last = np.moveaxis(masks, 0, 2)
    for source in masks, masks[:, None], last, last[:, :, None], tmp_path / "a.mat":
        assert_array_equal(read_outlines(source).points, expected)


def test_three_masks_that_tifffile_called_colours(tmp_path, disc):
    masks = np.uint8([disc(x) for x in (60, 70, 80)]) * 255
    tifffile.imwrite(tmp_path / "a.tif", masks, photometric="rgb", planarconfig="separate")
    for source in tmp_path, np.dstack(masks):
        assert_array_equal(read_outlines(source).points, read_masks(list(masks)).points)
    red, yellow = np.multiply.outer(disc(40), (255, 0, 0)), np.multiply.outer(disc(140), (255, 255, 0))
    assert read_outlines(np.uint8(red + yellow)).labels == ["#ff0000", "#ffff00"]


def test_a_mask_that_matplotlib_read_is_one_image(tmp_path, disc):
    imsave(tmp_path / "a.png", disc(), cmap="gray")
    assert_array_equal(list(read_outlines(imread(tmp_path / "a.png"))), list(read_outlines(disc())))


def test_the_probabilities_of_object_and_ground_give_each_object_once(tmp_path, disc):
    chances = np.float32(np.dstack([~disc(), disc()]) * 0.9 + 0.05)
    tifffile.imwrite(tmp_path / "a.tif", chances, photometric="minisblack", planarconfig="contig")
    tifffile.imwrite(tmp_path / "b.tif", chances.transpose(2, 0, 1), imagej=True, metadata={"axes": "CYX"})
    np.save(tmp_path / "c.npy", chances)
    np.save(tmp_path / "d.npy", chances.transpose(2, 0, 1))
    assert_array_equal(list(read_outlines(tmp_path)), [read_outlines(disc())[0]] * 4)


def test_channels_that_differ_are_asked_about(tmp_path, disc):
    cell, nucleus = disc(), disc(width=9)
    tifffile.imwrite(tmp_path / "a.tif", np.uint8([cell, nucleus]), ome=True, metadata={"axes": "CYX"})
    classes = np.dstack([cell & ~nucleus, nucleus, ~cell])
    for source in tmp_path, classes, classes * 0.7 + 0.1:
        with pytest.raises(InputError, match=r"channels.*--channel"):
            read_outlines(source)
        assert_array_equal(list(read_outlines(source, channel=2)), list(read_outlines(nucleus)))
    assert read_outlines(tmp_path, channel="all").names == ["a_1", "a_2"]


def test_dicom_gives_the_spacing_of_its_rows_first(tmp_path, disc):
    mask = disc(width=40, height=20)
    measures, group = pydicom.Dataset(), pydicom.Dataset()
    measures.PixelSpacing, group.PixelMeasuresSequence = [1, 0.5], [measures]
    dicom(tmp_path / "a.dcm", mask, PixelSpacing=[1, 0.5], ImagerPixelSpacing=[3, 3])
    dicom(tmp_path / "b.dcm", mask, ImagerPixelSpacing=[1, 0.5])
    dicom(tmp_path / "c.DCM", mask, SharedFunctionalGroupsSequence=[group])
    outlines = read_outlines(tmp_path)
    assert outlines.unit == "mm"
    assert_allclose(list(outlines), [read_outlines(mask)[0] * (0.5, 1)] * 3)


def test_medical_images_reach_the_finder(tmp_path):
    photo = np.random.default_rng(0).integers(0, 256, (40, 50))
    dicom(tmp_path / "a.dcm", photo)
    dicom(tmp_path / "b.dcm", 255 - photo, "MONOCHROME1")
    nifti(tmp_path / "c.nii.gz", photo.T, (1, 1, 1))
    pictures = as_pictures(tmp_path)
    assert [picture.name for picture in pictures] == ["a", "b", "c"]
    assert_array_equal([picture.pixels() for picture in pictures], [photo] * 3)


def test_a_nifti_slice_is_never_mirrored_by_the_order_of_its_voxels(tmp_path, disc):
    mask = disc() | disc(120, 40, 15)
    nifti(tmp_path / "a.nii", mask.T, (0.5, 2, 1))
    nifti(tmp_path / "b.nii.gz", mask.T[:, ::-1, None], (0.5, -2, 1))
    nifti(tmp_path / "coronal.nii", mask.T[:, None], (0.5, 7, 2))
    outlines = read_outlines(tmp_path)
    assert (outlines.names, outlines.unit) == (["a", "b", "coronal"], "mm")
    assert_allclose(list(outlines), [read_outlines(mask)[0] * (0.5, 2)] * 3)


def test_a_volume_is_refused_unless_slices_are_chosen(tmp_path, disc):
    masks = np.array([disc(width=10 + 5 * i) for i in range(5)])
    for path in dicom(tmp_path / "a.dcm", masks), nifti(tmp_path / "a.nii.gz", masks.T, (1, 1, 4)):
        with pytest.raises(InputError, match=r"volume of 5 slices.*--slices"):
            read_outlines(path)
        outlines = read_outlines(path, slices=["2-3", 5])
        assert outlines.names == ["a_2", "a_3", "a_5"]
        assert_array_equal(outlines[2], read_outlines(masks[4])[0])
        assert len(read_outlines(path, slices="all")) == 5
        with pytest.raises(InputError, match="has 5 slices"):
            read_outlines(path, slices=6)
        with pytest.raises(InputError, match="stack"):
            read_image(path)


def test_a_dicom_among_pngs_is_read_and_a_missing_library_is_named(tmp_path, disc, monkeypatch):
    dicom(tmp_path / "a.dcm", disc(), PixelSpacing=[1, 1])
    Image.fromarray(disc()).save(tmp_path / "b.png")
    with pytest.warns(Notice, match="no size: 'b'"):
        assert read_outlines(tmp_path).names == ["a", "b"]
    monkeypatch.setitem(sys.modules, "pydicom", None)
    with pytest.raises(InputError, match=r"a\.dcm.*pip install 'mdlshape\[medical\]'"):
        read_outlines(tmp_path)


def test_dicom_files_need_no_ending(tmp_path, disc):
    names = ["1.2.840.7", "1.2.840.8", "IM0001"]
    for name in names:
        dicom(tmp_path / name, disc(), PixelSpacing=[1, 1])
    outlines = read_outlines(tmp_path)
    assert (outlines.names, outlines.unit) == (names, "mm")


@pytest.mark.parametrize("pattern", ["{part}/{name}", "{name}/{part}", "{name}_{part}"])
def test_a_nifti_file_for_each_class_gives_names_with_no_ending(tmp_path, disc, pattern):
    for number, name in enumerate(["p1", "p2", "p3"]):
        for part, x in ("heart", 50), ("lung", 140):
            path = tmp_path / f"{pattern.format(part=part, name=name)}.nii.gz"
            path.parent.mkdir(exist_ok=True)
            nifti(path, disc(x, width=20 + number).T, (1, 1, 1))
    with pytest.warns(Notice, match="taken for its parts"):
        outlines = read_outlines(tmp_path, objects="parts")
    assert (outlines.names, list(outlines.parts)) == (["p1", "p2", "p3"], ["heart", "lung"])


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((1, 1), "u1"), ((5000, 1), "u1"), ((5000, 2), ">u2"), ((90, 70, 3), "u1"), ((7, 2, 4), "u1")],
)
def test_a_png_holds_noise_of_any_shape(tmp_path, shape, dtype):
    noise = np.random.default_rng(0).integers(0, 256 ** np.dtype(dtype).itemsize, shape).astype(dtype)
    write_image(tmp_path / "noise.png", noise)
    assert_array_equal(read_image(tmp_path / "noise.png"), noise)
