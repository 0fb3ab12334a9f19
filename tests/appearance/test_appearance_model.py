import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from mdlshape import AppearanceModel, InputError, Notice, Outlines, ShapeModel, load
from mdlshape.appearance import textures
from mdlshape.correspondence.flags import Flag
from tests.appearance.discs import CIRCLE, SIDE, bump, discs, fitted, pattern, places

AMOUNTS = np.random.default_rng(1).normal(0, 20, 30)
IMAGES, SPECIMENS = discs([lambda z, a=a: pattern(z) + a * bump(z) for a in AMOUNTS])


@pytest.fixture(scope="module")
def model():
    return fitted(IMAGES, SPECIMENS)


def likeness(a, b):
    return abs(np.corrcoef(np.ravel(a), np.ravel(b))[0, 1])


def test_a_planted_mode_of_texture_is_recovered(model):
    z, mask = places(model), model.mask_
    assert likeness(model.texture_scores_[:, 0], AMOUNTS) > 0.999
    assert likeness((model.texture_images([100]) - model.mean_image_)[mask], bump(z)[mask]) > 0.99
    assert_allclose(model.mean_image_[mask], (pattern(z) + AMOUNTS.mean() * bump(z))[mask], atol=1.5)
    assert abs(z.flat[np.nanargmax(model.variance_image_)] - (0.4 + 0.2j)) < 0.1
    assert_array_equal(np.isfinite(model.mean_image_), mask)


def test_a_planted_mode_of_hue_is_recovered_and_vanishes_in_grey():
    paints = [lambda z, a=a: pattern(z)[..., None] + a * bump(z)[..., None] * [1, 0, -1] for a in AMOUNTS]
    images, specimens = discs(paints)
    colour, grey = fitted(images, specimens), fitted(images, specimens, grey=True)
    assert colour.inverse_transform(colour.scores_[:2]).shape == (2, *colour.mask_.shape, 3)
    assert likeness(colour.texture_scores_[:, 0], AMOUNTS) > 0.999
    assert grey.mean_image_.ndim == 2 and np.nanmax(grey.variance_image_) < 1


def test_a_combined_mode_joins_shape_and_texture_that_go_together():
    images, specimens = discs([lambda z, a=a: pattern(z) + a * bump(z) for a in AMOUNTS])
    stretch = np.argsort(np.argsort(ShapeModel.from_marks(specimens, "closed").scores_[:, 0]))
    images, specimens = discs([lambda z, a=a: pattern(z) + a * bump(z) for a in np.sort(AMOUNTS)[stretch]])
    model = fitted(images, specimens)
    for scores in model.texture_scores_, model.shape_model_.scores_:
        assert likeness(model.scores_[:, 0], scores[:, 0]) > 0.95


def test_exposure_and_bit_depth_do_not_matter(model):
    rng = np.random.default_rng(0)
    relit = [(image * rng.uniform(20, 200) + rng.uniform(0, 9000)).astype(np.uint16) for image in IMAGES]
    assert_allclose(fitted(relit, SPECIMENS).scores_[:, :3], model.scores_[:, :3], atol=2e-3)
    assert_allclose(model.transform(relit, SPECIMENS), model.scores_, atol=2e-3)


def test_without_normalising_brightness_is_a_mode():
    model = fitted(*discs([lambda z, a=a: pattern(z) + a for a in AMOUNTS]), normalise=False)
    assert likeness(model.texture_scores_[:, 0], AMOUNTS) > 0.9999


def test_drawn_images_look_like_their_specimens_and_score_alike(model):
    drawn, marks = model.inverse_transform(model.scores_[:4]), model.marks_of(model.scores_[:4])
    for (_, again), (_, first) in zip(
        model.shape_free(np.nan_to_num(drawn), marks), model.shape_free(IMAGES), strict=False
    ):
        assert np.nanmean(abs(again - first)) < 0.7
    assert_allclose(model.transform(np.nan_to_num(drawn), marks)[:, :3], model.scores_[:4, :3], atol=0.03)


