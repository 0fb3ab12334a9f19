import csv
from pathlib import Path

import numpy as np
import pytest

import mdlshape
from mdlshape.io import write_marks
from mdlshape.plot import matches, style
from tests.leaves import ENDS, leaves

NAMES = ["=1+1", "$a_$", "007", "NA"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, blob):
    monkeypatch.chdir(tmp_path)
    shapes = {name: blob(i // 2, i) for i, name in enumerate(NAMES)}
    for path, outlines in (("library.csv", shapes), ("query.csv", {"new": blob(1, 3) * [1, -1]})):
        rows = [f"{name},{x},{y}\n" for name, points in outlines.items() for x, y in points]
        Path(path).write_text("name,x,y\n" + "".join(rows))


def test_it_prints_the_nearest_shapes(run):
    lines = run("match", "query.csv", "library.csv", "-k", 2, "--reflect").output.splitlines()
    assert [line.split()[:3] for line in lines] == [
        ["query", "rank", "name"],
        ["new", "1", "NA"],
        ["new", "2", "007"],
    ]


def test_a_named_query_is_looked_up_among_the_rest_and_names_stay_text(run):
    result = run("match", "library.csv", "--name", "$a_$", "-o", "near.csv", "--figure", "match.svg")
    assert result.exit_code == 0
    assert list(csv.reader(Path("near.csv").read_text().splitlines()))[1][:3] == ["$a_$", "1", "'=1+1"]
    assert ">$a_$<" in Path("match.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--name", "x"], "no outline 'x'"), (["-o", "library.csv"], "overwrite an input")],
)
def test_mistakes_are_named(run, options, message):
    result = run("match", "library.csv", *options)
    assert result.exit_code == 1 and message in result.output


@pytest.mark.parametrize("sides", [("down.csv", "library.csv"), ("library.csv", "down.csv")])
def test_it_asks_which_way_y_points_where_only_one_side_says(run, blob, sides):
    write_marks("down.csv", [blob(1, 3) * [1, -1]], ["new"], y_down=True)
    assert "y points down in down.csv, but library.csv does not say" in run("match", *sides).output
    with pytest.raises(mdlshape.InputError, match="y_axis="):
        mdlshape.distance_matrix(*map(mdlshape.read_outlines, sides))
    for option in ("--y-axis=up", "--reflect"):
        rows = [line.split() for line in run("match", *sides, option).stdout.splitlines()[1:]]
        assert any("NA" in row and float(row[3]) < 1e-3 for row in rows)


def test_ends_are_given_by_part(run):
    specimens = [leaf | {"tips": leaf["blade"][::20]} for leaf in leaves()[3:7]]
    rows = [
        f"{i},{part},{x},{y}\n" for i, leaf in enumerate(specimens) for part in leaf for x, y in leaf[part]
    ]
    Path("leaves.csv").write_text("name,part,x,y\n" + "".join(rows))
    ends = ENDS | {"vein": "free"}
    options = [f"--ends={part}={kind}" for part, kind in ends.items()]
    assert run("match", "leaves.csv", *options, "-o", "near.csv", "--figure", "best.png").exit_code == 0
    distances = [float(row["distance"]) for row in csv.DictReader(Path("near.csv").read_text().splitlines())]
    np.testing.assert_allclose(distances, mdlshape.nearest(specimens, ends=ends).distances.ravel())


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_the_picture_draws_each_part_as_what_it_is():
    pair = mdlshape.match(leaves()[:1], leaves()[2:3])
    lines = matches.matched_pair(pair, style.new_figure(3, 3).add_subplot()).lines
    drawn = [(line.get_linestyle(), len(line.get_xdata())) for line in lines if len(line.get_xdata())]
    assert drawn == [("-", 121), ("None", 3), ("-", 30), ("-", 121), ("None", 2), ("-", 30)]
