"""A landmark that the outline does not show, but that shape predicts, is learned from a few specimens."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mdlshape import Outlines, ShapeModel, correspond, load
from mdlshape.correspondence.procrustes import as_complex, as_xy
from mdlshape.errors import collected_notices

KNOWN = 16
pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")


def eggs(count=40, slope=2.5, seed=0):
    """Synthetic eggs with a knob, in any pose. The wider one is, the further back its `vent` lies."""
    rng, outlines, truth = np.random.default_rng(seed), [], []

    def egg(t, width):
        knob = 1 + 0.2 * np.exp(-((np.angle(np.exp(1j * (t - 0.8))) / 0.2) ** 2))
        return knob * (1.6 * np.cos(t) + 1j * width * np.sin(t) * (1 + 0.2 * np.cos(t)))

    for width in rng.uniform(0.85, 1.15, count):
        pose = rng.uniform(20, 90) * np.exp(2j * np.pi * rng.random())
        around = rng.choice([1, -1]) * np.linspace(0, 2 * np.pi, 150, endpoint=False) + rng.uniform(0, 7)
        outlines.append(pose * egg(around, width))
        truth.append(pose * egg(np.array([0.8, 4.5 - slope * (width - 1) + rng.normal(0, 0.02)]), width))
    known = as_xy(np.array(truth))
    known[KNOWN:] = np.nan
    names = [f"secret {row}" for row in range(count)]
    described = {"closed": True, "landmarks": known, "landmark_names": ["knob", "vent"]}
    return Outlines.from_arrays(outlines, names, **described), np.array(truth)


def vent_errors(points, outlines, truth):
    """Return how far each vent is missed, as a share of its outline's length."""
    lengths = [abs(np.diff(as_complex(own))).sum() for own in outlines]
    return abs(as_complex(points) - truth[:, 1]) / lengths


@pytest.fixture(scope="module")
def model():
    with collected_notices():
        return ShapeModel(landmarks=True).fit(eggs()[0])


def test_a_planted_dependence_is_learned_and_its_error_is_foretold(model):
    (outlines, truth), result = eggs(), model.correspondence_
    errors, regression = vent_errors(result.landmarks[:, 1], outlines, truth), result.placer.regressions[1]
    assert errors[:KNOWN].max() < 1e-3
    assert errors[KNOWN:].mean() < regression.plain_error / 4
    assert 0.5 < errors[KNOWN:].mean() / result.landmark_errors["vent"] < 2
    assert any("24 specimens were predicted from those of 16" in sentence for sentence in result.decisions)


def test_noise_is_not_learned():
    outlines, truth = eggs(slope=0)
    result = correspond(outlines, landmarks=True)
    plain, _ = replace(result.placer, regressions=[]).place(result.batch, result.parts, 1, None)
    assert abs((result.positions - plain + 0.5) % 1 - 0.5)[:, result.landmark_marks[1]].mean() < 0.002
    assert vent_errors(result.landmarks[:, 1], outlines, truth)[KNOWN:].mean() < 0.005


def test_the_shared_file_predicts_alike_and_holds_no_specimen(model, tmp_path, secrets_in):
    model.save(tmp_path / "model.npz")
    assert not secrets_in(tmp_path / "model.npz", model)
    (tmp_path / "model.specimens.npz").unlink()
    rest = replace(eggs()[0][KNOWN:], landmarks=None, landmark_names=())
    np.testing.assert_allclose(
        load(tmp_path / "model.npz").project(rest).marks, model.correspondence_.marks[KNOWN:], atol=1e-9
    )
    with np.load(tmp_path / "model.npz") as file:
        shapes = [file[name].shape for name in file if "regressions" in name]
    assert shapes and not any(KNOWN in shape or 40 in shape for shape in shapes)


def test_mirror_images_are_predicted_as_well():
    outlines, truth = eggs()
    signs = np.where(np.arange(40) % 3 == 0, -1, 1)
    mirrored = [own * [sign, 1] for own, sign in zip(outlines, signs, strict=True)]
    known = outlines.landmarks * np.column_stack([signs, np.ones(40)])[:, None]
    found = correspond(mirrored, landmarks=known, reflect=True).landmarks[:, 1]
    assert vent_errors(found * np.column_stack([signs, np.ones(40)]), outlines, truth)[KNOWN:].mean() < 0.008


def test_loose_landmarks_that_few_have_are_predicted_on_the_curve():
    outlines, truth = eggs()
    specimens = [
        {"points": known, "shell": own} for known, own in zip(outlines.landmarks, outlines, strict=True)
    ]
    ends, names = {"points": "points", "shell": "closed"}, {"points": ["knob", "vent"]}
    result = correspond(Outlines.from_arrays(specimens, ends=ends, point_names=names))
    assert list(result.landmark_errors) == ["knob", "vent"]
    assert vent_errors(result.marks[:, 1], outlines, truth)[KNOWN:].mean() < 0.008


def test_a_mark_that_the_user_placed_stays(model):
    result, (outlines, _) = model.correspondence_, eggs()
    mark = result.landmark_marks[1]
    x, y = result.marks[20, mark + 1]
    row = {"name": "secret 20", "action": "place", "mark": mark, "x": x, "y": y}
    corrected = correspond(outlines, landmarks=True, corrections=pd.DataFrame([row]))
    np.testing.assert_allclose(corrected.marks[20, mark], (x, y), atol=1e-3)


def test_too_few_landmarked_specimens_give_no_estimate():
    result = correspond(eggs(24)[0][10:], landmarks=True)
    assert result.landmark_errors == {} and any("error is not known" in own for own in result.decisions)
