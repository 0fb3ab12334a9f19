"""How well marks carry people's landmarks from each outline to the others, in % of outline length.

Even spacing and the published cost are given the starts and directions that `correspond` found. The elastic
method, which takes minutes, runs on the first draw only, and `correspond` is put beside it on that draw.
"""

from importlib.util import find_spec

import numpy as np

from mdlshape import correspond, optimise_con

from .common import timed
from .landmarks import SETS, make_trial, transfer_errors

SEEDS = range(100, 110)
ASTRAY = (
    8  # an outline whose own error is past this, and past thrice the usual, is matched the wrong way round
)


def errors_of(trial, positions):
    return transfer_errors(positions, trial.truth, trial.ends == "closed")


def our_errors(trial):
    """Return the errors of even spacing, the published cost and `correspond`, and how many went astray."""
    result = correspond(trial.outlines, trial.ends, threads=1)
    even = result.evenly_spaced()
    target = optimise_con(trial.outlines, trial.ends, passes=0, initial=even).node_parameters.mean(0)
    published = optimise_con(trial.outlines, trial.ends, solver="gradient", initial=even, target=target)
    errors = [errors_of(trial, each.positions) for each in (even, published, result)]
    return [*np.mean(errors, axis=1), np.sum(errors[-1] > max(ASTRAY, 3 * np.median(errors[-1])))]


def beside_ourselves():
    print("mean of 10 draws   even published correspond astray pixelated")
    for name in SETS:
        even, published, ours, astray = np.mean(
            [our_errors(make_trial(name, seed)) for seed in SEEDS], axis=0
        )
        lost = astray * len(SEEDS)
        pixelated = np.mean([our_errors(make_trial(name, seed, pixels=150))[2] for seed in SEEDS])
        print(f"{name:<16} {even:6.2f} {published:9.2f} {ours:10.2f} {lost:6.0f} {pixelated:9.2f}")


def beside_the_elastic_method():
    from .elastic import elastic_positions, planted_error

    print(f"fdasrsf on planted box-bumps: {planted_error():.2f}")
    ratios = []
    for name in SETS:
        trial = make_trial(name, SEEDS[0])
        our_time, result = timed(lambda trial=trial: correspond(trial.outlines, trial.ends, threads=1))
        their_time, positions = timed(lambda trial=trial: elastic_positions(trial), 1)
        ours, theirs = errors_of(trial, result.positions).mean(), errors_of(trial, positions).mean()
        ratios.append(ours / theirs)
        speed = f"{our_time * 1e3:.0f} ms against {their_time:.1f} s, {their_time / our_time:,.0f}x"
        print(f"{name:<16} error {ours:.2f} against {theirs:.2f}, x{ratios[-1]:.2f}; {speed}", flush=True)
    print(f"Geometric mean of the error over fdasrsf's: {np.exp(np.log(ratios).mean()):.2f}")


def main():
    beside_ourselves()
    if find_spec("fdasrsf"):
        beside_the_elastic_method()
