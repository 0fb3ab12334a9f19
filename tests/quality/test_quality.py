from dataclasses import replace

import numpy as np
import pytest

from mdlshape import InputError, ShapeModel, correspond, optimise, optimise_con, quality, synthetic
from mdlshape.correspondence.positions import marks_at
from mdlshape.quality import refitting


@pytest.fixture(scope="module")
def bumps():
    return ShapeModel().fit(synthetic.box_bumps(24).outlines)


@pytest.fixture(scope="module")
def judged(bumps):
    return quality.assess(bumps, modes=4)


def test_mdl_rebuilds_unseen_box_bumps_from_fewer_modes_than_even_spacing(judged):
    assert judged.generalisation.modes.tolist() == [1, 2, 3, 4]
    assert judged.generalisation.fitted[2] < judged.generalisation.even[3]
    assert judged.generalisation.fitted[1] < judged.generalisation.fitted[0] / 2
    assert (judged.trained_on, judged.tested_on) == (18, 24)


def test_a_model_that_blends_two_kinds_is_less_specific_than_one_of_a_single_kind():
    ring = np.exp(2j * np.pi * np.arange(32) / 32)
    steady, split = np.linspace(-0.17, 0.17, 40), np.resize([-0.1, 0.1], 40)  # of equal variance
    models = (ShapeModel.from_marks(ring + np.outer(s, ring.conj()), "closed") for s in (steady, split))
    one_kind, two_kinds = (quality.assess(model, modes=1).specificity.fitted[0] for model in models)
    assert two_kinds > 1.5 * one_kind


def test_compactness_is_the_running_total_of_the_variances(bumps):
    assert np.allclose(quality.compactness(bumps, 5).fitted, bumps.explained_variance_[:5].cumsum())


def test_held_out_outlines_take_no_part_in_a_fit(bumps, monkeypatch):
    fits = []

    def recorded(outlines, **options):
        fits.append(set(outlines.names))
        return correspond(outlines, **options)

    monkeypatch.setattr(refitting, "correspond", recorded)
    quality.assess(bumps, modes=1)
    left_out = [set(bumps.correspondence_.outlines.names) - fit for fit in fits]
    assert sorted(name for fold in left_out for name in fold) == bumps.correspondence_.outlines.names


def test_marks_piled_on_one_side_are_compact_but_miss_the_outline():
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    tops = 1 + 0.3 * np.random.default_rng(0).random((12, 1)) * (np.sin(angles) > 0)
    model = ShapeModel(n_marks=16).fit(np.cos(angles) + 1j * tops * np.sin(angles))
    result = model.correspondence_
    positions = np.tile(np.linspace(0.55, 0.95, 16), (12, 1))
    piled = replace(result, positions=positions, marks=marks_at(result.outlines, "closed", positions))
    assert quality.compactness(piled).fitted[-1] < quality.compactness(model).fitted[-1] / 2
    assert quality.missed_outline(piled).mean.min() > 10 * quality.missed_outline(model).mean.max()


def test_the_measures_do_not_depend_on_threads_or_units(bumps, judged):
    outlines = bumps.correspondence_.outlines
    again = quality.assess(correspond(replace(outlines, points=outlines.points * 1024)), modes=4, threads=1)
    assert np.allclose(again.generalisation.fitted, judged.generalisation.fitted, rtol=0.02)
    assert np.allclose(again.specificity.even, judged.specificity.even, rtol=0.02)


@pytest.mark.parametrize(
    "fit",
    [
        lambda made: optimise(made.outlines, "fixed", "gradient", passes=2),
        lambda made: optimise_con(made.outlines, "closed", 4, "gradient", passes=2),
        lambda made: correspond(made.outlines, "free", 32),
        lambda made: correspond(made.outlines, n_marks=32, landmarks={0: [0, 4]}),
        lambda made: correspond([o * [(-1) ** i, 1] for i, o in enumerate(made.outlines)], reflect=True),
        lambda made: ShapeModel.from_marks(made.outlines, "closed"),
    ],
)
def test_every_method_is_judged(fit):
    distances = quality.assess(fit(synthetic.box_bumps(12)), modes=3).generalisation.fitted
    assert distances[-1] < min(distances[0], 0.03)


@pytest.mark.parametrize("marks", [8, 32])
def test_even_marks_miss_a_circle_by_its_sagitta(marks):
    circle = np.exp(2j * np.pi * np.arange(2048) / 2048)
    missed = quality.missed_outline(correspond([circle, 5 * circle[::-1]], n_marks=marks).evenly_spaced())
    sagitta = 1 - np.cos(np.pi / marks)
    assert np.allclose(missed.greatest, sagitta, rtol=0.01)
    assert np.allclose(missed.mean, 2 / 3 * sagitta, rtol=0.03)


def test_too_few_outlines_are_refused():
    with pytest.raises(InputError, match="at least 6"):
        quality.assess(correspond(synthetic.box_bumps(5).outlines))
