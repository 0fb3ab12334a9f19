import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from openpyxl import load_workbook

from mdlshape import InputError, Notice, Outlines, ShapeModel
from mdlshape.io import OUTPUT_FORMATS, read_outlines, result_tables, write_csv, write_marks, write_tables
from mdlshape.specimens.measures import MEASURES
from mdlshape.specimens.table import FLAG_COLUMNS
from mdlshape.writing import marks as writing

AWKWARD = ["=1+1", "<b>x</b>", "007", "NA", "$a_$", "'=2", "-3", '@a,"b";c', "# one", "Total"]
names = st.lists(
    st.sampled_from(AWKWARD)
    | st.text(st.characters(categories="LNPS", max_codepoint=0xFFFF) | st.just(" "), max_size=6)
    .map(str.strip)
    .filter(bool),
    min_size=1,
    max_size=4,
    unique=True,
)


def signed_areas(shapes):
    z = np.asarray(shapes) @ [1, 1j]
    return (z.conj() * np.roll(z, -1, 1)).imag.sum(1) / 2


def model_of(shapes, **known):
    outlines = Outlines.from_arrays(shapes, AWKWARD, list("ab") * 5, landmarks=shapes[:, [0, 15]], **known)
    return ShapeModel(ends="closed", n_marks=16, n_modes=2, landmarks=True, pose="alike").fit(outlines)


@pytest.mark.parametrize("suffix", [".csv", ".tps", ".zip"])
@given(names=names, count=st.integers(3, 9), power=st.integers(-9, 3), closed=st.booleans())
def test_marks_round_trip(tmp_path_factory, suffix, names, count, power, closed):
    marks = np.random.default_rng(count).normal(0, 10.0**power, (len(names), count, 2))
    path, y_down = tmp_path_factory.getbasetemp() / f"marks{suffix}", suffix != ".tps"
    write_marks(path, marks, names, closed=closed, y_down=y_down)
    outlines = read_outlines(path)
    assert (outlines.names, outlines.y_down, outlines.closed) == (names, y_down, closed if y_down else None)
    assert_allclose(list(outlines), marks, 0, 1e-6 * abs(marks).max() * (suffix == ".zip"))


@pytest.mark.parametrize(("suffix", "y_down"), [(".tps", True), (".zip", False)])
def test_a_format_whose_y_points_the_other_way_is_not_a_mirror_image(tmp_path, blobs, suffix, y_down):
    with pytest.warns(Notice, match="unknown height"):
        write_marks(tmp_path / f"a{suffix}", blobs, y_down=y_down)
    outlines = read_outlines(tmp_path)
    assert outlines.y_down != y_down
    assert outlines.points.min() > 0
    assert_allclose(signed_areas(outlines), -signed_areas(blobs), rtol=1e-5)


def test_outlines_of_one_name_stay_apart(tmp_path, ells):
    write_marks(tmp_path / "a.csv", ells, "aaa")
    with pytest.warns(Notice, match="share a name"):
        assert_array_equal(list(read_outlines(tmp_path)), ells)


def test_the_files_of_a_model_are_its_dataframes(tmp_path, blobs):
    model = model_of(blobs)
    paths, frames = write_tables(model, tmp_path), result_tables(model)
    assert [path.stem for path in paths] == [
        "aligned",
        "landmarks",
        "marks",
        "mean",
        "modes",
        "scores",
        "variance",
    ]
    for path in paths:
        with path.open(newline="", encoding="utf-8") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "@"))]
        numbers = frames[path.stem].select_dtypes("number")
        assert_allclose(pd.read_csv(path)[numbers.columns], numbers, rtol=1e-9)
    assert list(frames["scores"]) == [
        "name",
        "label",
        "size",
        "PC1",
        "PC2",
        *MEASURES,
        "distance",
        "residual",
        *FLAG_COLUMNS,
    ]
    assert list(frames["scores"]["name"]) == AWKWARD
    outlines = read_outlines(tmp_path / "marks.csv")
    assert (outlines.names, outlines.labels[:2], outlines.closed) == (AWKWARD, ["a", "b"], True)
    assert_array_equal(
        [list(outlines), list(read_outlines(frames["marks"]))], [model.correspondence_.marks] * 2
    )


def test_a_workbook_holds_names_as_text(tmp_path, blobs):
    (path,) = write_tables(model_of(blobs), tmp_path, "xlsx")
    cells = load_workbook(path).active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in AWKWARD]


def test_an_interrupted_run_leaves_earlier_files_whole(tmp_path, blobs, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = {path: path.read_bytes() for path in write_tables(model_of(blobs), tmp_path, OUTPUT_FORMATS)}
    monkeypatch.setattr(writing, "write_rois", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_tables(model_of(2 * blobs), tmp_path, OUTPUT_FORMATS)
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.name != ".mdlshape"} == before


def test_flags_with_gaps_are_written_as_flags_and_empty_cells(tmp_path):
    write_csv(tmp_path / "a.csv", {"holds": np.array([True, False, np.nan, None], object), "n": np.arange(4)})
    assert (tmp_path / "a.csv").read_text().split() == ["holds,n", "true,0", "false,1", ",2", ",3"]


def test_no_output_replaces_an_input(write, tmp_path, blobs):
    source = write("marks.csv", "mine")
    with pytest.raises(InputError, match="overwrite an input"):
        write_tables(model_of(blobs, sources=(source,)), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_projection_is_written_in_its_own_coordinates_and_aligned_in_the_models(tmp_path, blobs):
    model = ShapeModel(n_marks=16).fit(Outlines.from_arrays(blobs, closed=True, y_down=True))
    projection = model.project(Outlines.from_arrays(blobs[:3] * (1, -1), y_down=False))
    assert [path.stem for path in write_tables(projection, tmp_path)] == ["aligned", "marks", "scores"]
    marks, aligned = read_outlines(tmp_path / "marks.csv"), read_outlines(tmp_path / "aligned.csv")
    assert (marks.y_down, aligned.y_down) == (False, True)
    assert_array_equal(list(marks), projection.marks)
    assert_array_equal(np.sign(signed_areas(aligned)), -np.sign(signed_areas(marks)))


def test_text_that_looks_like_a_template_or_json_is_written_as_it_is(tmp_path, blobs):
    texts = ["100%", "%b %s %%", "a],[b", "null"]
    write_marks(tmp_path / "marks.csv", [blobs[0]] * 4, texts, labels=texts)
    table = pd.read_csv(tmp_path / "marks.csv", keep_default_na=False)
    assert [*table["name"].unique()] == [*table["label"].unique()] == texts
