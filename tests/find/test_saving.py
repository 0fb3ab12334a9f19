import copy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdlshape
from mdlshape._support.archive import Archive, read_archive, write_archive
from mdlshape.find import Finder, fish_scenes
from mdlshape.io.images import write_image

FIXTURE = Path(__file__).parents[1] / "fixtures" / "finder_v1.npz"


def contents():
    with read_archive(FIXTURE) as saved:
        return saved.contents


def nodes_of(tree):
    yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from nodes_of(branch)


def arrays_in(tree):
    return (node for node in nodes_of(tree) if isinstance(node, np.ndarray))


def lists_in(tree):
    return (node for node in nodes_of(tree) if isinstance(node, list | dict))


def assert_refused_or_harmless(archive, image, **hints):
    """Loading may refuse it. Whatever loads must search without an error, and give a chance."""
    with np.errstate(all="ignore"):
        try:
            damaged = Finder.from_archive(archive)
        except ValueError:
            return
        assert 0 <= damaged.locate([image], **hints).confidence[0] <= 1


@pytest.mark.parametrize("trained", [True, False])
def test_a_finder_loads_and_copies_as_it_was(finder, unseen, tmp_path, trained):
    finder = finder if trained else Finder.from_model(finder.model_)
    finder.save(tmp_path / "finder.npz")
    before = finder.locate(unseen.images[:2], unseen.marks[:2] + 2)
    for twin in (mdlshape.load(tmp_path / "finder.npz"), copy.deepcopy(finder)):
        after = twin.locate(unseen.images[:2], unseen.marks[:2] + 2)
        for name in ("marks", "confidence", "scores", "mark_bounds"):
            np.testing.assert_array_equal(getattr(after, name), getattr(before, name))


def test_the_finder_alone_tells_of_no_image_and_still_finds(unseen, tmp_path, secrets_in):
    scenes = fish_scenes(6, seed=1)
    files = [tmp_path / f"secret-{i}.png" for i in range(6)]
    list(map(write_image, files, scenes.images))
    finder = Finder(n_copies=60).fit(
        files, {file.stem: marks for file, marks in zip(files, scenes.marks, strict=True)}
    )
    finder.save(tmp_path / "finder.npz")
    assert secrets_in(tmp_path / "finder.specimens.npz", finder.model_) == {"text", "numbers", "shape"}
    assert not secrets_in(tmp_path / "finder.npz", finder.model_)
    (tmp_path / "finder.specimens.npz").unlink()
    alone = mdlshape.load(tmp_path / "finder.npz")
    before, after = (own.locate(unseen.images[:2]) for own in (finder, copy.deepcopy(alone)))
    for name in ("marks", "confidence", "scores"):
        np.testing.assert_array_equal(getattr(after, name), getattr(before, name))
    after.write(tmp_path / "found")
    with pytest.raises(mdlshape.InputError, match="loaded without them"):
        alone.model_.scores_.sum()


@pytest.mark.parametrize("y_down", [True, False])
def test_a_model_without_its_specimens_finds_much_the_same(traced, unseen, errors, tmp_path, y_down):
    signs = [1, 1 if y_down else -1]
    model = mdlshape.ShapeModel.from_marks(mdlshape.Outlines.from_arrays(traced.marks * signs, y_down=y_down))
    model.save(tmp_path / "model.npz")
    (tmp_path / "model.specimens.npz").unlink()
    whole, alone = (
        Finder.from_model(own).locate(unseen.images[:3], unseen.marks[:3] + 2)
        for own in (model, mdlshape.load(tmp_path / "model.npz"))
    )
    np.testing.assert_allclose(alone.marks, whole.marks, atol=0.2)
    assert np.median(errors(alone.marks, unseen.marks[:3])) < 1.5
    np.testing.assert_allclose(
        alone.scores[alone.found], model.transform(alone.marks[alone.found] * signs), atol=1e-9
    )


