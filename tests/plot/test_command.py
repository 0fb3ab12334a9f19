from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from mdlshape import Outlines, ShapeModel, io, synthetic

OUTLINES = replace(
    synthetic.box_bumps(10).outlines,
    names=[f"bump{k}" for k in range(10)],
    facts={"site": np.array(["north", "south"] * 5, object)},
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    ShapeModel(n_marks=16).fit(OUTLINES[:8]).save(path := tmp_path_factory.mktemp("fit") / "model.npz")
    return path


def test_a_morphospace_takes_two_factors_names_and_unknowns(run, model, tmp_path):
    io.write_marks(tmp_path / "new.csv", np.array([OUTLINES[8], OUTLINES[8] * 2]), ["bump8", "bump9"])
    (tmp_path / "sexes.csv").write_text("name,sex\n" + "".join(f"bump{k},{'fm'[k // 4]}\n" for k in range(8)))
    options = ["--colour", "site", "--symbol", "sex", "--table", tmp_path / "sexes.csv", "--pcs", "PC1,3"]
    options += ["--flip", "1", "--specimen", "bump2", "--unknown", tmp_path / "new.csv", "--y-axis", "up"]
    result = run("plot", model, "morphospace", *options, "-o", tmp_path / "figure.svg")
    assert result.exit_code == 0, result.output
    drawn = (tmp_path / "figure.svg").read_text("utf-8")
    assert all(f">{text}<" in drawn for text in ("site", "north", "sex", "m", "bump2", "bump8", "unknown"))
    assert ">PC3 (" in drawn and ">bump1<" not in drawn


@pytest.mark.parametrize(
    "figure",
    [["grids", "--pcs", "2"], ["marks", "--specimen", "bump3"], ["group-difference", "--color", "site"]],
)
def test_a_figure_has_the_width_that_was_asked_for(figure, run, model, tmp_path):
    run("plot", model.parent, *figure, "--width", 127, "--dpi", 40, "-o", tmp_path / "figure.png")
    with Image.open(tmp_path / "figure.png") as picture:
        assert picture.width == 200


@pytest.mark.parametrize("suffix", ["pdf", "svg"])
def test_a_figure_has_the_same_bytes_each_time(suffix, run, model, tmp_path):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        run("plot", model, "variance", "-o", path)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert b"Date" not in paths[0].read_bytes()


def test_a_users_own_file_is_replaced_only_when_asked(run, model, tmp_path):
    (path := tmp_path / "figure.svg").write_text("mine")
    assert run("plot", model, "aligned", "-o", path).exit_code == 1 and path.read_text() == "mine"
    assert run("plot", model, "aligned", "-o", path, "--overwrite").exit_code == 0
    assert "<svg" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["modes", "--colour", "site"], "--colour is not for modes, but for morphospace"),
        (["morphospace", "--groups", "site"], "--colour COLUMN"),
        (["morphospace", "--names", "--names-from", "site"], "only one of"),
        (["morphospace", "--colour", "sight"], "no column 'sight'"),
        (["morphospace", "--pcs", "1-2"], "such as 1,3"),
        (["marks", "--specimen", "nobody"], "'nobody'"),
        (["phylomorphospace"], "needs --tree"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(arguments, message, run, model, tmp_path):
    result = run("plot", model, *arguments, "-o", tmp_path / "figure.pdf")
    assert result.exit_code and message in result.output
    assert not (tmp_path / "figure.pdf").exists()


def test_a_wireframe_needs_no_new_fit(run, tmp_path):
    points = np.random.default_rng(0).normal([[0, 0], [4, 0], [4, 3], [0, 2]], 0.1, (6, 4, 2))
    (tmp_path / "links.txt").write_text("snout,eye\n2,4\n")
    for name, links in (("bare", []), ("linked", [(1, 2), (2, 4)])):
        specimens = Outlines.from_arrays(points, point_names=["snout", "eye", "fin", "tail"], links=links)
        ShapeModel("points").fit(specimens).save(tmp_path / f"{name}.npz")
    run("plot", tmp_path / "bare.npz", "aligned", "--links", tmp_path / "links.txt", "-o", tmp_path / "a.svg")
    run("plot", tmp_path / "linked.npz", "aligned", "-o", tmp_path / "b.svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