@pytest.mark.parametrize("frame", ["y up", "scaled", "mirrored"])
def test_the_frame_of_the_coordinates_does_not_matter(model, frame):
    images, points, known = IMAGES, np.array(SPECIMENS), {"y_down": True}
    if frame == "y up":
        points, known = points * (1, -1) + (0, SIDE - 1), {"y_down": False}
    elif frame == "scaled":
        points, known = points * 0.01, known | {"scales": np.full((30, 2), 0.01)}
    else:
        images, points = [image[:, ::-1] for image in IMAGES], points * (-1, 1) + (SIDE - 1, 0)
    other = fitted(images, Outlines.from_arrays(points, **known))
    assert likeness(other.texture_scores_[:, 0], model.texture_scores_[:, 0]) > 0.9999
    if frame != "mirrored":
        assert_allclose(other.mean_marks_, model.mean_marks_, atol=1e-6)


def with_noise_where(outside):
    rng = np.random.default_rng(0)
    return [lambda z: np.where(outside(z), rng.normal(0, 500, z.shape), pattern(z))] * 12


def test_holes_and_the_background_are_left_out():
    parts = {"wall": CIRCLE, "hole": 0.5 * CIRCLE, "core": 0.25 * CIRCLE}
    paints = with_noise_where(lambda z: (abs(z) > 1.02) | (abs(abs(z) - 0.37) < 0.1))
    model = fitted(*discs(paints, parts, side=128))
    radii = abs(places(model))
    assert model.mask_[(radii < 0.18) | (abs(radii - 0.75) < 0.15)].all()
    assert np.nanmax(model.variance_image_) < 5


def test_an_inner_part_is_a_hole_unless_told_otherwise():
    images, specimens = discs([pattern] * 5, {"cell": CIRCLE, "nucleus": 0.4 * CIRCLE})
    with pytest.warns(Notice, match="'nucleus' lies within 'cell'"):
        hollow = fitted(images, specimens)
    solid = fitted(images, specimens, holes=[])
    assert not hollow.mask_[abs(places(hollow)) < 0.35].any()
    assert solid.mask_[abs(places(solid)) < 0.8].all()


def test_parts_that_lie_apart_or_overlap_are_all_modelled():
    parts = {"a": 0.4 * CIRCLE - 0.6, "b": 0.3 * CIRCLE + 0.3, "c": 0.3 * CIRCLE + 0.6}
    model = fitted(*discs([pattern] * 5, parts, side=128))
    z = places(model, parts["a"])
    assert model.mask_[(abs(z + 0.6) < 0.3) | (abs(z - 0.3) < 0.2) | (abs(z - 0.6) < 0.2)].all()
    assert not model.mask_[abs(z.real + 0.1) < 0.09].any()


def test_a_narrow_slit_between_few_marks_stays_open():
    slit = np.array(
        [-1 - 1j, 1 - 1j, 1 - 0.04j, 0.1 - 0.04j, -0.8 - 0.04j, -0.8 + 0.04j, 1 + 0.04j, 1 + 1j, -1 + 1j]
    )
    paints = with_noise_where(lambda z: (abs(z.imag) < 0.02) & (z.real > -0.55))
    model = fitted(*discs(paints, {"jaws": 0.8 * slit}, side=256))
    assert np.nanmax(model.variance_image_) < 5
    assert model.mask_[abs(places(model, 0.8 * slit) - 0.5 - 0.1j) < 0.03].all()


@pytest.mark.parametrize("eye", [{}, {"eye": 0.1 * CIRCLE}])
def test_landmarks_span_their_hull_though_one_is_missing(eye):
    images, specimens = discs([pattern] * 10, {"tips": CIRCLE[::3]} | eye)
    specimens[2]["tips"][3] = np.nan
    with pytest.warns(Notice, match="estimated"):
        model = fitted(images, specimens, {"tips": "points"} | dict.fromkeys(eye, "closed"))
    assert model.mask_[abs(places(model, CIRCLE[::3])) < 0.8].all()
    assert np.nanmax(model.variance_image_) < 5


