"""Corrections are made in a real browser, saved, and given to the next fit."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import mdlshape
from mdlshape import Outlines, ShapeModel
from mdlshape.cli import main
from mdlshape.report import write_report

pytestmark = pytest.mark.filterwarnings("ignore:.*first mode alone")

ODD = 3
NAMES = ["=1+1", "<b>x</b>", "007", 'a, "b"', "NA", "'=x", " é; ", *(f"egg {i}" for i in range(13))]


def posed(curves, rng):
    """Each specimen's complex curves, turned, scaled and moved far from the origin together."""
    factor, shift = rng.uniform(20, 90) * np.exp(2j * np.pi * rng.random()), rng.normal(0, 1e4)
    return [np.column_stack([z.real, z.imag]) for z in (factor * curve + shift for curve in curves)]


def egg(taper, rng, points=200):
    """A synthetic egg whose first point is its front, with a small knob on one side near that."""
    t = 2 * np.pi * np.arange(points) / points
    knob = 1 + 0.04 * np.exp(-(((t - 0.8) / 0.15) ** 2)) + rng.normal(0, 0.01) * np.cos(3 * t)
    return knob * (rng.normal(1.6, 0.05) * np.cos(t) + 1j * np.sin(t) * (1 - taper * np.cos(t)))


def tapers(rng):
    """The odd one tapers towards its back, so that its shape alone turns it the wrong way."""
    return rng.normal(0.2, 0.03, len(NAMES)) * np.where(np.arange(len(NAMES)) == ODD, -1, 1)


def eggs(points=200, **options):
    rng = np.random.default_rng(0)
    curves = [posed([egg(taper, rng, points)], rng)[0] for taper in tapers(rng)]
    return Outlines.from_arrays(curves, names=NAMES, **options)


def astray(result, part=None):
    """The specimens on which the first mark of a curve lies far from where it does on most."""
    turns = np.exp(2j * np.pi * result.positions[:, result.parts[part].start if part else 0])
    return np.flatnonzero(abs(np.angle(turns / turns.mean())) > 0.5).tolist()


def press(page, *buttons):
    for name in buttons:
        page.locator("#correcting").get_by_role("button", name=name, exact=True).click()


def choose(page, name):
    page.locator("#gallery .tile").nth(page.locator("#gallery title").all_text_contents().index(name)).click()


