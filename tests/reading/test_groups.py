"""Groups from a table of specimens, and from the folders of label images."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mdlshape import InputError, Notice, read_outlines
from mdlshape.io.images import write_image
from mdlshape.reading.tables.loading import load_table

TPS = "".join(f"LM=3\n0 0\n4 0\n0 3\nID={name}\n" for name in ("007", "b", "NA"))


@pytest.fixture
def plates(tmp_path):
    """Two folders, each with a label image of two objects."""
    image = np.zeros((20, 40), np.uint8)
    image[5:15, 5:15], image[5:15, 25:35] = 1, 2
    for name in ("control/a", "drug/b"):
        write_image(tmp_path / "plates" / f"{name}.png", image)
    return tmp_path / "plates"


@pytest.mark.parametrize(
    ("table", "label"),
    [
        ("who,kind\nNA,y\nb,x\n007,x\n", None),
        ("mass;Specimen;Species\n1,5;007.JPG;x\n2;b.jpg;x\n3;NA;y\n", None),
        ("name\tsex\tsite\n007\tf\tx\nb\tm\tx\nNA\tf\ty\n", "site"),
    ],
)
def test_a_table_gives_each_name_its_group(table, label, write):
    outlines = read_outlines(write("a.tps", TPS), groups=write("groups.csv", table), label=label)
    assert outlines.labels == ["x", "x", "y"]
    assert "groups.csv" in [path.name for path in outlines.sources]


def test_a_workbook_among_the_outlines_is_not_read_as_one(write, tmp_path):
    write("a.tps", TPS)
    pd.DataFrame({"id": ["007", "b", "NA"], "dose": [1, 2, 2]}).to_excel(tmp_path / "g.xlsx", index=False)
    assert read_outlines(tmp_path, groups=tmp_path / "g.xlsx", keep=2).names == ["b", "NA"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name,group\n007,x\nB,x\nNA,y\n", "outline 'b': .* no row for it; no specimen is called 'B'"),
        ("name,group\nb,x\nb.jpg,x\n", "more than one row for 'b': line 2 and line 3"),
        ("name,group\nb,x\n007,x\nNA,y,z\n", "line 4 has more cells"),
        ("", "groups.csv"),
    ],
)
def test_an_unclear_table_is_refused(table, cause, write):
    with pytest.raises(InputError, match=cause):
        read_outlines(write("a.tps", TPS), groups=write("groups.csv", table))


def test_outlines_with_no_group_can_be_skipped(write):
    with pytest.warns(Notice, match="no row"):
        assert read_outlines(write("a.tps", TPS), groups={"b": 1}, skip_bad=True).labels == ["1"]


TABLE = """Field notes

