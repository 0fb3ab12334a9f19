"""An error that names an option is mended by that option, and the command line hears its own spelling."""

import json
import re
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest
import tifffile
from numpy.testing import assert_allclose
from PIL import Image

import mdlshape
from mdlshape import InputError, read_outlines
from mdlshape.cli import main
from mdlshape.errors import collected_notices, for_command_line
from tests.scans import nifti

ANGLES = np.linspace(0, 2 * np.pi, 40, endpoint=False)
RINGS = np.array(
    [np.column_stack([(30 + i) * np.cos(ANGLES), 20 * np.sin(ANGLES)]) + 50 for i in range(3)]
).round(2)
BODY = np.array([(10, 30), (42, 33), (18, 24), (50, 29), (20, 38)], float)
BODIES = (BODY + np.random.default_rng(0).normal(0, 0.5, (6, 5, 2))).round(2)
ROWS, COLUMNS = np.mgrid[:60, :100]
LEFT, RIGHT = (np.hypot(COLUMNS - x, ROWS - 30) < radius for x, radius in ((25, 20), (75, 14)))


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def long_rows(shapes, *extra):
    return lines((f"s{i}", *point, *extra) for i, shape in enumerate(shapes) for point in shape)


def tps(shapes):
    return "".join(f"LM={len(shape)}\n{lines(shape, ' ')}ID=s{i}\n" for i, shape in enumerate(shapes))


def png(mask):
    return lambda path: Image.fromarray(np.uint8(mask)).save(path)


def tiff(mask, **settings):
    return lambda path: tifffile.imwrite(path, np.uint8(mask), **settings)


def workbook(path):
    with pd.ExcelWriter(path) as book:
        for title, ring in zip("ab", RINGS, strict=False):
            pd.DataFrame(ring, columns=["x", "y"]).to_excel(book, sheet_name=title, index=False)


def traced(*masks, scale=1):
    return [points * scale for mask in masks for points in read_outlines(mask)]


SHARES = "0 " + " ".join(f"{share:.4f}" for share in RINGS[0].ravel() / 100)
PIECES = {"annotations": [{"segmentation": [RINGS[0].ravel().tolist(), (RINGS[1] + 99).ravel().tolist()]}]}
CENTRED = BODIES - 30
CODED, GAPPED = CENTRED.copy(), CENTRED.copy()
CODED[2, 1], GAPPED[2, 1] = 0, np.nan
CHANNELS = tiff([LEFT, RIGHT], imagej=True, metadata={"axes": "CYX"})
GROUPS = {"groups": {"s0": "f", "s1": "m", "s2": "f"}}

