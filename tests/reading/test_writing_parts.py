"""Results of several parts, written and read again."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from openpyxl import load_workbook

from mdlshape import InputError, Notice, Outlines, ShapeModel, load
from mdlshape.errors import collected_notices
from mdlshape.io import OUTPUT_FORMATS, read_outlines, result_tables, write_marks, write_tables
from mdlshape.specimens.table import FLAG_COLUMNS

ENDS = {"body": "closed", "=eyes": "points", "tail": "fixed"}
TABLE = pd.DataFrame({"=mass": [np.nan, *range(9)], "site": [None, "=1+1", "007", *"NA" * 3, "NA"]})


@pytest.fixture
def model(blobs):
    """The second of the loose points lies on the body, and one specimen lacks the first."""
    specimens = [
        {"body": blob, "=eyes": np.array([blob[:9].mean(0) - 9, blob[20]]), "tail": blob[:12] + 60}
        for blob in blobs
    ]
    specimens[3]["=eyes"][0] = np.nan
    outlines = Outlines.from_arrays(specimens, list("abcdefghij"), ends=ENDS, table=TABLE)
    with pytest.warns(Notice, match="estimated"):
        return ShapeModel(n_marks={"body": 16, "tail": 8}, n_modes=2).fit(outlines)


def read(source):
    with collected_notices():
        return read_outlines(source)


def observed(result, marks):
    return np.where(result.missing[..., None], np.nan, marks)


def marks_of(outlines):
    return outlines.points.reshape(len(outlines), -1, 2)


def test_tables_give_back_the_parts_and_their_ends(model, tmp_path):
    result, frames = model.correspondence_, result_tables(model)
    write_tables(model, tmp_path)
    tables = {"marks": observed(result, result.marks), "aligned": observed(result, result.aligned)}
    for name, marks in (tables | {"mean": model.mean_[None]}).items():
        for source in tmp_path / f"{name}.csv", frames[name]:
            outlines = read(source)
            assert (list(outlines.parts.items()), outlines.facts) == (list(ENDS.items()), {})
            assert_array_equal(marks_of(outlines), marks)
    marks = pd.read_csv(tmp_path / "marks.csv")
    assert list(marks) == list(frames["marks"])
    assert marks[marks.estimated][["name", "mark"]].to_numpy().tolist() == [["d", 16]]
    assert list(frames["modes"]) == ["mode", "part", "mark", "x", "y"]


def test_scores_have_the_users_columns_and_every_flag(model, tmp_path):
    write_tables(model, tmp_path, ["csv", "xlsx"])
    titles = ["name", "=mass", "site", "size", "PC1", "PC2", *model.correspondence_.measures, *FLAG_COLUMNS]
    header, *rows = load_workbook(tmp_path / "scores.xlsx").active.rows
    assert [(cell.value, cell.data_type) for cell in header] == [(title, "s") for title in titles]
    assert [[cell.value for cell in row[1:3]] for row in rows[:3]] == [[None, None], [0, "=1+1"], [1, "007"]]
    assert rows[1][2].data_type == "s"
    lines = (tmp_path / "scores.csv").read_text().splitlines()
    assert lines[0].startswith("""name,"'=mass",site,size,PC1""")
    assert lines[1].startswith('"a",,,')
    assert lines[2].startswith('"b",0.0,"\'=1+1",')
    assert [line.endswith("true") for line in lines[1:]] == [name == "d" for name in "abcdefghij"]


def test_tps_has_its_curves_and_their_sliders(model, tmp_path):
    write_tables(model, tmp_path, "tps")
    result, outlines = model.correspondence_, read(tmp_path / "marks.tps")
    assert outlines.parts == {"landmarks": "points", "1": "fixed", "2": "closed"}
    order = np.concatenate([np.r_[result.parts[name]] for name in ("=eyes", "tail", "body")])
    (pinned,) = result.pinned_marks
    order = order[order != pinned]  # The landmark that pins it stands for it.
    assert_array_equal(marks_of(outlines), observed(result, result.marks)[:, order])
    before, slide, after = order[pd.read_csv(tmp_path / "sliders.csv").to_numpy().T - 1]
    assert sorted(slide) == [*(i for i in range(16) if i != pinned), *range(19, result.parts.mark_count - 1)]
    for neighbours, step in (before, -1), (after, 1):
        expected = np.where(slide < 16, (slide + step) % 16, slide + step)
        assert_array_equal(*result.parts.point_of_mark[[neighbours, expected]])


def test_imagej_has_a_named_roi_for_each_part(model, tmp_path):
    from roifile import roiread

    (path,) = write_tables(model, tmp_path, "imagej")
    assert [roi.name for roi in roiread(path)[:4]] == ["a body", "a =eyes", "a tail", "b body"]
    outlines = read_outlines(path)
    assert (outlines.parts, outlines.names) == (ENDS, list("abcdefghij"))
    assert_allclose(marks_of(outlines), model.correspondence_.marks, atol=1e-4)


@pytest.mark.parametrize("suffix", [".csv", ".zip"])
def test_write_marks_takes_parts(model, tmp_path, suffix):
    result, path = model.correspondence_, tmp_path / f"a{suffix}"
    mappings = [{name: marks[where] for name, where in result.parts.items()} for marks in result.marks]
    for marks, options in (result.marks, {"parts": result.parts}), (mappings, {"ends": ENDS}):
        write_marks(path, marks, **options)
        assert read_outlines(path).parts == ENDS
        assert_allclose(marks_of(read_outlines(path)), result.marks, atol=1e-4)
    for ends in "points", "fixed":
        write_marks(path, result.marks, ends=ends)
        outlines = read_outlines(path)
        assert (len(outlines), outlines.parts["outline"] == "points") == (10, ends == "points")
    with pytest.raises(InputError, match="a result with 5 marks"):
        write_marks(path, result.marks[:, :5], parts=result.parts)


def test_a_model_without_its_specimens_writes_what_it_has(model, tmp_path):
    model.save(tmp_path / "model.npz")
    (tmp_path / "model.specimens.npz").unlink()
    alone = load(tmp_path / "model.npz")
    paths = write_tables(alone, tmp_path / "alone")
    write_tables(model, tmp_path / "whole")
    assert [path.stem for path in paths] == ["mean", "modes", "variance"]
    assert [path.read_text() for path in paths] == [(tmp_path / "whole" / p.name).read_text() for p in paths]
    with pytest.raises(InputError, match="without its specimens"):
        write_tables(alone, tmp_path, OUTPUT_FORMATS)


@pytest.mark.parametrize("file", ["marks.csv", "marks.tps"])
@pytest.mark.parametrize("parts", [["body", "eyes", "tail"], ["eyes"]])
def test_a_fit_of_our_own_marks_estimates_the_same_ones_again(blobs, tmp_path, file, parts):
    whole = [{"body": blob, "eyes": blob[::9] / 3 + 30, "tail": blob[:12] + 60} for blob in blobs]
    whole[3]["eyes"][1], whole[5]["tail"] = np.nan, None
    ends = {name: {"body": "closed", "eyes": "points", "tail": "fixed"}[name] for name in parts}
    with collected_notices() as notices:
        first = ShapeModel(ends).fit([{name: own[name] for name in parts} for own in whole])
        write_tables(first, tmp_path, ["csv", "tps"])
        again = ShapeModel().fit(read_outlines(tmp_path / file)).correspondence_
    assert any("read as missing" in notice for notice in notices)
    assert again.estimated.nonzero()[0].tolist() == [3, 5][: len(parts)]
    assert again.missing[3].sum() == 1


def test_tps_names_each_specimens_image(blobs, tmp_path):
    table = pd.DataFrame({"image": [None, *(f"wing {i}.JPG" for i in range(9))]})
    outlines = Outlines.from_arrays(blobs, list("abcdefghij"), table=table, y_down=False)
    write_tables(ShapeModel(n_marks=8).fit(outlines), tmp_path, "tps")
    again = read_outlines(tmp_path / "marks.tps")
    assert (again.names, again.facts["image"].tolist()) == (outlines.names, outlines.facts["image"].tolist())
