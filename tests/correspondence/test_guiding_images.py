"""Images lead the marks to planted veins, and do no harm where they show nothing."""

import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter

import mdlshape
from benchmarks.guidance import real, veined
from benchmarks.landmarks import transfer_errors
from mdlshape import InputError, Notice, Outlines, ShapeModel, correspond
from mdlshape.io.images import write_image
from mdlshape.quality.refitting import refitted

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")

EGGS = veined(length=1.4)
NAMES = [f"egg_{i}" for i in range(len(EGGS.images))]


def fitted(trial=EGGS, images=None, **options):
    return correspond(
        trial.outlines, trial.ends, images=trial.images if images is None else images, **options
    )


def assert_same_marks(first, second, tolerance=1e-3):
    np.testing.assert_allclose(first.marks, second.marks, rtol=0, atol=tolerance)


@pytest.fixture(scope="module")
def model():
    return ShapeModel("closed").fit(EGGS.outlines, images=EGGS.images)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eggs")
    (folder / "photos").mkdir()
    rows = ["name,x,y"]
    for name, outline, image in zip(NAMES, EGGS.outlines, EGGS.images, strict=True):
        write_image(folder / "photos" / f"{name}.png", image)
        rows += [f"{name},{z.real},{z.imag}" for z in outline]
    (folder / "eggs.csv").write_text("\n".join(rows))
    return folder


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [{}, {"length": 1.5}, {"ends": "fixed"}], ids=["discs", "ellipses", "arcs"])
def test_marks_find_veins_from_any_start_direction_and_turn(kind, seed):
    trial = veined(seed=seed, **kind)
    result = fitted(trial)
    assert (
        trial.error(result.positions)
        < 0.5
        < 1
        < trial.error(correspond(trial.outlines, trial.ends).positions)
    )
    assert result.guided == list(result.parts)
    assert "The images guided the marks." in result.decisions


def test_images_tell_which_way_a_straight_curve_runs():
    rng, (y, x) = np.random.default_rng(0), np.indices((96, 96))
    ways = 30 * np.exp(2j * np.pi * rng.random(12))
    spots = [np.exp(-(abs((x + 1j * y - 48 - 48j) / way - 0.5 - 0.1j) ** 2) / 0.01) for way in ways]
    lines = [48 + 48j + way * np.linspace(-1, 1, 9)[:: rng.choice([1, -1])] for way in ways]
    result = correspond(lines, "fixed", images=[spot + 0.05 * rng.normal(size=x.shape) for spot in spots])
    starts = (result.marks[:, 0] @ [1, 1j] - 48 - 48j) / ways
    np.testing.assert_allclose(starts, starts[0], atol=1e-6)


def test_images_tell_the_sides_of_a_symmetric_shape():
    trial, turned = veined(length=1.4), np.arange(16) % 3 == 0
    for i in np.flatnonzero(turned):
        trial.images[i], trial.outlines[i] = trial.images[i][:, ::-1], 95 - trial.outlines[i].conj()
    result = fitted(trial, reflect=True)
    np.testing.assert_array_equal(result.flipped, turned)
    assert trial.error(result.positions) < 0.5


@pytest.mark.parametrize(
    "noise",
    [
        lambda rng, shape: rng.random(shape),
        lambda rng, shape: rng.random((*shape, 3)),
        lambda rng, shape: gaussian_filter(rng.normal(size=shape), 3),
        lambda rng, shape: rng.random(shape) < 0.005,
        lambda rng, shape: np.full(shape, 7),
        lambda rng, shape: np.full(shape, np.nan),
    ],
    ids=["white", "colour", "blurred", "specks", "even", "NaN"],
)
def test_images_that_do_not_agree_change_nothing(noise):
    rng = np.random.default_rng(0)
    with pytest.warns(Notice, match="the images do not agree"):
        result = fitted(images=[noise(rng, image.shape) for image in EGGS.images])
    assert not result.guided
    np.testing.assert_array_equal(result.positions, correspond(EGGS.outlines, "closed").positions)


@pytest.mark.parametrize(
    "change",
    [
        lambda image, k: image * 10.0 ** (k - 8) + 10.0 ** (k - 7),
        lambda image, k: -image,
        lambda image, k: np.dstack([image] * 3),
        lambda image, k: np.asfortranarray(image, ">f8"),
    ],
    ids=["contrast", "negative", "grey as colour", "layout"],
)
def test_contrast_and_storage_do_not_matter(model, change):
    assert_same_marks(fitted(images=[*map(change, EGGS.images, range(16))]), model.correspondence_, 0.01)