# The files, the options that lead to the error, those that it advises, and the right specimens.
CASES = {
    "bare landmarks": ({"a.csv": lines(BODIES.reshape(6, -1))}, {}, {"layout": "rows-xyxy"}, BODIES),
    "x and y again in rows": (
        {"a.csv": "id" + ",x,y" * 5 + "\n" + lines((f"s{i}", *b.flat) for i, b in enumerate(BODIES))},
        {},
        {"layout": "rows-xyxy"},
        BODIES,
    ),
    "x and y again in columns": (
        {"a.csv": "x,y,x,y,x,y\n" + lines(np.hstack(RINGS))},
        {},
        {"layout": "column-pairs"},
        RINGS,
    ),
    "three axes": (
        {"a.npy": lambda path: np.save(path, (BODIES + 99 * BODIES[:, :1] ** 2).transpose(1, 2, 0))},
        {},
        {"layout": "columns-xyxy"},
        BODIES + 99 * BODIES[:, :1] ** 2,
    ),
    "two kinds of x": (
        {"a.csv": "name,raw x,raw y,fit x,fit y\n" + long_rows(RINGS, 1, 2)},
        {},
        {"xy_columns": ("raw x", "raw y")},
        RINGS,
    ),
    "a third column": (
        {"a.csv": lines(np.column_stack([RINGS[0], ANGLES]))},
        {},
        {"xy_columns": (1, 2)},
        RINGS[:1],
    ),
    "sheets": ({"a.xlsx": workbook}, {}, {"variable": "b"}, RINGS[1:2]),
    "variables": (
        {"a.npz": lambda path: np.savez(path, a=RINGS, b=RINGS + 1)},
        {},
        {"variable": "b"},
        RINGS + 1,
    ),
    "thousands": (
        {"a.csv": "x;y\n1.200;900\n1.500;950\n980;1.400\n"},
        {},
        {"decimal": ","},
        [[(1200, 900), (1500, 950), (980, 1400)]],
    ),
    "a wrong encoding": (
        {"a.csv": ("name,x,y\n" + long_rows(RINGS).replace("s", "葉")).encode("cp932")},
        {"encoding": "utf-8"},
        {"encoding": "cp932"},
        RINGS,
    ),
    "a bad outline": ({"a.csv": "name,x,y\n" + long_rows(RINGS) + "t,1,1\n"}, {}, {"skip_bad": True}, RINGS),
    "y": ({"a.csv": lines(RINGS[0]), "b.tps": tps(RINGS[1:] * (1, -1))}, {}, {"y_axis": "down"}, RINGS),
    "a code": ({"a.tps": tps(CODED)}, {}, {"missing": 0}, GAPPED),
    "no code": ({"a.tps": tps(CODED)}, {}, {"missing": "none"}, CODED),
    "a gap": ({"a.csv": "name,x,y\n" + long_rows(GAPPED[1:3])}, {}, {"ends": "points"}, GAPPED[1:3]),
    "longer names": (
        {"a.csv": "name,x,y\n" + re.sub(r"(s\d)", r"\1_barb", long_rows(RINGS))},
        GROUPS,
        {"key_pattern": "(.*)_barb"},
        RINGS,
    ),
    "yolo": ({"labels/a.txt": SHARES}, {}, {"image_size": (100, 100)}, RINGS[:1]),
    "a table like yolo": ({"a.txt": SHARES}, {}, {"layout": "rows-xyxy"}, RINGS[:1] / 100),
    "pieces": ({"a.json": json.dumps(PIECES)}, {}, {"pieces": "largest"}, RINGS[1:2] + 99),
    "classes": ({f"{i}.png": png(LEFT + 2 * RIGHT) for i in range(3)}, {}, {"part": 2}, traced(*[RIGHT] * 3)),
    "a volume": (
        {"a.nii": lambda path: nifti(path, np.dstack([LEFT.T, RIGHT.T]), (1, 1, 1))},
        {},
        {"slices": 2},
        traced(RIGHT),
    ),
    "channels": ({"a.tif": CHANNELS}, {}, {"channel": 2}, traced(RIGHT)),
    "pooled channels": (
        {f"{i}.tif": CHANNELS for i in range(3)},
        {"channel": "all"},
        {"part": "channel 2"},
        traced(*[RIGHT] * 3),
    ),
    "scans": (
        {f"{dpi}.tif": tiff(LEFT, resolution=(dpi, dpi)) for dpi in (300, 600)},
        {},
        {"unit": "in"},
        traced(LEFT, scale=1 / 300) + traced(LEFT, scale=1 / 600),
    ),
    "no scans": (
        {f"{dpi}.tif": tiff(LEFT, resolution=(dpi, dpi)) for dpi in (300, 600)},
        {},
        {"scale": False},
        traced(LEFT, LEFT),
    ),
    "a unit for pixels": ({"a.png": png(LEFT)}, {"unit": "mm"}, {"spacing": 2}, traced(LEFT, scale=2)),
}


@pytest.mark.parametrize("case", CASES)
def test_the_option_that_an_error_names_gives_the_right_specimens(case, tmp_path, write):
    files, given, advised, right = CASES[case]
    for name, contents in files.items():
        contents(tmp_path / name) if callable(contents) else write(name, contents)
    with collected_notices():
        with pytest.raises(InputError) as error:
            read_outlines(tmp_path, **given)
        outlines = read_outlines(tmp_path, **given | advised)
    assert all(re.search(rf"--(no-)?{name.replace('_', '-')}\b", str(error.value)) for name in advised)
    assert len(outlines) == len(right)
    for points, expected in zip(outlines, right, strict=True):
        assert_allclose(points, expected, atol=1e-9)


def test_a_table_that_lacks_y_is_offered_no_layout(write):
    with pytest.raises(InputError, match="needs both x and y") as error:
        read_outlines(write("a.csv", "Area,Mean,Min,Max,Mode,X\n" + lines(BODIES.reshape(-1, 6))))
    assert "layout" not in str(error.value)


def test_a_command_gives_only_its_own_spelling(run, write, tmp_path):
    output = run("fit", write("a.csv", CASES["bare landmarks"][0]["a.csv"]), "-o", tmp_path / "out").output
    assert "pick one with --layout" in output and "layout=" not in output


@pytest.mark.parametrize(
    ("both", "alone"),
    [
        ("give scale=False (--no-scale) or unit= (--unit)", "give --no-scale or --unit"),
        (
            "set ends (--ends) to 'points', or pose='alike' (--pose alike)",
            "set --ends to 'points', or --pose alike",
        ),
        ("give --overwrite (overwrite=True), or pairs=[] (--side none)", "give --overwrite, or --side none"),
        ("outline 'a=1' of b.png (--like sets the size)", "outline 'a=1' of b.png (--like sets the size)"),
    ],
)
def test_the_spelling_of_the_command_line(both, alone):
    assert for_command_line(both) == alone


def test_every_option_that_a_message_names_exists():
    context = click.Context(main)
    commands = [main, *(main.get_command(context, name) for name in main.list_commands(context))]
    flags = {
        flag for one in commands for option in one.params for flag in (*option.opts, *option.secondary_opts)
    }
    named = set()
    for path in Path(mdlshape.__file__).parent.rglob("*.py"):
        text = path.read_text("utf-8")
        named.update(re.findall(r"\((--[a-z][a-z-]+)", text))
        named.update("--" + name.replace("_", "-") for name in re.findall(r"\{option\('(\w+)'\)\}", text))
    assert named - flags == set()