name;mass;count;code;land;adult;size
NA;1,5;3;007;NA;TRUE;L
b;NA;4;12;EU;false;
007;2;5;8;AS;True;S
"""


def test_every_column_travels_with_its_type(write):
    with pytest.warns(Notice, match="size_given"):
        outlines = read_outlines(write("a.tps", TPS), groups=write("g.csv", TABLE))
    assert outlines.labels is None
    assert_array_equal(outlines.facts.pop("mass"), [2, np.nan, 1.5])
    assert {title: column.tolist() for title, column in outlines.facts.items()} == {
        "count": [5, 4, 3],
        "code": ["8", "12", "007"],
        "land": ["AS", "EU", None],
        "adult": [True, False, True],
        "size_given": ["S", None, "L"],
    }


SEXES = pd.Series({"NA": "m", "007": "f", "b": None}, name="sex")


@pytest.mark.parametrize(
    "groups",
    [
        SEXES,
        SEXES.to_frame(),
        SEXES.rename_axis("specimen").reset_index(),
        SEXES.rename_axis("who").reset_index(),
        SEXES.to_frame().to_dict("index"),
        pd.Series(["f", None, "m"], name="sex"),
    ],
)
def test_tables_in_memory_are_joined_by_name_where_they_have_names(groups, write):
    outlines = read_outlines(write("a.tps", TPS), groups=groups)
    assert (outlines.labels, outlines.facts["sex"].tolist()) == (["f", "", "m"], ["f", None, "m"])


def test_numbers_that_name_specimens_are_never_positions(write):
    path = write("a.tps", "".join(f"LM=3\n0 0\n4 0\n0 3\nID={name}\n" for name in (11, 12, 13)))
    assert read_outlines(path, groups=pd.Series(list("abc"), [13, 12, 11])).labels == list("cba")
    with pytest.raises(InputError, match=r"'11'.*no specimen is called '14'"):
        read_outlines(path, groups=pd.Series(list("abc"), [13, 12, 14]))


def test_a_master_table_gives_a_notice(write):
    with pytest.warns(Notice, match="match no specimen: 'other'$"):
        outlines = read_outlines(write("a.tps", TPS), groups={"other": 1, "b": 2, "NA": 2, "007": 3})
    assert outlines.labels == ["3", "2", "2"]


def test_a_column_of_files_gives_groups_by_file(write):
    rows = "name,x,y\n" + "".join(f"{name},{xy}\n" for name in "12" for xy in ("0,0", "4,0", "0,3"))
    files = [write(f"{name}.csv", rows) for name in "12"]
    outlines = read_outlines(files, groups=write("g.csv", "file,group\n1,x\n2,y\n"))
    assert outlines.labels == ["x", "x", "y", "y"]
    assert outlines.facts["source"].tolist() == ["1.csv", "1.csv", "2.csv", "2.csv"]


def test_a_guarded_cell_loses_one_apostrophe(write):
    table = load_table(write("a.csv", "name;action\n  \n''=x;keep\n'=y;keep\n"))
    assert table.texts(0) == ["'=x", "=y"]


def test_a_small_table_does_not_import_pandas(write):
    code = (
        "import sys, mdlshape; mdlshape.read_outlines(sys.argv[1], groups=sys.argv[2]); print(*sys.modules)"
    )
    paths = write("a.tps", TPS), write("g.csv", "name,sex\n007,f\nb,f\nNA,m\n")
    assert "pandas" not in subprocess.check_output([sys.executable, "-c", code, *paths], text=True).split()


def test_the_objects_of_a_label_image_take_the_group_of_its_folder_or_its_name(plates):
    with pytest.warns(Notice, match="same 2 objects"):
        assert read_outlines(plates).labels == ["control", "control", "drug", "drug"]
    assert read_outlines(plates, groups={"a": "x", "b": "y"}, objects="specimens").labels == list("xxyy")
    assert read_outlines(plates / "drug").labels == ["1", "2"]


@pytest.mark.parametrize("gap", ["NA", "n/a", "#N/A", "NaN"])
def test_a_gap_among_words_is_no_group(write, gap):
    table = write("g.csv", f"name,dose\nNA,high\nb,{gap}\n007,none\n")
    outlines = read_outlines(write("a.tps", TPS), groups=table)
    assert outlines.labels == ["none", "", "high"]
    assert outlines.facts["dose"].tolist() == ["none", None, "high"]


def test_a_table_of_individuals_serves_their_replicates(write, ells):
    rows = [f"{i // 2},{i % 2},{x},{y}\n" for i in range(4) for x, y in ells[i % 3]]
    tracings = write("a.csv", "individual,replicate,x,y\n" + "".join(rows))
    outlines = read_outlines(tracings, groups=write("g.csv", "individual,sex\n1,f\n0,m\n"))
    assert outlines.labels == ["m", "m", "f", "f"]


def test_a_mask_takes_the_row_of_its_photograph_unless_it_has_its_own(tmp_path, disc):
    for name in "a_mask", "b_mask", "mask_c":
        write_image(tmp_path / f"{name}.png", disc())
    with pytest.warns(Notice, match="match no specimen: 'b'"):
        outlines = read_outlines(tmp_path, groups={"a.jpg": "x", "b": "-", "b_mask": "y", "c": "z"})
    assert outlines.labels == ["x", "y", "z"]
