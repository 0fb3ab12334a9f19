"""All the objects of an image, and objects followed through a stack."""

from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tifffile
from scipy import ndimage

from benchmarks.crowds import tally
from mdlshape import InputError, load
from mdlshape.find import Finder, fish_scenes, shoal_scenes
from mdlshape.reading.images import read_image
from tests.find.masks import coverage


@pytest.fixture(scope="module")
def shoals():
    return shoal_scenes(3, seed=1, fish=16, size=340)


@pytest.fixture(scope="module")
def crowd_finder(shoals):
    return Finder(n_copies=600).fit(*shoals)


@pytest.fixture(scope="module")
def new():
    return shoal_scenes(2, seed=2)


def labels_of(marks, size):
    return np.max([(coverage(one, size, size) > 127) * n for n, one in enumerate(marks, 1)], 0).astype(
        np.uint8
    )


def test_each_object_is_found_once(crowd_finder, new):
    findings = crowd_finder.locate(new.images, every=True)
    once, false = tally(findings, new.marks)
    assert once >= 0.95 and false <= 0.02
    labels, rows = findings.label_image(1), findings.rows_of(1)
    assert np.unique(labels).tolist() == [0, *findings.objects[rows]] == list(range(len(rows) + 1))
    assert np.mean((labels > 0) == (labels_of(new.marks[1], 512) > 0)) > 0.98
    assert findings.table.loc["1_2", ["image", "object"]].tolist() == ["1", 2]


def test_objects_that_were_not_traced_do_not_teach_it_to_miss_them(shoals, new):
    finder = Finder(n_copies=600).fit(shoals.images, [list(marks[:5]) for marks in shoals.marks])
    assert tally(finder.locate(new.images, every=True), new.marks)[0] > 0.9


def test_an_object_with_a_small_closed_part_is_found_once(shoals, new):
    def in_parts(marks):
        return [[{"side": one[:28], "snout": one[28:]} for one in image] for image in marks]

    finder = Finder(n_copies=300).fit(
        shoals.images, in_parts(shoals.marks), {"side": "fixed", "snout": "closed"}
    )
    once, false = tally(finder.locate(new.images, every=True), new.marks)
    assert once >= 0.9 and false <= 0.03


def test_label_images_train_it_and_one_image_is_enough(new):
    traced = shoal_scenes(1, seed=3, n_marks=200)
    finder = Finder(n_copies=600, n_marks=32).fit({"a": traced.images[0]}, [labels_of(traced.marks[0], 512)])
    assert -finder.score(new.images, list(shoal_scenes(2, seed=2, n_marks=200).marks)) < 1


def test_round_objects_are_found_though_their_marks_could_start_anywhere():
    def discs(seed):
        random, (y, x) = np.random.default_rng(seed), np.indices((200, 200))
        centres = np.indices((4, 4)).reshape(2, -1).T * 46 + 30 + random.uniform(-5, 5, (16, 2))
        inside = [np.hypot(x - cx, y - cy) < random.uniform(11, 15) for cx, cy in centres]
        labels = np.tensordot(np.arange(1, 17), inside, 1).astype(np.uint8)
        return ndimage.gaussian_filter(100.0 * (labels > 0), 1) + random.normal(0, 15, x.shape), labels

    finder = Finder(n_copies=300, n_marks=16).fit(*zip(discs(0), discs(1), strict=True))
    assert finder.locate([discs(2)[0]], every=True).status.tolist() == ["found"] * 16


def test_an_image_with_none_keeps_its_row_and_clicks_pick_some(crowd_finder, new, errors):
    findings = crowd_finder.locate(
        [np.zeros((99, 99)), new.images[0]], every=True, near=[None, new.marks[0, :3].mean(1)]
    )
    assert findings.names == ["0", "1_1", "1_2", "1_3"] and findings.status[0] == "absent"
    assert errors(findings.marks[1:, None], new.marks[0, :3]).min(0).max() < 1
    assert not findings.label_image(0).any()


