"""The tests' false-positive rates after MDL has placed the marks, and their speed beside SciPy's."""

import numpy as np

from mdlshape import correspond, synthetic
from mdlshape.population import group_test, size_regression

from .common import print_ratio, real_outlines, timed

SETS = 2000


def false_positives(name, draw):
    """Each set is drawn from one population and fitted afresh. Its first third is called a group."""
    p_values = []
    for seed in range(SETS):
        result = correspond(draw(seed), n_marks=32, threads=1)
        groups = np.arange(len(result.outlines)) < len(result.outlines) / 3
        sizes = np.arange(len(groups)) + 1
        tests = (
            group_test(result, groups, random_state=seed),
            size_regression(result, sizes, random_state=seed),
        )
        p_values.append([test.p_value for test in tests])
    groups, size = np.mean(np.array(p_values) <= 0.05, axis=0)
    margin = 2 * np.sqrt(0.05 * 0.95 / SETS)
    print(
        f"{name}: p <= 0.05 in {groups:.1%} of group tests and {size:.1%} of regressions (5% ± {margin:.1%})"
    )


def speed(count):
    from scipy.stats import permutation_test

    result = correspond(synthetic.box_bumps(count).outlines)
    shapes, groups = result.aligned.reshape(count, -1), np.arange(count) % 2

    def separation(first, second):
        return np.sum((shapes[first].mean(0) - shapes[second].mean(0)) ** 2)

    rows = [np.flatnonzero(groups == group) for group in (0, 1)]
    theirs, expected = timed(
        lambda: permutation_test(rows, separation, n_resamples=999, alternative="greater"), 1
    )
    ours, test = timed(lambda: group_test(result, groups, threads=1))
    agreement = f"p = {test.p_value:.2f} and {expected.pvalue:.2f}"
    print_ratio(f"group test, {count:,} outlines", ours, "scipy.stats.permutation_test", theirs, agreement)


def main():
    speed(40)
    speed(2000)
    false_positives("15 box-bumps", lambda seed: synthetic.box_bumps(15, seed).outlines)
    wings = real_outlines("momocs_mosquito")
    false_positives("15 wings", lambda seed: wings[np.random.default_rng(seed).permutation(len(wings))[:15]])
