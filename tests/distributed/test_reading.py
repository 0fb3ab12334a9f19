"""Each file is a partition here, so whatever the files must agree on is settled across partitions."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import InputError, Notice, Outlines, ShapeModel, read_outlines
from mdlshape.distributed import read_bag
from mdlshape.io import write_marks
from mdlshape.specimens.joining import joined


def table(*names, **columns):
    rows = [[name, x, y, *columns.values()] for name in names for x, y in [(0, 0), (4, 0), (4, 1), (0, 3)]]
    return "".join(",".join(map(str, row)) + "\n" for row in [["name", "x", "y", *columns], *rows])


def named(name, landmarks):
    places = {"p": "1,2", "q": "5,1", "r": "6,4", "s": "2,7"}
    return "name,landmark,x,y\n" + "".join(f"{name},{one},{places[one]}\n" for one in landmarks)


def tps(name, scale=""):
    return f"LM=0\nCURVES=1\nPOINTS=3\n0 0\n4 0\n0 3\nID={name}\n{scale}"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def outcome(read):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        try:
            outlines = read()
        except InputError as error:
            return str(error)
    facts = outlines.names, outlines.labels, outlines.closed, outlines.y_down, outlines.sources
    facts += outlines.parts, outlines.point_names, outlines.decisions, outlines.decided
    return outlines.points.tobytes(), facts, {str(w.message) for w in caught if w.category is Notice}


LABELLED = {"1.csv": table("a", label="oak"), "2.csv": table("b", label="elm"), "3.csv": table("c")}
CASES = {
    "repeated names": ({"1.csv": table("a", "b"), "2.csv": table("a", "c")}, {}),
    "labels from folders": ({"oak/1.csv": table("a"), "elm/1.csv": table("a")}, {}),
    "a label kept": (LABELLED, {"keep": "elm"}),
    "a label dropped": (LABELLED, {"drop": ["oak", "ash"]}),
    "a label absent": (LABELLED, {"keep": "ash"}),
    "y both ways": ({"1.csv": table("a", y_axis="down"), "2.tps": tps("b")}, {}),
    "y unknown": ({"1.csv": table("a"), "2.tps": tps("b")}, {}),
    "y told": ({"1.csv": table("a"), "2.tps": tps("b")}, {"y_axis": "down"}),
    "all scaled": ({"1.tps": tps("a", "SCALE=2"), "2.tps": tps("b", "SCALE=3")}, {}),
    "some scaled": ({"1.tps": tps("a", "SCALE=2"), "2.tps": tps("b")}, {}),
    "named landmarks": (
        {"1.csv": named("a", "pqs"), "2.csv": named("b", "srqp"), "3.csv": named("c", "qrp")},
        {},
    ),
    "a landmark dropped": (
        {"1.csv": named("a", "pqrs"), "2.csv": named("b", "srp")},
        {"drop_landmarks": "q"},
    ),
    "a code for missing": ({"1.csv": named("a", "pqrs"), "2.csv": named("b", "pqr") + "b,s,0,0\n"}, {}),
    "two spellings": ({"1.csv": table("a", "b", label="Oak"), "2.csv": table("c", label="oak")}, {}),
    "a bad file": ({"1.csv": "", "2.csv": table("a")}, {}),
    "a bad file skipped": ({"1.csv": "", "2.csv": table("a")}, {"skip_bad": True}),
    "all bad": ({"1.csv": "", "2.csv": ""}, {"skip_bad": True}),
}


@pytest.mark.parametrize("case", CASES)
def test_workers_read_what_one_reader_would(tmp_path, case):
    files, options = CASES[case]
    write(tmp_path, files)
    spread = outcome(lambda: joined(read_bag(tmp_path, **options).compute(scheduler="sync")))
    assert spread == outcome(lambda: read_outlines(tmp_path, **options))


def test_repeated_names_are_seen_among_more_than_are_compared(tmp_path, monkeypatch):
    monkeypatch.setattr("mdlshape.reading.sets.representatives._NAMES_COMPARED", 4)
    write(tmp_path, {f"{file}.csv": table(*"abcdefghij") for file in range(3)})
    bag = read_bag(tmp_path)
    assert bag.npartitions == 3
    assert joined(bag.compute(scheduler="sync")).names == read_outlines(tmp_path).names


def test_the_way_that_y_points_is_settled_once_for_all_parts(tmp_path):
    corners = np.array([(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)])
    shapes = corners + np.random.default_rng(0).normal(0, 0.05, (12, 6, 2))
    model = ShapeModel().fit(Outlines.from_arrays(shapes, closed=True, y_down=True))
    for i in range(3):
        write_marks(tmp_path / f"{i}.csv", shapes[[i]] * [1, -1], [i])
    with pytest.warns(Notice, match="y was taken to point up"):
        result = model.project(read_bag(tmp_path))
    assert_allclose(result.scores, model.transform(shapes[:3]), atol=1e-9)
    assert_array_equal(result.head(1).outlines[0], shapes[0] * [1, -1])
