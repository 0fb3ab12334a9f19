import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mdlshape import Outlines, ShapeModel, read_outlines
from mdlshape.population import group_test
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


def test_each_column_of_groups_is_tested(leaf_model, report, visit):
    page = visit(report)
    site, batch, size = rows_of(page, "#tests")
    assert site[:4] == ["site", "2", "15", f"{group_test(leaf_model, 'site').r_squared:.1%}"]
    assert float(site[5]) < 0.01 < float(batch[5]) and size[0] == "log size"
    page.locator("#groups select").first.select_option(label="batch")
    assert page.locator("#difference text").all_text_contents() == ["0 (8)", "1 (8)"]


def test_landmarks_alone_make_a_sound_page_with_no_talk_of_sliding(tip_model, tmp_path, visit):
    write_report(tip_model, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert page.locator("figure:not(:has(path))").count() == 0
    assert not any("NaN" in svg.inner_html() for svg in page.locator("svg").all())
    text = page.locator("body").inner_text().lower()
    assert "quality" in text and "even" not in text and "marks miss" not in text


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
    assert "12 more columns are not shown" in page and "were not tested: group20, group21." in page


def test_notices_do_not_give_away_the_folder_of_the_inputs(tmp_path):
    source = shutil.copy(Path(__file__).parents[2] / "data" / "box_bumps.csv", tmp_path)
    model = ShapeModel().fit(read_outlines(source))
    write_report(model, tmp_path / "report.html", notices=[f"{source}: a doubt", f"{tmp_path} has others"])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "ox_bumps.csv: a doubt" in page and str(tmp_path) not in page
