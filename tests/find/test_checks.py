"""What training makes of tracings that are wrong, and of masks among the images."""

import shutil

import numpy as np
import pytest

from mdlshape import InputError, Notice, Outlines, load, read_outlines
from mdlshape.find import Finder, Validation, fish_scenes
from mdlshape.find.overlays import STATUS_COLOURS
from mdlshape.io import write_marks
from mdlshape.io.images import read_image, write_image
from tests.find.masks import coverage

QUICK = ["--n-copies=100", "--n-marks=16"]


@pytest.fixture
def cells(traced, tmp_path):
    """Images beside their masks, as Cellpose keeps them, and one image that has none."""
    for i, (image, marks) in enumerate(zip(traced.images[:6], traced.marks, strict=False)):
        write_image(tmp_path / "cells" / f"cell_{i}.png", image)
        if i < 5:
            write_image(tmp_path / "cells" / f"cell_{i}_masks.png", coverage(marks, 160, 160) > 127)
    return tmp_path / "cells"


@pytest.mark.parametrize("tracings", [".", "*_masks.png", "../copies"])
def test_a_mask_is_never_its_own_image(run, cells, tracings):
    shutil.copytree(cells, cells.parent / "copies", ignore=shutil.ignore_patterns("cell_?.png"))
    result = run("train", cells, cells / tracings, "-o", cells.parent / "f.npz", *QUICK)
    assert "from 5 tracings" in result.output
    assert load(cells.parent / "f.npz").locate([cells / "cell_5.png"]).found.all()
    # The sheet shows the mottled ground of the images, and not the black of the masks.
    assert np.median(read_image(cells.parent / "f.tracings.jpg")[40:200, :240]) > 40


def test_masks_alone_are_refused(cells):
    with pytest.raises(InputError, match="are the masks themselves"):
        Finder().fit(str(cells / "*_masks.png"), str(cells / "*_masks.png"))


def test_tracings_that_lie_off_their_objects_are_named_and_no_fit_is_trusted():
    images, marks = fish_scenes(8, seed=3, size=96)
    images, off = np.pad(images, ((0, 0), (0, 0), (0, 100)), constant_values=90), [0, 2, 3, 5, 7]
    marks[off] += (100, 0)
    with pytest.warns(
        Notice, match="check 5 of the 8 tracings.*'0', '2', '3', '5', '7', the image does not show"
    ):
        finder = Finder(n_copies=300).fit(images, marks)
    assert "Correct those tracings" in str(finder.validation_) and "should help" not in str(
        finder.validation_
    )
    assert "found" not in finder.locate(images).status
    tiles = finder.tracings_sheet().reshape(2, 276, 6, 240, 3).swapaxes(1, 2).reshape(12, -1, 3)[:8]
    yellow = tuple(bytes.fromhex(STATUS_COLOURS["doubtful"][1:]))
    assert (tiles == yellow).all(2).any(1).tolist() == [True] * 5 + [False] * 3


def test_swapped_landmarks_are_named(traced):
    marks = traced.marks[:, ::4].copy()
    marks[6, [1, 7]] = marks[6, [7, 1]]
    with pytest.warns(Notice, match="check 1 of the 20"):
        finder = Finder(n_copies=300).fit(
            traced.images, Outlines.from_arrays(marks, point_names=list("abcdefgh"))
        )
    assert finder.odd_tracings_["6"].startswith(("the mark 'b' lies", "the mark 'h' lies"))
    assert finder.validation_.is_sound


def test_good_tracings_are_not_odd(finder):
    assert not finder.odd_tracings_ and finder.validation_.is_sound


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_spots_that_move_independently_cannot_be_learned():
    random, (y, x) = np.random.default_rng(0), np.indices((96, 96))
    marks = random.uniform(12, 84, (12, 6, 2))
    images = [sum(np.exp(-((x - a) ** 2 + (y - b) ** 2) / 8) for a, b in own) for own in marks]
    finder = Finder(n_copies=100).fit(images, marks, "points")
    assert (
        "cannot be learned" in str(finder.validation_) and "found" not in finder.locate(images, marks).status
    )


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ({"error": 3, "seen_error": 2}, "should help"),
        ({"error": 2.2, "seen_error": 2}, "will not bring"),
        ({"error": 30, "seen_error": 20}, "cannot be learned"),
        ({"error": 9, "seen_error": 4}, "hardly closer"),
        ({"error": 3, "odd_share": 0.1}, "odd tracings first"),
        ({"search_share": 0.5}, "give hints"),
        ({"recall": 0.8, "precision": 0.9, "traced_share": 1}, "80% of the held-out ones (recall), and 90%"),
        ({"recall": 0.8, "precision": 0.9, "traced_share": 0.3}, "is an estimate"),
    ],
)
def test_the_advice_follows_from_the_figures(figures, words):
    assert words in str(Validation(2, 2, 1, 6, radius=100)._replace(**figures))


@pytest.mark.parametrize("by_column", [False, True])
def test_a_tracing_whose_image_is_absent_obeys_skip_bad(run, traced, tmp_path, by_column):
    for name, image in zip("abc", traced.images, strict=False):
        write_image(tmp_path / "photos" / f"{name}.png", image)
    write_marks(
        path := tmp_path / "marks.tps", traced.marks[:4], list("abcd"), y_down=True, image_heights=[160] * 4
    )
    if by_column:
        path.write_text(
            "".join(
                f"{line}\n" if line[:3] != "ID=" else f"IMAGE={line[3:]}.png\n{line}\n"
                for line in path.read_text().splitlines()
            )
        )
    assert ("image" in read_outlines(path).facts) or not by_column
    line = ["train", tmp_path / "photos", path, "-o", tmp_path / "f.npz", "--n-copies=30"]
    refused, skipped = run(*line), run(*line, "--skip-bad")
    assert refused.exit_code == 1 and "--skip-bad" in refused.output
    assert "have no image: 'd" in skipped.output and "from 3 tracings" in skipped.output
