from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from mdlshape import Outlines, ShapeModel, synthetic
from mdlshape.report import write_report

HOSTILE = [
    "<b>x</b>",
    "</script><script>alert(1)</script>",
    '"><img src=x>',
    "=1+1",
    "007",
    "NA",
    "$a_$",
    "{{ 1 }}",
]


@pytest.fixture(scope="module")
def model():
    outlines = synthetic.box_bumps(64).outlines
    outlines = replace(
        outlines,
        names=HOSTILE + outlines.names[len(HOSTILE) :],
        labels=HOSTILE[:2] * 32,
        at_border=np.arange(64) < len(HOSTILE),
    )
    return ShapeModel(n_marks=32).fit(outlines)


@pytest.fixture(scope="module")
def report(model, tmp_path_factory):
    write_report(model, path := tmp_path_factory.mktemp("report") / "report.html")
    return path


def drawn_points(path):
    return np.array([point.split(",") for point in path.get_attribute("d").strip("MZ").split("L")], float)


def normalised(shape):
    return (shape - shape.mean(0)) / np.linalg.norm(shape - shape.mean(0))


def test_a_slider_moves_the_shape_along_its_mode(model, report, visit):
    page = visit(report)
    shape = page.locator("#shape .moved")
    before = drawn_points(shape)
    page.locator("#sliders [type=range]").nth(1).fill("2")
    expected = model.inverse_transform([0, 2 * np.sqrt(model.explained_variance_[1])])
    assert abs(drawn_points(shape) - before).max() > 5
    assert np.allclose(normalised(drawn_points(shape)), normalised(expected * [1, -1]), atol=1e-3)


def test_pointing_at_a_specimen_shows_its_name_and_outline(report, visit):
    page = visit(report)
    page.locator("#scores").scroll_into_view_if_needed()
    before = page.locator("#pointed svg").inner_html()
    # The first triangle is the first specimen of the second group.
    x, y = (
        page.locator("#scores path[fill-opacity]")
        .nth(1)
        .evaluate(
            "path => (({x, y}) => [x, y])(path.getPointAtLength(0).matrixTransform(path.getScreenCTM()))"
        )
    )
    page.mouse.move(x, y + 5)
    assert page.locator("#pointed strong").text_content() == HOSTILE[0]
    page.mouse.move(x + 200, y)
    assert page.locator("#pointed svg").inner_html() != before


def test_hostile_names_stay_text(report, visit):
    page = visit(report)
    assert set(page.locator("#concerns .specimen").all_text_contents()) >= set(HOSTILE)
    assert set(HOSTILE) < set(page.locator("#gallery title").all_text_contents())
    assert page.locator("#groups [name=first] option").all_text_contents() == sorted(HOSTILE[:2])
    assert page.locator("b, img").count() == 0
    assert page.locator("script").count() == 2
    page.locator("#concerns .specimen", has_text=HOSTILE[2]).first.click()
    assert page.locator("[name=specimen]").input_value() == HOSTILE[2]


def test_every_figure_is_drawn_and_can_be_saved(report, visit):
    page = visit(report)
    assert page.locator("figure").count() == 13
    assert page.locator("figure:not(:has(path))").count() == 0
    with page.expect_download() as download:
        page.locator("#graph .save").click()
    assert ElementTree.parse(download.value.path()).find("{http://www.w3.org/2000/svg}path") is not None


BUMPS = synthetic.box_bumps(8).outlines
LINE = np.column_stack([np.arange(5.0), np.zeros(5)])


@pytest.mark.parametrize(
    "fit",
    [
        lambda: ShapeModel().fit([BUMPS[0]] * 40),
        lambda: ShapeModel().fit(BUMPS[:2]),
        lambda: ShapeModel("free", n_modes=1).fit(replace(BUMPS, closed=None).with_y_down(True)),
        lambda: ShapeModel.from_marks(
            Outlines.from_arrays([LINE**power for power in np.linspace(1, 2, 70)]), "fixed"
        ),
    ],
    ids=["copies", "two outlines", "open with one mode", "straight lines"],
)
def test_degenerate_sets_make_a_sound_page(fit, tmp_path, visit):
    write_report(fit(), tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert page.locator("figure:not(:has(path))").count() == 0
    assert not any("NaN" in svg.inner_html() for svg in page.locator("svg").all())
