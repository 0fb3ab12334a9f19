"""Hierarchical clustering of specimens, or of the means of groups, by Procrustes distance."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._support import limits
from ..._support.arguments import one_of, whole_number
from ...errors import InputError
from ...model.groups import Groups
from ...model.randomness import as_generator
from ...model.results import Result
from ...specimens.packing import Floats
from ...specimens.table import frame_of
from ..cohort import AUTO, Cohort
from ..design import cell_means
from ..linear import methods
from ..permutations import RandomState
from .support import resampled_means, resampled_specimens, support_of

if TYPE_CHECKING:
    from pandas import DataFrame, Series

METHODS = {
    "average": "average linkage (UPGMA)",
    "ward": "Ward's method",
    "complete": "complete linkage",
    "single": "single linkage",
}
RESAMPLES = 1000

_MOST_LEAVES = 10_000  # whose distances take 400 MB
_MANY_LEAVES = 500  # past which each resample takes milliseconds, and a tenth as many are made


def cluster(
    result: Result,
    groups: Groups = None,
    table: Any = None,
    *,
    method: str = "average",
    resamples: int | None = None,
    individual: Groups = AUTO,
    random_state: RandomState = 0,
) -> "Clustering":
    """Join the specimens into a tree by their Procrustes distances, and find how well each cluster recurs.

    Args:
        result: A fitted model, a correspondence or a projection.
        groups: The title of a column, a Series or a list. If given, the groups' means are clustered.
        table: More columns, as in `linear_model`.
        method: SciPy's "average", "ward", "complete" or "single".
        resamples: How many to make for the support, or 0. The default is 1,000, or 100 past 500 leaves.
        individual: As in `linear_model`. The specimens of an individual are resampled together.
        random_state: The seed of the resamples.
    """
    from scipy.cluster.hierarchy import linkage

    one_of("method", method, tuple(METHODS))
    random, cohort = as_generator(random_state), Cohort(result, table, individual)
    if groups is None:
        design = cohort.design({}, [])
        names, leaves = [cohort.names[row] for row in cohort.rows], design.values
        owners = np.arange(len(design)) if design.individuals is None else design.individuals
        cohort.tell_of_replicates(design, "the specimens of each were resampled together")
        draws = resampled_specimens(leaves, owners, random)
    else:
        title = groups if isinstance(groups, str) else "group"
        design = cohort.design({title: cohort.groups(groups)}, [])
        cohort.tell_of_replicates(design, "each individual's mean was taken")
        design = design.averaged(design.replicates)
        factor = design.variables[title]
        names, leaves = factor.levels or [], cell_means(design.values, factor.values)
        if len(names) == len(design) and resamples != 0:
            cohort.tell("every group had one individual, so there was nothing to resample for the support")
            resamples = 0
        draws = resampled_means(design.values, factor.values, random)

    what = "specimens" if groups is None else "groups"
    if len(names) < 3:
        raise InputError(f"clustering needs three or more {what}, not {len(names)}")
    limits.at_most(_MOST_LEAVES, len(names), what, "the set to be clustered")
    if resamples is None:
        resamples = RESAMPLES if len(names) <= _MANY_LEAVES else RESAMPLES // 10
    resamples = whole_number("resamples", resamples, 0, 1_000_000)
    tree = linkage(leaves, method)
    text = _sentences(len(names), groups is not None, method, resamples)
    support = support_of(tree, method, draws, resamples)
    return Clustering(
        method, names, groups is not None, tree, support, methods.paragraph(cohort, text), cohort
    )


@dataclass(frozen=True, eq=False)
class Clustering:
    """A tree of clusters.

    Attributes:
        names: The leaves, which are groups if `of_groups` and else specimens.
        linkage: (leaves - 1, 4): SciPy's matrix, with a row for each cluster from the lowest up.
        support: (leaves - 1,): the share of the resamples in which each cluster recurs. The root has NaN.
        methods: A paragraph for a paper.
    """

    method: str
    names: list[str] = field(repr=False)
    of_groups: bool
    linkage: Floats = field(repr=False)
    support: Floats = field(repr=False)
    methods: str = field(repr=False)
    cohort: Cohort = field(repr=False)

    @property
    def table(self) -> "DataFrame":
        """A row for each `cluster`, with the `first` and `second` it joins, `size`, `height`, `support`."""
        clusters = [f"cluster {number}" for number in range(1, len(self.linkage) + 1)]
        first, second = np.array(self.names + clusters, object)[self.linkage[:, :2].astype(int)].T
        columns = {
            "cluster": clusters,
            "first": first,
            "second": second,
            "size": self.linkage[:, 3].astype(int),
        }
        return frame_of(columns | {"height": self.linkage[:, 2], "support": self.support})

    def cut(self, count: int) -> "Series":
        """Return by name each leaf's number, from 1, among so many clusters. Ties may leave fewer."""
        from scipy.cluster.hierarchy import fcluster

        count = whole_number("the number of clusters", count, 1, len(self.names))
        numbers = fcluster(self.linkage, count, "maxclust").astype(np.int64)
        return frame_of({"cluster": numbers}, self.names).rename_axis("name")["cluster"]

    @property
    def newick(self) -> str:
        """The tree as text, with the support in percent. The path between two leaves is their height."""
        texts = dict(enumerate(map(_quoted, self.names)))
        depths = np.r_[np.zeros(len(self.names)), self.linkage[:, 2] / 2]
        for row, children in enumerate(self.linkage[:, :2].astype(int)):
            node = len(self.names) + row
            branches = (f"{texts.pop(child)}:{depths[node] - depths[child]:.8g}" for child in children)
            label = "" if np.isnan(self.support[row]) else f"{100 * self.support[row]:.0f}"
            texts[node] = f"({','.join(branches)}){label}"
        return f"{texts[len(depths) - 1]};"


def _quoted(name: str) -> str:
    """Return a name for Newick, in which a bare underscore would be read as a space."""
    return name if re.fullmatch(r"[A-Za-z0-9.-]+", name) else "'" + name.replace("'", "''") + "'"


def _sentences(leaves: int, of_groups: bool, method: str, resamples: int) -> str:
    who = f"The mean shapes of {leaves:,} groups" if of_groups else "The specimens"
    text = f"{who} were clustered by {METHODS[method]} on their Procrustes distances."
    if not resamples:
        return text
    text += f" A cluster's support is the share of {resamples:,} bootstrap samples in which it recurred."
    if of_groups:
        return (
            f"{text} Individuals were drawn within each group, and the distances were adjusted for the"
            " greater error of a small group's mean."
        )
    return (
        f"{text} Each sample drew the individuals anew (Hennig 2007) and, since marks are correlated, gave"
        " random weights to the principal components in place of the marks (Rubin 1981)."
    )
