import numpy as np
import pytest
from scipy.spatial import KDTree
from skimage.draw import polygon2mask

from mdlshape import InputError, Notice, Outlines, ShapeModel, load, read_outlines
from mdlshape._core import find as core
from mdlshape.correspondence.given import given_marks
from mdlshape.find import Finder, fish_scenes
from mdlshape.find.images import halved, in_halved, search_image
from mdlshape.find.shape_prior import learn_priors
from mdlshape.find.tracings import as_tracings, corresponding
from mdlshape.find.training_set import read_training_set
from mdlshape.io import write_marks
from mdlshape.io.images import write_image
from mdlshape.reading.images.collection import Picture, as_pictures
from mdlshape.reading.images.pairing import pair
from mdlshape.reading.records import Scale
from tests.find.masks import coverage


@pytest.fixture(scope="module")
def dense():
    """The outlines of the `traced` and `unseen` scenes, with many points."""
    return fish_scenes(20, seed=1, n_marks=300).marks, fish_scenes(10, seed=2, n_marks=1000).marks


def distance_from_outlines(marks, outlines):
    return np.median(
        [KDTree(outline).query(shape)[0].mean() for shape, outline in zip(marks, outlines, strict=True)]
    )


def test_plain_outlines_are_brought_into_correspondence(traced, unseen, dense):
    outlines = [np.roll(outline, 37 * i, 0)[:: (2, -3)[i % 2]] for i, outline in enumerate(dense[0])]
    marks = Finder(n_marks=32, n_copies=300).fit(traced.images, outlines).locate(unseen.images).marks
    assert marks.shape == (10, 32, 2)
    assert distance_from_outlines(marks, dense[1]) < 0.5


def test_masks_in_give_masks_out(traced, unseen, dense):
    masks, true = ([coverage(outline, 160, 160) > 127 for outline in outlines] for outlines in dense)
    findings = Finder(n_copies=300).fit(traced.images, masks).locate(unseen.images)
    overlaps = [
        (findings.mask(i) & mask).sum() / (findings.mask(i) | mask).sum() for i, mask in enumerate(true)
    ]
    assert np.median(overlaps) > 0.95


def test_a_mask_has_the_polygons_area_and_middle():
    covered = coverage(np.array([[2.5, 3.5], [12.5, 3.5], [12.5, 30.0], [2.5, 30.0]]), 9, 20) > 127
    np.testing.assert_array_equal(covered, np.pad(np.ones((5, 10), bool), ((4, 0), (3, 7))))
    assert not coverage(np.array([[-9.0, -9], [-3, -9], [-3, -3]]), 9, 20).any()


def test_equally_many_points_are_marks_only_if_they_are_in_step(traced):
    kept = corresponding(Outlines.from_arrays(traced.marks), "closed", 16, None, 1)
    np.testing.assert_array_equal(kept.marks, traced.marks)
    rolled = Outlines.from_arrays(np.roll(shape, 5 * i, 0) for i, shape in enumerate(traced.marks))
    with pytest.warns(Notice, match="new marks"):
        assert corresponding(rolled, "closed", 16, None, 1).parts.mark_count == 16


def test_an_object_that_differs_only_in_hue_is_found(traced, unseen, errors):
    def tinted(images):
        return np.stack([images, 255 - images, np.full_like(images, 99)], -1)

    finder = Finder(n_copies=300).fit(tinted(traced.images), traced.marks)
    assert np.median(errors(finder.locate(tinted(unseen.images)).marks, unseen.marks)) < 0.5


def test_large_images_are_reduced_without_moving_the_marks():
    large = fish_scenes(3, size=1400)
    finder = Finder(n_copies=200).fit(*large)
    assert abs(np.mean(finder.predict(large.images) - large.marks, axis=(0, 1))).max() < 0.7
    traced = read_training_set(as_pictures(large.images), given_marks(large.marks, "closed"))
    assert traced.views[0].zoom == 0.5
    np.testing.assert_allclose(2 * traced.shapes[0] + 0.5 + 0.5j, traced.marks[0])


def test_threads_do_not_change_the_result_and_the_seed_does(traced, unseen):
    def marks(**options):
        return (
            Finder(n_copies=60, **options)
            .fit(traced.images[:4], traced.marks[:4])
            .locate(unseen.images[:3])
            .marks
        )

    one = marks(threads=1)
    np.testing.assert_array_equal(one, marks(threads=3))
    assert not np.array_equal(one, marks(random_state=1))


def test_two_copies_of_one_image_are_enough_to_find_it_again(traced, errors):
    finder = Finder(n_copies=100).fit(traced.images[[0, 0]], traced.marks[[0, 0]])
    assert errors(finder.predict(traced.images[:1]), traced.marks[:1]) < 0.5


