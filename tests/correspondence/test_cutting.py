"""Outlines are cut at landmarks, whatever their start, direction and pose."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdlshape import InputError, Notice, Outlines, cut_outlines, load, read_outlines
from mdlshape.correspondence.procrustes import as_complex, as_xy
from mdlshape.reading.digitised import Digitised, DigitisedImage, DigitisedSpecimen, Ruler

NAMES = ["left", "tip", "right"]
SQUARE = np.array([[0, 0], [0, 2], [2, 2], [2, 0]], float)


def blades(count, landmarked):
    """Synthetic points with ragged bases. Return them, and their (count, 3) true landmarks."""
    rng, outlines, truth = np.random.default_rng(0), [], []
    for _ in range(count):
        left, tip, right = rng.normal([-1, 0, 1], 0.05) + 1j * rng.normal([0, 4, 0], 0.1)
        base = [0.4 - 0.3j, rng.normal(0, 0.05) - 1j * rng.uniform(0.8, 1.1), -0.4 - 0.3j]
        pose, shift = 40 * np.exp(2j * np.pi * rng.random()), 200 + 200j
        ring = np.roll([left, tip, right, *base], rng.integers(6))[:: rng.choice([1, -1])]
        outlines.append(pose * ring + shift)
        truth.append(pose * np.array([left, tip, right]) + shift)
    known = as_xy(np.array(truth))
    known[landmarked:] = np.nan
    return Outlines.from_arrays(outlines, closed=True, landmarks=known, landmark_names=NAMES), np.array(truth)


def length(points):
    return abs(np.diff(as_complex(points))).sum()


def test_the_stretches_between_the_landmarks_are_kept_and_the_rest_is_not():
    outlines, truth = blades(6, 6)
    cut = cut_outlines(outlines, NAMES)
    assert cut.parts == {"left-tip": "fixed", "tip-right": "fixed"}
    np.testing.assert_allclose(as_complex(cut.points).reshape(6, 4), truth[:, [0, 1, 1, 2]])


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_going_all_the_way_round_loses_nothing(seed, count):
    rng = np.random.default_rng(seed)
    ring = rng.uniform(0.8, 1.2, 12) * np.exp(2j * np.pi * rng.choice([1, -1]) * np.arange(12) / 12)
    stops = np.roll(np.sort(rng.choice(24, count, replace=False)), rng.integers(5))[:: rng.choice([1, -1])]
    points = np.interp(stops / 2, range(13), [*ring, ring[0]])
    cut = cut_outlines([ring], [*range(1, count + 1), 1], landmarks=[as_xy(points)], ends="closed")
    pieces = np.split(cut.points, cut.offsets[1:-1])
    np.testing.assert_allclose([as_complex(piece)[0] for piece in pieces], points, atol=1e-9)
    assert sum(map(length, pieces)) == pytest.approx(abs(ring - np.roll(ring, 1)).sum())


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("y_down", "corner"), [(False, [0, 2]), (None, [0, 2]), (True, [2, 0])])
def test_between_two_landmarks_it_goes_clockwise_as_seen(step, y_down, corner):
    square = Outlines.from_arrays([SQUARE[::step]], closed=True, y_down=y_down)
    assert cut_outlines(square, [1, 2], landmarks=[SQUARE[::2]])[0].tolist() == [[0, 0], corner, [2, 2]]


def test_an_open_curve_is_trimmed_at_its_vertices():
    cut = cut_outlines([SQUARE], [1, 2], landmarks=[[3, 1]], ends="fixed")
    np.testing.assert_allclose(cut[0], SQUARE[:0:-1], atol=1e-12)


def test_landmarks_that_specimens_lack_are_predicted():
    outlines, truth = blades(16, 10)
    with pytest.warns(
        Notice, match="landmarks of 6 specimens were predicted from those of 10.*expected error"
    ):
        cut = cut_outlines(outlines, ["left", "right"])
    assert abs(np.array([as_complex(own)[[0, -1]] for own in cut]) - truth[:, [0, 2]]).max() < 2


@pytest.mark.parametrize(
    ("at", "changes", "cause"),
    [
        (["left", "top"], {}, "Is 'tip' meant"),
        (["left", "tip", "tip"], {}, "twice"),
        ([], {}, "one landmark or more"),
        (NAMES, {"landmarks": None, "landmark_names": ()}, "no landmarks"),
        (NAMES, {"landmarks": np.zeros((3, 3, 2))}, "'left' of specimen '0' is not on the curve"),
        (NAMES, {"landmarks": np.full((3, 3, 2), np.nan)}, "no specimen has the landmark 'left'"),
    ],
)
def test_a_cut_that_cannot_be_made_is_refused(at, changes, cause):
    with pytest.raises(InputError, match=cause):
        cut_outlines(replace(blades(3, 3)[0], **changes), at)


def test_landmarks_out_of_order_name_their_specimen():
    with pytest.raises(InputError, match="on specimen '1'"):
        cut_outlines([SQUARE] * 2, [1, 2, 3, 4], landmarks=[[0, 1, 2, 3], [0, 2, 1, 3]], ends="closed")


@pytest.mark.parametrize("at", ["left,tip,right", "1,3"])
def test_the_command_writes_what_fit_reads_with_its_table_and_scale(at, tmp_path, run):
    outlines, truth = blades(10, 8)
    work = Digitised(dict.fromkeys(NAMES, "landmark") | {"edge": "closed"})
    for row, (ring, known) in enumerate(zip(outlines, outlines.landmarks, strict=True)):
        points = {"edge": ring} | (dict(zip(NAMES, known[:, None], strict=True)) if row < 8 else {})
        specimens, ruler = (
            [DigitisedSpecimen(f"b{row}", points)],
            Ruler(np.array([[0, 0], [20, 0]]), 10, "mm"),
        )
        work.images.append(
            DigitisedImage(f"b{row}", f"b{row}.jpg", (400, 400), "xy"[row % 2], specimens, ruler)
        )
    (tmp_path / "blades.json").write_text(json.dumps(work.to_json()))

    assert (
        "expected error" in run("cut", tmp_path / "blades.json", "--at", at, "-o", tmp_path / "t.csv").output
    )
    cut = read_outlines(tmp_path / "t.csv")
    assert (cut.unit, cut.y_down, cut.labels[:2], cut.facts["image"][3]) == ("mm", True, ["x", "y"], "b3.jpg")
    assert run("fit", tmp_path / "t.csv", "-o", tmp_path / "out", "--no-report").exit_code == 0
    marks = as_complex(load(tmp_path / "out" / "model.npz").correspondence_.marks)
    assert abs(marks[:, [0, -1]] - truth[:, [0, 2]] / 2).max() < 1
