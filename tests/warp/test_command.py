import numpy as np
import pytest

import mdlshape
from mdlshape.io.images import read_image, write_image
from mdlshape.plot import style, warps

MARKS = {
    "one": np.array([[10, 10], [50, 12], [48, 40], [12, 38], [24, 20]]),
    "two": np.array([[12, 8], [52, 10], [50, 42], [10, 40], [34, 26]]),
}


def spot(path):
    image = read_image(path)
    return np.array(np.unravel_index(image.argmax(), image.shape)[::-1])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    y, x = np.indices((50, 64))
    write_image("one.png", np.exp(-np.hypot(x - 24, y - 20) / 3))
    rows = [f"{name},{x},{y}\n" for name, marks in MARKS.items() for x, y in marks]
    (tmp_path / "marks.csv").write_text("name,x,y\n" + "".join(rows))


@pytest.mark.parametrize("method", ["brownian", "thin-plate", "membrane"])
def test_an_image_goes_to_another_specimens_marks(run, method):
    assert (
        run("warp", "one.png", "marks.csv", "--to", "two", "--method", method, "-o", "out.png").exit_code == 0
    )
    assert (spot("out.png") == MARKS["two"][4]).all()


def test_the_default_is_the_thin_plate_unless_it_folds(run, tmp_path):
    assert "thin-plate warp" in run("warp", "one.png", "marks.csv", "--to", "two", "-o", "out.png").output
    table = tmp_path / "marks.csv"
    table.write_text(table.read_text().replace("two,34,26", "two,60,26"))
    assert "Brownian warp" in run("warp", "one.png", "marks.csv", "--to", "two", "-o", "out.png").output
    assert (spot("out.png") == [60, 26]).all()


def test_an_image_goes_to_a_models_mean(run, tmp_path):
    model = mdlshape.ShapeModel.from_marks(np.array(list(MARKS.values()), float), "closed")
    model.save("model.npz")
    assert (
        run("warp", "one.png", "model.npz", "--from", "0", "-o", "out.png", "--figure", "grid.svg").exit_code
        == 0
    )
    assert abs(spot("out.png") - (MARKS["one"][4] + MARKS["two"][4]) / 2).max() <= 2
    assert "<svg" in (tmp_path / "grid.svg").read_text()


@pytest.mark.parametrize("source", ["marks.tps", "model.npz", "fit/marks.csv", "fit/marks.tps"])
def test_tps_landmarks_count_from_the_bottom_and_lose_their_scale(run, tmp_path, source):
    records = [
        "LM=5\n" + "".join(f"{x} {49 - y}\n" for x, y in marks) + f"SCALE=0.5\nID={name}\n"
        for name, marks in MARKS.items()
    ]
    (tmp_path / "marks.tps").write_text("".join(records))
    model = mdlshape.ShapeModel.from_marks(mdlshape.read_outlines("marks.tps"), "closed")
    model.save("model.npz")
    mdlshape.io.write_tables(model, "fit", ["csv", "tps"])
    assert run("warp", "one.png", source, "--to", "two", "-o", "out.png").exit_code == 0
    assert (spot("out.png") == MARKS["two"][4]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--to", "three"], "no specimen 'three'"),
        (["--smoothing", "1", "--method", "affine"], "does not apply"),
        (["--to", "two", "--like", "small.png"], "does not fit"),
        (["-o", "one.png"], "overwrite an input"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(run, tmp_path, options, message):
    write_image("small.png", np.zeros((5, 5)))
    result = run("warp", "one.png", "marks.csv", "-o", "out.png", "--figure", "grid.png", *options)
    assert result.exit_code == 1 and message in result.output
    assert not (tmp_path / "out.png").exists() and not (tmp_path / "grid.png").exists()


@pytest.mark.parametrize("field", mdlshape.warp.Fields._fields)
def test_a_fields_picture_shows_its_values(field):
    fitted = mdlshape.warp.brownian(MARKS["one"], MARKS["two"])
    ax = style.new_figure(3, 3).add_subplot()
    assert warps.warp_field(fitted, field, ax) is ax
    left, _, low, _ = fitted.bounds()
    assert ax.collections[0].get_array()[0, 0] == pytest.approx(getattr(fitted.fields([left, low]), field))


def test_a_mask_stays_a_mask(run):
    write_image("mask.png", read_image("one.png") > 9)
    assert run("warp", "mask.png", "marks.csv", "--from", "one", "-o", "out.png").exit_code == 0
    assert np.unique(read_image("out.png")).tolist() == [0, 255]


def test_marks_from_an_image_of_another_size_are_refused(run):
    marks = mdlshape.Outlines.from_arrays(MARKS.values(), MARKS, y_down=True, image_heights=np.full(2, 100.0))
    mdlshape.ShapeModel.from_marks(marks, "closed").save("model.npz")
    assert "100 pixels high, but one.png is 50" in run("warp", "one.png", "model.npz", "-o", "out.png").output
