import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import InputError, ShapeModel, correspond, optimise_con, synthetic
from mdlshape.plot import search
from mdlshape.plot.style import new_figure


@pytest.fixture(scope="module")
def result(boxes):
    return optimise_con(boxes.outlines, passes=2, title="$a_$").resume(3)


@pytest.fixture
def ax():
    return new_figure(4, 3).add_subplot()


def test_the_histories_run_on_through_resumed_passes(result, ax):
    assert_array_equal(search.cost_history(result, ax).lines[0].get_ydata(), result.history.costs)
    panels = search.node_history(result, ax=ax.figure.add_subplot()).child_axes
    assert [panel.get_title() for panel in panels[:2]] == ["Node 32", "Node 64 (start)"]
    drawn = [[line[:, 1] for line in panel.collections[0].get_segments()] for panel in panels]
    assert np.shape(drawn) == (8, 8, 6)
    assert_array_equal(np.transpose(drawn), result.history.node_parameters)


def test_the_modes_costs_add_up_to_the_description_length(result, ax):
    before, after = (bars.datavalues.sum() for bars in search.mode_costs(result, ax).containers)
    assert before == pytest.approx(result.history.costs[0])
    assert after == pytest.approx(result.description_length)


def test_the_modes_before_are_those_of_the_start(result, boxes, ax):
    start = search.modes_after(optimise_con(boxes.outlines, passes=0), ax=ax.figure.add_subplot())
    assert_allclose(
        *(each.collections[-1].get_segments() for each in (search.modes_before(result, ax=ax), start))
    )


def test_crosses_at_the_nodes_fall_on_their_dots(result, ax):
    lines = search.nodes(result, result.marks[:, [32]], ax).lines
    assert_allclose(lines[-1].get_xydata(), lines[1].get_xydata(), atol=1e-12)


def test_all_six_carry_the_title_as_text(result):
    figures = search.six_figures(ShapeModel.from_correspondence(result))
    assert [figure.get_suptitle().splitlines()[0] for figure in figures.values()] == [r"\$a_\$"] * 6


def test_correspond_has_no_history_of_nodes():
    result = correspond(synthetic.metacarpals(4).outlines, reflect=True)
    assert len(search.six_figures(result)) == 5
    with pytest.raises(InputError, match="history of its nodes"):
        search.node_history(result)
