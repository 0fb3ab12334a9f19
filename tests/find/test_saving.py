import copy
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdlshape
from mdlshape._support.archive import Archive, read_archive, write_archive
from mdlshape.find import Finder, fish_scenes

FIXTURE = Path(__file__).parents[1] / "fixtures" / "finder_v1.npz"


def contents():
    with read_archive(FIXTURE) as saved:
        return saved.contents


@pytest.mark.parametrize("trained", [True, False])
def test_a_finder_loads_and_copies_as_it_was(finder, unseen, tmp_path, trained):
    finder = finder if trained else Finder.from_model(finder.model_)
    finder.save(tmp_path / "finder.npz")
    before = finder.locate(unseen.images[:2], unseen.marks[:2] + 2)
    for twin in (mdlshape.load(tmp_path / "finder.npz"), copy.deepcopy(finder)):
        after = twin.locate(unseen.images[:2], unseen.marks[:2] + 2)
        for name in ("marks", "confidence", "scores"):
            np.testing.assert_array_equal(getattr(after, name), getattr(before, name))


def test_a_file_of_format_1_still_finds_fish(errors):
    scenes = fish_scenes(9, seed=2, size=96, n_marks=8)
    assert np.median(errors(mdlshape.load(FIXTURE).locate(scenes.images).marks, scenes.marks)) < 1.5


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
    with suppress(ValueError):
        assert (
            0
            <= Finder.from_archive(Archive("finder", saved, version=1))
            .locate([unseen.images[0, ::2, ::2]])
            .confidence[0]
            <= 1
        )