def chosen_mark(page):
    """The centres on the screen of the rings round the chosen mark, on the specimen and the typical one."""
    page.locator("#opened").scroll_into_view_if_needed()
    boxes = [ring.bounding_box() for ring in page.locator("#opened .chosen").all()]
    return np.array([[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in boxes])


@pytest.fixture
def show(visit, tmp_path):
    def open_report(result, name):
        write_report(result, tmp_path / "report.html")
        choose(page := visit(tmp_path / "report.html"), name)
        return page

    return open_report


@pytest.fixture
def save(tmp_path):
    def saved_file(page, folder=tmp_path):
        with page.expect_download() as download:
            press(page, "Save corrections.csv")
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    return saved_file


def test_a_wrongly_turned_specimen_is_right_in_the_next_fit(visit, save, tmp_path):
    outlines, out = eggs(), tmp_path / "out"
    rows = [(f"egg{i}", x, y) for i in range(len(outlines)) for x, y in outlines[i]]
    pd.DataFrame(rows, columns=["name", "x", "y"]).to_csv(tmp_path / "eggs.csv", index=False)

    def fit(*more):
        run = CliRunner().invoke(main, ["fit", str(tmp_path / "eggs.csv"), "-o", str(out), *more])
        assert run.exit_code == 0, run.output
        return mdlshape.load(out / "model.npz").correspondence_, run.output

    first, printed = fit("--keep-outliers")
    assert (astray(first), first.left_out.any()) == ([ODD], False)
    assert f"'egg{ODD}'" in printed.partition("orth a look")[2]
    choose(page := visit(out / "report.html"), f"egg{ODD}")
    press(page, "Half turn")
    choose(page, "egg7")
    press(page, "Leave out")
    text = (path := save(page, out)).read_text()
    result, printed = fit("--corrections", str(path))
    assert astray(result) == []
    assert "'egg7'" in printed.partition("Left out of the mean")[2]
    assert path.read_text() == text

    # The next page starts from those corrections, and any can be taken back.
    page = visit(out / "report.html")
    assert save(page).read_text() == text
    page.locator("#corrections button").first.click()
    result, _ = fit("--corrections", str(save(page)))
    assert (astray(result), result.left_out[7]) == ([ODD], True)


def test_a_turn_by_keyboard_holds_with_other_marks(show, save):
    page = show(mdlshape.correspond(eggs()), NAMES[ODD])
    page.locator("[name=turn]").press("End")
    page.keyboard.press("ArrowLeft")
    assert astray(mdlshape.correspond(eggs()[::-1], n_marks=32, corrections=save(page))) == []


@pytest.mark.parametrize("y_down", [False, True])
@pytest.mark.parametrize("points", [40, 5000], ids=["whole", "thinned"])
def test_a_dragged_mark_lies_where_it_was_dropped(show, save, y_down, points):
    before = mdlshape.correspond(outlines := eggs(points, y_down=y_down))
    page = show(before, NAMES[0])
    page.locator("[name=mark]").fill("22")
    target = chosen_mark(page)[0]
    page.locator("[name=mark]").fill("20")
    page.mouse.move(*chosen_mark(page)[0])
    page.mouse.down()
    page.mouse.move(*target, steps=4)
    page.mouse.up()
    after = mdlshape.correspond(outlines, corrections=save(page))
    (row,) = after.corrections
    size = before.sizes[0] / 8
    assert np.allclose(after.marks[0, 20], [row["x"], row["y"]], rtol=0, atol=3e-4 * size)
    assert np.allclose(after.marks[0, 20], before.marks[0, 22], rtol=0, atol=0.01 * size)
    like = NAMES.index(row["like"])
    assert np.allclose(before.marks[like, 20], [row["like_x"], row["like_y"]], rtol=0, atol=3e-4 * size)


def test_names_survive_and_undo_takes_back_one_step(show, save):
    page = show(mdlshape.correspond(eggs()), NAMES[0])
    for name in NAMES[:7]:
        choose(page, name)
        press(page, "Leave out")
    press(page, "Half turn", "On", "On", "Undo", "Undo")
    text = (path := save(page)).read_text("utf-8")
    assert '"\'=1+1"' in text
    assert page.locator("b").count() == 0
    result = mdlshape.correspond(eggs(), corrections=path)
    assert [(row["name"], row["action"]) for row in result.corrections] == [
        (n, "leave out") for n in NAMES[:7]
    ]
    press(page := show(result, NAMES[1]), "Put back")
    assert mdlshape.correspond(eggs(), corrections=save(page)).left_out[:3].tolist() == [True, False, True]


@pytest.mark.parametrize("ends", ["fixed", "free"])
def test_an_open_curve_is_reversed(show, save, ends):
    rng, x = np.random.default_rng(0), np.linspace(-1, 1, 100)
    waves = [x + 0.5j * np.sin(np.pi * x) * (1 + taper * x) for taper in tapers(rng)]
    arcs = Outlines.from_arrays([posed([wave], rng)[0] for wave in waves], names=NAMES)
    before = mdlshape.correspond(arcs, ends=ends)
    assert before.reversed[ODD] != before.reversed[0]
    press(page := show(before, NAMES[ODD]), "Reverse")
    choose(page, NAMES[0])
    page.locator("[name=mark]").fill("5")
    press(page, "On")
    after = mdlshape.correspond(arcs, ends=ends, corrections=save(page))
    assert [row["action"] for row in after.corrections] == ["turn", "turn", "place"]
    assert (after.reversed == before.reversed[0]).all()


def lopsided(mirrored, y_down):
    rng, t = np.random.default_rng(1), 2 * np.pi * np.arange(200) / 200
    curves = [egg(0.2, rng) * (1 + 0.4 * np.exp(-(((t - 2) / 0.3) ** 2))) for _ in NAMES]
    curves = [posed([z.conj() if i == mirrored else z], rng)[0] for i, z in enumerate(curves)]
    return Outlines.from_arrays(curves, names=NAMES, y_down=y_down)


@pytest.mark.parametrize("y_down", [False, True])
def test_a_mirror_image_is_mirrored_and_its_marks_can_then_be_moved(show, save, y_down):
    outlines = lopsided(ODD, y_down)
    with pytest.warns(match="mirror image"):
        page = show(mdlshape.correspond(outlines, keep_outliers=True), NAMES[ODD])
    press(page, "Mirror")
    flipped = mdlshape.correspond(outlines, corrections=save(page))
    assert (flipped.names_where(flipped.flipped), astray(flipped)) == ([NAMES[ODD]], [])

    page = show(flipped, NAMES[ODD])
    page.locator("[name=mark]").fill("10")
    press(page, "On", "On")
    moved = mdlshape.correspond(outlines, corrections=save(page))
    assert moved.flipped[ODD]
    step, usual = moved.marks[ODD, 10] - flipped.marks[ODD, 10], np.diff(flipped.marks[ODD, 10:12], axis=0)[0]
    assert 0.2 < step @ usual / (usual @ usual) < 1


def test_one_part_of_several_is_turned(show, save):
    rng = np.random.default_rng(2)
    pairs = [posed([egg(0.2, rng), 4 + 0.6 * egg(0.2, rng)], rng) for _ in NAMES]
    specimens = Outlines.from_arrays([{"big": a, "=small": b} for a, b in pairs], names=NAMES)
    page = show(ShapeModel().fit(specimens), NAMES[ODD])
    page.locator("[name=part]").select_option("=small")
    press(page, "Half turn")
    result = mdlshape.correspond(specimens, corrections=save(page))
    assert (astray(result, "big"), astray(result, "=small")) == ([], [ODD])


def test_a_chipped_specimen_opens_first_with_discs_at_the_chip(visit, tmp_path):
    curves = [curve.copy() for curve in lopsided(None, False)]
    chip = curves[9][140:151]
    chip += 0.3 * np.hanning(11)[:, None] * (curves[9].mean(0) - chip)
    result = mdlshape.correspond(Outlines.from_arrays(curves, names=NAMES), keep_outliers=True)
    write_report(result, tmp_path / "report.html", notices=[f"note {i}" for i in range(300)])
    page = visit(tmp_path / "report.html")
    assert page.locator("#notices li").count() == 300
    assert page.locator("[name=specimen]").input_value() == NAMES[9]
    page.locator("[name=mark]").fill(str(np.linalg.norm(result.marks[9] - chip[5], axis=1).argmin()))
    (x, y), box = chosen_mark(page)[0], page.locator("#opened .misfit").last.bounding_box()
    assert 0 < x - box["x"] < box["width"]
    assert 0 < y - box["y"] < box["height"]

    discs = [len(line.get_xydata()) for line in mdlshape.plot.misfit(result, [9]).lines[-4:]]
    assert discs == np.histogram(result.misfits[9], [2, 4, 8, 16, np.inf])[0].tolist()
