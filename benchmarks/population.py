"""The speed and memory of the linear model, beside refitting each permutation in NumPy."""

import tracemalloc
from dataclasses import replace

import numpy as np

from mdlshape import correspond, synthetic
from mdlshape.population import linear_model

from .common import print_ratio, timed

FORMULA = "log(size) + sex + site"


def study(count):
    """Return shapes with 64 marks, and two factors that have no effect on them."""
    random = np.random.default_rng(0)
    bones = correspond(synthetic.metacarpals(500).outlines).marks
    shapes = bones[random.integers(500, size=count)] + random.normal(0, 1e-3, (count, *bones.shape[1:]))
    table = {"sex": random.choice(["f", "m"], count), "site": random.choice(["bay", "hill"], count)}
    return correspond(shapes * random.uniform(1, 2, (count, 1, 1)), "points"), table


def refitted(result, table, permutations=999):
    """Return each term's p-value, by projecting every deal of the residuals on three models."""
    shapes, random = result.aligned.reshape(len(result.marks), -1), np.random.default_rng(0)
    columns = np.c_[np.ones(len(shapes)), np.log(result.sizes), table["sex"] == "m", table["site"] == "hill"]
    basis, p_values = np.linalg.qr(columns)[0], []
    orders = [np.arange(len(shapes)), *(random.permutation(len(shapes)) for _ in range(permutations))]
    for k in 1, 2, 3:
        residuals = shapes - basis[:, :k] @ (basis[:, :k].T @ shapes)
        squares = np.array([((basis.T @ residuals[order]) ** 2).sum(1) for order in orders])
        ratios = squares[:, k] / (np.sum(residuals**2) - squares.sum(1))
        p_values.append(np.mean(ratios >= ratios[0]))
    return p_values


def print_cost_of_the_check(count):
    """The same marks as landmarks get no check. The first test of a result also makes its other versions."""
    on_curves = correspond(synthetic.metacarpals(count).outlines)
    as_points, table = correspond(on_curves.marks, "points"), study(count)[1]
    for formula in "sex", FORMULA:
        fresh = [replace(on_curves) for _ in range(5)]
        for result in fresh:
            assert result.aligned.size and len(result.copies)  # which any test needs, and so are not timed
        plain, _ = timed(lambda formula=formula: linear_model(as_points, formula, table), 9)
        first, _ = timed(lambda formula=formula, fresh=fresh: linear_model(fresh.pop(), formula, table), 5)
        later, _ = timed(lambda formula=formula: linear_model(on_curves, formula, table), 9)
        times = f"{first / plain:.1f} times as long at first, and {later / plain:.1f} times after"
        print(f"{formula} on {count} outlines: {plain * 1e3:.0f} ms unchecked; checked, {times}")


def main():
    linear_model(study(50)[0], "log(size)")  # the imports are not timed
    for count in 60, 300:
        print_cost_of_the_check(count)
    for count in 2000, 20_000, 100_000:
        result, table = study(count)

        def job(result=result, table=table):
            return linear_model(result, FORMULA, table).table["p"].to_numpy()[:3]

        ours, p_values = timed(job, 7 if count == 2000 else 3)
        tracemalloc.start()
        job()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{count:,} specimens: {ours:.3f} s, {ours / count * 1e6:.0f} µs each, {peak / 1e6:,.0f} MB")
        if count == 2000:
            theirs, expected = timed(lambda result=result, table=table: refitted(result, table), 1)
            agreement = f"p = {np.round(p_values, 2)} and {np.round(expected, 2)}"
            print_ratio("three terms, 999 permutations", ours, "a NumPy loop", theirs, agreement)
