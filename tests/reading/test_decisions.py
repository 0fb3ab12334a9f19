"""What is decided for the user is recorded, and what is in doubt is asked. All inputs are synthetic."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mdlshape import InputError, Notice, correspond, read_outlines
from mdlshape.io.images import write_image


def tps(*names):
    return "".join(f"LM=3\n1 2\n5 1\n2 6\nID={name}\n" for name in names)


def column(write, title, cells, **options):
    names = [f"s{i}" for i in range(len(cells))]
    rows = "".join(f"{name},{cell}\n" for name, cell in zip(names, cells, strict=True))
    return read_outlines(
        write("a.tps", tps(*names)), groups=write("g.csv", f"name,{title}\n{rows}"), **options
    )


def test_a_dash_is_no_group_and_a_level_has_one_spelling(write):
    cells = ["Male", "-", "male", "Female", "Male", "?", "FE MALE", "Female"]
    with pytest.warns(Notice, match="'male' as 'Male'"):
        outlines = column(write, "sex", cells)
    assert outlines.labels == ["Male", "", "Male", "Female", "Male", "", "Female", "Female"]
    assert [sex or "" for sex in outlines.facts["sex"]] == outlines.labels
    assert len(outlines.decisions) == 1 and "'-', '?' as missing" in outlines.decisions[0]
    with pytest.warns(Notice):
        assert len(column(write, "sex", cells, keep="male")) == 3
        assert len(set(column(write, "sex", cells, match_case=True).labels)) == 5


@pytest.mark.parametrize("cells", [["AA", "Aa", "aa", "Aa"], ["+", "-", "+", "-"]])
def test_genotypes_and_signs_are_levels(cells, write):
    assert column(write, "kind", cells).labels == cells


def test_a_dash_among_numbers_is_missing(write):
    assert_allclose(column(write, "mass,site", ["1.5,a", "-,a", "2,a"]).facts["mass"], [1.5, np.nan, 2])


def test_the_table_is_joined_on_the_column_that_has_the_names(write):
    path = write("a.tps", tps("DSC_1", "DSC_2", "DSC_3"))
    table = write(
        "g.csv", "no,species,specimen,photo\n1,b,M7,DSC_3.JPG\n2,a,M7,DSC_1.JPG\n3,a,M9,DSC_2.JPG\n"
    )
    outlines = read_outlines(path, groups=table)
    assert (outlines.labels, outlines.decided) == (["a", "a", "b"], {"key": "photo"})
    assert read_outlines(path, groups=table, key="photo").labels == outlines.labels
    with pytest.raises(InputError, match="no row for it"):
        read_outlines(path, groups=table, key="no")


def test_two_columns_that_have_the_names_are_a_question(write):
    path, table = write("a.tps", tps(1, 2, 3)), write("g.csv", "row,tag,sex\n1,3,f\n2,1,m\n3,2,m\n")
    with pytest.raises(InputError, match=r"'row', 'tag' all have the specimens' names.*--key"):
        read_outlines(path, groups=table)
    assert read_outlines(path, groups=table, key="tag").facts["sex"].tolist() == ["m", "m", "f"]


def test_one_row_serves_several_specimens_by_the_pattern_that_the_error_offers(write):
    path = write("a.tps", tps("K_1_barb_1", "K_1_barb_2", "K_12_barb_1"))
    table = write("g.csv", "artefact,period\nK_12,late\nK_1,early\n")
    with pytest.raises(InputError, match=r"give '\(\.\*\)_barb' with key_pattern"):
        read_outlines(path, groups=table)
    outlines = read_outlines(path, groups=table, key_pattern="(.*)_barb")
    assert outlines.labels == ["early", "early", "late"]
    assert outlines.facts["artefact"].tolist() == ["K_1", "K_1", "K_12"]


def test_a_mask_is_cut_open_only_where_the_user_says(disc):
    masks = {f"bone {i}": disc(100, 110, 30 + i, 70) for i in range(3)}
    with pytest.warns(Notice, match="border"):
        closed, shafts, arcs = (read_outlines(masks, cut=cut) for cut in (None, "border", "top"))
    for call in lambda: read_outlines(masks, ends="fixed"), lambda: correspond(closed, ends="free"):
        with pytest.raises(InputError, match="--cut"):
            call()
    assert_allclose(np.sort(shafts[0][[0, -1]], axis=0), [[70.5, 119.4], [129.5, 119.4]], atol=1)
    assert_allclose(arcs[0][[0, -1]], [[100, 40.5]] * 2, atol=1)
    assert correspond(shafts, n_marks=8).parts.ends == {"outline": "fixed"}
    assert "opened at the border" in shafts.decisions[0]
    with pytest.raises(InputError, match="does not reach the border"):
        read_outlines(disc(), cut="border")


def test_one_error_lists_every_open_question(write, tmp_path, blobs):
    rows = [f"s{i},{x},{y}\n" for i, blob in enumerate(blobs) for x, y in blob[: 20 if i % 2 else None]]
    write("a.csv", "name,x,y\n" + "".join(rows))
    write("b.csv", "name,x,y,y_axis\n" + "".join(f"t,{x},{y},down\n" for x, y in blobs[0]))
    write("c.csv", "x,y\n1.234,987\n2.345,876\n3.456,765\n".replace(",", ";"))
    with pytest.raises(InputError, match=r"(?s)3 questions.*c\.csv.*--decimal.*--y-axis.*--ends"):
        read_outlines(tmp_path)
    assert len(read_outlines(tmp_path, decimal=".", y_axis="down", ends="closed")) == 12


def test_the_same_few_numbers_in_many_images_are_a_question(disc):
    pairs = [1 * disc(50, width=20 + i % 3) + 2 * disc(140, width=22 - i % 3) for i in range(8)]
    with pytest.raises(InputError, match="--objects"):
        read_outlines(pairs)
    with pytest.warns(Notice, match="same 2 objects"):
        assert read_outlines(pairs[:3]).decided == {"objects": "specimens"}


def test_every_specimen_that_is_left_out_or_turned_over_is_recorded(write, tmp_path, disc):
    write_image(tmp_path / "a.png", disc(40) | disc(110) | disc(190))
    write("in/b.tps", "LM=0\nOUTLINES=1\nPOINTS=3\n1 2\n5 1\n2 6\nLM=0\nOUTLINES=1\nPOINTS=2\n1 2\n")
    with pytest.warns(Notice):
        outlines = read_outlines([tmp_path / "a.png", tmp_path / "in"], skip_bad=True, skip_border=True)
    assert outlines.decisions == [
        "We left out 1 specimen that could not be read or used.",
        "We left out 1 specimen that the border of the image cut.",
        "The y axis of 1 specimen was reversed to point down, as in the other files.",
    ]
