import numpy as np
import pytest
from matplotlib.collections import LineCollection

import mdlshape
from mdlshape import InputError, plot
from mdlshape.model.groups import group_numbers
from mdlshape.plot.shapes import draw_marks
from mdlshape.plot.style import new_figure
from mdlshape.population import mapper, size_regression
from mdlshape.specimens.parts import Parts
from tests.leaves import LACKS_TIP, LACKS_VEIN

FIGURES = {
    "marks": plot.marks,
    "aligned": plot.aligned,
    "modes": plot.modes,
    "grids": plot.grids,
    "morphospace": lambda model, ax: plot.morphospace(model, groups="site", ax=ax),
    "amounts": lambda model, ax: plot.morphospace(model, groups="mass", ax=ax),
    "group_difference": lambda model, ax: plot.group_difference(model, "site", ax=ax),
    "allometry": lambda model, ax: plot.allometry(model, groups="site", ax=ax),
    "mapper": lambda model, ax: plot.mapper(mapper(model, "mode1"), model, "site", ax),
    "compactness": lambda model, ax: plot.compactness(mdlshape.quality.compactness(model), ax),
}


@pytest.fixture
def ax():
    return new_figure(6, 4).add_subplot()


def lines_of(ax):
    return [line for own in ax.collections if isinstance(own, LineCollection) for line in own.get_segments()]


@pytest.mark.parametrize("name", FIGURES)
@pytest.mark.parametrize("kind", ["leaf_model", "tip_model"])
def test_every_figure_takes_parts_and_landmarks_alone(name, kind, ax, request):
    assert FIGURES[name](request.getfixturevalue(kind), ax=ax) is ax
    ax.figure.draw_without_rendering()
    assert np.isfinite(ax.dataLim.get_points()).all()


def test_lines_join_only_the_neighbours_on_a_curve(leaf_model, ax):
    result = leaf_model.correspondence_
    plot.aligned(result, ax)
    shapes = [*result.aligned, result.aligned.mean(0)]
    expected = [line for shape in shapes for line in result.parts.lines(shape)]
    assert all(np.allclose(a, b) for a, b in zip(lines_of(ax), expected, strict=True))


def test_landmarks_are_diamonds_and_estimates_are_hollow_or_dashed(leaf_model, ax):
    plot.marks(leaf_model, [0, LACKS_VEIN, LACKS_TIP], ax)

    def count(marker, hollow):
        own = [
            line for line in ax.lines if (line.get_marker(), line.get_mfc() == "white") == (marker, hollow)
        ]
        return sum(len(line.get_xydata()) for line in own)

    vein = leaf_model.parts_.each[2].size
    assert (count("D", False), count("D", True), count("o", True)) == (8, 1, vein)
    assert count("o", False) == 3 * (len(leaf_model.parts_.distinct) - 3) - vein
    dashed = [[dashes is not None for _, dashes in own.get_linestyle()] for own in ax.collections]
    assert dashed == [[False] * 3, [False, True, False]]


def test_the_modes_of_landmarks_alone_are_their_displacements(tip_model, ax):
    strokes = np.array(plot.modes(tip_model, 1, ax).collections[-2].get_segments())
    step = np.sqrt(tip_model.explained_variance_[0]) * tip_model.components_[0]
    assert np.allclose(strokes[:, 1] - strokes[:, 0], 2 * step)


def test_groups_are_joined_by_name_and_a_blank_is_no_group(leaf_model):
    sites = leaf_model.correspondence_.table["site"]
    for groups in ("site", sites[::-1], sites[::-1].to_dict(), list(sites), sites.fillna(" ")):
        names, numbers = group_numbers(leaf_model, groups)
        assert (names, numbers.tolist()) == (["dry", "wet"], [-1, *([0, 1] * 8)[1:]])
    with pytest.raises(InputError, match="no row for the specimen 'leaf3'"):
        group_numbers(leaf_model, sites.rename({"leaf3": "other"}))
    with pytest.raises(InputError, match=r"no column 'sight'.*'site'"):
        group_numbers(leaf_model, "sight")


