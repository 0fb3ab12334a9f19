import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mdlshape import InputError, Notice
from mdlshape.io import read_outlines
from mdlshape.reading.tables import delimited

NAMES = ["oak", "007", "NA"]


@pytest.fixture(params=["csv module", "pandas"])
def read(request, write, monkeypatch):
    """Read text by the route for small files, and by that for large ones."""

    def read(text, encoding="utf-8", **options):
        path = write("table.csv", text, encoding)
        if request.param == "pandas":
            monkeypatch.setattr(delimited, "_LARGE_BYTES", path.stat().st_size - 1)
            monkeypatch.setattr(delimited, "_BYTES_FOR_A_COLUMN", 0)
            monkeypatch.setattr(delimited, "_FEWEST_LINES", 1)
        return read_outlines(path, **options)

    return read


def rows(shapes, pattern="{name},{x},{y}", names=NAMES):
    return [
        pattern.format(name=name, k=k, i=i, x=x, y=y) + "\n"
        for k, (name, shape) in enumerate(zip(names, shapes, strict=True))
        for i, (x, y) in enumerate(shape)
    ]


def table(header, *arguments):
    return header + "\n" + "".join(rows(*arguments))


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("name,x,y", "{name},{x},{y}"),
        ("Y (mm);X (mm);Specimen ID", "{y};{x};{name}"),
        ("sample\tcoord_id\tx_px\ty_px\tremarks", "{name}\t{i}\t{x}\t{y}\tchecked"),
        ('"id" "xCoord" "yCoord"', '  "{name}"   {x}  {y} '),
        ("file | pos.x | pos.y", "{name} | {x} | {y}"),
        ("specimen,id,x,y,z,", "{name},{i},{x},{y},0,"),
        ("Leaves of 2024\n\n# Exported: 1,2,3\nname,x,y\n,mm,mm", "{name},{x},{y}"),
        ("sep=;\nname;lon;lat", "{name};{x};{y}"),
        ("# name x y", "{name} {x} {y}"),
        ("tree,across,up", "{name},{x},{y}"),
        ("", "{name},{x},{y}"),
        ("", "{name},{i},{x},{y}"),
    ],
)
def test_usual_headers_and_separators(read, ells, header, pattern):
    outlines = read(table(header, ells, pattern))
    assert outlines.names == NAMES
    assert_array_equal(list(outlines), ells)


@pytest.mark.parametrize("pattern", ["{k},{x},{y}", "{i},{x},{y}", "{k},{i},{x},{y}", "{x},{y},{k}"])
def test_whole_numbers_in_a_bare_table_group_the_rows(read, ells, pattern):
    assert_array_equal(list(read("".join(rows(ells, pattern)))), ells)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_unicode_and_line_ends(read, ells, encoding, end):
    names = ["Müller", "標本", "a−b"]
    assert read(table("name,x,y", ells, "{name},{x},{y}", names).replace("\n", end), encoding).names == names


def test_names_that_look_the_same_are_the_same(read):
    assert read("name,x,y\né a,0,0\ne\u0301 a,4,0\né\xa0a,0,3\n").names == ["é a"]


def test_code_pages(read, write, ells):
    with pytest.warns(Notice, match="Western European"):
        assert read(table("name,x,y", ells, "{name},{x},{y}", "éüñ"), "cp1252").names == list("éüñ")
    path = write("russian.csv", table("name,x,y", ells, "{name},{x},{y}", "жзи"), "cp1251")
    assert read_outlines(path, encoding="cp1251").names == list("жзи")
    with pytest.raises(InputError, match="not text in utf-8"):
        read_outlines(path, encoding="utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "1,5;2,5\n1234,5;-3\n0;7\n",
        "1,5 2,5\n1234,5 -3\n0 7\n",
        'x,y\n"1,5","2,5"\n"1234,5",-3\n0,7\n',
        "x;y\n1,5;2,5\n1.234,5;−3\n0;7\n",
        "x;y\n1,5;2,5\n1\xa0234,5;-3\n0;7\n",
        'x,y\n1.5,2.5\n"1,234.5",-3\n0,7e0\n',
    ],
)
def test_decimal_marks(read, text):
    assert read(text)[0].tolist() == [[1.5, 2.5], [1234.5, -3], [0, 7]]


def test_a_mark_that_may_group_thousands_is_asked_about(read):
    text = "x;y\n1.234;987\n950;1.100\n800;900\n"
    with pytest.raises(InputError, match=r"'1\.234' may stand.*--decimal"):
        read(text)
    assert read(text, decimal=",")[0][0, 0] == 1234
    assert read(text, decimal=".")[0][0, 0] == 1.234


