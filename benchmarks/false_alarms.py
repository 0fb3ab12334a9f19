"""How often the tests find an effect that is not there. The marks are placed afresh on every set."""

from collections import defaultdict
from functools import cache

import numpy as np

from mdlshape import correspond, synthetic
from mdlshape.errors import collected_notices
from mdlshape.population import asymmetry, linear_model

from .common import real_outlines

SETS = 2000

BONES = np.array(list(synthetic.metacarpals(5000).outlines))[:, :-1:4] @ [1, 1j]
MEAN = BONES.mean(0)

read_once = cache(real_outlines)


def quirks(random, units, strength=1.0):
    """Return a change of shape for each row, which is the same for the rows of one unit."""
    return strength * (BONES[random.choice(len(BONES), units.max() + 1, replace=False)] - MEAN)[units]


def widths(amounts):
    return np.multiply.outer(amounts, MEAN.real)


def traced(random, changes):
    """Return the correspondence of bones that are traced with some error, from any start and in any pose."""
    shapes = MEAN + changes + random.normal(0, 0.001, (*changes.shape, 2)) @ [1, 1j]
    shapes *= np.exp(random.normal(0, 0.2, (len(shapes), 1)) + 7j * random.random((len(shapes), 1)))
    return correspond([np.roll(z, random.integers(len(z))) for z in shapes], "closed", 32, threads=1)


def plain(random):
    result = traced(random, quirks(random, np.arange(15)))
    yield result, "group + log(size)", {"group": np.arange(15) < 5}, {}, ["group", "log(size)"]


def real_wings(random):
    wings = read_once("momocs_mosquito")
    result = correspond(wings[random.permutation(len(wings))[:15]], n_marks=32, threads=1)
    yield result, "group", {"group": np.arange(15) < 5}, {}, ["group"]


def factorial(random):
    """The cells are unequal, and sex has a true effect."""
    sex, site = np.repeat([0, 0, 0, 1, 1, 1], counts := [6, 4, 3, 3, 5, 5]), np.repeat([*"abcabc"], counts)
    result = traced(random, quirks(random, np.arange(26)) + widths(0.2 * sex))
    yield result, "sex * site", {"sex": sex, "site": site}, {"ss_type": 2}, ["site", "sex:site"]


def nested(random):
    """Twelve families of unequal size truly differ in width."""
    family = np.repeat(np.arange(12), [2, 3, 4, 3] * 3)
    result = traced(random, quirks(random, np.arange(36)) + widths(random.normal(0, 0.1, 12)[family]))
    table = {"diet": np.array([*"abc"])[family % 3], "family": family.astype(str)}
    yield result, "diet / family", table, {"error": {"diet": "diet:family"}}, ["diet"]


def replicated(random):
    """Twelve individuals are traced two to four times each."""
    who = np.repeat(np.arange(12), [2, 3, 4] * 4)
    result, table = traced(random, quirks(random, who)), {"sex": who % 2, "individual": who}
    yield result, "sex + log(size)", table, {}, ["sex", "log(size)"]
    yield result, "sex", table, {"individual": None}, ["sex"]


def two_sided(random):
    """Ten individuals have asymmetries of their own, and each side is traced twice."""
    who, side = np.arange(40) // 4, np.arange(40) // 2 % 2
    result = traced(random, quirks(random, who) + quirks(random, 2 * who + side, 0.5))
    table = {"sex": who % 2, "side": side, "individual": who}
    yield result, "sex * side", table, {}, ["sex", "side", "sex:side"]
    yield result, "individual * side", table, {}, ["side"]


def symmetric_objects(seed):
    """The bones are bent either way with equal chance."""
    random = np.random.default_rng(seed)
    shapes = MEAN + quirks(random, np.arange(12))
    shapes = np.where(random.random((12, 1)) < 0.5, shapes, -np.roll(shapes[:, ::-1], 1, axis=1).conj())
    result = traced(random, shapes - MEAN)
    return asymmetry(result, permutations=199, random_state=seed, threads=1).fit.rows["side"].p


def main(sets=SETS):
    print(f"p <= 0.05 in {sets:,} sets; a right test gives 5% ± {2 * np.sqrt(0.05 * 0.95 / sets):.1%}")
    with collected_notices():
        for design in plain, factorial, nested, replicated, two_sided, real_wings:
            alarms = defaultdict(int)
            for seed in range(sets):
                for result, formula, table, options, terms in design(np.random.default_rng(seed)):
                    fit = linear_model(result, formula, table, permutations=199, random_state=seed, **options)
                    for term in terms:
                        alarms[f"{term} in {formula} {options or ''}"] += fit.rows[term].p <= 0.05
            for test, count in alarms.items():
                print(f"{design.__name__:<12} {count / sets:6.1%}  {test}", flush=True)
        print(f"symmetric    {np.mean([symmetric_objects(seed) <= 0.05 for seed in range(sets)]):6.1%}  side")
