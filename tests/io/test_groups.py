"""Groups from a table of specimens, and from the folders of label images."""

import numpy as np
import pandas as pd
import pytest

from mdlshape import InputError, Notice, read_outlines
from mdlshape.io.images import write_image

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
        ("who,kind\nNA,y\nb,x\n007,x\nother,z\n", None),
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
        ("name,group\n007,x\nb,\nNA,y\n", "outline 'b': it is given no group"),
        ("name,group\nb,x\nb,y\n", "'b' is in more than one group"),
        ("name,sex,site\nb,f,x\n", "--label"),
        ("", "groups.csv"),
    ],
)
def test_an_unclear_table_is_refused(table, cause, write):
    with pytest.raises(InputError, match=cause):
        read_outlines(write("a.tps", TPS), groups=write("groups.csv", table))


def test_outlines_with_no_group_can_be_skipped(write):
    with pytest.warns(Notice, match="no group"):
        assert read_outlines(write("a.tps", TPS), groups={"b": 1}, skip_bad=True).labels == ["1"]


def test_the_objects_of_a_label_image_take_the_group_of_its_folder_or_its_name(plates):
    assert read_outlines(plates).labels == ["control", "control", "drug", "drug"]
    assert read_outlines(plates, groups={"a": "x", "b": "y"}).labels == ["x", "x", "y", "y"]
    assert read_outlines(plates / "drug").labels == ["1", "2"]
