"""Parquet holds the tables that CSV does, and is read back."""

import sys

import dask.bag
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mdlshape import InputError, Notice, Outlines, ShapeModel, read_outlines, synthetic
from mdlshape.errors import collected_notices
from mdlshape.io import result_tables, write_marks, write_tables
from tests.leaves import ENDS, leaves

NAMES = ["=1+1", "007", "NA", 'é,"', *"abcdefgh"]


@pytest.fixture
def arrow():
    return pytest.importorskip("pyarrow")


@pytest.fixture
def boxes(tmp_path):
    write_marks(tmp_path / "boxes.csv", np.array(list(synthetic.box_bumps(12).outlines)), NAMES)
    return tmp_path / "boxes.csv"


@pytest.mark.parametrize("several", [False, True])
def test_each_table_is_written_and_the_marks_are_read_back(arrow, tmp_path, monkeypatch, several):
    monkeypatch.setattr("mdlshape.writing.results._ROWS_IN_GROUP", 300)
    table = pd.DataFrame({"age": [np.nan, *range(11)], "site": [None] * 6 + ["01"] * 6})
    shapes, ends = (leaves(12), ENDS) if several else (synthetic.box_bumps(12).outlines, "fixed")
    with collected_notices():
        model = ShapeModel(ends).fit(
            Outlines.from_arrays(shapes, NAMES, [*"xy" * 6], ends=ends, table=table, y_down=True)
        )
    paths, tables = write_tables(model, tmp_path, "parquet"), result_tables(model)
    assert [path.name for path in paths] == sorted(f"{name}.parquet" for name in tables)
    for path in paths:
        pd.testing.assert_frame_equal(pd.read_parquet(path), tables[path.stem])
    with collected_notices():
        again, csv = map(
            read_outlines, (tmp_path / "marks.parquet", write_tables(model, tmp_path / "csv")[1])
        )
    assert_array_equal(again.points, csv.points)
    assert_array_equal(
        again[0]["blade"] if several else again[0], model.correspondence_.marks[0, model.parts_.each[0].marks]
    )
    for name in "names", "labels", "parts", "closed", "y_down":
        assert getattr(again, name) == getattr(csv, name)


def test_the_option_takes_the_place_of_csv(arrow, run, boxes, tmp_path):
    fit = "fit", boxes, "-o", tmp_path / "out", "--no-report"
    for formats in ["csv", "parquet"], ["parquet"], ["csv"]:
        assert run(*fit, *(f"--format={kind}" for kind in formats)).exit_code == 0
        for stem in "marks", "scores", "mean":
            assert sorted(path.suffix[1:] for path in tmp_path.glob(f"out/{stem}.*")) == formats


def test_workers_write_parts_that_are_one_table(arrow, boxes, tmp_path):
    outlines = read_outlines(boxes)
    model = ShapeModel().fit(dask.bag.from_sequence([outlines[:5], outlines[5:]], npartitions=2))
    parts = model.partitions_.write(tmp_path / "out", "parquet")
    assert pd.read_parquet(sorted(parts.glob("scores-*")))["name"].tolist() == NAMES
    assert_array_equal(list(read_outlines(parts / "marks-*")), model.correspondence_.marks)


def test_a_damaged_file_is_named(arrow, tmp_path):
    (tmp_path / "a.parquet").write_bytes(b"PAR1 and no more")
    with pytest.raises(InputError, match=r"a\.parquet: it is damaged"):
        read_outlines(tmp_path / "a.parquet")


def test_without_pyarrow_the_command_to_install_it_is_given(run, boxes, tmp_path, monkeypatch):
    model = ShapeModel().fit(read_outlines(boxes))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert (
        "pip install 'mdlshape[parquet]'"
        in run("fit", boxes, "-o", tmp_path / "out", "--format=parquet").output
    )
    (tmp_path / "a.parquet").touch()
    for job in (
        lambda: write_tables(model, tmp_path / "out", "parquet"),
        lambda: read_outlines(tmp_path / "a.parquet"),
    ):
        with pytest.raises(InputError, match=r"mdlshape\[parquet\]"):
            job()
    assert not [*tmp_path.glob("out/[!.]*")]


def test_lists_of_x_and_y_are_read_and_other_lists_are_left_out(arrow, blobs, tmp_path):
    lists = pd.DataFrame({"name": list("abcdefghij"), "x": [*blobs[..., 0]], "y": [*blobs[..., 1]]})
    long = lists.explode(["x", "y"], ignore_index=True).astype({"x": float, "y": float})
    for frame in lists, long:
        frame.assign(tags=[["p", "q"]] * len(frame), box=[{"x": 1}] * len(frame)).to_parquet(
            tmp_path / "a.parquet"
        )
        with pytest.warns(Notice, match="left out: 'tags', 'box'"):
            outlines = read_outlines(tmp_path)
        assert outlines.names == list("abcdefghij")
        assert_array_equal(list(outlines), blobs)


@pytest.mark.parametrize(("name", "is_shuffled"), [("part-{}", False), ("part.{}", True), ("rows {}", False)])
def test_a_specimen_that_the_parts_of_a_table_cut_is_whole(arrow, name, is_shuffled, blobs, tmp_path):
    owners, points = np.indices(blobs.shape[:2]).reshape(2, -1)
    frame = pd.DataFrame(
        {"id": owners, "point": points, "x": blobs[..., 0].ravel(), "y": blobs[..., 1].ravel()}
    )
    frame = frame.sample(frac=1, random_state=0) if is_shuffled else frame
    for number, first in enumerate(range(0, 400, 35)):
        frame[first : first + 35].to_parquet(tmp_path / f"{name.format(number)}.parquet", index=False)
    outlines = read_outlines(tmp_path)
    assert_array_equal(list(outlines[np.argsort(outlines.names)]), blobs)


def test_files_whose_numbers_start_again_stay_apart(arrow, blobs, tmp_path):
    for site, (x, y) in zip("ab", blobs.reshape(2, -1, 2).swapaxes(1, 2), strict=True):
        pd.DataFrame({"id": np.arange(200) // 40, "x": x, "y": y}).to_parquet(tmp_path / f"{site}.parquet")
    assert_array_equal(list(read_outlines(tmp_path)), blobs)