def test_edges_cannot_find_every_object(crowd_finder, new):
    with pytest.raises(InputError, match="gradients"):
        Finder.from_model(crowd_finder.model_).locate(new.images, every=True)


@pytest.fixture(scope="module")
def film(shoals):
    """A shoal that drifts down and to the right, with a blank third frame."""
    shifts = np.arange(5)[:, None] * (7, 4)
    padded = np.pad(shoals.images[0], (0, 40), mode="median")
    frames = np.array([np.roll(padded, shift[::-1], (0, 1)) for shift in shifts])
    frames[2] = 90
    return frames, shoals.marks[0] + shifts[:, None, None]


def test_a_crowd_keeps_its_numbers_through_a_gap(crowd_finder, film, errors):
    frames, marks = film
    findings = crowd_finder.locate(frames, every=True, track=True)
    assert findings.status[findings.rows_of(2)].tolist() == ["absent"]
    rows = np.flatnonzero(findings.found)
    true = [errors(findings.marks[row], marks[findings.images[row]]).argmin() for row in rows]
    assert len(set(zip(true, findings.objects[rows], strict=True))) == len(set(true)) == 16


@pytest.mark.parametrize("clicked", [0, 3])
def test_a_clicked_object_is_followed_both_ways(crowd_finder, film, errors, tmp_path, clicked):
    frames, marks = film
    tifffile.imwrite(tmp_path / "film.tif", frames)
    findings = crowd_finder.locate(
        tmp_path, near={"film_4" if clicked else "film": marks[clicked, 5].mean(0)}
    )
    assert findings.names == [f"film_{n}" for n in range(1, 6)]
    assert findings.found.tolist() == [True, True, False, True, True]
    assert errors(findings.marks, marks[:, 5])[findings.found].max() < 1


def test_an_object_that_vanishes_is_not_replaced_by_its_neighbour(crowd_finder, shoals):
    image, marks = shoals.images[0], shoals.marks[0]
    for which in range(4):
        without = np.where(ndimage.binary_dilation(coverage(marks[which], 340, 340)), 90, image)
        assert crowd_finder.locate([image, without], marks[[which]], track=True).found.tolist() == [
            True,
            False,
        ]


def test_the_commands_train_on_a_stack_and_number_the_masks(run, film, tmp_path):
    frames, marks = film
    tifffile.imwrite(tmp_path / "film.tif", frames)
    (tmp_path / "masks").mkdir()
    labels = np.array([labels_of(own, 380) for own in marks[:2]])
    tifffile.imwrite(tmp_path / "masks" / "film.tif", labels, photometric="minisblack")
    assert (
        "On held-out images"
        in run(
            "train",
            tmp_path / "film.tif",
            tmp_path / "masks",
            "-o",
            tmp_path / "f.npz",
            "--n-copies=300",
            "--n-marks=32",
            "--objects=specimens",
        ).output
    )
    assert len(load(tmp_path / "f.npz").model_.scores_) == 32
    run("find", tmp_path / "f.npz", tmp_path / "film.tif", "--every", "--slices=4-5", "-o", tmp_path / "out")
    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    assert scores.groupby("frame").object.apply(list).to_dict() == {n: [*range(1, 17)] for n in (4, 5)}
    assert read_image(tmp_path / "out" / "masks" / "film_5.png").max() == 16


def test_search_does_not_depend_on_the_threads(finder):
    image = np.hstack(fish_scenes(3, seed=4).images)
    one, three = (copy(finder).set_params(threads=n).locate([image], every=True) for n in (1, 3))
    assert len(one) == 3
    np.testing.assert_array_equal(one.marks, three.marks)


def test_a_pixel_that_two_objects_share_goes_to_the_surer(finder, unseen):
    twice = finder.locate(unseen.images[:1], [[unseen.marks[0], unseen.marks[0] + 1]])
    for surer in 0, 1:
        labels = replace(twice, confidence=np.where(np.arange(2) == surer, 0.99, 0.9)).label_image(0)
        assert np.bincount(labels[labels > 0]).argmax() == twice.objects[surer]
