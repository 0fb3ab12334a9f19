import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mdlshape import InputError, Notice
from mdlshape.io import read_outlines

ELL = "0 0\n4 0\n4 1\n1 1\n1 3\n0 3\n"
CURVE = f"LM=0\nCURVES=1\nPOINTS=6\n{ELL}"


@pytest.fixture
def read(write):
    return lambda text, **options: read_outlines(write("bones.tps", text), **options)


def test_keywords_in_any_case_and_decimal_commas(read):
    outlines = read(
        "lm=0\r\nOutlines=1\r\npoints = 3\r\n1,5 2,5\r\n\r\n4 0\r\n4\t1\r\nid=007 \r\nscale=0,5\r\n"
    )
    assert (outlines.names, outlines.closed, outlines.y_down) == (["007"], True, False)
    assert outlines[0].tolist() == [[0.75, 1.25], [2, 0], [2, 0.5]]


def test_landmarks_are_the_only_part_where_there_is_no_curve(write):
    outlines = read_outlines(write("bones.txt", f"LM=6 first\n{ELL}COMMENT=a=b\nLM=6\n{ELL}"))
    assert (outlines.names, outlines.landmarks, len(outlines[1])) == (["first", "bones_2"], None, 6)


def test_images_name_specimens_whose_ids_only_count(read):
    assert read(f"{CURVE}IMAGE=C:\\scans\\a.jpg\nID=0\n{CURVE}IMAGE=b.jpg\nID=1\n").names == ["a", "b"]
    assert read(f"{CURVE}IMAGE=a.jpg\nID=12\n{CURVE}IMAGE=b.jpg\nID=7\n").names == ["12", "7"]


@pytest.mark.parametrize("second", ["SCALE=\n", "SCALE=0\n", ""])
def test_a_specimen_with_no_scale_stays_in_pixels(read, second):
    with pytest.warns(Notice, match="no size: 'b'"):
        outlines = read(f"{CURVE}ID=a\nSCALE=0.5\n{CURVE}ID=b\n{second}")
    assert_array_equal(2 * outlines[0], outlines[1])
    assert outlines.unscaled.tolist() == [False, True]


def test_missing_landmarks_beside_negative_outlines(read):
    text = "LM=2\n-1 -1\n4 -2\nCURVES=1\nPOINTS=3\n-1 -1\n4 -2\n0 3\nSCALE=2\n"
    outlines = read(text)
    assert_array_equal(outlines.landmarks, [[[np.nan, np.nan], [8, -4]]])
    assert outlines[0].tolist() == [[-2, -2], [8, -4], [0, 6]]
    assert read(text, scale=False)[0][0].tolist() == [-1, -1]
    assert_array_equal(read("LM=3\n1 -4\n-1 -1\n2 5\n")[0], [[1, -4], [np.nan, np.nan], [2, 5]])


def test_curves_are_separate_parts(read):
    text = f"LM=2\n0 0\n9 9\nCURVES=2\nPOINTS=6\n{ELL}POINTS=3\n5 5\n6 6\n7 5\n" * 2
    assert read(text).parts == {"landmarks": "points", "1": "closed", "2": "fixed"}
    assert (read(text).landmarks, read(text, part=1).landmarks.shape) == (None, (2, 2, 2))
    assert list(read(text, part=[2, "landmarks"])[0]) == ["2", "landmarks"]
    assert read(text, objects="specimens").names == ["bones_1_1", "bones_1_2", "bones_2_1", "bones_2_2"]
    assert [list(map(len, read(text, part=part))) for part in (1, "2", "landmarks")] == [
        [6, 6],
        [3, 3],
        [2, 2],
    ]
    with pytest.raises(InputError, match=r"no part '3'.*--part.*1 \(6 points\), 2 \(3 points\)"):
        read(text, part=[1, 3])


