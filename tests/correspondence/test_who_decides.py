"""No specimen is dropped, mirrored or merged unless the user asks, and what is assumed is said."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from mdlshape import InputError, Outlines, ShapeModel, correspond, read_outlines
from mdlshape.errors import collected_notices
from tests.correspondence.shapes import TURN, as_complex, grains, lobed, scrambled


def fit(specimens, **options):
    with collected_notices() as notices:
        return correspond(specimens, **options), " ".join(notices)


def cells(count=16, seed=0):
    random, waves = np.random.default_rng(seed), np.arange(2, 7)
    radii = (
        1
        + (
            random.normal(size=(count, 5, 2)) @ [1, 1j] * 0.08 / waves @ np.exp(1j * np.outer(waves, TURN))
        ).real
    )
    return list(radii * np.exp(1j * TURN))


def test_two_of_another_kind_are_flagged_and_kept():
    shapes = lobed(22)
    shapes[20:] = [z.real + 2.5j * z.imag for z in shapes[20:]]
    with collected_notices():
        model = ShapeModel().fit(shapes)
    assert model.correspondence_.outliers[20:].all() and not model.correspondence_.left_out.any()
    assert_allclose(model.scores_.var(0, ddof=1), model.explained_variance_, atol=1e-12)


@pytest.mark.parametrize("sides", [("north", "south"), ("1", "2"), ("dorsal", "ventral"), ("left", "up")])
def test_a_column_side_mirrors_nothing_but_lefts_and_rights(sides):
    shapes = [z.conj() if k % 2 else z for k, z in enumerate(lobed(12))]
    result, _ = fit(Outlines.from_arrays(shapes, table=pd.DataFrame({"side": sides * 6})))
    assert not result.flipped.any()
    result, _ = fit(Outlines.from_arrays(shapes, table=pd.DataFrame({"side": ["left", "right"] * 6})))
    assert result.flipped.sum() == 6 and "Side 'right' was mirrored to match side 'left'." in result.decisions


def test_copies_are_named_and_stay():
    shapes = lobed(9)
    result, notices = fit(
        dict(zip("abcdefghijk", [*shapes, shapes[2].copy(), shapes[5].copy()], strict=True))
    )
    assert result.copies.tolist() == [*range(9), 2, 5] and not result.left_out.any()
    assert "'j', 'k': an earlier specimen has just the same points" in notices


def test_a_copy_under_another_scale_is_a_copy(tmp_path):
    shapes = np.random.default_rng(0).uniform(100, 900, (5, 6, 2)).round(1)
    records = [
        "LM=6\n" + "".join(f"{x} {y}\n" for x, y in shapes[row]) + f"SCALE={scale}\n"
        for row, scale in [(0, 0.013), (1, 0.013), (2, 0.013), (3, 0.013), (4, 0.013), (1, 0.0071)]
    ]
    (tmp_path / "wings.tps").write_text("".join(records))
    assert fit(read_outlines(tmp_path / "wings.tps"))[0].copies.tolist() == [0, 1, 2, 3, 4, 1]


@pytest.mark.parametrize("seed", range(6))
def test_round_shapes_do_not_depend_on_their_poses_unless_that_is_said(seed):
    layouts = [scrambled(cells(seed=seed), seed=seed + 100 * k, retrace=False)[0] for k in (1, 2)]

    def change(**options):
        (a, first), (b, second) = (fit(layout, **options) for layout in layouts)
        distances = [pdist(result.aligned.reshape(16, -1)) for result in (a, b)]
        return np.linalg.norm(distances[0] - distances[1]) / np.linalg.norm(distances[0]), first + second

    by_default, notices = change()
    assert by_default < 0.01 or "pose='any'" in notices
    stated, notices = change(pose="any")
    assert stated < 0.01 and "pose" not in notices


def test_a_pose_that_turns_many_specimens_is_said_and_can_be_undone():
    shapes = scrambled(grains(), turn=False)[0]
    result, notices = fit(shapes)
    assert "pose='alike'" in notices and any("which was assumed" in text for text in result.decisions)
    assert_allclose(result.without_pose().marks, fit(shapes, pose="any")[0].marks)
    stated, notices = fit(shapes, pose="alike")
    assert_allclose(stated.marks, result.marks, atol=0.1)
    assert not notices and stated.without_pose() is None


def test_many_round_shapes_follow_a_pose_only_if_it_is_stated():
    def agreement(**options):
        marks = as_complex(fit(scrambled(cells(60), turn=False)[0], **options)[0].marks)
        return abs(np.exp(1j * np.angle(marks[:, 0] - marks.mean(1))).mean())

    assert agreement(pose="alike") > 0.9 and agreement(pose="any") < 0.5


def test_shapes_that_speak_for_themselves_need_no_pose():
    result, notices = fit(lobed(12))
    assert not notices and result.without_pose() is None
    with pytest.raises(InputError, match="pose must be one of"):
        correspond(lobed(4), pose="upright")