def test_rows_in_any_order_follow_the_point_numbers(read, ells):
    lines = rows(ells, "{name},{i},{x},{y}")
    outlines = read("name,point,x,y\n" + "".join(np.random.default_rng(0).permutation(lines)))
    assert_array_equal([outlines[outlines.names.index(name)] for name in NAMES], ells)


def test_interleaved_rows_keep_their_order(read, ells):
    lines = np.reshape(rows(ells), (3, 6)).T.ravel()
    assert_array_equal(list(read("name,x,y\n" + "".join(lines))), ells)


@pytest.mark.parametrize(("header", "pattern"), [("point,", "{i},"), ("", "")])
def test_specimens_that_share_a_number_are_not_joined(read, ells, header, pattern):
    with pytest.warns(Notice, match="share a name"):
        outlines = read(table(header + "species,id,x,y", ells, pattern + "{name},1,{x},{y}"))
    assert outlines.labels == ["oak", "007", ""]
    assert len(set(outlines.names)) == 3
    assert_array_equal(list(outlines), ells)


def test_a_guess_at_the_names_is_reported_and_can_be_undone(read, ells):
    text = table("x,y,margin", ells, "{x},{y},{name}")
    with pytest.warns(Notice, match="'margin' was taken to name"):
        assert read(text).names == NAMES
    assert list(map(len, read(text, name_column="none"))) == [18]


def test_napari_lists_rows_before_columns(read, ells):
    outlines = read(table("index,shape-type,vertex-index,axis-0,axis-1", ells, "{k},polygon,{i},{y},{x}"))
    assert outlines.y_down
    assert_array_equal(list(outlines), ells)


def test_names_that_start_like_comments(read, ells):
    assert read(table("name,x,y", ells, "# {name},{x},{y}")).names == ["# oak", "# 007", "# NA"]


def test_two_columns_name_an_outline(read, ells):
    outlines = read(table("image,object,x,y", ells, "{name},{x},{y}", ["a,1", "a,2", "b,1"]))
    assert outlines.names == ["a_1", "a_2", "b_1"]


def test_a_name_on_only_the_first_row(read, ells):
    lines = [line if i % 6 == 0 else line[line.index(",") :] for i, line in enumerate(rows(ells))]
    assert read("name,x,y\n" + "".join(lines)).names == NAMES


def test_clutter_between_the_rows(read, ells):
    lines = rows(ells)
    lines[2:2] = ["\n", ",,\n", "# checked\n"]
    lines[9:9] = ["name,x,y\n"]
    with pytest.warns(Notice, match="totals"):
        assert_array_equal(list(read("name,x,y\n" + "".join(lines) + "Total,1,2\n\n")), ells)


def test_empty_rows_separate_nameless_outlines(read, ells):
    lines = rows(ells, "{x} {y}")
    with pytest.warns(Notice, match="empty rows"):
        assert_array_equal(list(read("".join([*lines[:6], "\n", *lines[6:12], "\n", *lines[12:]]))), ells)


def test_columns_can_be_chosen(read, ells):
    text = table("tag,site,x_raw,y_raw,x_mm,y_mm", ells, "{name},0{k},0,0,{x},{y}")
    with pytest.raises(InputError, match=r"'x_raw'.*--xy-columns"):
        read(text)
    outlines = read(text, xy_columns=("x_mm", 6), name_column="tag", label="Site")
    assert (outlines.names, outlines.labels) == (NAMES, ["00", "01", "02"])
    assert_array_equal(list(outlines), ells)
    with pytest.raises(InputError, match="names 'sex', but the columns are 'tag'"):
        read(text, xy_columns=(5, 6), label="sex")


def test_parts_are_never_pooled(read, ells):
    text = table("name,part,x,y", ells, "{name},{x},{y}", ["a,head", "a,tail", "b,head"])
    with pytest.raises(InputError, match="only 'a' has 'tail'"):
        read(text)
    assert_array_equal(list(read(text, part="head")), ells[[0, 2]])
    with pytest.raises(InputError, match="'b': it has no part 'tail'"):
        read(text, part="tail")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("007,abc,1", "x is 'abc'"),
        ("007,1,", "y is missing"),
        ("007,inf,1", "'inf'"),
        ("007,1,5,2,5", "more cells"),
    ],
)
def test_a_bad_row_is_named_and_its_outline_can_be_skipped(read, ells, line, cause):
    lines = rows(ells)
    lines[8] = line + "\n"
    text = "name,x,y\n\n" + "".join(lines)
    with pytest.raises(InputError, match=f"table.csv: line 11, outline '007': .*{cause}.*--skip-bad"):
        read(text)
    with pytest.warns(Notice, match="skipped .* line 11"):
        assert read(text, skip_bad=True).names == ["oak", "NA"]


