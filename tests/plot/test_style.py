import pytest
from matplotlib.lines import Line2D

from mdlshape import InputError, plot
from mdlshape.plot import style

HOSTILE = ["=1+1", "007", "NA", "$a_$", "_x", r"\$"]


def test_names_stay_text_in_a_saved_figure(tmp_path):
    ax = style.new_figure(3, 3).add_subplot()
    style.add_legend(ax, [Line2D([], []) for _ in HOSTILE], HOSTILE)
    plot.save(ax, tmp_path / "names.svg")
    drawn = (tmp_path / "names.svg").read_text()
    assert all(f">{name}</text>" in drawn for name in HOSTILE)


def test_a_name_from_an_undecodable_file_is_drawn(tmp_path):
    ax = style.new_figure(3, 3).add_subplot(title=style.literal("leaf\udce9"))
    plot.save(ax, tmp_path / "name.svg")
    assert r"leaf\udce9" in (tmp_path / "name.svg").read_text()


def test_image_coordinates_stay_upright_when_drawn_on_twice():
    ax = style.new_figure(3, 3).add_subplot()
    for _ in range(2):
        style.draw_outlines(style.shape_axes(ax, y_down=True), [[[0, 0], [4, 0], [4, 3]]], closed=True)
    bottom, top = ax.get_ylim()
    assert bottom > 3 > 0 > top
    assert ax.get_aspect() == 1


def test_an_unknown_format_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(InputError, match="format"):
        plot.save(style.new_figure(1, 1), tmp_path / "figure.docx")
    assert not list(tmp_path.iterdir())
