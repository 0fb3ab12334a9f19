import numpy as np
import pandas as pd
import pytest

import mdlshape
from mdlshape.find import Finder, fish_scenes
from mdlshape.io import write_marks
from mdlshape.io.images import read_image, write_image
from mdlshape.plot.finding import overlay
from mdlshape.plot.style import new_figure


@pytest.fixture
def folder(tmp_path, finder, unseen):
    """A saved finder, and `new/` with two fish, an image of none and a damaged file."""
    finder.save(tmp_path / "finder.npz")
    write_image(tmp_path / "new" / "=a.png", unseen.images[0])
    write_image(tmp_path / "new" / "b.tif", unseen.images[1] * np.uint16(200))
    write_image(tmp_path / "new" / "empty.png", fish_scenes(1, empty=True).images[0])
    (tmp_path / "new" / "torn.png").write_bytes(b"\x89PNG")
    return tmp_path


def test_find_does_the_rest_and_names_what_it_could_not(run, folder, unseen, errors):
    result = run("find", folder / "finder.npz", folder / "new", "-o", folder / "out")
    assert result.exit_code == 0
    assert "torn.png" in result.stderr and "No object in: 'empty'" in result.stdout
    scores = pd.read_csv(folder / "out" / "scores.csv")
    assert list(scores.name) == ["'=a", "b", "empty", "torn"]
    assert list(scores.status) == ["found", "found", "absent", "unreadable"]
    marks = mdlshape.read_outlines(folder / "out" / "marks.csv")
    assert marks.names == ["=a", "b"] and errors(np.array(list(marks)), unseen.marks[:2]).max() < 1
    assert read_image(folder / "out" / "masks" / "b.png").any()
    assert not read_image(folder / "out" / "masks" / "empty.png").any()
    assert read_image(folder / "out" / "overlays" / "b.jpg").shape == (480, 480, 3)


@pytest.mark.parametrize(("kind", "file"), [("tps", "marks.tps"), ("imagej", "marks_RoiSet.zip")])
def test_found_marks_serve_as_starts_for_a_model_alone(run, folder, finder, unseen, errors, kind, file):
    run("find", folder / "finder.npz", folder / "new", "-o", folder / "out", "--format", kind, "--no-masks")
    assert not (folder / "out" / "masks").exists()
    finder.model_.save(folder / "model.npz")
    run(
        "find",
        folder / "model.npz",
        folder / "new" / "[=b]*",
        "-o",
        folder / "again",
        "--start",
        folder / "out" / file,
    )
    assert errors(mdlshape.read_outlines(folder / "again" / "marks.csv")[0], unseen.marks[0]) < 1.5


def test_train_pairs_by_name_and_passes_over_damaged_and_untraced_images(
    run, tmp_path, traced, unseen, errors
):
    for i, image in enumerate(traced.images):
        write_image(tmp_path / "images" / f"fish{i}.png", image)
    (tmp_path / "images" / "fish3.png").write_bytes(b"")
    write_marks(
        tmp_path / "marks.csv", traced.marks[:1:-1], [f"fish{i}" for i in range(19, 1, -1)], closed=True
    )
    result = run(
        "train", tmp_path / "images", tmp_path / "marks.csv", "-o", tmp_path / "f.npz", "--n-copies", 300
    )
    assert "fish3.png" in result.stderr and "32 marks from 17 tracings" in result.stdout
    assert (
        np.median(errors(mdlshape.load(tmp_path / "f.npz").locate(unseen.images).marks, unseen.marks)) < 0.5
    )


def test_nothing_is_written_if_no_image_can_be_read(run, folder):
    result = run("find", folder / "finder.npz", folder / "new" / "torn.png", "-o", folder / "out")
    assert result.exit_code == 1 and "torn.png" in result.stderr
    assert not (folder / "out").exists()


def test_a_name_cannot_lead_out_of_the_folder(finder, unseen, tmp_path):
    with pytest.raises(mdlshape.InputError, match="cannot be a file's"):
        finder.locate({"../../up": unseen.images[0]}).write(tmp_path / "out")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_tps_file_names_each_objects_image_and_trains_again(finder, unseen, tmp_path):
    write_image(path := tmp_path / "pair.png", np.hstack(unseen.images[:2]))
    finder.locate([path], every=True).write(tmp_path / "out", "tps", masks=False, overlays=False)
    assert (tmp_path / "out" / "marks.tps").read_text().count("IMAGE=pair.png") == 2
    assert len(Finder(n_copies=8).fit([path], tmp_path / "out" / "marks.tps").model_.scores_) == 2


def test_the_overlay_draws_the_marks_on_the_given_axes(finder, unseen):
    findings, ax = finder.locate({"$a_$": unseen.images[0]}), new_figure(3, 3).add_subplot()
    assert overlay(findings, ax=ax) is ax
    ax.figure.draw_without_rendering()
    np.testing.assert_array_equal(ax.collections[-1].get_offsets(), findings.marks[0])
    assert ax.yaxis_inverted() and "found" in ax.get_title()


def test_folders_tell_images_of_one_name_apart_and_are_their_labels(run, folder, unseen):
    for group, image in zip(("wild", "farmed"), unseen.images, strict=False):
        write_image(folder / "groups" / group / "1.png", image)
    assert run("find", folder / "finder.npz", folder / "groups", "-o", folder / "out").exit_code == 0
    assert (folder / "out" / "masks" / "wild" / "1.png").exists()
    assert '"farmed/1","farmed","found"' in (folder / "out" / "scores.csv").read_text()
    assert mdlshape.read_outlines(folder / "out" / "marks.csv").labels == ["farmed", "wild"]