def test_a_specimen_with_no_group_is_drawn_apart_and_counts_in_no_mean(leaf_model, ax):
    dry, _, none = plot.morphospace(leaf_model, groups="site", ax=ax).lines
    assert np.array_equal(dry.get_xydata(), leaf_model.scores_[2::2, :2])
    assert np.array_equal(none.get_xydata(), leaf_model.scores_[:1, :2])
    legend = plot.group_difference(leaf_model, "site", ax=ax).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["dry (n = 7)", "wet (n = 8)"]


def test_a_model_without_its_specimens_draws_its_modes_and_says_what_else_needs(leaf_model, ax, tmp_path):
    leaf_model.save(tmp_path / "model.npz")
    (tmp_path / "model.specimens.npz").unlink()
    bare = mdlshape.load(tmp_path / "model.npz")
    for draw in (plot.modes, plot.grids, plot.variance):
        own, whole = (draw(model, ax=new_figure(6, 4).add_subplot()) for model in (bare, leaf_model))
        assert np.array_equal(own.dataLim.get_points(), whole.dataLim.get_points())
    for job in (plot.overview, mdlshape.quality.assess, lambda model: plot.morphospace(model, ax=ax)):
        with pytest.raises(InputError, match="loaded without them"):
            job(bare)


def test_figures_with_no_meaning_are_refused(leaf_model, tip_model, ax):
    with pytest.raises(InputError, match="only a single curve has nodes"):
        plot.nodes(leaf_model, ax=ax)
    with pytest.raises(InputError, match="do not slide"):
        plot.modes_before(tip_model, ax=ax)
    assert list(plot.six_figures(leaf_model)) == ["cost_history", "modes_before", "modes_after", "mode_costs"]


def test_allometry_draws_its_line_though_some_have_no_size(leaf_model, ax):
    sizes = [np.nan, *leaf_model.correspondence_.sizes[1:]]
    with pytest.warns(mdlshape.Notice):
        regression = size_regression(leaf_model, sizes, permutations=9)
    assert np.isfinite(plot.allometry(leaf_model, regression, ax=ax).lines[0].get_xydata()).all()


@pytest.fixture(scope="module")
def linked():
    points = np.random.default_rng(0).normal([[0, 0], [4, 0], [4, 3], [0, 2]], 0.1, (8, 4, 2))
    names, links = ["snout", "eye", "$fin$", "tail"], [("snout", "eye"), ("eye", "tail")]
    specimens = mdlshape.Outlines.from_arrays(points, labels=[*"ab"] * 4, point_names=names, links=links)
    return mdlshape.ShapeModel("points").fit(specimens)


@pytest.mark.parametrize(
    "name", ["landmarks", "marks", "aligned", "modes", "grids", "morphospace", "group_difference"]
)
def test_landmarks_are_joined_by_their_links(name, linked, ax):
    getattr(plot, name)(linked, ax=ax)
    paths = [path.vertices for own in ax.collections for path in own.get_paths()]
    wireframes = [line for line in paths if np.isnan(line[:, 0]).tolist() == [False, False, True] * 2]
    assert wireframes and all(np.array_equal(line[1], line[3]) for line in wireframes)


def test_landmarks_are_labelled_by_name_or_else_by_number(linked, leaf_model, ax):
    texts = plot.landmarks(linked, ax).texts
    assert [text.get_text() for text in texts] == ["snout", "eye", r"\$fin\$", "tail"]
    assert np.array_equal([text.xy for text in texts], linked.mean_)
    texts = plot.landmarks(leaf_model, new_figure(6, 4).add_subplot()).texts
    assert [text.get_text() for text in texts] == ["1", "2", "3", "blade", "vein"]


def test_a_repeated_point_is_drawn_once(ax):
    parts = Parts({"tips": "points", "edge": "fixed"}, [2, 4], repeats={2: 0, 5: 1})
    shape = np.array([[0, 0], [3, 0], [0, 0], [1, 1], [2, 1], [3, 0.0]])
    draw_marks(ax, shape[None], parts, np.zeros((1, 6), bool), 2, 2)
    assert sum(len(line.get_xydata()) for line in ax.lines) == 4