@pytest.mark.parametrize(
    "change",
    [
        lambda image, k: (image.clip(0, 1) * (255, 65535)[k % 2]).astype(("u1", "u2")[k % 2]),
        lambda image, k: image * np.rot90(np.tile(np.linspace(0.5, 1.5, 96), (96, 1)), k),
        lambda image, k: image.clip(0) ** (0.5 + k / 10),
        lambda image, k: np.dstack([image, 1 - image, 0 * image]),
        lambda image, k: np.where(np.arange(96) == 30 + k, np.nan, image),
    ],
    ids=["bit depths", "slopes of light", "gamma", "colour of one brightness", "dead pixels"],
)
def test_veins_are_found_in_any_light(change):
    assert EGGS.error(fitted(images=[*map(change, EGGS.images, range(16))]).positions) < 0.5


def test_the_black_edge_of_a_scan_does_not_drown_the_veins():
    trial, edge = veined(ends="fixed"), np.indices((96, 96))[0] < 12
    images = [np.where(np.rot90(edge, k), -2, image) for k, image in enumerate(trial.images)]
    assert trial.error(fitted(trial, images).positions) < 0.5


def test_threads_order_and_tracing_do_not_matter(model):
    trial = veined(150, length=1.4)
    np.testing.assert_array_equal(fitted(trial, threads=1).positions, fitted(trial, threads=3).positions)
    retraced = [np.roll(outline[::-1], 7 * k) for k, outline in enumerate(EGGS.outlines)]
    again = correspond(retraced[::-1], "closed", images=EGGS.images[::-1])
    np.testing.assert_allclose(again.marks[::-1], model.correspondence_.marks, rtol=0, atol=0.01)


def test_outlines_in_real_units_with_y_up_are_laid_on_their_images():
    def in_mm(*spacing):
        outlines = [0.1 * (95j + z.conj()) for z in EGGS.outlines]
        return Outlines.from_arrays(outlines, y_down=False, scales=np.tile(spacing, (16, 1)))

    narrow = [image[:, ::2] for image in EGGS.images]
    assert EGGS.error(correspond(in_mm(0.2, 0.1), "closed", images=narrow).positions) < 0.5
    down = ShapeModel("closed").fit(Outlines.from_arrays(EGGS.outlines, y_down=True), images=EGGS.images)
    np.testing.assert_allclose(down.transform(in_mm(0.1, 0.1), images=EGGS.images), down.scores_, atol=1e-4)


def test_each_part_is_guided_as_far_as_its_images_agree():
    ring = 2 * np.exp(2j * np.pi * np.arange(30) / 30)
    specimens = [
        {"middle": [[47.0, 47]], "speck": 5 + 5j + ring, "egg": outline} for outline in EGGS.outlines
    ]
    del specimens[3]["egg"], specimens[4]["speck"]
    ends = {"middle": "points", "speck": "closed", "egg": "closed"}
    model = ShapeModel(ends, {"speck": 8, "egg": 64}).fit(specimens, images=EGGS.images)
    result, rows = model.correspondence_, np.arange(16) != 3
    assert result.guided == ["egg"]
    assert transfer_errors(result.positions[rows, result.parts["egg"]], EGGS.truth[rows], True).mean() < 0.7
    assert_same_marks(model.project(specimens, images=EGGS.images), result, 0.5)


@pytest.mark.parametrize("length", [1.0, 1.4], ids=["equal outlines", "ellipses"])
def test_new_specimens_follow_their_images_and_old_ones_get_their_marks_back(length):
    trial = veined(32, length=length)
    model = ShapeModel("closed")
    scores = model.fit_transform(trial.outlines[:20], images=trial.images[:20])
    np.testing.assert_allclose(
        model.transform(trial.outlines[:20], images=trial.images[:20]), scores, atol=1e-6
    )
    assert trial.error(model.project(trial.outlines, images=trial.images).positions) < 0.5


def test_a_large_set_is_read_in_pieces(monkeypatch):
    monkeypatch.setattr("mdlshape.correspondence.sampling.JOINT_OUTLINES", 20)
    trial, fractions = veined(50, length=1.4), []
    whole = fitted(trial)
    monkeypatch.setattr("mdlshape.correspondence.placing._PROFILES_HELD", 7)
    np.testing.assert_array_equal(fitted(trial, progress=fractions.append).positions, whole.positions)
    assert trial.error(whole.positions) < 0.5
    assert len(fractions) >= 50
    assert np.diff(fractions).min() > -1e-9


