"""Tracings lie on their images, however those are stored and whatever the coordinates are, or are refused."""

import json

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose
from PIL import Image
from roifile import roiread

from mdlshape import AppearanceModel, Finder, InputError, correspond, read_outlines
from mdlshape.errors import collected_notices
from mdlshape.find import fish_scenes
from mdlshape.io import write_marks, write_tables
from mdlshape.reading.images.laying import as_seen, laid_on
from mdlshape.reading.images.specimen_images import on_images, specimen_pictures
from tests.scans import STORED, dicom, nifti, stored_as

SCENES = fish_scenes(6, seed=3, size=96, n_marks=32)
IMAGES = [np.uint8(255 * (image - image.min()) / np.ptp(image)) for image in SCENES.images * 1.0]
MARKS, NAMES = SCENES.marks, [f"fish{i}" for i in range(6)]
AXIAL = (1, 0, 0, 0, 1, 0)


@pytest.fixture(autouse=True)
def notices():
    with collected_notices() as notices:
        yield notices


def photographs(folder, orientation, images=IMAGES):
    (folder / "images").mkdir()
    for name, image in zip(NAMES, images, strict=True):
        tags = Image.Exif()
        tags[274] = orientation
        Image.fromarray(STORED[orientation](image)).save(folder / f"images/{name}.png", exif=tags)
    return folder / "images"


def stored_marks(orientation, shape=(96, 96)):
    places = STORED[orientation](np.dstack(np.indices(shape)[::-1]))
    steps = np.array([places[0, 1], places[1, 0]]) - places[0, 0]
    return (MARKS - places[0, 0]) @ np.linalg.inv(steps)


def table(folder, marks, name="a.csv", y_down=True):
    write_marks(folder / name, marks, NAMES, closed=True, y_down=y_down)
    return folder / name


def pixels(outlines, images):
    pictures = specimen_pictures(images, outlines)
    laid = laid_on(outlines, pictures)
    assert laid.points is outlines.points
    found = [each.points for each in on_images(pictures, laid)]
    assert_allclose(
        np.concatenate(found),
        np.concatenate([e.points for e in on_images(pictures, as_seen(outlines, pictures))]),
        atol=1e-6,
    )
    return found


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("is_stored", [False, True])
def test_the_images_show_whether_the_tracer_saw_them_turned(orientation, is_stored, tmp_path, notices):
    images = photographs(tmp_path, orientation, [np.pad(image, ((0, 9), (0, 0)), "edge") for image in IMAGES])
    marks = stored_marks(orientation, (105, 96)) if is_stored else MARKS
    assert_allclose(pixels(read_outlines(table(tmp_path, marks)), images), MARKS, atol=1e-6)
    assert any("as they are stored" in notice for notice in notices) == is_stored


def test_a_tps_file_counts_from_the_bottom_of_the_stored_image(tmp_path):
    images = photographs(tmp_path, 6, [np.pad(image, ((0, 0), (0, 30)), "edge") for image in IMAGES])
    marks = stored_marks(6, (96, 126)) * (1, -1) + (0, 125)
    outlines = read_outlines(table(tmp_path, marks, "a.tps", y_down=False), spacing=0.1)
    assert_allclose(pixels(outlines, images), MARKS, atol=1e-6)


def test_where_the_images_do_not_show_it_the_user_is_asked(tmp_path):
    images = photographs(tmp_path, 3, np.random.default_rng(0).integers(0, 255, (6, 96, 96), np.uint8))
    path = table(tmp_path, stored_marks(3))
    with pytest.raises(InputError, match=r"fish0\.png.*--traced-on"):
        pixels(read_outlines(path), images)
    assert_allclose(pixels(read_outlines(path, traced_on="stored"), images), MARKS, atol=1e-6)
    assert_allclose(pixels(read_outlines(path, traced_on="upright"), images), stored_marks(3), atol=1e-6)


def test_a_finder_learns_upright_and_writes_for_imagej_and_dlib_as_stored(tmp_path):
    images, marks = photographs(tmp_path, 5), stored_marks(5)
    findings = Finder("edges").fit(images, table(tmp_path, marks)).locate(images, MARKS)
    assert abs(findings.marks - MARKS).mean() < 1
    findings.write(tmp_path / "out", ["imagej", "dlib", "deeplabcut"], masks=False, overlays=False)
    rois = [roi.coordinates() - 0.5 for roi in roiread(tmp_path / "out/marks_RoiSet.zip")]
    assert_allclose(rois, findings.marks[..., ::-1], atol=1e-3)
    assert_allclose(
        list(written := read_outlines(tmp_path / "out/marks.xml")), findings.marks[..., ::-1], atol=0.5
    )
    assert written.table["image"].iloc[0] == "../images/fish0.png"
    assert_allclose(list(read_outlines(tmp_path / "out/marks_DLC.csv")), findings.marks)


@pytest.mark.parametrize("is_mask", [False, True])
def test_the_rois_of_a_turned_image_lie_where_imagej_shows_the_object(is_mask, tmp_path, disc):
    tags, rng = Image.Exif(), np.random.default_rng(0)
    tags[274] = 6
    for i in range(3):
        stored = 200 - 150 * disc(60, 45, 30 + i, 20) + rng.normal(0, 0 if is_mask else 4, (120, 200))
        Image.fromarray(np.uint8(stored)).save(tmp_path / f"{i}.png", exif=tags)
    (path,) = write_tables(correspond(read_outlines(tmp_path)), tmp_path / "out", "imagej")
    assert_allclose([roi.coordinates().mean(0) for roi in roiread(path)], [(60.5, 45.5)] * 3, atol=0.5)


