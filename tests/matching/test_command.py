import csv
from pathlib import Path

import pytest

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
