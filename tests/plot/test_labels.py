from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mdlshape import Notice, ShapeModel, plot, synthetic
from mdlshape._support.short_names import shortened
from mdlshape.plot.captions import name_ticks
from mdlshape.plot.labels import label_points
from mdlshape.plot.style import new_figure

PIECES = st.sampled_from(["Museum", "_", "a", "aaaaaaaaaaaa", "1", "12", "…", "#1", " "])


def collisions(texts):
    boxes = [text.get_window_extent() for text in texts if text.get_visible()]
    return sum(a.fully_overlaps(b) for a, b in combinations(boxes, 2))


@given(st.lists(st.lists(PIECES, max_size=8).map("".join), max_size=30), st.integers(6, 20))
@example(["a" * count for count in range(30, 60)], 6)
def test_shortened_names_fit_and_differ_just_where_the_names_do(names, most):
    short = shortened(names, most)
    assert len(set(short)) == len(set(names)) == len(set(zip(names, short, strict=True)))
    assert all(len(own) <= most for own in short)
    assert all(own == name for name, own in zip(names, short, strict=True) if len(name) <= most)


def test_shortened_names_keep_the_words_that_differ():
    names = [
        f"Museum_of_Zoology_{site}_drawer_{k}_dorsal_view" for site in ("north", "south") for k in (1, 2)
    ]
    assert shortened(names, 14) == ["Museu…north…1…", "Museu…north…2…", "Museu…south…1…", "Museu…south…2…"]


def test_labels_do_not_collide_at_any_size_even_where_points_coincide():
    places = np.vstack([np.random.default_rng(0).normal(size=(25, 2)), np.zeros((5, 2))])
    ax = new_figure(6, 5).add_subplot()
    ax.plot(*places.T, "o")
    label_points(ax, places, [f"WW specimen {k}" for k in range(30)], places)
    for size in ((6, 5), (3.3, 3)):
        ax.figure.set_size_inches(size)
        ax.figure.draw_without_rendering()
        assert all(text.get_visible() for text in ax.texts)
        assert collisions(ax.texts) == 0


def test_labels_that_have_no_room_are_named_in_a_notice():
    ax = new_figure(1.5, 1.5).add_subplot()
    places = np.full((40, 2), 0.5)
    label_points(ax, places, [f"specimen {k}" for k in range(40)], places)
    with pytest.warns(Notice, match="no room to label 'specimen"):
        ax.figure.draw_without_rendering()
    assert collisions(ax.texts) == 0 < sum(text.get_visible() for text in ax.texts)


def test_the_captions_of_a_gallery_stay_apart_and_distinct_when_it_is_narrowed():
    names = [f"MUSEUM_OF_NATURAL_HISTORY_{k}_LEFT_VALVE_OUTER_VIEW" for k in range(12)]
    model = ShapeModel(n_marks=16).fit(replace(synthetic.box_bumps(12).outlines, names=names))
    ax = plot.marks(model, ax=new_figure(8, 6).add_subplot())
    ax.figure.set_size_inches(3.3, 2.5)
    ax.figure.draw_without_rendering()
    assert len({text.get_text() for text in ax.texts if text.get_visible()}) == 12
    assert collisions(ax.texts) == 0


def test_names_along_an_axis_shrink_until_they_are_apart():
    ax = new_figure(3, 3).add_subplot()
    name_ticks(ax.yaxis, [f"species {k}" for k in range(35)])
    ax.figure.draw_without_rendering()
    assert collisions(ax.get_yticklabels()) == 0