def test_the_edge_based_objective_is_given_a_detector(traced, unseen, errors):
    edges = Finder("edges", n_copies=300).fit(*traced)
    assert np.median(errors(edges.locate(unseen.images).marks, unseen.marks)) < 0.5


def test_model_trees_find_it_too(traced, unseen, errors):
    trees = Finder("learned", n_copies=300).fit(*traced)
    assert np.median(errors(trees.predict(unseen.images), unseen.marks)) < 0.3 and trees.validation_ is None
    shifts = np.array([0, 3, 6, 9])[:, None, None] * (0.6, 0.8)
    assert (np.diff(trees.cost(unseen.images[0], unseen.marks[0] + shifts).mean(1)) > 0).all()


def test_the_prior_widens_to_as_much_as_unseen_shapes_need(traced):
    def unexplained(noise):
        marks = traced.marks + np.random.default_rng(0).normal(0, noise * 25, traced.marks.shape)
        result = ShapeModel.from_marks(marks, "closed").correspondence_
        return learn_priors(result.aligned, result.parts)[0].leftover[25]

    assert unexplained(0) < 1e-5
    assert 0.1 < unexplained(0.02) / 0.02**2 < 1


@pytest.mark.parametrize(
    ("names", "expected"), [(["a12", "a1"], [2, 0]), (["a1_mask", "Mask-A1_left", "a12.png"], [0, 1, 2])]
)
def test_outlines_go_with_the_image_of_their_name(traced, names, expected):
    pictures = as_pictures(["a1.png", "a1_left.png", "a12.png"])
    assert pair(pictures, Outlines.from_arrays(traced.marks[: len(names)], names)) == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda images, marks: Finder().fit(images[:1], marks[:1]), "at least 2"),
        (lambda images, marks: Finder().fit(images, marks[:5]), "20 images and 5 outlines"),
        (lambda images, marks: Finder().fit(images, marks + 500), "outline '0' does not fit"),
        (lambda images, marks: Finder().fit(images, marks / 160), "in the pixels"),
        (
            lambda images, marks: Finder().fit({"a": images[0]}, {"a": marks[0], "b": marks[1]}),
            "named like 'b'",
        ),
        (
            lambda images, marks: Finder().fit(
                images[:3], [marks[0], marks[1, 1:], marks[2]], corresponds=True
            ),
            "31 marks",
        ),
        (lambda images, marks: Finder().fit(images, marks[:, ::16], "fixed"), "number of marks"),
        (lambda images, marks: Finder(n_trees=9).fit(images, marks), "n_trees"),
        (lambda images, marks: Finder("corners").fit(images, marks), "objective"),
        (lambda images, marks: Finder().predict(images), "not been trained"),
        (lambda images, marks: Finder.from_model(ShapeModel()), "fitted ShapeModel"),
    ],
)
def test_bad_input_is_named(traced, call, message):
    with pytest.raises(InputError, match=message):
        call(*traced)


def test_tps_specimens_go_with_their_images_whatever_their_ids(tmp_path):
    specimens = (f"LM=3\n0 0\n9 0\n0 9\nIMAGE={image}.jpg\nID={i}\n" for image, i in (("2", 1), ("1", 2)))
    (tmp_path / "traced.tps").write_text("".join(specimens))
    assert pair(as_pictures(["1.jpg", "2.jpg", "3.jpg"]), as_tracings(tmp_path / "traced.tps")) == [1, 0]


def test_a_column_names_each_tracings_image(traced):
    outlines = Outlines.from_arrays(
        traced.marks[:2], ["a", "b"], facts={"image": np.array(["b.png", "c.png"])}
    )
    assert pair(as_pictures(["a.png", "b.png", "c.png"]), outlines) == [1, 2]


def test_numbered_files_are_names_so_untraced_images_are_passed_over(traced, tmp_path):
    write_marks(tmp_path / "traced.csv", traced.marks[:2])
    assert pair(as_pictures(["2.png", "1.png", "0.png"]), as_tracings(tmp_path / "traced.csv")) == [2, 1]


def test_the_scale_of_a_tps_file_is_undone(traced, tmp_path):
    images, marks, path = traced.images[:4], traced.marks[:4], tmp_path / "marks.tps"
    write_marks(path, marks, y_down=True, image_heights=[len(image) for image in images])
    path.write_text(path.read_text().replace("SCALE=1", "SCALE=0.5"))
    finder = Finder("edges").fit(images, read_outlines(path), "closed")
    np.testing.assert_allclose(finder.model_.correspondence_.marks, marks)


