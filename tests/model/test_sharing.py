"""The file that is shared holds sums over the set, and nothing for each specimen."""

import json
from pathlib import Path

import numpy as np
import pytest

from mdlshape import (
    AppearanceModel,
    Finder,
    ShapeModel,
    correspond,
    load,
    optimise_con,
    population,
    synthetic,
)
from mdlshape.find import fish_scenes
from tests.leaves import leaves

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")
FIXTURES = Path(__file__).parents[1] / "fixtures"


def bumps(count):
    return synthetic.box_bumps(count).outlines


def fish(count):
    images, marks = fish_scenes(count, seed=1, size=64, n_marks=8)
    return list(images), marks


KINDS = {
    "curve": lambda count: ShapeModel().fit(bumps(count)),
    "parts": lambda count: ShapeModel(slide="bending").fit(leaves(count)),
    "published": lambda count: ShapeModel.from_correspondence(optimise_con(bumps(count), passes=1)),
    "size corrected": lambda count: ShapeModel.from_correspondence(
        population.size_corrected(correspond(bumps(count)))
    ),
    "appearance": lambda count: AppearanceModel("closed", 8, n_pixels=150).fit(*fish(count)),
    "finder": lambda count: Finder(n_copies=100).fit(*fish(count)),
    "trees": lambda count: Finder("learned", n_copies=60, n_trees=1).fit(*fish(count)),
}


def lengths_in(path):
    """Return the lengths of every array's axes and of every list in the header, each with its name."""

    def of_tree(tree, name):
        if isinstance(tree, list):
            yield name, len(tree)
        for key, branch in (
            tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ()
        ):
            yield from of_tree(branch, f"{name}/{key}")

    with np.load(path) as file:
        header = of_tree(json.loads(file["header"].tobytes()), "header")
        return {(name, length) for name in file for length in file[name].shape} | set(header)


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_in_it_is_as_long_as_the_set(kind, tmp_path):
    """Two sets are needed, since something else may happen to number as many as one of them."""
    suspects = []
    for count in 11, 13:
        KINDS[kind](count).save(tmp_path / "shared.npz")
        suspects.append({name for name, length in lengths_in(tmp_path / "shared.npz") if length == count})
    assert not suspects[0] & suspects[1]


@pytest.mark.parametrize(
    "name", ["model_v1", "version_1/published", "version_2/curve", "version_2/published", "version_2/guided"]
)
def test_saving_an_old_model_again_makes_it_safe(name, tmp_path):
    model = load(FIXTURES / f"{name}.npz")
    model.save(tmp_path / "again.npz")
    before, after = (
        [
            name
            for name, length in lengths_in(path)
            if length == len(model.scores_) and name.startswith("arrays")
        ]
        for path in (FIXTURES / f"{name}.npz", tmp_path / "again.npz")
    )
    assert before and not after