def test_one_curve_has_its_landmarks_as_a_part_only_on_request(read):
    text = f"LM=2\n0 0\nNA NA\nCURVES=1\nPOINTS=6\n{ELL}IMAGE=a.jpg\n"
    assert (read(text)[0].shape, read(text).landmarks.shape) == ((6, 2), (1, 2, 2))
    for options in (
        {"part": [1, "landmarks"]},
        {"objects": "parts"},
        {"ends": {"1": "free", "landmarks": "points"}},
    ):
        assert_array_equal(read(text, **options)[0]["landmarks"], [[0, 0], [np.nan, np.nan]])
    assert read(text).facts["image"].tolist() == ["a.jpg"]


def blocks(*curves):
    rows = ("".join(f"{x} {y}\n" for x, y in curve) for curve in curves)
    body = "".join(f"POINTS={len(curve)}\n{text}" for curve, text in zip(curves, rows, strict=True))
    return f"LM=2\n0 0\n90 10\nCURVES={len(curves)}\n{body}"


ARCS = [[(20 * k + t, 3 * t + k * t * t) for t in range(4 + k)] for k in range(3)]


@pytest.mark.parametrize("second", [None, [], [(-1, -1)] * 5, [("NA", "NA")] * 5])
def test_a_missing_curve_keeps_its_number(read, second):
    broken = blocks(ARCS[0], ARCS[2]) if second is None else blocks(ARCS[0], second, ARCS[2])
    outlines = read(blocks(*ARCS) * 3 + broken)
    assert list(outlines[3]) == ["landmarks", "1", "3"]
    assert_array_equal(outlines[3]["3"], ARCS[2])


def test_curves_that_cannot_be_told_apart_or_have_gaps_are_refused(read):
    with pytest.raises(InputError, match=r"'bones_4'.*1 of the 2 curves.*POINTS=0"):
        read(blocks(ARCS[0], ARCS[0]) * 3 + blocks(ARCS[0]))
    with pytest.raises(InputError, match="'bones_2': in part '2', point 6 is missing"):
        read(blocks(*ARCS[:2]) + blocks(ARCS[0], [*ARCS[1], (-1, -1)]))


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (f"LM=0\nCURVES=2\nPOINTS=6\n{ELL}", "line 11 says CURVES=2, but curve 2 is missing"),
        (f"LM=0\nCURVES=1\nPOINTS=4\n{ELL}", "at line 17 the points overrun POINTS=4"),
        (f"LM=0\nCURVES=1\nPOINTS=7\n{ELL}", "only 6 points follow POINTS=7"),
        ("LM=0\nCURVES=1\nPOINTS=2\n1 2\n3 x\n", "line 14 is '3 x'"),
        ("LM=2\n1 2 3\n4 5 6\n", "3D"),
        ("LM=many\n", "not a count"),
        ("LM=0\n", "no curve"),
        (f"{CURVE}SCALE=big\n", "not a number"),
        (f"{CURVE}ID=b\n1 2\n", "numbers after line 19"),
    ],
)
def test_a_bad_specimen_is_named_and_can_be_skipped(read, record, cause):
    with pytest.raises(InputError, match=f"bones.tps: specimen 2.*{cause}"):
        read(CURVE + record + CURVE)
    with pytest.warns(Notice, match="skipped .*specimen 2"):
        assert read(CURVE + record + CURVE, skip_bad=True).names == ["bones_1", "bones_3"]


def test_coordinates_that_seem_scaled_already_get_a_notice(read):
    text = "LM=3\n0.5 0.25\n4.125 0\n1 3.5\nSCALE=0.002\n" * 3
    with pytest.warns(Notice, match="too small for pixels"):
        assert read(text)[0][0, 0] == 0.001
    assert read(text, scale=False)[0][0, 0] == 0.5


def test_lengths_that_follow_their_scale_are_not_scaled_again(read):
    text = "".join(f"LM=3\n0 0\n{k}.5 0\n0 {k}\nSCALE={k / 500}\n" for k in (1, 3, 9))
    with pytest.warns(Notice, match="not applied again|have no size"):
        outlines = read(text + "LM=3\n0 0\n700 0\n0 500\n")
    assert [points.max() for points in outlines] == [1.5, 3.5, 9.5, 700]
    assert outlines.unscaled.tolist() == [False, False, False, True]
    assert outlines.scales[:, 0].tolist() == [0.002, 0.006, 0.018, 1]