def test_a_part_that_is_missing_may_lie_beyond_the_image():
    images, specimens = discs([pattern] * 8, {"a": 0.3 * CIRCLE - 0.6, "b": 0.3 * CIRCLE + 0.6})
    images[3], specimens[3] = images[3][:, :30], {"a": specimens[3]["a"]}
    with pytest.warns(Notice, match="estimated"), pytest.warns(Notice, match="beyond it, for '3'"):
        assert np.isfinite(fitted(images, specimens).scores_).all()


def test_large_images_are_averaged_down():
    model = fitted(*discs([pattern] * 8, noise=10, side=400), n_pixels=1000, normalise=False)
    assert np.nanmean(model.variance_image_) < 100 / 30


@pytest.mark.parametrize("paint", [pattern, lambda z: 0 * z.real + 7, lambda z: 0 * z.real])
def test_copies_have_no_variance_and_finite_scores(paint):
    images, specimens = discs([paint], noise=0)
    model = fitted(images * 6, specimens * 6)
    assert not model.texture_variance_.any()
    assert_allclose(model.transform(images, specimens), 0, atol=1e-6)
    assert_allclose(model.inverse_transform([0])[model.mask_], model.mean_image_[model.mask_], atol=1e-3)


def test_counts_and_shares_of_modes():
    model = fitted(IMAGES, SPECIMENS, n_modes=2, n_texture_modes=0.5)
    assert model.scores_.shape == (30, 2) and model.texture_scores_.shape == (30, 1)


