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


def test_a_dendrogram_is_scipys_with_support_at_its_nodes(model, ax):
    from scipy.cluster.hierarchy import dendrogram

    found = population.cluster(model, "species", resamples=20)
    expected = dendrogram(found.linkage, labels=found.names, no_plot=True)
    forks = np.array(plot.dendrogram(found, ax=ax).collections[0].get_segments())
    assert [text.get_text() for text in ax.get_yticklabels()] == expected["ivl"]
    theirs = np.stack([expected["dcoord"], (np.array(expected["icoord"]) - 5) / 10], 2)
    assert np.allclose(forks, theirs[np.argsort(theirs[:, 1, 0])])
    clusters = zip(found.linkage[:, 2], found.support, strict=True)
    supports = {height: round(100 * share) for height, share in clusters if share >= 0.5}
    assert supports and {text.xy[0]: int(text.get_text()) for text in ax.texts} == supports


def test_the_tips_of_a_dendrogram_have_their_specimens_groups(model, ax):
    females, _ = plot.dendrogram(population.cluster(model, resamples=0), "sex", ax).lines
    names = [text.get_text() for text in ax.get_yticklabels()]
    assert {SEXES[int(names[int(row)])] for row in females.get_ydata()} == {"f"}


def test_modules_are_drawn_on_the_mean_and_their_ratio_among_those_by_chance(ax):
    points = np.random.default_rng(0).normal(np.random.default_rng(1).random((9, 2)), 0.01, (20, 9, 2))
    model = ShapeModel("points").fit(points)
    found = population.modularity(model, [0, 1, 2, 3], [4, 5, 6, 7], permutations=19)
    drawn = [line.get_xydata() for line in plot.modules(found, ax).lines]
    assert np.allclose(np.vstack(drawn), model.mean_) and [*map(len, drawn)] == [4, 4, 1]
    ax = plot.modularity(found, new_figure(6, 4).add_subplot())
    assert ax.lines[0].get_xdata()[0] == found.CR
    assert ax.patches[0].get_data().values.sum() == len(found.null)


@pytest.mark.parametrize("draw", [plot.pairwise, plot.disparity, plot.dendrogram])
def test_another_kind_of_result_is_refused(draw, model, ax):
    with pytest.raises(InputError, match="expected"):
        draw(model, ax=ax)
