"""How often the tests find an effect that is not there. The marks are placed afresh on every set.

Run some designs, or fewer sets, like this: python -m benchmarks.false_alarms --sets 200 plain nested
Each design takes a seed, and returns the p-values of tests that have nothing to find.
"""

import argparse
from collections import defaultdict
from functools import cache

import numpy as np
from numpy.random import default_rng

from mdlshape import AppearanceModel, ShapeModel, correspond
from mdlshape.errors import collected_notices
from mdlshape.population import (
    asymmetry,
    classify,
    group_test,
    linear_model,
    phylogenetic_signal,
    size_regression,
    texture_test,
)

from .common import Unavailable, real_outlines
from .integration import covariation_p, modularity_p
from .tracings import (
    MEAN,
    WAYS,
    balanced_tree,
    digitised,
    evolved,
    quirks,
    traced,
    widths,
    wing_changes,
    wings,
)

SETS = 1000

read_once = cache(real_outlines)


def options(seed):
    return {"permutations": 199, "random_state": seed}


def p_values(fit, *terms):
    return {f"{term} in {fit.formula}": fit.rows[term].p for term in terms}


def of_pairs(fit, term):
    """Return the p-values of the first pair's distance and disparity."""
    distance, disparity = fit.pairwise(term, permutations=199), fit.disparity(term, permutations=199).pairs
    return {f"a pair of {term}": distance["p"][0], f"disparity of {term}": disparity["p"][0]}


def plain(seed):
    random, table = default_rng(seed), {"group": np.arange(15) < 5}
    result = traced(random, quirks(random, np.arange(15)))
    fit = linear_model(result, "group + log(size)", table, **options(seed))
    return {
        "group_test": group_test(result, table["group"], **options(seed)).p_value,
        "size_regression": size_regression(result, **options(seed)).p_value,
        **p_values(fit, "group", "log(size)"),
        **p_values(linear_model(result, "log(size) ~ group", table, **options(seed)), "group"),
        **of_pairs(fit, "group"),
    }


def real_wings(seed):
    every = read_once("momocs_mosquito")
    result = correspond(every[default_rng(seed).permutation(len(every))[:15]], n_marks=32, threads=1)
    fit = linear_model(result, "group", {"group": np.arange(15) < 5}, **options(seed))
    return p_values(fit, "group") | of_pairs(fit, "group")


def factorial(seed):
    """The cells are unequal, and sex has a true effect."""
    random, counts = default_rng(seed), [6, 4, 3, 3, 5, 5]
    sex, site = np.repeat([0, 0, 0, 1, 1, 1], counts), np.repeat([*"abcabc"], counts)
    result = traced(random, quirks(random, np.arange(26)) + widths(0.2 * sex))
    fit = linear_model(result, "sex * site", {"sex": sex, "site": site}, ss_type=2, **options(seed))
    return p_values(fit, "site", "sex:site") | of_pairs(fit, "site")


def unequal_spreads(seed):
    """A few vary twice as much as forty others, or just as much."""
    random, found = default_rng(seed), {}
    for few, spread in (3, 2), (3, 1), (8, 2):
        small = np.arange(few + 40) < few
        changes = quirks(random, np.arange(few + 40)) * np.where(small, spread, 1)[:, None] / 2
        fit = linear_model(traced(random, changes), "group", {"group": small}, **options(seed))
        found[f"{few} against 40, with {spread} times the spread"] = fit.rows["group"].p
        if spread == 1:
            found[f"disparity of {few} against 40"] = fit.disparity("group").pairs["p"][0]
    return found


def nested(seed):
    """Twelve families of unequal size truly differ in width."""
    random, family = default_rng(seed), np.repeat(np.arange(12), [2, 3, 4, 3] * 3)
    result = traced(random, quirks(random, np.arange(36)) + widths(random.normal(0, 0.1, 12)[family]))
    table = {"diet": np.array([*"abc"])[family % 3], "family": family.astype(str)}
    fit = linear_model(result, "diet / family", table, **options(seed))
    return p_values(fit, "diet") | of_pairs(fit, "diet")


def replicated(seed):
    """Twelve individuals are traced two to four times each."""
    random, who = default_rng(seed), np.repeat(np.arange(12), [2, 3, 4] * 4)
    result, table = traced(random, quirks(random, who)), {"sex": who % 2, "individual": who}
    fit = linear_model(result, "sex + log(size)", table, **options(seed))
    return p_values(fit, "sex", "log(size)") | of_pairs(fit, "sex")