@pytest.mark.parametrize("first", ["1.5,", "NA,NA", "oops,2"])
def test_a_bad_first_row_is_not_taken_for_a_header(read, first):
    with pytest.raises(InputError, match="line 1"):
        read(first + "\n4,0\n4,1\n1,1\n")


@pytest.mark.parametrize("header", ["x,y,z\n", ""])
def test_three_coordinates_are_refused(read, header):
    with pytest.raises(InputError, match="2D"):
        read(header + "0.5,0,1.5\n4,0,2\n4,1,3.5\n1,7,4\n")


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("columns", [None, ["x", "y"], ["V1", "V2"]])
def test_one_outline_as_pandas_writes_it(read, ells, index, columns):
    assert_array_equal(list(read(pd.DataFrame(ells[0], columns=columns).to_csv(index=index))), ells[:1])


@pytest.mark.parametrize("header", ["", "x{0}y\n", '"X"{0}"Y"\n'])
@pytest.mark.parametrize("separator", ",; \t")
@pytest.mark.parametrize("form", ["{:.2f}", "{:.0f}", "{:.8e}"])
def test_plain_columns_read_the_same_by_the_short_cut(write, ells, header, separator, form):
    lines = [separator.join(map(form.format, point)) for point in ells[0]]
    path = write("a.txt", header.format(separator) + "\n".join(lines))
    assert delimited._PLAIN.fullmatch(path.read_text())
    assert_array_equal(read_outlines(path)[0], read_outlines(path, decimal=".")[0])


def test_row_names_as_r_writes_them(read, ells):
    assert_array_equal(list(read('"x" "y"\n' + "".join(rows(ells[:1], '"{i}" {x} {y}', "a")))), ells[:1])


def test_dataframes_and_workbooks(ells, tmp_path):
    frame = pd.DataFrame(ells.reshape(-1, 2), columns=["x", "y"])
    frame = frame.assign(specimen=np.repeat(NAMES, 6), coord_id=np.tile(range(6), 3))
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame(["Notes"]).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Data", startrow=2, startcol=1)
    indexed = frame.set_index(["specimen", "coord_id"])
    for source in frame, frame.convert_dtypes(), indexed, tmp_path / "book.xlsx":
        outlines = read_outlines(source)
        assert outlines.names == NAMES
        assert_array_equal(list(outlines), ells)


def test_a_small_table_needs_no_heavy_library(write, ells):
    code = "import sys, mdlshape.io; mdlshape.io.read_outlines(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, write("a.csv", table("", ells))], text=True)
    assert not {"pandas", "scipy", "PIL", "matplotlib", "sklearn"} & set(loaded.split())


def test_x_and_y_in_different_units_are_refused(read, ells):
    with pytest.raises(InputError, match="differ in unit"):
        read(table("name,x (mm),y (cm)", ells))


def test_a_column_with_a_slip_is_not_dropped_in_silence(read, ells):
    text = table("name,x,y,site", ells, "{name},{x},{y},north")
    with pytest.warns(Notice, match="'site' was left out, since it changes within an outline at line 19"):
        assert "site" not in read(text.rstrip().removesuffix("north") + "nroth").facts


def test_a_slip_between_parts_gets_a_notice(read, ells):
    head, tail = ("".join(rows(ells, f"{{name}},{part},{{x}},{{y}},north")) for part in "ab")
    with pytest.warns(Notice, match="'site' was left out, since it differs between the parts of 'oak'"):
        assert "site" not in read("name,part,x,y,site\n" + head + tail.replace("north", "nroth", 6)).facts


def test_a_column_that_numbers_the_points_is_never_a_coordinate(write):
    with pytest.raises(InputError, match="no clear x and y"):
        read_outlines(write("a.csv", "name,point,x\na,0,0.5\na,1,4.5\na,2,4\na,3,1\n"))


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("?", "line 6.*x is"), ('"' + "9\n" * 70_000, "line 6 is not a row")],
    ids=["word", "quote"],
)
def test_lines_are_counted_through_cells_that_span_several(write, cell, cause):
    with pytest.raises(InputError, match=cause):
        read_outlines(write("a.csv", f'x,y,note\n0,0,"a\nb"\n4,0,\n4,1,\n{cell},3,\n'), name_column="none")
