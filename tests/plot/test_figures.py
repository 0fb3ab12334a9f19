from dataclasses import replace

import numpy as np
import pytest
from matplotlib import pyplot

from mdlshape import InputError, ShapeModel, plot, population, quality, synthetic
from mdlshape.plot.layout import posed_parts
from mdlshape.plot.mapper_layout import node_places
from mdlshape.plot.style import new_figure
from mdlshape.population import mapper

FIGURES = {
    "marks": plot.marks,
    "aligned": plot.aligned,
    "modes": plot.modes,
    "grids": plot.grids,
    "variance": plot.variance,
    "morphospace": plot.morphospace,
    "group_difference": plot.group_difference,
    "allometry": plot.allometry,
    "mapper": lambda model, ax: plot.mapper(mapper(model, "mode1"), model, ax=ax),
    "compactness": lambda model, ax: plot.compactness(quality.compactness(model), ax),
}


@pytest.fixture(scope="module")
def model():
    outlines = synthetic.box_bumps(12).outlines
    labelled = replace(outlines, names=["$a_$", *outlines.names[1:]], labels=["$b_$", "_c"] * 6).with_y_down(
        True
    )
    return ShapeModel(n_marks=32).fit(labelled)


@pytest.fixture
def ax():
    return new_figure(6, 4).add_subplot()


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_draws_on_its_axes_with_names_as_text(name, model, ax, tmp_path):
    assert FIGURES[name](model, ax=ax) is ax
    plot.save(ax, tmp_path / "figure.svg")
    drawn = (tmp_path / "figure.svg").read_text()
    for text in {"marks": ["$a_$"], "morphospace": ["$b_$", "_c"], "allometry": ["$b_$"]}.get(name, []):
        assert f">{text}</text>" in drawn
    assert ax.yaxis_inverted() == (name in ("marks", "aligned", "modes", "grids", "group_difference"))
    assert (ax.get_aspect() == 1) == (name not in ("variance", "allometry", "compactness"))


def test_without_axes_pyplot_gets_the_figure(model):
    assert plot.variance(model).figure is pyplot.gcf()
    pyplot.close()


def test_a_row_of_modes_holds_the_models_shapes(model, ax):
    drawn = plot.modes(model, 2, ax).collections[-1].get_segments()
    for line, deviations in zip(drawn, [-2, -1, 0, 1, 2], strict=True):
        expected = model.inverse_transform([0, deviations * np.sqrt(model.explained_variance_[1])])
        assert np.allclose(line[:-1] - line[:-1].mean(0), expected)


def test_the_morphospace_holds_each_groups_scores(model, ax):
    first, second = plot.morphospace(model, (2, 1), ax=ax).lines
    assert np.array_equal(first.get_xydata(), model.scores_[::2, 1::-1])
    assert np.array_equal(second.get_xydata(), model.scores_[1::2, 1::-1])


def test_posed_outlines_pass_through_their_aligned_marks_even_if_flipped():
    hook = np.array([[0, 0], [4, 0], [4, 1], [1, 1], [1, 3], [0, 3.0]])
    hooks = [hook * [1 + i / 50, 1] for i in range(6)] + [hook * [-7, 7] + 3]
    result = ShapeModel(ends="closed", reflect=True).fit(hooks).correspondence_
    assert result.flipped[-1] != result.flipped[0]
    for row in (0, 6):
        gaps = np.linalg.norm(posed_parts(result, row)[0][:, None] - result.aligned[row], axis=2)
        assert gaps.min(1).max() < 0.012


@pytest.mark.parametrize("lens", ["distance", "mode1", ("mode1", "mode2")])
def test_mapper_nodes_never_overlap(lens, ax):
    points = np.random.default_rng(0).random((300, 3))
    graph = mapper(points, lens, gap=0.15)
    places = node_places([cell for _, cell in graph.nodes("cell")], graph.edges)
    assert np.sort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1].min() > 0.999
    assert len(plot.mapper(graph, groups=points[:, 0] > 0.5, ax=ax).collections[-1].get_paths()) == len(graph)


def test_the_overview_takes_a_model_a_projection_and_copies(model, tmp_path):
    outlines = model.correspondence_.outlines
    for result in (model, model.project(outlines[:1]), ShapeModel().fit([outlines[0]] * 3)):
        plot.save(figure := plot.overview(result), tmp_path / "overview.png", dpi=30)
        assert all(ax.collections for ax in figure.axes)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda model, ax: plot.modes(model, 0, ax), "from 1 to 11"),
        (lambda model, ax: plot.marks(model, [12], ax), "some of the 12"),
        (lambda model, ax: plot.aligned(ShapeModel(), ax), "fitted"),
        (lambda model, ax: plot.group_difference(model, np.arange(12) % 3, ax=ax), "pass between"),
        (lambda model, ax: plot.mapper(mapper(np.arange(5)), model, ax=ax), "of 5 samples"),
        (lambda model, ax: plot.specificity(model, ax), "assess"),
    ],
)
def test_bad_input_is_named(model, ax, draw, message):
    with pytest.raises(InputError, match=message):
        draw(model, ax)


@pytest.mark.parametrize(
    ("objects", "images", "series"), [(8, 1, 1), (14, 2, 1), (2, 6, 2)], ids=["one image", "cells", "classes"]
)
def test_the_numbers_of_objects_in_label_images_are_not_groups(objects, images, series, ax):
    labels = [str(value + 1) for value in range(objects)] * images
    outlines = replace(
        synthetic.box_bumps(len(labels)).outlines,
        names=[f"image{i // objects}_{label}" for i, label in enumerate(labels)],
        labels=labels,
        at_border=np.zeros(len(labels), bool),
    )
    assert len(plot.morphospace(ShapeModel(n_marks=16).fit(outlines), ax=ax).lines) == series


def test_an_effect_is_drawn_as_many_times_too_large_as_it_says(model, ax):
    fit = population.linear_model(model, "label", permutations=9)
    first, second = fit.effect("label").values()
    drawn = [own.get_segments()[0][:-1] for own in plot.effect(fit, "label", 3, ax).collections]
    assert np.allclose(drawn[1] - drawn[0], 3 * (second - first))
    assert "×3" in ax.get_title()


def test_the_confusion_matrix_has_a_row_of_shares_for_each_true_group(model, ax):
    found = population.classify(model, [*"aaaaaaaabbbb"], folds=2)
    counts = found.confusion.iloc[:] = np.array([[5, 3], [1, 3]])
    assert np.allclose(plot.confusion(found, ax).collections[0].get_array() * [[8], [4]], counts)