def two_sided(seed):
    """Ten individuals have asymmetries of their own, and each side is traced twice."""
    random, who, side = default_rng(seed), np.arange(40) // 4, np.tile(["left", "left", "right", "right"], 10)
    result = traced(random, quirks(random, who) + quirks(random, np.arange(40) // 2, 0.5))
    table = {"sex": who % 2, "side": side, "individual": who}
    fit = linear_model(result, "sex * side", table, **options(seed))
    directional = asymmetry(result, table=table, **options(seed)).fit.rows["side"].p
    return (
        p_values(fit, "sex", "side", "sex:side")
        | of_pairs(fit, "side")
        | {"directional asymmetry": directional}
    )


def no_fluctuation(seed):
    """The two sides of each individual are the same, but for the tracing."""
    random, who = default_rng(seed), np.arange(40) // 4
    table = {"side": np.tile(["left", "left", "right", "right"], 10), "individual": who}
    result = traced(random, quirks(random, who) + quirks(random, np.arange(40), 0.2))
    return {
        "fluctuating asymmetry": asymmetry(result, table=table, **options(seed)).fit.rows["individual:side"].p
    }


def symmetric_objects(seed):
    """The bones are bent either way with equal chance."""
    random = default_rng(seed)
    shapes = MEAN + quirks(random, np.arange(12))
    shapes = np.where(random.random((12, 1)) < 0.5, shapes, -np.roll(shapes[:, ::-1], 1, axis=1).conj())
    found = asymmetry(traced(random, shapes - MEAN), threads=1, **options(seed))
    return {"directional asymmetry": found.fit.rows["side"].p}


def on_a_tree(seed):
    """Sixteen species are unrelated in shape, or have evolved beside a trait that does not bear on shape."""
    random, tree = default_rng(seed), balanced_tree(4) + ";"
    unrelated = traced(random, quirks(random, np.arange(16)))
    related = traced(random, evolved(lambda count: quirks(random, np.arange(count)), 4))
    table = {
        "trait": evolved(lambda count: random.normal(size=count), 4),
        "habit": random.permutation(16) < 8,
    }
    fit = linear_model(related, "trait + habit", table, tree=tree, **options(seed))
    signal = {"phylogenetic signal": phylogenetic_signal(unrelated, tree, **options(seed)).p_value}
    return signal | p_values(fit, "trait", "habit") | of_pairs(fit, "habit")


def digitised_differently(seed):
    """Two halves of one population of wings."""
    random, half, found = default_rng(seed), np.arange(40) < 20, {}
    for way in WAYS:
        result = digitised(random, wings(wing_changes(random, 40)), way, half)
        fit = linear_model(result, "half", {"half": half}, **options(seed))
        found[f"means, {way}"] = fit.rows["half"].p
        found[f"disparity, {way}"] = fit.disparity("half").pairs["p"][0]
    return found


def turned_batch(seed):
    """Ovals whose ends barely differ lie alike, but half of them were turned round."""
    random, half = default_rng(seed), np.arange(24) < 12
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    waves = random.normal(0, 0.02, (24, 4, 2)) @ [1, 1j] + [0.2, 0.02, 0, 0]
    ovals = (1 + (waves @ np.exp(1j * np.outer(np.arange(2, 6), angles))).real) * np.exp(1j * angles)
    outlines = [np.roll(oval, random.integers(32)) for oval in np.where(half[:, None], -ovals, ovals)]
    return {"group_test": group_test(correspond(outlines, "closed", 32, 1), half, **options(seed)).p_value}


def large(seed):
    """The first thousand bones are set against 200 more. The search learns from only a sample of them."""
    random = default_rng(seed)
    result = traced(random, quirks(random, np.arange(1200)))
    fit = linear_model(result, "late", {"late": np.arange(1200) >= 1000}, **options(seed))
    return p_values(fit, "late") | of_pairs(fit, "late")


def textures(seed):
    """The bones lie on images of smooth noise."""
    from scipy.ndimage import gaussian_filter

    random = default_rng(seed)
    shapes = MEAN + quirks(random, np.arange(16)) - MEAN.mean()
    shapes = 20 * shapes / abs(shapes).max() + 24 + 24j
    images = list(100 + gaussian_filter(random.normal(0, 50, (16, 48, 48)), (0, 1.5, 1.5)))
    model = AppearanceModel(threads=1).fit(
        images, ShapeModel(ends="closed", n_marks=16, threads=1).fit(shapes)
    )
    return {"any pixel": texture_test(model, images, np.arange(16) < 8, **options(seed)).table["p"].item()}


def integration(seed):
    return {
        "covariation of two independent edges": covariation_p(seed),
        "modularity of an outline with no modules": modularity_p(seed),
    }


def classification(seed):
    """The accuracy on two halves that were digitised differently, ranked among 19 with shuffled halves."""
    random, half, way = default_rng(seed), np.arange(40) < 20, [*WAYS][seed % len(WAYS)]
    result = digitised(random, wings(wing_changes(random, 40)), way, half)
    halves = [half, *(random.permutation(half) for _ in range(19))]
    accuracies = np.array([classify(result, groups, folds=4).accuracy for groups in halves])
    accuracies += random.uniform(0, 1e-6, len(halves))  # breaks ties
    return {"accuracy, with each way of digitising in turn": np.mean(accuracies >= accuracies[0])}


DESIGNS = {
    design.__name__: design
    for design in [
        *(plain, real_wings, factorial, unequal_spreads, nested, replicated, two_sided, no_fluctuation),
        *(symmetric_objects, on_a_tree, digitised_differently, turned_batch, large, textures),
        *(integration, classification),
    ]
}
_SLOW = {"large": 5, "classification": 5}  # get this many times fewer sets


def measure(name, sets):
    found = defaultdict(list)
    for seed in range(sets):
        with collected_notices():
            for test, p in DESIGNS[name](seed).items():
                found[test].append(p)
    print(f"{name}: in {sets:,} sets, a right test gives 5% ± {2 * np.sqrt(0.05 * 0.95 / sets):.1%}")
    for test, each in found.items():
        withheld = f", with no p-value in {np.isnan(each).mean():.0%}" if np.isnan(each).any() else ""
        print(f"{np.mean(np.array(each) <= 0.05):8.1%}  {test}{withheld}", flush=True)


def main(sets=SETS, names=()):
    for name in names or DESIGNS:
        try:
            measure(name, max(sets // _SLOW.get(name, 1), 1))
        except Unavailable as reason:
            print(f"{name}: skipped, since {reason}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="DESIGN", help=f"of {', '.join(DESIGNS)}; by default all")
    parser.add_argument("--sets", type=int, default=SETS)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(DESIGNS):
        parser.error(f"there is no design {', '.join(unknown)}")
    main(arguments.sets, arguments.names)