def test_files_are_held_one_at_a_time(tmp_path):
    for name, image in zip(NAMES, EGGS.images, strict=True):
        write_image(tmp_path / f"{name}.tif", np.kron(image, np.ones((8, 8))))
    outlines = Outlines.from_arrays([8 * z + 3.5 + 3.5j for z in EGGS.outlines], NAMES)
    correspond(outlines[:2], "closed", images=tmp_path)
    tracemalloc.start()
    result = correspond(outlines, "closed", images=tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert EGGS.error(result.positions) < 0.5
    assert peak < 4 * (tmp_path / "egg_0.tif").stat().st_size


def test_a_model_refuses_new_specimens_whose_images_are_not_as_its_own_were(model):
    with pytest.raises(InputError, match="new specimens need theirs too"):
        model.project(EGGS.outlines)
    with pytest.raises(InputError, match=r"outline '0'.* is in colour, but the model's images are grey"):
        model.project(EGGS.outlines[:1], images=[np.dstack([EGGS.images[0]] * 3)])
    with pytest.raises(InputError, match="fitted without images"):
        ShapeModel("closed").fit(EGGS.outlines).project(EGGS.outlines, images=EGGS.images)


def test_corrections_and_landmarks_outweigh_the_images(model):
    old = model.correspondence_
    turned = fitted(corrections=[{"name": "2", "action": "turn"}])
    assert abs((turned.positions[2] - old.positions[2]) % 1 - 0.5).mean() < 0.15
    assert np.median(abs(np.delete(turned.marks - old.marks, 2, 0))) < 1
    held = fitted(landmarks=(EGGS.truth[:, :1] * 399).round().astype(int) % 399)
    assert EGGS.error(held.positions) < 0.5


def test_a_saved_model_keeps_the_files_with_its_specimens_and_no_arrays(model, folder, tmp_path):
    outlines = Outlines.from_arrays(EGGS.outlines, NAMES)
    ShapeModel("closed").fit(outlines, images=folder / "photos").save(tmp_path / "files.npz")
    loaded = mdlshape.load(tmp_path / "files.npz")
    result = loaded.correspondence_
    assert [picture.path for picture in result.pictures] == [
        folder / "photos" / f"{name}.png" for name in NAMES
    ]
    assert_same_marks(loaded.project(outlines, images=result.pictures), result)
    assert_same_marks(result.resume(1), result)
    with np.load(tmp_path / "files.npz") as shared:
        assert not any(b"photos" in array.tobytes().replace(b"\0", b"") for array in shared.values())

    model.save(tmp_path / "arrays.npz")
    loaded = mdlshape.load(tmp_path / "arrays.npz")
    np.testing.assert_allclose(loaded.transform(EGGS.outlines, images=EGGS.images), model.scores_, atol=1e-6)
    with pytest.raises(InputError, match="arrays, which are not saved"):
        loaded.correspondence_.resume(1)


def test_damaged_profiles_in_a_model_are_refused(model):
    atlas = model.atlas_
    for spoil in (
        lambda profile: profile[:10],
        lambda profile: profile[:, :3],
        lambda profile: profile * np.nan,
    ):
        contents = atlas.placer.contents()
        starts = contents["core"]["starts"]
        curve = starts["reference"]["curves"][0]
        pattern = starts["reference"] | {"curves": [curve | {"profile": spoil(curve["profile"])}]}
        core = contents["core"] | {"starts": starts | {"reference": pattern}}
        with pytest.raises(InputError, match="do not fit together"):
            placer = atlas.placer.restored(contents | {"core": core})
            replace(atlas, placer=placer).mark(model.correspondence_.batch, 1)


def test_the_commands_take_images(run, folder, tmp_path):
    eggs, images = folder / "eggs.csv", ("--images", folder / "photos")
    done = run("fit", eggs, *images, "--no-report", "-o", tmp_path / "fit")
    assert "The images guided the marks." in done.output
    assert EGGS.error(mdlshape.load(tmp_path / "fit" / "model.npz").correspondence_.positions) < 0.5
    project = "project", tmp_path / "fit" / "model.npz", eggs, "-o", tmp_path / "new"
    assert "give --images" in run(*project).output
    assert "no image is named like 'egg_0'" in run(*project, "--images", folder / "photos" / "egg_1*").output
    assert not (tmp_path / "new").exists()
    assert run(*project, *images).exit_code == 0
    old, new = (mdlshape.read_outlines(tmp_path / name / "marks.csv") for name in ("fit", "new"))
    np.testing.assert_allclose(new.points, old.points, atol=1e-3)


@pytest.mark.parametrize(("name", "bar"), [("wing margins", 0.4), ("turned ventricles", 3)])
def test_real_images(real_data, name, bar):
    trial = real(name, 0)
    assert trial.error(fitted(trial).positions) < bar


def test_a_guided_model_is_judged_with_its_images(model, tmp_path):
    aligned, unseen = refitted(model.correspondence_, np.arange(12), np.arange(12, 16), 1)
    alone = ShapeModel("closed").fit(EGGS.outlines[:12], images=EGGS.images[:12])
    np.testing.assert_allclose(aligned, alone.correspondence_.aligned, atol=1e-12)
    assert_same_marks(unseen, alone.project(EGGS.outlines[12:], images=EGGS.images[12:]))
    model.save(tmp_path / "model.npz")
    with pytest.raises(InputError, match="were arrays, which are not saved"):
        mdlshape.quality.assess(mdlshape.load(tmp_path / "model.npz"))


@pytest.mark.parametrize("y_down", [None, False])
def test_asymmetry_is_seen_in_veins_that_leave_no_trace_on_the_outline(y_down):
    """A pair of veins on each disc, of which one lies further round."""
    rng, (y, x) = np.random.default_rng(0), np.indices((96, 96))
    seen, ring = (x + 1j * y - 40 - 50j) / 30, np.exp(2j * np.pi * np.arange(200) / 200)
    discs = [40 + 1j * (95 - 50 if y_down is False else 50) + 30 * ring] * 10
    outlines = Outlines.from_arrays(discs, y_down=y_down)

    def directional(shift):
        images = []
        for _ in discs:
            veins = np.array([0, 0.8, -0.8, 2 + shift, -2]) + 0.01 * rng.normal(size=5)
            dark = sum(np.exp(-((np.angle(seen * np.exp(-1j * vein)) / 0.15) ** 2)) for vein in veins)
            images.append(0.9 - (0.2 + 0.4 * dark) * (abs(seen) < 1) + 0.02 * rng.normal(size=x.shape))
        found = mdlshape.population.asymmetry(correspond(outlines, "closed", images=images), permutations=9)
        return np.linalg.norm(found.sides["original"] - found.sides["mirrored"])

    assert directional(0.15) > 0.03 > 0.01 > directional(0)


def test_new_outlines_are_classified_with_their_images(run, folder, tmp_path):
    (tmp_path / "kinds.csv").write_text(
        "\n".join(["name,kind", *(f"{name},{'ab'[i % 2]}" for i, name in enumerate(NAMES))])
    )
    eggs, images, out = folder / "eggs.csv", ("--images", folder / "photos"), tmp_path / "out"
    assert run("fit", eggs, *images, "--groups", tmp_path / "kinds.csv", "-o", out).exit_code == 0
    # Marks that follow images record more than shape, so their description length has no rival.
    assert not re.search(r"(?i)description length[^.]*even", (out / "report.html").read_text("utf-8"))
    command = "classify", out, "kind", "--unknown", eggs
    assert "give --images" in run(*command).output
    assert run(*command, *images).exit_code == 0
    model, outlines = mdlshape.load(out / "model.npz"), mdlshape.read_outlines(eggs)
    found = mdlshape.population.classify(model, "kind")
    expected = found.predict(model.project(outlines, images=images[1]))["p(a)"]
    np.testing.assert_array_equal(found.predict(outlines, images=images[1])["p(a)"], expected)
    np.testing.assert_allclose(pd.read_csv(out / "analyses/classify-kind/unknown.csv")["p(a)"], expected)


def test_no_option_is_advised_that_the_caller_lacks():
    outlines = Outlines.from_arrays(EGGS.outlines, NAMES)
    images = {f"photo_{i}": image for i, image in enumerate(EGGS.images)}
    with pytest.raises(InputError, match=r"name within its outline's$"):
        correspond(outlines, images=images)
    with pytest.raises(InputError, match="in_order=True"):
        mdlshape.Finder().fit(images, outlines)
