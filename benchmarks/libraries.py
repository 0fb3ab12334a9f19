"""Whole jobs with our own code, and with a library's in its place. The data are synthetic."""

from unittest.mock import patch

import numpy as np

from mdlshape import ShapeModel, population, synthetic
from mdlshape.errors import collected_notices
from mdlshape.population.grouping.features import Features
from mdlshape.specimens import measures

from .commands import python
from .common import print_ratio, timed


def hull_edges_by_scipy(points, owners, starts):
    from scipy.spatial import ConvexHull

    hulls = [
        curve[ConvexHull(curve.view(float).reshape(-1, 2)).vertices] for curve in np.split(points, starts[1:])
    ]
    holders = np.repeat(np.arange(len(hulls)), [len(hull) for hull in hulls])
    return np.concatenate(hulls), np.concatenate([np.roll(hull, -1) for hull in hulls]), holders


def import_time(statement):
    """Return what an import adds to the time of a command, which has NumPy already."""
    python("-c", statement)
    return python("-c", statement, repeats=5)[0] - python("-c", "import numpy", repeats=5)[0]


def hulls():
    loading = import_time("import scipy.spatial")
    for count in 40, 10_000:
        outlines = synthetic.metacarpals(count).outlines

        def job(outlines=outlines):
            return ShapeModel(threads=1).fit(outlines).correspondence_.table

        ours, table = timed(job)
        with patch.object(measures, "_hull_edges", hull_edges_by_scipy):
            theirs, other = timed(job)
        gap = abs(table.solidity - other.solidity).max()
        words = f"of which {loading:.2f} s to import; solidity within {gap:.0e}"
        print_ratio(f"Fit and measure {count:,} outlines", ours, "SciPy's hulls", theirs + loading, words)


def discriminant():
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.model_selection import StratifiedKFold, cross_val_score

    loading = import_time("import sklearn.discriminant_analysis, sklearn.model_selection")
    loading -= import_time("import pandas, scipy.linalg, scipy.optimize")
    for count in 60, 2000:
        groups = np.arange(count) % 2
        bones = [
            bone * [1 + 0.05 * group, 1]
            for bone, group in zip(synthetic.metacarpals(count).outlines, groups, strict=True)
        ]
        model = ShapeModel().fit(bones)
        ours, found = timed(lambda model=model, groups=groups: population.classify(model, groups.astype(str)))

        def peer(result=model.correspondence_, groups=groups):
            features = Features(result, np.arange(len(groups))).of(result.aligned)
            classifier = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
            return cross_val_score(classifier, features, groups, cv=StratifiedKFold(10)).mean()

        theirs, accuracy = timed(peer)
        words = f"of which {loading:.2f} s to import; accuracy {found.accuracy:.1%} and {accuracy:.1%}"
        print_ratio(f"Classify {count:,} specimens", ours, "scikit-learn", theirs + loading, words)


def main():
    with collected_notices():
        hulls()
        discriminant()
