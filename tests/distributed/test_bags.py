"""Bags on Dask's own threads, with no cluster."""

import subprocess
import sys

import dask.bag
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import InputError, Notice, Outlines, ShapeModel, load, optimise_con, synthetic

L = np.array([(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)])


def bag_of(items, partitions=4):
    return dask.bag.from_sequence(list(items), npartitions=partitions)


@pytest.mark.parametrize("partitions", [1, 20])
def test_a_bag_gives_the_local_model(arrays, assert_same_model, partitions):
    assert_same_model(ShapeModel().fit(bag_of(arrays, partitions)), ShapeModel().fit(arrays))


@pytest.mark.parametrize("options", [{"ends": "fixed", "n_marks": 16}, {"reflect": True, "n_modes": 0.99}])
def test_options_and_a_common_pose_carry_over(assert_same_model, options):
    outlines = synthetic.box_bumps(50).outlines
    pieces = [outlines[:0], outlines[:1], outlines[1:20], outlines[20:]]
    assert_same_model(ShapeModel(**options).fit(bag_of(pieces, 3)), ShapeModel(**options).fit(outlines))


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_sparse_landmarks_are_judged_over_the_whole_set(arrays, assert_same_model):
    landmarks = np.full((120, 3, 2), np.nan)
    landmarks[:8, 0], landmarks[100:103, 2] = arrays[:8, 1], arrays[100:103, 4]
    landmarks[:, 1] = landmarks[50, 0] = 1000
    outlines = Outlines.from_arrays(arrays, landmarks=landmarks)
    bag, local = bag_of([outlines[i : i + 30] for i in range(0, 120, 30)]), ShapeModel(landmarks=True)
    with pytest.warns(Notice, match=r"landmarks \[1\] \(from 0\) lie off"):
        spread = ShapeModel(landmarks=True).fit(bag)
    assert_same_model(spread, local.fit(outlines))
    assert_array_equal(local.project(bag).marks, local.project(outlines).marks)


def test_equal_keys_and_empty_partitions_change_nothing(arrays, assert_same_model):
    repeated = [*arrays[:20], *(2 * arrays[:20]), *arrays[:20]]
    bag = dask.bag.concat([bag_of(arrays[:1], 1).filter(lambda _: False), bag_of(repeated)])
    assert_same_model(ShapeModel().fit(bag), ShapeModel().fit(repeated))


@pytest.mark.parametrize(
    "fit",
    [
        ShapeModel(landmarks={0: [1, 4]}).fit,
        lambda shapes: ShapeModel.from_correspondence(optimise_con(shapes, passes=1)),
        ShapeModel.from_marks,
    ],
    ids=["automatic", "published", "given"],
)
def test_any_model_transforms_a_bag(arrays, fit):
    model = fit(arrays[:10])
    scores = model.transform(bag_of(arrays[10:22]))
    assert scores.chunks == ((3, 3, 3, 3), (9,))
    assert_allclose(scores, model.transform(arrays[10:22]), atol=1e-12)


def test_the_saved_model_needs_no_dask(arrays, tmp_path):
    model = ShapeModel(n_modes=3)
    assert model.fit_transform(bag_of(arrays)).shape == (120, 3)
    model.save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert_array_equal(loaded.transform(arrays[:3]), model.transform(arrays[:3]))
    assert_allclose(loaded.scores_, model.partitions_.scores, atol=1e-12)
    program = (
        "import sys; sys.modules['dask'] = sys.modules['distributed'] = None; import mdlshape;"
        " model = mdlshape.load('model.npz'); print(model.transform([model.mean_]).shape)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).strip() == b"(1, 3)"


def test_parts_replace_only_earlier_parts(arrays, tmp_path):
    model = ShapeModel().fit(arrays[:10])
    model.project(bag_of(arrays[:8], 4)).write(tmp_path)
    parts = model.project(bag_of(arrays[:8], 2)).write(tmp_path, "tps")
    assert sorted(path.name for path in parts.iterdir()) == [
        "marks-00000.tps",
        "marks-00001.tps",
        "sliders-00000.csv",
        "sliders-00001.csv",
    ]
    far = model.project(bag_of([arrays[0], arrays[1] + 1e6], 2))
    with pytest.raises(InputError, match="cannot hold coordinates"):
        far.write(tmp_path, "imagej")
    (parts / "notes.txt").touch()
    far.write(tmp_path)
    assert len(list(parts.iterdir())) == 1 + 3 * 2 and not list(parts.glob("*.tps"))
    (parts / "scores-00001.csv").write_text("edited")
    with pytest.raises(InputError, match="changed since"):
        far.write(tmp_path)


def test_mirror_images_anywhere_are_named():
    shapes = L + np.random.default_rng(0).normal(0, 0.05, (60, 6, 2))
    shapes[47] *= [-1, 1]
    with pytest.warns(Notice, match="'47': the mirror image"):
        ShapeModel("closed").fit(bag_of(shapes))


def test_bad_bags_are_refused(arrays):
    outlines = Outlines.from_arrays(arrays[:4], y_down=True)
    tangle = np.random.default_rng(0).permutation(arrays[0])
    for items, cause in [
        ([arrays[0]], "has 1 outlines"),
        ([*arrays[:9], arrays[9] * np.nan], "outline '9' has a coordinate that is NaN"),
        ([*arrays[:50], tangle], "outline '50' crosses"),
        (["a.csv", "b.csv"], "not an array"),
        ([outlines, outlines.with_y_down(False)], "which way y points"),
    ]:
        with pytest.raises(InputError, match=cause):
            ShapeModel().fit(bag_of(items))
    for landmarks, cause in [(True, "came with none"), ({120: [1, 4]}, "given for 120")]:
        with pytest.raises(InputError, match=cause):
            ShapeModel(landmarks=landmarks).fit(bag_of(arrays))


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
@pytest.mark.parametrize(
    "options",
    [
        {"slide": "bending"},
        {"landmarks": {"7": [1, 4], 93: [1, np.nan]}},
        {
            "corrections": [
                {"name": "3", "action": "leave out"},
                {"name": "64", "action": "mirror"},
                {"name": "118", "action": "turn"},
            ]
        },
    ],
    ids=lambda options: next(iter(options)),
)
def test_every_option_works_on_a_bag_as_in_one_process(arrays, options, assert_same_model):
    local = ShapeModel(**options).fit(arrays)
    assert_same_model(ShapeModel(**options).fit(bag_of(arrays)), local)
    assert not np.array_equal(local.correspondence_.marks, ShapeModel().fit(arrays).correspondence_.marks)
