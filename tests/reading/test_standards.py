"""TIFF and DICOM as their standards have them: sets of files, pages, segments, views and compressions."""

import imagecodecs
import nibabel
import numpy as np
import pydicom
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pydicom import encaps, uid

from mdlshape import InputError, Notice, read_outlines
from mdlshape.errors import collected_notices
from mdlshape.io.images import read_image
from mdlshape.reading.images.collection import as_pictures, with_pages
from tests.scans import dicom, item, stored_as

OME = "http://www.openmicroscopy.org/Schemas/OME/2016-06"


def ome_set(folder, masks, axis, companion=False):
    """Write each mask as a plane of one image, along an axis, in a file of its own."""
    runs = "".join(
        f'<TiffData First{axis}="{i}" IFD="0"><UUID FileName="p{i}.ome.tif">urn:uuid:{i}</UUID></TiffData>'
        for i in range(len(masks))
    )
    sizes = " ".join(f'Size{own}="{len(masks) if own == axis else 1}"' for own in "ZCT")
    said = f'DimensionOrder="XYZCT" Type="uint8" SizeX="200" SizeY="120" {sizes} PhysicalSizeX="0.5"'
    image = f"<Image><Pixels {said}>{runs}</Pixels></Image>"
    record = f'<?xml version="1.0"?><OME xmlns="{OME}" UUID="urn:uuid:{{}}">{{}}</OME>'.format
    if companion:
        (folder / ".set.companion.ome").write_text(record("set", image))
        image = '<BinaryOnly MetadataFile=".set.companion.ome" UUID="urn:uuid:set"/>'
    for i, mask in enumerate(masks):
        tifffile.imwrite(
            folder / f"p{i}.ome.tif", np.uint8(mask), description=record(i, image), metadata=None
        )


@pytest.mark.parametrize(("axis", "companion"), [("T", False), ("Z", False), ("T", True)])
def test_each_file_of_an_ome_set_gives_its_own_planes(axis, companion, tmp_path, disc):
    masks = [disc(width=20 + 5 * i) for i in range(4)]
    ome_set(tmp_path, masks, axis, companion)
    (tmp_path / "p3.ome.tif").rename(tmp_path / "renamed.ome.tif")
    outlines = read_outlines(tmp_path)
    assert (len(outlines), outlines.unit) == (4, "µm")
    assert_allclose(outlines.points, read_outlines(masks).points / 2)
    assert_array_equal([picture.pixels() for picture in with_pages(as_pictures(tmp_path))], masks)


def test_the_channels_of_an_ome_set_are_not_pooled(tmp_path, disc):
    ome_set(tmp_path, [disc(), disc(width=9)], "C")
    with pytest.raises(InputError, match=r"one of 2 channels.*--channel"):
        read_outlines(tmp_path)
    with pytest.warns(Notice, match="other channels were left out: 'p0"):
        assert_allclose(read_outlines(tmp_path, channel=2).points, read_outlines(disc(width=9)).points / 2)


@pytest.mark.parametrize("numbered", [False, True])
def test_pages_come_in_order_each_with_its_own_resolution(numbered, tmp_path, disc):
    masks = [disc(width=20 + 5 * i)[: 120 - 10 * (i % 2)] for i in range(4)]
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        for i in (2, 0, 3, 1) if numbered else range(4):
            tags = [(297, "H", 2, (i, 4))] if numbered else []
            resolution = {"resolution": (500 * (i + 1),) * 2, "resolutionunit": "CENTIMETER"}
            tiff.write(np.uint8(masks[i]), metadata=None, extratags=tags, **resolution)
    outlines = read_outlines(tmp_path)
    assert outlines.unit == "cm"
    for i, mask in enumerate(masks):
        assert_allclose(outlines[i], read_outlines(mask)[0] / (500 * (i + 1)))


@pytest.mark.parametrize("written", [lambda exact: exact, int, round, lambda exact: round(exact, 2)])
@pytest.mark.parametrize("resolutions", [(72, 96, 300), (300, 300, 300), (150, 300, 600)])
def test_dots_per_centimetre_count_as_dots_per_inch_do(resolutions, written, tmp_path, disc):
    outcomes = []
    for unit in "INCH", "CENTIMETER":
        for i, dpi in enumerate(resolutions):
            dots = dpi if unit == "INCH" else written(dpi / 2.54)
            tifffile.imwrite(
                tmp_path / f"{i}.tif", np.uint8(disc()), resolution=(dots, dots), resolutionunit=unit
            )
        with collected_notices() as notices:
            try:
                outcomes.append((read_outlines(tmp_path).points.tolist(), notices))
            except InputError as error:
                outcomes.append((str(error), notices))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][1] or "dots per inch" in outcomes[0][0]


def test_a_large_image_is_read_without_a_change_to_pillow(tmp_path, disc, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    for name in "a.png", "b.jpg", "c.bmp":
        Image.fromarray(np.uint8(disc()) * 255).save(tmp_path / name)
    assert (len(read_outlines(tmp_path)), Image.MAX_IMAGE_PIXELS) == (3, 100)


def test_a_jpeg_that_is_cut_short_is_refused(tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8)).save(tmp_path / "a.jpg")
    assert_array_equal(read_image(tmp_path / "a.jpg"), imagecodecs.imread(tmp_path / "a.jpg"))
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:1500])
    with pytest.raises(InputError, match="damaged"):
        read_image(tmp_path / "a.jpg")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("view", [(1, 0, 0, 0, 1, 0), (1, 0, 0, 0, 0, -1), (0, 1, 0, 0, 0, -1)])
