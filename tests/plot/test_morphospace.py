from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from mdlshape import InputError, ShapeModel, plot, synthetic
from mdlshape.plot.paper import paper_figure, paper_style
from mdlshape.plot.style import new_figure

OUTLINES = replace(
    synthetic.box_bumps(15).outlines,
    facts={"site": np.array([*"abc"] * 5, object), "sex": np.array(["f"] * 6 + ["m"] * 5 + [None] * 4)},
)


@pytest.fixture(scope="module")
def model():
    return ShapeModel(n_marks=16).fit(OUTLINES[:12])


def drawn(model, **options):
    return plot.morphospace(model, ax=new_figure(6, 4).add_subplot(), **options)


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_axes_name_the_pcs_and_their_shares(model):
    ax, shares = drawn(model, which=(3, 1)), model.explained_variance_ratio_
    assert (ax.get_xlabel(), ax.get_ylabel()) == (f"PC3 ({shares[2]:.1%})", f"PC1 ({shares[0]:.1%})")


def test_one_factor_has_the_colours_and_the_other_the_symbols(model):
    ax = drawn(model, groups="site", symbols="sex")
    looks = {
        tuple(xy): (line.get_color(), line.get_marker()) for line in ax.lines for xy in line.get_xydata()
    }
    colours, markers = zip(*(looks[tuple(xy)] for xy in model.scores_[:11, :2]), strict=True)
    assert len(set(colours)) == 3 and colours[3:] == colours[:-3]
    assert markers == ("o",) * 6 + ("^",) * 5
    assert legend_of(ax) == ["site", "a", "b", "c", "sex", "f", "m", "no group"]


def test_a_flipped_axis_mirrors_the_scores_and_takes_its_shapes_along(model):
    usual, flipped = drawn(model), drawn(model, flip=1)
    assert np.allclose(flipped.lines[0].get_xydata(), usual.lines[0].get_xydata() * [-1, 1])
    shapes = [np.array(ax.collections[-1].get_segments()) for ax in (usual, flipped)]
    centres = [(own.min(1) + own.max(1)) / 2 for own in shapes]
    for shape, centre in zip(shapes[0], centres[0], strict=True):
        opposite = np.linalg.norm(centres[1] - centre * [-1, 1], axis=1).argmin()
        assert np.allclose(shapes[1][opposite] - centres[1][opposite], shape - centre)


def test_flipped_modes_change_sides(model):
    usual, flipped = (plot.modes(model, 1, new_figure(6, 4).add_subplot(), flip=flip) for flip in ((), [1]))
    first, last = usual.collections[-1].get_segments()[0], flipped.collections[-1].get_segments()[-1]
    assert np.allclose(first - first.mean(0), last - last.mean(0))


def test_unknown_specimens_lie_at_their_projected_scores_and_are_named(model):
    projection = model.project(OUTLINES[12:])
    for unknown in (projection, OUTLINES[12:]):
        ax = drawn(model, unknown=unknown, flip=2)
        assert np.allclose(ax.lines[-1].get_xydata(), projection.scores[:, :2] * [1, -1])
        assert [text.get_text() for text in ax.texts] == OUTLINES.names[12:]
    assert not drawn(model, unknown=projection, labels=False).texts


def test_labels_are_all_names_some_names_or_a_column(model):
    names = OUTLINES.names
    assert [text.get_text() for text in drawn(model, labels=True).texts] == names[:12]
    assert [text.get_text() for text in drawn(model, labels="sex").texts] == [*"ffffffmmmmm"]
    for some in ([names[4]], np.arange(12) == 4):
        (text,) = drawn(model, labels=some).texts
        assert (text.get_text(), text.xy) == (names[4], tuple(model.scores_[4, :2]))


def test_a_specimen_that_was_left_out_is_drawn_apart():
    corrections = [{"name": OUTLINES.names[0], "action": "leave out"}]
    model = ShapeModel(n_marks=16, corrections=corrections).fit(OUTLINES)
    ax = drawn(model, groups="site")
    assert legend_of(ax) == ["a", "b", "c", "left out"]
    assert [len(line.get_xydata()) for line in ax.lines] == [4, 5, 5, 1]


def test_landmarks_alone_are_drawn_clear_of_the_specimens(tip_model):
    ax, low = drawn(tip_model), tip_model.scores_[:, :2].min(0)
    assert (ax.collections[-1].get_offsets() < low).any(1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"flip": 12}, "a PC to flip"),
        ({"labels": ["nobody"]}, "'nobody'"),
        ({"symbols": range(12)}, "too few for 12 groups"),
        ({"unknown": ShapeModel(n_marks=16).fit(OUTLINES).project(OUTLINES[:1])}, "another model"),
    ],
)
def test_bad_options_are_named(model, options, message):
    with pytest.raises(InputError, match=message):
        drawn(model, **options)


@pytest.mark.parametrize("width", [85, 170])
def test_a_paper_figure_holds_all_its_text_even_if_the_scores_are_flat(model, width):
    groups = [f"a population with a long name, {k}" for k in range(12)]
    with paper_style(width):
        ax = paper_figure(partial(plot.morphospace, model, (1, 9), groups, shapes="none"), width)
        ax.figure.draw_without_rendering()
        drawn, page = ax.get_tightbbox(), ax.figure.bbox.padded(1)
    assert all(page.contains(*corner) for corner in drawn.get_points())
