"""Specimens of several parts, and landmarks with gaps, in tables and in memory."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mdlshape import InputError, Notice, read_outlines


@pytest.fixture
def specimens(blobs):
    """Five specimens, of which the last has no tail."""
    all_parts = {
        f"s{i}": {"body": blob, "tail": blob[:9] + 70, "eye": blob[:1] / 2}
        for i, blob in enumerate(blobs[:5])
    }
    del all_parts["s4"]["tail"]
    return all_parts


def long_table(specimens):
    rows = [
        (name, part, i, x, y, int(name[1]) / 2, f"00{name[1]}", len(part))
        for name, parts in specimens.items()
        for part, points in parts.items()
        for i, (x, y) in enumerate(points)
    ]
    return pd.DataFrame(rows, columns=["name", "part", "point", "x", "y", "mass", "tag", "letters"])


def wide_table(specimens):
    return pd.DataFrame(
        {"who": name, "part": part}
        | {f"{a}{i}": v for i, p in enumerate(points) for a, v in zip("xy", p, strict=True)}
        for name, parts in specimens.items()
        for part, points in parts.items()
    )


def assert_same(outlines, specimens):
    assert [sorted(specimen) for specimen in outlines] == [sorted(parts) for parts in specimens]
    for specimen, parts in zip(outlines, specimens, strict=True):
        for name, points in parts.items():
            assert_array_equal(specimen[name], points)


@pytest.mark.parametrize("form", ["long", "wide", "frame", "mapping", "list", "json"])
def test_every_form_gives_the_same_specimens(form, specimens, write):
    source = {
        "long": lambda: write("a.csv", long_table(specimens).to_csv(index=False)),
        "wide": lambda: write("a.csv", wide_table(specimens).to_csv(index=False)),
        "frame": lambda: long_table(specimens),
        "mapping": lambda: specimens,
        "list": lambda: list(specimens.values()),
        "json": lambda: write("a.json", json.dumps(specimens, default=np.ndarray.tolist)),
    }[form]()
    outlines = read_outlines(source)
    assert_same(outlines, specimens.values())
    assert outlines.parts == {"body": None, "tail": None, "eye": "points"}
    assert outlines.names == (list(specimens) if form != "list" else [f"outline_{i}" for i in range(1, 6)])
    assert_array_equal(read_outlines(source, part="body")[2], specimens["s2"]["body"])
    assert list(read_outlines(source, part=["eye", "body"]).parts) == ["eye", "body"]
    with pytest.raises(InputError, match=r"no part 'bdy'.*body \(40 points\).*Is 'body' meant"):
        read_outlines(source, part=["eye", "bdy"])
    with pytest.raises(InputError, match="ends has the part 'tale'"):
        read_outlines(source, ends={"tale": "free"})


@given(st.integers(0, 2**32 - 1))
def test_the_order_of_rows_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    specimens = {f"s{i}": {part: rng.random((rng.integers(3, 7), 2)) for part in "ab"} for i in range(3)}
    outlines = read_outlines(long_table(specimens).sample(frac=1, random_state=rng))
    assert_same(outlines, [specimens[name] for name in outlines.names])


def test_columns_that_are_constant_within_specimens_travel(specimens, write):
    table = long_table(specimens).assign(grey=lambda rows: np.arange(len(rows)) ** 0.5)
    facts = read_outlines(write("a.csv", table.to_csv(index=False))).facts
    assert {title: column.tolist() for title, column in facts.items()} == {
        "mass": [0, 0.5, 1, 1.5, 2],
        "tag": ["000", "001", "002", "003", "004"],
    }


def test_a_slip_names_the_specimen_and_the_part(specimens):
    specimens["s1"]["Body"] = specimens["s1"].pop("body")
    with pytest.raises(InputError, match="'s1' has 'Body', and others have 'body'"):
        read_outlines(long_table(specimens))


def test_a_bad_part_makes_its_specimen_bad(specimens):
    specimens["s1"]["tail"][3] = np.nan
    with pytest.raises(InputError, match="specimen 's1': in part 'tail', x is missing"):
        read_outlines(long_table(specimens))
    with pytest.warns(Notice, match="skipped .*'s1'"):
        assert read_outlines(long_table(specimens), skip_bad=True).names == ["s0", "s2", "s3", "s4"]
    assert np.isnan(read_outlines(long_table(specimens), ends={"tail": "points"})[1]["tail"][3]).all()


def test_files_of_one_specimen_each_are_asked_about(specimens, write):
    paths = [
        write(f"{name}.csv", rows[["part", "x", "y"]].query("part != 'eye'").to_csv(index=False))
        for name, rows in long_table(specimens).groupby("name")
    ]
    with pytest.raises(InputError, match="--objects"):
        read_outlines(paths)
    assert read_outlines(paths, objects="parts").counts.tolist() == [[40, 9]] * 4 + [[40, 0]]


def test_a_table_for_each_part(specimens, write):
    paths = [
        write(f"{part}.csv", rows[["name", "x", "y"]].to_csv(index=False))
        for part, rows in long_table(specimens).query("part != 'eye'").groupby("part")
    ]
    assert read_outlines(paths, objects="parts").counts.tolist() == [[40, 9]] * 4 + [[40, 0]]
    with pytest.warns(Notice, match="only one"):
        read_outlines(paths[0], objects="parts")


def landmark_file(form, shapes):
    cells = [[("NA", "") if np.isnan(x) else (x, y) for x, y in shape] for shape in shapes]
    if form == "tps":
        rows = ["".join("-1 -1\n" if x == "NA" else f"{x} {y}\n" for x, y in shape) for shape in cells]
        return "".join(f"LM={shapes.shape[1]}\n{text}" for text in rows)
    if form == "wide":
        header = "name," + ",".join(f"x{i},y{i}" for i in range(shapes.shape[1]))
        rows = [f"s{i}," + ",".join(f"{x},{y}" for x, y in shape) for i, shape in enumerate(cells)]
        return "\n".join([header, *(row.removesuffix(",NA,") for row in rows)])
    rows = [f"s{i},{j},{x},{y}" for i, shape in enumerate(cells) for j, (x, y) in enumerate(shape)]
    return "\n".join(["name,landmark,x,y", *(row for row in rows if form == "long" or "NA" not in row)])


@pytest.mark.parametrize("form", ["tps", "wide", "long", "rows left out"])
def test_missing_landmarks(form, blobs, write):
    ordered = blobs[:, ::4].copy()
    ordered[0, 0] = ordered[2, 5] = ordered[3, -1] = np.nan
    scattered = ordered[:, [0, 4, 8, 2, 6, 1, 5, 3, 7, 9]]
    path = write("scattered.txt", landmark_file(form, scattered))
    for options in {}, {"ends": "points"}, {"skip_bad": True}:
        outlines = read_outlines(path, **options)
        assert_array_equal(list(outlines), scattered)
        assert outlines.parts == {"outline": "points"}
    path = write("ordered.txt", landmark_file(form, ordered))
    assert_array_equal(list(read_outlines(path, ends="points")), ordered)
    assert_array_equal(list(read_outlines(path)), ordered)
    blobs[2, 5] = np.nan
    if form != "rows left out":
        with pytest.raises(InputError, match=r"set ends \(--ends\) to 'points'"):
            read_outlines(write("curves.txt", landmark_file(form, blobs)))


@pytest.mark.parametrize("form", ["wide", "long"])
def test_a_word_is_no_missing_landmark(form, blobs, write):
    shapes = blobs[:, ::4].copy()
    shapes[2, 5] = np.nan
    with pytest.raises(InputError, match=r"'s2'.* is 'oops'"):
        read_outlines(write("a.csv", landmark_file(form, shapes).replace("NA", "oops")), ends="points")


def test_landmarks_must_be_equally_many(blobs):
    with pytest.raises(InputError, match="'outline_3': it has 39 points where most have 40"):
        read_outlines([blobs[0], blobs[1], blobs[2, 1:]], ends="points")
