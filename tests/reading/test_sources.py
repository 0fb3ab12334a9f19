"""Folders, patterns, mixed sources and the command line's options."""

import inspect

import click
import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

from mdlshape import InputError, Notice, Outlines, correspond
from mdlshape._support import limits
from mdlshape.cli import reading
from mdlshape.io import find_files, read_outlines

TRIANGLE = "0 0\n4 0\n0 3\n"
LABELME = '{"shapes": [{"points": [[0, 0], [4, 0], [0, 3]]}]}'


def test_folders_and_patterns_are_sorted_by_number(write, tmp_path):
    for name in (
        "s10.txt",
        "s2.TXT",
        "s[1].txt",
        ".hidden.txt",
        "README.txt",
        "notes.pdf",
        "results/marks.txt",
    ):
        write(name, TRIANGLE)
    with pytest.warns(Notice, match="left out.*results"), pytest.warns(Notice, match="notes.pdf.*README"):
        assert read_outlines(tmp_path).names == ["s2", "s10", "s[1]"]
    assert read_outlines([tmp_path / "s[1].txt", f"{tmp_path}/s*"]).names == ["s[1]", "s2", "s10"]
    assert find_files(f"{tmp_path}/**/m*", [".txt"]) == [tmp_path / "results/marks.txt"]


@pytest.mark.parametrize("pattern", ["", "*"])
def test_a_stray_file_never_hides_subfolders_silently(write, tmp_path, pattern):
    for name in "elm/1.txt", "oak/deep/2.txt", "papers/.hidden", "stray.csv":
        write(name, TRIANGLE)
    with pytest.warns(Notice, match="left out.*elm', '.*oak'$"):
        assert read_outlines(tmp_path / pattern).names == ["stray"]
    assert len(read_outlines([tmp_path / pattern, tmp_path / "elm", tmp_path / "oak"])) == 3
    assert len(read_outlines(tmp_path / "**")) == 3
    groups = write("stray.csv", "name,kind\n1,a\n2,b\n")
    assert read_outlines(tmp_path / pattern, groups=groups).labels == ["a", "b"]


def test_subfolders_give_labels(write, tmp_path):
    paths = write("elm/1.txt", TRIANGLE), write("oak/1.txt", TRIANGLE)
    outlines = read_outlines(tmp_path)
    assert (outlines.names, outlines.labels, outlines.sources) == (["elm/1", "oak/1"], ["elm", "oak"], paths)


@pytest.mark.parametrize(
    ("name", "cause"), [("a.csv", "no such file"), ("*.csv", "no file matches"), ("", "no file")]
)
def test_an_input_that_gives_no_file(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_outlines(tmp_path / name)


def test_photographs_beside_their_annotations_are_passed_over(write, tmp_path):
    write("a.json", LABELME)
    write("a.jpg", b"a photograph")
    with pytest.warns(Notice, match="beside annotation files were not read.*a.jpg"):
        assert read_outlines(tmp_path).names == ["a"]


def test_a_bad_file_is_named_and_can_be_skipped(write, tmp_path):
    write("a.txt", TRIANGLE)
    write("b.png", b"no image")
    with pytest.raises(InputError, match=r"b\.png: it is damaged"):
        read_outlines(tmp_path)
    with pytest.warns(Notice, match=r"skipped .*b\.png"):
        assert read_outlines(tmp_path, skip_bad=True).names == ["a"]


def test_images_and_tables_are_never_pooled_mirrored(write):
    image, table, tps = (
        write("a.json", LABELME),
        write("b.txt", TRIANGLE),
        write("c.tps", "LM=3\n" + TRIANGLE),
    )
    with pytest.raises(InputError, match=r"b\.txt does not say.*--y-axis"):
        read_outlines([image, table])
    assert_array_equal(*read_outlines([image, table], y_axis="down"))
    with pytest.warns(Notice, match="y was negated.*'b', 'c'"):
        outlines = read_outlines([image, table, tps], y_axis="up")
    assert outlines.y_down
    assert_array_equal(list(outlines[1:]), [outlines[0] * (1, -1)] * 2)
    assert [read_outlines(table, y_axis=way).y_down for way in (None, "up", "down")] == [None, False, True]


@pytest.mark.parametrize("limit", ["OUTLINES", "VERTICES"])
def test_limits(monkeypatch, ells, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="the limit is 2"):
        read_outlines(ells)


@pytest.mark.parametrize(
    "options",
    [{"layout": "wide"}, {"y_axis": "left"}, {"encoding": "runes"}, {"xy_columns": "x"}, {"part": 2}],
)
def test_bad_options(write, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read_outlines(write("a.txt", TRIANGLE), **options)


@pytest.mark.parametrize(
    "source", [None, 3, [], {}, [None], np.array(1.0), np.zeros((0, 2)), [["a", "b"]], b"a"]
)
def test_what_is_no_source(source):
    with pytest.raises(InputError):
        read_outlines(source)


def test_commands_get_every_option_and_only_those_given():
    seen = []
    command = click.command()(reading.reading_options(lambda reading: seen.append(reading)))
    for arguments in "", "--part 2 --part 3 --drop 0 --drop 255 --skip-bad --no-scale --xy-columns a b":
        assert CliRunner().invoke(command, arguments).exit_code == 0
    assert seen == [
        {},
        {
            "part": ("2", "3"),
            "drop": ("0", "255"),
            "skip_bad": True,
            "scale": False,
            "xy_columns": ("a", "b"),
        },
    ]
    assert {*reading._OPTIONS, "source", "ends", "progress"} == set(
        inspect.signature(read_outlines).parameters
    )


def test_too_many_outlines_are_refused_before_any_is_read(write, monkeypatch):
    huge = np.broadcast_to([(0.0, 0), (4, 0), (0, 3)], (limits.OUTLINES + 1, 3, 2))
    for door in read_outlines, Outlines.from_arrays:
        with pytest.raises(InputError, match="10,000,001 outlines"):
            door(huge)
    monkeypatch.setattr(limits, "OUTLINES", 2)
    files = {
        "a.tps": "LM=x\n" * 3,
        "a.nts": "1 3 6 0\n",
        "a.json": '{"shapes": [0, 0, 0]}',
        "wide.csv": "id,x1,y1,x2,y2\n" + "a,1,2,3,4\n" * 3,
        "long.csv": "id,x,y\n" + "".join(f"{i // 3},{i},2.5\n" for i in range(9)),
    }
    for source in dict.fromkeys("abc"), *(write(*item) for item in files.items()):
        with pytest.raises(InputError, match="3 outlines; the limit is 2"):
            read_outlines(source)


def test_vanishing_outlines_are_refused_with_no_warning_from_numpy(blobs):
    with pytest.raises(InputError, match="has no length"):
        correspond(blobs * 1e-200)
