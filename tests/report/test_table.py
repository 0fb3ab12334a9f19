import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mdlshape import Outlines, ShapeModel, read_outlines
from mdlshape.report import write_report
from tests.leaves import LACKS_TIP, LACKS_VEIN


@pytest.fixture(scope="module")
def report(leaf_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(leaf_model, path, notices=["<img src=x> was left out"])
    return path


def rows_of(page, table):
    return [row.locator("td").all_text_contents() for row in page.locator(f"{table} tr:has(td)").all()]


def test_parts_pins_estimates_and_notices_are_listed(report, visit):
    page = visit(report)
    parts = {name: (pins, gaps) for name, _, _, pins, gaps in rows_of(page, "#parts table:not([id])")}
    assert parts == {"blade": ("landmark 1", "0"), "tips": ("", "1"), "vein": ("", "1")}
    assert rows_of(page, "#estimated") == [
        [f"leaf{LACKS_VEIN}", "part 'vein'"],
        [f"leaf{LACKS_TIP}", "landmark 3"],
    ]
    assert page.locator("#notices li").all_text_contents() == ["<img src=x> was left out"]
    assert page.locator("#gallery g:has(.estimated) title").all_text_contents() == ["leaf1", "leaf2"]


def test_each_curve_is_a_line_of_its_own(leaf_model, report, visit):
    blade, vein = (path.get_attribute("d") for path in visit(report).locator("#shape .moved").all())
    assert [line.count(",") for line in (blade, vein)] == [part.size for part in leaf_model.parts_.curves]
    assert blade.endswith("Z") and not vein.endswith("Z")


def test_a_specimens_row_is_shown_as_text(report, visit):
    page = visit(report)
    assert page.locator("#pointed dd").all_text_contents()[:3] == ["1", "<b>0</b>", "0"]
    page.locator("#marks [type=search]").fill("<b>15<")
    assert [row[:5] for row in rows_of(page, "#rows")] == [["leaf15", "wet", "2", "<b>15</b>", "1"]]
    assert page.locator("b, img").count() == 0


def test_any_usable_column_colours_the_specimens(report, visit):
    page = visit(report)
    chooser, colours = page.locator("[name=colouring]"), page.locator("#scores path[fill-opacity]")
    offered = chooser.locator("option").all_text_contents()
    assert offered[:5] == ["nothing", "site", "mass", "batch", "size"] and "estimated" in offered
    assert [path.get_attribute("d").count("M") for path in colours.all()] == [1, 7, 8]
    for title, count in (("batch", 2), ("mass", 9), ("nothing", 1)):
        chooser.select_option(label=title)
        assert colours.count() == count


def test_the_means_of_any_columns_groups_can_be_compared(report, visit):
    page = visit(report)
    page.locator("#groups select").first.select_option(label="batch")
    assert page.locator("#difference text").all_text_contents() == ["0 (n = 8)", "1 (n = 8)"]


def test_landmarks_alone_make_a_sound_page_with_no_talk_of_sliding(tip_model, tmp_path, visit):
    write_report(tip_model, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert page.locator("figure:not(:has(path))").count() == 0
    assert not any("NaN" in svg.inner_html() for svg in page.locator("svg").all())
    text = page.locator("body").inner_text().lower()
    assert "quality" in text and "even" not in text and "marks miss" not in text


def test_landmarks_have_their_links_and_their_names_apart(tmp_path, visit):
    names = ["<b>snout</b>", "front of the eye", "back of the eye", "tail"]
    points = np.random.default_rng(0).normal([[0, 0], [1, 1], [1.05, 1], [9, 0]], 0.01, (6, 4, 2))
    specimens = Outlines.from_arrays(points, point_names=names, links=[(1, 2), (3, 4)])
    write_report(ShapeModel("points").fit(specimens), tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert page.locator("#named text").all_text_contents() == names
    front, back = (page.locator("#named text").nth(k).bounding_box() for k in (1, 2))
    assert (
        front["x"] + front["width"] <= back["x"]
        or back["x"] + back["width"] <= front["x"]
        or abs(front["y"] - back["y"]) >= front["height"]
    )
    for figure in ("named", "shape", "mode-rows", "scores", "pointed", "gallery", "stack", "opened"):
        assert page.locator(f"#{figure} .links").first.get_attribute("d").count("M") == 2


def test_a_long_and_wide_table_does_not_swell_the_page(tmp_path):
    count, random = 5000, np.random.default_rng(0)
    texts = [f"{i} {'é' * 500}" for i in range(count)]
    table = {f"group{k}": random.integers(0, 3, count) for k in range(22)} | {
        f"text{k}": texts for k in range(90)
    }
    points = random.normal([[0, 0], [9, 0], [0, 9], [9, 9]], 1, (count, 4, 2))
    model = ShapeModel("points").fit(Outlines.from_arrays(points, table=pd.DataFrame(table)))
    write_report(model, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert len(page) < 7e6
    assert "12 more columns are not shown" in page


def test_notices_do_not_give_away_the_folder_of_the_inputs(tmp_path):
    source = shutil.copy(Path(__file__).parents[2] / "data" / "box_bumps.csv", tmp_path)
    model = ShapeModel().fit(read_outlines(source))
    write_report(model, tmp_path / "report.html", notices=[f"{source}: a doubt", f"{tmp_path} has others"])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "ox_bumps.csv: a doubt" in page and str(tmp_path) not in page
