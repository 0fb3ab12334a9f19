"""Corresponding positions from fdasrsf's elastic Karcher mean.

fdasrsf keeps each outline's warp but not the start point that went with it, and its mean of closed curves can
take a quarter of an hour. So starts are searched here with its own parts, twice as finely as it would: first
against one outline, after which the mean is that of open curves, and then against that mean.
"""

import contextlib
import io

import numpy as np

from .landmarks import Trial, arc_positions, transfer_errors

SAMPLES = 101


def elastic_positions(trial: Trial) -> np.ndarray:
    """Return (outlines, marks) positions. It is told each outline's direction, which it cannot find."""
    from fdasrsf.curve_functions import curve_to_q, shift_f
    from fdasrsf.curve_stats import fdacurve

    closed, even = trial.ends == "closed", np.linspace(0, 1, SAMPLES)
    curves = []
    for outline, backwards in zip(trial.outlines, trial.backwards, strict=True):
        z = np.interp(
            abs(backwards - even), arc_positions(outline, closed), np.append(outline, outline[:closed])
        )
        curves.append([z.real, z.imag])
    if closed:
        first, *_ = velocities = [curve_to_q(np.array(curve))[0] for curve in curves]
        starts = [round(_align(first, q, True)[0] * (SAMPLES - 1)) for q in velocities]
        curves = [shift_f(np.array(curve), -start) for curve, start in zip(curves, starts, strict=True)]
    group = fdacurve(np.transpose(curves, (1, 2, 0)), "O", SAMPLES)
    with contextlib.redirect_stdout(io.StringIO()):
        group.karcher_mean(cores=1)
    positions = np.array([_align(group.q_mean, q, closed) for q in group.q.transpose(2, 0, 1)])
    if closed:
        positions += np.array(starts)[:, None] / (SAMPLES - 1)
    positions = np.where(trial.backwards[:, None], 1 - positions, positions)
    return positions[:, :-1] % 1 if closed else positions


def _align(mean: np.ndarray, q: np.ndarray, closed: bool) -> np.ndarray:
    from fdasrsf import curve_functions as curves
    from fdasrsf.utility_functions import invertGamma

    tries = []
    for shift in range(0, SAMPLES - 1, 2) if closed else [0]:
        turned = curves.find_best_rotation(mean, curves.shift_f(q, shift) if closed else q)[0]
        warp = invertGamma(curves.optimum_reparam_curve(turned, mean))
        warped = curves.curve_to_q(curves.group_action_by_gamma_coord(curves.q_to_curve(turned), warp))[0]
        tries.append((curves.innerprod_q2(mean, warped), warp - shift / (SAMPLES - 1)))
    return max(tries, key=lambda pair: pair[0])[1]


def planted_error() -> float:
    """Return the error on box-bumps with any start and turn; small if its output is read rightly."""
    from mdlshape.synthetic import box_bumps

    boxes, rng = box_bumps(6), np.random.default_rng(0)
    outlines, truth = [], []
    for points, shift in zip(boxes.outlines, rng.integers(25, size=6), strict=True):
        outlines.append(np.roll(points[:-1] @ [1, 1j], shift) * np.exp(2j * np.pi * rng.random()))
        truth.append(arc_positions(outlines[-1], True)[(np.array([0, 1, 4, 5, 6, 24]) + shift) % 25])
    backwards = np.arange(6) % 2 == 1
    for i in np.flatnonzero(backwards):
        outlines[i], truth[i] = np.roll(outlines[i][::-1], 1), 1 - truth[i]
    trial = Trial(outlines, "closed", np.array(truth), backwards)
    return float(transfer_errors(elastic_positions(trial), trial.truth, True).mean())