def test_one_anatomy_is_the_same_in_any_orientation(orientation, view, tmp_path, disc):
    mask = disc() | disc(120, 40, 15)
    pixels, tags = stored_as(mask, orientation, view, (0.5, 2))
    outlines = read_outlines(dicom(tmp_path / "a.dcm", pixels, **tags))
    assert_allclose(outlines[0], read_outlines(mask)[0] * (0.5, 2))


def test_equal_values_under_two_rescales_are_equal(tmp_path):
    values = np.random.default_rng(0).integers(0, 500, (20, 30)) * 2
    shared = [item(PixelValueTransformationSequence=[item(RescaleSlope=0.5, RescaleIntercept=0)])]
    dicom(tmp_path / "a.dcm", values + 1024, RescaleSlope=1, RescaleIntercept=-1024)
    dicom(tmp_path / "b.dcm", values // 2, RescaleSlope=2, RescaleIntercept=0)
    dicom(tmp_path / "c.dcm", values * 2, SharedFunctionalGroupsSequence=shared)
    assert_array_equal([picture.pixels() for picture in as_pictures(tmp_path)], [values] * 3)


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLosslessSV1, lambda bits: imagecodecs.jpeg8_encode(bits, lossless=True, bitspersample=12)),
        (uid.JPEGLossless, lambda bits: imagecodecs.ljpeg_encode(bits, bitspersample=12)),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (uid.JPEG2000Lossless, lambda bits: imagecodecs.jpeg2k_encode(bits, 0, codecformat="j2k")),
    ],
)
def test_lossless_compressions_give_back_every_value(syntax, encode, signed, tmp_path):
    values = np.random.default_rng(0).integers(0, 4096, (2, 40, 30)) - 2048 * signed
    data = pydicom.dcmread(dicom(tmp_path / "a.dcm", values, PixelRepresentation=int(signed), BitsStored=12))
    data.PixelData = encaps.encapsulate([bytes(encode(np.uint16(frame & 4095))) for frame in values])
    data["PixelData"].VR, data.file_meta.TransferSyntaxUID = "OB", syntax
    pydicom.dcmwrite(tmp_path / "a.dcm", data, implicit_vr=False, little_endian=True, force_encoding=True)
    assert_array_equal([picture.pixels() for picture in with_pages(as_pictures(tmp_path))], values)


def segmentation(path, frames, labels=("heart", "lung"), **tags):
    """Write frames, each a segment's number, its height in the patient or None, and its mask."""
    groups = [item(SegmentIdentificationSequence=[item(ReferencedSegmentNumber=n)]) for n, _, _ in frames]
    for group, (_, z, _) in zip(groups, frames, strict=True):
        if z is not None:
            group.PlanePositionSequence = [item(ImagePositionPatient=[0, 0, z])]
    segments = [item(SegmentNumber=n, SegmentLabel=label) for n, label in enumerate(labels, 1)]
    masks = np.squeeze([mask for *_, mask in frames])
    return dicom(path, masks, SegmentSequence=segments, PerFrameFunctionalGroupsSequence=groups, **tags)


@pytest.mark.parametrize("slices", [None, "all"])
@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_segments_are_the_named_parts_of_a_patient(kind, slices, tmp_path, disc):
    for i in range(3):
        heart, lung = disc(50, width=20 + i), disc(140)
        frames = [(2, None, lung), (1, None, heart)]
        if kind == "FRACTIONAL":
            frames = [(n, z, 30 + 200 * mask) for n, z, mask in frames]
        tags = {"SegmentationType": kind, "MaximumFractionalValue": 255 if kind == "FRACTIONAL" else 0}
        segmentation(
            tmp_path / f"p{i}.dcm", [(1, None, heart + 2 * lung)] if kind == "LABELMAP" else frames, **tags
        )
    outlines = read_outlines(tmp_path, slices=slices)
    assert (outlines.names, list(outlines.parts)) == (["p0", "p1", "p2"], ["heart", "lung"])
    assert_array_equal(outlines[2]["heart"], read_outlines(heart)[0])
    assert_array_equal(read_outlines(tmp_path, part="lung")[0], read_outlines(lung)[0])


def test_the_slices_of_a_segmentation_are_its_places(tmp_path, disc):
    frames = [(1, 8, disc(50, width=28)), (1, 4, disc(50, width=24)), (2, 4, disc(140)), (2, 0, disc(150))]
    path = segmentation(tmp_path / "a.dcm", frames)
    with pytest.raises(InputError, match="volume of 3 slices"):
        read_outlines(path)
    (specimen,) = read_outlines(path, slices=2)
    assert_array_equal(specimen["heart"], read_outlines(frames[1][2])[0])
    assert_array_equal(specimen["lung"], read_outlines(frames[2][2])[0])


def test_numbered_segments_are_specimens(tmp_path, disc):
    frames = [(1, None, disc(50)), (2, None, disc(140))]
    outlines = read_outlines(segmentation(tmp_path / "a.dcm", frames, ("nodule", "nodule")))
    assert outlines.names == ["a_nodule 1", "a_nodule 2"]


def test_the_volumes_of_a_nifti_file_are_not_pooled_unasked(tmp_path, disc):
    for i in range(3):
        classes = np.dstack([disc(x=50, width=15 + i).T, disc(x=140, width=40 - i).T]).astype(np.uint8)
        nibabel.save(nibabel.Nifti1Image(classes[:, :, None], np.eye(4)), tmp_path / f"p{i}.nii")
    with pytest.raises(InputError, match="'volume 1', 'volume 2' come together"):
        read_outlines(tmp_path, slices="all")
    outlines = read_outlines(tmp_path, slices="all", objects="parts")
    assert (len(outlines), list(outlines.parts)) == (3, ["volume 1", "volume 2"])
    assert len(read_outlines(tmp_path, slices="all", objects="specimens")) == 6