def test_a_file_of_format_1_gives_the_marks_that_its_release_did(errors):
    scenes = fish_scenes(4, seed=2, size=96, n_marks=8)
    finder, expected = mdlshape.load(FIXTURE), np.load(FIXTURE.parent / "version_1" / "found.npz")
    for name, hints in {
        "searched": {},
        "started": {"start": scenes.marks + 3},
        "near": {"near": scenes.marks.mean(1)},
    }.items():
        np.testing.assert_allclose(
            finder.locate(expected["images"], **hints).marks, expected[name], atol=0.01
        )
    assert np.median(errors(expected["searched"], scenes.marks)) < 1.5


@pytest.mark.parametrize(
    ("part", "name", "damage"),
    [
        ("trees", "nodes", lambda array: array[:-1]),
        ("trees", "nodes", lambda array: np.full(len(array), 60000.0)),
        ("trees", "leaf_counts", lambda array: array * 0),
        ("trees", "node_counts", lambda array: -array),
        ("prior", "modes", lambda array: array[1:]),
        ("prior", "mean", lambda array: array * np.nan),
        ("prior", "leftover", lambda array: array[:2]),
        ("model", "marks", lambda array: array[:, 1:]),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, part, name, damage):
    saved = contents()
    saved[part][name] = damage(saved[part][name])
    write_archive(tmp_path / "finder.npz", Archive("finder", saved, version=1))
    with pytest.raises(mdlshape.InputError, match="cannot load"):
        mdlshape.load(tmp_path / "finder.npz")


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_random_damage_is_refused_or_harmless(unseen, seed):
    saved, random = contents(), np.random.default_rng(seed)
    arrays = [
        *saved["trees"].values(),
        *saved["prior"].values(),
        saved["cells"],
        saved["habits"],
        saved["mix"],
    ]
    raw = arrays[random.integers(len(arrays))].ravel("K").view(np.uint8)
    raw[random.integers(len(raw), size=3)] = random.integers(256, size=3)
    assert_refused_or_harmless(Archive("finder", saved, version=1), unseen.images[0, ::2, ::2])


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_random_damage_to_the_gradients_is_refused_or_harmless(finder, unseen, seed):
    archive, random = copy.deepcopy(finder._trained.to_archive()), np.random.default_rng(seed)
    names = "prior", "habits", "proposer", "context", "calibration", "mark_errors", "scan", "stages"
    arrays = list(arrays_in([archive.contents[name] for name in names]))
    raw = arrays[random.integers(len(arrays))].ravel("K").view(np.uint8)
    raw[random.integers(len(raw), size=3)] = random.integers(256, size=3)
    damaged = archive._replace(contents=archive.contents | {"options": {}})
    assert_refused_or_harmless(damaged, unseen.images[0], near=unseen.marks[:1].mean(1))


def test_the_shared_file_has_no_array_with_an_entry_for_each_tracing(tmp_path):
    def shapes_of(count):
        Finder(n_copies=60).fit(*fish_scenes(count, size=64, n_marks=6), "points").save(
            tmp_path / "finder.npz"
        )
        with read_archive(tmp_path / "finder.npz") as saved:
            return {size for array in arrays_in(saved.contents) for size in array.shape}, saved.contents

    # No other size of a finder is one of these primes, and its header has no list that long.
    for count in 29, 43:
        sizes, contents = shapes_of(count)
        assert not [size for size in sizes if size and size % count == 0]
        assert max(map(len, lists_in(contents))) < count


def test_a_models_specimens_make_up_for_the_modes_that_it_dropped(traced, unseen, tmp_path):
    few, every = (mdlshape.ShapeModel(n_marks=32, n_modes=count).fit(traced.marks) for count in (2, None))
    Finder.from_model(few).save(tmp_path / "finder.npz")
    finder = mdlshape.load(tmp_path / "finder.npz")
    start = few.project(unseen.marks[:3]).marks + 2
    np.testing.assert_allclose(
        finder.locate(unseen.images[:3], start).marks,
        Finder.from_model(every).locate(unseen.images[:3], start).marks,
    )
    np.testing.assert_allclose(finder.model_.scores_, few.scores_, atol=1e-12)