@pytest.mark.parametrize("kind", [".csv", ".png"])
def test_tracings_whose_names_match_no_image_are_refused_unless_told(run, traced, tmp_path, kind):
    for name, image, marks in zip("abc", traced.images, traced.marks, strict=False):
        write_image(tmp_path / "photos" / f"img_{name}.png", image)
        if kind == ".png":
            write_image(tmp_path / "traced" / f"t_{name}.png", polygon2mask(image.shape, marks[:, ::-1]))
    if kind == ".csv":
        write_marks(tmp_path / "traced" / "all.csv", traced.marks[:3], ["t_a", "t_b", "t_c"])
    line = ["train", tmp_path / "photos", tmp_path / "traced", "-o", tmp_path / "f.npz", "--n-copies", 8]
    assert "no image is named like 't_a', 't_b', 't_c'" in run(*line).output
    assert "from 3 tracings" in run(*line, "--in-order").output


def test_a_side_without_names_goes_in_order(traced, tmp_path):
    np.save(tmp_path / "traced.npy", traced.marks[:3])
    with pytest.warns(Notice, match="paired in order"):
        assert pair(as_pictures(["a.png", "b.png", "c.png"]), as_tracings(tmp_path / "traced.npy")) == [
            0,
            1,
            2,
        ]
    assert pair(as_pictures(traced.images[:2]), Outlines.from_arrays(traced.marks[:2], "xy")) == [0, 1]
    assert pair(
        as_pictures(["a-1.png", "a_1.png"]), Outlines.from_arrays(traced.marks[:2], ["a_1", "a-1"])
    ) == [1, 0]


def test_masks_of_another_size_than_their_images_are_refused(finder, traced):
    masks = [polygon2mask((160, 160), marks[:, ::-1]) for marks in traced.marks[:3]]
    doubled = [np.kron(image, np.ones((2, 2))) for image in traced.images[:3]]
    with pytest.raises(InputError, match="160 pixels high, but image '0' is 320"):
        Finder().fit(doubled, masks)
    with pytest.raises(InputError, match="160 pixels wide, but image '0' is 320"):
        Finder().fit([image[::2] for image in doubled], masks)
    with pytest.raises(InputError, match="160 pixels high, but image '0' is 320"):
        finder.locate(doubled, Outlines.from_arrays(traced.marks[:3], image_heights=np.full(3, 160.0)))


def test_train_takes_landmarks(run, traced, tmp_path):
    for i, image in enumerate(traced.images[:3]):
        write_image(tmp_path / "photos" / f"{i}.png", image)
    write_marks(tmp_path / "marks.csv", traced.marks[:3])
    saved = tmp_path / "f.npz"
    run("train", tmp_path / "photos", tmp_path / "marks.csv", "-o", saved, "--ends=points", "--n-copies=8")
    assert load(saved).model_.parts_.ends_as_given == "points"


def test_an_estimated_mark_gives_its_patch_no_examples(traced):
    shape, image = traced.marks[0] @ [1, 1j], core.Pyramid(traced.images[0])
    patches = core.Patches(
        0.05, np.array([0, 9], np.int32), np.outer(shape - shape.mean(), [1, 1]).astype("c8")
    )
    example = core.Example(image, shape, np.arange(32) != 9, 0)
    seen, unseen, _ = np.split(core.sum_moments(patches, [example], 1, 8, 0, 1, None), 3)
    assert seen.any() and not unseen.any()


def test_the_priors_that_are_tried_on_each_fold_have_not_seen_it(traced, monkeypatch):
    def spy(aligned, parts, subsets):
        seen.extend(subset.tolist() for subset in subsets)
        return learn_priors(aligned, parts, subsets)

    seen = []
    monkeypatch.setattr("mdlshape.find.gradients.training.learn_priors", spy)
    Finder(n_copies=8).fit(*fish_scenes(4, size=48, n_marks=8))
    assert seen == [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2], [0, 1, 2, 3]]


def test_halving_a_view_and_squaring_its_pixels_keep_points_on_what_they_show():
    ramps = np.indices((64, 64), np.float32)[::-1].transpose(1, 2, 0)
    image = search_image(Picture("ramps", ramps), ramps, Scale(3, 1, None), np.array([1.0, 0]), np.nan)
    assert image.to_pixels(np.array([90 + 20j]))[0] == pytest.approx(image.view().grey[20, 90] + 20j)
    assert image.from_pixels(image.to_pixels(np.array([90 + 20j]))) == pytest.approx(90 + 20j)
    assert halved(image.view()).grey[10, int(in_halved(90.5).real)] == pytest.approx(ramps[0, 30, 0] - 1 / 6)
