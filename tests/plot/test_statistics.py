from dataclasses import replace

import numpy as np
import pytest

from mdlshape import InputError, Outlines, ShapeModel, plot, population
from mdlshape.errors import collected_notices
from mdlshape.plot.style import new_figure

SPECIES = np.repeat([f"species {k:02}" for k in range(13)], 6)
SEXES = np.tile(["f", "m"], 39)
AGES = np.linspace(1, 9, 78)
MASSES = 2 + 0.5 * AGES + 3 * (SEXES == "m")


@pytest.fixture(scope="module")
def model():
    """Quadrilaterals, whose last corner moves out from one species to the next."""
    points = np.random.default_rng(0).normal([[0, 0], [4, 0], [4, 3], [0, 3]], 0.02, (78, 4, 2))
    points[:, 3, 1] += np.repeat(np.arange(13), 6) / 10
    table = {"species": SPECIES.astype(object), "sex": SEXES.astype(object), "age": AGES, "mass": MASSES}
    return ShapeModel("points").fit(replace(Outlines.from_arrays(points), facts=table))


@pytest.fixture
def ax():
    return new_figure(6, 4).add_subplot()


def fitted(model, formula):
    with collected_notices():
        return population.linear_model(model, formula, permutations=19)


def test_thirteen_groups_lie_side_by_side_under_their_names(model, ax):
    fit = fitted(model, "species + sex")
    drawn = plot.effect(fit, "species", 1, ax).collections[-1].get_offsets().reshape(13, 4, 2)
    expected = np.array([*fit.effect("species").values()])
    assert np.allclose(drawn - drawn[:, :1], expected - expected[:, :1])
    assert [text.get_text() for text in ax.texts] == sorted(set(SPECIES))
    assert len(plot.effects(fit).axes) == 2


def test_each_pair_has_its_cell_and_its_sign(model, ax):
    with collected_notices():
        pairs = fitted(model, "species").pairwise("species", permutations=19)
    pairs["p_adjusted"] = [0.01, np.nan, *[0.5] * 76]
    cells = plot.pairwise(pairs, ax).collections[0].get_array()
    rows, columns = (
        [text.get_text() for text in own] for own in (ax.get_yticklabels(), ax.get_xticklabels())
    )
    for first, second, distance in pairs[["first", "second", "distance"]].to_numpy():
        assert cells[rows.index(second), columns.index(first)] == distance
    assert [text.get_text().lstrip("0123456789.") for text in ax.texts] == ["*", "†", *[""] * 76]


def test_another_response_gets_a_box_for_each_group(model, ax):
    plot.effect(fitted(model, "mass ~ sex"), "sex", ax=ax)
    assert (ax.get_ylabel(), [text.get_text() for text in ax.get_xticklabels()]) == ("mass", ["f", "m"])
    for box, sex in zip(ax.patches, "fm", strict=True):
        heights = box.get_path().vertices[:, 1]
        assert np.allclose([heights.min(), heights.max()], np.percentile(MASSES[sex == SEXES], [25, 75]))
    assert np.array_equal(ax.collections[0].get_offsets()[:, 1], MASSES)


def test_a_covariate_gets_the_models_line_for_each_group(model, ax):
    *_, females, males = plot.effect(fitted(model, "mass ~ sex * age"), "sex:age", ax=ax).lines
    for line, intercept in ((females, 2), (males, 5)):
        assert np.allclose(line.get_ydata(), intercept + 0.5 * np.array(line.get_xdata()))


def test_disparity_is_drawn_with_its_interval(model, ax):
    with collected_notices():
        found = fitted(model, "sex").disparity("sex")
    intervals = np.array(plot.disparity(found, ax).collections[0].get_segments())[..., 1]
    assert np.array_equal(intervals, found.table[["low", "high"]])
    assert np.array_equal(ax.lines[0].get_ydata(), found.table["unbiased"])


@pytest.mark.parametrize("draw", [plot.pairwise, plot.disparity])
def test_another_kind_of_result_is_refused(draw, model, ax):
    with pytest.raises(InputError, match="expected"):
        draw(model, ax)
