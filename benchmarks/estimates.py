"""Whether K, repeatability, asymmetry and disparity recover planted values, with the marks placed afresh.

The shapes vary as real wings do. Each estimate stands beside that from the true marks of the same sets.
"""

from collections import defaultdict

import numpy as np

from mdlshape import correspond
from mdlshape.errors import collected_notices
from mdlshape.population import asymmetry, linear_model, phylogenetic_signal, repeatability

from .tracings import WAYS, balanced_tree, digitised, evolved, wing_changes, wings, with_vertices

SETS = 100


def true_marks(outlines):
    return correspond(outlines[:, ::4], "points", threads=1)


def afresh(random, outlines):
    return correspond([with_vertices(random, outline) for outline in outlines], "closed", threads=1)


def estimates(random):
    """Yield what is estimated, our estimate and that from the true marks."""

    def changes(units):
        return wing_changes(random, units.max() + 1)[units]

    def both(estimate, planted):
        return estimate(afresh(random, wings(planted))), estimate(true_marks(wings(planted)))

    tree = balanced_tree(5) + ";"
    planted = evolved(lambda count: wing_changes(random, count), 5)
    ours, true = both(lambda result: phylogenetic_signal(result, tree, permutations=1), planted)
    yield "K, planted as 1", ours.K, true.K
    yield "  K_of_marks", ours.K_of_marks, true.K

    for count in 8, 30:
        rows = np.arange(2 * count)
        planted = changes(rows // 2) + 0.5 * changes(rows)
        ours, true = both(lambda result, who=rows // 2: repeatability(result, individual=who), planted)
        yield f"repeatability of {count}, planted as 0.8", ours.repeatability, true.repeatability

    rows = np.arange(60)
    table = {"individual": rows // 4, "side": np.tile(["left", "left", "right", "right"], 15)}
    planted = changes(rows // 4) + 0.3 * changes(rows // 2) + 0.15 * changes(rows)
    ours, true = both(lambda result: asymmetry(result, table=table, permutations=1).fit.rows, planted)
    yield "F of fluctuating asymmetry, planted as 9", ours["individual:side"].F, true["individual:side"].F

    def disparity(result, groups):
        return linear_model(result, "C(group)", {"group": groups}, permutations=1).disparity("C(group)").table

    planted, second = changes(rows) * np.where(rows < 30, 1, 0.5**0.5)[:, None], rows >= 30
    true = disparity(true_marks(wings(planted)), second)["unbiased"]
    results = {"traced alike": afresh(random, wings(planted))}
    results |= {way: digitised(random, wings(planted), way, ~second) for way in WAYS}
    for way, result in results.items():
        table = disparity(result, second)
        ours, across = table["unbiased"], table["variance_across"]
        yield (
            f"ratio of disparities, planted as 0.5, {way}",
            ours.iloc[1] / ours.iloc[0],
            true.iloc[1] / true.iloc[0],
        )
        yield f"  across the curves, {way}", across.iloc[1] / across.iloc[0], true.iloc[1] / true.iloc[0]

    sizes = [3, 5, 10, 30, 300]
    table = disparity(afresh(random, wings(wing_changes(random, sum(sizes)))), np.repeat(range(5), sizes))
    truth = table["unbiased"].iloc[-1]
    for group in table.iloc[:-1].itertuples():
        yield f"unbiased disparity of {group.n}, over that of 300", group.unbiased / truth, 1
        yield f"  its interval holds the truth, for {group.n}", group.low < truth < group.high, 0.95


def main(sets=SETS):
    found = defaultdict(list)
    with collected_notices():
        for seed in range(sets):
            for what, *values in estimates(np.random.default_rng(seed)):
                found[what].append(values)
    print(f"{f'Means of {sets} sets':<64}{'ours':>8}{'truth':>8}")
    for what, values in found.items():
        ours, true = np.mean(values, axis=0)
        print(f"{what:<64}{ours:8.3f}{true:8.3f}")