def test_appearance_and_guiding_see_the_same_pixels_on_turned_images(tmp_path):
    images, outlines = photographs(tmp_path, 6), read_outlines(table(tmp_path, stored_marks(6)))
    turned, plain = correspond(outlines, images=images), correspond(MARKS, "closed", images=IMAGES)
    assert_allclose(turned.positions, plain.positions, atol=2e-3)
    models = AppearanceModel().fit(images, turned), AppearanceModel().fit(IMAGES, plain)
    assert_allclose(*(model.texture_variance_[0] for model in models), rtol=0.05)


@pytest.mark.parametrize("sides", [(-1, 1, 1), (1, -1, 1)])
@pytest.mark.parametrize("tracing", ["table", "png", "plain nifti", "same nifti"])
def test_a_flipped_volume_agrees_with_a_tracing_in_its_voxels(sides, tracing, tmp_path):
    from skimage.draw import polygon2mask

    (tmp_path / "images").mkdir(), (tmp_path / "masks").mkdir()
    masks = [polygon2mask((96, 96), marks[:, ::-1]) for marks in MARKS]
    for name, image, mask in zip(NAMES, IMAGES, masks, strict=True):
        nifti(tmp_path / f"images/{name}.nii", image.T, sides, corner=np.where(np.less(sides, 0), 95, 0))
        if tracing == "png":
            Image.fromarray(mask).save(tmp_path / f"masks/{name}.png")
        elif tracing == "plain nifti":
            nifti(tmp_path / f"masks/{name}.nii", mask.T, (1, 1, 1))
        else:
            nifti(tmp_path / f"masks/{name}.nii", mask.T, sides, corner=np.where(np.less(sides, 0), 95, 0))
    outlines = read_outlines(table(tmp_path, MARKS) if tracing == "table" else tmp_path / "masks")
    centres = [own.mean(0) for own in (MARKS if tracing == "table" else read_outlines(masks))]
    found = [own.mean(0) for own in pixels(outlines, tmp_path / "images")]
    assert_allclose(found, np.multiply(centres, (1, -1)) + np.array([0, 95]), atol=0.01)


def markups(folder, places, system="LPS"):
    (folder / "marks").mkdir()
    for name, own in zip(NAMES, places * ((-1, -1, 1) if system == "RAS" else 1), strict=True):
        points = [{"position": place} for place in own.tolist()]
        markup = {"type": "Fiducial", "coordinateSystem": system, "controlPoints": points}
        (folder / f"marks/{name}.mrk.json").write_text(json.dumps({"markups": [markup]}))
    return read_outlines(folder / "marks")


@pytest.mark.parametrize(
    ("orientation", "view", "system"),
    [(1, AXIAL, "LPS"), (7, (0, 1, 0, 0, 0, -1), "RAS"), (2, (0.8, 0.6, 0, -0.48, 0.64, 0.6), "LPS")],
)
def test_places_in_the_patient_are_put_on_their_pixels(orientation, view, system, tmp_path):
    (tmp_path / "images").mkdir()
    corner = np.array([-40, 13, 70])
    for name, image in zip(NAMES, IMAGES, strict=True):
        stored, tags = stored_as(image, orientation, view, (0.6, 0.9), corner)
        dicom(tmp_path / f"images/{name}.dcm", stored, **tags)
    outlines = markups(tmp_path, corner + MARKS * (0.6, 0.9) @ np.reshape(view, (2, 3)), system)
    assert_allclose(pixels(outlines, tmp_path / "images"), MARKS, atol=1e-4)


def test_places_are_put_on_a_nifti_slice_but_not_on_another(tmp_path):
    (tmp_path / "images").mkdir()
    outlines = markups(tmp_path, np.dstack([MARKS * 0.5 + 7, np.full((6, 32), 30)]), "LPS")
    for z in 30, 60:
        for name, image in zip(NAMES, IMAGES, strict=True):
            nifti(tmp_path / f"images/{name}.nii", image.T, (-0.5, -0.5, 1), (-7, -7, z))
        if z == 30:
            assert_allclose(pixels(outlines, tmp_path / "images"), MARKS, atol=1e-4)
    with pytest.raises(InputError, match="does not lie in the plane"):
        pixels(outlines, tmp_path / "images")


def test_millimetres_are_not_taken_for_pixels(tmp_path):
    images, places = photographs(tmp_path, 1), np.dstack([MARKS * 0.6, np.zeros((6, 32))])
    with pytest.raises(InputError, match="is in mm, and its place among the pixels"):
        pixels(markups(tmp_path, places), images)


@pytest.mark.parametrize("titles", ["name,x (mm),y (mm)", "Label,X,Y"])
def test_lengths_go_by_the_scale_of_their_image(titles, write, tmp_path):
    (tmp_path / "images").mkdir()
    for name, image in zip(NAMES, IMAGES, strict=True):
        tifffile.imwrite(
            tmp_path / f"images/{name}.tif", image, imagej=True, resolution=(2, 2), metadata={"unit": "mm"}
        )
    rows = [f"{name}.tif,{x},{y}" for name, own in zip(NAMES, MARKS / 2, strict=True) for x, y in own]
    outlines = read_outlines(write("a.csv", "\n".join([titles, *rows])))
    assert_allclose(pixels(outlines, tmp_path / "images"), MARKS, atol=1e-6)