def test_a_table_on_disk_in_many_blocks_gives_the_same_model(model, monkeypatch):
    monkeypatch.setattr(textures, "_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(textures, "_VALUES_IN_BLOCK", 5000)
    assert_allclose(fitted(IMAGES, SPECIMENS).scores_, model.scores_, atol=1e-5)
    monkeypatch.setattr(textures, "_MOST_PAIRED", 12)
    assert likeness(fitted(IMAGES, SPECIMENS).texture_scores_[:, 0], AMOUNTS) > 0.999


def test_rows_beyond_those_that_are_paired_have_their_say(monkeypatch):
    random, kept = np.random.default_rng(0), np.arange(400) > 0
    table = random.normal(size=(400, 6)) * [9, 7, 5, 3, 2, 1] @ random.normal(size=(6, 90))
    table += random.normal(0, 0.3, table.shape)
    table[0] += 1000
    exact = np.linalg.eigvalsh(np.cov(table[kept].T))[::-1][:6]
    monkeypatch.setattr(textures, "_MOST_PAIRED", 20)
    modes, _, scores = textures.principal_components(lambda: [(slice(None), table.copy())], kept, 6)
    assert_allclose(modes.variances, exact, rtol=1e-4)
    assert_allclose(modes.components @ modes.components.T, np.eye(6), atol=1e-5)
    assert_allclose(scores, modes.scores(table), atol=2e-2)


def test_memory_does_not_grow_with_the_files(tmp_path, monkeypatch):
    monkeypatch.setattr(textures, "_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(textures, "_VALUES_IN_BLOCK", 50_000)
    (image,), (specimen,) = discs([pattern], side=400)
    Image.fromarray(image.astype(np.uint8)).save(file := tmp_path / "disc.png")
    peaks = []
    for count in 10, 10, 60:
        tracemalloc.start()
        fitted({str(k): file for k in range(count)}, [specimen] * count, n_texture_modes=3)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_saving_keeps_the_specimens_apart(tmp_path):
    names = [f"patient{k}" for k in range(30)]
    model = AppearanceModel(n_marks=16).fit(IMAGES, dict(zip(names, SPECIMENS, strict=True)))
    model.save(path := tmp_path / "m.npz")
    assert b"patient" not in path.read_bytes()
    assert_array_equal(load(path).scores_, model.scores_)
    assert load(path).get_params() == model.get_params() | {"ends": "closed"}
    (tmp_path / "m.specimens.npz").unlink()
    alone = load(path)
    assert_array_equal(alone.transform(IMAGES[:3], SPECIMENS[:3]), model.transform(IMAGES[:3], SPECIMENS[:3]))
    assert_array_equal(alone.inverse_transform([1.0]), model.inverse_transform([1.0]))
    with pytest.raises(InputError, match="loaded without them"):
        next(alone.shape_free(IMAGES))


def test_a_file_with_any_array_cut_short_is_refused(model, tmp_path):
    model.save(tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz") as file:
        arrays = dict(file)
    for name in (name for name in arrays if name.startswith("arrays/texture")):
        np.savez(tmp_path / "cut.npz", **arrays | {name: arrays[name][: len(arrays[name]) // 2 - 1]})
        with pytest.raises(InputError, match="cannot load"):
            load(tmp_path / "cut.npz")


def test_it_works_in_scikit_learn(model):
    pipeline = make_pipeline(AppearanceModel(n_marks=16, n_texture_modes=1), LinearRegression())
    assert cross_val_score(pipeline, list(zip(IMAGES, SPECIMENS, strict=True)), AMOUNTS, cv=2).min() > 0.9
    table = clone(model).set_output(transform="pandas").fit_transform(IMAGES, model.shape_model_)
    assert table.columns[0] == "AC1"
    assert_array_equal(
        pickle.loads(pickle.dumps(model)).transform(IMAGES, SPECIMENS), model.transform(IMAGES, SPECIMENS)
    )


def test_progress_rises_to_one():
    AppearanceModel(n_marks=16).fit(IMAGES, SPECIMENS, progress=(fractions := []).append)
    assert fractions == sorted(fractions) and fractions[-1] == 1 and len(fractions) > 30


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda image: "absent.png", {}, "absent.png"),
        (lambda image: np.dstack([image] * 3), {}, "in colour"),
        (lambda image: image[:20, :20], {}, "does not fit"),
        (lambda image: np.where(np.eye(SIDE), np.nan, image), {}, "NaN"),
        (lambda image: image * 1e300, {}, "too large"),
        (lambda image: image.astype(np.uint8), {"normalise": False}, "holds uint8"),
    ],
)
def test_a_bad_image_is_named_by_its_specimen(spoil, options, cause):
    images = {f"disc{k}": spoil(image) if k == 4 else image for k, image in enumerate(IMAGES)}
    with pytest.raises(InputError, match=f"'disc4'.*{cause}"):
        fitted(images, dict(zip(images, SPECIMENS, strict=True)), **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: model.transform(IMAGES), "give the specimens"),
        (
            lambda model: model.transform([np.dstack([IMAGES[0]] * 3)], SPECIMENS[:1]),
            "model's images are grey",
        ),
        (lambda model: model.inverse_transform(np.zeros(99)), "at most"),
        (lambda model: AppearanceModel().transform(IMAGES, SPECIMENS), "expected a fitted"),
        (lambda model: fitted(IMAGES[1:], SPECIMENS), "29 images"),
        (lambda model: fitted(IMAGES, SPECIMENS, n_pixels=3), "n_pixels"),
        (lambda model: fitted(IMAGES, SPECIMENS, holes=["eye"]), "'eye'"),
        (lambda model: fitted(IMAGES, SPECIMENS, holes=["outline"]), "nothing is left"),
        (lambda model: fitted(IMAGES, [own * (1, 1e-5) + (0, 9) for own in SPECIMENS]), "too thin"),
        (lambda model: fitted(IMAGES, [own[:2] for own in SPECIMENS], "points"), "one line"),
    ],
)
def test_bad_requests_are_refused(model, call, cause):
    with pytest.raises(InputError, match=cause):
        call(model)


def test_a_specimen_that_is_left_out_has_no_say_in_the_texture():
    result = ShapeModel.from_marks(SPECIMENS, "closed").correspondence_
    result = replace(result, flags=np.where(np.arange(30) == 4, Flag.LEFT_OUT, 0).astype(np.int32))
    spoilt = [255 - image if row == 4 else image for row, image in enumerate(IMAGES)]
    first, second = (AppearanceModel(n_pixels=300).fit(images, result) for images in (IMAGES, spoilt))
    assert_allclose(first.mean_image_, second.mean_image_)
    assert_allclose(first.texture_variance_, second.texture_variance_)
